"""Writes a made-up survey of 20 x 20 degrees: make_survey.py [FOLDER]

Its galaxies lie in Gaussian groups (a Thomas process), so their angular correlation is known:
w = exp(-theta^2 / (4 WIDTH^2)) / (4 pi WIDTH^2 DENSITY). A bright star masks a disc.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, DENSITY, MEMBERS = 0.1, 2.5, 5  # degrees; groups in a square degree; their mean size
random = np.random.default_rng(1)


def uniform(count: int) -> NDArray[np.float64]:
    sines = random.uniform(-1, 1, count) * np.sin(np.radians(11))
    return np.stack([random.uniform(139, 161, count), np.degrees(np.arcsin(sines))], 1)


def write(path: Path, points: NDArray[np.float64]) -> None:
    offsets = points - [150, 0]
    is_seen = (abs(offsets) < 10).all(1) & (np.linalg.norm(offsets - [3, 4], axis=1) > 2)
    text = "RA,DEC\n" + "".join(f"{ra:.4f},{dec:.4f}\n" for ra, dec in points[is_seen])
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def main(folder: str = str(Path(__file__).parent)) -> None:
    groups = uniform(int(22 * 22 * DENSITY))
    galaxies = groups.repeat(random.poisson(MEMBERS, len(groups)), 0)
    write(Path(folder, "galaxies.csv.gz"), galaxies + random.normal(0, WIDTH, galaxies.shape))
    write(Path(folder, "randoms.csv.gz"), uniform(20_000))


if __name__ == "__main__":
    main(*sys.argv[1:])
