"""A progress bar for calls that take long."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core, _worker

Value = TypeVar("Value")


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, watch: _core.Watch, unit: str, is_wanted: bool | None) -> None:
        self.watch, self.unit, self.is_wanted = watch, unit, is_wanted
        self.start = time.monotonic()
        self.shown: Any = None

    def update(self) -> None:
        done, total, iteration = self.watch.progress()
        if self.shown is None:
            is_wanted = _is_watched() if self.is_wanted is None else self.is_wanted
            if not is_wanted or total == 0 or time.monotonic() < self.start + 1:
                return
            # Without ipywidgets a notebook gets the plain bar, which is no cause for a warning.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                from tqdm.auto import tqdm
            options = {"unit": self.unit, "unit_scale": total > 10**6, "miniters": 0}
            self.shown = tqdm(total=total, initial=done, desc="kernos", leave=False, **options)
        self.shown.set_postfix_str(f"iteration {iteration}" if iteration else "", refresh=False)
        self.shown.update(done - self.shown.n)


def call(work: Callable[[_core.Watch], Value], unit: str, progress: bool | None = None) -> Value:
    """By default the bar shows in a terminal or a notebook, after a second."""
    watch = _core.Watch()
    bar = _Bar(watch, unit, progress)
    try:
        return _worker.call(lambda: work(watch), watch, bar.update)
    finally:
        if bar.shown is not None:
            bar.shown.close()
