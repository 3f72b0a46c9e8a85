"""Times kernos-lbm's permeability along x beside steps in time and poromics, each to 0.1%.

python3 apps/bench/compare_permeability.py build/bin (stack.tif | --spheres POROSITY) --size 200
    [--against marching poromics]
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ACCURACY = 1e-3
Solid = NDArray[np.bool_]


def overlapping_spheres(size: int, porosity: float, radius: int) -> Solid:
    """In a periodic cube."""
    offsets = np.arange(-radius, radius + 1)
    ball = offsets[:, None, None] ** 2 + offsets[:, None] ** 2 + offsets**2 < radius**2
    count = round(-np.log(porosity) * size**3 / ball.sum())
    solid: Solid = np.zeros((size + 2 * radius,) * 3, bool)
    width = len(offsets)
    for z, y, x in np.random.default_rng(1).integers(size, size=(count, 3)):
        solid[z : z + width, y : y + width, x : x + width] |= ball
    for _ in range(3):
        solid[: 2 * radius] |= solid[size:]
        solid = np.moveaxis(solid[:size], 0, 2)
    return np.ascontiguousarray(solid)


def run_kernos(app: Path, source: Path, *keys: str) -> tuple[dict[str, Any], float]:
    """Returns the summary, and the seconds of the process."""
    command = [str(app), str(source), f"--out={source.with_name('out')}", "--force", "--quiet"]
    start = time.perf_counter()
    subprocess.run([*command, *(f"--set={key}" for key in keys)], check=True)
    seconds = time.perf_counter() - start
    return json.loads((source.with_name("out") / "summary.json").read_text()), seconds


def periodic(axes: str) -> list[str]:
    return [f'boundary.{axis}{side}.type="periodic"' for axis in axes for side in ("min", "max")]


def first_accurate(values: list[float], exact: float) -> int:
    """The index from which all are accurate. No marching code can know that moment."""
    return max(k for k, value in enumerate([0, *values]) if abs(value / exact - 1) > ACCURACY)


def march(app: Path, folder: Path, solid: Solid, axes: str, exact: float, most: int) -> str:
    """TRT at tau = 1. Unless x is periodic, it needs the mirror image too."""
    np.save(folder / "whole.npy", solid if axes else np.concatenate([solid, solid[..., ::-1]], 2))
    (deck := folder / "march.toml").write_text(
        'geometry = [{ shape = "image", file = "whole.npy" }]\nprecision = "single"\nlbm.tau = 1\n'
        f"fluid = {{ viscosity = 1, acceleration = [1e-4, 0, 0] }}\ntime.steps = {most}\n"
        "output = { report_every = 250, snapshots = false, pictures = false }"
    )
    summary, _ = run_kernos(app, deck, *periodic(axes or "x"))
    with open(folder / "out" / "history.csv", newline="") as history:
        values = [float(row["permeability"]) for row in csv.DictReader(history)][1:]
    steps = 250 * (first_accurate(values, exact) + 1)
    if steps > most:
        return f"still off by {values[-1] / exact - 1:.2%} after {summary['seconds']:.1f} s"
    return f"{steps} steps, {summary['seconds'] * steps / most:.1f} s"


def run_poromics(solid: Solid, exact: float, most: int) -> str:
    """Its inlet differs, so it is timed to within 0.1% of its own limit. Its sides are periodic,
    and a layer of solid closes them."""
    from poromics.simulation import TransientFlow

    pores = np.pad(~solid, [(0, 1), (0, 1), (0, 0)]).transpose(2, 1, 0)
    flow = TransientFlow(pores, axis=0, nu=1 / 6, voxel_size=1)
    flow.step()  # compiles the kernels
    values: list[float] = []
    seconds = [0.0]
    while len(values) < 4 or abs(values[-1] / values[len(values) * 3 // 4 - 1] - 1) > ACCURACY / 10:
        if flow.n_iterations > most:
            return f"not settled after {seconds[-1]:.1f} s"
        start = time.perf_counter()
        for _ in range(100):
            flow.step()
        discharge = float(flow.velocity[..., 0].sum(dtype=float))
        seconds.append(seconds[-1] + time.perf_counter() - start)
        inlet = float(flow.kinematic_pressure[0][pores[0]].mean())
        values.append(discharge / solid.size / 6 * (len(pores) - 1) / inlet)
    first = first_accurate(values, values[-1]) + 1
    off = values[-1] / exact - 1
    return f"{100 * first} steps, {seconds[first]:.1f} s; its limit is {off:+.1%} off"


def read_sample(options: argparse.Namespace) -> Solid:
    size = options.size
    if options.spheres:
        return overlapping_spheres(size, options.spheres, options.radius)
    import tifffile

    solid: Solid = tifffile.imread(options.image)[:size, :size, :size] != 0
    return np.pad(solid, [(0, size - extent) for extent in solid.shape], "symmetric")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a permeability")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-lbm")
    sample = parser.add_mutually_exclusive_group(required=True)
    sample.add_argument("image", type=Path, nargs="?", help="a TIFF stack whose pores are 0")
    sample.add_argument("--spheres", type=float, help="the porosity of periodic, overlapping ones")
    parser.add_argument("--radius", type=int, default=10, help="of those spheres, in voxels")
    parser.add_argument("--size", type=int, default=200, help="an image is mirrored to this cube")
    parser.add_argument("--against", nargs="*", default=[], choices=["marching", "poromics"])
    parser.add_argument("--steps", type=int, default=50_000, help="the most that those may take")
    options = parser.parse_args()
    if options.spheres and "poromics" in options.against:
        parser.error("poromics has no periodic drive; give it an image")

    app, solid = options.bin / "kernos-lbm", read_sample(options)
    axes = "xyz" if options.spheres else ""
    keys = ["lbm.axes=x", *periodic(axes)]
    with tempfile.TemporaryDirectory() as folder:
        np.save(image := Path(folder, "solid.npy"), solid)
        tight, _ = run_kernos(app, image, *keys, "lbm.tolerance=1e-6", "output.snapshots=false")
        exact = tight["effective"]["x"]["permeability"]
        summary, process = run_kernos(app, image, *keys)
        found = summary["effective"]["x"]
        solve = solid.size / 1e9 / summary["rate"]
        print(
            f"permeability {exact:.6g} at a porosity of {summary['porosity']:.3f}\n"
            f"Kernos: {found['steps']} steps, off by {abs(found['permeability'] / exact - 1):.0e}"
            f" of an estimated {found['error']:.0e}, solve {solve:.2f} s, process {process:.2f} s",
            flush=True,
        )
        if "marching" in options.against:
            print("marching:", march(app, Path(folder), solid, axes, exact, options.steps))
    if "poromics" in options.against:
        print("poromics:", run_poromics(solid, exact, options.steps))


if __name__ == "__main__":
    main()
