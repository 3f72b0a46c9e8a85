"""Times the pair jobs of simulations and surveys beside their peers, and compares the answers.

PYTHONPATH=build/python python3 apps/bench/compare_pairs.py build/bin [JOB...]

A peer that is not installed is left out. Corrfunc should be compiled here, as pip does it:
conda-forge's has no vector instructions.
 On a GPU, neighbours and clusters use PyTorch's arrays.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import kernos

Foreign: TypeAlias = Any  # of a library that may not be installed

CORES = len(os.sched_getaffinity(0))
ON_GPU = kernos.backend == "CUDA"


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The median, and with repeats only after a first call."""
    seconds = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds[-repeats:])


def peer(name: str) -> Foreign:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"  {name} is not installed")
        return None


def compare(name: str, seconds: float, ours: float, agreement: str) -> None:
    print(f"  {name}: {seconds:.3f} s, {seconds / ours:.1f} times Kernos's; {agreement}")


def on_device(points: NDArray[Any]) -> Foreign:
    return importlib.import_module("torch").tensor(points, device="cuda") if ON_GPU else points


def haloes(count: int) -> tuple[NDArray[np.float64], float]:
    """Points with a mean spacing of 1, in no order, and the side of their periodic cube.

    Half lie anywhere. Half are in isothermal spheres of 200 times the mean density, whose sizes
    run from 20 points to a thousandth of all, with a probability of size^-1.9.
    """
    random, side = np.random.default_rng(1), count ** (1 / 3)
    low, high = 20**-0.9, (count / 1000) ** -0.9
    sizes = ((low + (high - low) * random.random(count // 40)) ** (-1 / 0.9)).astype(int)
    sizes = sizes[np.cumsum(sizes) <= count // 2]
    halo = np.repeat(np.arange(len(sizes)), sizes)
    offsets = random.normal(size=(len(halo), 3))
    radii = (sizes / (200 * 4 / 3 * np.pi))[halo] ** (1 / 3) * random.random(len(halo))
    offsets *= (radii / np.linalg.norm(offsets, axis=1))[:, None]
    bound = side * random.random((len(sizes), 3))[halo] + offsets
    points = np.concatenate([bound % side, side * random.random((count - len(halo), 3))])
    return points[random.permutation(count)], side


def neighbours(_: Path) -> None:
    """An fcc crystal's first three shells, with the atoms a little off their sites."""
    random = np.random.default_rng(1)
    basis = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
    box = np.array([64, 64, 32])
    sites = (np.indices(tuple(box)).reshape(3, -1).T[:, None] + basis).reshape(-1, 3)
    atoms = ((sites + random.uniform(-0.02, 0.02, sites.shape)) % box).astype("float32")
    for order, given in {"in order": atoms, "shuffled": random.permutation(atoms)}.items():
        held = on_device(given)
        found, ours = timed(partial(kernos.neighbors, held, cutoff=1.32, box=box), 9)
        each = 2 * len(found.indices) / len(atoms)
        print(f"{len(atoms)} atoms {order}, {each:g} neighbours each: {1000 * ours:.2f} ms")
    if freud := peer("freud"):
        query = freud.locality.AABBQuery(freud.Box(*box), given - box / 2)
        options = {"r_max": 1.32, "exclude_ii": True}
        theirs, seconds = timed(lambda: query.query(query.points, options).toNeighborList())
        compare("freud", seconds, ours, f"{len(theirs) / len(atoms):g} neighbours each")


def clusters(_: Path) -> None:
    points, side = haloes(30_000_000 if ON_GPU else 1_000_000)
    held = on_device(points.astype("float32") if ON_GPU else points)
    for least in (1, 5):
        labels, ours = timed(partial(kernos.clusters, held, 0.168, least, box=side), 5)
        print(
            f"{len(points)} points, min_points {least}: {labels.max() + 1} clusters in {ours:.4f} s"
        )
        if ON_GPU:
            continue
        if least == 1 and (freud := peer("freud")):
            system = freud.Box.cube(side), points - side / 2
            found, seconds = timed(
                partial(freud.cluster.Cluster().compute, system, neighbors={"r_max": 0.168})
            )
            compare("freud", seconds, ours, f"{found.num_clusters} clusters, in single precision")
        if learn := peer("sklearn.cluster"):
            found, seconds = timed(
                partial(learn.DBSCAN(0.168, min_samples=least, n_jobs=CORES).fit, points)
            )
            differing = np.count_nonzero(found.labels_ != kernos.clusters(points, 0.168, least))
            compare("scikit-learn", seconds, ours, f"{differing} labels differ, with no box")


def write_water(analysis: Foreign, folder: Path, frames: int) -> None:
    """10,000 rigid molecules at water's density, which wander from frame to frame."""
    random, count, side = np.random.default_rng(1), 10_000, 66.9
    owners = np.repeat(np.arange(count), 3)
    water = analysis.Universe.empty(3 * count, count, atom_resindex=owners, trajectory=True)
    water.add_TopologyAttr("names", ["OW", "HW1", "HW2"] * count)
    water.add_TopologyAttr("resnames", ["SOL"] * count)
    water.add_TopologyAttr("resids", np.arange(count) + 1)
    water.dimensions = [side] * 3 + [90] * 3
    oxygens, shape = (
        side * random.random((count, 1, 3)),
        np.array([[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]]),
    )
    with analysis.Writer(str(folder / "water.xtc"), 3 * count) as writer:
        for _ in range(frames):
            oxygens = (oxygens + random.normal(size=oxygens.shape)) % side
            water.atoms.positions = (oxygens + shape).reshape(-1, 3)
            writer.write(water.atoms)
    water.atoms.write(str(folder / "water.gro"))


def trajectory(apps: Path) -> None:
    """With InterRDF's own bins. It gets a worker for each core, and only the first frames."""
    if not (analysis := peer("MDAnalysis")):
        return
    frames, their_frames = 1000, 40
    with tempfile.TemporaryDirectory() as name:
        write_water(analysis, folder := Path(name), frames)
        keys = [
            "points.topology=water.gro",
            "points.select=name OW",
            "histogram={bins=75, range=1.5}",
        ]
        command = [str(apps / "kernos-pairs"), "water.xtc", "--out=.", "--quiet", "--force"]
        command += [f"--set={key}" for key in keys]
        _, ours = timed(lambda: subprocess.run(command, cwd=folder, check=True))
        print(f"O-O g(r) of {frames} frames of 30000 atoms, the whole process: {ours:.2f} s")
        water = analysis.Universe(str(folder / "water.gro"), str(folder / "water.xtc"))
        oxygens = water.select_atoms("name OW")
        inter = peer("MDAnalysis.analysis.rdf").InterRDF(oxygens, oxygens, exclusion_block=(1, 1))
        _, seconds = timed(
            partial(inter.run, stop=their_frames, backend="multiprocessing", n_workers=CORES)
        )
        subprocess.run([*command, f"--set=points.stop={their_frames}"], cwd=folder, check=True)
        table = np.genfromtxt(folder / "histogram.csv", delimiter=",", names=True)
        difference = abs(inter.results.rdf - table["rdf"]).max()
        agreement = (
            f"scaled from {their_frames} frames, on which g differs by up to {difference:.1e}"
        )
        compare("MDAnalysis", seconds * frames / their_frames, ours, agreement)


def counts(_: Path) -> None:
    """Out to 6 mean spacings, as 25 Mpc/h is for a million galaxies in 420."""
    points, side = haloes(1_000_000)
    weights, edges = (
        np.random.default_rng(2).uniform(0.5, 1.5, len(points)),
        np.geomspace(0.02, 6, 21),
    )
    for precision, dtype in {"double": "float64", "single": "float32"}.items():
        given = points.astype(dtype) % np.array(side, dtype)
        deck = {"precision": precision, "histogram.edges": edges}
        deck["points"] = {"file": given, "weights": weights, "box": [side] * 3}
        case, ours = timed(partial(kernos.run, "pairs", deck), 3)
        sums = case["histogram/weights"]
        print(f"{sums.sum():.4g} weighted pairs in 20 log bins, {precision}: {ours:.3f} s")
        if theory := peer("Corrfunc.theory"):
            options = {
                "weights1": weights.astype(dtype),
                "weight_type": "pair_product",
                "boxsize": side,
            }
            found, seconds = timed(
                partial(theory.DD, 1, CORES, edges, *given.T.copy(), **options), 3
            )
            difference = abs(found["npairs"] * found["weightavg"] / 2 / sums - 1).max()
            compare("Corrfunc", seconds, ours, f"the bins differ by up to {difference:.1e}")


def sky(_: Path) -> None:
    random = np.random.default_rng(3)

    def patch(count: int) -> NDArray[np.float64]:
        sines = random.uniform(0, 0.5, count)
        return np.stack([random.uniform(100, 160, count), np.degrees(np.arcsin(sines))], 1)

    galaxies = patch(10_000).repeat(10, 0) + random.normal(0, 0.05, (100_000, 2))
    randoms, edges = patch(500_000), np.geomspace(0.01, 2, 16)
    found, ours = timed(lambda: kernos.correlation(galaxies, randoms, edges, metric="angle"), 3)
    print(f"w(theta) of {len(galaxies)} galaxies and {len(randoms)} randoms: {ours:.3f} s")
    if mocks := peer("Corrfunc.mocks"):

        def theirs() -> list[Any]:
            first, second = galaxies.T.copy(), randoms.T.copy()
            cross = mocks.DDtheta_mocks(0, CORES, edges, *first, RA2=second[0], DEC2=second[1])
            dd, rr = (mocks.DDtheta_mocks(1, CORES, edges, *own) for own in (first, second))
            return [dd["npairs"] / 2, cross["npairs"], rr["npairs"] / 2]

        pairs, seconds = timed(theirs, 3)
        differing = abs(np.array(pairs) - [found.dd, found.dr, found.rr]).sum()
        compare("Corrfunc", seconds, ours, f"DD, DR and RR differ by {differing:g} pairs in all")


def waves(_: Path) -> None:
    points, side = haloes(27_000)
    _, ours = timed(lambda: kernos.structure_factor(points, side, 30, (1, 7)), 3)
    print(f"S(q) of {len(points)} points up to 7 over their spacing: {ours:.3f} s")
    if freud := peer("freud"):
        direct = freud.diffraction.StaticStructureFactorDirect(30, 7, 1)
        _, seconds = timed(lambda: direct.compute((freud.Box.cube(side), points - side / 2)))
        compare("freud", seconds, ours, "it takes only the wave vectors of one octant")
        # With its mirror images a set scatters alike in every octant. Each bin has one |q| or none.
        signs = np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
        mirrored = ((points[:300] - side / 2)[:, None] * signs).reshape(-1, 3)
        direct = freud.diffraction.StaticStructureFactorDirect(45, 0.6, 0.15)
        theirs = direct.compute((freud.Box.cube(side), mirrored)).S_k
        found = kernos.structure_factor(mirrored, side, 45, (0.15, 0.6)).s
        print(f"  on a mirrored set S differs by up to {np.nanmax(abs(theirs / found - 1)):.1e}")


def main() -> None:
    jobs = {job.__name__: job for job in (neighbours, clusters, trajectory, counts, sky, waves)}
    parser = argparse.ArgumentParser(description="Time Kernos's pair jobs beside their peers")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-pairs")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(jobs))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.jobs or jobs:
        jobs[name](options.bin.resolve())


if __name__ == "__main__":
    main()
