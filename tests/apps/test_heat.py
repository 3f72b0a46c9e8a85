"""Surfaces that cool, contacts, materials that change, and what a run tells of them."""

import math

import numpy as np
import pytest
from conftest import column, needs_mpi
from scipy import optimize

SIGMA = 5.670374419e-8
WIRE = """
    domain = { cells = [40, 40], spacing = 0.0005, origin = -0.01 }
    material.conductivity = 0
    diffusion.mode = "steady"
    probe = [{ name = "skin", at = [0.0048, 0.0064] }]
    [[geometry]]
    name = "wire"
    shape = "sphere"
    center = [0, 0]
    radius = 0.008
    conductivity = 2
    power = 100
"""
WALL = """
    domain = { cells = [50], spacing = 0.02 }
    material = { conductivity = 1, capacity = 1 }
    boundary = { xmin = { type = "value", value = 1 }, xmax = { type = "value", value = 0 } }
    probe = [{ name = "middle", at = [0.5] }]
"""
METHODS = ["explicit", "implicit"]


@pytest.mark.parametrize("ranks", [1, pytest.param(4, marks=needs_mpi)])
@pytest.mark.parametrize(
    "h, flux, emissivity", [(30, 0, 0), (1e6, 0, 0), (10, -500, 0), (0, 0, 0.8), (5, 200, 0.3)]
)
def test_a_wire_gives_its_power_off_through_its_surface(job, h, flux, emissivity, ranks):
    surface = f"surface = {{ h = {h}, ambient = 300, flux = {flux}, emissivity = {emissivity} }}"
    case = job("diffusion", WIRE + surface, ranks)
    assert case.run().stderr == ""
    area = 2 * math.pi * 0.008

    def gain(u):
        return flux + h * (300 - u) + emissivity * SIGMA * (300**4 - u**4) + 100 / area

    skin, rise = optimize.brentq(gain, 0, 3000), 100 / (8 * math.pi)
    summary = case.summary()
    wire, error = summary["bodies"]["wire"], 0.02 + 1e-3 * (skin - 300)
    assert summary["probes"]["skin"]["value"] == pytest.approx(skin, abs=error)
    assert [wire["min"], wire["mean"], wire["max"]] == pytest.approx(
        [skin, skin + rise / 2, skin + rise], abs=error
    )
    assert (wire["area"], wire["volume"]) == pytest.approx((area, 0.004 * area), rel=5e-4)
    assert wire["surface_flow"] == pytest.approx(-100, rel=1e-7)
    wanted = dict.fromkeys(summary["balance"], 0) | {"sources": 100, "surfaces": -100}
    assert summary["balance"] == pytest.approx(wanted, abs=1e-5)


def test_an_insulating_body_s_surface_goes_before_that_of_the_metal(job):
    bore = """
        [[geometry]]
        name = "bore"
        shape = "sphere"
        center = [0, 0]
        radius = 0.003
        conductivity = 0
        surface = { h = 0, flux = -1000 }
    """
    case = job("diffusion", WIRE + bore)
    case.run("material.surface={h=30, ambient=300}")
    bodies = case.summary()["bodies"]
    assert bodies["bore"]["surface_flow"] == pytest.approx(-6 * math.pi, rel=2e-3)
    assert bodies["wire"]["surface_flow"] == pytest.approx(-100, rel=1e-7)


def test_an_image_s_walls_react_on_their_voxels_faces(job):
    case = job("diffusion", WALL)
    pore = np.zeros((3, 200), np.uint8)
    pore[1] = 1
    np.save(case.deck.with_name("pore.npy"), pore)
    entry = f"shape='image', file='{case.deck.with_name('pore.npy')}', diffusivity=1"
    case.run(
        "domain={cells=[200, 3], spacing=0.005}",
        "material={diffusivity=0}",
        "boundary.xmax=",
        "probe=",
        "diffusion.mode=steady",
        f"geometry=[{{{entry}, surface={{h=0.01, ambient=0}}}}]",
    )
    taken = -case.summary()["bodies"]["body1"]["surface_flow"]
    assert taken == pytest.approx(0.02 * math.tanh(2) / 2, rel=1e-4)


