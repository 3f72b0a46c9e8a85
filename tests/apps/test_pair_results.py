"""Weights, uneven bins, errors, images, S(q), clusters and surveys, against plain references."""

import csv

import numpy as np
import pytest
from conftest import needs_mpi
from molecules import nearest, need
from PIL import Image
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, pdist

VECTORS = np.array([[5.0, 0, 0], [1.5, 6, 0], [-1, 2, 4.5]])
TILTED = f"points.box={VECTORS.tolist()}"
FCC = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2


def random(*shape):
    return np.random.default_rng(shape).random(shape)


@pytest.fixture
def run(job):
    """Each array goes into the file of its name, beside which the run starts."""

    def run_on(points, *keys, status=0, ranks=1, **arrays):
        case = job("pairs", "points.file = 'p.npy'", ranks)
        for name, values in {"p": points, **arrays}.items():
            np.save(case.deck.with_name(f"{name}.npy"), values)
        case.again = lambda *more: case.run(*keys, *more, status=status, cwd=case.deck.parent)
        case.stderr = case.again().stderr
        case.found = case.last("pairs.h5") if status == 0 else None
        return case

    return run_on


def table(case, name):
    assert Image.open(case.out / f"{name}.png").width > 500
    with open(case.out / f"{name}.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    return {key: np.array([float(row[key] or "nan") for row in rows]) for key in rows[0]}


@pytest.mark.parametrize(
    "bins", ["scale='log', range=[0.002, 0.2], bins=6", "edges=[0, 0.01, 0.011, 0.15]"]
)
def test_weighted_counts_are_those_of_a_tree(run, bins):
    points, weights = random(5000, 3), random(5000) + 0.5
    case = run(
        points, "points.box=[1, 1, 1]", "points.weights=w.npy", f"histogram={{{bins}}}", w=weights
    )
    edges, tree = case.found["histogram/edges"], cKDTree(points, boxsize=1)
    assert edges == pytest.approx(
        np.geomspace(0.002, 0.2, 7) if "log" in bins else [0, 0.01, 0.011, 0.15]
    )
    sums = np.diff(tree.count_neighbors(tree, edges, weights=weights)) / 2
    assert np.array_equal(
        case.found["histogram/counts"], np.diff(tree.count_neighbors(tree, edges)) // 2
    )
    assert table(case, "histogram")["weight"] == pytest.approx(sums, abs=1e-6)
    ideal = (weights.sum() ** 2 - weights @ weights) / 2 * np.diff(4 / 3 * np.pi * edges**3)
    assert case.found["histogram/rdf"] == pytest.approx(sums / ideal, rel=1e-8)


def test_weights_may_be_a_column(run):
    rows = np.array([[0, 2, 0], [3, 5, 4], [0, 7, 1]])
    case = run(rows, "points.weights=2", "histogram.edges=[0, 2, 9]")
    assert case.found["histogram/weights"].tolist() == [14, 45]
    case.deck.with_name("p.csv").write_text("a;w;b\n0;2;0\n3;5;4\n1;NA;1\n0;7,0;1\n")
    case.again("--force", "points.file=p.csv", "points.weights=w", "points.skip_missing=true")
    assert case.last("pairs.h5")["histogram/weights"].tolist() == [14, 45]


def test_errors_are_those_of_the_blocks_run_apart(run):
    frames, keys = (
        random(12, 150, 3) @ VECTORS,
        [TILTED, "histogram={bins=5, range=2}", "structure_factor={bins=3, range=[2, 5]}"],
    )
    found = run(frames, *keys, "histogram.blocks=4", "structure_factor.blocks=4").found
    blocks = [run(frames[k : k + 3], *keys).found for k in range(0, 12, 3)]
    for name in (
        "histogram/rdf",
        "histogram/coordination",
        "histogram/counts",
        "structure_factor/s",
    ):
        curves = np.array([block[name] for block in blocks]) * (4 if "counts" in name else 1)
        assert found[name] == pytest.approx(curves.mean(0))
        assert found[f"{name}_error"] == pytest.approx(curves.std(0, ddof=1) / 2)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("cell", ["cubic", "primitive"])
def test_one_cell_of_a_crystal_has_all_its_shells(run, cell, precision):
    points, box = (FCC, np.eye(3)) if cell == "cubic" else (FCC[:1], FCC[1:])
    keys = f"points.box={box.tolist()}", f"precision={precision}", "neighbors.cutoff=1.3"
    case = run(points, *keys, "histogram.edges=[0, 0.8, 1.1, 1.3, 1.5, 1.6]")
    assert case.stderr == "" and case.summary()["neighbors"]["mean_count"] == 42
    assert np.diff(case.found["histogram/coordination"], prepend=0).tolist() == [12, 6, 24, 12, 24]
    assert len(case.found["neighbors/pairs"]) == 21 * len(points)


def test_an_ideal_gas_stays_flat_beyond_half_the_cell(run):
    frames = random(30, 200, 3) @ VECTORS
    assert run(frames, TILTED, "histogram={bins=4, range=4.4}").found[
        "histogram/rdf"
    ] == pytest.approx(1, abs=0.02)
    # Without g(r) each pair counts once, as in release 0.1.
    once = run(frames[0], TILTED, "histogram={bins=4, range=9, rdf=false}").found[
        "histogram/counts"
    ]
    wanted = nearest(frames[0], frames[0], VECTORS)[np.triu_indices(200, 1)]
    assert np.array_equal(once, np.histogram(wanted, 4, (0, 9))[0])


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_structure_factor_is_the_plain_sum_with_its_partials(job, dimensions):
    vectors, case = (
        VECTORS[:dimensions, :dimensions],
        job("pairs", "structure_factor = { range = [1, 9], bins = 5 }"),
    )
    points, weights, is_b = (
        3 * random(700, dimensions) @ vectors,
        random(700) - 0.3,
        random(700, 1)[:, 0] < 0.3,
    )
    rows = [
        ",".join(map(str, [*at, w, "AB"[int(b)]]))
        for at, w, b in zip(points.tolist(), weights.tolist(), is_b, strict=True)
    ]
    (file := case.deck.with_name("p.csv")).write_text(
        "\n".join([",".join([*"abc"[:dimensions], "w", "kind"]), *rows, ""])
    )
    case.run(f"points={{file='{file}', weights='w', species='kind', box={vectors.tolist()}}}")
    waves = (
        2
        * np.pi
        * (np.indices((31,) * dimensions).reshape(dimensions, -1).T - 15)
        @ np.linalg.inv(vectors).T
    )
    numbers = np.linalg.norm(waves, axis=1)
    waves, numbers = waves[numbers < 9], numbers[numbers < 9]
    terms = weights * np.exp(1j * waves @ points.T) / np.linalg.norm(weights)
    modes = [terms[:, ~is_b].sum(1), terms[:, is_b].sum(1)]
    found, counts = case.last("pairs.h5"), np.histogram(numbers, 5, (1, 9))[0]

    def mean(values):
        return pytest.approx(
            np.histogram(numbers, 5, (1, 9), weights=values)[0] / counts, abs=1e-11
        )

    assert np.array_equal(2 * found["structure_factor/vectors"], counts)
    assert found["structure_factor/mean_q"] == mean(numbers)
    assert table(case, "structure_factor")["s"] == mean(abs(sum(modes)) ** 2)
    for a, b in np.ndindex(2, 2):
        assert found["structure_factor/species/s"][a, b] == mean((modes[a] * modes[b].conj()).real)


def test_a_crystal_scatters_only_at_its_bragg_peaks(run):
    sites = (np.indices((3, 3, 3)).reshape(3, -1).T[:, None] + FCC).reshape(-1, 3)
    found = run(sites, "points.box=[3, 3, 3]", "structure_factor={range=13, bins=130}").found
    sums = np.nan_to_num(found["structure_factor/s"] * found["structure_factor/vectors"])
    # The 4 pairs of (111) and the 3 of (200), at 2 pi sqrt(3) and 4 pi.
    assert np.flatnonzero(sums > 1e-9).tolist() == [108, 125]
    assert sums[[108, 125]] == pytest.approx([4 * 108, 3 * 108])


@pytest.mark.parametrize("least", [1, 6])
@pytest.mark.parametrize("keys", [[TILTED], [], ["pairs.metric=cityblock"]])
def test_clusters_are_those_of_scikit_learn(run, least, keys):
    need("sklearn")
    from sklearn.cluster import DBSCAN

    frames = random(2, 700, 3) ** 2 @ VECTORS
    case = run(frames, *keys, f"clusters={{cutoff=0.45, min_points={least}}}")
    metric = "cityblock" if "cityblock" in str(keys) else "euclidean"
    matrices = [nearest(f, f, VECTORS) if TILTED in keys else cdist(f, f, metric) for f in frames]
    labels = np.array(
        [DBSCAN(0.45, min_samples=least, metric="precomputed").fit(m).labels_ for m in matrices]
    )
    assert np.array_equal(case.found["clusters/labels"], labels.ravel())
    sizes = [np.bincount(own[own >= 0]) for own in labels]
    assert np.array_equal(case.found["clusters/size"][:700], np.append(sizes[0], 0)[labels[0]])
    found, every = table(case, "clusters"), np.concatenate(sizes)
    assert np.array_equal([found["size"], found["count"]], np.unique(every, return_counts=True))
    assert case.summary()["clusters"] == {
        "count": len(every),
        "mean_count": len(every) / 2,
        "largest": every.max(),
        "noise": (labels < 0).sum(),
    }


def sky(count):
    """Around a pole, and across the right ascension of 0."""
    return random(count, 2) * [360, 12] + [-100, 78]


def angles(first, second):
    (a, b), (c, d) = np.radians(first).T[:, :, None], np.radians(second).T[:, None]
    haversine = np.sin((b - d) / 2) ** 2 + np.cos(b) * np.cos(d) * np.sin((a - c) / 2) ** 2
    return np.degrees(2 * np.arcsin(np.sqrt(haversine)))


def test_every_result_measures_angles_on_the_sky(run):
    points = np.r_[sky(600), [[10, -20], [10, -20 + 1e-6]]]
    keys = (
        "pairs={metric='angle', matrix=true, layout='square'}",
        "histogram.bins=7",
        "clusters.cutoff=0.7",
    )
    found, wanted = run(points, *keys, "neighbors.k=2").found, angles(points, points)
    assert found["distances"] == pytest.approx(wanted, rel=1e-7)
    pairs = found["distances"][np.triu_indices(602, 1)]
    assert np.array_equal(
        found["histogram/counts"], np.histogram(pairs, found["histogram/edges"])[0]
    )
    assert np.array_equal(found["neighbors/indices"], wanted.argsort()[:, 1:3])
    near = run(points, *keys, "neighbors.cutoff=0.7").found["neighbors/pairs"]
    assert np.array_equal(near, np.argwhere(np.triu(wanted <= 0.7, 1)))
    assert np.equal(*found["clusters/labels"][near.T]).all()


@pytest.mark.parametrize("metric", ["angle", "euclidean"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_correlation_is_that_of_landy_and_szalay(run, metric, is_weighted):
    data, randoms, edges = sky(300), sky(900), np.array([0.5, 1, 3, 9])
    w, v = (random(300) + 1, random(900)) if is_weighted else (np.ones(300), np.ones(900))
    keys = ["points.weights=w.npy", "randoms.weights=v.npy"] if is_weighted else []
    case = run(
        data,
        *keys,
        "randoms.file=r.npy",
        f"pairs.metric={metric}",
        f"histogram.edges={edges.tolist()}",
        r=randoms,
        w=w,
        v=v,
    )

    def share(first, second, products):
        distances = (angles if metric == "angle" else cdist)(first, second)
        return np.histogram(distances, edges, weights=products)[0] / products.sum()

    dd, rr = (
        share(data, data, np.triu(np.outer(w, w), 1)),
        share(randoms, randoms, np.triu(np.outer(v, v), 1)),
    )
    wanted = (dd - 2 * share(data, randoms, np.outer(w, v)) + rr) / rr
    assert table(case, "correlation")["xi"] == pytest.approx(wanted, abs=1e-8)
    assert case.stderr == "" and (case.summary()["points"], case.summary()["randoms"]) == (300, 900)
    if metric == "euclidean":
        assert np.array_equal(case.found["correlation/dd"], np.histogram(pdist(data), edges)[0])


def test_a_survey_s_doubts_are_named(run):
    keys = "randoms.file=r.npy", "pairs.metric=angle", "histogram.edges=[1e-9, 1e-8, 5]"
    assert "1 of the 2 bins hold no pair of randoms" in run(sky(50), *keys, r=sky(99)).stderr
    assert (
        "where radians would"
        in run(np.radians(sky(50)), "pairs.metric=angle", "histogram.bins=3").stderr
    )


JOBS = {
    "weights": [TILTED, "points.weights=w.npy", "histogram={scale='log', range=[0.1, 1], bins=5}"],
    "images": [TILTED, "histogram={range=4, bins=5}", "neighbors.cutoff=2.4"],
    "survey": [
        "randoms.file=r.npy",
        "randoms.weights=w.npy",
        "histogram.edges=[0.1, 0.3, 0.9]",
        "points.stop=1",
    ],
    "waves": [TILTED, "structure_factor.range=9", "clusters={cutoff=0.5, min_points=3}"],
}


def assert_same_results(found, wanted):
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], rtol=1e-10, err_msg=name)


def run_job(run, name, *keys, ranks=1):
    return run(
        random(3, 500, 3) @ VECTORS,
        *JOBS[name],
        *keys,
        w=random(500),
        r=random(500, 3) @ VECTORS,
        ranks=ranks,
    )


@needs_mpi
@pytest.mark.parametrize("name", JOBS)
def test_several_ranks_give_the_same(run, name):
    assert_same_results(run_job(run, name, ranks=3).found, run_job(run, name).found)


@pytest.mark.parametrize("name", JOBS)
def test_a_restart_gives_the_same(run, name):
    case = run_job(run, name, "output.checkpoint_every=2")
    for checkpoint in case.files("checkpoint_*")[1:]:
        checkpoint.unlink()
    assert "going on from" in case.again("--restart").stdout
    assert_same_results(case.last("pairs.h5"), case.found)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["histogram.scale=log"], "begin above 0"),
        (["histogram.edges=[1, 3, 2]"], "each above the one before"),
        (["histogram={edges=[1, 2], bins=3}"], "has no effect"),
        (["histogram.blocks=2"], "more than the 1 frames"),
        (["histogram.bins=3", "points.weights=w.npy"], "has 4 numbers, but"),
        (["histogram.bins=3", "points.weights=9"], "no column"),
        (["histogram.rdf=true", "points.weights=1", "points.box=[5, 5]"], "no negative weight"),
        (["neighbors.cutoff=1e4", TILTED], "a million images"),
        (["structure_factor.bins=3"], "periodic in every direction"),
        (["structure_factor.range=0.1", TILTED], "holds none of the wave vectors"),
        (["structure_factor.range=1e5", TILTED], "wave vectors; lower it"),
        (["structure_factor.bins=3", TILTED, "other.file=p.npy"], "one set"),
        (["clusters.cutoff=1", "other.file=p.npy"], "one set"),
        (["clusters.min_points=3"], "clusters.cutoff is missing"),
        (["randoms.file=p.npy"], "needs histogram.range"),
        (["randoms.file=p.npy", "histogram.range=1", "neighbors.k=1"], "has no effect"),
        (["pairs.metric=angle", "points.dimensions=2"], "beyond a pole"),
        (["pairs.metric=angle", "points.dimensions=1"], "needs right ascensions"),
    ],
)
def test_bad_input_is_named(run, keys, message):
    case = run(300 * random(10, 3) - 100, *keys, status=2, w=np.ones(4))
    assert message in case.stderr and not case.out.exists()
