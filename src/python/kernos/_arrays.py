"""Arrays of NumPy, PyTorch, CuPy and JAX, on their way in and out.

Those on Kernos's own GPU pass through DLPack. All others pass through NumPy.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _worker
from ._core import InputError

Array: TypeAlias = Any  # of any of those libraries, or what NumPy can make one of
Shape: TypeAlias = tuple[int, ...]

_DEFAULT_STREAM = 1


@functools.cache
def _own_gpu() -> int | None:
    return _worker.call(_core.device_number) if _core.backend == "CUDA" else None


def _lend(array: Array) -> object:
    """The library orders its pending work before the default stream, which Kernos waits for."""
    return array.__dlpack__(stream=_DEFAULT_STREAM)


class Place:
    """A library and one of its devices. This one is NumPy on the host."""

    is_own_gpu = False

    def nearest_dtype(self, dtype: str) -> str:
        return dtype

    def to_numpy(self, array: Array) -> Array:
        return array

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return array

    def packed(self, array: Array, dtype: str) -> Array:
        """The array itself, if it has that dtype and is in C order."""
        return np.require(array, dtype, ["C", "A"])

    def empty(self, shape: Shape, dtype: str) -> Array:
        raise NotImplementedError

    def source(self, array: Array, dtype: str, name: str) -> object:
        """For the extension to read."""
        if self.is_own_gpu:
            return _lend(self.packed(array, dtype))
        return np.require(on_host(array, name), dtype, ["C", "A"])

    def filled(self, shape: Shape, dtype: str, fill: Callable[[object], None]) -> Array:
        """A new array here, which the extension writes."""
        if self.is_own_gpu:
            array = self.empty(shape, dtype)
            fill(_lend(array))
            return array
        array = np.empty(shape, dtype)
        fill(array)
        return self.from_numpy(array)

    def target(self, array: Array, dtype: str) -> object | None:
        """For the extension to write, if it can."""
        if self.is_own_gpu:
            return _lend(array) if self.packed(array, dtype) is array else None
        is_fit = isinstance(array, np.ndarray) and array.dtype == dtype and array.flags.carray
        return array if is_fit else None


class _Torch(Place):
    def __init__(self, array: Array | None) -> None:
        self.torch = importlib.import_module("torch")
        usual = "cpu" if array is not None or _own_gpu() is None else f"cuda:{_own_gpu()}"
        self.device = self.torch.device(usual) if array is None else array.device
        self.is_own_gpu = self.device.type == "cuda" and self.device.index == _own_gpu()

    def to_numpy(self, array: Array) -> Array:
        return (array.float() if array.dtype == self.torch.bfloat16 else array).numpy(force=True)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return self.torch.from_numpy(array).to(self.device)

    def packed(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(self.torch, dtype)).resolve_neg().contiguous()

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.device)


class _CuPy(Place):
    def __init__(self, array: Array | None) -> None:
        self.cupy = importlib.import_module("cupy")
        self.device = self.cupy.cuda.Device(_own_gpu()) if array is None else array.device
        self.is_own_gpu = self.device.id == _own_gpu()

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def from_numpy(self, array: NDArray[Any]) -> Array:
        with self.device:
            return self.cupy.asarray(array)

    def packed(self, array: Array, dtype: str) -> Array:
        with self.device:
            return self.cupy.ascontiguousarray(array, dtype)

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.device:
            return self.cupy.empty(shape, dtype)


class _Jax(Place):
    def __init__(self, array: Array | None) -> None:
        self.jax = importlib.import_module("jax")
        devices = self.jax.devices() if array is None else list(array.devices())
        self.device = devices[0]
        is_whole = array is None or len(devices) == 1
        is_gpu = self.device.platform == "gpu"
        self.is_own_gpu = is_whole and is_gpu and self.device.local_hardware_id == _own_gpu()

    def nearest_dtype(self, dtype: str) -> str:
        return str(self.jax.dtypes.canonicalize_dtype(dtype))

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return self.jax.device_put(array, self.device)

    def packed(self, array: Array, dtype: str) -> Array:
        return array.astype(dtype)

    # JAX's arrays may not be written to, so it takes over one of ours.
    def filled(self, shape: Shape, dtype: str, fill: Callable[[object], None]) -> Array:
        if not self.is_own_gpu:
            return super().filled(shape, dtype, fill)
        array = _worker.call(lambda: _core.device_array(shape, dtype))
        fill(array)
        return self.jax.numpy.from_dlpack(array)

    def target(self, array: Array, dtype: str) -> None:
        return None


NUMPY = Place()
_LIBRARIES: dict[str, tuple[str, Callable[[Array | None], Place]]] = {
    "torch": ("Tensor", _Torch),
    "cupy": ("ndarray", _CuPy),
    "jax": ("Array", _Jax),
}


def place_of(array: Array) -> Place:
    for library, (kind, place) in _LIBRARIES.items():
        if library in sys.modules and isinstance(array, getattr(sys.modules[library], kind, ())):
            return place(array)
    return NUMPY


def place_named(library: str) -> Place:
    if library == "numpy":
        return NUMPY
    if library not in _LIBRARIES:
        raise InputError(f"'{library}' is none of numpy, {', '.join(_LIBRARIES)}")
    return _LIBRARIES[library][1](None)


def checked(array: Array, name: str) -> tuple[Array, Place]:
    """With a shape and a dtype of real numbers, and still where it was."""
    place = NUMPY if isinstance(array, np.ndarray) else place_of(array)
    if getattr(array, "requires_grad", False):
        raise InputError(f"{name} requires a gradient, which Kernos cannot pass on; detach() it")
    if place is NUMPY:
        return _numbers(array, name), place
    if "complex" in str(array.dtype):
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return array, place


def on_host(array: Array, name: str) -> NDArray[Any]:
    """In any order and stride, and shared where it can be."""
    array, place = checked(array, name)
    return _numbers(place.to_numpy(array), name)


def _numbers(given: Array, name: str) -> NDArray[Any]:
    if type(given) is np.ndarray and given.dtype.kind in "biuf" and given.itemsize <= 8:
        return given
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        raise InputError(f"{name} has masked entries; fill or remove them")
    try:
        is_foreign = hasattr(given, "__dlpack__") and not hasattr(given, "__array__")
        array = np.from_dlpack(given) if is_foreign else np.asarray(given)
        if array.dtype.kind in "biuf" and array.itemsize <= 8:
            return array
        # Objects, long doubles and the short floats that NumPy does not know itself.
        if array.dtype.kind in "OfV" and array.dtype.names is None:
            return array.astype(float)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise InputError(f"{name} is no array of numbers: {error}") from None
    raise InputError(f"{name} must hold real numbers, not {array.dtype}")


def real_dtype(place: Place, *arrays: Array) -> str:
    """To compute in. As in SciPy, NumPy's arrays get double precision whatever they hold."""
    is_short = place is not NUMPY and all(
        "float" in str(array.dtype) and "64" not in str(array.dtype) for array in arrays
    )
    return place.nearest_dtype("float32" if is_short else "float64")
