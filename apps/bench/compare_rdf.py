"""Times g(r) in freud and MDAnalysis beside kernos-pairs, and the reading of text, in one run.

python3 apps/bench/compare_rdf.py build/bin [--points 1000000]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import freud
import numpy as np
from MDAnalysis.lib.distances import self_capped_distance
from numpy.typing import NDArray

BINS = 200


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def freud_pairs(points: NDArray[np.float64], side: float, reach: float) -> int:
    freud.parallel.set_num_threads(len(os.sched_getaffinity(0)))
    rdf = freud.density.RDF(BINS, reach).compute((freud.box.Box.cube(side), points - side / 2))
    return int(rdf.bin_counts.sum()) // 2


def mdanalysis_pairs(points: NDArray[np.float64], side: float, reach: float) -> int:
    """Each pair once and by its grid: less work than InterRDF, and its fastest search."""
    _, distances = self_capped_distance(points, reach, box=[side] * 3 + [90] * 3, method="nsgrid")
    return int(np.histogram(distances, BINS, (0, reach))[0].sum())


def run_kernos(app: Path, file: Path, *arguments: str) -> None:
    command = [str(app), str(file), f"--out={file.parent}", "--force", "--quiet", *arguments]
    subprocess.run(command, check=True)


def time_text(app: Path, points: NDArray[np.float64], folder: Path) -> None:
    """The whole of --check, which reads the file once."""
    layouts = {
        "csv": ("%.6f,%.6f,%.6f", "x,y,z"),
        "xyz": ("Ar %12.6f %12.6f %12.6f", f"{len(points)}\n"),
    }
    for ending, (row, header) in layouts.items():
        np.savetxt(file := folder / f"points.{ending}", points, row, header=header, comments="")
        seconds = min(timed(partial(run_kernos, app, file, "--check"))[1] for _ in range(3))
        print(f"reading {ending}: {file.stat().st_size / seconds / 1e6:.0f} MB/s")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time freud and MDAnalysis beside Kernos")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-pairs")
    parser.add_argument("--points", type=int, default=1_000_000)
    options = parser.parse_args()
    app = options.bin / "kernos-pairs"
    # Unit density, and 100 neighbours for each point.
    side, reach = options.points ** (1 / 3), (100 / (4 * np.pi / 3)) ** (1 / 3)
    points = side * np.random.default_rng(1).random((options.points, 3))

    peers = {
        "freud": timed(lambda: freud_pairs(points, side, reach)),
        "MDAnalysis": timed(lambda: mdanalysis_pairs(points, side, reach)),
    }
    for name, (pairs, seconds) in peers.items():
        print(f"{name}: {pairs} pairs in {seconds:.2f} s")
    fastest = min(seconds for _, seconds in peers.values())
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "points.npy"), points)
        for precision in ("single", "double"):
            keys = [
                f"points.box={[side] * 3}",
                f"histogram.range={reach}",
                f"precision={precision}",
            ]
            start = time.perf_counter()
            run_kernos(app, file, *(f"--set={key}" for key in keys))
            seconds = time.perf_counter() - start
            pairs = json.loads(file.with_name("summary.json").read_text())["histogram"]["pairs"]
            print(
                f"Kernos {precision}, whole process: {pairs} pairs in {seconds:.2f} s"
                f" ({fastest / seconds:.1f}x)"
            )
        time_text(app, points, Path(folder))


if __name__ == "__main__":
    main()
