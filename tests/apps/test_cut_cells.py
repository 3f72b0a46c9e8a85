"""Shapes and meshes cut the cells, so layers, volumes and areas are the true ones."""

import math
import shutil

import numpy as np
import pytest
from conftest import ROOT, assert_same_bits, column, needs_mpi

STACK = """
    domain = { cells = [3, 4, 10], spacing = [1, 0.7, 0.5] }
    material.conductivity = 200
    diffusion.mode = "steady"
    boundary = { zmin.flux = 1, zmax = { type = "value", value = 0 } }
"""
BALL = """
    domain = { cells = [14, 13, 12], spacing = 0.1 }
    material = { conductivity = 1, capacity = 1 }
    output.report_every = 1
    [[geometry]]
    name = "ball"
    shape = "sphere"
    center = [0.71, 0.63, 0.58]
    radius = 0.43
    initial = 1
"""


def layers(*entries):
    boxes = (
        f"{{shape='box', min=[-1, -1, {low}], max=[9, 9, {high}], conductivity={conductivity}}}"
        for low, high, conductivity in entries
    )
    return f"geometry=[{', '.join(boxes)}]"


@pytest.mark.parametrize(
    "entries",
    [
        [(1.2, 1.21, 0.3)],
        [(0.98, 1.03, 0.3)],
        [(1.24, 1.26, 5e4)],
        [(0, 0.7, 150), (0.7, 0.75, 3)],
        [(2.02, 2.1, 1), (2.1, 2.13, 400), (2.13, 2.3, 0.2), (2.3, 2.31, 150), (2.4, 2.77, 199)],
    ],
)
def test_layers_thinner_than_a_cell_add_up_exactly(job, entries):
    case = job("diffusion", STACK)
    probe = "probe=[{name='low', at=[1, 1, 0]}]"
    assert case.run(layers(*entries), probe).stderr == ""
    resistance = 5 / 200 + sum((high - low) * (1 / k - 1 / 200) for low, high, k in entries)
    summary = case.summary()
    assert summary["probes"]["low"]["value"] == pytest.approx(resistance, rel=1e-6)
    low, high, conductivity = entries[-1]
    last = summary["bodies"][f"body{len(entries)}"]
    assert last["volume"] == pytest.approx(8.4 * (high - low), rel=1e-12)
    assert last["area"] == pytest.approx(2 * 8.4, rel=1e-12)
    assert last["min"] == pytest.approx((5 - high) / 200, rel=1e-6)
    assert last["max"] - last["min"] == pytest.approx((high - low) / conductivity, rel=1e-3)

    case.run(layers(*entries), "--force", "boundary=", "diffusion={mode='effective', axes=['x']}")
    along = 200 + sum((high - low) * (k - 200) for low, high, k in entries) / 5
    assert case.summary()["effective"]["x"]["conductivity"] == pytest.approx(along, rel=1e-6)


@pytest.mark.parametrize("coat, thickness", [(0, 1e-4), (1e-4, 1e-4), (100, 2e-3), (3e-3, 3e-3)])
def test_a_thin_coat_on_wires_has_its_effect(job, coat, thickness):
    core, outer = 0.2537, 0.2537 + thickness
    wires = f"""
        domain = {{ cells = [64, 64], spacing = 0.015625 }}
        material.conductivity = 1
        diffusion = {{ mode = "effective", axes = ["x"] }}
        geometry = [
          {{ shape = "sphere", center = [0.5, 0.5], radius = {outer}, conductivity = {coat} }},
          {{ shape = "sphere", center = [0.5, 0.5], radius = {core} }},
        ]
    """
    case = job("diffusion", wires)
    assert case.run().stderr == ""
    # A coated wire conducts like a plain one (Hashin), and Rayleigh has their square array.
    share = (core / outer) ** 2 * (1 - coat) / (1 + coat)
    plain = coat * (1 + share) / (1 - share)
    contrast, fraction = (plain - 1) / (plain + 1), math.pi * outer**2
    wanted = 1 + 2 * fraction / (1 / contrast - fraction - 0.305827 * contrast * fraction**4)
    assert case.summary()["effective"]["x"]["conductivity"] == pytest.approx(wanted, rel=5e-3)


@pytest.mark.parametrize("conductivity", [0, 1e-3, 10, 1e6])
def test_the_iterations_stay_flat(job, conductivity):
    counts = []
    for cells in (16, 64):
        case = job("diffusion", (ROOT / "inputs/validation/sphere_conduction.toml").read_text())
        grid = f"domain={{cells={[cells] * 3}, spacing={1 / cells}}}"
        case.run(grid, f"geometry.0.conductivity={conductivity}", "output.snapshots=false")
        counts.append(case.summary()["effective"]["x"]["iterations"])
    assert counts[1] <= min(counts[0] + 4, 25)


