"""The cases of kernos-diffusion."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import h5py
import numpy as np
from harness import Row, Runner, grid, within


def nafems_t3(runner: Runner) -> Iterator[Row]:
    value = runner.run("nafems_t3")["probes"]["target"]["value"]
    yield Row("NAFEMS T3", "temperature", value, *within(0.1, 36.60312))


def nafems_t4(runner: Runner) -> Iterator[Row]:
    value = runner.run("nafems_t4")["probes"]["target"]["value"]
    yield Row("NAFEMS T4", "temperature", value, *within(0.1, 18.25376))


def nafems_t2(runner: Runner) -> Iterator[Row]:
    value = runner.run("nafems_t2")["probes"]["target"]["value"]
    yield Row("NAFEMS T2", "temperature", value, *within(0.01, 927.008))


def sphere_conduction(runner: Runner) -> Iterator[Row]:
    def solve(conductivity: float, fraction: float, cells: int, *keys: str) -> float:
        summary = runner.run(
            "sphere_conduction",
            f"geometry.0.radius={(3 * fraction / (4 * math.pi)) ** (1 / 3)}",
            f"geometry.0.conductivity={conductivity}",
            *grid([1, 1, 1], 1 / cells),
            *keys,
        )
        return float(summary["effective"]["x"]["conductivity"])

    cells, percent = (48, 0.5) if runner.coarse else (128, 0.1)
    references = {0: (0.85711, 0.60566, 0.37373), 10: (1.24334, 1.88774, 3.14456)}
    for conductivity, series in references.items():
        name = f"Spheres of {conductivity}, fraction"
        for fraction, reference in zip((0.1, 0.3, 0.5), series, strict=True):
            value = solve(conductivity, fraction, cells)
            yield Row(f"{name} {fraction}", "conductivity", value, *within(percent, reference))
        coarse, fine = (solve(conductivity, 0.3, n) - series[1] for n in (32, 96))
        yield Row(
            f"{name} 0.3", "order from 32 to 96 cells", math.log(abs(coarse / fine), 3), 2, (1.7, 3)
        )
    resistance = 0.9 * (0.9 / (4 * math.pi)) ** (1 / 3)
    contact = f'contact=[{{between=["ball", "background"], resistance={resistance}}}]'
    value = solve(10, 0.3, cells, contact)
    yield Row("Spheres hidden by a contact", "conductivity", value, *within(percent, 1))


def write_star(path: Path, mean: float, swing: float) -> None:
    """A prism whose radius is mean + swing cos(6 theta)."""
    count = 1440
    lines = []
    for theta in np.arange(count) * 2 * math.pi / count:
        radius = mean + swing * math.cos(6 * theta)
        lines += [f"v {radius * math.cos(theta)} {radius * math.sin(theta)} {z}" for z in (-1, 1)]
    lines += ["v 0 0 -1", "v 0 0 1"]
    for k in range(count):
        a, b = 2 * k + 1, (2 * k + 2) % (2 * count) + 1
        lines += [f"f {a} {b} {b + 1} {a + 1}", f"f {b} {a} {2 * count + 1}"]
        lines += [f"f {a + 1} {b + 1} {2 * count + 2}"]
    path.write_text("\n".join(lines) + "\n")


def johansen_colella(runner: Runner) -> Iterator[Row]:
    theta, r = "atan2(y, x)", "sqrt(x^2 + y^2)"
    tilt = f"(0.3 * sin(6 * {theta}) / {r})"
    flux = f"-{r}^3 * (4 * cos(3 * {theta}) - 3 * sin(3 * {theta}) * {tilt}) / sqrt(1 + {tilt}^2)"
    held = f'{{type="value", value="{r}^4 * cos(3 * {theta})"}}'
    star = runner.out / "star.obj"
    outside = [
        f'geometry=[{{shape="mesh", file="{star}", diffusivity=0, source=0}}]',
        f"material.surface.flux={flux}",
        *(f"boundary.{face}={held}" for face in ("xmin", "xmax", "ymin", "ymax")),
    ]
    for name, radii, keys in (
        ("held inside a star", (0.3, 0.15), [f"geometry.0.file={star}"]),
        ("a flux outside a star", (0.25, 0.05), outside),
    ):
        write_star(star, *radii)
        errors = []
        for cells in (80, 320):
            runner.run("johansen_colella", *keys, *grid([1, 1], 1 / cells), "output.snapshots=true")
            x = (np.arange(cells) + 0.5) / cells - 0.5
            z = x + 1j * x[:, None]
            with h5py.File(max(runner.out.glob("fields_*.h5"))) as file:
                misses = abs(file["value"][0] - abs(z) * (z**3).real)
                errors.append(misses[file["label"][0] == 0].max())
        order = math.log(errors[0] / errors[1], 4)
        quantity = f"order of the largest error, {errors[0]:.1e} to {errors[1]:.1e}"
        yield Row(f"Johansen-Colella, {name}", quantity, order, 2, (1.7, 3))


def cooled_ball(runner: Runner) -> Iterator[Row]:
    probes = runner.run("cooled_ball", *(grid([1.08] * 3, 0.045) if runner.coarse else []))[
        "probes"
    ]
    centre = 4 / math.pi * math.exp(-(math.pi**2) / 4)
    for name, reference in (("centre", centre), ("surface", 2 / math.pi * centre)):
        target = within(0.3 if runner.coarse else 0.1, reference)
        yield Row("A ball at Biot 1", f"value at the {name}", probes[name]["value"], *target)


def thiele(runner: Runner) -> Iterator[Row]:
    for modulus in (0.5, 2, 8):
        rate = 0.01 * modulus**2
        pore = runner.run("thiele", f"geometry.0.surface.h={rate}")["bodies"]["pore"]
        share = -pore["surface_flow"] / (rate * 2 * math.pi * 0.02)
        target = within(0.5, math.tanh(modulus) / modulus)
        yield Row(f"Thiele modulus {modulus}", "effectiveness", share, *target)


def stefan(runner: Runner) -> Iterator[Row]:
    for number, root, method in (
        (0.1, 0.2200163, "implicit"),
        (1, 0.6200626, "explicit"),
        (10, 1.2569721, "implicit"),
    ):
        summary = runner.run(
            "stefan",
            f"material.melting.latent_heat={1 / number}",
            f"diffusion.method={method}",
            f"time.end={(0.15 / root) ** 2}",
            *(grid([0.5], 0.01) if runner.coarse else []),
        )
        target = within(0.3 if runner.coarse else 0.1, 0.3)
        yield Row(f"Stefan number {number}, {method}", "melted depth", summary["melted"], *target)


def kirchhoff(runner: Runner) -> Iterator[Row]:
    flow = runner.run("kirchhoff")["faces"]["xmin"]["flow"]
    yield Row("A wall of silicon", "heat flow", flow, *within(0.01, 148_000 * (1 - 2**-0.3)))


def nusselt(runner: Runner) -> Iterator[Row]:
    keys = ["domain.cells=[200, 22, 22]", "domain.spacing=[1, 0.05, 0.05]"] if runner.coarse else []
    percent = 1 if runner.coarse else 0.3
    wall = runner.run("nusselt", *keys)["probes"]["wall"]["value"]
    yield Row("Pipe at a given flux", "Nusselt", 1 / (wall - 0.6), *within(percent, 48 / 11))

    around = 'shape="cylinder", center=[0, 0, 0], axis="x", radius=0.5, invert=true'
    probes = runner.run(
        "nusselt",
        *keys,
        "material={diffusivity=1}",
        f"geometry=[{{{around}, value=0}}]",
        "boundary.xmin.value=1",
        'probe=[{name="near", at=[120, 0, 0]}, {name="far", at=[180, 0, 0]}]',
    )["probes"]
    decay = math.log(probes["near"]["value"] / probes["far"]["value"]) / 60
    yield Row("Pipe at a held value", "Nusselt", 250 * decay, *within(percent, 3.657))

    plates = 'shape="box", min=[-1, -0.5, -1], max=[201, 0.5, 1]'
    wall = runner.run(
        "nusselt",
        *keys,
        f"geometry=[{{{plates}, invert=true, diffusivity=0}}]",
        'advection.velocity=["1500 * (1 - 4 * y^2)", 0, 0]',
        "probe.0.at=[180, 0.5, 0]",
    )["probes"]["wall"]["value"]
    yield Row("Slit at a given flux", "Nusselt", 2 / (wall - 0.36), *within(percent, 8.235))


def electrode(runner: Runner) -> Iterator[Row]:
    # The current falls along each half as its walls take it up; the step's own wall takes a share.
    wall, step = 4.0, 0.02
    drop = 0.0
    for width, first, last in ((0.02, 2 * wall + step, wall + step), (0.04, wall, 0.0)):
        drop += 2 / width * (first**2 + first * last + last**2) / 3 / (2 * wall + step) ** 2
    value = runner.run("electrode")["effective"]["x"]["tortuosity"]
    yield Row("A slit that widens", "electrode tortuosity", value, *within(0.5, drop * 0.09 / 4))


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
    nafems_t2,
    nafems_t3,
    nafems_t4,
    sphere_conduction,
    johansen_colella,
    cooled_ball,
    thiele,
    stefan,
    kirchhoff,
    nusselt,
    electrode,
    taylor_aris,
]
