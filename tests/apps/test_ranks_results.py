"""Several ranks give the results of one. KERNOS_SEEDS sets the number of random decks."""

import json
import os
import re

import h5py
import numpy as np
import pytest
import tifffile
from conftest import assert_same_bits, needs_mpi
from meshes import busy_vessel
from PIL import Image
from random_decks import random_device, random_diffusion, random_flow

pytestmark = needs_mpi

ARRANGEMENTS = [(2, 2, 1), (1, 1, 2), (3, 1, 1), (1, 2, 2), (1, 3, 1), (2, 2, 2), (4, 1, 1)]
SEEDS = range(int(os.environ.get("KERNOS_SEEDS", len(ARRANGEMENTS) * 2)))
OF_THE_RUN = ("seconds", "rate", "ranks", "device", "iterations", "residual", "imbalance")


def flat(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    parts = [flat(entry, f"{path}/{key}") for key, entry in entries if key not in OF_THE_RUN]
    return {key: entry for part in parts for key, entry in part.items()}


def reported(case):
    rows = [{k: json.loads(v or "null") for k, v in row.items()} for row in case.history()]
    summary = case.summary()
    if balance := summary.pop("balance", None):
        # Its terms may cancel, so they count as shares of their sizes.
        sizes = 1 + sum(map(abs, balance.values()))
        summary["balance"] = {name: term / sizes for name, term in balance.items()}
    summary["warnings"] = [text.replace(str(case.deck), "") for text in summary["warnings"]]
    return flat([summary, rows])


def run_both(make, ranks, *arguments, tolerance=1e-12):
    one, several = make(1), make(ranks)
    warnings = one.run(*arguments).stderr.replace(str(one.deck), str(several.deck))
    assert several.run(*arguments).stderr == warnings
    assert several.summary()["ranks"] == ranks
    assert reported(several) == pytest.approx(reported(one), rel=tolerance, abs=tolerance)
    return one, several


def run_random(job, app, seed, make_deck, *arguments, **options):
    arrangement = ARRANGEMENTS[seed % len(ARRANGEMENTS)]
    deck = make_deck(seed, arrangement, *arguments)
    return run_both(lambda n: deck.make(job, app, n), int(np.prod(arrangement)), **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flow_has_the_same_bits(job, seed):
    one, several = run_random(job, "lbm", seed, random_flow)
    assert_same_bits(several.last(), one.last())
    for name in ("lines.csv", "slice.png", "fields.xmf2"):
        assert several.contents()[name] == one.contents()[name], name


@pytest.mark.parametrize(
    ("arrangement", "keys"),
    [
        ([2, 2, 1], "lbm.layout=sparse"),
        ([3, 1, 2], "lbm.layout=dense"),
        ([1, 2, 2], "lbm.collision=cumulant"),
    ],
)
def test_a_vessel_has_the_same_bits_also_across_a_restart(job, arrangement, keys):
    one, several = busy_vessel(job), busy_vessel(job, int(np.prod(arrangement)))
    one.run(keys)
    several.run(keys, f"domain.ranks={arrangement}", "time.steps=13", "output.checkpoint_every=5")
    several.run(keys, f"domain.ranks={arrangement[::-1]}", "--restart")
    assert reported(several) == pytest.approx(reported(one), rel=1e-11, abs=1e-12)
    for pattern in ("fields_*.h5", "surfaces_*.h5"):
        assert_same_bits(several.last(pattern), one.last(pattern))


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_thin_walls_across_ranks_have_the_same_bits(job, collision):
    def make(ranks):
        case = busy_vessel(job, ranks)
        case.deck.write_text(case.deck.read_text().split("[[opening]]")[0])
        return case

    keys = "geometry.wall.invert=", "geometry.wall.sheet=true", f"lbm.collision={collision}"
    flow = "fluid.acceleration=[1e-4, 0, 0]", "boundary.ymin.type=slip"
    region = "output.region={min=[0, 0, 0], max=[15, 9, 5]}"
    one, several = run_both(make, 4, *keys, *flow, region)
    for pattern in ("fields_*.h5", "surfaces_*.h5"):
        assert_same_bits(several.last(pattern), one.last(pattern))


@pytest.mark.parametrize("seed", SEEDS)
def test_explicit_diffusion_has_the_same_bits(job, seed):
    one, several = run_random(job, "diffusion", seed, random_diffusion, "explicit")
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize("arrangement", [[2, 2, 1], [1, 1, 3], [2, 1, 2]])
def test_several_diffusion_steps_in_a_pass_have_the_same_bits(job, arrangement):
    deck = """
        domain.cells = [131, 97, 200]
        material.diffusivity = [1, 2, 3]
        initial.value = "sin(x + y * z)"
        boundary = { xmin.type = "periodic", xmax.type = "periodic", ymax.flux = "cos(x)" }
        time.steps = 11
    """
    one, several = job("diffusion", deck), job("diffusion", deck, int(np.prod(arrangement)))
    one.run("output.report_every=1")
    several.run(f"domain.ranks={arrangement}")
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize("arrangement", [[2, 2, 1], [1, 2, 2], [2, 1, 1]])
@pytest.mark.parametrize("precision", ["single", "double"])
def test_deep_ghosts_give_the_same_bits(job, arrangement, precision):
    """On a GPU, boxes of this size trade three layers once for three steps."""
    deck = f"""
        precision = "{precision}"
        domain.cells = {[100 * ranks - 1 for ranks in arrangement]}
        domain.spacing = 1
        material.diffusivity = [1, 2, 3]
        initial.value = "sin(x + y * z)"
        time.steps = 11
        [boundary]
        xmin = {{ type = "value", value = 2 }}
        ymax = {{ type = "flux", flux = 0.3 }}
        zmin.type = "periodic"
        zmax.type = "periodic"
    """
    if arrangement[1] == 2:
        deck += "[[geometry]]\nshape='sphere'\ncenter=[70, 110, 80]\nradius=92\ndiffusivity=0.4"
    one, several = job("diffusion", deck), job("diffusion", deck, int(np.prod(arrangement)))
    one.run("output.report_every=1")
    several.run(f"domain.ranks={arrangement}", "output.report_every=7")
    assert_same_bits(several.last(), one.last())


def test_two_flow_steps_in_a_launch_have_the_same_bits(job):
    deck = """
        domain = { cells = [270, 170, 61], spacing = 1 }
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        geometry = [{ shape = "sphere", center = [130, 80, 30], radius = 14 }]
        time.steps = 9
        boundary.xmin = { type = "velocity", velocity = ["0.02 * cos(y + z)", 0, 0] }
        boundary.xmax.type = "pressure"
    """
    one, several = job("lbm", deck), job("lbm", deck, 4)
    one.run("output.report_every=1")
    several.run("domain.ranks=[1, 2, 2]", "output.report_every=9")
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize("arrangement", [[2, 2, 1], [1, 1, 3], [2, 1, 2]])
def test_several_flow_steps_in_a_pass_have_the_same_bits(job, arrangement):
    deck = """
        domain = { cells = [41, 29, 200], spacing = 1 }
        fluid.viscosity = 0.1
        lbm.tau = 0.8
        fluid.initial_velocity = ["0.02 * sin(x + y * z)", 0, "0.01 * cos(x - y)"]
        geometry = [{ shape = "sphere", center = [19, 13, 96], radius = 9 }]
        time.steps = 23
        [boundary]
        xmin = { type = "velocity", velocity = ["0.02 * cos(y + z)", 0, 0] }
        xmax.type = "pressure"
        ymin.type = "slip"
        zmin.type = "periodic"
        zmax.type = "periodic"
    """
    one, several = job("lbm", deck), job("lbm", deck, int(np.prod(arrangement)))
    one.run("output.report_every=1")
    several.run(f"domain.ranks={arrangement}")
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize(
    ("cells", "arrangement", "collision"),
    [
        ([160, 128, 12], [1, 1, 3], "trt"),  # only the middle rank has that much
        ([150, 140, 130], [2, 2, 2], "trt"),
        ([130, 120, 110], [2, 2, 1], "cumulant"),
    ],
)
def test_halos_above_a_mebibyte_have_the_same_bits(job, cells, arrangement, collision):
    """On a GPU they pass the host in rounds."""
    deck = f"""
        precision = "double"
        domain = {{ cells = {cells}, spacing = 1 }}
        fluid.viscosity = 0.1
        lbm = {{ tau = 0.8, collision = "{collision}" }}
        fluid.initial_velocity = ["0.02 * sin(x + y * z)", 0, "0.01 * cos(x - y)"]
        time.steps = 4
    """
    for axis in "xyz"[: 2 + (arrangement[0] > 1)]:
        deck += f'boundary.{axis}min.type = "periodic"\nboundary.{axis}max.type = "periodic"\n'
    one, several = job("lbm", deck), job("lbm", deck, int(np.prod(arrangement)))
    one.run()
    several.run(f"domain.ranks={arrangement}")
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize("arrangement", ARRANGEMENTS[:4])
def test_the_sparse_layout_has_the_bits_of_the_dense_one(job, arrangement):
    for seed in range(3):
        deck = random_flow(seed, arrangement)
        faces = deck.keys["boundary"]
        faces |= {name: {"type": "pressure"} for name in faces if faces[name]["type"] == "outflow"}
        deck.keys["precision"] = "single"
        deck.keys["lbm"] = {"tau": 0.8}
        dense, sparse = deck.make(job, "lbm", 1), deck.make(job, "lbm", int(np.prod(arrangement)))
        dense.run("lbm.layout=dense")
        sparse.run("lbm.layout=sparse")
        assert_same_bits(sparse.last(), dense.last())


@pytest.mark.parametrize("seed", SEEDS)
def test_solves_agree_to_their_tolerance(job, seed):
    kind = ("implicit", "steady", "effective")[seed % 3]
    one, several = run_random(job, "diffusion", seed, random_diffusion, kind, tolerance=1e-7)
    assert np.allclose(several.last()["flux"], one.last()["flux"], rtol=0, atol=1e-7)


@pytest.mark.parametrize("seed", SEEDS)
def test_advection_agrees_to_its_projection(job, seed):
    one, several = run_random(job, "diffusion", seed, random_diffusion, "advection", tolerance=1e-8)
    for name in ("value", "flux"):
        assert np.allclose(several.last()[name], one.last()[name], rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_surfaces_and_materials_that_change_agree_to_their_tolerance(job, seed):
    kind = ("explicit", "implicit", "steady")[seed % 3]
    one, several = run_random(job, "diffusion", seed, random_device, kind, tolerance=1e-6)
    assert np.allclose(several.last()["value"], one.last()["value"], rtol=0, atol=1e-7)


@pytest.mark.parametrize("app", ["lbm", "diffusion"])
@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_a_deck_runs_unchanged_with_either_way_of_writing(job, app, ranks, monkeypatch):
    monkeypatch.setenv("KERNOS_COLLECTIVE_IO", str(ranks % 2))
    one, several = run_both(lambda n: job(app, ranks=n), ranks)
    assert_same_bits(several.last(), one.last())


def test_ranks_that_a_tiny_grid_cannot_use_stand_by(job):
    one, several = job("diffusion"), job("diffusion", ranks=5)
    tiny = ["domain.cells=[2, 2, 1]", "domain.spacing=1"]
    one.run(*tiny)
    assert "only 4 work" in several.run(*tiny).stderr
    assert_same_bits(several.last(), one.last())


@pytest.mark.parametrize(
    ("arrangement", "periodic"), [([1, 1, 2], False), ([3, 1, 1], True), ([1, 2, 2], True)]
)
def test_multigrid_needs_no_more_iterations(job, arrangement, periodic):
    deck = (
        """
        diffusion = { mode = "effective", axes = ["x"] }
        material.diffusivity = 1
        geometry = [{ shape = "image", file = "grains.npy", diffusivity = 0 }]
    """
        + periodic
        * "".join(
            f'boundary.{axis}{side}.type = "periodic"\n'
            for axis in "xyz"
            for side in ("min", "max")
        )
    )
    coarse = np.random.default_rng(3).random((19, 21, 23)) < 0.55
    cases = [job("diffusion", deck), job("diffusion", deck, int(np.prod(arrangement)))]
    for case, shares in zip(cases, [[1, 1, 1], arrangement], strict=True):
        np.save(case.deck.with_name("grains.npy"), np.kron(coarse, np.ones((5, 5, 5), np.uint8)))
        case.run(f"domain.ranks={shares}", "output.snapshots=false")
    one, several = (case.summary()["effective"]["x"] for case in cases)
    assert several["diffusivity"] == pytest.approx(one["diffusivity"], rel=1e-8)
    assert several["iterations"] <= 1.15 * one["iterations"] + 1


def test_parts_that_float_across_ranks_keep_or_refuse_alike(job):
    deck = """
        domain.cells = [12, 14]
        diffusion.mode = "steady"
        material.diffusivity = 1
        initial.value = "x * y"
        geometry = [{ shape = "box", min = [5, 0], max = [6, 14], diffusivity = 0, source = 0 }]
    """
    run_both(lambda n: job("diffusion", deck, n), 4, "source.value='y - 7'", tolerance=1e-6)
    refusals = [job("diffusion", deck, n).run("source.value='x > 6'", status=2) for n in (1, 4)]
    causes = {re.sub(r".*deck.toml", "", refusal.stderr) for refusal in refusals}
    assert len(causes) == 1 and "cell (6, 0)" in causes.pop()


def save_image(path, image):
    if path.suffix == ".tif":
        tifffile.imwrite(path, image, tile=(16, 16), compression="zlib")
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["image"] = image
    elif path.suffix == ".npy":
        np.save(path, np.asfortranarray(image))
    elif path.suffix == ".raw":
        image.tofile(path)
    else:
        path.mkdir()
        for z, layer in enumerate(image):
            Image.fromarray(layer).save(path / f"{z}.png")


@pytest.mark.parametrize("name", ["a.tif", "a.h5", "a.npy", "a_37x35x9.raw", "slices"])
def test_each_rank_reads_its_part_of_an_image(job, name):
    deck = f"""
        domain = {{ cells = [30, 40, 9], ranks = [2, 2, 1] }}
        boundary = {{ xmin.type = "periodic", xmax.type = "periodic" }}
        geometry = [{{ shape = "image", file = "{name}", labels = [1, 7], offset = [-3, 2, 0] }}]
        material.diffusivity = 1
        time.steps = 0
    """
    case = job("diffusion", deck, 4)
    image = np.random.default_rng(5).integers(0, 3, (9, 35, 37), dtype=np.uint8)
    image[4, 20, 1] = 7  # outside the domain
    save_image(case.deck.with_name(name), image)
    case.run()
    wanted = np.zeros((9, 40, 30), np.uint8)
    wanted[:, 2:37] = image[:, :, 3:33] == 1
    assert np.array_equal(case.last()["label"], wanted)


@pytest.mark.parametrize(
    ("ranks", "asked"),
    [
        (2, ["pairs.matrix=true", "histogram.bins=40", "neighbors.cutoff=0.1"]),
        (3, ["pairs={matrix=true, layout='square'}", "neighbors.k=5"]),
        (4, ["histogram={bins=9, range=[0, 0.1]}", "precision=single", "neighbors.cutoff=0.02"]),
        (
            3,
            ["points.periodic=false", "pairs={matrix=true, metric='mahalanobis'}", "neighbors.k=2"],
        ),
        (
            2,
            ["points.periodic=false", "pairs={metric='canberra', w=[1, 2, 3]}", "histogram.bins=9"],
        ),
        (4, ["points.file=three.npy", "pairs.matrix=true", "histogram.bins=4", "neighbors.k=1"]),
    ],
)
def test_pairs_are_identical(job, ranks, asked):
    def make(count):
        case = job("pairs", 'points = { file = "frames.npy", box = [1, 1, 1] }', count)
        # On a lattice many distances are equal, and the first pair must win.
        frames = np.random.default_rng(2).integers(0, 32, (3, 701, 3)) / 32
        np.save(case.deck.with_name("frames.npy"), frames)
        np.save(case.deck.with_name("three.npy"), frames[0, :3])
        return case

    cases = [make(1), make(ranks)]
    for case in cases:
        case.run(*asked, "pairs.statistics=true", cwd=case.deck.parent)
    assert_same_bits(cases[1].last("pairs.h5"), cases[0].last("pairs.h5"))
    assert reported(cases[1]) == pytest.approx(reported(cases[0]), rel=1e-6)
