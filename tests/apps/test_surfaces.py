"""Loads on surfaces, and what else a snapshot can hold."""

import h5py
import numpy as np
import pytest
from conftest import assert_same_bits

PERIODIC = "".join(
    f"boundary.{a}{end}.type = 'periodic'\n" for a in "xyz" for end in ("min", "max")
)
PIPE = """
    domain = { cells = [2, 20, 20], spacing = 0.5, origin = [0, -5.1, -4.9] }
    fluid = { density = 3, viscosity = 0.1, acceleration = [1e-3, 0, 0] }
    reference.velocity = 0.04
    lbm.tau = 0.8
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    time.end = 400
    [[geometry]]
    name = "wall"
    shape = "cylinder"
    center = [0, 0, 0]
    axis = "x"
    radius = 4
    invert = true
"""


def test_a_pipe_s_surface_has_its_shape_and_its_shear_stress(job):
    case = job("lbm", PIPE)
    assert case.run().stderr == ""
    surface, wall = case.last("surfaces_*.h5"), case.summary()["bodies"]["wall"]
    shear = 3 * 1e-3 * 4 / 2
    assert np.hypot(*surface["points"].T[1:]) == pytest.approx(4, rel=0.005)
    assert surface["wall_shear_stress"] / shear == pytest.approx(
        np.tile([1, 0, 0], (len(surface["points"]), 1)), abs=0.03
    )
    assert wall["area"] == pytest.approx(8 * np.pi, rel=0.01)
    assert wall["friction_force"][0] == pytest.approx(shear * 8 * np.pi, rel=0.02)
    assert 0 < surface["y_plus"].min() < surface["y_plus"].max() < 0.5 * (shear / 3) ** 0.5 / 0.1
    corners = surface["points"][surface["quads"]]
    facing = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    assert np.all(np.sum(facing * corners[:, 0], axis=1) < 0)


def test_the_shear_stress_converges_everywhere(job):
    def error(cells):
        case = job("lbm", PIPE)
        case.run(f"domain.cells=[2, {cells}, {cells}]", f"domain.spacing={10 / cells}")
        return np.sqrt(np.mean((case.last("surfaces_*.h5")["shear_stress"] / 6e-3 - 1) ** 2))

    assert error(40) < error(20) / 1.8 < 0.01


def test_a_third_of_a_sphere_s_creeping_drag_is_pressure(job):
    deck = f"""
        domain = {{ cells = [36, 36, 36], origin = -18.2 }}
        fluid = {{ viscosity = 0.3, acceleration = [1e-7, 0, 0] }}
        reference.velocity = 1e-4
        lbm.tau = 1.4
        geometry = [{{ name = "ball", shape = "sphere", center = [0, 0, 0], radius = 6 }}]
        time.steps = 1000
        {PERIODIC}
    """
    case = job("lbm", deck)
    case.run()
    ball, surface = case.summary()["bodies"]["ball"], case.last("surfaces_*.h5")
    assert np.add(ball["pressure_force"], ball["friction_force"]) == pytest.approx(ball["force"])
    assert ball["pressure_force"][0] / ball["force"][0] == pytest.approx(1 / 3, rel=0.1)
    assert np.corrcoef(surface["pressure"], surface["points"][:, 0])[0, 1] < -0.99
    assert surface["cp"] == pytest.approx(surface["pressure"] / (0.5 * 1e-8), rel=1e-5)


@pytest.mark.parametrize(("bias", "index"), [(0, 0.5), (0.5, 0.1517), (1.5, 0)])
def test_a_slow_swing_has_its_means_and_its_oscillatory_shear_index(job, bias, index):
    """The flow follows the force, so the mean of |bias + sin| gives the index."""
    case = job("lbm", PIPE)
    force = f"fluid.acceleration=['1e-4 * ({bias} + sin(2 * pi * t / 4000))', 0, 0]"
    case.run(force, "time.end=4400", "average={start=400, reynolds_stress=true}")
    wall, surface = case.summary()["bodies"]["wall"], case.last("surfaces_*.h5")
    assert wall["oscillatory_shear_index"] == pytest.approx(index, abs=0.003)
    assert surface["oscillatory_shear_index"] == pytest.approx(index, abs=0.003)
    assert surface["mean_wall_shear_stress"][:, 0] == pytest.approx(6e-4 * bias, abs=3e-5)
    stress = case.last()["reynolds_stress"]
    assert stress[..., 0].max() == pytest.approx((1e-4 * 16 / 0.4) ** 2 / 2, rel=0.03)
    assert abs(stress[..., 1:]).max() < 1e-3 * stress.max()


def test_walls_that_are_too_coarse_are_warned_of(job):
    fast = "fluid.viscosity=1e-5", "lbm={collision='cumulant', smagorinsky=0.15}", "time.steps=200"
    assert "mean y+" in job("lbm").run(*fast).stderr
    without = job("lbm")
    assert without.run(*fast, "output.surfaces=false").stderr == ""
    assert not without.files("surfaces*")


def test_the_q_criterion_of_a_linear_flow(job):
    case = job("lbm")
    slopes = np.array([[1, 2, -3], [-4, 2, 1], [3, 5, -3]]) / 100
    velocity = [f"{a} * x + {b} * y + {c} * z" for a, b, c in slopes]
    case.run(f"fluid.initial_velocity={velocity}", "time.steps=0", "output.q_criterion=true")
    fields = case.last()
    wanted = (np.sum((slopes - slopes.T) ** 2) - np.sum((slopes + slopes.T) ** 2)) / 8
    assert fields["q_criterion"][1:-1, 1:-1, 14:-1] == pytest.approx(wanted, rel=1e-8)


@pytest.mark.parametrize("app", ["lbm", "diffusion"])
def test_a_snapshot_can_be_a_plane_of_a_box(job, app):
    whole, cut = job(app), job(app)
    whole.run()
    with h5py.File(whole.files("fields_*.h5")[-1]) as file:
        spacing = file.attrs["spacing"]
    low, high = ((spacing * cells).tolist() for cells in ([2, 3.4, -9], [7, 3.4, 4]))
    cut.run(f"output.region={{min={low}, max={high}}}", "output.snapshot_every=7")
    assert_same_bits(cut.last(), {k: v[:4, 3:4, 2:7] for k, v in whole.last().items()})
    with h5py.File(cut.files("fields_*.h5")[1]) as file:
        assert file.attrs["origin"] == pytest.approx(spacing * [2, 3, 0])
