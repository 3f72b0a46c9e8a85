"""What two fluids do. The published cases are in test_validation.py."""

import numpy as np
import pytest
from conftest import assert_same_bits, column, needs_mpi
from meshes import binary_stl, cuboid, quads, tube, with_files
from PIL import Image
from rocks import blobs, periodic

DROP = """
    domain.cells = [64, 48]
    fluid = { density = 0.1, viscosity = 0.05 }
    time.steps = 2000
    [second_fluid]
    density = 1
    viscosity = 0.05
    tension = 0.01
    initial = "12 - sqrt((x - 30)^2 + (y - 26)^2)"
"""

# With every kind of gate and wall.
DUCT = """
    domain.cells = [37, 18, 14]
    fluid = { viscosity = 0.05, gravity = [0, 0, -1e-4] }
    second_fluid = { density = 0.2, viscosity = 0.1, tension = 0.005, initial = "12 - x + sin(y)" }
    reference.velocity = 0.02
    lbm.tau = 0.65
    geometry = [
      { name = "ball", shape = "sphere", center = [14, 8, 1], radius = 4.3, contact_angle = 120 },
      { name = "post", shape = "cylinder", center = [24, 16, 0], radius = 3.4 },
    ]
    probe = [{ name = "front", at = [12, 4, 9] }]
    line = [{ name = "along", from = [0, 9, 7], to = [37, 9, 7] }]
    time.steps = 60
    output.report_every = 20
    [boundary]
    xmin = { type = "velocity", velocity = ["0.02 * min(1, t / 30)", 0, 0], fraction = "z > 5" }
    xmax.type = "pressure"
    ymin.type = "periodic"
    ymax.type = "periodic"
    zmin.type = "slip"
    zmax = { velocity = [0.01, 0, 0], contact_angle = 100 }
"""


def run(case, *arguments):
    assert case.run(*arguments).stderr == ""
    return case.summary()


def test_a_drop_has_its_volume_centroid_and_outline(job):
    case = job("lbm", DROP)
    summary = run(case)
    drop = summary["second_fluid"]
    assert drop["volume"] == pytest.approx(np.pi * 144, rel=3e-3)
    assert drop["volume"] + summary["first_fluid"]["volume"] == pytest.approx(64 * 48)
    assert drop["centroid"] == pytest.approx([30, 26], abs=0.01)
    assert summary["interface_area"] == pytest.approx(2 * np.pi * 12, rel=0.02)
    assert case.last()["fraction"].sum() == pytest.approx(drop["volume"], rel=1e-4)
    shown = np.asarray(Image.open(case.out / "slice.png").convert("RGB"))
    case.run("--force", "second_fluid.initial=y - 20")
    assert np.mean(shown != np.asarray(Image.open(case.out / "slice.png").convert("RGB"))) > 0.05
    assert (case.out / "fluids.png").exists()


@pytest.mark.parametrize(("precision", "rounding"), [("double", 2.0**-52), ("single", 2.0**-23)])
@pytest.mark.parametrize("density", [1e-4, 100])
def test_a_closed_vessel_keeps_each_volume(job, precision, rounding, density):
    case = job("lbm", DROP)
    case.run(
        f"precision={precision}",
        f"second_fluid.density={density}",
        f"second_fluid.tension={1e-3 * max(density, 0.1)}",
        "fluid.gravity=[2e-5, -1e-4]",
        "boundary.xmin.type=slip",
        "geometry=[{shape='sphere', center=[36, 6], radius=6, contact_angle=50}]",
    )
    height = column(case, "second_fluid.y")
    assert (height[-1] - height[0]) * (0.1 - density) / abs(0.1 - density) > 5
    # One rounding in each step, for each cell along the interface.
    error = 2000 * 100 * rounding
    for name in ("first_fluid.volume", "second_fluid.volume"):
        assert column(case, name) == pytest.approx(column(case, name)[0], abs=error)


def test_water_under_air_stays_at_rest(job):
    case = job("lbm", DROP)
    summary = run(
        case,
        "fluid={density=1e-3, viscosity=0.01, gravity=[0, -1e-4]}",
        "second_fluid={density=1, viscosity=1e-3, tension=1e-3, initial='24 - y'}",
        "boundary.xmax.type=slip",
        "lbm.tau=0.53",
    )
    assert summary["top_speed"] < 1e-3 * np.sqrt(1e-4 * 24)
    pressure = case.last()["pressure"][0, :, 5]
    assert pressure[0] - pressure[-1] == pytest.approx(0.999e-4 * 23.5, rel=2e-3)


def test_a_drop_swings_at_rayleigh_s_frequency(job):
    case = job("lbm", DROP)
    run(
        case,
        "domain.cells=[48, 48]",
        "fluid={density=1e-3, viscosity=0.02}",
        "second_fluid={density=1, viscosity=2e-3, tension=5e-3,"
        " initial='24 - sqrt((x / 1.05)^2 + (1.05 * y)^2)'}",
        "boundary={xmin.type='slip', ymin.type='slip'}",
        "time={end=9000}",
    )
    swing = column(case, "second_fluid.x") - column(case, "second_fluid.y")
    time = column(case, "time")
    k = np.flatnonzero(swing[1:] * swing[:-1] < 0)
    crossings = time[k] + (time[k + 1] - time[k]) * swing[k] / (swing[k] - swing[k + 1])
    assert np.pi / np.diff(crossings) == pytest.approx(np.sqrt(6 * 5e-3 / 24**3), rel=0.03)


