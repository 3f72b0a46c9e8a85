"""Decks, arrays and results, against the apps and against exact values."""

import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import BIN, BOX, CHANNEL, ROOT, random

import kernos


def test_a_deck_gives_what_its_app_gives_and_writes_nothing_unless_asked():
    deck = ROOT / "inputs" / "hot_cube.toml"
    result = kernos.run("diffusion", deck, set={"precision": "single", "time.end": 2})
    assert not list(Path().iterdir())
    changes = ["--set=precision=single", "--set=time.end=2"]
    subprocess.run([BIN / "kernos-diffusion", deck, "--out=app", "--quiet", *changes], check=True)
    timeless = {"seconds": 0, "rate": 0}
    assert result.summary | timeless == json.loads(Path("app/summary.json").read_text()) | timeless
    with h5py.File(max(Path("app").glob("fields_*.h5"))) as file:
        assert result["value"].dtype == file["value"].dtype == np.float32
        assert np.array_equal(result["value"], file["value"])
    columns = np.genfromtxt("app/history.csv", delimiter=",", names=True)
    assert np.array_equal(result.history["time"], columns["time"])
    assert result._repr_png_() == Path("app/slice.png").read_bytes()


def test_a_field_that_is_written_decays_as_the_scheme_says():
    case = kernos.Case("diffusion", BOX, set={"time.dt": 0.1})
    start = np.cos(np.pi * (np.arange(9) + 0.5) / 9)
    case["value"] = start
    case.step(40)
    assert case["value"].shape == (5, 7, 9)
    assert np.allclose(case["value"], start * (1 - 0.4 * np.sin(np.pi / 18) ** 2) ** 40, atol=1e-14)


def layouts(array):
    packed = np.zeros(array.shape, [("tag", "u1"), ("value", "f8")])
    packed["value"] = array
    yield from (array.astype(dtype) for dtype in ["u1", "i2", ">i4", "u8", "f2", ">f4", "g", "O"])
    yield from (np.asfortranarray(array), array[::-1].copy()[::-1], packed["value"])
    yield from (np.repeat(array, 2, -1)[..., ::2], np.ma.array(array), array.tolist())


def test_any_dtype_order_and_stride_gives_the_same():
    whole = np.floor(1 + 9 * random(5, 7, 9))

    def result(array):
        deck = {"domain.cells": [9, 7, 5], "material.diffusivity_file": array, "time.steps": 3}
        case = kernos.Case("diffusion", deck)
        case["value"] = array
        return case.run()["value"]

    wanted = result(whole)
    assert np.ptp(wanted - whole) > 1
    for array in layouts(whole):
        assert np.array_equal(result(array), wanted)


def test_numpy_values_serve_for_plain_keys():
    deck = {
        "domain": {"cells": np.array([9, 7]), "spacing": np.float32(0.5)},
        "diffusion": {"mode": np.str_("effective"), "axes": np.array(["y"])},
        "material.diffusivity": np.array(2.0),
        "output.flux": np.False_,
    }
    along = kernos.run("diffusion", deck).summary["effective"]
    assert list(along) == ["y"] and along["y"]["diffusivity"] == pytest.approx(2)


def test_corners_and_triangles_make_a_mesh():
    corners = np.array([[1, 1, 0.9], [7.1, 1, 0.9], [1, 6.2, 0.9], [1, 1, 4.7]])
    triangles = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], np.uint8)

    def labels(mesh):
        body = {"shape": "stl", "file": mesh, "diffusivity": 2}
        return kernos.Case("diffusion", BOX | {"geometry": [body]})["label"]

    z, y, x = np.mgrid[:5, :7, :9] + 0.5 - np.reshape([0.9, 1, 1], (3, 1, 1, 1))
    inside = (np.min([x, y, z], 0) > 0) & (x / 6.1 + y / 5.2 + z / 3.8 < 1)
    assert np.array_equal(labels((corners, triangles)), inside)
    assert labels(corners[triangles]).dtype == np.uint8
    with pytest.raises(kernos.InputError, match="names corner -1"):
        labels((corners, triangles.astype(int) - 1))


