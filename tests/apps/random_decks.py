"""Small decks that mix the solvers' features at random, from a seed."""

import random

import numpy as np

AXES = "xyz"


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


class RandomDeck:
    def __init__(self, seed, arrangement, dimensions):
        self.dice = dice = random.Random(seed)
        self.arrangement = list(arrangement[:dimensions])
        # From one cell on each rank to several zones of a row.
        self.cells = [dice.choice([max(n, 3), 7, 10, 13]) for n in self.arrangement]
        self.cells[0] = dice.choice([self.cells[0] if dimensions > 1 else 9, 12, 141])
        self.image = np.random.default_rng(seed).random([1, 1, *self.cells[::-1]][-3:])
        self.image.flat[[0, -1]] = 0.1, 0.9
        self.keys = {"domain": {"cells": self.cells}, "boundary": {}}
        self.keys["precision"] = dice.choice(["single", "double"])
        self.keys["probe"] = [{"at": self.point()}, {"at": [n / 2 for n in self.cells]}]

    def point(self):
        return [self.dice.uniform(0, n) for n in self.cells]

    def set_faces(self, conditions):
        for axis in range(len(self.cells)):
            is_periodic = self.dice.random() < 0.35
            for side in ("min", "max"):
                chosen = {"type": "periodic"} if is_periodic else self.dice.choice(conditions(axis))
                self.keys["boundary"][AXES[axis] + side] = chosen

    def bodies(self):
        centre = [n / 2 + self.dice.uniform(-0.4, 0.4) for n in self.cells]
        return [
            {"shape": "image", "file": "image.npy", "range": [0, 0.25]},
            {"shape": "sphere", "center": centre, "radius": max(0.3 * min(self.cells), 1.2)},
        ]

    def make(self, job, app, ranks):
        keys = self.keys
        if ranks > 1:
            keys = keys | {"domain": keys["domain"] | {"ranks": self.arrangement}}
        case = job(app, "\n".join(f"{key} = {toml(value)}" for key, value in keys.items()), ranks)
        np.save(case.deck.with_name("image.npy"), self.image)
        return case


def random_flow(seed, arrangement):
    deck = RandomDeck(seed, arrangement, 2 if arrangement[2] == 1 and seed % 2 else 3)
    dice, dimensions = deck.dice, len(deck.cells)

    def vector(*entries):
        return list(entries[:dimensions])

    def conditions(axis):
        along = [0 if k == axis else "0.03 * cos(x + y - z)" for k in range(dimensions)]
        return [
            {"type": "wall"},
            {"type": "wall", "velocity": along},
            {"type": "slip"},
            {"type": "slip"},
            {"type": "velocity", "velocity": vector("0.01 * sin(y + t)", 0.004, -0.002)},
            {"type": "pressure", "pressure": "0.001 * sin(x + y + z + t)"},
            {"type": "outflow"},
        ]

    deck.set_faces(conditions)
    bodies = deck.bodies()
    bodies[1]["angular_velocity"] = 0.003
    deck.keys |= {
        "geometry": bodies,
        "fluid": {
            "viscosity": 0.1,
            "acceleration": vector(1e-5, 0, 2e-5),
            "initial_velocity": vector("0.02 * sin(x + y * z)", "0.02 * cos(x - y + z)", 0.01),
        },
        "lbm": {"tau": 0.8, "collision": dice.choice(["trt", "trt", "cumulant"])},
        "time": {"steps": dice.choice([12, 13]), "steady": 1e-9},
        "average": {"start": 3, "every": 3},
        "line": [{"from": deck.point(), "to": deck.point()}],
        "output": {"report_every": 1, "vorticity": True, "checkpoint_every": 100},
    }
    has_outflow = {"type": "outflow"} in deck.keys["boundary"].values()
    if deck.keys["lbm"]["collision"] == "trt" and not has_outflow:
        deck.keys["lbm"]["layout"] = "sparse" if seed % 3 else "dense"
    elif seed % 3 == 0:
        deck.keys["precision"] = "half"
    return deck


def random_device(seed, arrangement, kind):
    """With surfaces, a contact and materials that change, and for odd seeds a flow."""
    deck = random_diffusion(seed, arrangement, kind)
    first, second = deck.keys["geometry"][:2]
    first |= {"name": "hole", "diffusivity": 0}
    second.pop("value", None)
    second |= {"name": "core", "diffusivity": "2 + tanh(u)", "power": 3}
    second["melting"] = {"range": [0.1, 0.3], "latent_heat": 2}
    surface = {"h": "1 + x^2", "ambient": 0.5, "flux": 0.1}
    deck.keys["material"] |= {"surface": surface}
    deck.keys["contact"] = [{"between": ["core", "background"], "resistance": 0.2}]
    deck.keys["source"] = {"value": "1 - u^3"}
    deck.keys["precision"] = "double"
    if seed % 2:
        velocity = ["cos(y + z / 2)", "sin(x) - 0.5", "cos(x * y)"]
        deck.keys["advection"] = {"velocity": velocity[: len(deck.cells)]}
        deck.set_faces(lambda axis: [{"type": "value", "value": "sin(x + y)"}])
    return deck


def random_diffusion(seed, arrangement, kind):
    fewest = max(axis for axis in range(3) if arrangement[axis] > 1) + 1
    deck = RandomDeck(seed, arrangement, fewest if seed % 2 else 3)
    dice = deck.dice
    time = " + t" if kind in ("explicit", "implicit", "advection") else ""
    bodies = deck.bodies()
    bodies[0]["diffusivity"] = dice.choice([0, 0.01, 50])
    bodies[1]["diffusivity"] = [3, 1, 2][: len(deck.cells)]
    deck.keys |= {"geometry": bodies, "diffusion": {}}
    deck.keys["material"] = dice.choice([{"diffusivity": 0.7}, {"diffusivity_file": "image.npy"}])
    if kind not in ("explicit", "advection"):
        deck.keys["precision"] = "double"
        deck.keys["diffusion"]["tolerance"] = 1e-11
    if kind == "effective":
        deck.set_faces(lambda axis: [{"type": "flux"}])
        deck.keys["diffusion"]["mode"] = kind
        del deck.keys["probe"]
        return deck

    conditions = [
        {"type": "flux"},
        {"type": "value", "value": f"sin(x + y{time})"},
        {"type": "convection", "h": f"2 + cos(z{time})", "ambient": 3},
    ]
    if kind == "advection":
        conditions = [conditions[1], {"type": "inflow", "value": "cos(t)"}, {"type": "outflow"}]
        velocity = ["cos(y + z / 2)", "sin(x) - 0.5", "cos(x * y)"]
        deck.keys["advection"] = {"velocity": velocity[: len(deck.cells)]}
        deck.keys["precision"] = "double"
        kind = "explicit"
    deck.set_faces(lambda axis: conditions)
    deck.keys["initial"] = dice.choice([{"file": "image.npy"}, {"value": "sin(x + y * z)"}])
    if dice.random() < 0.5:
        del bodies[1]["diffusivity"]
        bodies[1]["value"] = f"cos(x{time})"
    if kind == "steady":
        deck.keys["diffusion"]["mode"] = kind
        return deck
    deck.keys["diffusion"]["method"] = kind
    deck.keys["source"] = {"value": dice.choice([0, "cos(x + t)"])}
    deck.keys |= {"time": {"steps": 7}, "output": {"report_every": 2}}
    return deck
