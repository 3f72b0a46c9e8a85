"""Ctrl-C, threads, progress, forks and the end of the process."""

import os
import pty
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import BOX, ROOT, random, run_script

import kernos

ENDLESS = BOX | {"initial.value": "sin(x * y + z)", "time": {"dt": 1e-7, "steps": 10**12}}
ENDLESS["output.report_every"] = 10**9


@pytest.fixture
def ctrl_c(monkeypatch):
    """Is pressed by another thread, once a call has got somewhere. That takes a free GIL."""
    watch = kernos._core.Watch()

    def press():
        while watch.progress()[::2] == (0, 0):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    watches = [watch]
    make = kernos._core.Watch
    monkeypatch.setattr(kernos._core, "Watch", lambda: watches.pop() if watches else make())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    yield pytest.raises(KeyboardInterrupt)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("call", [kernos.Case.run, lambda case: case.step(10**12)])
def test_ctrl_c_leaves_a_case_that_goes_on_with_the_same_bits(ctrl_c, call):
    case, unbroken = kernos.Case("diffusion", ENDLESS), kernos.Case("diffusion", ENDLESS)
    with ctrl_c:
        call(case)
    case.step(3)
    unbroken.step(case.summary["steps"])
    assert np.array_equal(case["value"], unbroken["value"])


def test_ctrl_c_leaves_a_checkpoint_where_there_is_a_folder(ctrl_c):
    with pytest.warns(kernos.Doubt, match="stopped on request after step") as caught, ctrl_c:
        kernos.run("diffusion", ENDLESS, out="here")
    step = int(re.search(r"step (\d+)", str(caught[0].message))[1])
    assert kernos.Case("diffusion", ENDLESS, out="here", restart=True).summary["steps"] == step


def test_ctrl_c_ends_a_matrix_early(ctrl_c):
    points = np.ones((6000, 10000 if kernos.backend == "CUDA" else 200))
    out = np.full(6000 * 5999 // 2, -1.0)
    with ctrl_c:
        kernos.pdist(points, "jensenshannon", out=out)
    assert out[0] == 0 and out[-1] == -1
    assert kernos.pdist([[0], [2]]) == 2


def test_threads_take_turns():
    def job(size):
        case = kernos.Case("diffusion", BOX | {"initial.value": size})
        case.step(20)
        return case.summary["total"], kernos.pdist(random(size, 3)).shape

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(job, range(2, 22)))
    assert results == [(pytest.approx(315 * n), (n * (n - 1) // 2,)) for n in range(2, 22)]


@pytest.mark.parametrize("place", ["terminal", "notebook", "pipe"])
def test_a_long_run_shows_its_progress_to_whoever_watches(place):
    script = f"""
import kernos, sys
{"sys.modules['ipykernel'] = sys" if place == "notebook" else ""}
kernos.run("diffusion", {ENDLESS}, set={{"output.wall_time": 3}})
"""
    reader, writer = pty.openpty() if place == "terminal" else os.pipe()
    os.set_blocking(reader, False)
    size = {"COLUMNS": "99", "LINES": "9", "TQDM_NCOLS": "99", "TQDM_NROWS": "9"}
    subprocess.run(
        [sys.executable, "-Bc", script], stderr=writer, env=os.environ | size, check=True
    )
    shown = os.read(reader, 1 << 16).decode()
    assert "stopped at output.wall_time" in shown
    assert ("step/s" in shown) == (place != "pipe")


@pytest.mark.parametrize(
    "ending",
    [
        "cycle = [case]; cycle.append(cycle); del case",
        "threading.excepthook = id; threading.Thread(target=case.run, daemon=True).start()",
        "atexit.register(case.step)",
        "sys.exit()",
    ],
)
def test_python_ends_well_while_cases_are_alive(ending):
    script = f"""
        import atexit, kernos, sys, threading, time
        case = kernos.Case("diffusion", {ENDLESS})
        case.step()
        writing = kernos.Case("diffusion", {ENDLESS}, out="here")
        writing.step()
        pairs = kernos.run("pairs", {{"points.file": [[0], [1]], "pairs.matrix": True}})
        print(kernos.pdist([[0], [2]]))
        {ending}
        time.sleep(0.1)
    """
    assert run_script(script) == "[2.]\n"


def test_a_fork_works_before_the_first_call_and_is_refused_after_it():
    script = """
        import kernos, multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                try:
                    print(pool.apply(kernos.pdist, [[[0], [2]]]))
                except RuntimeError as error:
                    print(error)
            kernos.pdist([[0], [2]])
    """
    first, second = run_script(script).splitlines()
    assert first == "[2.]" and "spawn" in second


def test_the_examples_of_the_manual_and_the_readme_run():
    os.symlink(ROOT / "inputs", "inputs")
    for page in ("docs/python.md", "README.md"):
        examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
        assert examples
        run_script("".join(examples))


def test_the_version_is_that_of_the_wheel():
    assert f'\nversion = "{kernos.__version__}"' in (ROOT / "pyproject.toml").read_text()
