"""Permeability mode, against long marches and exact values."""

import numpy as np
import pytest
from conftest import assert_same_bits, needs_mpi
from meshes import binary_stl, quads, tube
from rocks import blobs, fractured, image_job, layered, periodic, pinhole

SHAPE = (20, 22, 24)
MODE = 'lbm.mode = "permeability"\n'


def solve(job, solid, *keys, ranks=1):
    case = image_job(job, solid, ranks)
    case.done = case.run(*keys)
    return case


def along_x(job, solid, *keys):
    return solve(job, solid, "lbm.axes=x", *keys).summary()["effective"]["x"]


def march(job, solid, *keys):
    case = job(
        "lbm",
        """geometry = [{ shape = "image", file = "rock.npy" }]
        fluid = { viscosity = 1, acceleration = [1e-7, 0, 0] }
        lbm.tau = 0.7
        time = { steps = 200000, steady = 1e-7 }""",
    )
    np.save(case.deck.with_name("rock.npy"), solid)
    case.run(*keys)
    assert case.summary()["steady"]
    return case.summary()


@pytest.mark.parametrize(
    "solid",
    [
        blobs(SHAPE, 0.22, 1.2),
        blobs(SHAPE, 0.8, 3),
        layered(SHAPE),
        fractured(SHAPE),
        pinhole((12, 12, 16)),
        blobs((40, 50), 0.7, 2),
    ],
    ids=["tight", "open", "layered", "fractured", "pinhole", "flat"],
)
def test_the_error_is_within_its_estimate_of_a_long_march(job, solid):
    whole = np.concatenate([solid, solid[..., ::-1]], axis=-1)
    exact = march(job, whole, *periodic("x"))["permeability"]
    assert exact > 0
    for tolerance in (0.1, 1e-2, 1e-3, 1e-5):
        found = along_x(job, solid, f"lbm.tolerance={tolerance}")
        assert abs(found["permeability"] / exact - 1) <= found["error"] <= tolerance
        assert found["steps"] < 150


def test_the_slow_flow_on_both_sides_of_a_long_capillary_is_right_too(job):
    solid = np.zeros((200, 200), bool)
    solid[:, 50:150] = True
    solid[100] = False
    exact = along_x(job, solid, "precision=double", "lbm.tolerance=1e-10")["hydraulic_tortuosity"]
    assert along_x(job, solid)["hydraulic_tortuosity"] == pytest.approx(exact, rel=0.01)


def test_a_periodic_sample_has_a_symmetric_tensor(job):
    z, y, x = np.indices((16, 16, 16))
    solid = blobs(x.shape, 0.7, 2) | ((x + y) % 16 < 4)
    tensor = np.array(solve(job, solid, *periodic()).summary()["effective"]["tensor"])
    column = np.array(march(job, solid, *periodic())["mean_velocity"]) / 1e-7
    assert tensor[:, 0] == pytest.approx(column, abs=1e-3 * column[0])
    assert tensor == pytest.approx(tensor.T, abs=1e-3 * column[0])
    assert tensor[0, 1] < -0.9 * tensor[0, 0]
    assert "tensor" not in solve(job, solid, *periodic("xy")).summary()["effective"]


def test_closed_pores_and_blocked_axes_take_no_steps(job):
    solid = np.ones((12, 12, 10), bool)
    solid[1:5, 1:7] = False
    plain = along_x(job, solid)
    solid[7:11, 2:10, 2:8] = solid[7:11, 11, :5] = False
    case = solve(job, solid)
    summary = case.summary()
    assert summary["effective"]["x"] == plain
    assert plain["hydraulic_tortuosity"] == pytest.approx(1, abs=1e-4)
    assert summary["porosity"] == pytest.approx(1 - solid.mean())
    assert summary["connected_porosity"] == pytest.approx(24 / 144)
    for axis in "yz":
        blocked = summary["effective"][axis]
        assert (blocked["permeability"], blocked["percolates"], blocked["steps"]) == (0, False, 0)
    assert "z: permeability 0, because no pores lead" in case.done.stdout
    assert case.done.stderr == ""


def test_pores_that_meet_only_at_edges_do_not_percolate(job):
    assert not along_x(job, np.indices((6, 6)).sum(axis=0) % 2)["percolates"]


def test_tilted_slits_have_their_tortuosity_and_their_surface(job):
    y, x = np.indices((40, 80))
    summary = solve(job, (2 * y - x) % 40 < 12, *periodic("xy")).summary()
    assert summary["effective"]["x"]["hydraulic_tortuosity"] == pytest.approx(1.25**0.5, rel=5e-3)
    assert summary["effective"]["y"]["hydraulic_tortuosity"] == pytest.approx(5**0.5, rel=5e-3)
    assert summary["specific_surface"] == pytest.approx(4 * 1.25**0.5 / 40, rel=0.02)


