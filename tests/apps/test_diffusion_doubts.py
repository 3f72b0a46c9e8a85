"""Offsets, pulses and coarse cells give the right answer, or a warning."""

import numpy as np
import pytest
from conftest import assert_same_bits, needs_mpi

COPPER = """
    precision = "single"
    domain = { cells = [20], spacing = 1e-4 }
    material = { conductivity = 400, capacity = 3.45e6 }
    initial.value = 293.15
    source.value = 1e5
    time.end = 2
    output.report_every = 100000
"""
SLAB = """
    domain = { cells = [20], spacing = 1e-4 }
    material = { conductivity = 2, capacity = 2e6 }
    time.end = 10
    output.report_every = 100000
"""
BLOCK = """
    domain = { cells = [12, 12, 10], spacing = 0.5 }
    material.conductivity = 200
    diffusion.mode = "steady"
    boundary.zmax = { type = "value", value = 25 }
"""


def test_single_precision_warms_in_kelvin(job):
    case = job("diffusion", COPPER)
    assert case.run().stderr == ""
    assert case.summary()["max"] - 293.15 == pytest.approx(2e5 / 3.45e6, rel=2e-4)


@pytest.mark.parametrize(
    "keys",
    [
        ["boundary.xmin={type='convection', h=2000, ambient=293.4}"],
        ["boundary.xmin={type='value', value='293.15 + 0.1 * sin(9 * t)'}"],
        ["geometry=[{shape='box', min=[0], max=[3e-4], value=293.3}]"],
        ["material.decay=1e-4", "initial.value=293.15 + 50 * x"],
        [
            "advection.velocity=[0.01]",
            "boundary={xmin={type='inflow', value=293.3}, xmax.type='outflow'}",
        ],
        ["initial.value=0", "boundary.xmax={type='value', value=293.15}"],
    ],
    ids=["film", "face", "held body", "decay", "flow", "from zero"],
)
def test_single_precision_agrees_with_double_under_an_offset(job, keys):
    single, double = job("diffusion", COPPER), job("diffusion", COPPER)
    assert single.run(*keys).stderr == ""
    double.run(*keys, "precision=double")
    for name in ("min", "max"):
        assert single.summary()[name] == pytest.approx(double.summary()[name], abs=3e-5)
    for face, entry in double.summary()["faces"].items():
        assert single.summary()["faces"][face]["flow"] == pytest.approx(entry["flow"], rel=5e-3)


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
def test_a_field_with_an_offset_restarts_bit_for_bit(job, ranks):
    keys = ["time={steps=5000, dt=3e-5}", "boundary.xmin={type='convection', h=2000, ambient=299}"]
    whole, broken = job("diffusion", COPPER), job("diffusion", COPPER, ranks)
    whole.run(*keys, "output.checkpoint_every=5000")
    broken.run(*keys, "time.steps=1536", "output.checkpoint_every=5000")
    broken.run(*keys, "time.steps=2001", "--restart")
    broken.run(*keys, "--restart")
    got, wanted = (case.last("checkpoint_*")["value_less_datum"] for case in (broken, whole))
    assert_same_bits({"value": got}, {"value": wanted})


def test_increments_that_are_still_lost_are_warned_of(job):
    """A long bar stalls short of its straight line."""
    deck = """
        precision = "single"
        domain.cells = [2000]
        material.diffusivity = 1
        initial.value = "x / 2000"
        boundary = { xmin = { type = "value", value = 0 }, xmax = { type = "value", value = 1 } }
        source.value = 2e-8
        time.steps = 200000
        output.report_every = 1000000
    """
    case = job("diffusion", deck)
    assert "too small for single precision" in case.run("time.steady=1e-3").stderr
    assert case.run("precision=double", "time.steps=50000", "--force").stderr == ""


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.parametrize(
    "key, heat",
    [
        ("boundary.xmin.flux=t < 0.01 ? 4e5 : 0", 4e3),
        ("boundary.xmin.flux=4e5 * exp(-((t - 3.3) / 0.004)^2)", 1600 * np.pi**0.5),
        ("boundary.xmin.flux=mod(t, 4) > 1.99 && mod(t, 4) < 2 ? 4e5 : 0", 1.2e4),
        ("source.value=(x > 3e-4 && x < 4e-4) * (abs(t - 7.77) < 0.002) * 1e10", 4e3),
    ],
    ids=["flash", "bell", "train", "spot"],
)
def test_the_chosen_step_follows_a_pulse(job, method, key, heat):
    case = job("diffusion", SLAB)
    done = case.run(key, f"diffusion.method={method}")
    assert done.stderr == "" and "shortened to follow" in done.stdout
    assert case.summary()["stored"] == pytest.approx(heat, rel=0.01)


def test_the_chosen_step_follows_a_pulse_in_a_held_value(job):
    keys = [
        "initial.value=293",
        "time.end=0.2",
        "boundary.xmin={type='value', value='abs(t - 0.1) < 1e-3 ? 393 : 293'}",
    ]
    chosen, fine = job("diffusion", SLAB), job("diffusion", SLAB)
    assert chosen.run(*keys).stderr == fine.run(*keys, "time.dt=4e-6").stderr == ""
    assert chosen.summary()["max"] - 293 == pytest.approx(fine.summary()["max"] - 293, rel=0.01)


def test_a_given_step_that_misses_a_pulse_is_warned_of(job):
    case = job("diffusion", SLAB)
    assert "set time.dt" in case.run("boundary.xmin.flux=t < 1e-3 ? 4e6 : 0", "time.dt=4e-3").stderr
    assert (
        case.run("--force", "boundary.xmin.flux=t < 0.998 ? 4e3 : 0", "time.dt=4e-3").stderr == ""
    )
    smooth = case.run("--force", "boundary.xmin.flux=100 * sin(t)")
    assert smooth.stderr == "" and "shortened" not in smooth.stdout


@pytest.mark.parametrize(
    "bodies, said",
    [
        ("{shape='box', min=[0,0,0], max=[3,3,0.7], source=1}", "puts in 71.4% of its power"),
        ("{shape='box', min=[-9,-9,-9], max=[3,3,1], source=1}", ""),
        ("{shape='sphere', center=[0,0,0], radius=0.8, source=1}", "of its power"),
        (
            "{shape='box', min=[0,0,0], max=[3,3,2], source=1},"
            "{shape='box', min=[0,0,1.2], max=[3,3,3]}",
            "puts in 83",
        ),
        (
            "{shape='box', min=[0,0,0], max=[6,6,2], conductivity=1},"
            "{shape='box', min=[0,0,2.1], max=[6,6,4], conductivity=2}",
            "the layer of the background between",
        ),
        (
            "{shape='box', min=[0,0,0], max=[6,6,2], conductivity=1},"
            "{shape='box', min=[0,0,2], max=[6,6,4], conductivity=2}",
            "",
        ),
        (
            "{name='coat', shape='sphere', center=[3,3,2.5], radius=2.1, conductivity=1},"
            "{shape='sphere', center=[3,3,2.5], radius=1.9, conductivity=2}",
            "the layer of 'coat'",
        ),
    ],
    ids=["chip", "on the grid", "octant", "painted over", "gap", "touching", "coating"],
)
@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
def test_what_a_staircase_gets_wrong_is_warned_of(job, bodies, said, ranks):
    case = job("diffusion", BLOCK, ranks)
    stderr = case.run(f"geometry=[{bodies}]", "diffusion.surfaces=staircase", "--check").stderr
    assert said in stderr and bool(said) == bool(stderr)
    assert case.run(f"geometry=[{bodies}]", "--check").stderr == ""
