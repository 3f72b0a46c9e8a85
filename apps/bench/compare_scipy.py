"""Times SciPy's pdist beside kernos-bench's matrix, in one run.

python3 apps/bench/compare_scipy.py build/bin
"""

import argparse
import json
import statistics
import subprocess
import timeit
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist


def time_pdist(count: int) -> float:
    """Into memory that is already touched, as in kernos-bench."""
    points = np.random.default_rng(1).random((count, 3))
    matrix = pdist(points)
    return statistics.median(timeit.repeat(lambda: pdist(points, out=matrix), number=1, repeat=5))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time SciPy's pdist beside Kernos")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-bench")
    command = [parser.parse_args().bin / "kernos-bench", "--json", "--filter", "pairs matrix"]
    cases = json.loads(subprocess.check_output(command))["cases"]
    cases = [case for case in cases if case["name"].startswith("pairs")]
    scipy_seconds = time_pdist(int(cases[0]["size"]))
    print(f"{'scipy pdist double':<22}{scipy_seconds * 1e3:10.2f} ms")
    for case in cases:
        ratio = scipy_seconds / case["seconds"]
        print(f"{case['name']:<22}{case['seconds'] * 1e3:10.2f} ms{ratio:8.1f}x")


if __name__ == "__main__":
    main()
