"""The cases of kernos-diffusion."""

import math
from collections.abc import Callable, Iterator

import h5py
import numpy as np
from harness import Row, Runner, grid, within


def nafems_t3(runner: Runner) -> Iterator[Row]:
    value = runner.run("nafems_t3")["probes"]["target"]["value"]
    yield Row("NAFEMS T3", "temperature", value, *within(0.1, 36.60312))


def nafems_t4(runner: Runner) -> Iterator[Row]:
    value = runner.run("nafems_t4")["probes"]["target"]["value"]
    yield Row("NAFEMS T4", "temperature", value, *within(0.1, 18.25376))


def sphere_conduction(runner: Runner) -> Iterator[Row]:
    references = {0: (0.85711, 0.60566, 0.37373), 10: (1.24334, 1.88774, 3.14456)}
    for conductivity, series in references.items():
        for fraction, reference in zip((0.1, 0.3, 0.5), series, strict=True):
            summary = runner.run(
                "sphere_conduction",
                f"geometry.0.radius={(3 * fraction / (4 * math.pi)) ** (1 / 3)}",
                f"geometry.0.conductivity={conductivity}",
                *(grid([1, 1, 1], 1 / 64) if runner.coarse else []),
            )
            value = summary["effective"]["x"]["conductivity"]
            target = within(4 if runner.coarse else 1, reference)
            yield Row(
                f"Spheres of {conductivity}, fraction {fraction}", "conductivity", value, *target
            )


def taylor_aris(runner: Runner) -> Iterator[Row]:
    for peclet in (20, 100):
        stretch = peclet / 20
        runner.run(
            "taylor_aris",
            f"advection.scale={peclet}",
            f"domain.spacing=[{stretch / 20}, {1 / 32}]",
            f"initial.value=exp(-2 * (x / {stretch} - 4)^2)",
            "output.snapshots=true",
        )
        times, variances = [], []
        for snapshot in sorted(runner.out.glob("fields_*.h5"))[-2:]:
            with h5py.File(snapshot) as file:
                weights = file["value"][0].sum(axis=0)
                times.append(float(file.attrs["time"]))
                x = file.attrs["spacing"][0] * np.arange(len(weights))
            variances.append(float(np.cov(x, aweights=np.maximum(weights, 0), ddof=0)))
        spreading = (variances[1] - variances[0]) / (2 * (times[1] - times[0]))
        yield Row(
            f"Taylor-Aris, Pe {peclet}", "D_eff / D", spreading, *within(2, 1 + peclet**2 / 210)
        )


CASES: list[Callable[[Runner], Iterator[Row]]] = [
    nafems_t3,
    nafems_t4,
    sphere_conduction,
    taylor_aris,
]
