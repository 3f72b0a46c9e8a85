"""The cases of kernos-lbm with two fluids."""

import math
from collections.abc import Callable, Iterator

import h5py
import numpy as np
from harness import Row, Runner, grid, within

MIRRORS_IN_3D = ["boundary.zmin.type=slip"]


def laplace(runner: Runner) -> Iterator[Row]:
    for dimensions in [2] if runner.coarse else [2, 3]:
        far = [1.8e-3] * dimensions
        solid = [
            "domain.cells=[48, 48, 48]",
            "probe.0.at=[0, 0, 0]",
            f"probe.1.at={far}",
            *MIRRORS_IN_3D,
        ]
        summary = runner.run("laplace", *(solid if dimensions == 3 else []))
        jump = summary["probes"]["inside"]["pressure"] - summary["probes"]["outside"]["pressure"]
        case = f"Laplace's law, {dimensions}D"
        yield Row(case, "pressure jump", jump, *within(2, 72 * (dimensions - 1)))
        # As a capillary number of the water.
        yield Row(case, "spurious currents", summary["top_speed"] * 1e-2 / 0.072, 0, (0, 1e-3))


def fitted_sphere(runner: Runner) -> tuple[float, float]:
    """The height of its centre above the domain's floor, and its radius, in cells."""
    with h5py.File(max(runner.out.glob("fields_*.h5"))) as file:
        fraction, label = file["fraction"][()].astype(float), file["label"][()]
    z, y, x = np.indices(fraction.shape) + 0.5
    # Not within four cells of the wall.
    chosen = (abs(fraction - 0.5) < 0.2) & (y > 4) & (np.roll(label, 4, axis=1) == 0)
    squares = (x**2 + y**2 + (z**2 if len(z) > 1 else 0))[chosen]
    # The profile tells each cell's depth in the drop.
    depth = np.log(fraction[chosen] / (1 - fraction[chosen]))
    terms = np.column_stack([2 * y[chosen], -2 * depth, np.ones_like(depth)])
    centre, _, rest = np.linalg.lstsq(terms, squares - depth**2, rcond=None)[0]
    return centre, math.sqrt(rest + centre**2)


def contact_angle(runner: Runner) -> Iterator[Row]:
    def settle(*keys: str) -> tuple[float, float]:
        runner.run("contact_angle", "output.snapshots=true", *keys)
        return fitted_sphere(runner)

    def row(case: str, angle: int, cosine: float) -> Row:
        found = math.degrees(math.acos(cosine))
        return Row(case, "contact angle", found, angle, (angle - 3, angle + 3))

    for angle in [30, 150] if runner.coarse else [30, 60, 90, 120, 150]:
        centre, radius = settle(f"second_fluid.contact_angle={angle}")
        yield row("Drop on a plane, 2D", angle, -centre / radius)

    dimensions, ball, drop, floor = 2 if runner.coarse else 3, 96, 64, 48
    for angle in [120] if runner.coarse else [30, 60, 90, 120, 150]:
        start = math.radians(angle + (15 if angle < 90 else -15))
        apart = math.sqrt(ball**2 + drop**2 - 2 * ball * drop * math.cos(start))
        centre, radius = settle(
            # Faces that it wetted would draw it into their wedge with the ball.
            "second_fluid.contact_angle=150",
            f"domain.cells={[80, 184, 80][:dimensions]}",
            f"geometry=[{{shape='sphere', center={[0, -floor, 0][:dimensions]}, radius={ball}}}]",
            f"geometry.0.contact_angle={angle}",
            f"second_fluid.initial={drop} - sqrt(x^2 + (y - {apart - floor})^2 + z^2)",
            *([] if runner.coarse else [*MIRRORS_IN_3D, "time.steps=60000"]),
        )
        cosine = (ball**2 + radius**2 - (centre + floor) ** 2) / (2 * ball * radius)
        yield row("Drop on a disc" if runner.coarse else "Drop on a sphere", angle, cosine)


