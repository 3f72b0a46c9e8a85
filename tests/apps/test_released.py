"""Checkpoints as each format version first wrote them. They are never written anew."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

RELEASED = sorted((Path(__file__).parent / "released").glob("*/*.toml"))


@pytest.mark.parametrize("deck", RELEASED, ids=lambda deck: f"{deck.parent.name}-{deck.stem}")
def test_a_released_checkpoint_goes_on_like_an_unbroken_run(job, deck):
    app = deck.stem.split("_")[0]
    unbroken, resumed = job(app, deck.read_text()), job(app, deck.read_text())
    # Those of diffusion are from before cells were cut.
    unbroken.run(*(["diffusion.surfaces=staircase"] if app == "diffusion" else []))
    stored = shutil.copy(deck.with_suffix(".h5"), resumed.deck.parent)
    with h5py.File(stored) as file:
        assert f"format_{file.attrs['format_version']}" == deck.parent.name
    assert "going on from" in resumed.run("--restart", stored).stdout
    results = "pairs.h5" if app == "pairs" else "fields_*.h5"
    got, wanted = resumed.last(results), unbroken.last(results)
    assert got.keys() == wanted.keys()
    # Another machine's sine rounds differently.
    for name in wanted:
        assert np.allclose(got[name], wanted[name], rtol=1e-7, atol=1e-10), name
    assert resumed.history()[-1].keys() == unbroken.history()[-1].keys()
