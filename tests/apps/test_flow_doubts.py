"""Flows that could mislead give the right answer, or say why they cannot."""

import numpy as np
import pytest
from conftest import assert_same_bits, needs_mpi

PERIODIC = """
    domain.cells = [24, 16]
    fluid = { viscosity = 0.1, acceleration = [1e-6, 0] }
    lbm.tau = 0.8
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    time = { steps = 30000, steady = 1e-6 }
"""
CHANNEL = """
    domain.cells = [30, 12]
    fluid.viscosity = 0.1
    lbm.tau = 0.8
    boundary = { xmin = { type = "velocity", velocity = [0.01, 0] }, xmax.type = "pressure" }
    time.steps = 3000
"""
DISC = "geometry=[{name='disc', shape='sphere', center=[12, 8], radius=4}]"
ALL_PERIODIC = ["boundary.ymin.type=periodic", "boundary.ymax.type=periodic"]


def flicker(case):
    """The change of the velocity in the last step."""
    last = case.last()["velocity"]
    case.run(*case.keys, "--restart", f"time.steps={case.summary()['steps'] + 1}")
    return np.abs(case.last()["velocity"] - last).max()


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=needs_mpi)])
@pytest.mark.parametrize(
    "keys",
    [
        ["geometry=[{shape='box', min=[10, 5], max=[15, 12]}]"],
        ["geometry=[{shape='box', min=[10, 5], max=[15, 12]}]", "lbm.layout=sparse"],
        [
            "geometry=[{shape='box', min=[3, 0], max=[4, 16]},"
            "{shape='box', min=[9, 0], max=[12, 16]}]"
        ],
        ["domain.cells=[23, 16]", "geometry=[{shape='box', min=[9, 0], max=[13, 16]}]"],
        [
            "domain.cells=[15, 15]",
            "fluid.initial_velocity=",
            "fluid.acceleration=",
            "boundary={ymax.velocity=[0.02, 0]}",
        ],
    ],
    ids=["block", "sparse", "closed pores", "odd period", "lid"],
)
def test_no_start_leaves_a_checkerboard(job, keys, ranks):
    deck = PERIODIC.replace("time = { steps = 30000, steady = 1e-6 }", "time.steps = 8000")
    case, alone = job("lbm", deck, ranks), job("lbm", deck)
    case.keys = [
        "fluid.initial_velocity=['0.02 + 0.001 * x', 0.01]",
        *keys,
        "output.checkpoint_every=8000",
    ]
    case.run(*case.keys)
    alone.run(*case.keys)
    assert_same_bits(case.last(), alone.last())
    assert flicker(case) < 1e-11


def test_the_start_is_shown_as_given_and_restarts(job):
    keys = [DISC, "fluid.initial_velocity=[0.03, 0]", "time={steps=9}"]
    whole, broken = job("lbm", PERIODIC), job("lbm", PERIODIC)
    whole.run(*keys)
    broken.run(*keys, "time.steps=0", "output.checkpoint_every=1")
    start = broken.last()
    assert start["velocity"][start["label"] == 0, 0] == pytest.approx(0.03, abs=1e-15)
    broken.run(*keys, "--restart")
    assert_same_bits(broken.last(), whole.last())


def test_inertia_is_warned_of_where_it_changes_the_permeability(job):
    creeping, fast, straight = (job("lbm", PERIODIC) for _ in range(3))
    assert creeping.run(DISC, *ALL_PERIODIC).stderr == ""
    keys = ["fluid={viscosity=0.01, acceleration=[2e-5, 0]}", "lbm.tau=0.53", "time.steps=100000"]
    assert "Reynolds" in fast.run(DISC, *ALL_PERIODIC, *keys).stderr
    assert fast.summary()["permeability"] < 0.95 * creeping.summary()["permeability"]
    assert straight.run("geometry=[{shape='box', min=[0, 0], max=[24, 2]}]", *keys).stderr == ""


@pytest.mark.parametrize("gap, is_narrow", [(1, True), (2, True), (3, False)])
def test_a_narrow_throat_is_warned_of(job, gap, is_narrow):
    wall = f"geometry=[{{shape='box', min=[10, {gap}], max=[12, 16]}}]"
    assert ("throats" in job("lbm", PERIODIC).run(wall).stderr) == is_narrow


