"""Takes the packing through all three solvers, and sets the results beside simple theory.

python3 inputs/packed_bed/solve.py build/bin [--out results/packed_bed] [--cells 96]
"""

import argparse
import csv
import itertools
import json
import math
import subprocess
import time
from pathlib import Path
from typing import Any

SIDE = 6
MEAN_VELOCITY = 0.09  # as in tracer.toml


def run(app: Path, deck: str, out: Path, *keys: str) -> dict[str, Any]:
    start = time.perf_counter()
    command = [str(app), str(Path(__file__).with_name(f"{deck}.toml")), f"--out={out / deck}"]
    if subprocess.call([*command, "--force", "--quiet", *(f"--set={key}" for key in keys)]) != 0:
        raise SystemExit(f"{deck}.toml failed")
    print(f"{deck}.toml took {time.perf_counter() - start:.1f} s", flush=True)
    summary: dict[str, Any] = json.loads((out / deck / "summary.json").read_text())
    return summary


def columns(file: Path, *names: str) -> list[list[float]]:
    with open(file, newline="") as table:
        return [[float(row[name]) for name in names] for row in csv.DictReader(table)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the packed bed")
    parser.add_argument("bin", type=Path, help="the folder that holds the apps")
    parser.add_argument("--out", type=Path, default=Path("results/packed_bed"))
    parser.add_argument("--cells", type=int, default=96, help="along each side")
    options = parser.parse_args()
    apps, out = options.bin, options.out
    grid = [f"domain.cells={[options.cells] * 3}", f"domain.spacing={SIDE / options.cells}"]

    run(apps / "kernos-pairs", "structure", out)
    flow = run(apps / "kernos-lbm", "flow", out, *grid)
    axes = run(apps / "kernos-diffusion", "tortuosity", out, *grid)["effective"]
    tracer = run(apps / "kernos-diffusion", "tracer", out, *grid, f"advection.file={out / 'flow'}")

    porosity = flow["porosity"]
    peak, at = max(columns(out / "structure" / "histogram.csv", "rdf", "low"))
    curve = columns(out / "tracer" / "history.csv", "time", "faces.xmax.value")
    mean_time = sum(
        (t1 - t0) * (1 - (c0 + c1) / 2) for (t0, c0), (t1, c1) in itertools.pairwise(curve)
    )
    rows = [
        (f"where g(r) peaks, at {peak:.2f}", at, "contact", 1),
        ("porosity", porosity, "the spheres' volume", 1 - 256 * math.pi / 6 / SIDE**3),
        (
            "permeability",
            flow["effective"]["x"]["permeability"],
            "Kozeny-Carman",
            porosity**3 / (180 * (1 - porosity) ** 2),
        ),
        ("tortuosity", sum(axes[k]["tortuosity"] for k in "xyz") / 3, "Bruggeman", porosity**-0.5),
        (
            "mean time of breakthrough",
            mean_time,
            "pore volume / discharge",
            porosity * SIDE / MEAN_VELOCITY,
        ),
    ]
    print("\n| Quantity | Kernos | Estimate | By |\n|---|---|---|---|")
    for name, value, theory, estimate in rows:
        print(f"| {name} | {value:.4g} | {estimate:.4g} | {theory} |")
    print(f"\nThe projection changed the flow by {tracer['advection']['correction']:.1%}.")


if __name__ == "__main__":
    main()
