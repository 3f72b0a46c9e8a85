"""A flow from kernos-lbm carries a value through kernos-diffusion."""

import numpy as np
import pytest
from conftest import assert_same_bits, column, needs_mpi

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


def test_the_breakthrough_has_the_mean_time_of_volume_over_discharge(job, flow):
    case = tracer(job, flow)
    case.run("time.end=1", "--draw", case.deck.with_name("cells.png"))
    assert case.run("time.end=2e4").stderr == ""
    summary, fields = case.summary(), case.last()
    discharge = summary["faces"]["xmin"]["discharge"]
    assert discharge == pytest.approx(0.0008 * 12**3 / 6, rel=1e-6)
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
        (["domain.cells=[48, 23]"], "its flow spans 0 to 24 by 0 to 12"),
        (["boundary.xmax.type=flux"], "boundary.xmax.type"),
        (["material={conductivity=1, capacity='1 + u'}"], "one capacity"),
        (["opening=[{near=[0, 6], value=1}]"], "no effect"),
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


STEP = """
    domain = { cells = [40, 40], spacing = 0.025 }
    material.diffusivity = 2.5e-5
    advection.velocity = [0.8, 0.6]
    output.report_every = 1
    [boundary]
    xmin = { type = "inflow", value = "y < 0.3" }
    ymin = { type = "inflow", value = 0 }
    xmax.type = "outflow"
    ymax.type = "outflow"
"""
PIN = "geometry=[{shape='sphere', center=[0.5, 0.42], radius=0.13, diffusivity=0.02}]"


def test_a_steady_streak_at_a_cell_peclet_number_of_1000_is_sharp_and_bounded(job):
    case = job("diffusion", STEP)
    assert case.run("diffusion.mode=steady").stderr == ""
    value, summary = case.last()["value"][0], case.summary()
    x = (np.arange(40) + 0.5) / 40
    exact = (x[:, None] > 0.75 * x) & (x[:, None] < 0.3 + 0.75 * x)
    upwind = np.zeros((41, 41))
    upwind[1:13, 0] = 1
    for row, place in np.ndindex(40, 40):
        upwind[row + 1, place + 1] = (4 * upwind[row + 1, place] + 3 * upwind[row, place + 1]) / 7
    assert abs(value - exact).mean() < 0.55 * abs(upwind[1:, 1:] - exact).mean()
    assert value.min() >= 0 and value.max() <= 1
    assert summary["faces"]["xmin"]["flow"] == pytest.approx(0.24, rel=1e-12)
    assert abs(summary["balance"]["error"]) < 1e-8


@pytest.mark.parametrize("method, dt", [("implicit", 0.02), ("implicit", 0.3), ("explicit", 0.004)])
def test_a_front_past_a_conducting_pin_makes_no_new_extremes_and_is_conserved(job, method, dt):
    case = job("diffusion", STEP)
    case.run(PIN, f"diffusion.method={method}", f"time={{dt={dt}, end=0.6}}")
    assert column(case, "min").min() >= 0 and column(case, "max").max() <= 1 + 1e-14
    # Until the front reaches an outlet, all that has come in is there.
    early = column(case, "time") < 0.25
    assert column(case, "stored")[early] == pytest.approx(
        0.24 * column(case, "time")[early], rel=1e-4
    )
    assert case.summary()["bodies"]["body1"]["max"] > 1e-3


def test_implicit_steps_in_a_flow_are_of_second_order(job):
    wave = """
        domain = { cells = [128], spacing = 0.0078125 }
        material.diffusivity = 0.01
        advection.velocity = [1]
        boundary = { xmin.type = "periodic", xmax.type = "periodic" }
        initial.value = "sin(2 * pi * x)"
        diffusion.method = "implicit"
    """
    ends = []
    for steps in (40, 80, 160):
        case = job("diffusion", wave)
        case.run(f"time={{end=0.5, dt={0.5 / steps}}}")
        ends.append(case.last()["value"].ravel())
    assert abs(ends[0] - ends[1]).max() / abs(ends[1] - ends[2]).max() == pytest.approx(4, abs=0.4)
    exact = -np.sin(2 * np.pi * (np.arange(128) + 0.5) / 128) * np.exp(-0.02 * np.pi**2)
    assert ends[2] == pytest.approx(exact, abs=5e-3)


