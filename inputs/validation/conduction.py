"""The cases of kernos-diffusion."""

import math
from collections.abc import Callable, Iterator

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


CASES: list[Callable[[Runner], Iterator[Row]]] = [nafems_t3, nafems_t4, sphere_conduction]
