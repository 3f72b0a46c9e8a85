"""Bodies that follow formulas of time."""

import re

import numpy as np
import pytest
from conftest import assert_same_bits, column, needs_mpi
from meshes import binary_stl, cuboid, quads, with_files

TOWED = """
    domain.cells = [120, 40]
    fluid.viscosity = 0.1
    lbm.tau = 0.8
    reference = { velocity = 0.02, length = 16, direction = "x" }
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    geometry = [{ name = "disc", shape = "sphere", center = [30, 20], radius = 8 }]
    average = { start = 6000, every = 7, fields = false }
    time.steps = 8000
"""
SLIDING = "boundary.ymin.velocity=[-0.02, 0]", "boundary.ymax.velocity=[-0.02, 0]"

# A paddle through a periodic face and a slip face, and free bodies on a post and on the floor.
BUSY = """
    domain.cells = [30, 26, 24]
    fluid = { viscosity = 0.03, gravity = [0, 0, -4e-4], acceleration = [1e-5, 0, 0] }
    lbm.tau = 0.59
    boundary = { xmin.type = "periodic", xmax.type = "periodic", ymax.type = "slip" }
    probe = [{ name = "p", at = [10, 10, 10] }]
    average = { start = 20, every = 5 }
    output.report_every = 10
    time.steps = 120

    [[geometry]]
    name = "paddle"
    shape = "box"
    min = [25, 15, 8]
    max = [27, 28, 18]
    motion = { translate = ["0.05 * t", 0, "sin(t / 40)"], rotate = "0.2 * t", axis = "y" }

    [[geometry]]
    name = "post"
    shape = "cylinder"
    center = [15, 7, 0]
    radius = 3
    length = 12

    [[geometry]]
    name = "ball"
    shape = "sphere"
    center = [15.5, 7.2, 9.99]
    radius = 4
    density = 3

    [[geometry]]
    name = "brick"
    shape = "box"
    min = [3, 3, 0]
    max = [9, 10, 5]
    density = 2
    angular_velocity = [0.004, 0, 0]
"""
SOLVERS = [(), ("lbm.collision=cumulant", "precision=single"), ("lbm.layout=sparse",)]


def body(case, name):
    return case.summary()["bodies"][name]


@pytest.mark.parametrize(("height", "error"), [(20, 0.01), (10.3, 0.025)])
def test_a_towed_disc_feels_a_smooth_force_as_if_the_walls_slid(job, height, error):
    towed, held, resting = (job("lbm", TOWED) for _ in range(3))
    place = f"geometry.0.center=[30, {height}]"
    assert towed.run(place, "geometry.0.motion.translate=['0.02 * t', 0]").stderr == ""
    held.run(place, "geometry.0.motion.translate=[0, 0]", *SLIDING)
    resting.run(place, *SLIDING)
    disc = body(towed, "disc")
    assert disc["cd_mean"] == pytest.approx(body(held, "disc")["cd_mean"], rel=0.01)
    assert disc["cd_mean"] == pytest.approx(body(resting, "disc")["cd_mean"], rel=error)
    assert disc["cd_max"] - disc["cd_min"] < -0.01 * disc["cd_mean"]
    assert disc["position"] == pytest.approx([190, height])
    assert disc["velocity"] == pytest.approx([0.02, 0]) and disc["peak_speed"] == pytest.approx(
        0.02
    )
    assert disc["power_mean"] == pytest.approx(-disc["cd_mean"] * 0.02**3 * 8, rel=1e-4)
    y, x = np.mgrid[:40, :120] + 0.5
    assert np.array_equal(towed.last()["label"][0], np.hypot(x - 70, y - height) <= 8)


def test_a_turning_cylinder_has_couette_s_torque(job):
    case = job(
        "lbm",
        """
        domain.cells = [64, 64]
        fluid.viscosity = 0.2
        lbm.tau = 1.1
        time.steps = 2500
        geometry = [
          { name = "inner", shape = "sphere", center = [32.2, 31.9], radius = 14 },
          { shape = "sphere", center = [32.2, 31.9], radius = 30, invert = true },
        ]
        """,
    )
    assert case.run("geometry.0.motion.rotate=0.1 * t").stderr == ""
    omega = np.radians(0.1)
    torque = -4 * np.pi * 0.2 * omega / (14**-2 - 30**-2)
    inner = body(case, "inner")
    assert inner["torque"][2] == pytest.approx(torque, rel=0.015)
    assert inner["power"] == pytest.approx(-torque * omega, rel=0.015)
    assert inner["angular_velocity"] == pytest.approx([0, 0, omega])


