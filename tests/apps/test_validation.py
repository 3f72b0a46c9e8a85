"""Each validation deck, on a coarse grid."""

import subprocess
import sys

import pytest
from conftest import BIN, ROOT


@pytest.mark.parametrize(
    "case",
    [*sorted(deck.stem for deck in (ROOT / "inputs" / "validation").glob("*.toml")), "heated_cube"],
)
def test_coarse_validation(case):
    script = ROOT / "inputs" / "validation" / "run.py"
    done = subprocess.run(
        [sys.executable, script, BIN, "--coarse", case], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\n") > 2
    assert done.stderr == ""