def test_a_mesh_and_a_waveform_as_arrays_make_a_duct():
    rim = np.array([[0, 0, 0], [0, 8, 0], [0, 8, 8], [0, 0, 8]])
    sides = [[k, (k + 1) % 4, k + 4] for k in range(4)]
    sides += [[(k + 1) % 4, (k + 1) % 4 + 4, k + 4] for k in range(4)]
    mesh = np.vstack([rim, rim + np.array([12, 0, 0])]), np.array(sides)
    deck = {
        "domain": {"margin": 1, "spacing": 1},
        "fluid.viscosity": 0.1,
        "lbm.tau": 0.8,
        "geometry": [{"name": "wall", "shape": "mesh", "file": mesh, "invert": True}],
        "waveform": [{"name": "ramp", "file": np.array([[0, 0], [200, 0.2]])}],
        "opening": [
            {"name": "in", "near": [0, 4, 4], "type": "flow_rate", "flow_rate": "ramp(t)"},
            {"name": "out", "near": [12, 4, 4], "type": "pressure"},
        ],
        "time.steps": 2000,
    }
    assert kernos.Case("lbm", deck).draw_bodies().startswith(b"\x89PNG")
    summary = kernos.run("lbm", deck).summary
    drop = 0.1 * 12 * 0.2 / 0.03514425 / 8**4
    assert summary["openings"]["in"]["pressure"] == pytest.approx(drop, rel=0.03)
    assert summary["bodies"]["wall"]["shear_stress"]["mean"] == pytest.approx(drop / 6, rel=0.05)


def test_a_velocity_from_a_flow_carries_a_tracer():
    periodic = {f"boundary.{face}.type": "periodic" for face in ("xmin", "xmax")}
    slit = {"domain": {"cells": [4, 16], "spacing": 1}, **periodic}
    fluid = {"fluid": {"viscosity": 1 / 6, "acceleration": [1e-5, 0]}, "lbm.tau": 1}
    flow = kernos.run("lbm", slit | fluid | {"time.steps": 3000})
    carried = {"material.diffusivity": 1, "advection.file": flow["velocity"], "time.steps": 1}
    discharge = kernos.run("diffusion", slit | carried).summary["faces"]["xmin"]["discharge"]
    assert discharge == pytest.approx(1e-5 * 16**3 / 2, rel=0.01)


def test_a_folder_is_guarded_and_a_run_goes_on_from_it():
    first = kernos.run("lbm", CHANNEL, out="here", set={"output.checkpoint_every": 10})
    with pytest.raises(kernos.InputError, match="holds the results of another run"):
        kernos.run("lbm", CHANNEL, out="here")
    longer = {"time.steps": 40}
    second = kernos.run("lbm", CHANNEL, out=Path("here"), restart=True, set=longer)
    assert np.array_equal(second["velocity"], kernos.run("lbm", CHANNEL, set=longer)["velocity"])
    assert list(second.history["step"]) == [0, 10, 20, 25, 30, 40]
    with pytest.raises(kernos.InputError, match="changed since this run paused"):
        first.step()
    second.step()
    with pytest.raises(kernos.InputError, match="in use"):
        kernos.run("lbm", CHANNEL, out="here", force=True)
    del second
    assert kernos.run("lbm", CHANNEL, out="here", force=True).summary["steps"] == 25


def test_a_result_stays_its_own_when_another_run_takes_its_folder():
    def run(points):
        deck = {"points.file": points, "pairs.matrix": True}
        return kernos.run("pairs", deck, out="here", force=True)

    first, second = run([[0], [1]]), run([[0], [2], [5]])
    assert (first["distances"].tolist(), second["distances"].tolist()) == ([1], [2, 5, 3])
    assert (first.history["pairs"][-1], second.history["pairs"][-1]) == (1, 3)
    assert first["frame_start"].dtype == np.int64


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fluid.viscocity": 1}, "unknown key 'fluid.viscocity'; did you mean 'fluid.viscosity'"),
        ({"fluid.viscosity": None}, "fluid.viscosity is missing"),
        ({"fluid.viscosity": np.nan}, "finite"),
        ({"fluid.viscosity": 1j}, "fluid.viscosity must hold real numbers"),
        ({"fluid.viscosity": print}, "fluid.viscosity is no array of numbers"),
        ({"time.steps": 10**30}, "time.steps"),
        ({"fluid.initial_velocity": np.zeros((1, 9, 24, 3))}, "takes no array"),
        ({"geometry": [{"shape": "image", "file": [[1, 0], [1]]}]}, "geometry.0.file is no array"),
        ({"geometry": [{"shape": "image", "file": np.ma.masked_equal(np.eye(9), 1)}]}, "masked"),
        ({"geometry": [{"shape": "stl", "file": "n\udce9.stl"}]}, "UTF|utf|cannot"),
    ],
)
def test_bad_input_is_named(changes, message):
    for arguments in ({"deck": CHANNEL | changes}, {"deck": CHANNEL, "set": changes}):
        with pytest.raises(ValueError, match=message) as raised:
            kernos.Case("lbm", **arguments)
        assert raised.type is kernos.InputError


