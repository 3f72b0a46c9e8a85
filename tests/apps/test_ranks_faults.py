"""Restarts on another number of ranks, and errors that strike only some of them."""

import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import LAUNCHER, assert_same_bits, needs_mpi

pytestmark = needs_mpi


@pytest.mark.parametrize("app", ["lbm", "diffusion"])
def test_a_run_goes_on_with_any_number_of_ranks(job, app):
    rhythm = ["output={report_every=1, snapshot_every=4, checkpoint_every=50}"]
    unbroken, moved = job(app), job(app, ranks=3)
    unbroken.run(*rhythm)
    moved.run(*rhythm, "time.steps=5")
    for moved.ranks, steps in [(4, 8), (1, 13), (2, 20)]:
        moved.run(*rhythm, f"time.steps={steps}", "--restart")
    assert_same_bits(moved.last(), unbroken.last())
    for got, wanted in zip(moved.history(), unbroken.history(), strict=True):
        assert list(map(float, got.values())) == pytest.approx(list(map(float, wanted.values())))


def test_implicit_steps_go_on_bit_for_bit_on_the_same_ranks(job):
    keys = ["diffusion.method=implicit", "output.checkpoint_every=50"]
    unbroken, broken = job("diffusion", ranks=3), job("diffusion", ranks=3)
    unbroken.run(*keys)
    broken.run(*keys, "time.steps=7")
    broken.run(*keys, "--restart")
    assert_same_bits(broken.last(), unbroken.last())


def test_pairs_go_on_with_other_ranks(job):
    keys = ["pairs={matrix=true, statistics=true}", "histogram.bins=9", "neighbors.cutoff=0.2"]
    unbroken, moved = job("pairs"), job("pairs", ranks=2)
    unbroken.run(*keys)
    moved.run(*keys, "output.wall_time=1e-6", status=3)
    moved.ranks = 3
    moved.run(*keys, "output.wall_time=1e-6", "--restart", status=3)
    moved.run(*keys, "--restart")
    assert_same_bits(moved.last("pairs.h5"), unbroken.last("pairs.h5"))


@pytest.mark.parametrize("number", [signal.SIGUSR1, None])
def test_a_stop_request_reaches_all_ranks(job, number):
    case = job("diffusion", ranks=2)
    with subprocess.Popen(case.command("time.steps=1000000000", "--quiet")) as launcher:
        while launcher.poll() is None and not (case.files("history.csv") and case.history()):
            time.sleep(0.01)
        launcher.send_signal(number) if number else (case.out / "STOP").touch()
        assert launcher.wait(120) == 3
    assert case.summary()["status"] == "stopped"
    assert len(case.files("checkpoint_*.h5")) == 1


def test_damage_in_one_ranks_share_is_skipped_by_all(job):
    case = job("diffusion", ranks=2)
    keys = ["domain.cells=[200, 150, 100]", "time.steps=2", "output.checkpoint_every=1"]
    case.run(*keys)
    older, newest = case.files("checkpoint_*")
    with h5py.File(newest, "r+") as file:
        file["value"][-1, -1, -1] += 1e-9
    done = case.run(*keys, "--restart")
    assert done.stderr.count("fails its checksum") == 1
    assert older.name in done.stdout


def only_line(done):
    # Open MPI's event library now and then remarks on a socket that the abort has closed.
    lines = [line for line in done.stderr.splitlines() if not line.startswith("[warn] Epoll")]
    assert len(lines) == 1, done.stderr
    return lines[0]


def test_an_error_on_all_ranks_is_one_message(job):
    case = job("lbm", ranks=3)
    assert "did you mean" in only_line(case.run("fluid.viscocity=1", status=2))
    assert "makes 2 ranks" in only_line(case.run("domain.ranks=[1, 2, 1]", status=2))
    assert "diverged" in only_line(case.run("fluid.acceleration=[9, 0, 0]", status=1))


def test_a_bad_value_that_one_rank_reads_ends_all(job):
    case = job("diffusion", ranks=4)
    values = np.ones((5, 7, 9))
    values[4, 6, 8] = np.inf
    np.save(case.deck.with_name("start.npy"), values)
    done = case.run(f"initial={{file='{case.deck.with_name('start.npy')}'}}", status=2)
    assert "inf in cell (8, 6, 4)" in only_line(done)


def run_with_prelude(case, prelude, *arguments):
    """Each rank runs the shell's `prelude` first."""
    words = [str(word) for word in case.command(*arguments)]
    app = words.index("-n") + 2
    words[app:app] = ["bash", "-c", f'{prelude}; exec "$@"', "bash"]
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("struck", ["0", "2", "[12]"])
def test_an_error_that_other_ranks_do_not_expect_ends_all(job, struck):
    case = job("lbm", ranks=3)
    done = run_with_prelude(case, f'[[ $OMPI_COMM_WORLD_RANK == {struck} ]] && set -- "$@" --oops')
    assert done.returncode == 2
    assert "--oops" in only_line(done)


def test_a_write_that_fails_on_one_rank_spares_earlier_results(job, monkeypatch):
    monkeypatch.setenv("KERNOS_COLLECTIVE_IO", "0")
    case = job("diffusion", ranks=2)
    keys = ["domain.cells=[200, 150, 100]", "output={checkpoint_every=1, snapshots=false}"]
    case.run(*keys, "time.steps=1")
    limit = "trap '' XFSZ; [[ $OMPI_COMM_WORLD_RANK == 1 ]] && ulimit -f 16000"
    done = run_with_prelude(case, limit, *keys, "time.steps=2", "--restart")
    assert done.returncode == 1
    assert "File too large" in only_line(done)
    assert [file.name for file in case.files("checkpoint*")] == ["checkpoint_00000001.h5"]
    case.run(*keys, "time.steps=2", "--restart")


def test_cores_that_the_launcher_leaves_idle_are_mentioned(job):
    case = job("diffusion")
    if "OpenMP" not in case.run().stdout or LAUNCHER[0] != "mpirun":
        pytest.skip("needs a CPU build under mpirun")

    def stderr(*options):
        command = ["mpirun", "--allow-run-as-root", *options, "-n", "1", *case.command("--force")]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    threads = subprocess.check_output(["mpirun", "--allow-run-as-root", "-n", "1", "nproc"])
    is_bound = 2 * int(threads) <= int(subprocess.check_output(["nproc"]))
    assert ("--bind-to none" in stderr()) == is_bound
    assert "warning" not in stderr("--bind-to", "none")
