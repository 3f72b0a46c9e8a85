"""A small solution for the tests of trajectories, and its files."""

import os

import numpy as np
import pytest

CELL = np.array([21.0, 23.0, 19.0, 75.0, 100.0, 65.0])
CHAIN, WATERS = 12, 70


def need(module):
    return __import__(module) if "CI" in os.environ else pytest.importorskip(module)


def solution(frames=5, cell=CELL):
    """A chain that is longer than half the cell, in water; all wrapped atom by atom."""
    analysis = need("MDAnalysis")
    from MDAnalysis.coordinates.memory import MemoryReader
    from MDAnalysis.lib.distances import apply_PBC

    residues = np.repeat(np.arange(CHAIN // 3 + WATERS), 3)
    system = analysis.Universe.empty(len(residues), residues[-1] + 1, atom_resindex=residues)
    bonds = [(k, k + 1) for k in range(CHAIN - 1)]
    bonds += [(k, k + h) for k in range(CHAIN, len(residues), 3) for h in (1, 2)]
    for name, values in {
        "names": ["N", "CA", "C"] * (CHAIN // 3) + ["OW", "HW1", "HW2"] * WATERS,
        "types": ["NH1", "CA", "C"] * (CHAIN // 3) + ["OT", "HT", "HT"] * WATERS,
        "masses": [14.007, 12.011, 12.011] * (CHAIN // 3) + [15.999, 1.008, 1.008] * WATERS,
        "charges": [-0.5, 0.25, 0.25] * (CHAIN // 3) + [-0.8, 0.4, 0.4] * WATERS,
        "resnames": ["GLY"] * (CHAIN // 3) + ["SOL"] * WATERS,
        "resids": np.arange(residues[-1] + 1) + 1,
        "bonds": bonds,
    }.items():
        system.add_TopologyAttr(name, values)
    random = np.random.default_rng(frames)
    whole = 30 * random.random((frames, residues[-1] + 1, 3))[:, residues]
    whole[:, :CHAIN] = whole[:, :1] + np.arange(CHAIN)[:, None] * [1.2, 0.5, 0.3]
    whole += random.uniform(-0.6, 0.6, whole.shape)
    wrapped = np.array([np.round(apply_PBC(frame, cell), 2) for frame in whole], "float32")
    system.load_new(wrapped, format=MemoryReader, dimensions=np.array([cell] * frames))
    return system


def write(system, path, frames=None):
    if path.suffix == ".psf":
        atoms, bonds = system.atoms, system.bonds.indices + 1
        rows = "".join(
            f"{a.index + 1:8} SYS  {a.resid:<4} {a.resname:4} {a.name:4} {a.type:4} "
            f"{a.charge:10.6f} {a.mass:13.4f} {0:11}\n"
            for a in atoms
        )
        lines = "".join(
            "".join(f"{end:8}" for end in bonds[k : k + 4].ravel()) + "\n"
            for k in range(0, len(bonds), 4)
        )
        head = f"PSF\n\n{1:8} !NTITLE\n REMARKS a test\n\n{len(atoms):8} !NATOM\n"
        return path.write_text(f"{head}{rows}\n{len(bonds):8} !NBOND: bonds\n{lines}\n")
    if path.suffix == ".gro":
        return system.atoms.write(str(path))
    options = {".pdb": {"multiframe": True, "bonds": "all"}, ".nc": {"format": "NCDF"}}
    with need("MDAnalysis").Writer(
        str(path), len(system.atoms), **options.get(path.suffix, {})
    ) as out:
        for _ in system.trajectory[frames or slice(None)]:
            out.write(system.atoms)
    return None


def distances(first, second=None):
    """Of the present frame, by trying 27 images."""
    vectors = first.universe.trajectory.ts.triclinic_dimensions.astype(float)
    return nearest(first.positions, (first if second is None else second).positions, vectors)


def nearest(first, second, vectors):
    apart = np.asarray(first, float)[:, None] - second
    apart -= np.round(apart @ np.linalg.inv(vectors)) @ vectors
    shifts = (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ vectors
    return np.linalg.norm(apart[:, :, None] + shifts, axis=3).min(2)
