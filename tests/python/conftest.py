"""Tests the package that `import kernos` finds; ctest points PYTHONPATH at the build's."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("KERNOS_BIN", ROOT / "build" / "bin")).resolve()

# Several processes share the GPU.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

BOX = {"domain": {"cells": [9, 7, 5], "spacing": 1}, "material": {"diffusivity": 1}}
CHANNEL = {
    "domain": {"cells": [24, 9], "spacing": 1},
    "fluid.viscosity": 0.05,
    "lbm.tau": 0.65,
    "boundary.xmin": {"type": "velocity", "velocity": ["0.02 * sin(t / 9)", 0]},
    "boundary.xmax.type": "pressure",
    "geometry": [{"name": "post", "shape": "sphere", "center": (8, 4.2), "radius": 2}],
    "time.steps": 25,
    "output.report_every": 10,
}


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::kernos.Doubt")


def random(*shape):
    return np.random.default_rng(shape).random(shape)


def run_script(text, **options):
    """In a process of its own, which must end well and in silence."""
    command = [sys.executable, "-B", "-c", textwrap.dedent(text)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
