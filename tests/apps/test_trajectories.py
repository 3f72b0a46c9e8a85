"""Trajectories as simulations write them: binary, packed, in parts, long, cut and damaged."""

import gzip
import lzma
import subprocess

import molecules
import numpy as np
import pytest
from conftest import assert_same_bits, needs_mpi
from scipy.spatial import cKDTree

pytestmark = pytest.mark.filterwarnings("ignore")
BINARY = {"xtc": 10, "trr": 10, "dcd": 1, "nc": 1}  # Å in each one's unit


@pytest.fixture
def saved(job):
    def make(name, deck="", system=None):
        case = job("pairs", f"points.file = '{name}'\n{deck}")
        case.file = case.deck.with_name(name)
        molecules.write(system or molecules.solution(), case.file)
        return case

    return make


@pytest.mark.parametrize("ending", BINARY)
def test_a_binary_trajectory_has_the_distances_that_were_saved(saved, ending):
    system = molecules.solution()
    case = saved(f"run.{ending}", "points.start = 1\npoints.stride = 2\npairs.matrix = true")
    assert case.run("pairs.layout=square").stderr == ""
    wanted = [molecules.distances(system.atoms) for _ in system.trajectory[1::2]]
    assert case.last("pairs.h5")["distances"] * BINARY[ending] == pytest.approx(
        np.array(wanted), abs=1e-4
    )


def test_a_dcd_file_without_a_cell_ends_where_it_should(saved):
    case = saved("run.dcd")
    whole, frame = case.file.read_bytes(), 56 + 3 * (8 + 4 * 222)
    start = len(whole) - 5 * frame
    # The heading's flag for cells, and each frame's record of one.
    frames = b"".join(whole[k + 56 : k + frame] for k in range(start, len(whole), frame))
    case.file.write_bytes(whole[:48] + bytes(4) + whole[52:start] + frames)
    assert case.run().stderr == "" and case.summary()["frames"] == 5
    case.file.write_bytes(case.file.read_bytes()[:-100])
    assert "points.stop = 4 " in case.run("--force", status=2).stderr
    case.file.write_bytes(case.file.read_bytes()[: 100 + 56 - frame])
    assert "claims 5 frames" in case.run("--force").stderr and case.summary()["frames"] == 4


def test_a_box_by_its_angles_is_upright(saved):
    system = molecules.solution(1, np.array([20.0, 20, 20, 90, 90, 90]))
    assert saved("run.dcd", "pairs.metric = 'cityblock'", system).run().stderr == ""


@pytest.mark.parametrize("ending", BINARY)
def test_a_cut_file_names_its_frame_and_the_rest_can_be_used(saved, ending):
    case = saved(f"run.{ending}")
    case.run("points.stop=3")
    wanted, whole = case.summary()["distance"], case.file.read_bytes()
    for share in (0.64, 0.7, 0.78):
        case.file.write_bytes(whole[: int(share * len(whole))])
        for keys in ([], ["points.stride=9"]):
            message = case.run("--force", *keys, status=2).stderr
            assert "cut short" in message and "points.stop = 3 " in message
        case.run("--force", "points.stop=3")
        assert case.summary()["distance"] == wanted


@pytest.mark.parametrize("ending", ["xtc", "trr"])
def test_a_damaged_heading_names_its_frame(saved, ending):
    case = saved(f"run.{ending}")
    whole = case.file.read_bytes()
    third = [k for k in range(len(whole)) if whole.startswith(whole[:8], k)][2]
    case.file.write_bytes(whole[:third] + bytes(200) + whole[third + 200 :])
    message = case.run(status=2).stderr
    assert "damaged" in message and "its frame 2," in message


def test_sizes_that_hide_frames_are_damage(saved):
    case = saved("run.trr")
    whole = case.file.read_bytes()
    case.file.write_bytes(whole[:25] + b"\x7f" + whole[26:])
    assert "hide the frames after it" in case.run(status=2).stderr


