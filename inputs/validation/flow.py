"""The cases of kernos-lbm."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import h5py
import numpy as np
from harness import Row, Runner, grid, within


def steady_cylinder(
    case: str, summary: dict[str, Any], wanted: list[tuple[float, tuple[float, float]]]
) -> Iterator[Row]:
    body, probes = summary["bodies"]["cylinder"], summary["probes"]
    drop = probes["front"]["pressure"] - probes["back"]["pressure"]
    values = {"Cd": body["cd"], "Cl": body["cl"], "pressure drop": drop}
    for (quantity, value), target in zip(values.items(), wanted, strict=True):
        yield Row(case, quantity, value, *target)


def cylinder_2d1(runner: Runner) -> Iterator[Row]:
    wanted = [(5.579535, (5.57, 5.59)), (0.010619, (0.0104, 0.011)), (0.11752, (0.1172, 0.1176))]
    overrides = []
    if runner.coarse:
        wanted = [within(1, 5.579535), within(10, 0.010619), within(3, 0.11752)]
        overrides = [*grid([2.2, 0.41], 0.005), "time.end=20"]
    yield from steady_cylinder("Schäfer-Turek 2D-1", runner.run("cylinder_2d1", *overrides), wanted)


def cylinder_2d2(runner: Runner) -> Iterator[Row]:
    overrides = [*grid([2.2, 0.41], 0.005), "lbm.lattice_velocity=0.05"] if runner.coarse else []
    body = runner.run("cylinder_2d2", *overrides)["bodies"]["cylinder"]
    slack = 3 if runner.coarse else 1
    yield Row("Schäfer-Turek 2D-2", "peak Cd", body["cd_max"], *within(slack, 3.22739))
    yield Row("Schäfer-Turek 2D-2", "peak Cl", body["cl_max"], *within(2 * slack, 0.98657))
    yield Row("Schäfer-Turek 2D-2", "Strouhal", body["strouhal"], *within(slack, 0.30184))


def cylinder_3d1z(runner: Runner) -> Iterator[Row]:
    wanted = [(6.185333, (6.05, 6.25)), (0.009401, (0.008, 0.01)), (0.171007, (0.165, 0.175))]
    overrides = []
    if runner.coarse:
        wanted = [within(4, 6.185333), within(50, 0.009401), within(8, 0.171007)]
        overrides = [*grid([1.5, 0.41, 0.41], 0.01), "time.end=10", "lbm.lattice_velocity=0.04"]
    summary = runner.run("cylinder_3d1z", *overrides)
    yield from steady_cylinder("Schäfer-Turek 3D-1Z", summary, wanted)


def cavity(runner: Runner) -> Iterator[Row]:
    extrema = {100: (-0.21404, 0.17957, -0.2538), 1000: (-0.38857, 0.37694, -0.52708)}
    for reynolds, wanted in extrema.items():
        overrides = grid([1, 1], 1 / 96) if runner.coarse else []
        runner.run("cavity", f"fluid.viscosity={1 / reynolds}", *overrides)
        ux, uy = (
            runner.column("lines.csv", "ux", "upright"),
            runner.column("lines.csv", "uy", "level"),
        )
        values = {"least ux": min(ux), "greatest uy": max(uy), "least uy": min(uy)}
        for (quantity, value), reference in zip(values.items(), wanted, strict=True):
            target = within(2 if runner.coarse else 1, reference)
            yield Row(f"Cavity, Re {reynolds}", quantity, value, *target)


def spheres_and_permeabilities() -> Iterator[tuple[float, float, float]]:
    """Zick and Homsy's simple cubic arrays: the solid's fraction, the radius and the value."""
    for fraction, drag in {0.027: 2.008, 0.125: 4.292, 0.45: 28.1, 0.5236: 42.1}.items():
        radius = (3 * fraction / (4 * math.pi)) ** (1 / 3)
        yield fraction, radius, 2 * radius**2 / (9 * fraction * drag)


def creeping_spheres(runner: Runner) -> Iterator[Row]:
    for fraction, radius, exact in spheres_and_permeabilities():
        overrides = grid([1, 1, 1], 1 / 24) if runner.coarse else []
        summary = runner.run("creeping_spheres", f"geometry.0.radius={radius}", *overrides)
        found = summary["effective"]["x"]["permeability"]
        case = f"Permeability mode: spheres, fraction {fraction}"
        yield Row(case, "permeability", found, *within(1 if runner.coarse else 0.5, exact))
        if fraction == 0.125:
            target = within(1, 4 * math.pi * radius**2)
            yield Row(case, "specific surface", summary["specific_surface"], *target)


def creeping_pipe(runner: Runner) -> Iterator[Row]:
    found = runner.run("creeping_pipe")["effective"]["x"]["permeability"]
    yield Row("Permeability mode: pipe", "permeability", found, *within(0.2, math.pi * 0.42**4 / 8))


def sphere_array(runner: Runner) -> Iterator[Row]:
    for fraction, radius, exact in spheres_and_permeabilities():
        overrides = grid([1, 1, 1], 1 / 24) if runner.coarse else []
        summary = runner.run("sphere_array", f"geometry.0.radius={radius}", *overrides)
        target = within(5 if runner.coarse else 1.5, exact)
        yield Row(f"Spheres, fraction {fraction}", "permeability", summary["permeability"], *target)


def taylor_green(runner: Runner) -> Iterator[Row]:
    overrides = [*grid([math.pi] * 3, math.pi / 64), "output.report_every=24"]
    runner.run("taylor_green", *(overrides if runner.coarse else []))
    time, energy = (np.array(runner.column("history.csv", k)) for k in ("time", "kinetic_energy"))
    dissipation = -np.diff(energy) / np.diff(time)
    target = within(15 if runner.coarse else 3, 0.0128575)
    yield Row("Taylor-Green, Re 1600", "peak dissipation", dissipation.max(), *target)


def couette(runner: Runner) -> Iterator[Row]:
    sizes = [32, 64, 128] if runner.coarse else [64, 128, 256, 512]
    strength = 1 / (1 / 0.2**2 - 1 / 0.45**2)
    errors = []
    for size in sizes:
        summary = runner.run("couette", *grid([1, 1], 1 / size), "output.snapshots=true")
        with h5py.File(next(runner.out.glob("fields_*.h5"))) as file:
            velocity, is_fluid = file["velocity"][0], file["label"][0] == 0
        centres = (np.arange(size) + 0.5) / size
        position = centres[None, :] - 0.503 + 1j * (centres[:, None] - 0.498)
        exact = 1j * position * strength * (1 / abs(position) ** 2 - 1 / 0.45**2)
        error = velocity[..., 0] + 1j * velocity[..., 1] - exact
        errors.append(np.linalg.norm(error[is_fluid]) / np.linalg.norm(exact[is_fluid]))
    order = -np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    yield Row("Circular Couette flow", "order of the velocity's error", order, 2, (1.8, 3))
    torque = summary["bodies"]["inner"]["torque"][2]
    yield Row("Circular Couette flow", "torque", torque, *within(0.5, -4 * math.pi * strength))


def cylinder_re10000(runner: Runner) -> Iterator[Row]:
    steps = 20000 if runner.coarse else 100000
    overrides = [*grid([25, 12], 1 / 12), f"time.steps={steps}"] if runner.coarse else []
    summary = runner.run("cylinder_re10000", *overrides)
    yield Row("Cylinder, Re 10,000", "stable steps", summary["steps"], steps, (steps, steps))


def sphere_re300(runner: Runner) -> Iterator[Row]:
    """A coarse run ends long before the shedding begins."""
    coarse = [*grid([8, 6, 6], 1 / 16), "domain.origin=-3", "time.end=8", "average.start=7"]
    body = runner.run("sphere_re300", *(coarse if runner.coarse else []))["bodies"]["sphere"]
    yield Row("Sphere, Re 300", "Cd", body["cd_mean"], *within(15 if runner.coarse else 3, 0.656))
    if not runner.coarse:
        yield Row("Sphere, Re 300", "Cl", abs(body["cl_mean"]), *within(10, 0.069))
        yield Row("Sphere, Re 300", "Strouhal", body["strouhal"], *within(3, 0.137))


CASES: list[Callable[[Runner], Iterator[Row]]] = [
    cylinder_2d1,
    cylinder_2d2,
    cylinder_3d1z,
    cavity,
    sphere_array,
    creeping_spheres,
    creeping_pipe,
    taylor_green,
    couette,
    cylinder_re10000,
    sphere_re300,
]
