"""Inlets and outlets at any place and angle."""

import numpy as np
import pytest
from conftest import assert_same_bits
from meshes import OBLIQUE, busy_vessel, disc, obj, tube, with_files

RADIUS, LENGTH = 6, 28
AREA = 24 * RADIUS**2 * np.sin(np.pi / 24)  # of its 48 sides
PIPE = """
    domain = { margin = 1.3, spacing = 1 }
    geometry = [{ name = "wall", shape = "mesh", file = "pipe.obj", invert = true }]
    output.pictures = false
"""


def pipe_job(job, inlet, outlet=("type = 'pressure'",), place="near", viscosity=0.1, axis=OBLIQUE):
    ends = np.zeros(3), LENGTH * np.array(axis)
    content = obj(tube(*ends, RADIUS), "wall")
    deck = f"{PIPE}fluid.viscosity = {viscosity}\nlbm.tau = {0.5 + 3 * viscosity}\n"
    for name, end, inwards, keys in zip(("in", "out"), ends, (1, -1), (inlet, outlet), strict=True):
        normal = inwards * np.array(axis)
        where = {
            "near": f"near = {end.tolist()}",
            "part": f"part = '{name}let'",
            "disc": f"center = {end.tolist()}\nnormal = {normal.tolist()}\nradius = {RADIUS}",
        }
        content += obj(disc(end, -normal, RADIUS), f"{name}let") if place != "near" else b""
        deck += "\n".join(["[[opening]]", f"name = '{name}'", where[place], *keys, ""])
    return with_files(job("lbm", deck), {"pipe.obj": content})


def poiseuille_drop(flow, viscosity=0.1):
    return 8 * np.pi * viscosity * LENGTH * flow / AREA**2


@pytest.mark.parametrize("place", ["near", "part", "disc"])
def test_an_oblique_pipe_has_the_flow_of_hagen_and_poiseuille(job, place):
    case = pipe_job(job, ["type = 'flow_rate'", "flow_rate = 'tanh(t / 99)'"], place=place)
    assert case.run("time={steps=9000, steady=1e-5}").stderr == ""
    summary = case.summary()
    inlet, outlet = summary["openings"].values()
    assert (inlet["area"], outlet["area"]) == pytest.approx((AREA, AREA), rel=0.01)
    assert inlet["flow_rate"] == pytest.approx(1, rel=1e-9)
    assert outlet["flow_rate"] == pytest.approx(-1, rel=2e-3)
    assert inlet["pressure"] - outlet["pressure"] == pytest.approx(poiseuille_drop(1), rel=0.04)
    wall, shear = summary["bodies"]["wall"], poiseuille_drop(1) * RADIUS / 2 / LENGTH
    assert wall["area"] == pytest.approx(2 * np.pi * RADIUS * LENGTH, rel=0.02)
    assert wall["shear_stress"] == pytest.approx({"mean": shear, "max": shear}, rel=0.05)
    assert float(case.history()[-1]["out.flow_rate"]) == outlet["flow_rate"]


def test_check_lists_the_rims(job):
    text = pipe_job(job, ["type = 'pressure'"]).run("--check", "opening=", "time.steps=1").stdout
    assert "96 triangles" in text and "2 rims" in text
    assert "a rim at [24, 12, 8], facing [0.86, 0.43, 0.29], of area 112.8" in text


@pytest.mark.parametrize("viscosity", [0.1, 0.02])
def test_two_pressures_drive_the_developed_flow(job, viscosity):
    """At the second, the fluid's own speed is worth a quarter of the drop."""
    flow = 0.025 * AREA
    drop = f"pressure = '1e5 + {poiseuille_drop(flow, viscosity)} * tanh(t / 99)'"
    case = pipe_job(
        job,
        ["type = 'pressure'", drop],
        ["type = 'pressure'", "pressure = 1e5"],
        viscosity=viscosity,
    )
    case.run("time.steps=4000")
    assert case.summary()["openings"]["out"]["flow_rate"] == pytest.approx(-flow, rel=0.05)


@pytest.mark.parametrize("axis", [OBLIQUE, [1.0, 0, 0]], ids=["oblique", "straight"])
@pytest.mark.parametrize(("collision", "viscosity"), [("trt", 0.003), ("cumulant", 1e-4)])
def test_backflow_does_not_diverge(job, collision, viscosity, axis):
    peak = 0.05 * AREA
    inlet = ["type = 'flow_rate'", f"flow_rate = '{peak} * sin(t / 600) * tanh(t / 300)'"]
    case = pipe_job(job, inlet, viscosity=viscosity, axis=axis)
    case.run(f"lbm.collision={collision}", "time.steps=4000", "precision=single")
    time, inflow, outflow = (
        np.array([float(row[name]) for row in case.history()[1:]])
        for name in ("time", "in.flow_rate", "out.flow_rate")
    )
    given = peak * np.sin((time - 0.5) / 600) * np.tanh((time - 0.5) / 300)
    assert inflow == pytest.approx(given, abs=1e-5 * peak)
    assert outflow == pytest.approx(-given, abs=0.1 * peak)


