"""Bodies that the fluid, gravity and contacts move."""

import numpy as np
import pytest
from conftest import column
from meshes import binary_stl, cuboid, with_files
from scipy.spatial.distance import pdist

BOX = """
    precision = "single"
    domain.cells = [32, 32, 32]
    fluid.viscosity = 0.05
    lbm.tau = 0.65
    output = { report_every = 10, pictures = false }
"""
PERIODIC = [f"boundary.{axis}{end}.type=periodic" for axis in "xyz" for end in ("min", "max")]


def run(job, bodies, *keys, files=None):
    entries = ", ".join(f"{{ name = 'b{k}', {entry} }}" for k, entry in enumerate(bodies))
    case = with_files(job("lbm", BOX + f"geometry = [{entries}]"), files or {})
    assert case.run(*keys).stderr == ""
    return case, list(case.summary()["bodies"].values())


@pytest.mark.parametrize("density", [0.5, 1, 10])
@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_a_thrown_ball_shares_its_momentum_with_the_fluid(job, density, collision):
    ball = f"shape='sphere', center=[30, 16.2, 15.7], radius=6, density={density}"
    thrown = ball + ", velocity=[0.03, 0, 0.01]"
    case, [end] = run(job, [thrown], *PERIODIC, "time.steps=1000", f"lbm.collision={collision}")
    volume = 4 / 3 * np.pi * 6**3
    in_fluid = np.array(case.summary()["mean_velocity"]) * 32**3
    # That mean includes the fluid in the ball.
    momentum = in_fluid + (density - 1) * volume * np.array(end["velocity"])
    assert momentum / (density * volume) == pytest.approx([0.03, 0, 0.01], abs=2e-4)
    assert 0 < end["velocity"][0] < 0.015


def test_a_disc_of_any_density_starts_to_fall_with_the_same_added_mass(job):
    thin = "fluid.viscosity=1e-4", "lbm.tau=0.5003", "lbm.collision=cumulant"
    fall = "domain.cells=[300, 300]", "fluid.gravity=[0, -5e-6]", "time.steps=2000"
    added = []
    for density in (0.5, 2, 10):
        disc = f"shape='sphere', center=[150, 150], radius=15, density={density}"
        case, _ = run(job, [disc], *thin, *fall)
        rate = np.polyfit(column(case, "time"), column(case, "b0.uy"), 1)[0]
        added.append(-5e-6 * (density - 1) / rate - density)
    assert np.ptp(added) < 0.02
    # In an ideal fluid it is 1. A boundary layer that the grid misses is up to a cell thick.
    assert 1 < added[0] < 2 * (16 / 15) ** 2 - 1


def test_a_ball_in_a_shear_flow_turns_at_half_its_rate(job):
    ball = "shape='sphere', center=[16, 16, 24], radius=5, density=0.5"
    shear = "boundary.zmin.velocity=[-0.024, 0, 0]", "boundary.zmax.velocity=[0.024, 0, 0]"
    start = "fluid.initial_velocity=['0.001 * (z - 24)', 0, 0]"
    thick = "fluid.viscosity=0.2", "lbm.tau=1.1", "domain.cells=[32, 32, 48]"
    _, [end] = run(job, [ball], *PERIODIC[:4], *shear, start, *thick, "time.steps=800")
    assert end["angular_velocity"] == pytest.approx([0, 0.0005, 0], abs=1e-5)


def test_a_light_body_of_any_shape_comes_to_rest_under_the_lid(job):
    plank = (
        "shape='mesh', file='plank.stl', rotate=[25, 10, 0], translate=[16, 16, 22], density=0.5"
    )
    files = {"plank.stl": binary_stl(cuboid([14, 12, 5], [-7, -6, -2.5]))}
    case, [end] = run(job, [plank], "fluid.gravity=[0, 0, -3e-3]", "time.steps=3000", files=files)
    # The last of a film takes for ever to be squeezed out.
    assert 28.8 < end["position"][2] < 29.55 and end["overlap"] < 0.5
    assert np.ptp(case.last("surfaces_*.h5")["points"][:, 2]) < 6


