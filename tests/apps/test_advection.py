"""A flow from kernos-lbm carries a value through kernos-diffusion."""

import numpy as np
import pytest
from conftest import assert_same_bits

FLOW = """
    domain = { cells = [48, 24], spacing = 0.5 }
    fluid.viscosity = 0.1
    lbm.tau = 0.9
    boundary.xmin = { type = "velocity", velocity = ["0.0008 * y * (12 - y)", 0] }
    boundary.xmax.type = "pressure"
    geometry = [{ shape = "sphere", center = [9, 5], radius = 2.6 }]
    time.steps = 3000
"""
TRACER = """
    domain = { cells = [48, 24], spacing = 0.5 }
    material.diffusivity = 0.02
    boundary = { xmin = { type = "inflow", value = 1 }, xmax.type = "outflow" }
    output.report_every = 1
"""


@pytest.fixture
def flow(job):
    case = job("lbm", FLOW)
    case.run()
    return case


def tracer(job, flow):
    return job("diffusion", f"{TRACER}\nadvection.file = '{flow.out}'")


def column(case, name):
    return np.array([float(row[name]) for row in case.history()])


def test_the_breakthrough_has_the_mean_time_of_volume_over_discharge(job, flow):
    case = tracer(job, flow)
    case.run("time.end=1", "--draw", case.deck.with_name("cells.png"))
    assert case.run("time.end=2e4").stderr == ""
    summary, fields = case.summary(), case.last()
    discharge = summary["faces"]["xmin"]["discharge"]
    assert discharge == pytest.approx(12 * flow.summary()["mean_velocity"][0], rel=1e-6)
    assert summary["faces"]["xmax"]["discharge"] == pytest.approx(-discharge, rel=1e-10)
    outlet, time = column(case, "faces.xmax.value"), column(case, "time")
    mean_time = np.sum((1 - (outlet[1:] + outlet[:-1]) / 2) * np.diff(time))
    assert mean_time == pytest.approx(np.sum(fields["label"] == 0) / 4 / discharge, rel=1e-5)
    assert column(case, "min").min() >= 0 and column(case, "max").max() <= 1 + 1e-14
    assert np.array_equal(fields["label"], flow.last()["label"])
    assert not fields["value"][fields["label"] != 0].any()
    assert fields["flux"][0, :, 40, 0].sum() / 2 == pytest.approx(discharge, rel=1e-5)
    assert (case.out / "breakthrough.png").exists()


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_uniform_field_stays_uniform(job, flow, precision):
    case = tracer(job, flow)
    case.run("time.steps=300", "initial.value=1", f"precision={precision}")
    assert case.summary()["advection"]["correction"] > 1e-3
    assert (case.last()["value"] == 1).all()


def test_a_restart_continues_bit_for_bit_unless_the_flow_has_changed(job, flow):
    unbroken, broken = tracer(job, flow), tracer(job, flow)
    unbroken.run("time.steps=40")
    broken.run("time.steps=13", "output.checkpoint_every=5")
    broken.run("time.steps=40", "--restart")
    assert_same_bits(broken.last(), unbroken.last())
    assert broken.history() == unbroken.history()
    flow.run("--force", "time.steps=2000")
    assert "advection.file" in broken.run("time.steps=50", "--restart", status=2).stderr


def test_taylor_aris_dispersion_in_a_computed_flow(job):
    slit = """
        domain = { cells = [896, 32], spacing = 0.03125 }
        boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    """
    flow = job("lbm", slit + "fluid = { viscosity = 100, acceleration = [1200, 0] }")
    flow.run("lbm.tau=1.4", "time.steps=4000")
    case = job(
        "diffusion", slit + "material.diffusivity = 1\ninitial.value = 'exp(-2 * (x - 4)^2)'"
    )
    steps = ["time={dt=1.25e-4, steps=3600}", "output.snapshot_every=1800"]
    case.run(f"advection.file={flow.files('fields_*.h5')[-1]}", "advection.scale=20", *steps)
    variances = [
        np.cov(np.arange(896) / 32, aweights=case.last(name)["value"][0].sum(axis=0), ddof=0)
        for name in ("fields_*1800.h5", "fields_*3600.h5")
    ]
    assert np.diff(variances)[0] / (2 * 0.225) == pytest.approx(1 + 20**2 / 210, rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["domain.spacing=1"], "set domain.spacing"),
        (["domain.cells=[48, 23]"], "has the shape"),
        (["boundary.xmax.type=flux"], "boundary.xmax.type"),
        (["diffusion.method=implicit"], "explicit steps"),
        (["advection.dataset=pressure"], "not a vector"),
        (["advection.velocity=[1, 0]"], "remove one"),
        (["advection.file=", "advection.velocity=['t', 0]"], "steady"),
        (["advection.file=/"], "no snapshot"),
        (["advection="], "needs a flow"),
        (["geometry=[{shape='box', min=[1, 1], max=[2, 2]}]"], "the flow has a body"),
        (["time.dt=3"], "stable limit"),
    ],
)
def test_bad_input_is_named(job, flow, arguments, cause):
    assert cause in tracer(job, flow).run("time.steps=1", *arguments, status=2).stderr


def test_a_flow_that_bodies_turn_aside_is_warned_of_and_stays_bounded(job):
    gate = "geometry = [{ shape = 'box', min = [10, 0], max = [11, 11.5], diffusivity = 0 }]"
    case = job("diffusion", TRACER + gate)
    assert "changed it by" in case.run("advection.velocity=[1, 0]", "time.end=60").stderr
    assert column(case, "min").min() >= 0 and column(case, "max").max() <= 1 + 1e-14
