"""The one-line jobs on points, with arrays and with the objects of MDAnalysis and ASE."""

import os

import numpy as np
import pytest
from conftest import random
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

import kernos


def need(module):
    return __import__(module) if "CI" in os.environ else pytest.importorskip(module)


@pytest.mark.parametrize("pbc", [True, [True, False, True], False])
@pytest.mark.parametrize("cutoff", [3.0, 6.1])
def test_neighbours_of_atoms_are_those_of_ase(pbc, cutoff):
    need("ase")
    from ase.build import bulk
    from ase.neighborlist import neighbor_list

    atoms = bulk("Cu", "fcc", 3.6).repeat((3, 2, 4))
    atoms.rattle(0.1)
    atoms.pbc = pbc
    i, j, distances = neighbor_list("ijd", atoms, cutoff)
    # ASE lists each pair both ways, and so each of an atom's own images too.
    wanted = sorted(zip(np.minimum(i, j), np.maximum(i, j), distances, strict=True))[::2]
    for found in (
        kernos.neighbors(atoms, cutoff=cutoff),
        kernos.neighbors(atoms, cutoff=cutoff, set={"precision": "double"}),
    ):
        assert np.allclose(np.c_[found.indices, found.distances], wanted)
    if pbc is True:
        apart = kernos.neighbors(atoms.positions, cutoff=cutoff, box=atoms.cell)
        assert np.array_equal(apart.indices, found.indices)
        assert np.array_equal(
            kernos.rdf([atoms, atoms]).g, kernos.rdf(atoms.positions, atoms.cell).g
        )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_g_of_r_in_a_breathing_box_is_that_of_mdanalysis():
    system = need("MDAnalysis").Universe.empty(300)
    from MDAnalysis.analysis.rdf import InterRDF
    from MDAnalysis.coordinates.memory import MemoryReader

    frames = (20 * random(3, 300, 3)).astype("float32")
    boxes = np.array([[side, 21, 22, 80, 95, 70] for side in (20, 20.1, 19.9)], "float32")
    system.load_new(frames, format=MemoryReader, dimensions=boxes)
    first, second = system.atoms[:100], system.atoms[100:]
    wanted = InterRDF(first, second, 8, (0, 8)).run().results.rdf
    assert kernos.rdf(frames[:, :100], boxes, 8, 8, other=frames[:, 100:]).g == pytest.approx(
        wanted, rel=1e-3
    )
    wanted = InterRDF(first, second, 8, (0, 8)).run(stop=1).results.rdf
    system.trajectory[0]
    for given in ((first, None), (first.positions, system.dimensions)):
        assert kernos.rdf(*given, 8, 8, other=second).g == pytest.approx(wanted, rel=1e-3)
    assert len(kernos.neighbors(system, k=2).indices) == 300
    system.dimensions = None
    with pytest.raises(kernos.InputError, match="needs a periodic box"):
        kernos.rdf(system.atoms)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
def test_friends_of_friends_are_the_components_of_a_tree(dimensions):
    points, cutoff = random(2000, dimensions), 0.7 * 2000 ** (-1 / dimensions)
    box = 1 if dimensions < 4 else None
    tree = cKDTree(points, boxsize=box)
    wanted = connected_components(tree.sparse_distance_matrix(tree, cutoff))[1]
    assert np.array_equal(kernos.clusters(points, cutoff, box=box), wanted)
    is_alone = np.bincount(wanted)[wanted] == 1
    assert np.array_equal(kernos.clusters(points, cutoff, 2, box=box) < 0, is_alone)


def test_two_sets_and_empty_ones_have_their_pairs():
    first, second = random(300, 2), random(500, 2)
    lists = cKDTree(first).query_ball_tree(cKDTree(second), 0.05)
    wanted = [[i, j] for i, partners in enumerate(lists) for j in sorted(partners)]
    assert kernos.neighbors(first, cutoff=0.05, other=second).indices.tolist() == wanted
    assert kernos.neighbors(first[:0], cutoff=1).indices.shape == (0, 2)
    assert kernos.neighbors(first, cutoff=1, other=second[:0]).distances.shape == (0,)
    assert kernos.clusters(first[:0], 1).shape == (0,)


def test_weights_and_uneven_bins_reach_each_curve():
    points, randoms, weights = random(200, 3), random(400, 3), random(200) + 1
    edges, products = (
        np.geomspace(0.05, 0.4, 4),
        np.outer(weights, weights)[np.triu_indices(200, 1)],
    )
    sums = np.histogram(pdist(points), edges, weights=products)[0]
    found = kernos.correlation(points, randoms, 3, (0.05, 0.4), scale="log", weights=weights)
    assert found.r == pytest.approx(np.sqrt(edges[1:] * edges[:-1])) and found.dd == pytest.approx(
        sums
    )
    shares = found.dd / products.sum(), found.dr / (400 * weights.sum()), found.rr / (200 * 399)
    assert found.xi == pytest.approx((shares[0] - 2 * shares[1]) / shares[2] + 1)
    ideal = products.sum() * np.diff(4 / 3 * np.pi * edges**3) / 27
    assert kernos.rdf(points, 3, edges, weights=list(weights)).g == pytest.approx(sums / ideal)
    modes = weights @ np.exp(2j * np.pi * points)
    q, s = kernos.structure_factor(points, 1, 1, (6, 7), weights=weights)
    assert (q, s) == pytest.approx((6.5, np.mean(abs(modes) ** 2) / (weights @ weights)))


def test_a_deck_takes_several_files_and_a_selection(tmp_path):
    for k in (1, 2):
        (tmp_path / f"{k}.xyz").write_text(f"3\n\nO 0 0 0\nH 0.1 0 0\nO {k} 0 0\n")
    deck = {"points": {"file": [tmp_path / "1.xyz", "2.xyz"], "select": "name O"}}
    assert kernos.run("pairs", deck).summary["distance"] == {"min": 1, "max": 2, "mean": 1.5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": -1}, "0 or more"),
        ({"cutoff": 1, "box": [1, 1]}, "the box needs 3 lengths"),
        ({"cutoff": 1, "box": np.ones((3, 3))}, "degenerate"),
        ({"cutoff": 1, "box": np.ones((2, 6))}, "one per frame"),
        ({"cutoff": 1, "other": [[0, 0, 0], [0, np.nan, 0]]}, "point 1 of the second set"),
        ({"cutoff": 1, "other": [[0, 0]]}, "unlike the first set"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(kernos.InputError, match=message):
        kernos.neighbors(random(9, 3), **options)