def test_a_stream_carries_a_drop_round_unchanged(job):
    case = job("lbm", DROP)
    moving = "fluid.initial_velocity=[0.032, 0.024]", "lbm.tau=0.65"
    run(case, *periodic("xy"), *moving, "output.snapshot_every=2000")
    first, last = case.last("fields_00000000.h5")["fraction"], case.last()["fraction"]
    assert np.abs(last - first).max() < 0.1


def test_the_names_of_the_fluids_do_not_matter(job):
    one, other = job("lbm", DROP), job("lbm", DROP)
    run(one, "second_fluid.contact_angle=50", "second_fluid.initial=20.2 - x")
    run(
        other,
        "fluid.density=1",
        "second_fluid.density=0.1",
        "second_fluid.contact_angle=130",
        "second_fluid.initial=x - 20.2",
    )
    assert other.last()["fraction"] == pytest.approx(1 - one.last()["fraction"], abs=1e-6)


# In a slit of gap 24 between these, the pressure jumps by tension (cos a + cos b) / 24.
WALLS = {
    "faces": [
        "domain={cells=[48, 24], origin=[0, 4]}",
        "boundary={ymin.contact_angle=40, ymax.contact_angle=105}",
    ],
    "shapes": [
        "geometry=[{shape='box', min=[-1, -1], max=[49, 4], contact_angle=40},"
        " {shape='box', min=[-1, 28], max=[49, 33], contact_angle=105}]"
    ],
    "image": [
        "geometry=[{shape='image', file='slit.npy', labels=1, contact_angle=40},"
        " {shape='image', file='slit.npy', labels=2, contact_angle=105}]"
    ],
    "meshes": [
        "domain.cells=[48, 32, 2]",
        *periodic("z"),
        "geometry=[{shape='mesh', file='floor.stl', contact_angle=40},"
        " {shape='mesh', file='lid.stl', sheet=true, contact_angle=105}]",
    ],
}


@pytest.mark.parametrize("walls", WALLS)
def test_each_wall_has_its_own_angle(job, walls):
    lid = quads([[-1, 28, -1], [49, 28, -1], [49, 28, 3], [-1, 28, 3]])
    files = {"floor.stl": binary_stl(cuboid([50, 5, 4], -1)), "lid.stl": binary_stl(lid)}
    case = with_files(job("lbm", DROP), files)
    np.save(
        case.deck.with_name("slit.npy"), np.repeat([1, 0, 2], [4, 24, 4])[:, None].repeat(48, 1)
    )
    level = "second_fluid.initial=min(24 - x, 28 - y)"
    case.run("domain.cells=[48, 32]", level, "time.steps=5000", *WALLS[walls], cwd=case.deck.parent)
    pressure = case.last()["pressure"][0, 14]
    jump = 0.01 * np.cos(np.radians([40, 105])).sum() / 24
    assert pressure[-2] - pressure[1] == pytest.approx(jump, rel=0.06)


@pytest.mark.parametrize(
    "inlet",
    ["type='velocity', velocity=['0.02 * {}', 0]", "type='flow_rate', flow_rate='0.48 * {}'"],
)
@pytest.mark.parametrize(("name", "fraction"), [("first_fluid", 0), ("second_fluid", 1)])
def test_either_fluid_comes_in_and_both_leave(job, inlet, name, fraction):
    case = job("lbm", DROP)
    inlet = inlet.format("min(1, t / 600)")
    summary = run(
        case,
        "domain.cells=[48, 24]",
        "fluid.density=0.5",
        "reference.velocity=0.1",
        f"second_fluid.initial={(2 * fraction - 1)} * (8 - x)",
        f"boundary={{xmin={{{inlet}, fraction={fraction}}}, xmax.type='pressure'}}",
        "time={end=4000}",
        "output.report_every=10",
    )
    time, volume = column(case, "time"), column(case, f"{name}.volume")
    assert np.interp(1000, time, volume) == pytest.approx(8 * 24 + 0.48 * 700, rel=5e-3)
    assert summary["openings"]["xmin"][name]["flow_rate"] == pytest.approx(0.48, rel=1e-3)
    assert summary["openings"]["xmax"]["flow_rate"] == pytest.approx(-0.48, rel=2e-3)
    assert summary[name]["saturation"] > 0.99
    net = column(case, f"xmin.{name}.flow_rate") + column(case, f"xmax.{name}.flow_rate")
    assert np.sum(net[:-1] * np.diff(time)) == pytest.approx(volume[-1] - volume[0], rel=0.01)


