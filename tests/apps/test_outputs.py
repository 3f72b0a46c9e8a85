"""What the apps print and write."""

import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest
from conftest import BIN, ROOT
from scipy.spatial.distance import pdist


def test_a_flow_states_its_numbers_and_reports_in_plain_lines(job):
    case = job("lbm")
    text = case.run("output.report_every=8").stdout
    assert "viscosity 0.01, Re 2 " in text
    assert "\r" not in text
    for word in ("step 16", "time", "wake.ux", "mass_in", "mass_out", "ball.cd", "ball.cl"):
        assert word in text.splitlines()[-3]
    assert [row["step"] for row in case.history()] == ["0", "8", "16", "20"]
    ball = case.summary()["bodies"]["ball"]
    assert float(case.history()[-1]["ball.cd"]) == ball["cd"]
    assert ball["cd"] == pytest.approx(ball["force"][0] / (0.5 * 0.05**2 * np.pi * 0.2**2))
    fields = case.last()
    assert fields["velocity"].shape == (7, 9, 21, 3)
    assert case.summary()["porosity"] == pytest.approx(np.mean(fields["label"] == 0))


def test_a_terminal_gets_a_progress_line(job):
    reader, writer = pty.openpty()
    subprocess.run(job("lbm").command(), stdout=subprocess.DEVNULL, stderr=writer, check=True)
    shown = os.read(reader, 65536).decode()
    os.close(reader)
    os.close(writer)
    assert re.search(r"\rstep \d+ of 20 \(\d+%\)  \S+ MLUPS  \d+:\d\d:\d\d left", shown)


@pytest.mark.parametrize("app", ["lbm", "diffusion", "pairs"])
def test_check_runs_nothing_and_quiet_prints_nothing(job, app):
    case = job(app)
    assert "of memory" in case.run("--check").stdout
    assert not case.out.exists()
    assert case.run("--quiet").stdout == ""
    assert case.summary()["status"] == "finished"


@pytest.mark.parametrize("app", ["lbm", "diffusion", "pairs"])
def test_the_manual_holds_the_table_of_keys(app):
    table = subprocess.check_output([BIN / f"kernos-{app}", "--keys"], text=True)
    assert table in (ROOT / "docs" / "keys" / f"{app}.md").read_text()


def test_the_version_names_the_backend_and_the_libraries():
    text = subprocess.check_output([BIN / "kernos-pairs", "--version"], text=True)
    assert re.match(r"kernos-pairs [\d.]+ \((OpenMP|CUDA|Serial), Kokkos \d", text)
    names = r"HDF5 Assimp cairo chemfiles CLI11 fmt muParser json png tiff pugixml toml\+\+ zlib"
    for library in names.split():
        assert re.search(rf"{library} \d", text), text


def test_names_stay_text(job):
    case = job("diffusion")
    case.run("""probe.0.name='=a,"b"<c>'""", "output.snapshots=false")
    assert """'=a,"b"<c>.value""" in case.history()[0]
    assert list(case.summary()["probes"]) == ['=a,"b"<c>']
    assert not case.files("fields*")


def test_raw_weights_shift_a_field_and_clamp_at_the_edge(job):
    deck = """
        domain.cells = [5]
        diffusion.weights = { center = 0, west = 1 }
        initial.value = "x"
        time.steps = 2
    """
    case = job("diffusion", deck)
    case.run()
    assert case.last()["value"].tolist() == [[[0.5, 0.5, 0.5, 1.5, 2.5]]]


def test_steady_is_not_fooled_by_a_slosh(job):
    deck = """
        domain.cells = [40, 1]
        fluid = { viscosity = 0.001, initial_velocity = ["0.001 * sin(pi * x / 40)", 0] }
        lbm.tau = 0.503
        boundary = { ymin.type = "periodic", ymax.type = "periodic" }
        time = { steps = 600, steady = 1e-2 }
        output.report_every = 1
    """
    case = job("lbm", deck)
    assert "before it was steady" in case.run().stderr
    assert case.summary()["steady"] is False


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-14), ("single", 1e-6)])
def test_the_matrix_matches_scipy_across_bands(job, precision, tolerance):
    points = np.random.default_rng(1).random((4300, 3)) + 1000
    points[77] = points[4001]
    case = job("pairs", "points.file = 'p.csv'\npairs.matrix = true")
    np.savetxt(case.deck.parent / "p.csv", points, delimiter=",", header="x,y,z")
    case.run(f"precision={precision}")
    wanted = pdist(points)
    assert case.summary()["steps"] == 3  # the statistics, and two bands
    assert np.abs(case.last("pairs.h5")["distances"] - wanted).max() < tolerance
    assert case.summary()["distance"] == pytest.approx(
        {"min": 0, "max": wanted.max(), "mean": wanted.mean()}, rel=tolerance, abs=0
    )


def test_frames_follow_one_another(job):
    frames = [np.random.default_rng(size).random((size, 3)) for size in (5, 1, 0, 2, 40)]
    text = "".join(
        f"{len(frame)}\ncomment\n" + "".join(f"C {x} {y} {z}\n" for x, y, z in frame.tolist())
        for frame in frames
    )
    case = job("pairs", "points.file = 'p.XYZ'\npairs.matrix = true")
    (case.deck.parent / "p.XYZ").write_text(text)
    case.run()
    stored = case.last("pairs.h5")
    assert stored["frame_start"].tolist() == [0, 10, 10, 10, 11, 791]
    assert stored["distances"] == pytest.approx(np.concatenate([pdist(f) for f in frames]))
    assert [case.summary()[key] for key in ("frames", "points", "pairs")] == [5, 40, 791]


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_points_give_no_distances(job, count):
    case = job("pairs")
    case.run(f"points.random={count}", "pairs.matrix=true")
    assert case.summary()["distance"] == {"min": None, "max": None, "mean": None}
    assert case.last("pairs.h5")["distances"].shape == (0,)


def test_the_benchmark_relates_each_case_to_its_copy():
    report = json.loads(subprocess.check_output([BIN / "kernos-bench", "--small", "--json"]))
    cases = {case["name"]: case for case in report["cases"]}
    flow = cases["D3Q19 periodic single"]
    assert flow["rate"] == pytest.approx(16**3 / flow["seconds"] / 1e6)
    assert flow["fraction_of_copy"] == pytest.approx(
        flow["rate"] * 152e6 / report["copy_bandwidth"]
    )
    assert {"fill single", "diffusion closed double", "pairs matrix single"} < cases.keys()


def test_the_index_ends_with_every_one_of_many_snapshots(job):
    case = job("diffusion")
    case.run("time.steps=150", "output.snapshot_every=1")
    assert case.contents()["fields.xmf2"].count(b"<Time ") == 151
