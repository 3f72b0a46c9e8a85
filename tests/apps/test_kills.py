"""SIGKILL at random moments, in runs that spend most of their time writing."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import needs_mpi

KILLS = int(os.environ.get("KERNOS_KILLS", 10))
FIELDS = ["time.steps=60", "output={checkpoint_every=2, snapshot_every=3, report_every=1}"]
PAIRS = """
    points = { file = "frames.npy", box = [1, 1, 1] }
    pairs = { matrix = true, statistics = true }
    histogram.bins = 20
    neighbors.cutoff = 0.3
    output = { checkpoint_every = 3, report_every = 1 }
"""


def make_case(job, kind, ranks):
    if kind != "pairs":
        implicit = ["diffusion.method=implicit", "time.dt=0.01"] if kind == "implicit" else []
        return job("lbm" if kind == "lbm" else "diffusion", ranks=ranks), FIELDS + implicit
    case = job("pairs", PAIRS, ranks)
    np.save(case.deck.with_name("frames.npy"), np.random.default_rng(1).random((20, 400, 3)))
    return case, []


def listed_snapshots(case):
    index = case.out / "fields.xmf2"
    return sorted(set(re.findall(r"fields_\d+\.h5", index.read_text()))) if index.exists() else []


def outcome(case):
    stored = case.last("pairs.h5" if case.app == "pairs" else "fields_*.h5")
    return (
        {name: array.tobytes() for name, array in stored.items()},
        case.history(),
        listed_snapshots(case),
    )


def kill_one_rank(launcher):
    """The launcher then ends the others."""
    with suppress(IndexError, OSError):
        children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
        os.kill(int(children[-1]), signal.SIGKILL)


def run_until(case, arguments, seconds):
    """Kills the run that long after its first checkpoint. Returns how long it then lasted."""
    with subprocess.Popen(case.command(*arguments, "--quiet")) as process:
        while process.poll() is None and not case.files("checkpoint_*.h5"):
            time.sleep(0.001)
        start = time.monotonic()
        try:
            assert process.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            kill_one_rank(process) if case.ranks > 1 else process.kill()
    return time.monotonic() - start


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize("kind", ["lbm", "explicit", "implicit", "pairs"])
def test_a_killed_run_restarts_to_the_same_bits(job, kind, ranks):
    unbroken, arguments = make_case(job, kind, ranks)
    duration = run_until(unbroken, arguments, 300)
    moments = random.Random(kind)
    for _ in range(KILLS):
        killed, _ = make_case(job, kind, ranks)
        run_until(killed, arguments, moments.uniform(0, duration))
        for name in listed_snapshots(killed):
            with h5py.File(killed.out / name) as file:
                assert all(np.isfinite(dataset[()]).all() for dataset in file.values())
        assert killed.run(*arguments, "--restart").stderr == ""
        assert outcome(killed) == outcome(unbroken)
