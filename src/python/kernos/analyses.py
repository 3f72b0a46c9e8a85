"""Common jobs on images in one line. Each writes a deck, which `set` can change as in `run`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from . import _arrays
from ._arrays import Array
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