def test_a_body_like_its_background_changes_nothing(job):
    case = job("diffusion", BALL)
    held = "{type='value', value='x + 2 * y - z'}"
    faces = [f"boundary.{axis}{end}={held}" for axis in "xyz" for end in ("min", "max")]
    case.run("diffusion.mode=steady", *faces)
    z, y, x = (np.indices((12, 13, 14)) + 0.5) / 10
    assert case.last()["value"] == pytest.approx(x + 2 * y - z, abs=2e-3)
    assert case.summary()["bodies"]["ball"]["mean"] == pytest.approx(1.39, abs=1e-3)


@pytest.mark.parametrize("precision, loss", [("double", 1e-13), ("single", 1e-5)])
@pytest.mark.parametrize("keys", ["conductivity=1", "conductivity=0.01", "capacity=30"])
def test_the_staircase_s_longest_step_stays_stable_and_conserves(job, keys, precision, loss):
    case = job("diffusion", BALL + keys)
    case.run(f"time={{dt={0.01 / 6}, steps=1500}}", f"precision={precision}")
    stored = column(case, "stored")
    capacity = 30 if "capacity" in keys else 1
    assert stored[0] == pytest.approx(capacity * 4 / 3 * math.pi * 0.43**3, rel=1e-3)
    assert stored == pytest.approx(stored[0], rel=loss)
    assert column(case, "min").min() > -1e-7 and column(case, "max").max() < 1 + 1e-6


def test_the_chosen_step_is_the_staircase_s_and_agrees_with_implicit_steps(job):
    cases = {}
    for key in ("surfaces=curved", "surfaces=staircase", "method=implicit"):
        cases[key] = job("diffusion", BALL + "conductivity = 0.1")
        cases[key].run("time.end=0.3", f"diffusion.{key}")
    curved, staircase, implicit = cases.values()
    assert curved.summary()["dt"] == staircase.summary()["dt"]
    assert curved.last()["value"] == pytest.approx(implicit.last()["value"], abs=2e-3)


def test_explicit_steps_come_to_the_steady_state_of_a_solve(job):
    keys = ["boundary.xmin={type='value', value=2}", "boundary.ymax={type='value', value=0}"]
    stepped, solved = (job("diffusion", BALL + "conductivity = 0.5") for _ in range(2))
    stepped.run(*keys, "time.end=12", "output.report_every=1000")
    solved.run(*keys, "diffusion={mode='steady', tolerance=1e-11}")
    assert stepped.last()["value"] == pytest.approx(solved.last()["value"], abs=1e-7)


@pytest.mark.parametrize("ranks", [1, pytest.param(4, marks=needs_mpi)])
@pytest.mark.parametrize(
    "keys",
    [
        ["precision=single", "initial.value=293", "geometry.0.initial=294"],
        ["diffusion.method=implicit"],
        ["geometry.0.melting={range=[0.5, 0.6], latent_heat=1}", "material.conductivity=1 + u"],
    ],
)
def test_a_restart_goes_on_with_every_piece(job, keys, ranks):
    deck = BALL + "conductivity = 0.3"
    unbroken, broken = job("diffusion", deck), job("diffusion", deck, ranks)
    unbroken.run(*keys, "time.steps=20")
    broken.run(*keys, "time.steps=7", "output.checkpoint_every=5")
    broken.ranks = 1
    broken.run(*keys, "time.steps=20", "--restart")
    if ranks > 1 and "diffusion.method=implicit" in keys:
        assert broken.last()["value"] == pytest.approx(unbroken.last()["value"], abs=1e-7)
    else:
        assert_same_bits(broken.last(), unbroken.last())
    moved = broken.run(*keys, "time.steps=30", "geometry.0.radius=0.4301", "--restart", status=2)
    assert "geometry differs" in moved.stderr


def test_a_checkpoint_of_release_0_1_goes_on_as_a_staircase(job):
    stem = ROOT / "tests/apps/released/format_1/diffusion_ball"
    unbroken, resumed = (job("diffusion", stem.with_suffix(".toml").read_text()) for _ in range(2))
    unbroken.run("diffusion.surfaces=staircase")
    stored = shutil.copy(stem.with_suffix(".h5"), resumed.deck.parent)
    resumed.run("--restart", stored, "time.steps=15", "output.checkpoint_every=5")
    resumed.run("--restart")
    assert resumed.last()["value"] == pytest.approx(unbroken.last()["value"], abs=1e-12)


def test_too_many_layers_in_a_cell_are_warned_of(job):
    entries = [(1.01 + 0.03 * k, 4.9 - 0.2 * k, 1 + k) for k in range(14)]
    assert "more surfaces meet" in job("diffusion", STACK).run(layers(*entries)).stderr