@pytest.mark.parametrize("floor", ["", ", motion.translate=[0, 0, 0]", ", density=10"])
@pytest.mark.parametrize(
    "falling",
    [
        "shape='sphere', center=[16, 16, 15], radius=4",
        "shape='box', min=[12, 12, 11], max=[20, 20, 19]",
    ],
)
def test_a_body_lands_on_another(job, floor, falling):
    bodies = [f"shape='box', min=[5, 5, 0], max=[27, 27, 7]{floor}", falling + ", density=5"]
    _, [_, end] = run(job, bodies, "fluid.gravity=[0, 0, -3e-4]", "time.steps=1800")
    assert end["position"][:2] == pytest.approx([16, 16], abs=0.01) and end["overlap"] < 0.5
    # Between two flat faces, Stefan's law leaves a film of 0.2, which the markers' smear doubles.
    assert 10.95 < end["position"][2] < (11.5 if "box" in falling else 11.15)


def test_a_piston_pushes_a_ball_along(job):
    piston = "shape='box', min=[2, 10, 10], max=[6, 22, 22], motion.translate=['0.03 * t', 0, 0]"
    ball = "shape='sphere', center=[11, 16, 16], radius=4, density=10"
    _, [_, end] = run(job, [piston, ball], *PERIODIC, "time.steps=1000")
    assert 39.9 < end["position"][0] < 42


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_balls_of_a_list_settle_into_a_heap(job, dimensions):
    grid = np.stack(np.meshgrid(*[[5, 16, 27]] * dimensions), axis=-1).reshape(-1, dimensions)
    random = np.random.default_rng(1)
    radii = random.uniform(3.5, 4.2, len(grid))
    rows = np.column_stack([grid + random.uniform(-0.7, 0.7, grid.shape), radii])
    text = ",".join("xyz"[:dimensions]) + ",r\n" + "\n".join(",".join(map(str, r)) for r in rows)
    case, [heap] = run(
        job,
        ["shape='spheres', file='balls.csv', density=4"],
        *PERIODIC[:2],
        f"domain.cells={[32] * dimensions}",
        f"fluid.gravity={[0, -2e-4, 0][:dimensions]}",
        "time.steps=2500",
        files={"balls.csv": text.encode()},
    )
    places = np.array(heap["balls"]["position"])
    assert heap["position"] == pytest.approx(places.mean(axis=0))
    assert heap["position"][1] < 13
    assert np.all(places[:, 1:] > radii[:, None] - 0.05)
    across = pdist(places[:, :1]) % 32
    apart = np.hypot(np.minimum(across, 32 - across), pdist(places[:, 1:]))
    touching = pdist(radii[:, None], lambda a, b: a[0] + b[0])
    assert -0.05 < np.min(apart - touching) < 0.01 and heap["overlap"] < 0.3
    filled = np.sum(radii**dimensions) * np.pi * (4 / 3 if dimensions == 3 else 1)
    assert np.count_nonzero(case.last()["label"]) == pytest.approx(filled, rel=0.03)


def test_a_ball_that_leaves_by_an_outlet_is_warned_of(job):
    deck = (
        BOX + "geometry = [{ shape = 'sphere', center = [16, 16, 22], radius = 4, density = 0.5 }]"
    )
    stream = "boundary.zmin={type='velocity', velocity=[0, 0, 0.05]}", "boundary.zmax.type=pressure"
    case = job("lbm", deck)
    assert "has left the domain along z" in case.run(*stream, "time.steps=900").stderr
    assert case.summary()["bodies"]["body1"]["position"][2] > 36


def test_balls_that_overlap_are_refused_and_coarse_ones_warned_of(job):
    deck = BOX + "time.steps = 1\ngeometry = [{ shape = 'spheres', file = 'b.csv', density = 2 }]"
    case = with_files(job("lbm", deck), {"b.csv": b"x,y,z\n10,10,10\n16,10,10\n"})
    assert "number 1 overlaps another" in case.run("geometry.0.radius=4", status=2).stderr
    assert "is under 6 cells across" in case.run("geometry.0.radius=2").stderr


def test_a_ball_that_starts_in_a_wall_is_warned_of(job):
    deck = BOX + "geometry = [{ shape = 'sphere', center = [16, 16, 3], radius = 5, density = 2 }]"
    assert "2 cells deep in a wall" in job("lbm", deck).run("time.steps=10").stderr
    buried = job("lbm", deck).run("time.steps=10", "geometry.0.center=[16, 16, -2]", status=2)
    assert "starts in a wall or a body at rest around (16, 16, -2)" in buried.stderr