def test_an_inflow_lets_in_its_flow_through_the_true_area_but_not_into_a_dead_end(job):
    pipes = """
        domain = { cells = [30, 20], spacing = 0.1 }
        material.diffusivity = 0.01
        diffusion.mode = "steady"
        advection.velocity = [2, 0]
        boundary = { xmin = { type = "inflow", value = 1 }, xmax.type = "outflow" }
        geometry = [
          { shape = "box", min = [-1, 0.83], max = [4, 1.4], diffusivity = 0 },
          { shape = "box", min = [2, 1], max = [2.5, 3], diffusivity = 0 },
        ]
    """
    case = job("diffusion", pipes)
    case.run("geometry.1.min=[2, 1.9]", "geometry.1.max=[2.5, 1.95]")
    assert case.summary()["faces"]["xmin"]["discharge"] == pytest.approx(2 * 1.43, rel=1e-7)
    case.run("--force")
    faces = case.summary()["faces"]
    assert faces["xmin"]["discharge"] == pytest.approx(2 * 0.83, rel=0.02)
    assert faces["xmax"]["discharge"] == pytest.approx(-faces["xmin"]["discharge"], rel=1e-9)


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=needs_mpi)])
@pytest.mark.parametrize("cells", [32, 120])
@pytest.mark.parametrize("geometry", ["[]", "[{shape='sphere', center=[9, 5], radius=2.6}]"])
def test_a_flow_of_another_grid_takes_the_heat_away(job, flow, cells, geometry, ranks):
    case = job("diffusion", f"{TRACER}\nadvection.file = '{flow.out}'", ranks)
    grid = f"domain={{cells=[{cells}, {cells // 2}], spacing={24 / cells}}}"
    keys = [grid, "diffusion.mode=steady", "boundary.ymin.flux=0.01"]
    assert case.run(*keys, *([] if geometry == "[]" else [f"geometry={geometry}"])).stderr == ""
    outlet = case.summary()["faces"]["xmax"]
    assert outlet["discharge"] == pytest.approx(-0.2304, rel=0.01)
    assert outlet["value"] == pytest.approx(1 - 0.24 / outlet["discharge"], rel=1e-6)


def test_a_body_that_the_flow_lacks_leaves_a_resampled_inflow_as_it_is(job, flow):
    case = tracer(job, flow)
    bodies = "{shape='sphere', center=[9, 5], radius=2.6}, {shape='box', min=[14, 3], max=[20, 7]}"
    case.run("domain={cells=[96, 48], spacing=0.25}", f"geometry=[{bodies}]", "time.steps=1")
    assert case.summary()["faces"]["xmin"]["discharge"] == pytest.approx(0.2304, rel=0.01)


TANK = """
    domain = { cells = [48, 32], spacing = 0.5 }
    geometry = [{ name = "wall", shape = "box", min = [2, 2], max = [22, 14], invert = true }]
"""
OPENINGS = """
    fluid.viscosity = 0.1
    lbm.tau = 0.9
    time.steps = 5000
    [[opening]]
    center = [2, 8]
    normal = "x"
    radius = 2.5
    type = "flow_rate"
    flow_rate = "0.05 * tanh(t / 50)"
    [[opening]]
    center = [17, 14]
    normal = [0, -1]
    radius = 2.5
    type = "pressure"
"""


@pytest.mark.parametrize("ranks", [1, pytest.param(4, marks=needs_mpi)])
@pytest.mark.parametrize("cells", [36, 48, 96])
def test_a_flow_through_openings_carries_a_value(job, cells, ranks):
    flow = job("lbm", TANK + OPENINGS)
    flow.run()
    deck = f"{TANK}\nmaterial.diffusivity = 0.002\nadvection.file = '{flow.out}'"
    case = job("diffusion", deck, ranks)
    keys = [f"domain={{cells=[{cells}, {cells * 2 // 3}], spacing={24 / cells}}}"]
    keys += ["geometry.wall.diffusivity=0", "geometry.wall.source=0", "source.value=1e-3"]
    assert "has an inlet" in case.run(*keys, "diffusion.mode=steady", status=2).stderr
    keys.append("opening=[{name='in', near=[0, 8], value=3}, {name='out', near=[17, 15]}]")
    assert case.run(*keys, "diffusion.mode=steady").stderr == ""
    summary = case.summary()
    inlet, outlet = summary["openings"].values()
    assert inlet["discharge"] == pytest.approx(0.05, rel=0.03)
    assert outlet["discharge"] == pytest.approx(-inlet["discharge"], rel=1e-6)
    assert inlet["value"] == pytest.approx(3, rel=1e-6)
    assert outlet["value"] == pytest.approx(3 + 0.24 / inlet["discharge"], rel=1e-6)
    assert abs(summary["balance"]["error"]) < 1e-7

    case.run(*keys, "--force", "source.value=0", "time.end=100")
    assert case.summary()["stored"] == pytest.approx(300 * inlet["discharge"], rel=0.01)
    assert column(case, "min").min() >= 0 and column(case, "max").max() <= 3
