"""Checkpoints, signals, and the care for earlier results."""

import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import assert_same_bits
from meshes import busy_vessel

TIMINGS = ("seconds", "rate")


def results(case):
    return {key: value for key, value in case.summary().items() if key not in TIMINGS}


@pytest.mark.parametrize("app", ["lbm", "diffusion"])
@pytest.mark.parametrize(("step", "precision"), [(7, "single"), (8, "single"), (7, "double")])
def test_a_restart_continues_bit_for_bit(job, app, step, precision):
    common = [f"precision={precision}", "output.report_every=1", "output.snapshot_every=1"]
    unbroken, broken = job(app), job(app)
    unbroken.run(*common)
    broken.run(*common, f"time.steps={step}", "output.checkpoint_every=5")
    broken.run(*common, "--restart")
    assert_same_bits(broken.last(), unbroken.last())
    assert results(broken) == results(unbroken)
    for name in ("history.csv", "fields.xmf2"):
        assert broken.contents()[name] == unbroken.contents()[name]


@pytest.mark.parametrize(
    ("step", "keys"),
    [(11, "lbm.layout=sparse"), (14, "lbm.layout=dense"), (13, "lbm.collision=cumulant")],
)
def test_so_does_a_flow_through_openings(job, step, keys):
    common = [keys, "fluid.acceleration=['1e-5 * sin(t + y)', 0, 0]", "output.snapshot_every=1"]
    unbroken, broken = busy_vessel(job), busy_vessel(job)
    unbroken.run(*common)
    broken.run(*common, f"time.steps={step}", "output.checkpoint_every=5")
    broken.run(*common, "--restart")
    for pattern in ("fields_*.h5", "surfaces_*.h5"):
        assert_same_bits(broken.last(pattern), unbroken.last(pattern))
    assert results(broken) == results(unbroken)
    for name in ("history.csv", "surfaces.xmf2"):
        assert broken.contents()[name] == unbroken.contents()[name]