def test_narrow_throats_are_reported_and_warned_of(job):
    case = solve(job, pinhole(SHAPE), "lbm.axes=x")
    found = case.summary()["effective"]["x"]
    assert found["throat_flow"] == pytest.approx(1, abs=0.01)
    assert found["throat_resistance"] > 0.7
    assert "of the flow passes throats under three cells wide" in case.done.stderr
    fine = solve(job, pinhole(SHAPE), "lbm.axes=x", "domain.subdivide=2")
    assert (fine.summary()["effective"]["x"]["throat_flow"], fine.done.stderr) == (0, "")


def test_it_says_what_it_took_for_solid_and_in_which_unit(job):
    phases = np.zeros((8, 5), np.uint8)
    phases[:2] = [[3], [7]]
    slit = (6**3 / 12 + 6 / 24) / 8
    refused = image_job(job, phases).run(status=2).stderr
    assert "choose the solid, as in --set 'geometry.0.labels=[3, 7]'" in refused
    for keys, words, metres in [
        ([], "lengths are in voxels", None),
        (["domain.spacing=2e-6"], "taken to be in metres", 2e-6),
        (["domain.spacing=2", "output.units.length=um"], "lengths are in um", 2e-6),
    ]:
        case = solve(job, phases, "geometry.0.labels=0", "geometry.0.invert=true", *keys)
        assert "taken for solid: 3, 7; for pores: 0" in case.done.stdout
        assert words in case.done.stdout
        wanted = metres and pytest.approx(slit * metres**2 / 9.869233e-16, rel=1e-3)
        assert case.summary()["effective"]["x"]["millidarcy"] == wanted


def test_a_fluid_a_drive_and_a_tau_change_nothing(job):
    solid = blobs((30, 30), 0.8, 4)
    keys = "lbm.tau=0.51", "fluid.viscosity=3", "fluid.acceleration=[1e9, 0]", "time.steps=1"
    case = solve(job, solid, "lbm.axes=x", *keys)
    assert case.summary()["effective"]["x"] == along_x(job, solid)
    assert "this mode ignores [fluid], [time], lbm.tau" in case.done.stderr


def test_curved_walls_converge_at_second_order(job):
    def error(cells):
        case = job(
            "lbm",
            MODE
            + f"""domain = {{ cells = [3, {cells}, {cells}], spacing = {1 / cells} }}
            geometry = [{{ shape = "mesh", file = "pipe.stl", invert = true }}]""",
        )
        pipe = tube([-1, 0.51, 0.48], [2, 0.51, 0.48], 0.43)
        case.deck.with_name("pipe.stl").write_bytes(binary_stl(pipe))
        case.run("lbm.axes=x", "lbm.tolerance=1e-6")
        # The flow goes with the square of the area, which 48 sides make a little smaller.
        exact = np.pi * 0.43**4 / 8 * np.sinc(2 / 48) ** 2
        return abs(case.summary()["effective"]["x"]["permeability"] / exact - 1)

    assert all(error(cells) < 2.5 / cells**2 for cells in (16, 32, 64))


def sheet_job(job, corners, ranks=1):
    deck = """domain.cells = [8, 24, 6]
        geometry = [{ shape = "mesh", file = "sheet.stl", sheet = true }]"""
    case = job("lbm", MODE + deck, ranks)
    case.deck.with_name("sheet.stl").write_bytes(binary_stl(quads(corners)))
    return case


def test_a_sheet_parts_a_slit_and_blocks_the_way_across(job):
    case = sheet_job(job, [(-2, 10.1, -2), (12, 10.1, -2), (12, 10.1, 9), (-2, 10.1, 9)])
    case.run(*periodic("z"))
    found = case.summary()["effective"]
    assert found["x"]["permeability"] == pytest.approx((10.1**3 + 13.9**3) / 288, rel=5e-3)
    assert not found["y"]["percolates"]
    assert case.summary()["specific_surface"] == pytest.approx(2 / 24)


def test_the_snapshot_has_a_mean_velocity_of_one_and_carries_a_tracer(job):
    solid = blobs(SHAPE, 0.6, 2.5)
    flow = solve(job, solid, "lbm.axes=x", "domain.spacing=0.5")
    fields = flow.last()
    assert np.array_equal(fields["label"], solid)
    assert fields["velocity"][..., 0].mean() == pytest.approx(1, rel=5e-3)
    drop = 12 / flow.summary()["effective"]["x"]["permeability"]
    inlet, outlet = (fields["pressure"][..., k][~solid[..., k]] for k in (0, -1))
    assert (np.median(inlet), np.median(outlet)) == pytest.approx((drop, 0), abs=0.05 * drop)
    tracer = job(
        "diffusion",
        f"""domain = {{ cells = [24, 22, 20], spacing = 0.5 }}
        advection = {{ file = "{flow.out}", scale = 0.25 }}
        material.diffusivity = 0.01
        boundary = {{ xmin = {{ type = "inflow", value = 1 }}, xmax.type = "outflow" }}
        time.steps = 5""",
    )
    assert tracer.run().stderr == ""
    assert tracer.summary()["faces"]["xmin"]["discharge"] == pytest.approx(0.25 * 110, rel=0.02)


