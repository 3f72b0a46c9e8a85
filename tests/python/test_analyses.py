"""The one-line functions, against exact values and SciPy."""

import math

import numpy as np
import pytest
from conftest import random
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import kernos


def test_layers_have_a_tortuosity_of_one_along_them_and_none_across():
    pores = np.zeros((6, 7, 8), bool)
    pores[::2] = True
    assert kernos.tortuosity(pores) == pytest.approx({"x": 1, "y": 1, "z": math.inf})
    assert kernos.tortuosity(np.ones((4, 5), bool), "y") == pytest.approx({"y": 1})
    assert kernos.tortuosity(np.ones((1, 4, 5)), periodic=True) == pytest.approx({"x": 1, "y": 1})


def test_a_winding_channel_has_the_tortuosity_of_its_resistors():
    path = np.array([[7, 7, 0, 0], [0, 7, 0, 2], [0, 7, 7, 7]])
    # Six cells in series, in a box that is four long and three wide.
    wanted = (6 / 12) / (4 / 3 / 6)
    assert kernos.tortuosity(path, ["x"], labels=7)["x"] == pytest.approx(wanted)
    stretched = kernos.tortuosity(path == 7, "x", spacing=[1, 2])
    assert stretched["x"] == pytest.approx(wanted * (4 + 2 * 4) / 6)
    assert kernos.tortuosity(path == 7, "x", periodic=True)["x"] == math.inf
    with pytest.raises(kernos.InputError, match="labels is missing, and the image holds 0, 2, 7"):
        kernos.tortuosity(path)


def test_an_electrode_s_dead_ends_count():
    pores = np.zeros((3, 8), bool)
    pores[1, :7] = True
    assert kernos.tortuosity(pores, "x") == {"x": math.inf}
    electrode = kernos.tortuosity(pores, "x", set={"diffusion.mode": "electrode"})
    assert 0.7 < electrode["x"] < 1


def test_a_written_field_reaches_the_pieces_of_cut_cells():
    ball = {"shape": "sphere", "center": [4.2, 3.9], "radius": 2.7, "diffusivity": "3 + u / 100"}
    deck = {"domain.cells": [9, 8], "material.diffusivity": 1, "geometry": [ball]}
    with kernos.Case("diffusion", deck) as case:
        start = np.random.default_rng(1).random((1, 8, 9))
        case["value"] = start
        assert np.array_equal(case["value"], start)
        case["value"] = np.full_like(start, 7)
        case.step(5)
        assert case["value"] == pytest.approx(7, abs=1e-13)


def test_layers_have_the_permeability_of_slits_along_them_and_none_across():
    solid = np.zeros((10, 3, 4), bool)
    solid[:2] = True
    # The parabola is exact at the cells' centres, and their sum is the midpoint rule.
    slit = (8**3 / 12 + 8 / 24) / 10
    found = kernos.permeability(solid, spacing=5e-6, periodic=True)
    assert found == pytest.approx({"x": slit * 25e-12, "y": slit * 25e-12, "z": 0}, 1e-5, 0)
    phases = np.where(solid[:, 0], [1, 2, 2, 1], 0)
    assert kernos.permeability(phases, "x", labels=[1, 2]) == pytest.approx({"x": slit}, 1e-3)
    with pytest.raises(kernos.InputError, match="holds 0, 1, 2; choose the solid"):
        kernos.permeability(phases)


def test_a_block_of_one_phase_is_a_duct_or_tight():
    duct = kernos.permeability(np.zeros((30, 30, 4), bool), "x")
    assert duct["x"] == pytest.approx(0.03514425 * 30**2, rel=2e-3)
    assert kernos.permeability(np.ones((3, 4, 5), bool)) == {"x": 0, "y": 0, "z": 0}


def test_a_permeability_s_case_gives_the_flow_of_each_axis():
    solid = random(12, 14, 16) < 0.2
    deck = {"lbm.mode": "permeability", "geometry": [{"shape": "image", "file": solid}]}
    with kernos.Case("lbm", deck) as case, pytest.warns(kernos.Doubt, match="throats"):
        for axis in range(3):
            case.step(1)
            assert case["velocity"][..., axis].mean() == pytest.approx(1, rel=5e-3)
        assert np.array_equal(case["label"], solid)
        with pytest.raises(kernos.InputError, match="can only be read"):
            case["pressure"] = np.zeros(solid.shape)


@pytest.mark.parametrize("box", [2, [2, 2, 2], [2, 2, 2, 90, 90, 90], 2 * np.eye(3)])
def test_g_of_r_has_the_counts_of_a_k_d_tree(box):
    frames = 2 * random(3, 400, 3)
    r, g = kernos.rdf(frames, box, 10, 0.9)
    edges = np.linspace(0, 0.9, 11)
    trees = [cKDTree(frame, boxsize=2) for frame in frames]
    counts = np.mean([np.diff(tree.count_neighbors(tree, edges)) for tree in trees], 0)
    assert r == pytest.approx(edges[1:] - 0.045)
    assert g == pytest.approx(counts / (400 * 399 / 8 * np.diff(4 / 3 * np.pi * edges**3)))


@pytest.mark.parametrize("box", [None, 1])
def test_neighbours_are_those_of_a_k_d_tree(box):
    points, queries = random(500, 3), random(20, 3)
    tree = cKDTree(points, boxsize=box)
    distances, indices = kernos.neighbors(points, k=8, box=box)
    assert np.array_equal(indices, tree.query(points, 9)[1][:, 1:]) and indices.dtype == np.int64
    assert np.allclose(distances, tree.query(points, 9)[0][:, 1:])
    found = kernos.neighbors(queries, 2, other=points, box=box, metric="minkowski", p=1)
    assert np.array_equal(found.indices, tree.query(queries, 2, p=1)[1])
    pairs = kernos.neighbors(points, cutoff=0.1, box=box).indices
    assert list(map(tuple, pairs)) == sorted(tree.query_pairs(0.1))
    assert kernos.neighbors(points, cutoff=0).indices.shape == (0, 2)


def test_neighbours_take_a_metric_with_its_arguments():
    first, second, matrix = random(30, 3), random(900, 3), np.diag([1, 50, 3]) + 0.5
    found = kernos.neighbors(first, 3, other=second, metric="mahalanobis", VI=matrix)
    wanted = cdist(first, second, "mahalanobis", VI=matrix).argsort()[:, :3]
    assert np.array_equal(found.indices, wanted)
    with pytest.raises(kernos.InputError, match="either cutoff or k"):
        kernos.neighbors(first)
