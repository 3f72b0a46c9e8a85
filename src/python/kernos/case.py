"""A deck and its solver."""

import base64
import html
import inspect
import json
import operator
import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _decks, _progress, _worker
from ._arrays import Array
from ._core import InputError

Value = TypeVar("Value")
Path: TypeAlias = str | os.PathLike[str]
Deck: TypeAlias = Path | Mapping[str, Any]


class Doubt(UserWarning):
    """Kernos has reason to doubt the input or a result."""


class Case:
    """A deck and its solver, whose state stays on the device between calls.

    Args:
        solver: "lbm", "diffusion" or "pairs".
        deck: a dict of the keys that `keys(solver)` lists, or the path of a deck or a data file.
            An array may stand wherever a key takes a file.
        set: changes to the deck, such as {"fluid.viscosity": 0.1}. None removes a key.
        out: a folder for the apps' output. Without it nothing is written.
        force: replace the results that are there.
        restart: go on from that folder's newest checkpoint, or from the one named.
        progress: whether long calls show a bar; by default they do in a terminal or a notebook.

    Raises:
        InputError: with the message that the app would print.
    """

    # A deck that Kernos wrote for a bare array is checked like that for a data file.
    _is_implied = False

    def __init__(
        self,
        solver: str,
        deck: Deck,
        *,
        set: Mapping[str, Any] | None = None,
        out: Path | None = None,
        force: bool = False,
        restart: bool | Path = False,
        progress: bool | None = None,
    ) -> None:
        if not isinstance(solver, str) or not isinstance(deck, str | os.PathLike | Mapping):
            raise InputError("give a solver's name, and then its deck as a dict or a path")
        if not isinstance(set, Mapping | None):
            raise InputError('`set` is a dict, such as {"precision": "single"}')
        if restart is True and out is None:
            raise InputError("restart=True needs `out`, the folder that holds the checkpoints")
        self._solver, self._progress = solver, progress
        self._warnings: list[str] = []
        self._warned = 0
        self._core = core = _core.Case()
        _worker.hold(core)
        self._release = weakref.finalize(self, _worker.release, core)
        self._release.atexit = False

        given, changes = _decks.plain(deck), _decks.plain(set or {})
        # The working directory may change before the run has ended.
        folder = None if out is None else os.fsencode(os.path.abspath(out))
        checkpoint = None if not restart else b"" if restart is True else os.fsencode(restart)
        is_implied = self._is_implied
        self._call(
            lambda: core.open(solver, given, changes, is_implied, folder, bool(force), checkpoint)
        )

    def step(self, count: int = 1) -> None:
        """Takes so many steps. Steps in time need no end in the deck, and may pass it."""
        steps = operator.index(count)
        self._advance(lambda watch: self._core.step(steps, watch))

    def run(self) -> "Case":
        """Goes on to the deck's end, and returns the case. After Ctrl-C it can be called again."""
        self._advance(self._core.run)
        return self

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json would hold now. Its "status" is "running" before the end."""
        summary: dict[str, Any] = json.loads(self._call(self._core.summary))
        return summary

    @property
    def history(self) -> dict[str, NDArray[np.float64]]:
        """The columns of history.csv, with NaN where a number does not exist."""
        columns = self._call(self._core.history)
        return {name: np.frombuffer(values).copy() for name, values in columns.items()}

    @property
    def description(self) -> str:
        """What follows from the deck, as --check prints it."""
        return "\n".join(self._call(self._core.description))

    def draw_bodies(self) -> bytes:
        """The bodies' cells as the bytes of a PNG file, as --draw writes it. Empty without any."""
        return self._call(self._core.draw_bodies)

    @property
    def fields(self) -> list[str]:
        """The names that `case[name]` takes."""
        return self._call(self._core.fields)

    def read(self, name: str, like: Array | str = "numpy") -> Array:
        """A copy of a field, with the library and the device of the array `like`.

        "torch", "cupy" or "jax" stands for such an array on Kernos's own device.
        """
        place = _arrays.place_named(like) if isinstance(like, str) else _arrays.place_of(like)
        shape, dtype = self._call(lambda: self._core.layout(str(name)))

        def fill(target: object) -> None:
            self._call(lambda: self._core.read(name, target))

        if dtype.startswith("float"):
            return place.filled(tuple(shape), place.nearest_dtype(dtype), fill)
        return place.from_numpy(_arrays.NUMPY.filled(tuple(shape), "float64", fill).astype(dtype))

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A copy of a field, in the shape that it has in the result files, such as (z, y, x, 3)."""
        field: NDArray[Any] = self.read(name)
        return field

    def __setitem__(self, name: str, values: Array) -> None:
        """Writes a field. Extents of 1 do not count, and values on the host are broadcast."""
        shape = tuple(self._call(lambda: self._core.layout(str(name)))[0])
        values, place = _arrays.checked(values, f"the array for '{name}'")
        if [n for n in values.shape if n != 1] != [n for n in shape if n != 1]:
            try:
                values = np.broadcast_to(_arrays.on_host(values, name), shape)
            except ValueError:
                raise InputError(
                    f"'{name}' has the shape {shape}, but the array has {tuple(values.shape)}"
                ) from None
            place = _arrays.NUMPY
        source = place.source(values, _arrays.real_dtype(place, values), name)
        self._call(lambda: self._core.write(name, source))

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def close(self) -> None:
        """Gives back the device's memory and the folder now, and not when the case is dropped."""
        self._release()
        _worker.call(lambda: None)

    def __enter__(self) -> "Case":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        try:
            summary = self.summary
            has_fields = self._solver != "pairs" or summary["status"] == "finished"
            fields = ", ".join(self.fields) if has_fields else ""
        except (InputError, RuntimeError) as error:
            return f"<kernos.Case {self._solver}: {error}>"
        head = f"{self._solver}: {summary['status']} at step {summary['steps']}"
        lines = list(_lines_of({k: v for k, v in summary.items() if k not in _NO_RESULTS}))
        if len(lines) > 24:
            lines[23:] = [f"and {len(lines) - 23} more in .summary"]
        lines += [f"warning: {warning}" for warning in summary["warnings"]]
        return "\n  ".join([f"<kernos.Case {head}", *lines, f"fields: {fields or 'none'}>"])

    def _repr_png_(self) -> bytes | None:
        try:
            return self._call(self._core.picture) or None
        except (InputError, RuntimeError):
            return None  # the text says what is wrong

    def _repr_html_(self) -> str:
        png = base64.b64encode(self._repr_png_() or b"").decode()
        picture = f'<img src="data:image/png;base64,{png}">' if png else ""
        return f"<pre>{html.escape(repr(self))}</pre>{picture}"

    def _call(self, work: Callable[[], Value]) -> Value:
        try:
            return _worker.call(lambda: self._noting_warnings(work))
        finally:
            self._warn()

    def _advance(self, work: Callable[[_core.Watch], None]) -> None:
        def watched(watch: _core.Watch) -> None:
            self._noting_warnings(lambda: work(watch))

        try:
            _progress.call(watched, "step", self._progress)
        finally:
            self._warn()

    def _noting_warnings(self, work: Callable[[], Value]) -> Value:
        try:
            return work()
        finally:
            self._warnings = self._core.warnings() or self._warnings

    def _warn(self) -> None:
        """Each once, and at the caller's own line."""
        while self._warned < len(self._warnings):
            self._warned += 1
            frame, level = inspect.currentframe(), 1
            while frame and frame.f_globals.get("__package__") == __package__:
                frame, level = frame.f_back, level + 1
            warnings.warn(self._warnings[self._warned - 1], Doubt, stacklevel=level)


_NO_RESULTS = {"status", "steps", "warnings", "app", "ranks", "version", "format_version"}


def _lines_of(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    def brief(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(brief, value))}]"
        return f"{value:.6g}" if isinstance(value, float) else str(value)

    for key, value in table.items():
        if isinstance(value, dict):
            yield from _lines_of(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key} = {brief(value)}"


def run(
    solver: str,
    deck: Deck,
    *,
    set: Mapping[str, Any] | None = None,
    out: Path | None = None,
    force: bool = False,
    restart: bool | Path = False,
    progress: bool | None = None,
) -> Case:
    """Runs a deck to its end, and returns the finished `Case`, whose arguments it takes.

    Read `result.summary`, `result.history` and fields such as `result["velocity"]` from that.
    """
    case = Case(solver, deck, set=set, out=out, force=force, restart=restart, progress=progress)
    try:
        return case.run()
    except BaseException:
        # A notebook keeps the traceback, and with it the case's memory and folder.
        case._release()
        raise


def keys(solver: str) -> str:
    """Every key of that solver's decks, as a Markdown table."""
    return _core.keys(solver)