def test_a_flow_rate_has_the_developed_profile_of_a_square(job):
    deck = """
        domain.cells = [8, 15, 15]
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        boundary.xmin = { type = "flow_rate", flow_rate = "tanh(t / 50)" }
        boundary.xmax.type = "pressure"
        time.steps = 1500
    """
    case = job("lbm", deck)
    case.run()
    speed, openings = case.last()["velocity"][..., 0], case.summary()["openings"]
    assert speed[7, 7, 0] == pytest.approx(2.0963 / 15**2, rel=0.01)
    assert speed[..., 0] == pytest.approx(speed[..., 5], abs=0.015 * speed.max())
    assert openings["xmin"]["pressure"] == pytest.approx(0.1 * 8 / 0.03514425 / 15**4, rel=0.02)
    assert openings["xmax"] == pytest.approx({"flow_rate": -1, "pressure": 0, "area": 225})


def test_outlets_on_one_face_share_the_flow_by_their_resistances(job):
    deck = """
        domain.cells = [20, 30]
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        time.steps = 8000
        opening = [
          { name = "in", center = [0, 15], normal = "x", radius = 5, type = "velocity" },
          { name = "a", center = [20, 7], normal = [-1, 0], radius = 4, type = "windkessel" },
          { name = "b", center = [20, 23], normal = [-1, 0], radius = 4, type = "windkessel" },
        ]
    """
    case = job("lbm", deck)
    keys = ["in.velocity=['0.015 * (1 - (y / 5 - 3)^2) * tanh(t / 99)', 0]", "b.pressure=0.06"]
    keys += ["a.resistance=[1, 2]", "a.compliance=100", "b.resistance=[2, 7]", "b.compliance=33"]
    assert case.run(*(f"opening.{key}" for key in keys)).stderr == ""
    inlet, a, b = case.summary()["openings"].values()
    assert inlet["flow_rate"] == pytest.approx(0.1, rel=1e-3)
    # Both are at 3 qa = 0.06 + 9 qb.
    assert (a["flow_rate"], b["flow_rate"]) == pytest.approx((-0.08, -0.02), rel=0.01)
    assert a["pressure"] == pytest.approx(-3 * a["flow_rate"], rel=1e-4)


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_only_a_vessel_s_fluid_is_stored_and_no_bit_changes(job, collision):
    chosen, dense = busy_vessel(job), busy_vessel(job)
    roomy = f"lbm.collision={collision}", "domain.margin=4"
    assert chosen.run(*roomy).stderr == ""
    dense.run(*roomy, "lbm.layout=dense")
    assert chosen.summary()["layout"] == "sparse"
    for pattern in ("fields_*.h5", "surfaces_*.h5"):
        assert_same_bits(chosen.last(pattern), dense.last(pattern))


@pytest.mark.parametrize("openings", [[], ["opening=", "geometry="]], ids=["parts", "law alone"])
def test_several_steps_at_once_have_the_bits_of_single_ones(job, openings):
    deck = """
        domain.cells = [200, 56, 56]
        fluid.viscosity = "0.02 + 0.08 / (1 + 300 * shear_rate)"
        fluid.initial_velocity = ["0.02 * sin(x + y * z)", 0, "0.01 * cos(x - y)"]
        reference.velocity = 0.05
        geometry = [{ shape = "mesh", file = "vane.obj", sheet = true }]
        opening = [
          { center = [0, 28, 28], normal = "x", radius = 9, type = "flow_rate", flow_rate = 3 },
          { center = [130, 28, 28], normal = [-6, 3, 2], radius = 7, type = "pressure" },
        ]
        time.steps = 9
    """
    files = {"vane.obj": obj(disc([60, 28, 28], OBLIQUE, 10))}
    single, joined = (with_files(job("lbm", deck), files) for _ in range(2))
    single.run(*openings, "output.report_every=1")
    joined.run(*openings)
    assert_same_bits(joined.last(), single.last())


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("opening.in.near=", "needs one of near, part and center"),
        ("opening.in.near=[18, 9, 6]", "as an earlier opening is"),
        ("opening.in={name='a', part='trunc', type='pressure'}", "did you mean 'trunk'"),
        ("opening.in={name='a', part='trunk', type='flow_rate', flow_rate=1}", "too curved"),
        (
            "opening.in={name='a', center=[0, -7, 0], normal='x', radius=1, type='pressure'}",
            "no fluid",
        ),
        ("opening.in.name=xmin", "is a face's name"),
        ("opening.in.flow_rate=y", "use only t"),
        ("opening.in.flow_rate=puls(t)", "puls"),
        ("opening.trunk.resistance=[1]", "must be [near, far]"),
        ("opening.branch.compliance=1", "no effect"),
    ],
)
def test_a_bad_opening_is_named(job, key, cause):
    assert cause in busy_vessel(job).run(key, status=2).stderr


def test_a_forgotten_rim_or_outlet_is_warned_of(job):
    text = (
        busy_vessel(job)
        .run("opening=[{name='in', near=[0, 0, 0], type='flow_rate', flow_rate=0.1}]")
        .stderr
    )
    assert text.count("that is no opening, and so is closed") == 2 and "outlet" in text