def interrupt(case, arguments, number):
    """Sends the signal, or else makes the stop file, once the run has its second report."""
    history = case.out / "history.csv"
    with subprocess.Popen(case.command(*arguments, "--quiet"), stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (history.exists() and len(case.history()) > 1):
            time.sleep(0.001)
        process.send_signal(number) if number else (case.out / "STOP").touch()
        assert b"--restart" in process.communicate(timeout=120)[1]
    assert process.returncode == 3
    assert case.summary()["status"] == "stopped"
    return case.summary()["steps"]


@pytest.mark.parametrize(
    ("app", "number"),
    [
        ("lbm", signal.SIGINT),
        ("diffusion", signal.SIGTERM),
        ("diffusion", signal.SIGUSR1),
        ("lbm", None),
    ],
)
def test_a_stop_request_checkpoints_and_exits_3(job, app, number):
    stopped, unbroken = job(app), job(app)
    end = f"time.steps={interrupt(stopped, ['time.steps=1e12'], number) + 11}"
    stopped.run("--restart", end)
    unbroken.run(end)
    assert_same_bits(stopped.last(), unbroken.last())
    assert stopped.history() == unbroken.history()


def test_a_second_ctrl_c_ends_a_long_solve_at_once(job):
    case = job("diffusion", "material.diffusivity = 1\ninitial.value = 'sin(x + y * z)'")
    long = ["domain.cells=[99,99,99]", "diffusion.method=implicit", "time={steps=1e9, dt=1e3}"]
    with subprocess.Popen(case.command(*long, "--quiet")) as process:
        while process.poll() is None:
            if (case.out / "history.csv").exists():
                process.send_signal(signal.SIGINT)
            time.sleep(0.001)
    assert process.returncode == -signal.SIGINT


def test_a_chain_of_runs_with_a_wall_time_reaches_the_end(job):
    chained, unbroken = job("diffusion"), job("diffusion")
    arguments = ["time.steps=3", "output.wall_time=1e-9"]
    assert "wall_time" in chained.run(*arguments, status=3).stderr
    chained.run(*arguments, "--restart", status=3)
    chained.run(*arguments, "--restart")
    unbroken.run("time.steps=3")
    assert_same_bits(chained.last(), unbroken.last())


def test_two_runs_cannot_share_a_folder(job):
    case = job("diffusion")
    with subprocess.Popen(case.command("time.steps=1e12", "--quiet")) as first:
        try:
            while first.poll() is None and not (case.out / "history.csv").exists():
                time.sleep(0.001)
            for flag in ("--force", "--restart"):
                assert "is in use" in case.run(flag, status=2).stderr
            case.run("--check")
        finally:
            first.kill()
    case.run("--force")


def test_pairs_go_on_after_a_signal(job):
    arguments = ["points.random=16000", "precision=single", "pairs.matrix=true"]
    arguments += ["output.report_every=1"]
    stopped, unbroken = job("pairs"), job("pairs")
    interrupt(stopped, arguments, signal.SIGTERM)
    assert not stopped.files("pairs.h5")
    stopped.run(*arguments, "--restart")
    unbroken.run(*arguments)
    assert np.array_equal(
        stopped.last("pairs.h5")["distances"], unbroken.last("pairs.h5")["distances"]
    )
    assert results(stopped) == results(unbroken)
    for case in (stopped, unbroken):
        case.files("pairs.h5")[0].unlink()


def test_a_finished_run_restarts_to_the_same_results(job):
    case = job("lbm")
    case.run("output.checkpoint_every=6")
    before = results(case), case.history()
    case.run("--restart")
    assert (results(case), case.history()) == before


def test_a_chosen_step_survives_a_later_end(job):
    case = job("diffusion")
    case.run("time.steps=", "time.end=1", "output.checkpoint_every=100")
    first = case.summary()
    assert first["time"] == pytest.approx(1, abs=1e-14)
    case.run("time.steps=", "time.end=1.37", "--restart")
    assert case.summary()["dt"] == first["dt"]


def test_a_damaged_checkpoint_is_skipped_and_the_folder_rewound(job):
    case = job("diffusion")
    rhythm = ["output.checkpoint_every=6", "output.report_every=1", "output.snapshot_every=5"]
    case.run(*rhythm)
    before = case.last(), case.history(), case.contents()["fields.xmf2"]
    older, newest = case.files("checkpoint_*")
    with h5py.File(newest, "r+") as file:
        assert file.attrs["format_version"] == 2
        assert b"diffusivity" in file["deck"][()]
        file["value"][1, 2, 3] += 1e-9
    done = case.run(*rhythm, "--restart")
    assert "fails its checksum" in done.stderr
    assert older.name in done.stdout
    assert_same_bits(case.last(), before[0])
    assert (case.history(), case.contents()["fields.xmf2"]) == before[1:]


def test_a_restart_from_a_named_file(job):
    first, second = job("diffusion"), job("diffusion")
    first.run("output.checkpoint_every=15")
    older = first.files("checkpoint_*")[0]
    second.run("--restart", older)
    assert_same_bits(second.last(), first.last())
    assert "--force" in first.run("--restart", older, status=2).stderr


def test_a_changed_problem_is_refused_by_name(job):
    case = job("lbm")
    case.run("output.checkpoint_every=10")
    before = case.contents()
    message = case.run("--restart", "geometry.ball.radius=0.25", status=2).stderr
    assert "geometry.0.radius = 0.25, but it was 0.2" in message
    assert "past the deck's end" in case.run("--restart", "time.steps=5", status=2).stderr
    assert case.contents() == before


@pytest.mark.parametrize("app", ["lbm", "diffusion", "pairs"])
def test_results_are_only_replaced_by_force(job, app):
    case = job(app)
    case.out.mkdir()
    case.run("output.checkpoint_every=7")
    (case.out / "fields_notes.h5").write_text("mine")
    before = case.contents()
    message = case.run(status=2).stderr
    assert "--force" in message and "--restart" in message
    assert case.contents() == before
    case.run("--force")
    assert not case.files("checkpoint_*")
    assert case.contents()["fields_notes.h5"] == b"mine"
