"""SciPy's pdist and cdist."""

import itertools
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from . import _arrays, _core, _progress, _worker
from ._arrays import Array
from ._core import InputError
from ._metrics import read_metric

NameOrFunction: TypeAlias = str | Callable[..., float]

_matrix = _core.DistanceMatrix()
_worker.hold(_matrix)


def pdist(
    X: Array, metric: NameOrFunction = "euclidean", *, out: Array | None = None, **kwargs: Array
) -> Array:
    """The distances of all pairs i < j of the rows of X, as `scipy.spatial.distance.pdist`.

    Args:
        X: (points, dimensions). The result has its library and its device. It is in double
            precision, but in single for short floats of PyTorch, CuPy or JAX.
        metric: one of SciPy's names. A function of two rows runs in Python, and as slowly.
        out: an array in C order for the result.
        kwargs: p, w, V or VI, as the metric takes them.
    """
    return _measure({"X": X}, metric, out, kwargs)


def cdist(
    XA: Array,
    XB: Array,
    metric: NameOrFunction = "euclidean",
    *,
    out: Array | None = None,
    **kwargs: Array,
) -> Array:
    """The distances from each row of XA to each of XB, as `scipy.spatial.distance.cdist`.

    The other arguments are those of `pdist`.
    """
    return _measure({"XA": XA, "XB": XB}, metric, out, kwargs)


def _shape_of(sets: dict[str, Array]) -> tuple[int, ...]:
    for name, points in sets.items():
        if points.ndim != 2:
            raise InputError(
                f"{name} has the shape {tuple(points.shape)}; it needs (points, dimensions)"
            )
    first, *others = (points.shape for points in sets.values())
    if not others:
        return (first[0] * (first[0] - 1) // 2,)
    if first[1] != others[0][1]:
        raise InputError(f"XA has {first[1]} columns, but XB has {others[0][1]}")
    return first[0], others[0][0]


def _target(out: Array, shape: tuple[int, ...], dtype: str) -> object:
    target = _arrays.place_of(out).target(out, dtype)
    if target is None or tuple(out.shape) != shape:
        raise InputError(
            f"out must have the shape {shape}, the dtype {dtype} and C order, and be a writable "
            "array of NumPy's, or one of PyTorch's or CuPy's on Kernos's GPU"
        )
    return target


def _measure(
    sets: dict[str, Array], metric: NameOrFunction, out: Array | None, arguments: dict[str, Array]
) -> Array:
    if callable(metric):
        if getattr(metric, "__module__", "") != "scipy.spatial.distance":
            return _call_for_pairs(sets, metric, out, arguments)
        metric = metric.__name__
    name, p, w, V, VI = read_metric(metric, arguments)
    checked = {key: _arrays.checked(points, key) for key, points in sets.items()}
    sets = {key: points for key, (points, _) in checked.items()}
    shape = _shape_of(sets)
    if name == "angle" and any(points.shape[1] == 2 for points in sets.values()):
        raise InputError(
            'this takes the angle between vectors; for positions on the sky use kernos.run("pairs",'
            " ...) with pairs.matrix, which converts them"
        )
    place = next((own for _, own in checked.values() if own is not _arrays.NUMPY), _arrays.NUMPY)
    dtype = _arrays.real_dtype(place, *sets.values())
    first, *others = (own.source(points, dtype, key) for key, (points, own) in checked.items())
    second = others[0] if others else None
    how = name, 2 if p is None else p, w or (), V or (), VI or ()

    def fill(target: object) -> None:
        _progress.call(lambda watch: _matrix.write(first, second, *how, target, watch), "pair")

    if out is None:
        return place.filled(shape, dtype, fill)
    fill(_target(out, shape, dtype))
    return out


def _call_for_pairs(
    given: dict[str, Array],
    metric: Callable[..., float],
    out: Array | None,
    arguments: dict[str, Array],
) -> Array:
    sets = {key: np.asarray(_arrays.place_of(x).to_numpy(x)) for key, x in given.items()}
    shape = _shape_of(sets)
    out = np.empty(shape) if out is None else out
    _target(out, shape, "float64")
    pairs: Iterable[tuple[Array, ...]] = (
        itertools.combinations(sets["X"], 2) if "X" in sets else itertools.product(*sets.values())
    )
    entries = out.reshape(-1)
    for k, pair in enumerate(pairs):
        entries[k] = metric(*pair, **arguments)
    return out
