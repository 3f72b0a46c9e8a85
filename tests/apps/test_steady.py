"""time.steady means the distance that remains, whatever the offset and the reports."""

import numpy as np
import pytest

BAR = """
    domain = { cells = [40], spacing = 2.5e-3 }
    material = { conductivity = 40, capacity = 3.6e6 }
    time = { end = 1e6, steady = 1e-4 }
"""
SLIT = """
    domain.cells = [2, 16]
    fluid = { viscosity = 0.1, acceleration = [1e-6, 0] }
    lbm.tau = 0.8
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    time = { steps = 100000, steady = 1e-3 }
"""


def distance(got, wanted, variation):
    return np.linalg.norm(got - wanted) / np.linalg.norm(variation)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_an_offset_changes_nothing(job, precision, method):
    steps = []
    for offset in (0, 293.15):
        case = job("diffusion", BAR)
        faces = (
            f"{{xmin={{type='value', value={offset + 1}}}, xmax={{type='value', value={offset}}}}}"
        )
        keys = [f"initial.value={offset}", f"boundary={faces}", f"precision={precision}"]
        keys += ["diffusion.method=implicit", "time.dt=5"] if method == "implicit" else []
        assert case.run(*keys).stderr == ""
        line = 1 - (np.arange(40) + 0.5) / 40
        assert distance(case.last()["value"].ravel() - offset, line, line - 0.5) < 1.5e-4
        assert case.summary()["steady"] and case.summary()["steady_distance"] < 1e-4
        steps.append(case.summary()["steps"])
    assert steps[1] == pytest.approx(steps[0], rel=0.2)


def test_a_field_that_ends_uniform_becomes_steady(job):
    case = job("diffusion", BAR)
    case.run("initial.value=293.15", "boundary.xmin={type='value', value=294.15}")
    assert case.summary()["steady"]
    assert case.summary()["min"] == pytest.approx(294.15, abs=1e-5)


def test_reports_change_nothing(job):
    results = []
    for every in (1, 7, 100000):
        case = job("lbm", SLIT)
        assert case.run(f"output.report_every={every}").stderr == ""
        results.append((case.summary()["steps"], case.summary()["mean_velocity"][0]))
    assert results[0] == results[1] == results[2]
    # The mean of the exact parabola over the cells' centres.
    assert results[0][1] == pytest.approx(1e-6 * (16**2 + 0.5) / 1.2, rel=1e-3)


def test_creeping_behind_a_throat_does_not_pass(job):
    deck = """
        domain.cells = [200, 6]
        fluid.viscosity = 0.1
        lbm.tau = 1
        geometry = [{ shape = "box", min = [10, 2], max = [40, 6] }]
        boundary = { xmin = { type = "pressure", pressure = 1e-5 }, xmax.type = "pressure" }
        time.steps = 40000
    """
    case = job("lbm", deck)
    case.run()
    wanted = case.last()["velocity"]
    for tolerance in (1e-1, 1e-3):
        case.run(f"time.steady={tolerance}", "--force")
        assert case.summary()["steady"]
        assert distance(case.last()["velocity"], wanted, wanted) < tolerance


def test_a_slow_mode_does_not_hide_behind_a_fast_one(job):
    """The metal evens out at once, and then warms through a film for a thousand times as long."""
    case = job("diffusion", BAR)
    film = "boundary.xmin={type='convection', h=0.4, ambient=0.2}"
    case.run(
        "domain.cells=[10]",
        "domain.spacing=0.01",
        "initial.value=cos(10 * pi * x)",
        film,
        "time={end=2e4, steady=1e-2}",
    )
    assert not case.summary()["steady"]


def test_a_drive_that_comes_later_is_waited_for(job):
    case = job("diffusion", BAR)
    case.run("initial.value=1", "boundary.xmin={type='value', value='t < 3000 ? 1 : 2'}")
    assert case.summary()["steady"]
    assert case.summary()["min"] == pytest.approx(2, abs=1e-4)


def test_a_restart_stops_at_the_same_step(job):
    whole, broken = job("lbm", SLIT), job("lbm", SLIT)
    whole.run()
    early = whole.summary()["steps"] - 50
    stderr = broken.run(f"time.steps={early}", "output.checkpoint_every=1000").stderr
    assert "before it was steady" in stderr
    assert broken.summary()["warnings"] == [stderr.removeprefix("warning: ").strip()]
    broken.run("--restart")
    assert broken.summary()["steps"] == whole.summary()["steps"]
    assert broken.summary()["warnings"] == []
