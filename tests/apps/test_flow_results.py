"""Permeability, averages, vorticity, lines and pictures."""

import csv

import numpy as np
import pytest
from conftest import assert_same_bits
from PIL import Image
from scipy.ndimage import gaussian_filter

POROUS = """
    fluid = { viscosity = 0.1, acceleration = [1e-7, 0, 0] }
    lbm.tau = 1
    geometry = [{ shape = "image", file = "rock.npy" }]
    boundary = { xmin.type = "periodic", xmax.type = "periodic" }
    time = { steps = 50000, steady = 1e-5 }
"""


def porous_job(job, plugged=False):
    noise = gaussian_filter(np.random.default_rng(2).normal(size=(14, 16, 18)), 1.5, mode="wrap")
    solid = noise > np.quantile(noise, 0.5)
    solid[:, :, 7] |= plugged
    case = job("lbm", POROUS)
    np.save(case.deck.parent / "rock.npy", solid)
    return case


def test_permeability_does_not_depend_on_tau(job):
    case = porous_job(job)
    found = []
    for tau in (0.6, 1, 2):
        assert case.run(f"lbm.tau={tau}", "--force").stderr == ""
        found.append(case.summary()["permeability"])
    assert min(found) > 0.01
    assert max(found) / min(found) < 1.001


def test_a_plugged_image_has_no_permeability_and_says_why(job):
    case = porous_job(job, plugged=True)
    assert "does not percolate along x" in case.run("time.steps=100").stderr
    assert (case.summary()["permeability"], case.summary()["percolates"]) == (0, False)


def test_a_pressure_driven_slit_with_its_lines_and_vorticity(job):
    deck = """
        domain = { cells = [20, 16], spacing = 0.0625 }
        fluid = { viscosity = 2, density = 3 }
        lbm.tau = 1
        boundary.xmin = { type = "pressure", pressure = 15 }
        boundary.xmax = { type = "outflow", layer = 0.25 }
        line = [{ name = "across", from = [0.5, 0], to = [0.5, 1] }]
        time = { steps = 50000, steady = 1e-8 }
        output.vorticity = true
    """
    case = job("lbm", deck)
    case.run()
    assert case.summary()["permeability"] == pytest.approx(1 / 12, rel=3e-3)
    with open(case.out / "lines.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    y, ux, pressure = (np.array([float(row[key]) for row in rows]) for key in ("y", "ux", "p"))
    assert (y[0], y[-1], len(y), ux[0], ux[-1]) == (0, 1, 33, 0, 0)
    assert ux[1::2] == pytest.approx((y * (1 - y))[1::2], rel=1e-4)
    assert pressure == pytest.approx(9, rel=1e-4)
    assert case.last()["vorticity"][0, 1:-1, 5, 2] == pytest.approx(2 * y[3:-3:2] - 1, abs=1e-4)


def test_vorticity_of_a_linear_flow_in_3d(job):
    case = job("lbm")
    case.run(
        "time.steps=0",
        "output.vorticity=true",
        "fluid.initial_velocity=['z/20','x/50','y/10']",
        "geometry.ball.radius=0.1",
    )
    fields = case.last()
    assert np.allclose(fields["vorticity"][fields["label"] == 0], [0.1, 0.05, 0.02], atol=1e-12)


def test_averages_are_the_means_of_the_snapshots_across_a_restart(job):
    case = job("lbm")
    window = [
        "average.start=0.3",
        "average.every=5",
        "output.snapshot_every=5",
        "output.report_every=5",
    ]
    case.run(*window, "time.steps=13", "output.checkpoint_every=13")
    case.run(*window, "--restart")
    sampled = [case.last(f"fields_{step:08}.h5") for step in (5, 10, 15, 20)]
    for name in ("velocity", "pressure"):
        wanted = np.mean([fields[name] for fields in sampled], axis=0)
        assert np.allclose(sampled[-1][f"mean_{name}"], wanted, rtol=0, atol=1e-15)
    drag = [
        float(row["ball.cd"]) for row in case.history() if row["step"] in ("5", "10", "15", "20")
    ]
    assert case.summary()["bodies"]["ball"]["cd_mean"] == pytest.approx(np.mean(drag))
    assert case.summary()["bodies"]["ball"]["strouhal"] is None


def test_pictures_show_the_body_where_it_is(job):
    case = job("lbm")
    case.run("geometry.ball.center=[0.5,0.65,0.35]", "output.report_every=1")
    pixels = np.array(Image.open(case.out / "slice.png"))
    rows, columns = np.nonzero((pixels == 120).all(axis=2))
    left, top, width, height = 150, 44, 1100, 471
    assert (columns.mean() - left) / width == pytest.approx(0.5 / 2.1, abs=0.01)
    assert 1 - (rows.mean() - top) / height == pytest.approx(0.65 / 0.9, abs=0.01)
    curve = (np.array(Image.open(case.out / "forces.png")) == [25, 95, 180]).all(axis=2)
    assert curve.any(axis=0).sum() > 800


@pytest.mark.parametrize(
    ("gap", "push", "cause"),
    [(8, 1e-4, None), (20, 1e-5, "acceleration adds"), (64, 1e-5, "so small"), (8, 1e-10, "fewer")],
)
def test_half_precision_is_within_1_percent_or_warns(job, gap, push, cause):
    deck = f"""
        domain.cells = [2, {gap}]
        fluid = {{ viscosity = {1 / 6}, acceleration = [{push}, 0] }}
        lbm.tau = 1
        boundary = {{ xmin.type = "periodic", xmax.type = "periodic" }}
        time.steps = 2000
    """
    case = job("lbm", deck)
    warnings = case.run("precision=half").stderr
    assert case.summary()["precision"] == "half"
    if cause:
        assert cause in warnings
    else:
        assert warnings == ""
        assert case.summary()["permeability"] == pytest.approx((gap**2 + 0.5) / 12, rel=0.01)


def test_a_dense_packing_stores_only_its_fluid_and_gives_the_same_bits(job):
    deck = """
        domain.cells = [16, 15, 14]
        fluid = { viscosity = 0.1, acceleration = [1e-5, 0, 0] }
        lbm.tau = 0.8
        boundary = { xmin.type = "periodic", xmax.type = "periodic" }
        geometry = [{ shape = "cylinder", axis = "x", center = [0,7,7], radius = 4, invert = true }]
        time.steps = 31
    """
    chosen, dense = job("lbm", deck), job("lbm", deck)
    chosen.run()
    dense.run("lbm.layout=dense")
    assert [case.summary()["layout"] for case in (chosen, dense)] == ["sparse", "dense"]
    assert_same_bits(chosen.last(), dense.last())