def test_damaged_positions_never_end_without_their_frame(saved):
    """XTC has no checksum, so some damage passes. On some, chemfiles writes past its arrays."""
    case, messages = saved("run.xtc", "neighbors.cutoff = 0.1"), []
    whole = case.file.read_bytes()
    for seed in range(40):
        at = len(whole) - 700
        noise = np.random.default_rng(seed).bytes(64)
        case.file.write_bytes(whole[:at] + noise + whole[at + 64 :])
        done = subprocess.run(case.command("--check"), capture_output=True, text=True)
        messages += [done.stderr] if done.returncode else []
        assert done.returncode in (0, 2)
    assert messages and all("its frame 4," in message for message in messages)


def test_a_frame_that_is_passed_by_is_not_decoded(job):
    case = job("pairs", "points = { file = 'run.xyz', stride = 2 }")
    frames = [f"2\n\nO 0 0 0\nO {x} 0 0\n" for x in (1, "spoilt", 3)]
    case.deck.with_name("run.xyz").write_text("".join(frames))
    case.run()
    assert case.summary()["distance"] == {"min": 1, "max": 3, "mean": 2}
    assert "its frame 1," in case.run("--force", "points.stride=1", status=2).stderr


def test_several_files_are_one_trajectory(saved):
    system, case = molecules.solution(), saved("all.xtc", "points.stride = 2\npairs.matrix = true")
    case.run()
    wanted = case.last("pairs.h5")
    for name, frames in {"part9": slice(0, 3), "part10": slice(3, 5), "again": slice(2, 5)}.items():
        molecules.write(system, case.file.with_name(f"{name}.xtc"), frames)
    molecules.write(system, case.file.with_name("all.dcd"))

    def run(files, *keys, status=0):
        return case.run(
            "--force", f"points.file={files}", *keys, cwd=case.file.parent, status=status
        )

    for files in ("['part9.xtc', 'part10.xtc']", "part*.xtc"):
        assert run(files).stderr == ""
        assert_same_bits(case.last("pairs.h5"), wanted)
    assert "count twice" in run("['part9.xtc', 'again.xtc']", "points.stride=1").stderr
    assert "mixes units" in run("['all.xtc', 'all.dcd']", status=2).stderr
    assert "compared as they stand" in run("all.xtc", "other.file=all.dcd").stderr
    assert "matches no file" in run("none*.xtc", status=2).stderr


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("xz", lzma)])
@pytest.mark.parametrize("name", ["run.pdb", "run.xyz", "run.csv"])
def test_packed_text_is_the_same(job, name, ending, packer):
    case = job("pairs", "pairs.matrix = true")
    plain, packed = case.deck.with_name(name), case.deck.with_name(f"{name}.{ending}")
    if name == "run.csv":
        np.savetxt(plain, molecules.solution().atoms.positions, delimiter=",")
    else:
        molecules.write(molecules.solution(), plain)
    case.run(f"points.file={plain}")
    wanted, text = case.last("pairs.h5"), plain.read_bytes()
    # A job that appends gives a file of several streams.
    packed.write_bytes(packer.compress(text[:999]) + packer.compress(text[999:]))
    assert case.run("--force", f"points.file={packed}").stderr == ""
    assert_same_bits(case.last("pairs.h5"), wanted)
    packed.write_bytes(packed.read_bytes()[:-30])
    assert "cut short" in case.run("--force", f"points.file={packed}", status=2).stderr


def test_each_frame_may_have_its_box_in_another_file(job):
    case = job("pairs", "points = { file = 'p.npy', boxes = 'cells.txt', start = 1 }")
    np.save(case.deck.with_name("p.npy"), [[[0, 0, 0], [9, 0, 0]]] * 3)
    case.deck.with_name("cells.txt").write_text("a b c\n10.5 5 5\n11 5 5\n13 5 5\n")
    case.run()
    assert case.summary()["distance"] == {"min": 2, "max": 4, "mean": 3}
    case.deck.with_name("cells.txt").write_text("10.5 5 5\n11 5 5\n")
    assert "none for frame 2" in case.run("--force", status=2).stderr


