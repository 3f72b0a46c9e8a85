"""Meshes as they come: their formats, flaws, parts and thin walls."""

import gzip
import io

import numpy as np
import pytest
from meshes import OBLIQUE, ascii_stl, binary_stl, cuboid, disc, obj, ply, quads, tube, with_files
from PIL import Image

FLOW = "fluid.viscosity = 0.1\nlbm.tau = 0.8\ntime.steps = 0\noutput.pictures = false\n"
BOX = cuboid([6.4, 5, 4.3], [2.2, 1.8, 1.9])
IN_BOX = np.pad(np.ones((4, 5, 7)), [(2, 2), (2, 2), (2, 3)])


def mesh_job(job, content, entry="", name="m.stl", keys="domain.cells = [12, 9, 8]"):
    entry = f"name = 'm', shape = 'mesh', file = '{name}'" + (entry and f", {entry}")
    return with_files(job("lbm", f"{FLOW}{keys}\ngeometry = [{{ {entry} }}]"), {name: content})


def labels_of(case, *arguments):
    assert case.run(*arguments).stderr == ""
    return case.last()["label"]


FILES = {
    "binary.stl": binary_stl(BOX),
    "no_count.stl": binary_stl(BOX)[:80] + bytes(4) + binary_stl(BOX)[84:],
    "text.STL.gz": gzip.compress(ascii_stl(BOX)),
    "plain.obj": obj(BOX),
    "windows.OBJ": b"\xef\xbb\xbfmtllib lost.mtl\r\n" + obj(BOX).replace(b"\n", b"\r\n"),
    "packed.obj.gz": gzip.compress(obj(BOX)),
    "text.ply": ply(BOX),
    "windows.ply": ply(BOX).replace(b"\n", b"\r\n"),
    "little.ply": ply(BOX, "<"),
    "big.ply.gz": gzip.compress(ply(BOX, ">")),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_cells(job, name):
    assert np.array_equal(labels_of(mesh_job(job, FILES[name], name=name)), IN_BOX)


@pytest.mark.parametrize("encode", [binary_stl, ascii_stl])
def test_a_placed_mesh_feels_the_same_force_as_the_shape(job, encode):
    entry = "scale = 0.001, rotate = [0, 0, 90], translate = [7.25, 2.125, 3.75]"
    mesh, box = (mesh_job(job, encode(cuboid([4000, 3000, 2000])), entry) for _ in range(2))
    moving = "time.steps=50", "boundary.ymax.velocity=[0.05, 0, 0]"
    shape = "geometry=[{name='m', shape='box', min=[4.25, 2.125, 3.75], max=[7.25, 6.125, 5.75]}]"
    assert np.array_equal(
        labels_of(mesh, *moving, "geometry.m.shape=stl"), labels_of(box, *moving, shape)
    )
    for key in ("force", "torque"):
        wanted = box.summary()["bodies"]["m"][key]
        assert mesh.summary()["bodies"]["m"][key] == pytest.approx(wanted, rel=1e-5)


def with_t_junction(triangles):
    a, b, c = triangles[0]
    return np.concatenate([[[a, (a + b) / 2, c], [(a + b) / 2, b, c]], triangles[1:]])


FLAWED = {
    "a hole": (BOX[1:], "11 triangles; 3 open edges, 0 of them in seams; 1 rim"),
    "no floor": (np.delete(BOX, [8, 9], 0), "facing [0.00, 0.00, -1.00], of area 32"),
    "a T-junction": (with_t_junction(BOX), "3 open edges, 3 of them in seams; 0 rims"),
    "rounded seams": (BOX + np.random.default_rng(1).normal(0, 2e-3, BOX.shape), "0 rims"),
    "a repeated facet": (np.concatenate([BOX, BOX[:1]]), "1 repeated ones left out; closed"),
    "flipped facets": (np.concatenate([BOX[:3, ::-1], BOX[3:]]), "3 turned over; closed"),
    "both sides": (np.concatenate([BOX, BOX[:, ::-1]]), "12 repeated"),
    "a flipped shell that overlaps": (
        np.concatenate(
            [
                cuboid([4, 5, 4.3], [2.2, 1.8, 1.9])[1:],
                cuboid([4, 4.8, 4.1], [4.6, 1.9, 2])[:, ::-1],
            ]
        ),
        "12 turned over",
    ),
}


@pytest.mark.parametrize("flaw", FLAWED)
def test_a_flawed_mesh_gives_the_solid_that_a_person_sees(job, flaw):
    triangles, finding = FLAWED[flaw]
    case = mesh_job(job, ascii_stl(triangles))
    assert finding in case.run("--check").stdout
    assert np.array_equal(labels_of(case), IN_BOX)


def test_diffusion_takes_such_a_mesh_too_and_a_sheet_as_a_layer(job):
    deck = """
        domain.cells = [12, 9, 8]
        material.diffusivity = 1
        diffusion = { mode = "effective", axes = ["x"] }
        geometry = [{ shape = "mesh", file = "m.obj", diffusivity = 0.1 }]
    """
    solid = with_files(job("diffusion", deck), {"m.obj": obj(BOX[1:])})
    assert np.array_equal(labels_of(solid), IN_BOX)
    sheet = with_files(job("diffusion", deck), {"m.obj": obj(disc([5.3, 4, 4], [1, 0, 0], 9))})
    sheet.run("geometry.0.sheet=true")
    assert sheet.summary()["effective"]["x"]["diffusivity"] == pytest.approx(12 / (11 + 10))
    thin = with_files(job("diffusion", deck), {"m.obj": obj(cuboid([4, 4, 0.4], [1, 1, 2.3]))})
    assert "thinner than a cell" in thin.run("diffusion.surfaces=staircase").stderr
    assert thin.run("--force").stderr == ""
    assert thin.summary()["volume_fractions"]["bodies"]["body1"] == pytest.approx(
        6.4 / 864, rel=1e-3
    )


SLIT = """
    domain.cells = [4, 24, 4]
    fluid.acceleration = [1e-6, 0, 0]
""" + "".join(f"boundary.{face}.type = 'periodic'\n" for face in ("xmin", "xmax", "zmin", "zmax"))


@pytest.mark.parametrize("thickness", [0, 0.4])
def test_a_thin_wall_parts_a_slit_and_carries_its_share(job, thickness):
    plate = cuboid([10, thickness, 10], [-3, 9.8, -3])
    case = mesh_job(job, obj(plate if thickness else plate[4:6]), name="m.obj", keys=SLIT)
    assert not labels_of(
        case, "time.steps=4000", f"geometry.m.sheet={str(not thickness).lower()}"
    ).any()
    gaps = np.array([9.8, 14.2 - thickness])
    assert case.summary()["permeability"] == pytest.approx(sum(gaps**3) / 12 / 24, rel=0.015)
    body = case.summary()["bodies"]["m"]
    assert body["force"][0] == pytest.approx(1e-6 * 16 * 24 / 2, rel=0.03)
    assert body["area"] == pytest.approx(2 * 16)


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_an_oblique_sheet_is_tight(job, collision):
    keys = "domain.cells = [14, 9, 8]\nboundary.ymin.type = 'slip'\n"
    keys += "boundary.xmin = { type = 'wall', velocity = [0, 0.05, 0] }"
    case = mesh_job(job, obj(disc([7, 4, 4], OBLIQUE, 12)), "sheet = true", "m.obj", keys)
    case.run("time.steps=100", f"lbm.collision={collision}")
    behind = (np.indices((8, 9, 14))[::-1].transpose(1, 2, 3, 0) + 0.5 - [7, 4, 4]) @ OBLIQUE > 0.01
    velocity = case.last()["velocity"]
    assert abs(velocity[~behind]).max() > 0.02 and abs(velocity[behind]).max() < 1e-15


@pytest.mark.parametrize(
    ("name", "encode"), [("m.obj", obj), ("m.stl", lambda *part: ascii_stl(*part) + b"\n")]
)
def test_each_part_has_its_own_force(job, name, encode):
    content = encode(BOX[:2], "front face") + encode(BOX[2:4], "back") + encode(BOX[4:], "sides")
    case = mesh_job(job, content, name=name)
    case.run("fluid.acceleration=[1e-5, 0, 0]", "lbm.walls=staircase", "time.steps=1500")
    body = case.summary()["bodies"]["m"]
    forces = {name: part["force"] for name, part in body["parts"].items()}
    assert list(forces) == ["front face", "back", "sides"]
    assert np.sum(list(forces.values()), axis=0) == pytest.approx(body["force"], abs=1e-15)
    # At rest there is only the buoyancy, which acts on the ends.
    assert body["force"][0] == pytest.approx(-1e-5 * IN_BOX.sum(), rel=0.02)
    assert abs(forces["sides"][0]) < 0.2 * abs(body["force"][0])


def test_the_domain_is_fitted_and_the_blockage_told(job):
    keys = "domain = { margin = [2, 6, 1.5, 1.5, 0, 4], spacing = 0.5 }"
    case = mesh_job(job, binary_stl(cuboid([3, 2, 1], [100, -7, 5])), keys=keys)
    drawing = case.deck.with_name("cells.png")
    text = case.run("--draw", drawing).stdout
    assert (
        "the origin is [98, -8.5, 5]" in text and "frontal area 2 along x, a blockage of 8%" in text
    )
    assert Image.open(io.BytesIO(drawing.read_bytes())).width > 300 and not case.out.exists()
    assert np.array_equal(labels_of(case), np.pad(np.ones((2, 4, 6)), [(0, 8), (3, 3), (4, 12)]))
    assert (case.summary()["frontal_area"], case.summary()["blockage"]) == (2, 0.08)
    assert (
        "needs a margin"
        in case.run("geometry.m.invert=true", "domain.margin=0", "--check", status=2).stderr
    )
    assert "check the units" in case.run("geometry.m.scale=0.001", status=2).stderr
    assert "check the units" in case.run("geometry.m.scale=1000", status=2).stderr


def test_a_thick_solid_has_no_thin_walls_even_where_it_grazes_centres(job):
    slanted = cuboid([40, 40, 40], [4.5, -20, -20])
    slanted[..., 0] += slanted[..., 1] / 40_000
    text = mesh_job(job, ascii_stl(slanted)).run("--check").stdout
    assert "links to walls" in text and "thin" not in text


def test_pipes_that_overlap_make_one_space(job):
    halves = cuboid([9, 4, 4], [-2, 2, 2]), cuboid([9, 4.2, 4.2], [5.2, 1.9, 1.9])
    keys = "domain.cells = [12, 9, 8]\nboundary.xmax.type = 'pressure'\n"
    keys += "boundary.xmin = { type = 'flow_rate', flow_rate = '0.1 * tanh(t / 50)' }"
    case = mesh_job(job, binary_stl(np.concatenate(halves)), "invert = true", keys=keys)
    steady = "time={steps=2000, steady=1e-6}"
    assert "curved walls leak" in case.run(steady).stderr
    labels_of(case, steady, "lbm.walls=staircase", "--force")
    assert case.summary()["openings"]["xmax"]["flow_rate"] == pytest.approx(-0.1, rel=1e-4)


CUBE = cuboid([4, 4, 4])


@pytest.mark.parametrize(
    ("name", "content", "entry", "cause"),
    [
        ("m.stl", binary_stl(CUBE)[:-60], "", "truncated, with 10 of the 12 triangles"),
        ("m.stl", ascii_stl(CUBE)[:-200], "", "m.stl:"),
        ("m.stl.gz", gzip.compress(ascii_stl(CUBE))[:-30], "", "cannot unpack"),
        ("m.obj", b"v 0 0 0\nv 1 1 1\nv 0 1 0\nf 1 2 9\n", "", "not a whole .obj file"),
        ("m.obj", b"v 0 0 0\nv 1 1 1\nv 0 1 0\n", "", "faces"),
        ("m.ply", ply(CUBE, "<").replace(b"element face", b"element tristrips"), "", "strips"),
        ("m.ply", ply(CUBE)[:-40], "", "not a whole .ply file"),
        ("m.ply", ply(CUBE, "<")[:-40], "", "not a whole .ply file"),
        (
            "m.stl",
            binary_stl(quads([[1, 1, 3], [6, 1, 3], [6, 6, 4], [1, 6, 4]])),
            "",
            "sheet = true",
        ),
        (
            "m.stl",
            binary_stl(tube([1, 1, 1], [6, 6, 6], 1)),
            "sheet = true, invert = true",
            "no inside",
        ),
        ("m.stl", binary_stl(CUBE), "scale = 0.001", "scale by 1000 "),
        ("m.stl", binary_stl(CUBE), "scale = 1e6", "scale by 1e-06 "),
        ("m.stl", binary_stl(CUBE), "translate = [0, 0, 9]", "lies outside the domain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_named(job, name, content, entry, cause):
    case = mesh_job(job, content, entry, name, "domain.cells = [8, 8, 8]")
    message = case.run(status=2).stderr
    assert cause in message and "deck.toml:6" in message
    assert message.count("\n") == 1
    assert not case.out.exists()
    case.deck.with_name(name).unlink()
    assert "No such file" in case.run(status=2).stderr