def test_a_body_in_a_fluid_that_moves_with_it_feels_only_what_accelerates_both(job):
    case = job("lbm", TOWED)
    case.run(
        "boundary.ymin.type=periodic",
        "boundary.ymax.type=periodic",
        "fluid.acceleration=[1e-5, 0]",
        "geometry.0.motion.translate=['5e-6 * t^2', 0]",
        "time.steps=1000",
        "average.start=0",
    )
    # The acceleration acts on the fluid alone, so its pressure is even.
    assert abs(body(case, "disc")["force"][0]) < 0.01 * 1e-5 * np.pi * 64


@pytest.mark.parametrize("solver", SOLVERS[:2])
def test_a_closed_vessel_keeps_its_mass(job, solver):
    case = job("lbm", BUSY)
    case.run(*solver, "geometry.1.center=[15, 7, -5]", "lbm.walls=staircase")
    fields = case.last()
    pressure = fields["pressure"][fields["label"] != 2].astype(float)
    assert abs(pressure.mean()) < (1e-5 if solver else 1e-12) * pressure.std()


def test_a_paddle_is_the_same_as_a_box_a_mesh_a_sliver_or_a_sheet(job):
    deck = """
        domain = { cells = [40, 40, 20], origin = [-20, -20, -10] }
        fluid.viscosity = 0.05
        lbm.tau = 0.65
        time.steps = 300
        average = { start = 200, fields = false }
    """
    sheet = quads([[-12, 0.1, -5], [12, 0.1, -5], [12, 0.1, 5], [-12, 0.1, 5]])
    files = {"thick.stl": cuboid([24, 3.2, 10], [-12, -1.6, -5]), "sheet.stl": sheet}
    files["thin.stl"] = cuboid([24, 0.2, 10], [-12, -0.1, -5])

    def torque(shape):
        case = with_files(job("lbm", deck), {k: binary_stl(v) for k, v in files.items()})
        entry = f"geometry=[{{name='paddle', motion.rotate='0.15 * t', {shape}}}]"
        case.deck.write_text(deck + entry)
        assert case.run().stderr == ""
        return body(case, "paddle")["power_mean"]

    thick = torque("shape='box', min=[-12, -1.6, -5], max=[12, 1.6, 5]")
    assert torque("shape='mesh', file='thick.stl'") == pytest.approx(thick, rel=0.01)
    thin = torque("shape='box', min=[-12, -0.1, -5], max=[12, 0.1, 5]")
    assert 0.7 * thick < thin < thick
    assert torque("shape='mesh', file='thin.stl'") == pytest.approx(thin, rel=0.01)
    assert torque("shape='mesh', file='sheet.stl', sheet=true") == pytest.approx(thin, rel=0.01)


@pytest.mark.parametrize("thickness", [0.2, 3])
def test_a_blade_s_force_follows_its_width_within_a_cell(job, thickness):
    def drag(width):
        case = job("lbm", TOWED)
        low, high = [30, 20 - width / 2], [30 + thickness, 20 + width / 2]
        blade = (
            f"name='blade', shape='box', min={low}, max={high}, motion.translate=['0.02 * t', 0]"
        )
        case.deck.write_text(re.sub(r"geometry = .*", f"geometry = [{{{blade}}}]", TOWED))
        case.run("time.steps=2500", "average.start=2000")
        return -body(case, "blade")["cd_mean"]

    # The same ten lines of cells meet the first four, and twelve the last.
    gains = np.diff([drag(width) for width in (9.2, 9.7, 10.2, 10.7, 11.2)])
    assert gains == pytest.approx(gains.mean(), rel=0.35)


def test_turns_come_in_their_order_about_the_pivot(job):
    case = job(
        "lbm",
        """
        domain = { cells = [30, 30, 30], origin = -15 }
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        time.steps = 400
        [[geometry]]
        name = "arm"
        shape = "box"
        min = [0, 4, -1]
        max = [2, 10, 3]
        pivot = [0, 0, 0]
        motion = { rotate = ["90 * t / 400", 0, "90 * t / 400"], translate = [0, 0, "-t / 200"] }
        """,
    )
    case.run()
    z, y, x = np.mgrid[:30, :30, :30] - 14.5
    # A quarter turn about x and one about z take (x, y, z) to (z, x, y).
    wanted = (abs(y - 1) < 1) & (abs(z + 2 - 7) < 3) & (abs(x - 1) < 2)
    assert np.array_equal(case.last()["label"], wanted)
    arm = body(case, "arm")
    assert arm["position"] == pytest.approx([0, 0, -2])
    spin = np.array([0, 1, 1]) * np.pi / 800
    assert arm["angular_velocity"] == pytest.approx(spin, abs=1e-7)
    surface = case.last("surfaces_*.h5")
    assert surface["points"].min(axis=0) == pytest.approx([-1, 0, 2], abs=0.05)
    assert surface["points"].max(axis=0) == pytest.approx([3, 2, 8], abs=0.05)
    moving = np.cross(spin, surface["points"] - [0, 0, -2]) + [0, 0, -0.005]
    assert surface["velocity"] == pytest.approx(moving, abs=1e-5)