def two_layers(runner: Runner) -> Iterator[Row]:
    for ratio in [10] if runner.coarse else [10, 100]:
        summary = runner.run("two_layers", f"fluid.viscosity={1 / ratio}", f"time.end={10 * ratio}")
        middle = 1 / (1 / ratio + 1)
        for name, key, viscosity in [
            ("thin", "first_fluid", 1 / ratio),
            ("thick", "second_fluid", 1),
        ]:
            yield Row(
                f"Two layers, viscosities 1 : {ratio}",
                f"mean speed of the {name} one",
                summary[key]["velocity"][1],
                *within(1 if ratio == 10 else 5, 1 / (12 * viscosity) + middle / 2),
            )


def washburn(runner: Runner) -> Iterator[Row]:
    small = grid([24, 0.5], 1 / 16) if runner.coarse else []
    lengths, slownesses = [], []
    for start in (6, 18):
        runner.run("washburn", f"second_fluid.initial={start} - x", *small)
        time, volume = runner.history("time", "second_fluid.volume")
        lengths.append(2 * float(np.mean(volume[time > 20])))
        slownesses.append(np.polyfit(2 * volume[time > 20], time[time > 20], 1)[0])
    # The law leaves out what the meniscus itself loses, which is the same at any length.
    growth = np.polyfit(lengths, slownesses, 1)[0]
    yield Row("Washburn's law", "growth of 1 / speed with the length", growth, *within(3, 2.16))
    speed = 1 / (2.16 * lengths[1] + 5.76)
    yield Row("Washburn's law", "speed at 18 gaps", 1 / slownesses[1], *within(10, speed))


def hysing(runner: Runner) -> Iterator[Row]:
    light = ["second_fluid.density=1", "second_fluid.viscosity=0.1", "second_fluid.tension=1.96"]
    solid = [
        *grid([0.5, 2, 0.5], 1 / 192),
        "fluid.gravity=[0, -0.98, 0]",
        "reference.velocity=0.36",
        "boundary.xmax.type=wall",
        *MIRRORS_IN_3D,
    ]
    small = grid([0.5, 2], 1 / 96) if runner.coarse else []
    bubbles = {
        "1": (small, 0.24166, 1.0817),
        "2": (small + light, 0.25022, 1.1376),
        "in 3D": (solid, 0.3587, 1.468),
    }
    for name, (keys, peak, height) in list(bubbles.items())[: 1 if runner.coarse else 3]:
        summary = runner.run("hysing", *keys)
        time, speed = runner.history("time", "second_fluid.uy")
        case = f"Hysing's bubble {name}"
        yield Row(case, "peak speed", speed[time < 1.3].max(), *within(2, peak))
        yield Row(case, "last height", summary["second_fluid"]["centroid"][1], *within(2, height))


def dam_break(runner: Runner) -> Iterator[Row]:
    width = 0.05715
    measured = {1.19: 1.44, 1.97: 2.33, 2.96: 3.67}
    small = grid([5 * width, 2.5 * width], width / 48) if runner.coarse else []
    for moment, front in measured.items():
        end = (moment - 0.175) / math.sqrt(2 * 9.81 / width)
        runner.run("dam_break", f"time.end={end}", *small)
        x, fraction = (np.array(runner.column("lines.csv", n, "floor")) for n in ("x", "fraction"))
        found = x[fraction > 0.5].max() / width
        yield Row(f"Dam break, T = {moment}", "front, in widths", found, *within(7, front))


def entry_pressure(runner: Runner) -> Iterator[Row]:
    small = grid([3.2, 1.1, 1.1], 0.1) if runner.coarse else []
    runner.run("entry_pressure", *small)
    oil, water = runner.history("oil.p", "water.p")
    # Less what the flow itself loses between the probes, by Poiseuille's law.
    jump = float(np.mean((oil - water)[len(oil) // 2 :])) - 8 * 0.2 * 0.01 * 2.8
    yield Row("Round pore", "entry pressure", jump, *within(5, math.sqrt(2)))


CASES: list[Callable[[Runner], Iterator[Row]]] = [
    laplace,
    contact_angle,
    two_layers,
    washburn,
    hysing,
    dam_break,
    entry_pressure,
]
