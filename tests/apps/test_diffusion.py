"""Materials, steady states and effective transport, through the deck and the files."""

import subprocess

import h5py
import numpy as np
import pytest
import scipy.ndimage
import scipy.sparse
import scipy.sparse.linalg
from conftest import BIN
from PIL import Image

WALL = """
    domain = { cells = [20, 6, 4], spacing = [0.1, 0.2, 0.3] }
    material = { conductivity = 2, capacity = 5 }
    geometry = [
      { name = "foam", shape = "box", min = [1, 0, 0], max = [2, 2, 2], conductivity = 0.5 },
    ]
    boundary.xmin = { type = "value", value = 70 }
    boundary.xmax = { type = "convection", h = 2, ambient = 10 }
    probe = [{ name = "joint", at = [1, 0.5, 0.5] }]
    diffusion.mode = "steady"
"""


def sparse_conductivity(field):
    """Along the last axis, by a direct solve. A tiny leak ties down closed pores."""
    number = np.arange(field.size).reshape(field.shape)
    matrix = scipy.sparse.lil_matrix((field.size, field.size))
    for axis in range(3):
        low, high = (np.delete(number, end, axis).ravel() for end in (-1, 0))
        a, b = field.ravel()[low], field.ravel()[high]
        matrix[low, high] = matrix[high, low] = -2 * a * b / np.maximum(a + b, 1e-300)
    inlet, outlet = np.zeros((2, *field.shape))
    inlet[..., 0], outlet[..., -1] = 2 * field[..., 0], 2 * field[..., -1]
    matrix.setdiag((inlet + outlet).ravel() - matrix.tocsr().sum(axis=1).A1 + 1e-14)
    value = scipy.sparse.linalg.spsolve(matrix.tocsc(), inlet.ravel())
    return outlet.ravel() @ value * field.shape[-1] ** 2 / field.size


def random_phases():
    noise = scipy.ndimage.gaussian_filter(np.random.default_rng(4).random((13, 18, 21)), 1)
    return np.digitize(noise, np.quantile(noise, [0.45, 0.8])).astype("uint8")


def test_a_wall_reports_its_flows_and_writes_its_fields(job):
    case = job("diffusion", WALL)
    case.run()
    summary, fields = case.summary(), case.last()
    assert summary["probes"]["joint"]["value"] == pytest.approx(60)
    assert summary["volume_fractions"] == {"background": 0.5, "bodies": {"foam": 0.5}}
    assert summary["solve"]["imbalance"] <= 1e-8
    (row,) = case.history()
    assert float(row["xmin.flow"]) == pytest.approx(20 * 1.44) == -float(row["xmax.flow"])
    assert float(row["ymin.flow"]) == 0
    assert np.allclose(fields["flux"], [20, 0, 0], atol=1e-5)
    assert (fields["label"] == (np.arange(20) >= 10)).all()
    assert Image.open(case.out / "slice.png").width > 100


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_transient_from_a_snapshot_of_the_steady_state_stays_there(job, method):
    steady, transient = job("diffusion", WALL), job("diffusion", WALL)
    steady.run()
    start = f"initial.file={steady.files('fields_*.h5')[0]}"
    transient.run(f"diffusion={{method='{method}'}}", "time.steps=30", start)
    assert np.allclose(transient.last()["value"], steady.last()["value"], atol=1e-5)