def test_a_restart_goes_on_with_the_next_axis(job):
    solid = blobs(SHAPE, 0.5, 2)
    whole = solve(job, solid)
    parts = image_job(job, solid)
    parts.run("output.wall_time=1e-9", status=3)
    assert list(parts.summary()["effective"]) == ["x"]
    for _ in range(2):
        parts.run("--restart")
        assert parts.summary()["effective"] == whole.summary()["effective"]
        assert parts.summary()["warnings"] == whole.summary()["warnings"]
        assert_same_bits(parts.last(), whole.last())
    assert "lbm.mode" in parts.run("--restart", "lbm.mode=transient", status=2).stderr
    np.save(parts.deck, solid[::-1])
    assert "differs from that of the checkpoint's run" in parts.run("--restart", status=2).stderr


def test_a_tolerance_that_rounding_forbids_is_warned_of(job):
    solid = blobs((30, 30), 0.8, 4)
    case = solve(job, solid, "lbm.axes=x", "lbm.tolerance=1e-20")
    assert "stalled with an error of up to" in case.done.stderr
    exact = along_x(job, solid, "lbm.tolerance=1e-20", "precision=double")
    assert exact["error"] < 1e-20
    found = case.summary()["effective"]["x"]
    assert abs(found["permeability"] / exact["permeability"] - 1) < found["error"] < 1e-9


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["precision=half"], "too coarse for a permeability"),
        (["boundary.xmin.type=pressure"], "has no place in permeability mode"),
        (["lbm.axes=z"], "must name some of the axes x, y"),
        (["lbm.axes=xy"], "must be one of"),
        (["lbm.axes=[]"], "lbm.axes"),
        (["lbm.tolerance=0.5"], "must be 0.1 or less"),
        (["domain.spacing=[1, 2]"], "domain.subdivide can cut long voxels into cubes"),
        (["probe=[{at=[1, 1]}]"], "probe.0.at"),
        (["average.start=1"], "average.start"),
        (["output.slice.field=vorticity"], "is not found in permeability mode"),
        (periodic("y"), "the permeability is infinite"),
        (["lbm.mode=", "lbm.axes=x", "fluid.viscosity=1", "lbm.tau=1"], "lbm.axes"),
    ],
)
def test_what_the_mode_cannot_do_is_refused_by_name(job, keys, words):
    case = job("lbm", MODE + "domain.cells = [5, 6]")
    assert words in case.run(*keys, status=2).stderr
    assert not case.out.exists()


def assert_same_results(one, several):
    for key in ("porosity", "connected_porosity", "specific_surface"):
        assert several.summary()[key] == pytest.approx(one.summary()[key], rel=1e-12)
    for axis in set("xyz") & set(one.summary()["effective"]):
        wanted, got = (case.summary()["effective"][axis] for case in (one, several))
        for key in wanted.keys() - {"steps", "error", "velocity_error"}:
            assert got[key] == pytest.approx(wanted[key], rel=1e-5, abs=1e-9), key
    assert several.last()["velocity"] == pytest.approx(one.last()["velocity"], abs=1e-3)


EXACTLY = "precision=double", "lbm.tolerance=1e-13"


@needs_mpi
@pytest.mark.parametrize(
    ("ranks", "keys"),
    [
        ([2, 2, 1], []),
        ([1, 2, 3], [*periodic(), "lbm.tolerance=1e-7"]),
        ([3, 1, 1], [*periodic("x"), "domain.subdivide=2", "geometry.0.crop.min=[3, 2, 9]"]),
    ],
)
def test_several_ranks_give_the_results_of_one(job, ranks, keys):
    # So rough that many pores hang on the rest by an edge.
    solid = blobs(SHAPE, 0.3, 0.6)
    several = solve(job, solid, *EXACTLY, *keys, f"domain.ranks={ranks}", ranks=int(np.prod(ranks)))
    assert_same_results(solve(job, solid, *EXACTLY, *keys), several)


@needs_mpi
def test_ranks_may_have_no_pores_or_share_a_sheet(job):
    solid = np.ones((6, 24, 8), bool)
    solid[1:5, 1:6] = False
    keys = *EXACTLY, "lbm.axes=x"
    assert_same_results(solve(job, solid, *keys), solve(job, solid, *keys, ranks=3))
    corners = [(2, 6.2, -2), (7, 15, -2), (7, 15, 4), (2, 6.2, 4)]
    one, several = sheet_job(job, corners), sheet_job(job, corners, 4)
    one.run(*EXACTLY)
    several.run(*EXACTLY, "domain.ranks=[2, 2, 1]")
    assert_same_results(one, several)
