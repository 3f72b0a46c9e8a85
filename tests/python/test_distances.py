"""pdist and cdist against SciPy's."""

import numpy as np
import pytest
from conftest import random
from scipy.spatial import distance

import kernos

REAL = """euclidean sqeuclidean cityblock chebyshev minkowski cosine correlation seuclidean
    mahalanobis braycurtis canberra hamming jensenshannon""".split()
BOOLEAN = "dice hamming jaccard rogerstanimoto russellrao sokalsneath yule".split()


def assert_like_scipy(first, second, metric, **arguments):
    for name, sets in {"pdist": [first], "cdist": [first, second]}.items():
        wanted = getattr(distance, name)(*sets, metric, **arguments)
        found = getattr(kernos, name)(*sets, metric, **arguments)
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
        if metric == "jensenshannon":  # near 0, both give the root of a rounding error
            found, wanted = found**2, np.nan_to_num(wanted) ** 2
        np.testing.assert_allclose(found, wanted, rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("metric", REAL)
@pytest.mark.parametrize("dimensions", [2, 3, 4, 37])
def test_real_metrics(metric, dimensions):
    first, second = (np.round(random(n, dimensions) + 0.1, 1) * n for n in (131, 70))
    first[:, 0] += 0.37  # no row is constant
    second[:, 0] += 0.37
    assert_like_scipy(first, second, metric, **({"p": 0.7} if metric == "minkowski" else {}))


@pytest.mark.parametrize("metric", BOOLEAN)
def test_boolean_metrics(metric):
    first, second = random(131, 37) < 0.4, random(70, 37) < 0.6
    assert_like_scipy(first, second, metric)
    weights = np.arange(37) % 4 * 0.3
    wanted = [getattr(distance, metric)(first[0], other, weights) for other in second]
    assert kernos.cdist(first[:1], second, metric, w=weights)[0] == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize("metric", sorted({*REAL} - {"seuclidean", "mahalanobis", "jensenshannon"}))
def test_weights(metric):
    assert_like_scipy(random(40, 5) - 0.2, random(9, 5), metric, w=np.array([1, 0, 2.5, 9, 0.1]))


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_weighted_powers_far_from_the_origin(p):
    assert_like_scipy(random(40, 3) + 1e9, random(9, 3) + 1e9, "minkowski", p=p, w=[3, 0, 0.7])


def test_given_variances_and_covariances():
    first, second = random(40, 4), random(9, 4)
    assert_like_scipy(first, second, "se", V=[1, 2, 3, 4e-6])
    for matrix in (np.eye(4) * 3 + random(4, 4), np.outer(*[[1, -2, 3, 0.0]] * 2)):
        assert_like_scipy(first, second, "mahalanobis", VI=matrix)
    units = [1e-6, 1, 1e7, 3]
    assert np.allclose(kernos.pdist(first * units, "mah"), distance.pdist(first, "mahalanobis"))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "canberra", "braycurtis"])
def test_a_distance_without_a_value_is_nan_and_spoils_no_other(metric):
    points = np.array([[0, 0, 0, 0], [0, 0, 0, 0], [1, 2, 0, 3], [np.nan, 1, 1, 1], [2, 2, 5, 1]])
    with np.errstate(all="ignore"):
        assert_like_scipy(points, points, metric)


@pytest.mark.parametrize("sizes", [(0, 3), (1, 0), (2, 1), (33, 4000), (4000, 1), (3000, 17)])
@pytest.mark.parametrize("dimensions", [1, 20])
def test_sizes_with_odd_ends_and_several_bands(sizes, dimensions):
    assert_like_scipy(*(random(size, dimensions) for size in sizes), "euclidean")


def test_any_dtype_and_order_and_a_function():
    points = (100 * random(30, 8)).astype(int)
    for given in (points.astype("f2"), points.astype(">u2"), points[::-2, ::3], points.tolist()):
        assert np.array_equal(kernos.pdist(given), distance.pdist(np.array(given, float)))
    assert_like_scipy(points, points[:4], distance.seuclidean)
    assert_like_scipy(points, points[:4], lambda u, v, shift: u[0] - v[1] + shift, shift=2)


def test_out_is_filled_and_returned():
    points, out = random(5, 3), np.empty(10)
    assert kernos.pdist(points, out=out) is out and np.allclose(out, distance.pdist(points))
    for unfit in (np.empty(11), np.empty(10, "f4"), np.empty(20)[::2], np.frombuffer(bytes(80))):
        with pytest.raises(kernos.InputError, match="out must have the shape"):
            kernos.pdist(points, out=unfit)


@pytest.mark.parametrize(
    ("points", "arguments", "message"),
    [
        (np.ones(3), {}, r"X has the shape \(3,\)"),
        (np.ones((3, 0)), {}, "1 dimension or more"),
        ([["a"], ["b"]], {}, "real numbers"),
        (np.eye(3), {"metric": "manhattan"}, "'manhattan' is no metric; there are euclidean"),
        (np.eye(3), {"metric": "minkowski", "p": -1}, "p must be above 0"),
        (np.eye(3), {"w": [1, -1, 1]}, "below 0"),
        (np.eye(3), {"w": [1, 1]}, "w has 2 entries"),
        (np.eye(3), {"metric": "mahalanobis"}, "more points than dimensions"),
        (random(9, 1) * [1, 2], {"metric": "mahalanobis"}, "follows from the others"),
        ([[1, 0.1], [2, 0.1], [3, 0.1]], {"metric": "seuclidean"}, "coordinate 1 "),
    ],
)
def test_bad_input_is_named(points, arguments, message):
    with pytest.raises(kernos.InputError, match=message):
        kernos.pdist(points, **arguments)


def test_an_argument_of_another_metric_is_a_type_error():
    with pytest.raises(TypeError, match="'cosine' takes no argument 'p'"):
        kernos.pdist(np.eye(3), "cos", p=3)