def test_an_image_alone_gives_the_tortuosity_of_a_direct_solve(tmp_path):
    phases = random_phases()
    pages = [Image.fromarray(page) for page in phases]
    pages[0].save(tmp_path / "it's.TIF", save_all=True, append_images=pages[1:])

    def run(*arguments):
        command = [BIN / "kernos-diffusion", "it's.TIF", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "holds 0, 1, 2; choose what conducts" in run().stderr
    printed = run("--set", "geometry.0.labels=0").stdout
    for name, axis in zip("xyz", (2, 1, 0), strict=True):
        effective = sparse_conductivity(np.moveaxis(phases == 0, axis, -1).astype(float))
        tortuosity = np.mean(phases == 0) / effective
        assert (
            f"{name}: effective diffusivity {effective:.6g}  tortuosity {tortuosity:.6g}" in printed
        )
    assert (tmp_path / "results" / "it's" / "summary.json").exists()


@pytest.mark.parametrize("source", ["labels", "npy", "h5"])
def test_labels_and_fields_match_a_direct_solve_at_a_contrast_of_a_million(job, source):
    phases = random_phases()
    field = np.array([1e-3, 1, 1e3])[phases]
    case = job("diffusion", 'diffusion = { mode = "effective", axes = ["x"] }')
    np.save(case.deck.with_name("k.npy"), phases if source == "labels" else field)
    with h5py.File(case.deck.with_name("k.h5"), "w") as file:
        file["conductivity"] = np.stack([field] * 3, axis=-1)
        file["other"] = [1]
    file = case.deck.with_name("k.h5" if source == "h5" else "k.npy")
    entry = "{{shape='image', file='{}', labels=[{}], conductivity={}}}".format
    if source == "labels":
        case.run(
            "material.conductivity=1e-3", f"geometry=[{entry(file, 1, 1)}, {entry(file, 2, 1e3)}]"
        )
    else:
        case.run("domain.cells=[21, 18, 13]", f"material.conductivity_file={file}")
    along = case.summary()["effective"]["x"]
    assert along["conductivity"] == pytest.approx(sparse_conductivity(field), rel=1e-8)
    assert along["tortuosity"] == pytest.approx(field.mean() / along["conductivity"])
    assert along["imbalance"] <= 1e-6


def test_periodic_faces_give_a_symmetric_tensor(job):
    deck = """
        domain = { cells = [21, 20, 12], spacing = [0.05, 0.05, 0.08] }
        diffusion.mode = "effective"
        material.diffusivity = 1
        [[geometry]]
        shape = "cylinder"
        center = [0.5, 0.5, 0.5]
        axis = [1, 1, 0]
        radius = 0.2
        length = 0.8
        diffusivity = 20
    """
    case = job("diffusion", deck)
    case.run(*[f"boundary.{axis}{end}.type=periodic" for axis in "xyz" for end in ("min", "max")])
    effective = case.summary()["effective"]
    tensor = np.array(effective["tensor"])
    assert np.allclose(tensor, tensor.T, atol=1e-6)
    assert tensor[0, 1] > 0.05
    assert list(np.diag(tensor)) == [effective[axis]["diffusivity"] for axis in "xyz"]
    assert len(case.history()) == 3


def test_a_blocked_axis_gives_zero(job):
    case = job("diffusion", WALL)
    case.run("diffusion.mode=effective", "boundary=", "probe=", "geometry.0.conductivity=0")
    effective = case.summary()["effective"]
    assert [effective["x"][key] for key in ("percolates", "diffusivity", "tortuosity")] == [
        False,
        0,
        None,
    ]
    assert effective["y"]["diffusivity"] == effective["z"]["tortuosity"] == 1


def test_a_held_body_and_a_source_balance(job):
    case = job("diffusion", WALL)
    case.run("boundary=", "source.value=3", "geometry.0.conductivity=", "geometry.0.value=4")
    assert case.summary()["bodies"]["foam"]["flow"] == pytest.approx(-3 * 1.44)


def test_a_formula_need_only_hold_in_its_own_region(job):
    case = job("diffusion", WALL)
    case.run("geometry.0.source=sqrt(x - 1)", "source.value=sqrt(1 - x)")
    flows = [face["flow"] for face in case.summary()["faces"].values()]
    assert sum(flows) == pytest.approx(-1.44 * 4 / 3, rel=0.01)
    assert "not finite" in case.run("geometry.0.source=sqrt(x - 1.5)", status=2).stderr


def test_a_solve_that_does_not_converge_leaves_no_result(job):
    case = job("diffusion", WALL)
    assert "did not converge" in case.run("diffusion.max_iterations=2", status=1).stderr
    assert not case.files("summary.json") + case.files("fields*")
    assert case.history() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["geometry.0.conductivity=-1"], "geometry.0.conductivity must be 0 or more"),
        (["boundary=", "source.value=1"], "cannot balance"),
        (["geometry.0.conductivity=0", "source.value=1"], "begins in cell (10, 0, 0)"),
        (["boundary.ymin.type=periodic"], "needs its partner"),
        (["boundary.xmax.h=y-1"], "must be 0 or more"),
        (["boundary.xmin.value=t"], "has no time"),
        (["geometry.0.diffusivity=1"], "keep one"),
        (["geometry.0.conductivity=", "geometry.0.diffusivity=1"], "cannot be mixed"),
        (["geometry.0.value=1"], "has no effect"),
        (["material="], "material.conductivity is missing"),
        (["diffusion.mode=transient", "time.steps=1", "material.capacity="], "capacity is missing"),
        (["diffusion.mode=effective"], "no place in effective mode"),
        (
            ["initial.file=FILE", "initial.dataset=turned"],
            "(20, 6, 4), but the domain needs (4, 6, 20)",
        ),
        (["initial.file=FILE"], "holds hole, negative, turned"),
        (["initial.file=FILE", "initial.dataset=hole"], "holds nan in cell (3, 2, 1)"),
        (
            ["material={conductivity_file='FILE', conductivity_dataset='negative'}"],
            "holds -1 in cell (3, 2, 1)",
        ),
    ],
)
def test_bad_input_is_named(job, arguments, message):
    case = job("diffusion", WALL)
    with h5py.File(path := case.deck.with_name("field.h5"), "w") as file:
        file["turned"] = np.ones((20, 6, 4))
        for name, value in {"negative": -1, "hole": np.nan}.items():
            file[name] = np.ones((4, 6, 20))
            file[name][1, 2, 3] = value
    assert message in case.run(*[a.replace("FILE", str(path)) for a in arguments], status=2).stderr
    assert not case.out.exists()


@pytest.mark.parametrize("first", [1, 7])
def test_implicit_steps_restart_bit_for_bit(job, first):
    arguments = [
        "diffusion={method='implicit'}",
        "time.dt=0.5",
        "boundary.xmax.h=2 + sin(t)",
        "output={checkpoint_every=100, report_every=1}",
    ]
    whole, broken = job("diffusion", WALL), job("diffusion", WALL)
    whole.run(*arguments, "time.steps=12")
    broken.run(*arguments, f"time.steps={first}")
    broken.run(*arguments, "time.steps=12", "--restart")
    assert (broken.last()["value"] == whole.last()["value"]).all()
    assert broken.history() == whole.history()


def test_an_effective_run_goes_on_with_its_next_axis(job):
    arguments = ["diffusion.mode=effective", "boundary=", "probe=", "output.checkpoint_every=1"]
    case = job("diffusion", WALL)
    case.run(*arguments)
    whole = case.summary()["effective"], case.history()
    case.files("checkpoint_*")[-1].unlink()
    case.run(*arguments, "--restart")
    assert (case.summary()["effective"], case.history()) == whole


def test_a_restart_refuses_a_changed_field(job):
    case = job("diffusion", "domain.cells = [4, 3]\nmaterial.diffusivity_file = 'k.npy'")
    np.save(case.deck.with_name("k.npy"), np.ones((3, 4)))
    case.run("time.steps=2", "output.checkpoint_every=1")
    np.save(case.deck.with_name("k.npy"), np.eye(3, 4))
    assert "differs from" in case.run("time.steps=4", "--restart", status=2).stderr
