"""SciPy's names and arguments for a metric."""

import math
from typing import NamedTuple

from ._arrays import Array, on_host
from ._core import InputError

_SHORT_NAMES = {
    "chebyshev": "chebychev cheby cheb ch",
    "cityblock": "cblock cb c",
    "correlation": "co",
    "cosine": "cos",
    "euclidean": "euclid eu e",
    "hamming": "matching hamm ha h",
    "jaccard": "jacc ja j",
    "jensenshannon": "js",
    "mahalanobis": "mahal mah",
    "minkowski": "mi m pnorm",
    "rogerstanimoto": "sokalmichener",
    "seuclidean": "se s",
    "sqeuclidean": "sqe sqeuclid",
}
_FULL_NAMES = {short: name for name, shorts in _SHORT_NAMES.items() for short in shorts.split()}
_ARGUMENTS = {"minkowski": "p w", "seuclidean": "V", "mahalanobis": "VI", "jensenshannon": ""}
_POWERS = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}


class Metric(NamedTuple):
    """As in a deck's [pairs]."""

    metric: str
    p: float | None
    w: list[float] | None
    V: list[float] | None
    VI: list[float] | None


def read_metric(name: str, arguments: dict[str, Array]) -> Metric:
    if not isinstance(name, str):
        raise TypeError(f"a metric is a name or a function, not {name!r}")
    name = _FULL_NAMES.get(name.lower(), name.lower())
    given = {key: value for key, value in arguments.items() if value is not None}
    for key in given:
        if key not in _ARGUMENTS.get(name, "w").split():
            raise TypeError(f"the metric '{name}' takes no argument '{key}'")
    power = float(given.pop("p", 2))
    if name == "minkowski":
        name = _POWERS.get(power, name)

    def numbers(key: str, axes: int) -> list[float] | None:
        if key not in given:
            return None
        array = on_host(given[key], key).astype(float)
        if array.size == 0 or (array.ndim != axes and array.size > 1):
            wanted = "(dimensions,)" if axes == 1 else "(dimensions, dimensions)"
            raise InputError(f"{key} has the shape {array.shape}; it needs {wanted}")
        entries: list[float] = array.ravel().tolist()
        return entries

    p = power if name == "minkowski" else None
    return Metric(name, p, numbers("w", 1), numbers("V", 1), numbers("VI", 2))