@pytest.mark.parametrize("surfaces, at", [("curved", 0.4), ("curved", 0.413), ("staircase", 0.4)])
@pytest.mark.parametrize("body, inside", [("conductivity=4", 0.25), ("value=1", 0)])
def test_a_contact_adds_its_resistance(job, surfaces, at, body, inside):
    case = job("diffusion", WALL)
    case.run(
        f"diffusion={{mode='steady', surfaces='{surfaces}'}}",
        f"geometry=[{{name='it', shape='box', min=[-1], max=[{at}], {body}}}]",
        "contact=[{between=['background', 'it'], resistance=0.7}]",
    )
    flow = 1 / (at * inside + 0.7 + 1 - at)
    summary = case.summary()
    assert summary["bodies"]["it"]["flow"] == pytest.approx(flow, rel=1e-6)
    assert summary["probes"]["middle"]["value"] == pytest.approx(flow / 2, rel=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_small_plate_radiates_its_heat_away(job, method):
    case = job("diffusion", WALL)
    face = "{type='convection', ambient=0, emissivity=0.5}"
    keys = ["domain={cells=[2], spacing=0.001}", "material={conductivity=400, capacity=4e6}"]
    keys += [f"boundary={{xmax={face}}}", "initial.value=900", "probe=", "time.end=100"]
    assert case.run(*keys, f"diffusion.method={method}").stderr == ""
    wanted = (900**-3 + 3 * 0.5 * SIGMA * 100 / 8e3) ** (-1 / 3)
    assert case.summary()["max"] == pytest.approx(wanted, rel=2e-4)


@pytest.mark.parametrize("keys", ["mode='steady'", *(f"method='{name}'" for name in METHODS)])
def test_a_conductivity_that_starts_at_0_lets_the_heat_in(job, keys):
    case = job("diffusion", WALL)
    case.run("material.conductivity=u", f"diffusion={{{keys}}}", "time.end=4", "initial.value=0")
    summary = case.summary()
    assert summary["faces"]["xmin"]["flow"] == pytest.approx(0.5, rel=1e-6)
    assert summary["probes"]["middle"]["value"] == pytest.approx(0.5**0.5, rel=2e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "key, heat",
    [
        ("capacity=1 + 3 * u^2", lambda u: u + u**3),
        ("capacity=1 + 400 * exp(-((u - 0.31) / 0.001)^2)", lambda u: u + 0.4 * math.pi**0.5),
        ("melting={range=[0.3, 0.30001], latent_heat=0.8}", lambda u: u + 0.8),
    ],
    ids=["cubic", "peak", "melting"],
)
def test_the_enthalpy_is_conserved(job, method, key, heat):
    case = job("diffusion", WALL)
    keys = [f"material.{key}", f"diffusion.method={method}", "domain={cells=[20], spacing=0.05}"]
    case.run(
        *keys, "boundary=", "source.value=(x < 0.5) * 0.4", "time.end=10", "output.report_every=20"
    )
    assert column(case, "stored") == pytest.approx(0.2 * column(case, "time"), rel=1e-9, abs=1e-12)
    assert heat(case.summary()["probes"]["middle"]["value"]) == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_ball_of_wax_freezes_in_its_time(job, method):
    ball = """
        domain = { cells = [12, 12, 12], spacing = 0.09 }
        material = { conductivity = 0, capacity = 1, surface = { h = 2, ambient = -1 } }
        initial.value = 0.001
        [[geometry]]
        shape = "sphere"
        center = [0, 0, 0]
        radius = 1
        conductivity = 1
        melting = { range = [0, 0.001], latent_heat = 100 }
    """
    # With so little sensible heat the shell is steady. This is when the front is at 0.6.
    end = 100 * ((1 - 0.6**2) / 2 + (1 / 2 - 1) * (1 - 0.6**3) / 3)
    case = job("diffusion", ball)
    case.run(f"diffusion.method={method}", f"time.end={end}", "output.report_every=10000")
    assert (case.summary()["melted"] * 6 / math.pi) ** (1 / 3) == pytest.approx(0.6, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_a_source_follows_the_value(job, method):
    case = job("diffusion", WALL)
    keys = ["boundary=", "source.value=u * (1 - u)", "initial.value=0.1", "time.end=3"]
    case.run(*keys, f"diffusion.method={method}")
    assert case.summary()["max"] == pytest.approx(1 / (1 + 9 * math.exp(-3)), rel=2e-4)


def test_a_steady_source_of_the_value_needs_no_face_to_hold_it(job):
    case = job("diffusion", WALL)
    case.run("boundary=", "source.value=4 - u^2", "diffusion.mode=steady")
    assert case.summary()["min"] == pytest.approx(2, rel=1e-8)


def test_a_closed_steady_wall_keeps_its_enthalpy(job):
    case = job("diffusion", WALL)
    keys = ["boundary={xmin.flux=1, xmax.flux=-1}", "initial.value=2", "diffusion.mode=steady"]
    case.run(*keys, "material={conductivity='u', capacity='u'}")
    summary = case.summary()
    assert summary["stored"] == pytest.approx(2, rel=1e-7)
    assert summary["probes"]["middle"]["value"] == pytest.approx(2, rel=1e-4)


def test_bratu_s_problem_is_solved_until_it_runs_away(job):
    case = job("diffusion", WALL)
    keys = ["boundary.xmin.value=0", "diffusion.mode=steady"]
    case.run(*keys, "source.value=2 * exp(u)")
    theta = optimize.brentq(lambda t: t - 2 * math.cosh(t / 4), 0, 4)
    wanted = 2 * math.log(math.cosh(theta / 4))
    assert case.summary()["probes"]["middle"]["value"] == pytest.approx(wanted, rel=1e-3)

    failed = job("diffusion", WALL)
    stderr = failed.run(*keys, "source.value=3.6 * exp(u)", status=1).stderr
    assert "nonlinear solve" in stderr and "run away" in stderr
    assert not failed.files("fields_*.h5")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "key, law", [("conductivity", "1 - u / 2"), ("capacity", "1 + sqrt(2 - u)")]
)
def test_a_law_that_ceases_to_hold_ends_the_run(job, method, key, law):
    case = job("diffusion", WALL)
    keys = ["boundary=", "source.value=5", "time.end=2", f"diffusion.method={method}"]
    stderr = case.run(*keys, f"material.{key}={law}", status=1).stderr
    assert f"material.{key}" in stderr and "at u = 2" in stderr
    assert not case.files("fields_*.h5")


@pytest.mark.parametrize("method", METHODS)
def test_a_run_in_time_tells_where_the_heat_goes(job, method):
    case = job("diffusion", WALL)
    held = "{name='pin', shape='box', min=[0.605], max=[0.7], value=3}"
    keys = [f"geometry=[{held}]", "material.decay=2", "source.value=4", "time.end=0.02"]
    case.run(*keys, f"diffusion.method={method}", "time.dt=1e-5", "output.report_every=1")
    summary = case.summary()
    balance = summary["balance"]
    assert balance["sources"] == pytest.approx(4 * 0.905, rel=1e-12)
    assert balance["decay"] == pytest.approx(-2 * summary["stored"], rel=1e-6)
    assert balance["held"] == summary["bodies"]["pin"]["flow"]
    assert balance["storage"] == pytest.approx(np.diff(column(case, "stored"))[-1] / 1e-5, rel=1e-3)
    assert abs(balance["error"]) < 1e-10


BOX = "name='a', shape='box', min=[0.2], max=[0.4]"


@pytest.mark.parametrize(
    "keys, cause",
    [
        ([f"geometry=[{{{BOX}, surface={{h=1, ambient=0}}}}]"], "conductivity of 0"),
        (["material.surface.h=1"], "material.surface.ambient is missing"),
        ([f"geometry=[{{{BOX}, power=1, source=1}}]"], "keep one"),
        ([f"geometry=[{{{BOX}, power='x'}}]"], "is a total"),
        (["geometry=[{shape='box', min=[0.2], max=[0.2000001]}]"], "covers no cell"),
        (["contact=[{between=['a', 'background'], resistance=1}]"], "there are only 'background'"),
        ([f"geometry=[{{{BOX}}}]", "contact=[{between=['a'], resistance=1}]"], "two different"),
        (
            [
                f"geometry=[{{{BOX}}}, {{name='b', shape='box', min=[0.401], max=[0.5]}}]",
                "contact=[{between=['a', 'b'], resistance=1}]",
            ],
            "do not touch",
        ),
        (["boundary.xmax={type='convection', ambient=-5, emissivity=1}"], "kelvin"),
        (["boundary.xmax={type='convection', ambient=300, emissivity=9}"], "from 0 to 1"),
        (["boundary.xmax.emissivity=1"], "no effect"),
        (["material.melting={range=[1, 1], latent_heat=1}"], "narrow range"),
        (["material.melting={range=[0, 1], latent_heat=1}", "material.decay=1"], "as a source"),
        (["material.capacity=1 + x"], "u alone"),
        (["material.conductivity=1 / u"], "at u = 0"),
        (["initial.value=u"], "x, y, z, t, pi"),
        (["material.conductivity=1 + u", "diffusion.mode=effective"], "must be a number"),
    ],
)
def test_bad_input_is_named(job, keys, cause):
    assert cause in job("diffusion", WALL).run("time.steps=1", *keys, status=2).stderr


def test_radiation_to_what_looks_like_degrees_celsius_is_warned_of(job):
    keys = ["boundary.xmax={type='convection', ambient=25, emissivity=1}", "time.steps=1"]
    assert "add 273.15" in job("diffusion", WALL).run(*keys).stderr
    assert job("diffusion", WALL).run(*keys, "output.units.value=K").stderr == ""
