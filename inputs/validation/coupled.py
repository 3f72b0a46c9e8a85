"""The cases of kernos-lbm with moving bodies and with heat."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from harness import Row, Runner, grid, within


def ten_cate(runner: Runner) -> Iterator[Row]:
    # By Re: the oil's density and dynamic viscosity, the peak speed, and a time well past that.
    measured = {
        1.5: (970, 0.373, 0.035986, 2.4),
        4.1: (965, 0.212, 0.05718, 1.8),
        11.6: (962, 0.113, 0.087269, 1.4),
        31.9: (960, 0.058, 0.12224, 1.15),
    }
    for reynolds in [11.6] if runner.coarse else measured:
        density, viscosity, speed, end = measured[reynolds]
        summary = runner.run(
            "ten_cate",
            f"fluid.density={density}",
            f"fluid.viscosity={viscosity / density}",
            f"reference.velocity={speed}",
            f"time.end={end}",
            *(grid([0.1, 0.1, 0.16], 0.1 / 60) if runner.coarse else []),
        )
        peak = summary["bodies"]["ball"]["peak_speed"]
        yield Row(f"Ten Cate's sphere, Re {reynolds}", "peak speed", peak, *within(5, speed))


def duetsch(runner: Runner) -> Iterator[Row]:
    small = [*grid([12, 10], 1 / 20), "domain.origin=[-6, -5]", "lbm.lattice_velocity=0.03"]
    runner.run("duetsch", *(small if runner.coarse else []))
    time, force = runner.history("time", "cylinder.fx")
    omega = 2 * math.pi * 0.2
    late = np.linspace(25, 30, 500, endpoint=False)
    wave = 2 * np.mean(np.interp(late, time, force) * np.exp(1j * omega * late))
    # The fundamental of cos |cos| is 8 / (3 pi).
    drag, inertia = wave.real * 3 * math.pi / 4, -wave.imag * 4 / (math.pi * omega)
    percent = 6 if runner.coarse else 3
    yield Row("Dütsch's cylinder", "drag coefficient", drag, *within(percent, 2.09))
    yield Row("Dütsch's cylinder", "added mass coefficient", inertia, *within(percent, 1.45))


def rushton(runner: Runner) -> Iterator[Row]:
    small = [
        *grid([3] * 3, 3 / 75),
        "lbm.lattice_velocity=0.08",
        "time.end=0.8",
        "average.start=0.4",
    ]
    number = runner.run("rushton", *(small if runner.coarse else []))["bodies"]["impeller"][
        "power_mean"
    ]
    # Without their vortices, the blades' plain drag still gives 2.6.
    yield Row("Rushton tank", "power number", number, 5.25, (2.6 if runner.coarse else 5, 5.5))


def cavity_keys(rayleigh: float, cells: int, dimensions: int) -> list[str]:
    speed = 0.22 * math.sqrt(rayleigh)
    return [
        *grid([1] * dimensions, 1 / cells),
        f"fluid.gravity={[0, -0.71 * rayleigh, 0][:dimensions]}",
        f"reference.velocity={speed}",
        # Slow flows are held to a tau of 1.
        f"lbm.lattice_velocity={min(0.08, speed / (6 * 0.71 * cells))}",
    ]


def heated_cavity(runner: Runner) -> Iterator[Row]:
    known = {3: (1.118, 64), 4: (2.245, 128), 5: (4.522, 128), 6: (8.825, 256), 7: (16.523, 384)}
    for power in [3, 4] if runner.coarse else known:
        nusselt, cells = known[power]
        summary = runner.run(
            "heated_cavity", *cavity_keys(10**power, 64 if runner.coarse else cells, 2)
        )
        flow = summary["heat"]["faces"]["xmin"]["flow"]
        yield Row(f"Heated square, Ra 1e{power}", "Nusselt number", flow, *within(0.5, nusselt))


def heated_cube(runner: Runner) -> Iterator[Row]:
    keys = cavity_keys(1e5, 32 if runner.coarse else 128, 3)
    flow = runner.run("heated_cavity", *keys)["heat"]["faces"]["xmin"]["flow"]
    percent = 1 if runner.coarse else 0.5
    yield Row("Heated cube, Ra 1e5", "Nusselt number", flow, *within(percent, 4.337))


def rayleigh_benard(runner: Runner) -> Iterator[Row]:
    small = [*grid([2, 1], 1 / 32), "heat.initial=1 - y + 1e-4 * sin(pi * y) * cos(pi * x)"]
    rates, numbers = [], [1680, 1740]
    for rayleigh in numbers:
        gravity = f"fluid.gravity=[0, {-0.71 * rayleigh}]"
        runner.run("rayleigh_benard", gravity, *(small if runner.coarse else []))
        time, up, down = runner.history("time", "rising.uy", "sinking.uy")
        rates.append(np.polyfit(time[time > 1], np.log((up - down)[time > 1]), 1)[0])
    onset = np.polyfit(rates, numbers, 1)[1]
    yield Row("Rayleigh-Bénard", "Rayleigh number at the onset", onset, *within(1, 1707.76))


CASES: list[Callable[[Runner], Iterator[Row]]] = [
    ten_cate,
    duetsch,
    rushton,
    heated_cavity,
    heated_cube,
    rayleigh_benard,
]
