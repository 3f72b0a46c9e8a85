"""A run removes nothing before its replacement is whole, and never what it reads."""

import json
import re
import resource
import shutil
import signal
import subprocess
import time

import h5py
import pytest
from conftest import assert_same_bits, needs_mpi

on_ranks = pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])


def small_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def finish_after_a_stop(case, *keys):
    """Leaves the checkpoint of the stop as the only one, as release 0.1 did."""
    case.run(*keys, "time.steps=8", "output.checkpoint_every=100")
    early = case.files("checkpoint_*")[0].read_bytes()
    case.run(*keys, "--restart")
    first, last = case.files("checkpoint_*")
    assert first.read_bytes() == early
    last.unlink()


@on_ranks
def test_a_restart_of_a_finished_run_loses_no_snapshot(job, ranks):
    case = job("diffusion", ranks=ranks)
    finish_after_a_stop(case, "output.snapshot_every=4")
    before = case.contents()
    assert "--force" in case.run("--restart", "time.steps=12", status=2).stderr
    assert case.contents() == before
    case.run("--restart")
    after = case.contents()
    assert before.keys() < after.keys()
    assert all(after[name] == before[name] for name in ("history.csv", "fields.xmf2"))
    assert "checkpoint_00000020" in case.run("--restart").stdout


def test_going_back_on_purpose_drops_what_came_later(job):
    case = job("diffusion")
    finish_after_a_stop(case, "output.snapshot_every=4", "output.report_every=5")
    case.run("--restart", "--force", "time.steps=13")
    assert case.files("fields_*")[-1].name == "fields_00000013.h5"
    assert [row["step"] for row in case.history()][-2:] == ["10", "13"]
    assert "00000016" not in (case.out / "fields.xmf2").read_text()


def test_a_restart_that_cannot_write_keeps_the_summary(job):
    case = job("lbm")
    case.run("output.checkpoint_every=20")
    before = case.contents()
    case.run("--restart", "time.steps=30", status=1, preexec_fn=small_files)
    after = case.contents()
    assert all(after[name] == before[name] for name in before.keys() - {"history.csv"})


@on_ranks
def test_a_forced_run_keeps_the_earlier_results_until_it_has_finished(job, ranks):
    case = job("diffusion", ranks=ranks)
    case.run()
    before = case.contents()
    unstable = ["material=", "diffusion.weights.center=1e30", "--force"]
    for _ in range(2):
        assert "replaced_results" in case.run(*unstable, status=1).stderr
        kept = {file.name: file.read_bytes() for file in case.files("replaced_results/*")}
        assert kept.items() == {(name, data) for name, data in before.items() if name != ".lock"}
    case.run("--force")
    assert case.contents().keys() == before.keys()


def test_no_run_replaces_its_own_input(job):
    heat, flow, pairs = job("diffusion"), job("lbm"), job("pairs", "")
    heat.run()
    flow.run("line=[{from=[0.1, 0.1, 0.1], to=[1, 0.1, 0.1]}]")
    tracer = job(
        "diffusion", "domain = { cells = [21, 9, 7], spacing = 0.1 }\nmaterial.diffusivity = 1"
    )
    tracer.out = pairs.out = flow.out
    ends = "boundary={xmin={type='inflow', value=1}, xmax.type='outflow'}"
    for case, keys in [
        (heat, ["initial.value=", f"initial.file={heat.files('fields_*.h5')[0]}"]),
        (tracer, [f"advection.file={flow.out}", ends, "time.steps=1"]),
        (pairs, [f"points.file={flow.out / 'lines.csv'}"]),
    ]:
        before = case.contents()
        assert "is among the files" in case.run(*keys, "--force", status=2).stderr
        assert case.contents() == before


@pytest.mark.parametrize("again", [[], ["--restart"]], ids=["plain", "restart"])
def test_a_run_killed_before_its_first_checkpoint_starts_again(job, again):
    case = job("diffusion")
    keys = ["time.steps=1e12", "output.report_every=1e6"]
    with subprocess.Popen(case.command(*keys), stdout=subprocess.DEVNULL) as running:
        while not case.files("history.csv") and running.poll() is None:
            time.sleep(0.01)
        running.kill()
    assert not case.files("checkpoint_*")
    assert "another run" in case.run("material.diffusivity=0.1", *again, status=2).stderr
    with subprocess.Popen(
        case.command(*keys, *again), stdout=subprocess.PIPE, text=True
    ) as running:
        assert any(line.startswith("step 0 ") for line in running.stdout)
        (case.out / "STOP").touch()
        running.communicate(timeout=300)
    assert running.returncode == 3


MATRIX = "points.random = 6000\npairs = { matrix = true, statistics = false }\nprecision = 'single'"


def test_damaged_pairs_are_not_continued(job):
    case = job("pairs", MATRIX)
    case.run("output.wall_time=1e-9", status=3)
    partial = case.out / "pairs.h5.partial"
    whole = shutil.copy(partial, case.deck.parent)
    with h5py.File(partial, "r+") as file:
        file["distances"][12345] = 0
    assert "'distances' fails its checksum" in case.run("--restart", status=2).stderr
    partial.write_bytes(partial.read_bytes()[:100000])
    assert "damaged" in case.run("--restart", status=2).stderr
    shutil.copy(whole, partial)
    case.run("--restart")
    assert case.last("pairs.h5")["distances"].min() > 0


def test_a_viewer_does_not_stop_a_restart(job):
    case = job("pairs", "points.random = 300\nneighbors.cutoff = 0.1\noutput.checkpoint_every = 1")
    case.run()
    before = case.last("pairs.h5")
    with h5py.File(case.out / "pairs.h5"):
        case.run("--restart")
    assert_same_bits(case.last("pairs.h5"), before)


@on_ranks
def test_a_restart_may_change_what_is_put_out(job, ranks):
    late = [
        "probe=[{name='new, one', at=[1, 0.2, 0.2]}]",
        "average={start=0.8, every=2}",
        "output.vorticity=true",
    ]
    rhythm = "output={snapshot_every=5, report_every=5, checkpoint_every=10}"
    whole, broken = job("lbm"), job("lbm", ranks=ranks)
    whole.run(rhythm, *late)
    broken.run(rhythm, "time.steps=10", "average={start=0, every=1, fields=false}")
    assert broken.run(rhythm, *late, "--restart").stderr == ""
    assert_same_bits(broken.last(), whole.last())
    assert broken.summary()["probes"] == whole.summary()["probes"]
    assert broken.summary()["average_samples"] == whole.summary()["average_samples"]
    rows = broken.history()
    assert [bool(row["wake.ux"]) for row in rows] == [True] * 3 + [False] * 2
    assert [bool(row["new, one.ux"]) for row in rows] == [False] * 3 + [True] * 2
    named = re.findall(r">(fields_\d+\.h5):/(\w+)<", (broken.out / "fields.xmf2").read_text())
    assert len(named) == 2 * 3 + 3 * 6
    for name, dataset in named:
        with h5py.File(broken.out / name) as file:
            assert dataset in file
    assert "opens only at" in broken.run("--restart", "time.steps=22", "average.start=0").stderr


def test_checkpoints_do_not_grow_with_the_window(job):
    sizes = []
    for steps in (2500, 10000):
        case = job("lbm")
        case.run(
            "domain.cells=[16, 6, 4]",
            f"time.steps={steps}",
            "average={start=0, every=1}",
            "output.checkpoint_every=1e6",
        )
        sizes.append(len(json.dumps(case.last("checkpoint_*")["state"].decode())))
    assert sizes[1] < 1.1 * sizes[0]
