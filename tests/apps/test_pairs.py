"""kernos-pairs against SciPy and MDAnalysis, through its files."""

import csv
import subprocess

import h5py
import numpy as np
import pytest
from conftest import BIN
from molecules import need
from PIL import Image
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, pdist, squareform

pytestmark = pytest.mark.filterwarnings("ignore")
METRICS = [
    "euclidean",
    "sqeuclidean",
    "cityblock",
    "chebyshev",
    "minkowski",
    "cosine",
    "correlation",
    "seuclidean",
    "mahalanobis",
    "braycurtis",
    "canberra",
    "jensenshannon",
]
BOOLEAN_METRICS = [
    "dice",
    "hamming",
    "jaccard",
    "rogerstanimoto",
    "russellrao",
    "sokalsneath",
    "yule",
]
CELL = [21.0, 23.0, 19.0, 75.0, 100.0, 65.0]


def random(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def run_on(job, points, *arguments, other=None, status=0):
    case = job(
        "pairs", "points.file = 'p.npy'" + ("" if other is None else "\nother.file = 'q.npy'")
    )
    np.save(case.deck.with_name("p.npy"), points)
    np.save(case.deck.with_name("q.npy"), other if other is not None else [0])
    case.message = case.run(*arguments, status=status).stderr
    return case


@pytest.fixture
def mixture():
    """Three frames of 240 atoms in a tilted cell."""
    analysis = need("MDAnalysis")
    from MDAnalysis.coordinates.memory import MemoryReader

    universe = analysis.Universe.empty(240, trajectory=True)
    for attribute in ("names", "elements"):
        universe.add_TopologyAttr(attribute, ["O", "H", "H"] * 80)
    positions = np.round(12 * random(3, 240, 3), 2).astype("float32")
    universe.load_new(positions, format=MemoryReader, dimensions=np.array([CELL] * 3))
    return universe


def write_dump(path, universe):
    with open(path, "w") as file:
        for frame in universe.trajectory:
            (a, _, _), (xy, b, _), (xz, yz, c) = vectors = frame.triclinic_dimensions.astype(float)
            shifts = [0, xy, xz, xy + xz]
            file.write("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n240\n")
            file.write(
                f"ITEM: BOX BOUNDS xy xz yz pp pp pp\n{min(shifts)} {a + max(shifts)} {xy}\n"
            )
            file.write(f"{min(0, yz)} {b + max(0, yz)} {xz}\n0 {c} {yz}\n")
            file.write("ITEM: ATOMS element xsu ysu zsu id\n")
            scaled = frame.positions @ np.linalg.inv(vectors)
            for k in np.random.default_rng(1).permutation(240):
                file.write("{} {} {} {} {}\n".format(universe.atoms.names[k], *scaled[k], k + 1))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("dimensions", [3, 40])
def test_metrics_agree_with_scipy(job, metric, dimensions):
    points, other = abs(random(150, dimensions) + 3), abs(random(41, dimensions))
    power = {"p": 3.5} if metric == "minkowski" else {}
    arguments = ["pairs.matrix=true", f"pairs.metric={metric}", *["pairs.p=3.5"] * len(power)]
    wanted = pdist(points, metric, **power)

    def matrix(*more, **options):
        return run_on(job, points, *arguments, *more, **options).last("pairs.h5")["distances"]

    assert matrix() == pytest.approx(wanted, rel=1e-12, abs=1e-14)
    assert matrix("pairs.layout=square") == pytest.approx(squareform(wanted), rel=1e-12, abs=1e-14)
    assert matrix(other=other) == pytest.approx(
        cdist(points, other, metric, **power), rel=1e-12, abs=1e-14
    )
    everything = run_on(job, points, *arguments[1:], "histogram.bins=9").last("pairs.h5")
    assert (
        everything["histogram/counts"] == np.histogram(wanted, everything["histogram/edges"])[0]
    ).all()
    assert everything["histogram/counts"].sum() == len(wanted)


@pytest.mark.parametrize("metric", METRICS + BOOLEAN_METRICS)
@pytest.mark.parametrize("precision", ["double", "single"])
def test_every_result_has_the_distances_of_scipy_with_its_arguments(job, metric, precision):
    is_boolean = metric in BOOLEAN_METRICS
    points = random(300, 21) > -0.2 if is_boolean else abs(random(300, 4)) * [1, 30, 0.1, 2]
    weights = np.arange(points.shape[1]) % 5 * 0.7
    arguments = {
        "minkowski": {"p": 1.5, "w": weights},
        "seuclidean": {"V": weights + 1},
        "mahalanobis": {"VI": np.diag(weights + 2) + np.tri(len(weights))},
        "jensenshannon": {},
    }.get(metric, {"w": weights})
    keys = [f"pairs.{key}={np.array(value).tolist()}" for key, value in arguments.items()]
    keys += [f"pairs.metric={metric}", f"precision={precision}", "pairs.layout=square"]
    keys += ["pairs.matrix=true", "pairs.statistics=true", "histogram.bins=9"]
    case = run_on(job, points.astype(float), *keys, "neighbors.k=4")
    found = case.last("pairs.h5")
    matrix = found["distances"].astype(float)
    pairs = matrix[np.triu_indices(300, 1)]
    wanted = pdist(points, metric, **arguments)
    assert pairs == pytest.approx(
        wanted, abs=wanted.max() * (1e-12 if precision == "double" else 1e-5)
    )
    assert np.array_equal(matrix, matrix.T)
    assert case.summary()["distance"]["max"] == pairs.max()
    assert found["histogram/counts"].sum() == len(pairs)
    np.fill_diagonal(matrix, np.inf)
    assert np.array_equal(found["neighbors/indices"], matrix.argsort(kind="stable")[:, :4])
    cutoff = np.sort(pairs)[500]
    near = run_on(job, points.astype(float), *keys, f"neighbors.cutoff={float(cutoff)!r}")
    assert near.summary()["neighbors"]["pairs"] == (pairs <= cutoff).sum()


@pytest.mark.parametrize("ending", ["pdb", "gro", "lammpstrj"])
def test_a_trajectory_gives_the_distances_of_mdanalysis(job, mixture, ending):
    from MDAnalysis.lib.distances import self_distance_array

    case = job("pairs", f"points.file = 'p.{ending}'\npairs.matrix = true")
    path = case.deck.with_name(f"p.{ending}")
    frames = mixture.trajectory[: 1 if ending == "gro" else 3]
    if ending == "lammpstrj":
        write_dump(path, mixture)
    else:
        mixture.atoms.write(str(path), **({"frames": "all"} if ending == "pdb" else {}))
    case.run()
    wanted = np.concatenate([self_distance_array(f.positions, f.dimensions) for f in frames])
    in_angstroms = case.last("pairs.h5")["distances"] * (10 if ending == "gro" else 1)
    assert in_angstroms == pytest.approx(wanted, abs=1e-3)


def test_a_trajectory_alone_gives_the_rdf_of_mdanalysis(tmp_path, mixture):
    from MDAnalysis.analysis.rdf import InterRDF

    write_dump(tmp_path / "dump.water", mixture)
    command = [BIN / "kernos-pairs", "dump.water"]
    assert "the closest pair is" in subprocess.check_output(command, cwd=tmp_path, text=True)
    out = tmp_path / "results" / "dump"
    with open(out / "histogram.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    table = {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
    oxygen, hydrogen = (mixture.select_atoms(f"name {name}") for name in "OH")
    groups = {"": (mixture.atoms,) * 2, ".O-O": (oxygen,) * 2, ".H-O": (hydrogen, oxygen)}
    for name, (first, second) in groups.items():
        alone = {"exclusion_block": (1, 1)} if first is second else {}
        peer = InterRDF(first, second, 200, (0, table["high"][-1]), **alone).run().results
        # Its single precision moves a few pairs across an edge.
        assert np.mean(np.isclose(table["rdf" + name], peer.rdf, rtol=1e-5)) > 0.95
        running = np.cumsum(peer.count) / (3 * len(first))
        assert table["coordination" + name] == pytest.approx(running, abs=0.02)
    assert table["coordination.O-H"] == pytest.approx(2 * table["coordination.H-O"])
    with h5py.File(out / "pairs.h5") as file:
        assert file["histogram/species/names"][()].split() == [b"H", b"O"]
        assert (file["histogram/species/rdf"][1, 0] == table["rdf.H-O"]).all()
    assert Image.open(out / "histogram.png").width > 500


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_cell_list_gives_the_rdf_of_a_tree(job, dimensions):
    points = random(20000, dimensions) % 1
    case = run_on(
        job, points, f"points.box={[1] * dimensions}", "histogram={bins=8, range=[0.01, 0.05]}"
    )
    stored, tree = case.last("pairs.h5"), cKDTree(points, boxsize=1)
    within = (tree.count_neighbors(tree, stored["histogram/edges"]) - 20000) // 2
    assert (stored["histogram/counts"] == np.diff(within)).all()
    assert stored["histogram/coordination"] == pytest.approx(within[1:] / 10000)
    assert stored["histogram/rdf"] == pytest.approx(np.ones(8), abs=0.05)
    assert "distance" not in case.summary()


def test_neighbours_agree_with_a_tree(job):
    frames = random(2, 3000, 3) % 1
    arguments = ["points.box=[1, 1, 1]"]
    within = run_on(job, frames, *arguments, "neighbors.cutoff=0.08").last("pairs.h5")
    case = run_on(job, frames, *arguments, "neighbors.k=5")
    nearest = case.last("pairs.h5")
    assert (nearest["points"] == frames.reshape(-1, 3)).all()
    for k, points in enumerate(frames):
        tree, rows = cKDTree(points, boxsize=1), slice(3000 * k, 3000 * (k + 1))
        listed = within["neighbors/pairs"][slice(*within["neighbors/pair_start"][k : k + 2])]
        assert list(map(tuple, listed)) == sorted(tree.query_pairs(0.08))
        assert (
            within["neighbors/counts"][rows] == np.bincount(listed.ravel(), minlength=3000)
        ).all()
        distances, indices = tree.query(points, 6)
        assert (nearest["neighbors/indices"][rows] == indices[:, 1:]).all()
        assert nearest["neighbors/distances"][rows] == pytest.approx(distances[:, 1:])
    assert case.summary()["neighbors"]["closest"]["distance"] == within["neighbors/distances"].min()


def test_two_sets_name_their_pairs(job):
    points, other = random(2, 70, 2), random(90, 2)
    case = run_on(job, points, "pairs={matrix=true, statistics=true}", "neighbors.k=1", other=other)
    wanted, summary = np.array([cdist(frame, other) for frame in points]), case.summary()
    assert case.last("pairs.h5")["distances"] == pytest.approx(wanted)
    assert (case.last("pairs.h5")["neighbors/indices"].ravel() == wanted.argmin(2).ravel()).all()
    for name, place in {"closest": wanted.argmin(), "farthest": wanted.argmax()}.items():
        assert tuple(summary[name][key] for key in ("frame", "i", "j")) == np.unravel_index(
            place, wanted.shape
        )


@pytest.mark.parametrize("form", ["fortran", "big float32", "h5"])
def test_frames_are_chosen_from_any_array(job, form):
    frames = random(9, 12, 4).astype("float32").astype(float)
    case = job("pairs", "points = { start = 1, stop = 8, stride = 3 }\npairs.matrix = true")
    path = case.deck.with_name("p.H5" if form == "h5" else "p.npy")
    if form == "h5":
        with h5py.File(path, "w") as file:
            file["points"], file["time"] = frames, np.arange(9)
    else:
        np.save(path, np.asfortranarray(frames) if form == "fortran" else frames.astype(">f4"))
    case.run(f"points.file={path}")
    assert case.last("pairs.h5")["distances"] == pytest.approx(
        np.concatenate([pdist(f) for f in frames[1:8:3]])
    )


def test_a_table_can_name_species(job):
    case = job("pairs", "points = { file = 'p.csv', species = 'kind' }")
    case.deck.with_name("p.csv").write_text("a,kind,b\n0,7,0\n3,9,4\n0,7,1\n")
    case.run("histogram={bins=2, range=6, species=true}")
    assert case.last("pairs.h5")["histogram/species/counts"].tolist() == [
        [[1, 0], [0, 2]],
        [[0, 2], [0, 0]],
    ]


def test_every_result_goes_on_from_a_checkpoint(job):
    arguments = ["points.box=[4, 5, 6]", "pairs={matrix=true, statistics=true}", "histogram.bins=9"]
    arguments += ["neighbors.cutoff=1", "output={checkpoint_every=7, report_every=1}"]
    case = run_on(job, random(3, 200, 3), *arguments)
    before = (
        case.last("pairs.h5"),
        case.history(),
        case.summary()["closest"],
        case.summary()["neighbors"],
    )
    case.files("checkpoint_*")[-1].unlink()
    assert "checkpoint_00000007" in case.run(*arguments, "--restart").stdout
    after = (
        case.last("pairs.h5"),
        case.history(),
        case.summary()["closest"],
        case.summary()["neighbors"],
    )
    np.testing.assert_equal(after, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["points.box=[[1, 0, 0], [0, 1, 0], [1, 1, 0]]"], "is degenerate"),
        (["points.box=[1, 1, 1, 120, 120, 120]"], "is degenerate"),
        (["points.box=[1, 1]"], "needs 3 lengths"),
        (["points.box=[[1, 0], [0, 1], [1, 1]]"], "as many rows"),
        (["points.periodic=true"], "needs a cell"),
        (["histogram.rdf=true"], "periodic in every direction"),
        (["histogram.range=[2, 1]"], "high above low"),
        (["histogram.species=true"], "points with species"),
        (["points.box=[1, 1, 1]", "pairs.metric=cosine"], "no nearest image"),
        (["pairs.metric=correlation"], "point 4 (from 0) of frame 0"),
        (["pairs.metric=minkowski"], "pairs.p is missing"),
        (["pairs.metric=braycurtis"], "which has a negative coordinate"),
        (["pairs.w=[1, 2]"], "w has 2 entries, but the points' dimensions need 3"),
        (["pairs.w=[0, 0, 0]"], "an entry that is not 0"),
        (["pairs.w=[1, 2, 3]", "points.box=[1, 1, 1]"], "takes no periodic cell"),
        (["pairs.metric=canberra", "points.box=[1, 1, 1]"], "no nearest image"),
        (["pairs.V=[1, 2, 3]"], "has no effect"),
        (["pairs={metric='mahalanobis', VI=[[1, 2, 0], [2, 1, 0], [0, 0, 1]]}"], "negative"),
        (["neighbors.k=10"], "more than the 9 other points"),
        (["neighbors={k=1, cutoff=1}"], "either cutoff or k"),
        (["points.start=1"], "gives no frame"),
    ],
)
def test_bad_input_is_named(job, arguments, message):
    points = random(10, 3)
    points[4] = 0.1
    case = run_on(job, points, *arguments, status=2)
    assert message in case.message
    assert not case.out.exists()


def test_bad_arrays_are_named(job):
    assert "point 1 of frame 0 holds nan" in run_on(job, [[0, 1], [2, np.nan]], status=2).message
    assert "in 2D, but" in run_on(job, random(5, 3), other=random(5, 2), status=2).message
    assert "fewer frames" in run_on(job, random(3, 5, 2), other=random(2, 5, 2), status=2).message
    case = run_on(job, random(10, 3))
    path = case.deck.with_name("p.npy")
    path.write_bytes(path.read_bytes().replace(b"(10, 3), }" + b" " * 11, b"(1000000000000, 3), }"))
    assert "is truncated" in case.run("--force", status=2).stderr