def test_a_constant_speed_sets_the_step_and_one_that_changes_does_not(job):
    deck = TOWED.replace("lbm.tau = 0.8", "").replace("velocity = 0.02, ", "")
    case = job("lbm", deck)
    case.run("geometry.0.motion.rotate=t / 8 * 180 / pi", "time.steps=1", "average.start=0")
    assert case.summary()["dt"] == pytest.approx(0.05)
    changing = case.run("--force", "geometry.0.motion.rotate=sin(t)", status=2)
    assert "reference.velocity is missing" in changing.stderr


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_restart_gives_the_same_bits(job, solver):
    whole, parts = job("lbm", BUSY), job("lbm", BUSY)
    assert whole.run(*solver).stderr == ""
    assert min(body(whole, name)["overlap"] for name in ("ball", "brick")) > 0
    parts.run(*solver, "time.steps=61", "output.checkpoint_every=1000")
    parts.run(*solver, "--restart")
    assert_same_bits(parts.last(), whole.last())
    assert parts.summary()["bodies"] == whole.summary()["bodies"]
    assert parts.history()[-1] == whole.history()[-1]


def test_the_sparse_layout_changes_no_bit(job):
    dense, sparse = job("lbm", BUSY), job("lbm", BUSY)
    dense.run()
    sparse.run("lbm.layout=sparse")
    assert_same_bits(sparse.last(), dense.last())


@needs_mpi
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("ranks", [[2, 1, 2], [1, 3, 1]])
def test_ranks_change_no_bit(job, solver, ranks):
    alone, shared = job("lbm", BUSY), job("lbm", BUSY, ranks=np.prod(ranks))
    alone.run(*solver)
    shared.run(*solver, f"domain.ranks={ranks}", "time.steps=33", "output.checkpoint_every=1000")
    shared.run(*solver, f"domain.ranks={ranks}", "--restart")
    assert_same_bits(shared.last(), alone.last())
    assert_same_bits(shared.last("surfaces_*.h5"), alone.last("surfaces_*.h5"))
    assert column(shared, "brick.z")[-1] == column(alone, "brick.z")[-1]


@pytest.mark.parametrize(
    ("shape", "warns"),
    [
        ("shape='sphere', center=[30, 20], radius=8", False),
        ("shape='sphere', center=[60, 20], radius=19, invert=true", False),
        ("shape='sphere', center=[30, 20], radius=8, pivot=[35, 20]", True),
        ("shape='box', min=[22, 12], max=[38, 28]", True),
    ],
)
def test_a_sliding_surface_that_is_not_round_is_warned_of(job, shape, warns):
    entry = f"geometry = [{{ {shape}, angular_velocity = 0.001 }}]\n"
    case = job("lbm", "domain.cells = [120, 40]\nfluid.viscosity = 0.1\ntime.steps = 1\n" + entry)
    stderr = case.run().stderr
    assert "give motion.rotate instead" in stderr if warns else stderr == ""


def test_a_path_through_a_wall_is_warned_of(job):
    case = job("lbm", TOWED)
    done = case.run("geometry.0.motion.translate=[0, '0.02 * t']", "--check")
    assert "takes 'disc' through a face or a body at rest by t = 6" in done.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["motion.translate=['x', 0]"], "may depend on t alone"),
        (["motion.translate=['sqrt(1 - t)', 0]"], "geometry.0.motion.translate"),
        (["motion.translate=[0, 100]"], "lies outside the domain"),
        (["motion.rotate=['t', 0, 0]"], "must be one formula, or in 3D one for each axis"),
        (["motion.rotate=t", "angular_velocity=1"], "this one has a motion; keep one"),
        (["motion.rotate=t", "density=2"], "frees a body that has a motion"),
        (["motion.rotate=t", "invert=true"], "is for bodies at rest"),
        (["motion.rotate=t", "radius=0.01"], "too small for the grid to see"),
        (["density=0.1"], "too light to stay stable"),
        (["density=2", "pivot=[0, 0]"], "turns about its centre of mass"),
    ],
)
def test_refusals(job, keys, message):
    case = job("lbm", TOWED)
    assert message in case.run(*(f"geometry.0.{key}" for key in keys), status=2).stderr


def test_half_precision_and_idle_gravity_are_refused(job):
    case = job("lbm", TOWED)
    done = case.run("geometry.0.density=2", "precision=half", status=2)
    assert "too coarse for moving bodies" in done.stderr
    assert "has no effect" in case.run("fluid.gravity=[0, -1]", status=2).stderr
