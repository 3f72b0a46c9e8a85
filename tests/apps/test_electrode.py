"""The electrode tortuosity, which counts dead ends."""

import numpy as np
import pytest
from conftest import needs_mpi
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

DECK = """
    diffusion = { mode = "electrode", axes = ["x"], tolerance = 1e-9 }
    material.diffusivity = 0
    geometry = [{ shape = "image", file = "pores.npy", diffusivity = 3 }]
"""


def solve(job, pores, *arguments, ranks=1):
    case = job("diffusion", DECK, ranks)
    np.save(case.deck.with_name("pores.npy"), pores.astype(np.uint8))
    assert case.run(*arguments).stderr == ""
    return case.summary()["effective"]["x"]


def real_impedance(pores):
    """Of the network of resistors and capacitors itself, at a low frequency."""
    number = np.full(pores.shape, -1)
    number[pores] = np.arange(pores.sum())
    matrix = sparse.lil_matrix((pores.sum(), pores.sum()), dtype=complex)
    for axis in range(3):
        along = np.moveaxis(number, axis, 0)
        for pair in zip(along[:-1].ravel(), along[1:].ravel(), strict=True):
            for own, other in (pair, pair[::-1]):
                if own >= 0:
                    matrix[own, own] += 1 if other >= 0 else 1e-6j
                if own >= 0 and other >= 0:
                    matrix[own, other] = -1
    feed = np.zeros(pores.sum())
    feed[number[..., 0][pores[..., 0]]] = 2
    potential = spsolve(matrix.tocsr() + sparse.diags(feed), feed + 0j)
    return (1 / (feed @ (1 - potential))).real


def test_straight_pores_give_1(job):
    pores = np.zeros((5, 6, 9), bool)
    pores[1:3, 1] = pores[3, 3:5] = True
    assert solve(job, pores)["tortuosity"] == pytest.approx(1, rel=1e-8)


@pytest.mark.parametrize("ranks", [1, pytest.param(4, marks=needs_mpi)])
def test_a_random_electrode_has_the_impedance_of_its_network(job, ranks):
    pores = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(10, 11, 14)), 0.8) > 0.07
    straight = 14 * (1 + 0.5 / 14**2) / (3 * pores.mean() * 110)
    wanted = real_impedance(pores) / straight
    assert solve(job, pores, ranks=ranks)["tortuosity"] == pytest.approx(wanted, rel=1e-4)


def test_dead_ends_count_where_nothing_percolates(job):
    pores = np.zeros((3, 3, 40), bool)
    pores[1, 1, :20] = True
    # Half the length and half the porosity.
    assert solve(job, pores)["tortuosity"] == pytest.approx(0.25, rel=0.03)
    assert solve(job, pores[..., ::-1])["tortuosity"] is None


def test_a_periodic_axis_is_refused(job):
    case = job("diffusion", DECK)
    np.save(case.deck.with_name("pores.npy"), np.eye(3, dtype=np.uint8))
    faces = "boundary={xmin.type='periodic', xmax.type='periodic'}"
    assert "no separator" in case.run(faces, status=2).stderr