FRAMES, ATOMS, SIDE = 60, 24_000, 40.0  # more points than a survey takes
EVERYTHING = """
    points = { file = "long.dcd", select = "x < 4 and y < 20" }
    histogram = { bins = 8, range = 2, blocks = 3 }
    pairs.statistics = true
    neighbors.cutoff = 0.5
    structure_factor = { range = 1, bins = 4, blocks = 2 }
    clusters.cutoff = 0.7
    output.report_every = 1
"""


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    from MDAnalysis.coordinates.memory import MemoryReader

    frames = (SIDE * np.random.default_rng(1).random((FRAMES, ATOMS, 3))).astype("float32")
    system = molecules.need("MDAnalysis").Universe.empty(ATOMS)
    system.load_new(frames, format=MemoryReader, dimensions=np.array([SIDE] * 3 + [90] * 3))
    molecules.write(system, path := tmp_path_factory.mktemp("long") / "long.dcd")
    return path, frames.astype(float)


def on_long_run(job, long_run, deck=EVERYTHING, ranks=1):
    case = job("pairs", deck, ranks)
    case.deck.with_name("long.dcd").write_bytes(long_run[0].read_bytes())
    return case


def test_frames_beyond_the_survey_count_as_any_other(job, long_run):
    case = on_long_run(job, long_run)
    assert "60 frames of about" in case.run().stdout
    found, summary = case.last("pairs.h5"), case.summary()
    chosen = [np.flatnonzero((frame[:, 0] < 4) & (frame[:, 1] < 20)) for frame in long_run[1]]
    sizes = np.array([len(atoms) for atoms in chosen])
    trees = [cKDTree(f[atoms], boxsize=SIDE) for f, atoms in zip(long_run[1], chosen, strict=True)]
    edges = found["histogram/edges"]
    counts = sum(np.diff(tree.count_neighbors(tree, edges)) // 2 for tree in trees)
    pairs = (sizes * (sizes - 1) // 2).sum()
    assert (summary["frames"], summary["pairs"], summary["points"]) == (FRAMES, pairs, sizes.max())
    assert np.array_equal(found["histogram/counts"], counts)
    shells = np.diff(4 / 3 * np.pi * edges**3)
    assert found["histogram/rdf"] == pytest.approx(counts / (pairs * shells / SIDE**3))
    assert np.array_equal(found["atoms"], np.concatenate(chosen))
    assert np.array_equal(np.diff(found["point_start"]), sizes)
    last = found["neighbors/pairs"][found["neighbors/pair_start"][-2] :]
    assert list(map(tuple, last)) == sorted(trees[-1].query_pairs(0.5))


# A frame takes five steps, and the survey ends with step 220.
@pytest.mark.parametrize("step", [157, 272])
def test_a_long_run_goes_on_within_the_survey_and_beyond_it(job, long_run, step):
    case = on_long_run(job, long_run)
    case.run(f"output.checkpoint_every={step}")
    wanted, history = case.last("pairs.h5"), case.history()
    case.files("checkpoint_*")[-1].unlink()
    assert f"checkpoint_{step:08}" in case.run("--restart").stdout
    assert_same_bits(case.last("pairs.h5"), wanted)
    assert case.history() == history


@needs_mpi
def test_several_ranks_share_a_long_run(job, long_run):
    cases = [on_long_run(job, long_run, ranks=ranks) for ranks in (1, 3)]
    for case in cases:
        case.run()
    wanted, found = (case.last("pairs.h5") for case in cases)
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], rtol=1e-10, err_msg=name)


def test_a_long_run_that_is_cut_is_refused_before_it_starts(job, long_run):
    case = on_long_run(job, long_run)
    case.deck.with_name("long.dcd").write_bytes(long_run[0].read_bytes()[:-1000])
    assert "points.stop = 59 " in case.run(status=2).stderr
    assert not case.out.exists()


def test_a_species_may_first_come_beyond_the_survey(job):
    case = job(
        "pairs", "points.file = 'run.xyz'\nhistogram = { bins = 1, range = 1, species = true }"
    )
    line = [f"O {3 * k} 0 0\n" for k in range(100_000)]
    plain = f"{len(line)}\n\n" + "".join(line)
    case.deck.with_name("run.xyz").write_text(plain * 11 + "3\n\nO 0 0 0\nAr 0.5 0 0\nAr 0.9 0 0\n")
    case.run()
    assert case.summary()["histogram"]["species"] == ["Ar", "O"]
    assert case.last("pairs.h5")["histogram/species/counts"][..., 0].tolist() == [[1, 2], [2, 0]]
