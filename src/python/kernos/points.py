"""Common jobs on points in one line. `set` changes the deck behind each, as in `run`."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _worker
from ._arrays import Array
from ._core import InputError
from ._metrics import read_metric
from ._systems import System, positions_of, read_system
from .case import Case

Bins: TypeAlias = int | Sequence[float] | NDArray[Any]
Range: TypeAlias = float | Sequence[float] | None

_search = _core.NeighbourSearch()
_searching = threading.Lock()  # its two steps belong together
_worker.hold(_search)


def _histogram(bins: Bins, range: Range, scale: str) -> dict[str, Any]:
    spacing = {"scale": None if scale == "linear" else scale, "range": range}
    return {**spacing, "bins" if np.ndim(bins) == 0 else "edges": bins}


def _centres(edges: Array, scale: str = "linear") -> Array:
    return np.sqrt(edges[:-1] * edges[1:]) if scale == "log" else (edges[:-1] + edges[1:]) / 2


class RadialDistribution(NamedTuple):
    """g(r), at the centres of its bins."""

    r: Array
    g: Array


def rdf(
    positions: Array,
    box: Array | None = None,
    bins: Bins = 200,
    range: Range = None,
    *,
    other: Array | None = None,
    weights: Array | None = None,
    scale: str = "linear",
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> RadialDistribution:
    """The radial distribution function in a periodic cell.

    Args:
        positions: (points, dimensions), or (frames, points, dimensions) for the mean over frames.
            ASE's Atoms, a list of them, or an AtomGroup of MDAnalysis bring their own box.
        box: a cube's side; the lengths; those and three angles; or the cell's vectors, as rows.
            With several frames there may be one for each, but a square array is one cell.
        bins: how many, or their edges.
        range: of r, as (low, high) or just high; by default up to half the shortest period.
        other: a second set, whose points are then counted around those of the first.
        weights: one for each point of the first set.
        scale: "log" for bins that are equal on that scale.
    """
    system = read_system(positions, box)
    if system.boxes is None and not set:
        raise InputError("g(r) needs a periodic box, and these points have none; give box")
    deck = system.deck(other, weights)
    deck["histogram"] = {**_histogram(bins, range, scale), "rdf": True}
    with Case("pairs", deck, set=set, progress=progress) as case:
        r, g = _centres(case.run()["histogram/edges"], scale), case["histogram/rdf"]
    return RadialDistribution(system.place.from_numpy(r), system.place.from_numpy(g))


class StructureFactor(NamedTuple):
    """S(q), at the centres of its bins. It is NaN in one that has no wave vector."""

    q: Array
    s: Array


def structure_factor(
    positions: Array,
    box: Array | None = None,
    bins: int = 100,
    range: Range = None,
    *,
    weights: Array | None = None,
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> StructureFactor:
    """The static structure factor, on all of the cell's wave vectors within the range.

    The arguments are those of `rdf`. The weights are scattering lengths.
    """
    system = read_system(positions, box)
    deck = {**system.deck(weights=weights), "structure_factor": {"bins": bins, "range": range}}
    with Case("pairs", deck, set=set, progress=progress) as case:
        q, s = _centres(case.run()["structure_factor/edges"]), case["structure_factor/s"]
    return StructureFactor(system.place.from_numpy(q), system.place.from_numpy(s))


class Correlation(NamedTuple):
    """At the centres of its bins, with the pairs in each: weighted, but not normalised."""

    r: Array
    xi: Array
    dd: Array
    dr: Array
    rr: Array


def correlation(
    points: Array,
    randoms: Array,
    bins: Bins,
    range: Range = None,
    *,
    metric: str = "euclidean",
    box: Array | None = None,
    weights: Array | None = None,
    random_weights: Array | None = None,
    scale: str = "linear",
    set: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Correlation:
    """The Landy-Szalay correlation function of a catalogue against its randoms.

    With the metric "angle" both are (points, 2): right ascensions and declinations, in degrees as
    the bins are. The other arguments are those of `rdf`.
    """
    system = read_system(points, box)
    deck = system.deck(weights=weights)
    deck["randoms"] = {"file": _arrays.on_host(randoms, "randoms"), "weights": random_weights}
    deck |= {"histogram": _histogram(bins, range, scale), "pairs.metric": metric}
    with Case("pairs", deck, set=set, progress=progress) as case:
        r = _centres(case.run()["correlation/edges"], scale)
        ending = "" if weights is None and random_weights is None else "_weights"
        sums = [case[f"correlation/{kind}{ending}"] for kind in ("dd", "dr", "rr")]
        return Correlation(*map(system.place.from_numpy, (r, case["correlation/xi"], *sums)))


def _read_frame(name: str, points: Array, box: Array | None) -> System:
    system = read_system(points, box)
    if system.points.ndim > 2:
        raise InputError(f'{name} takes one frame; for several, use kernos.run("pairs", ...)')
    return system


def _needs_no_deck(system: System, metric: dict[str, Any], set: object) -> bool:
    """The points then stay where they are."""
    is_plain = metric["metric"] == "euclidean" and metric["w"] is None and not set
    return is_plain and system.points.ndim == 2 and 0 < system.points.shape[1] <= 3


class Neighbors(NamedTuple):
    """With k, both are (points, k), nearest first. With a cutoff, (pairs,) and (pairs, 2)."""

    distances: Array
    indices: Array


def _pairs_within(system: System, other: Array | None, cutoff: float) -> Neighbors:
    place, dtype = system.place, system.dtype
    first, second = place.source(system.points, dtype, "the points"), None
    if other is not None:
        other, own = _arrays.checked(positions_of(other), "other")
        if tuple(other.shape[1:]) != tuple(system.points.shape[1:]):
            raise InputError(f"other has the shape {tuple(other.shape)}, unlike the first set")
        second = own.source(other, dtype, "other")
    distances: list[Array] = []

    def fill(numbers: object) -> None:
        def fill_both(lengths: object) -> None:
            _worker.call(lambda: _search.write_pairs(numbers, lengths))

        distances.append(place.filled((count,), dtype, fill_both))

    with _searching:
        count = _worker.call(lambda: _search.count_pairs(first, second, system.box, cutoff))
        indices = place.filled((count, 2), "int64", fill)
    return Neighbors(distances[0], indices)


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

    A point is not its own neighbour. Beyond half the box a cutoff lists a pair once for each of its
    images in range, and a point with its own.

    Args:
        points: (points, dimensions), ASE's Atoms, or an AtomGroup of MDAnalysis.
        other: a second set, in which the neighbours are then sought.
        box: a periodic cell, as for `rdf`.
        metric, kwargs: as for `pdist`.
    """
    system, measure = _read_frame("neighbors", points, box), read_metric(metric, kwargs)._asdict()
    if k is None and cutoff is not None and _needs_no_deck(system, measure, set):
        return _pairs_within(system, other, float(cutoff))
    deck = {**system.deck(other), "pairs": measure, "neighbors": {"k": k, "cutoff": cutoff}}
    with Case("pairs", deck, set=set) as case:
        distances = case.run()["neighbors/distances"].astype(system.dtype)
        indices = case["neighbors/pairs" if k is None else "neighbors/indices"]
    return Neighbors(system.place.from_numpy(distances), system.place.from_numpy(indices))


def clusters(
    points: Array,
    cutoff: float,
    min_points: int = 1,
    *,
    box: Array | None = None,
    metric: str = "euclidean",
    set: Mapping[str, Any] | None = None,
    **kwargs: Array,
) -> Array:
    """Each point's cluster, by friends of friends, or with `min_points` above 1 by DBSCAN.

    The labels are those of scikit-learn's DBSCAN, with -1 for noise. The other arguments are those
    of `neighbors`.
    """
    system, measure = _read_frame("clusters", points, box), read_metric(metric, kwargs)._asdict()
    if _needs_no_deck(system, measure, set):
        source = system.place.source(system.points, system.dtype, "the points")
        how = system.box, float(cutoff), min_points
        with _searching:
            return system.place.filled(
                (len(system.points),),
                "int64",
                lambda labels: _worker.call(lambda: _search.write_clusters(source, *how, labels)),
            )
    linking = {"cutoff": cutoff, "min_points": min_points}
    with Case("pairs", {**system.deck(), "pairs": measure, "clusters": linking}, set=set) as case:
        return system.place.from_numpy(case.run()["clusters/labels"])
