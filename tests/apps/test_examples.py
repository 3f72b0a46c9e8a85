"""Each deck in inputs/ gives what its comment promises."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, column, draw_with_paraview
from PIL import Image


def run_example(job, app, name, *arguments):
    case = job(app, (ROOT / "inputs" / f"{name}.toml").read_text())
    assert case.run(*arguments).stderr == ""
    return case


def test_the_channel_sheds_vortices(job):
    case = run_example(job, "lbm", "channel", "output.snapshots=false")
    cylinder = case.summary()["bodies"]["cylinder"]
    # Schaefer and Turek's values, on only 20 cells across.
    assert cylinder["strouhal"] == pytest.approx(0.30184, rel=0.03)
    assert cylinder["cd_max"] == pytest.approx(3.22739, rel=0.03)
    assert cylinder["cl_max"] == pytest.approx(0.98657, rel=0.06)


def test_the_wind_tunnel_gives_the_drag_that_trt_does_at_a_low_speed(job):
    coarse = "domain.cells=[80, 40, 40]", "domain.spacing=0.1", "lbm.smagorinsky=0"
    slow = "fluid.viscosity=0.01", "time.end=6", "average.start=5"

    def drag(collision):
        case = run_example(job, "lbm", "wind_tunnel", *coarse, *slow, f"lbm.collision={collision}")
        return case.summary()["bodies"]["sphere"]["cd_mean"]

    assert drag("cumulant") == pytest.approx(drag("trt"), rel=0.02)


def test_the_sandstone_is_the_script_s_and_has_its_permeability(job):
    folder = ROOT / "inputs" / "rock"
    case = job("lbm", (folder / "sandstone.toml").read_text())
    subprocess.run([sys.executable, folder / "make_rock.py", case.deck.parent], check=True)
    made, kept = (
        gzip.decompress((place / "sandstone.nrrd").read_bytes().split(b"\n\n", 1)[1])
        for place in (case.deck.parent, folder)
    )
    assert made == kept
    assert case.run().stderr == ""
    assert case.summary()["effective"]["x"]["millidarcy"] == pytest.approx(2720, rel=2e-3)


def run_part(job, name, *arguments):
    """On a mesh from the script, which must be the one beside the deck."""
    folder = ROOT / "inputs" / "parts"
    case = job("lbm", (folder / f"{name}.toml").read_text())
    subprocess.run([sys.executable, folder / "make_meshes.py", case.deck.parent], check=True)
    assert case.deck.with_name(f"{name}.obj").read_text() == (folder / f"{name}.obj").read_text()
    case.deck.with_name("heartbeat.csv").symlink_to(folder / "heartbeat.csv")
    assert case.run(*arguments).stderr == ""
    return case


def test_the_vessel_s_outlets_share_a_heartbeat(job):
    coarse = "domain.spacing=0.0004", "time.end=0.3", "average.start=0.1"
    inlet, trunk, branch = run_part(job, "vessel", *coarse).summary()["openings"].values()
    assert inlet["flow_rate"] == pytest.approx(5.5e-6, rel=1e-3)
    assert trunk["flow_rate"] + branch["flow_rate"] == pytest.approx(-5.5e-6, rel=0.03)
    assert trunk["flow_rate"] / -5.5e-6 == pytest.approx(0.65, abs=0.05)
    assert 11e3 < inlet["pressure"] < 16e3


def test_the_car_blocks_a_twentieth_and_its_parts_add_up(job):
    coarse = "domain.spacing=0.024", "fluid.viscosity=1e-3", "time.end=2", "average.start=1.9"
    summary = run_part(job, "ahmed", *coarse).summary()
    assert summary["blockage"] == pytest.approx(0.05, rel=0.1)
    car = summary["bodies"]["car"]
    drags = {name: part["force"][0] for name, part in car["parts"].items()}
    assert sum(drags.values()) + car["force_on_holes"][0] == pytest.approx(car["force"][0])
    assert drags["stilt1"] == pytest.approx(drags["stilt2"], rel=0.01) and drags["stilt1"] > 0


@pytest.mark.parametrize(("name", "spacing"), [("vessel", 0.0005), ("ahmed", 0.04)])
def test_paraview_draws_a_part(job, name, spacing):
    brief = f"domain.spacing={spacing}", "fluid.viscosity=1e-2", "time={steps=2}", "average.start=0"
    folder = run_part(job, name, *brief, "lbm={tau=0.6}").out
    folder = folder.rename(folder.with_name(name))
    draw_with_paraview(ROOT / "inputs" / "parts" / "draw.py", folder)
    colours = np.asarray(Image.open(folder / "surface.png").convert("RGB"))
    assert np.mean(np.ptp(colours, axis=2) > 30) > 0.05


def test_the_duct_reaches_the_series_solution(job):
    summary = run_example(job, "lbm", "duct").summary()
    side = 32e-5
    speed = 0.03514425 * 0.5 * side**2 / 1e-6
    assert summary["steady"]
    assert summary["mean_velocity"][0] == pytest.approx(speed, rel=2e-3)
    assert summary["permeability"] == pytest.approx(0.03514425 * side**2, rel=2e-3)
    assert summary["mass_flow"]["in"] == pytest.approx(998 * speed * side**2, rel=2e-3)


def test_the_cube_cools_as_the_series_says(job):
    odd = 2 * np.arange(50) + 1
    fourier = 40 / 3.6e6 * 60 / 0.05**2
    slab = np.sum(
        4 / np.pi * np.sin(odd * np.pi / 2) / odd * np.exp(-((odd * np.pi / 2) ** 2) * fourier)
    )
    centre = run_example(job, "diffusion", "hot_cube").summary()["probes"]["centre"]["value"]
    assert centre == pytest.approx(20 + 480 * slab**3, rel=1e-3)


def test_random_points_have_robbins_mean(job):
    summary = run_example(job, "pairs", "random_points").summary()
    assert summary["distance"]["mean"] == pytest.approx(0.661707, rel=0.01)


def test_standardised_points_have_that_mean_in_standard_deviations(job):
    summary = run_example(job, "pairs", "standardised_points").summary()
    assert summary["distance"]["mean"] == pytest.approx(0.661707 * 12**0.5, rel=0.01)


def test_the_heat_sink_passes_the_power_of_its_chip(job):
    summary = run_example(job, "diffusion", "heat_sink").summary()
    assert summary["balance"]["surfaces"] == pytest.approx(-15, rel=1e-7)
    chip, paste, fin = (summary["bodies"][name] for name in ("chip", "paste", "fin5"))
    # Half of the paste, and a third of the chip, which makes the heat that it passes.
    in_series = 15 * (0.00005 / 6 + 0.0007 / 450) / 0.01**2
    assert chip["mean"] - paste["mean"] == pytest.approx(in_series, rel=0.05)
    # The efficiency of a straight fin.
    modulus = 0.02 * (2 * 40 / (200 * 0.0013)) ** 0.5
    tip_to_mean = modulus / np.sinh(modulus)
    assert (fin["min"] - 25) / (fin["mean"] - 25) == pytest.approx(tip_to_mean, rel=0.02)
    assert chip["max"] == pytest.approx(56, abs=0.5)


def test_the_cold_plate_warms_its_water(job):
    flow = run_example(job, "lbm", "cold_plate/flow")
    plate = run_example(job, "diffusion", "cold_plate/heat", f"advection.file={flow.out}").summary()
    assert plate["faces"]["xmax"]["value"] - 20 == pytest.approx(20 / 4.18 / 0.96, rel=0.01)
    assert plate["bodies"]["chip"]["max"] == pytest.approx(46, abs=1)


def test_the_stirred_tank_draws_power_and_keeps_its_dye(job):
    folder = ROOT / "inputs" / "stirred_tank"
    case = job("lbm", (folder / "tank.toml").read_text())
    subprocess.run(
        [sys.executable, "-B", folder / "make_impeller.py", case.deck.parent], check=True
    )
    assert case.deck.with_name("impeller.obj").read_text() == (folder / "impeller.obj").read_text()
    coarse = "domain.cells=[76, 76, 76]", f"domain.spacing={0.3 / 76}"
    assert case.run(*coarse, "time.end=0.05", "average.start=0.03").stderr == ""
    assert 0.7 < case.summary()["bodies"]["impeller"]["power_mean"] < 1.5
    assert column(case, "heat.total")[-1] == pytest.approx(column(case, "heat.total")[0], rel=1e-5)


def test_the_heat_sink_in_still_air_starts_a_plume(job):
    coarse = "domain.cells=[56, 32, 80]", "domain.spacing=0.002"
    case = run_example(job, "lbm", "still_air", *coarse, "time.end=0.3")
    summary = case.summary()
    assert (
        summary["heat"]["background"]["min"] == pytest.approx(25) and summary["heat"]["max"] == 70
    )
    # Between two fins, and still below what free fall would give.
    assert 0.05 < case.last()["velocity"][32, 8, 31, 2] < 9.81 * 0.0031 * 45 * 0.3


def test_the_bubble_rises_and_paraview_draws_its_surface(job):
    coarse = "domain.cells=[32, 32, 48]", "domain.spacing=0.0007", "time.end=0.04"
    case = run_example(job, "lbm", "bubble", *coarse, "domain.origin=-0.0112")
    bubble = case.summary()["second_fluid"]
    assert bubble["volume"] == pytest.approx(np.pi / 6 * 0.01**3, rel=0.02)
    assert 0.07 < bubble["velocity"][2] < 0.17
    draw_with_paraview(ROOT / "inputs" / "draw_interface.py", case.out)
    colours = np.asarray(Image.open(case.out / "interface.png").convert("RGB"))
    assert np.mean(np.ptp(colours, axis=2) > 30) > 0.01


def test_the_dam_s_water_gains_the_energy_that_it_loses_by_falling(job):
    coarse = "domain.cells=[146, 100]", "domain.spacing=0.004", "time.end=0.1"
    case = run_example(job, "lbm", "dam_break", *coarse)
    fall = 0.146 - case.summary()["second_fluid"]["centroid"][1]
    assert case.summary()["kinetic_energy"] == pytest.approx(9.81 * fall, rel=0.15)


def test_oil_waits_at_the_bed_while_its_pressure_is_low(job):
    coarse = "domain.cells=[40, 32, 32]", "domain.spacing=0.1875", "time.end=1"
    file = f"geometry.0.file={ROOT}/inputs/packed_bed/spheres.csv"
    case = job("lbm", (ROOT / "inputs" / "packed_bed" / "drainage.toml").read_text())
    case.run(*coarse, file)
    assert case.summary()["openings"]["xmin"]["pressure"] == pytest.approx(0.5, rel=0.01)
    assert case.last()["fraction"][:, :, 16:].max() < 0.01


def test_the_ideal_gas_has_no_structure(job):
    case = run_example(job, "pairs", "ideal_gas")
    assert case.summary()["neighbors"]["mean_count"] == pytest.approx(104.72, rel=2e-3)
    assert case.last("pairs.h5")["histogram/rdf"][10:] == pytest.approx(np.ones(40), abs=0.02)


def test_random_points_percolate(job):
    case = run_example(job, "pairs", "percolation")
    assert np.mean(case.last("pairs.h5")["clusters/size"] == 1) == pytest.approx(
        np.exp(-3), rel=0.04
    )
    assert case.summary()["clusters"]["largest"] > 50_000


def test_the_liquid_has_its_shells(job):
    file = f"points.file={ROOT}/inputs/liquid/nitrogen.gro.gz"
    found = run_example(job, "pairs", "liquid/structure", file).last("pairs.h5")
    edges, rdf = found["histogram/edges"], found["histogram/rdf"]
    assert edges[rdf.argmax() :][:2].mean() == pytest.approx(0.4, abs=0.02)
    assert found["histogram/coordination"][20 + rdf[20:35].argmin()] == pytest.approx(12.5, abs=1)
    case = run_example(job, "pairs", "liquid/shell", file)
    assert 20 < case.summary()["points"] < 40
    # The script still writes what the decks read.
    subprocess.run(
        [sys.executable, ROOT / "inputs/liquid/make_liquid.py", case.deck.parent, "1"], check=True
    )
    case.run("--force")
    assert case.summary()["frames"] == 20


def test_the_survey_has_the_correlation_of_its_groups(job):
    folder = ROOT / "inputs" / "survey"
    case = job("pairs", (folder / "angular.toml").read_text())
    subprocess.run([sys.executable, folder / "make_survey.py", case.deck.parent], check=True)
    for name in ("galaxies.csv.gz", "randoms.csv.gz"):
        made, kept = (
            np.loadtxt(place / name, delimiter=",", skiprows=1)
            for place in (case.deck.parent, folder)
        )
        assert np.allclose(made, kept, atol=2e-4)
    assert case.run().stderr == ""
    found = case.last("pairs.h5")
    squares = (found["correlation/edges"] / 0.2) ** 2
    wanted = -np.diff(np.exp(-squares)) / np.diff(squares) / (4 * np.pi * 0.1**2 * 2.5)
    assert found["correlation/xi"] == pytest.approx(wanted, rel=0.1, abs=0.03)


def test_no_deck_goes_untried():
    """Those in folders have test_validation.py and test_packed_bed.py, or are above."""
    tests = Path(__file__).read_text()
    for deck in (ROOT / "inputs").glob("*.toml"):
        assert f'"{deck.stem}"' in tests, deck.name
    folders = {deck.parent.name for deck in (ROOT / "inputs").glob("*/*.toml")}
    assert folders == {
        "validation",
        "packed_bed",
        "parts",
        "rock",
        "cold_plate",
        "liquid",
        "survey",
        "stirred_tank",
    }
