"""Common jobs in one line. Each writes a deck, which `set` can change as in `run`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _arrays
from ._arrays import Array
from ._core import InputError
from ._metrics import read_metric
from .case import Case


class _ImageCase(Case):
    _is_implied = True


def _is_all(image: Array, value: float) -> bool:
    return bool(image.size > 0 and image.flat[0] == value == image.min() == image.max())


def _axes_of(image: Array) -> str:
    return "xyz" if image.ndim > 2 and len(image) > 1 else "xy"


def _image_deck(
    image: Array,
    labels: float | Sequence[float] | None,
    spacing: float | Sequence[float] | None,
    periodic: bool,
    **body: object,
) -> dict[str, Any]:
    # Without labels, a deck takes an image of one phase for a mistake.
    if labels is None and _is_all(image, 1):
        labels = 1
    faces = [f"{axis}{side}" for axis in _axes_of(image) for side in ("min", "max")]
    return {
        "domain.spacing": spacing,
        "geometry": [{"shape": "image", "file": image, "labels": labels, **body}],
        "boundary": {face: {"type": "periodic"} for face in faces if periodic},
    }


def permeability(
    solid: Array,
    axes: str | Sequence[str] | None = None,
    *,
    labels: float | Sequence[float] | None = None,
    spacing: float | None = None,
    periodic: bool = False,
    tolerance: float | None = None,
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> dict[str, float]:
    """The permeability of an image along each axis, in the square of the spacing's unit.

    It is 0 along an axis on which no pores lead all the way.

    Args:
        solid: (z, y, x) or (y, x), so "x" is the array's last axis. All but 0 is solid.
        axes: such as "x" or "xy"; all by default.
        labels: the values that are solid. An image with more than two values needs them.
        spacing: the voxels' size; 1 by default.
        periodic: whether the image repeats along all axes. If not, its sides are closed.
        tolerance: the relative error; 1e-3 by default.
    """
    image = _arrays.on_host(solid, "solid")
    deck = {
        "precision": "single",
        "lbm": {"mode": "permeability", "axes": axes and list(axes), "tolerance": tolerance},
        **_image_deck(image, labels, spacing, periodic, name="solid"),
    }
    # An image with no solid is an empty box.
    if labels is None and _is_all(image, 0):
        cells = image.shape[::-1][: len(_axes_of(image))]
        deck |= {"geometry": None, "domain.cells": list(cells)}
    with _ImageCase("lbm", deck, set=set, progress=progress) as case:
        along = case.run().summary["effective"]
    return {axis: float(along[axis]["permeability"]) for axis in "xyz" if axis in along}


def tortuosity(
    pores: Array,
    axes: str | Sequence[str] | None = None,
    *,
    labels: float | Sequence[float] | None = None,
    spacing: float | Sequence[float] | None = None,
    periodic: bool = False,
    tolerance: float | None = None,
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> dict[str, float]:
    """The tortuosity factor of an image along each axis: porosity over relative diffusivity.

    It is infinite along an axis on which nothing conducts all the way.

    Args:
        pores: (z, y, x) or (y, x), so "x" is the array's last axis. All but 0 conducts.
        axes: such as "x" or "xy"; all by default.
        labels: the values that conduct. An image with more than two values needs them.
        spacing: the voxels' size along x, y and z, if they are no cubes.
        periodic: whether the image repeats along all axes. If not, its sides are closed.
        tolerance: of the solve; 1e-6 by default.
    """
    image = _arrays.on_host(pores, "pores")
    deck = {
        "diffusion": {"mode": "effective", "axes": axes and list(axes), "tolerance": tolerance},
        "material.diffusivity": 0,
        **_image_deck(image, labels, spacing, periodic, name="phase", diffusivity=1),
    }
    with _ImageCase("diffusion", deck, set=set, progress=progress) as case:
        along = case.run().summary["effective"]
    return {axis: along[axis]["tortuosity"] or math.inf for axis in "xyz" if axis in along}


def _pairs_deck(
    points: Array, other: Array | None, box: Array | None
) -> tuple[dict[str, Any], _arrays.Place]:
    points, place = _arrays.checked(points, "the points")
    if box is not None and (box := _arrays.on_host(box, "box")).ndim == 0:
        box = np.full(points.shape[-1] if points.ndim > 1 else 1, box)
    return {
        "precision": "single" if _arrays.real_dtype(place, points) == "float32" else "double",
        "points": {"file": points, "box": box},
        "other": None if other is None else {"file": _arrays.on_host(other, "other")},
    }, place


class RadialDistribution(NamedTuple):
    """g(r), at the centres of its bins."""

    r: Array
    g: Array


def rdf(
    positions: Array,
    box: Array,
    bins: int = 200,
    range: float | Sequence[float] | None = None,
    *,
    other: Array | None = None,
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> RadialDistribution:
    """The radial distribution function in a periodic cell.

    Args:
        positions: (points, dimensions), or (frames, points, dimensions) for the mean over frames.
        box: a cube's side; the lengths; those and three angles; or the cell's vectors, as rows.
        range: of r, as (low, high) or just high; by default up to half the shortest period.
        other: a second set, whose points are then counted around those of the first.
    """
    deck, place = _pairs_deck(positions, other, box)
    deck["histogram"] = {"bins": bins, "range": range, "rdf": True}
    with Case("pairs", deck, set=set, progress=progress) as case:
        edges, g = case.run()["histogram/edges"], case["histogram/rdf"]
    return RadialDistribution(place.from_numpy((edges[:-1] + edges[1:]) / 2), place.from_numpy(g))


class Neighbors(NamedTuple):
    """With k, both are (points, k), nearest first. With a cutoff, (pairs,) and (pairs, 2)."""

    distances: Array
    indices: Array


def neighbors(
    points: Array,
    k: int | None = None,
    *,
    cutoff: float | None = None,
    other: Array | None = None,
    box: Array | None = None,
    metric: str = "euclidean",
    set: Mapping[str, Any] | None = None,
    **kwargs: Array,
) -> Neighbors:
    """The k nearest to each point, or the sorted pairs i < j up to and including a cutoff.

    A point is not its own neighbour.

    Args:
        points: (points, dimensions).
        other: a second set, in which the neighbours are then sought.
        box: a periodic cell, as for `rdf`.
        metric, kwargs: as for `pdist`.
    """
    deck, place = _pairs_deck(points, other, box)
    if deck["points"]["file"].ndim > 2:
        raise InputError('neighbors takes one frame; for several, use kernos.run("pairs", ...)')
    deck["pairs"] = read_metric(metric, kwargs)._asdict()
    deck["neighbors"] = {"k": k, "cutoff": cutoff}
    with Case("pairs", deck, set=set) as case:
        distances = case.run()["neighbors/distances"]
        indices = case["neighbors/pairs" if k is None else "neighbors/indices"]
    if deck["precision"] == "single":
        distances = distances.astype(np.float32)
    return Neighbors(place.from_numpy(distances), place.from_numpy(indices))