def test_half_precision_is_warned_of_for_a_permeability(job):
    assert (
        "permeability may be off"
        in job("lbm", PERIODIC).run(DISC, "precision=half", "time={steps=99}").stderr
    )


def test_a_force_across_the_walls_is_no_drive(job):
    case = job("lbm", PERIODIC)
    assert case.run("fluid.acceleration=[1e-6, -3e-6]").stderr == ""
    assert case.summary()["permeability"] == pytest.approx((16**2 + 0.5) / 12, rel=1e-4)


def test_a_ramped_pressure_gives_the_permeability_or_the_reason(job):
    case = job("lbm", CHANNEL)
    assert (
        case.run("boundary.xmin={type='pressure', pressure='1e-5 * min(t / 300, 1)'}").stderr == ""
    )
    assert case.summary()["permeability"] == pytest.approx((12**2 + 0.5) / 12, rel=1e-3)
    case.run("--force", "boundary.xmin={type='pressure', pressure='1e-5 * sin(t / 300)'}")
    assert case.summary()["permeability"] is None
    assert "not been constant" in case.summary()["permeability_missing"]


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize(
    "drive",
    [
        ["boundary.xmin={type='pressure', pressure=1e-5}"],
        ["boundary.xmin.velocity=[1e-4, 0]"],
        [
            "boundary.xmin={type='periodic'}",
            "boundary.xmax.type=periodic",
            "fluid.acceleration=[1e-7, 0]",
        ],
    ],
    ids=["pressure", "velocity", "force"],
)
def test_an_image_has_its_own_figures_whatever_room_is_around_it(job, drive, ranks):
    case = job("lbm", CHANNEL, ranks)
    slit = np.ones((12, 120), np.uint8)
    slit[3:9] = 0
    np.save(case.deck.with_name("slit.npy"), slit)
    image = (
        f"geometry=[{{shape='image', file='{case.deck.with_name('slit.npy')}', offset=[30, 0]}}]"
    )
    sides = ["boundary.ymin.type=slip", "boundary.ymax.type=slip", "domain.cells=[170, 12]"]
    done = case.run(image, *sides, *drive, "time={steps=90000, steady=1e-3}")
    assert done.stderr == "" and "the image alone" in done.stdout
    sample = case.summary()["sample"]
    assert sample["porosity"] == 0.5
    # The entrance costs about as much as half the gap's length.
    assert sample["permeability"] == pytest.approx(0.5 * (6**2 + 0.5) / 12, rel=0.03)


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize(
    "key, is_trapped",
    [
        ("boundary.xmax.type=wall", True),
        ("geometry=[{shape='box', min=[20, 0], max=[22, 12]}]", True),
        ("boundary.xmax={type='velocity', velocity=[0.008, 0]}", True),
        ("boundary.xmax={type='velocity', velocity=[0.01, 0]}", False),
        ("geometry=[{shape='box', min=[20, 0], max=[22, 6]}]", False),
    ],
)
def test_an_inlet_needs_a_way_out(job, key, is_trapped, ranks):
    case = job("lbm", CHANNEL, ranks)
    stderr = case.run(key, "time={steps=300, steady=0.5}").stderr
    assert ("no path to or from an outlet" in stderr) == is_trapped
    assert not (is_trapped and case.summary()["steady"])


def test_lift_may_point_along_z(job):
    def rotor(cells, axis, centre, spin, *keys):
        case = job("lbm", CHANNEL)
        shape = f"shape='cylinder', axis='{axis}', center={centre}, radius=3"
        body = f"geometry=[{{name='rotor', {shape}, angular_velocity={spin}}}]"
        ends = [f"boundary.{axis}{end}.type=periodic" for end in ("min", "max")]
        scales = [
            "reference={velocity=0.01, area=12}",
            "boundary.xmin.velocity=[0.01, 0, 0]",
            "time.steps=500",
        ]
        stderr = case.run(f"domain.cells={cells}", body, *ends, *scales, *keys).stderr
        return case.summary()["bodies"]["rotor"]["cl"], stderr

    y_up = rotor([30, 30, 2], "z", [12, 15, 0], [0, 0, -0.03])
    z_up = [30, 2, 30], "y", [12, 0, 15], [0, 0.03, 0]
    assert y_up[0] > 1 and y_up[1] == ""
    assert rotor(*z_up, "reference.lift=z") == (pytest.approx(y_up[0], rel=1e-9), "")
    assert "set reference.lift" in rotor(*z_up)[1]


