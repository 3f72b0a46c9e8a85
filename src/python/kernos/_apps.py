"""The console scripts."""

import os
import signal
import sys
from collections.abc import Callable

from . import _core


def _run(app: Callable[[list[bytes]], int]) -> int:
    # Python's handler would only take note of a Ctrl-C before the first step.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return app([os.fsencode(word) for word in sys.argv])


def lbm() -> int:
    return _run(_core.lbm_app)


def diffusion() -> int:
    return _run(_core.diffusion_app)


def pairs() -> int:
    return _run(_core.pairs_app)
