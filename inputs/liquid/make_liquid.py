"""Writes nitrogen.gro.gz, in about a minute: make_liquid.py [FOLDER [STEPS_PER_FRAME]]

A xenon atom in 255 molecules of liquid nitrogen at 77 K, by Langevin dynamics with Lennard-Jones
sites and stiff bonds. The units are nm, ps, u and kJ/mol.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SIDE, BOND, STEP, FRAMES = 2.45, 0.11, 0.005, 20
HEAT = 77 * 0.0083145
SIZES = np.array([0.41] + [0.331] * 510)
DEPTHS = np.array([1.84] + [0.31] * 510)
MASSES = np.array([131.3] + [14.007] * 510)[:, None]
MOLECULES = (np.arange(511) + 1) // 2


def nearest(apart: Array) -> Array:
    return np.asarray(apart - SIDE * np.round(apart / SIDE))


def forces(positions: Array) -> Array:
    apart = nearest(positions[:, None] - positions)
    squares = np.where(MOLECULES[:, None] == MOLECULES, np.inf, (apart**2).sum(2))
    sixth = (((SIZES[:, None] + SIZES) / 2) ** 2 / squares) ** 3
    push = 24 * np.sqrt(DEPTHS[:, None] * DEPTHS) * sixth * (2 * sixth - 1) / squares
    total: Array = np.einsum("ij,ijk->ik", push, apart)
    bonds = nearest(positions[1::2] - positions[2::2])
    pull = 5e4 * bonds * (BOND / np.linalg.norm(bonds, axis=1, keepdims=True) - 1)
    total[1::2] += pull
    total[2::2] -= pull
    return total


def frame_text(positions: Array) -> str:
    names = ["XE      XE"] + ["NIT     N1", "NIT     N2"] * 255
    rows = [
        f"{MOLECULES[k] + 1:5}{names[k]}{k + 1:5}"
        + "{:8.3f}{:8.3f}{:8.3f}\n".format(*positions[k] % SIDE)
        for k in range(511)
    ]
    return f"Xenon in liquid nitrogen\n511\n{''.join(rows)}{f'{SIDE:10.5f}' * 3}\n"


def main(folder: str = str(Path(__file__).parent), steps: str = "200") -> None:
    random = np.random.default_rng(1)
    corners = np.indices((8, 8, 8)).reshape(3, -1).T
    sites = corners[corners.sum(1) % 2 == 0] * SIDE / 8
    positions = sites[MOLECULES] + (np.arange(511) % 2)[:, None] * BOND / np.sqrt(3)
    velocities, frames = np.zeros_like(positions), []
    # It starts as a crystal, so the first frames are hot enough to melt it, and are not kept.
    for frame in range(-10, FRAMES):
        speeds = np.sqrt(HEAT * (4 if frame < -5 else 1) / MASSES)
        for _ in range(int(steps)):
            kicks = np.sqrt(1 - 0.99**2) * speeds * random.normal(size=positions.shape)
            velocities = 0.99 * velocities + kicks + STEP * forces(positions) / MASSES
            positions = positions + STEP * velocities
        frames.append(frame_text(positions))
    text = "".join(frames[-FRAMES:]).encode()
    Path(folder, "nitrogen.gro.gz").write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