def test_sparse_samples_do_not_alias_the_frequency(job):
    keys = [
        "geometry=[{name='post', shape='sphere', center=[15, 4], radius=2}]",
        "average.start=1000",
        "boundary.xmin.velocity=['0.01 + 0.005 * sin(2 * pi * t / 410)', 0]",
        "time.steps=6000",
    ]
    case = job("lbm", CHANNEL)
    assert case.run(*keys, "average.every=400").stderr == ""
    assert case.summary()["bodies"]["post"]["frequency"] == pytest.approx(1 / 410, rel=0.01)
    quick = "boundary.xmin.velocity=['0.01 + 0.005 * sin(2 * pi * t / 70)', 0]"
    assert "samples a period" in case.run(*keys, quick, "--force").stderr


def test_speeds_in_a_body_count_for_nothing(job):
    pipe = "geometry=[{shape='box', min=[-1, 4], max=[31, 8], invert=true}]"
    parabola = "['0.02 * (1 - (y - 6)^2 / 4)', 0]"
    case = job("lbm", CHANNEL)
    keys = [
        f"boundary.xmin.velocity={parabola}",
        f"fluid.initial_velocity={parabola}",
        "lbm.tau=1.5",
    ]
    assert case.run(pipe, *keys, "reference.length=4").stderr == ""
    assert case.summary()["reynolds"] == pytest.approx(0.02 * 4 / 0.1, rel=0.07)


def test_a_constant_inlet_sets_the_step(job):
    case = job("lbm", CHANNEL)
    case.run("lbm.tau=", "time.steps=1")
    assert case.summary()["dt"] == pytest.approx(5, rel=1e-12)


def test_gravity_across_an_outlet_names_its_cause_and_the_advice_works(job):
    case, level = job("lbm", CHANNEL), job("lbm", CHANNEL)
    assert "hydrostatic" in case.run("fluid.acceleration=[0, -0.02]", status=2).stderr
    assert '"-0.0001 * y"' in case.run("fluid.acceleration=[0, -1e-4]").stderr
    advised = ["boundary.xmax.pressure=-0.0001 * y", "fluid.initial_pressure=-0.0001 * y"]
    assert case.run("fluid.acceleration=[0, -1e-4]", *advised, "--force").stderr == ""
    level.run()
    assert case.last()["velocity"] == pytest.approx(level.last()["velocity"], abs=2e-4)


@pytest.mark.parametrize("ranks", [1, pytest.param(4, marks=needs_mpi)])
def test_the_pressure_goes_on_into_a_body(job, ranks):
    case = job("lbm", PERIODIC, ranks)
    disc = "{shape='sphere', center=[14, 10], radius=3}"
    case.run(
        f"geometry=[{disc}, {{shape='box', min=[0, 2], max=[3, 6]}}]",
        "fluid.initial_pressure=0.01",
        "time={steps=40}",
        "average.start=0",
        *(["domain.ranks=[2, 2]"] * (ranks > 1)),
    )
    fields = case.last()
    fluid = fields["label"][0] == 0
    for name in ("pressure", "mean_pressure"):
        wanted = np.where(fluid, fields[name][0], 0)
        for ways in ([(1, 1), (1, -1), (-1, 1), (-1, -1)], [(0, 1), (0, -1), (1, 0), (-1, 0)]):
            count = sum(np.roll(fluid, way, (0, 1)).astype(int) for way in ways)
            total = sum(np.roll(fields[name][0] * fluid, way, (0, 1)) for way in ways)
            wanted = np.where(~fluid & (count > 0), total / np.maximum(count, 1), wanted)
        assert fields[name][0] == pytest.approx(wanted, abs=1e-15)
