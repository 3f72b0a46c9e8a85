"""The tutorial, on a coarse grid."""

import subprocess
import sys

import numpy as np
import pytest
from conftest import BIN, ROOT, draw_with_paraview
from PIL import Image

BED = ROOT / "inputs" / "packed_bed"


@pytest.fixture(scope="module")
def bed(tmp_path_factory):
    out = tmp_path_factory.mktemp("bed")
    command = [sys.executable, BED / "solve.py", BIN, "--out", out, "--cells", "64"]
    return out, subprocess.check_output(command, text=True)


def test_each_result_is_near_its_estimate(bed):
    """The permeability and the tortuosity have only rough estimates, and pores of few cells."""
    rows = [line.split("|")[2:4] for line in bed[1].splitlines() if line.startswith("| ")][1:]
    for (value, estimate), tolerance in zip(rows, [0, 0.01, 0.4, 0.4, 0.03], strict=True):
        assert float(value) == pytest.approx(float(estimate), rel=tolerance), bed[1]
    # test_examples.py has the drainage.
    decks = {deck.stem for deck in BED.glob("*.toml")} - {"drainage"}
    assert all((bed[0] / deck / "summary.json").exists() for deck in decks)


def test_paraview_draws_the_flow_and_the_tracer(bed):
    draw_with_paraview(BED / "render.py", bed[0])
    for name in ("flow.png", "tracer.png"):
        colours = np.asarray(Image.open(bed[0] / name).convert("RGB"))
        assert np.mean(np.ptp(colours, axis=2) > 30) > 0.05, name
