"""A deck of Python's values, in the few types that the extension takes."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, on_host
from ._core import InputError


def plain(value: Array, path: str = "") -> object:
    """`path` is the value's key."""
    if isinstance(value, np.generic) and value.dtype.kind in "bSU":
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Mapping):
        prefix = f"{path}." if path else ""
        return {os.fsencode(str(k)): plain(entry, f"{prefix}{k}") for k, entry in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "SU":
        return plain(value.tolist(), path)
    if isinstance(value, list | tuple | range):
        are_paths = all(isinstance(entry, str | bytes | os.PathLike) for entry in value)
        if not path.endswith(("file", "weights", "boxes")) or (are_paths and len(value) > 0):
            return [plain(entry, f"{path}.{k}") for k, entry in enumerate(value)]
        if isinstance(value, tuple) and len(value) == 2 and path.startswith("geometry"):
            return _triangles(on_host(value[0], path), on_host(value[1], path), path)
    array = on_host(value, path)
    return array.item() if array.ndim == 0 else array


def _triangles(corners: NDArray[Any], triangles: NDArray[Any], path: str) -> NDArray[Any]:
    if corners.shape[1:] != (3,) or triangles.shape[1:] != (3,):
        raise InputError(
            f"{path}: a mesh is (corners, triangles), both with three columns, but their shapes "
            f"are {corners.shape} and {triangles.shape}"
        )
    is_corner = (triangles >= 0) & (triangles < len(corners)) & (triangles % 1 == 0)
    if not is_corner.all():
        raise InputError(
            f"{path}: a triangle names corner {triangles[~is_corner][0]}, but the corners are "
            f"numbered from 0 to {len(corners) - 1}"
        )
    return corners[triangles.astype(np.int64)]
