"""Points and their box, from arrays or from the objects of MDAnalysis and ASE."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._arrays import Array
from ._core import InputError


def positions_of(given: Array) -> Array:
    """Of an array, ASE's Atoms or a list of them, or a Universe, its atoms or its time step."""
    if isinstance(given, list | tuple) and len(given) > 0 and hasattr(given[0], "positions"):
        return np.array([frame.positions for frame in given])
    return getattr(given.atoms if hasattr(given, "trajectory") else given, "positions", given)


def _own_box(given: Array) -> Array | None:
    if isinstance(given, list | tuple) and len(given) > 0 and hasattr(given[0], "positions"):
        boxes = [_own_box(frame) for frame in given]
        return None if boxes[0] is None else np.array(boxes)
    if hasattr(given, "pbc"):
        return np.asarray(given.cell) * np.asarray(given.pbc)[:, None]
    is_molecular = hasattr(given, "positions") or hasattr(given, "trajectory")
    return getattr(given, "dimensions", None) if is_molecular else None


@dataclass
class System:
    points: Array  # still where they were
    place: _arrays.Place
    boxes: NDArray[np.float64] | None  # one row, or a row for each frame
    periodic: list[bool]

    @property
    def dtype(self) -> str:
        return _arrays.real_dtype(self.place, self.points)

    @property
    def box(self) -> tuple[list[float], list[bool]] | None:
        return None if self.boxes is None else (self.boxes[0].tolist(), self.periodic)

    def deck(self, other: Array | None = None, weights: Array | None = None) -> dict[str, Any]:
        points = {"file": self.points, "weights": weights}
        if self.boxes is not None:
            cell = {"box": self.boxes[0]} if len(self.boxes) == 1 else {"boxes": self.boxes}
            points |= {**cell, "periodic": self.periodic}
        second = None if other is None else _arrays.on_host(positions_of(other), "other")
        return {
            "precision": "single" if self.dtype == "float32" else "double",
            "points": points,
            "other": None if second is None else {"file": second},
        }


def read_system(given: Array, box: Array | None) -> System:
    """A length or a vector of 0 is no period, as in ASE."""
    points, place = _arrays.checked(positions_of(given), "the points")
    box = _own_box(given) if box is None else box
    dimensions = points.shape[-1] if points.ndim > 1 else 1
    if box is None:
        return System(points, place, None, [])
    numbers = _arrays.on_host(box, "box").astype(float)
    if numbers.ndim == 0:
        numbers = np.full(dimensions, numbers)
    is_one = numbers.ndim == 1 or numbers.shape == (dimensions, dimensions)
    if not is_one and (points.ndim != 3 or len(numbers) != len(points)):
        raise InputError(f"box has the shape {numbers.shape}; it needs one cell, or one per frame")
    boxes = numbers.reshape(1 if is_one else len(numbers), -1)
    if not np.isfinite(boxes).all():
        raise InputError("box holds a number that is not finite")
    first = boxes[0]
    has_vectors = first.size == dimensions**2
    sizes = abs(first).reshape(dimensions, -1).sum(1) if has_vectors else first[:dimensions]
    periodic = [bool(size != 0) for size in sizes]
    return System(points, place, boxes if any(periodic) else None, periodic)