def test_a_fluid_passes_the_openings_of_an_oblique_pipe(job):
    deck = """
        domain = { margin = 1.3, spacing = 1 }
        precision = "single"
        fluid.viscosity = 0.04
        lbm.tau = 0.56
        second_fluid = { density = 0.8, viscosity = 0.08, tension = 0.01 }
        geometry = [{ shape = "mesh", file = "pipe.stl", invert = true }]
        opening = [
          { name = "in", near = [0, 0, 0], type = "flow_rate", flow_rate = 3, fraction = 1 },
          { name = "out", near = [24, 12, 8], type = "pressure" },
        ]
        time.end = 3000
    """
    case = with_files(job("lbm", deck), {"pipe.stl": binary_stl(tube([0, 0, 0], [24, 12, 8], 7))})
    summary = run(case)
    filled = np.interp(500, column(case, "time"), column(case, "second_fluid.volume"))
    assert filled == pytest.approx(1500, rel=0.01)
    assert summary["openings"]["out"]["second_fluid"]["flow_rate"] == pytest.approx(-3, rel=0.02)


@pytest.mark.parametrize(("share", "enters"), [(0.8, False), (1.3, True)])
def test_oil_drains_a_throat_only_above_its_entry_pressure(job, share, enters):
    case = job("lbm", DROP)
    solid = np.zeros((32, 64), np.uint8)
    solid[:8, 16:] = solid[24:, 16:] = 1
    np.save(case.deck.with_name("throat.npy"), solid)
    pressure = share * 2 * 0.01 * np.cos(np.pi / 4) / 16
    case.run(
        "domain.cells=[64, 32]",
        "fluid.density=1",
        "second_fluid.contact_angle=135",
        "second_fluid.initial=20 - x",
        "geometry=[{shape='image', file='throat.npy'}]",
        f"boundary.xmin={{type='pressure', pressure={pressure}, fraction=1}}",
        "boundary.xmax.type=pressure",
        "time={end=12000}",
        cwd=case.deck.parent,
    )
    assert (case.last()["fraction"][0, 16, 30] > 0.5) == enters


@pytest.mark.parametrize("saturation", [0.3, 0.7])
def test_the_relative_permeabilities_of_a_core_between_two_films(job, saturation):
    deck = """
        domain.cells = [48, 2]
        fluid = { viscosity = 0.05, acceleration = [0, 1e-6] }
        second_fluid = { density = 1, viscosity = 0.15, tension = 0.01, contact_angle = 150 }
        time = { steps = 100000, steady = 1e-4 }
    """
    summary = run(job("lbm", deck), *periodic("y"), f"second_fluid.saturation={saturation}")
    film = 1 - saturation
    assert summary["steady"]
    assert summary["second_fluid"]["saturation"] == pytest.approx(saturation, abs=1e-4)
    assert summary["first_fluid"]["relative_permeability"] == pytest.approx(
        film**2 * (3 - film) / 2, abs=0.015
    )
    assert summary["second_fluid"]["relative_permeability"] == pytest.approx(
        saturation**3 + 4.5 * saturation * (1 - saturation**2), rel=0.02
    )


def rock(job, ranks=1):
    deck = """
        domain.cells = [24, 20, 18]
        fluid = { viscosity = 0.16, acceleration = [1e-5, 0, 0] }
        second_fluid = { density = 1, viscosity = 0.16, tension = 0.01, saturation = 0.4 }
        geometry = [{ shape = "image", file = "rock.npy", contact_angle = 140 }]
        time.steps = 60
        output.report_every = 20
    """
    case = job("lbm", deck + "\n".join(periodic()).replace("=periodic", '="periodic"'), ranks)
    np.save(case.deck.with_name("rock.npy"), blobs((18, 20, 24), 0.4, 2.5))
    return case


def duct(job, ranks=1):
    return job("lbm", DUCT, ranks)


@pytest.mark.parametrize("make", [duct, rock])
@pytest.mark.parametrize("precision", ["precision=single", "precision=double"])
def test_neither_the_layout_nor_a_restart_changes_a_bit(job, make, precision):
    whole, parts = make(job), make(job)
    whole.run(precision, "lbm.layout=dense")
    parts.run(precision, "lbm.layout=sparse", "time.steps=27", "output.checkpoint_every=1000")
    parts.run(precision, "lbm.layout=sparse", "--restart")
    assert_same_bits(parts.last(), whole.last())
    for name in whole.history()[-1]:
        assert column(parts, name)[-1] == pytest.approx(column(whole, name)[-1], rel=1e-9), name


@needs_mpi
@pytest.mark.parametrize("make", [duct, rock])
@pytest.mark.parametrize(("ranks", "layout"), [([2, 2, 1], "dense"), ([1, 2, 2], "sparse")])
def test_ranks_give_the_same_bits(job, make, ranks, layout):
    alone, shared = make(job), make(job, 4)
    alone.run()
    keys = f"lbm.layout={layout}", "output.checkpoint_every=1000"
    shared.run(*keys, f"domain.ranks={ranks}", "time.steps=27")
    shared.run(*keys, f"domain.ranks={ranks[::-1]}", "--restart")
    assert_same_bits(shared.last(), alone.last())
    for name in alone.history()[-1]:
        assert column(shared, name)[-1] == pytest.approx(column(alone, name)[-1], rel=1e-9), name
