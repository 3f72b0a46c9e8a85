"""The cases of kernos-lbm with openings, pulses and viscosity laws."""

import cmath
import math
from collections.abc import Callable, Iterator

import numpy as np
from harness import Row, Runner, grid, within


def last_period(runner: Runner, column: str) -> tuple[float, complex]:
    """The mean, and the a of Re(a exp(i t))."""
    time, values = (np.array(runner.column("history.csv", name)) for name in ("time", column))
    late = time > time[-1] - 2 * math.pi
    waves = np.stack([np.ones(late.sum()), np.cos(time[late]), -np.sin(time[late])], axis=1)
    mean, real, imaginary = np.linalg.lstsq(waves, values[late], rcond=None)[0]
    return mean, complex(real, imaginary)


def power_law(runner: Runner) -> Iterator[Row]:
    overrides = grid([1 / 8, 2], 1 / 16) if runner.coarse else []
    for n in (0.5, 1.5):
        runner.run("power_law", f"fluid.viscosity=shear_rate^({n} - 1)", *overrides)
        speeds = runner.column("lines.csv", "ux", "across")
        for y, speed in ((0, speeds[2]), (0.5, speeds[3])):
            target = within(1 if runner.coarse else 0.2, n / (n + 1) * (1 - y ** (1 + 1 / n)))
            yield Row(f"Power-law slit, n = {n}", f"speed at y = {y}", speed, *target)


def womersley(runner: Runner) -> Iterator[Row]:
    overrides = grid([1 / 8, 2.125, 2.125], 1 / 16) if runner.coarse else []
    exact = {2: (0.8165, 37.97), 5: (1.16046, 89.85), 10: (0.99382, 89.86)}
    for alpha, (amplitude, lag) in exact.items():
        runner.run("womersley", f"fluid.viscosity={alpha**-2}", *overrides)
        swing = last_period(runner, "middle.ux")[1]
        case, percent = f"Womersley pipe, alpha {alpha}", 2 if runner.coarse else 0.5
        yield Row(case, "amplitude", abs(swing), *within(percent, amplitude))
        yield Row(case, "lag in degrees", -math.degrees(cmath.phase(swing)), *within(percent, lag))


def oblique_pipe(runner: Runner) -> Iterator[Row]:
    for cells in [16] if runner.coarse else [16, 32, 64]:
        summary = runner.run("oblique_pipe", f"domain.spacing={2 / cells}")
        inlet, outlet = summary["openings"]["in"], summary["openings"]["out"]
        case, percent = f"Oblique pipe, {cells} cells across", 64 / cells
        shear = summary["bodies"]["wall"]["shear_stress"]["mean"]
        yield Row(case, "mean wall shear stress", shear, *within(percent, 4))
        yield Row(
            case, "pressure drop", inlet["pressure"] - outlet["pressure"], *within(percent, 48)
        )
        yield Row(case, "outflow", -outlet["flow_rate"], *within(0.5, math.pi))


def windkessel(runner: Runner) -> Iterator[Row]:
    runner.run("windkessel")
    mean, swing = last_period(runner, "xmax.pressure")
    yield Row("Windkessel", "mean pressure", mean, *within(0.5, 120))
    yield Row("Windkessel", "amplitude", abs(swing), *within(0.5, abs(20 + 100 / (1 + 1j))))


CASES: list[Callable[[Runner], Iterator[Row]]] = [power_law, womersley, oblique_pipe, windkessel]
