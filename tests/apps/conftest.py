"""Runs the built apps as a user would. KERNOS_BIN names their folder."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("KERNOS_BIN", ROOT / "build" / "bin")).resolve()

HAS_MPI = "MPI" in subprocess.check_output([BIN / "kernos-lbm", "--version"], text=True)
# More ranks than cores, perhaps as root in a container, and without the launcher's own messages.
LAUNCHER = shlex.split(
    os.environ.get(
        "KERNOS_LAUNCHER",
        "mpirun --oversubscribe --bind-to none --allow-run-as-root --quiet"
        " --mca btl_vader_single_copy_mechanism none --mca odls_base_sigkill_timeout 0",
    )
)
# With epoll, mpirun sometimes warns of a socket that an aborting rank has closed.
os.environ.setdefault("EVENT_NOEPOLL", "1")

needs_mpi = pytest.mark.mpi

DECKS = {
    "lbm": """
        domain = { cells = [21, 9, 7], spacing = 0.1 }
        fluid.viscosity = 0.01
        lbm.tau = 0.7
        boundary.xmin = { type = "velocity", velocity = ["0.05 + 0.01 * sin(9 * t + y)", 0, 0] }
        boundary.xmax.type = "outflow"
        geometry = [{ name = "ball", shape = "sphere", center = [0.8, 0.4, 0.3], radius = 0.2 }]
        probe = [{ name = "wake", at = [1.4, 0.5, 0.3] }]
        time.steps = 20
        reference.velocity = 0.05
    """,
    "diffusion": """
        domain = { cells = [9, 7, 5], spacing = [0.5, 0.25, 1] }
        material.diffusivity = 0.3
        initial.value = "sin(x + y * z)"
        boundary.ymax = { type = "value", value = "cos(x + 9 * t)" }
        probe = [{ name = "inside", at = [1.4, 0.5, 0.3] }]
        time.steps = 20
    """,
    "pairs": "points.random = 300",
}


class Job:
    """One deck and its output folder."""

    def __init__(self, folder, app, deck, ranks):
        folder.mkdir()
        self.app = app
        self.ranks = ranks
        self.deck = folder / "deck.toml"
        self.deck.write_text(deck)
        self.out = folder / "out"

    def command(self, *arguments):
        """An argument with an = and no leading dash is a --set."""
        words = [BIN / f"kernos-{self.app}", self.deck, "--out", self.out]
        if self.ranks > 1:
            words = [*LAUNCHER, "-n", str(self.ranks), *words]
        for argument in map(str, arguments):
            is_override = "=" in argument and not argument.startswith("-")
            words += ["--set", argument] if is_override else [argument]
        return words

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(
            self.command(*arguments), capture_output=True, text=True, timeout=300, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def summary(self):
        def refuse(word):
            raise AssertionError(f"{word} in summary.json")

        return json.loads((self.out / "summary.json").read_text(), parse_constant=refuse)

    def history(self):
        with open(self.out / "history.csv", newline="") as file:
            return list(csv.DictReader(file))

    def files(self, pattern):
        return sorted(self.out.glob(pattern))

    def last(self, pattern="fields_*.h5"):
        with h5py.File(self.files(pattern)[-1]) as file:
            names = []
            file.visit(names.append)
            return {n: file[n][()] for n in names if isinstance(file[n], h5py.Dataset)}

    def contents(self):
        return {file.name: file.read_bytes() for file in self.files("*")}


def pytest_configure(config):
    config.addinivalue_line("markers", "mpi: runs on several ranks")


def pytest_runtest_setup(item):
    if item.get_closest_marker("mpi") and not HAS_MPI:
        pytest.skip("built without MPI")


def column(case, name):
    return np.array([float(row[name]) for row in case.history()])


def assert_same_bits(got, wanted):
    assert got.keys() == wanted.keys()
    for name in wanted:
        assert got[name].tobytes() == wanted[name].tobytes(), name


def draw_with_paraview(script, folder):
    if not os.environ.get("CI") and not shutil.which("xvfb-run"):
        pytest.skip("there is no xvfb-run")
    # The server would reset between two of ParaView's connections, and might refuse the second.
    display = ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24 -noreset"]
    subprocess.run([*display, sys.executable, script, folder], check=True)


@pytest.fixture
def job(tmp_path):
    def make(app, deck=None, ranks=1):
        # Spaces and accents in every path.
        folder = tmp_path / f"jöb {len(list(tmp_path.iterdir()))}"
        return Job(folder, app, DECKS[app] if deck is None else deck, ranks)

    return make
