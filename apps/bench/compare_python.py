"""Times the Python package beside SciPy, or on a GPU beside PyTorch, and beside the app.

python3 apps/bench/compare_python.py build/bin
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial import distance

import kernos

RANDOM = np.random.default_rng(1)
BOOLEAN = ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
REAL = """euclidean sqeuclidean cityblock chebyshev minkowski cosine correlation seuclidean
    mahalanobis braycurtis canberra hamming jensenshannon""".split()


def by_turns(*works: Callable[[], object], turns: int = 9) -> list[float]:
    """Each one's median seconds, with the allocation of its result."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(turns + 1):
        for work, own in zip(works, samples, strict=True):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in samples]


def show(case: str, ours: float, theirs: float) -> None:
    print(f"| {case} | {1e3 * ours:.3g} | {1e3 * theirs:.3g} | {theirs / ours:.1f} |", flush=True)


def beside_scipy() -> None:
    def compare(case: str, points: object, metric: str = "euclidean", turns: int = 9) -> None:
        power = {"p": 3} if metric == "minkowski" else {}
        works = (
            partial(pdist, points, metric, **power) for pdist in (kernos.pdist, distance.pdist)
        )
        show(case, *by_turns(*works, turns=turns))

    compare("pdist, 100 x 3", RANDOM.random((100, 3)), turns=999)
    for shape in [(2000, 3), (5000, 3), (20000, 3), (2000, 8), (2000, 128), (2000, 784)]:
        compare("pdist, {} x {}".format(*shape), RANDOM.random(shape))
    for dimensions in (3, 32):
        points = RANDOM.random((2000, dimensions))
        for metric in REAL[1:] + BOOLEAN:
            given = points < 0.5 if metric in BOOLEAN else points
            compare(f"{metric}, 2000 x {dimensions}", given, metric, turns=5)


def beside_torch() -> None:
    import torch

    def whole(cdist: Callable[..., object], points: object) -> None:
        cdist(points, points)
        torch.cuda.synchronize()

    for dtype in (torch.float32, torch.float64):
        for shape in [(2000, 3), (8000, 3), (24000, 3), *((24000, n) for n in (8, 32, 128))]:
            points = torch.rand(shape, dtype=dtype, device="cuda")
            works = (partial(whole, cdist, points) for cdist in (kernos.cdist, torch.cdist))
            show("cdist, {} x {}, {}".format(*shape, dtype), *by_turns(*works))


def beside_app(app: Path, side: int) -> None:
    """The app's own count of its solve leaves out its start, its reading and its writing."""
    grains = ndimage.gaussian_filter(RANDOM.random((100,) * 3), 2) > 0.5
    pores = np.pad(grains, (0, side - 100), "symmetric")
    solves = []
    with tempfile.TemporaryDirectory() as folder:
        np.save(image := Path(folder, "pores.npy"), pores.view(np.uint8))
        keys = ['--set=diffusion.axes=["x"]', "--set=output.snapshots=false"]

        def run_app() -> None:
            subprocess.run([app, image, "--out", folder, "--force", "--quiet", *keys], check=True)
            solves.append(json.loads(Path(folder, "summary.json").read_text())["seconds"])

        ours, process = by_turns(lambda: kernos.tortuosity(pores, "x"), run_app, turns=3)
    show(f"tortuosity, {side}³; the app's solve", ours, statistics.median(solves[1:]))
    show("the same; the app's process", ours, process)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the Python package beside its peers")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-diffusion")
    app = parser.parse_args().bin / "kernos-diffusion"
    on_gpu = kernos.backend == "CUDA"
    print("| Call | Kernos, ms | Peer, ms | Ratio |\n|---|---|---|---|")
    beside_torch() if on_gpu else beside_scipy()
    beside_app(app, 500 if on_gpu else 200)


if __name__ == "__main__":
    main()