def test_a_bad_field_leaves_the_case_as_it_was():
    case = kernos.Case("diffusion", BOX | {"initial.value": 3})
    for name, values, message in [
        ("value", np.zeros((9, 7, 5)), r"shape \(5, 7, 9\), but the array has \(9, 7, 5\)"),
        ("value", np.inf, "not finite"),
        ("flux", 0, "can only be read"),
        ("valeu", 0, "there is no field 'valeu'; this solver has flux value"),
    ]:
        with pytest.raises(kernos.InputError, match=message):
            case[name] = values
    assert (case["value"] == 3).all() and "value" in case
    case.close()
    with pytest.raises(kernos.InputError, match="closed"):
        case.step()
    assert "closed" in repr(case)


def test_a_doubt_is_one_warning_at_the_line_of_the_call():
    with pytest.warns(kernos.Doubt, match="ignores") as caught:
        result = kernos.run("diffusion", BOX, set={"diffusion.mode": "steady", "time.steps": 3})
        assert len(result.summary["warnings"]) == 1
    assert [warning.filename for warning in caught] == [__file__]


def test_a_run_that_diverges_gives_no_field():
    deck = {"domain.cells": [2], "initial.value": 1, "diffusion.weights.center": 1e10}
    case = kernos.Case("diffusion", deck)
    with pytest.raises(RuntimeError, match="diverged"):
        case.step(500)
    with pytest.raises(RuntimeError, match="diverged"):
        case["value"]
    assert "diverged" in case._repr_html_()


def test_a_result_describes_itself():
    result = kernos.run("lbm", CHANNEL)
    assert repr(result).startswith("<kernos.Case lbm: finished at step 25\n")
    assert "bodies.post.force = [" in repr(result) and "velocity" in result.fields
    assert "24 x 9" in result.description and "`fluid.viscosity`" in kernos.keys("lbm")
    assert '<img src="data:image/png;base64,iVBOR' in result._repr_html_()
    pairs = kernos.Case("pairs", {"points.random": 50, "histogram": {}})
    assert "running" in repr(pairs) and pairs._repr_png_() is None
    assert pairs.run()._repr_png_().startswith(b"\x89PNG")


def test_a_drop_that_is_written_gets_laplace_s_pressure():
    deck = {
        "domain": {"cells": [48, 48]},
        "fluid": {"viscosity": 0.1},
        "second_fluid": {"density": 1, "viscosity": 0.1, "tension": 0.01},
    }
    case = kernos.Case("lbm", deck)
    _, y, x = np.indices((1, 48, 48)) - 23.5
    drop = 1 / (1 + np.exp(np.hypot(x, y) - 14))
    case["fraction"] = drop
    assert np.array_equal(case["fraction"], drop)
    case.step(2000)
    assert case.summary["second_fluid"]["volume"] == pytest.approx(drop.sum(), rel=1e-12)
    assert case["pressure"][0, 24, 24] - case["pressure"][0, 0, 0] == pytest.approx(0.01 / 14, 0.02)


def test_a_flow_takes_and_gives_its_temperature_and_moves_its_balls():
    balls = np.array([[8.0, 24, 3], [22, 24, 3.5]])
    deck = {
        "domain": {"cells": [32, 32]},
        "fluid": {"viscosity": 0.1, "gravity": [0, -1e-4]},
        "lbm": {"tau": 0.8},
        "heat": {"diffusivity": 0.01, "expansion": 1},
        "geometry": [{"name": "balls", "shape": "spheres", "file": balls, "density": 2}],
    }
    case = kernos.Case("lbm", deck)
    case.step(3)
    warm = np.zeros((1, 32, 32))
    warm[0, 4:10, 12:20] = 1
    case["temperature"] = warm
    assert np.array_equal(case["temperature"], warm)
    case.step(202)
    assert case["temperature"].sum() == pytest.approx(48, rel=1e-9)
    assert case["velocity"][0, 7, 16, 1] > 1e-4
    assert np.all(np.array(case.summary["bodies"]["balls"]["balls"]["position"])[:, 1] < 23.95)
    with pytest.raises(ValueError, match="temperature"):
        case["value"]
