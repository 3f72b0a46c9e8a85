"""Choosing atoms and pairs, against MDAnalysis and plain NumPy."""

import molecules
import numpy as np
import pytest
from molecules import CHAIN, WATERS, distances

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def system():
    return molecules.solution()


@pytest.fixture
def run(job, system):
    def run_with(*keys, topology="psf", status=0):
        case = job("pairs", "points.file = 'run.dcd'")
        molecules.write(system, case.deck.with_name("run.dcd"))
        if topology:
            molecules.write(system, names := case.deck.with_name(f"names.{topology}"), slice(1))
            keys += (f"points.topology={names}",)
        case.stderr = case.run(*keys, status=status).stderr
        return case

    return run_with


def chosen_by(run, selection, **options):
    case = run(f"points.select={selection}", "neighbors.cutoff=1", **options)
    assert case.stderr == ""
    found = case.last("pairs.h5")
    return [atoms.tolist() for atoms in np.split(found["atoms"], found["point_start"][1:-1])]


@pytest.mark.parametrize("topology", ["psf", "gro", "pdb"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("name OW CA", "name OW CA"),
        ("[water] and [element] H and resid < 9", "name HW* and resid 1:8"),
        ("[protein] or (z > 9.005 and mass > 15)", "protein or (prop z > 9.005 and name OW)"),
        ("name OW and distance(#1, [protein]) < 4.5", "name OW and around 4.5 protein"),
        ("not distance(resid 2, #1) <= 6 and name OW", "name OW and not around 6 resid 2"),
        ("name OW and 2 * distance(#1, index 0) < 10", "name OW and around 5 index 0"),
    ],
)
def test_a_selection_is_that_of_mdanalysis_in_each_frame(run, system, topology, ours, theirs):
    wanted = [system.select_atoms(theirs).indices.tolist() for _ in system.trajectory]
    assert chosen_by(run, ours, topology=topology) == wanted


def test_a_shell_may_lie_around_a_shell(run, system):
    found = chosen_by(run, "distance(#1, name OW and distance(#1, name N) < 4) < 3")
    for _, atoms in zip(system.trajectory, found, strict=True):
        inner = system.select_atoms("name OW and around 4 name N")
        assert atoms == np.flatnonzero((distances(system.atoms, inner) < 3).any(1)).tolist()


def left_out(system, kind):
    """For all atoms against all."""
    if kind == "bonded":
        is_left_out = np.eye(len(system.atoms), dtype=bool)
        is_left_out[tuple(system.bonds.indices.T)] = True
        return is_left_out | is_left_out.T
    groups = {None: "indices", "residue": "resindices", "molecule": "fragindices"}[kind]
    return np.equal.outer(*[getattr(system.atoms, groups)] * 2)


@pytest.mark.parametrize("kind", [None, "bonded", "residue", "molecule"])
@pytest.mark.parametrize("other", [None, "not name HW1"])
def test_every_result_leaves_out_the_same_pairs(run, system, kind, other):
    keys = ["points.select=not name HW2", "pairs.statistics=true", "neighbors.cutoff=2.5"]
    keys += ["histogram={bins=6, range=9}", f"pairs.exclude={kind or ''}"]
    keys += [f"other.select={other}"] if other else []
    case = run(*keys)
    found, summary = case.last("pairs.h5"), case.summary()
    first, second = (
        system.select_atoms("not name HW2"),
        system.select_atoms(other or "not name HW2"),
    )
    remains = ~left_out(system, kind)[np.ix_(first.indices, second.indices)]
    counted = remains if other else np.triu(remains)
    matrices = np.array([distances(first, second) for _ in system.trajectory])
    pairs = matrices[:, counted]
    assert case.stderr == "" and summary["pairs"] == pairs.size
    assert list(summary["distance"].values()) == pytest.approx(
        [pairs.min(), pairs.max(), pairs.mean()]
    )
    _, i, j = np.argwhere((matrices == pairs.min()) & counted)[0]
    assert summary["closest"]["atoms"] == [first.indices[i], second.indices[j]]
    counts, edges = np.histogram(pairs, 6, (0, 9))
    assert np.array_equal(found["histogram/counts"], counts)
    ideal = pairs.size * np.diff(4 / 3 * np.pi * edges**3) / system.trajectory.ts.volume
    assert found["histogram/rdf"] == pytest.approx(counts / ideal, rel=1e-5)
    assert np.array_equal(found["neighbors/pairs"], np.argwhere((matrices <= 2.5) & counted)[:, 1:])
    nearest = run(*keys, "neighbors={k=3}").last("pairs.h5")["neighbors/indices"]
    assert np.array_equal(
        nearest, np.where(remains, matrices, np.inf).argsort()[..., :3].reshape(-1, 3)
    )


def test_partials_without_molecules_are_those_of_mdanalysis(run, system):
    from MDAnalysis.analysis.rdf import InterRDF

    keys = (
        "points.select=[water]",
        "pairs.exclude=molecule",
        "histogram={bins=9, range=8, species=true}",
    )
    found = run(*keys).last("pairs.h5")
    assert found["histogram/species/names"].split() == [b"H", b"O"]
    groups = [system.select_atoms(f"name {name}") for name in ("HW*", "OW")]
    for a, b in np.ndindex(2, 2):
        peer = InterRDF(groups[a], groups[b], 9, (0, 8), exclusion_block=(2 - a, 2 - b)).run()
        assert found["histogram/species/rdf"][a, b] == pytest.approx(peer.results.rdf, rel=2e-3)


@pytest.mark.parametrize(
    ("kind", "topology"), [("molecule", "psf"), ("molecule", "pdb"), ("residue", "gro")]
)
def test_centres_of_mass_are_of_whole_molecules(run, system, kind, topology):
    case = run(
        f"points.centers={kind}",
        "points.select=name CA OW",
        "neighbors.cutoff=1",
        topology=topology,
    )
    frames = case.last("pairs.h5")["points"].reshape(5, -1, 3)
    assert case.stderr == ""
    assert frames.shape[1] == WATERS + (1 if kind == "molecule" else CHAIN // 3)
    for frame, found in zip(system.trajectory, frames, strict=True):
        system.atoms.unwrap(reference=None)
        wanted = system.atoms.center_of_mass(
            compound="fragments" if kind == "molecule" else "residues"
        )
        assert molecules.nearest(found, wanted, frame.triclinic_dimensions).diagonal().max() < 1e-3


@pytest.mark.parametrize("name", ["mass", "charge"])
def test_a_topology_gives_weights(run, system, name):
    found = run(f"points.weights={name}", "histogram={bins=5, range=8, rdf=false}").last("pairs.h5")
    weights = system.atoms.masses if name == "mass" else system.atoms.charges
    products = np.triu(np.outer(weights, weights), 1)
    wanted = sum(
        np.histogram(distances(system.atoms), 5, (0, 8), weights=products)[0]
        for _ in system.trajectory
    )
    assert found["histogram/weights"] == pytest.approx(wanted, rel=1e-5, abs=1e-3)


@pytest.mark.parametrize(
    ("topology", "keys", "message"),
    [
        (
            "gro",
            ["points.select=name O"],
            "its names are N, CA, C, OW, HW1, HW2; its types N, C, O, H; its resnames GLY, SOL",
        ),
        ("psf", ["other.select=x > 1e4"], "chooses no atom of"),
        (None, ["points.select=name OW"], "it has no names, so set points.topology"),
        ("psf", ["points.select=name OW and around 3 protein"], "A selection reads like"),
        ("psf", ["points.select=vx > 0"], "velocities are not read"),
        ("dcd", [], "names no atoms"),
        ("gro", ["pairs.exclude=bonded"], "needs bonds"),
        ("gro", ["points.centers=molecule"], 'take "residue" if each is a molecule'),
        ("xyz", ["pairs.exclude=residue"], "needs residues"),
        ("gro", ["points.weights=charge", "histogram.bins=3"], "needs charges"),
        ("psf", ["points.weights=mass"], "has no effect"),
        ("psf", ["pairs={exclude='residue', matrix=true}"], "cannot leave holes"),
        ("psf", ["pairs.exclude=bonded", "points.centers=residue"], "no meaning for the centres"),
        (
            "psf",
            ["points.select=resid < 3", "pairs.exclude=residue", "neighbors.k=4"],
            "than the 3 other",
        ),
    ],
)
def test_a_bad_choice_is_named(run, topology, keys, message):
    case = run(*keys, topology=topology, status=2)
    assert message in case.stderr and not case.out.exists()


def test_a_topology_of_other_atoms_is_refused(job, system):
    case = job("pairs", "points = { file = 'run.xtc', topology = 'water.gro' }")
    molecules.write(system, case.deck.with_name("run.xtc"))
    system.atoms[CHAIN:].write(str(case.deck.with_name("water.gro")))
    assert "has 210 atoms, but frame 0" in case.run(status=2).stderr


RING = """LAMMPS data

4 atoms
{bonds} bonds
2 atom types
1 bond types

0 8 xlo xhi
0 8 ylo yhi
0 8 zlo zhi

Masses

1 1
2 5

Atoms # molecular

1 1 1 5 0 0
2 1 1 7 0 0
4 1 2 3 0 0
3 1 1 1 0 0

Bonds

1 1 1 2
2 1 2 3
3 1 3 4
"""


def test_a_chain_is_made_whole_unless_it_closes_around_the_cell(job):
    case = job("pairs", "points = { file = 'p.data', centers = 'molecule' }\nneighbors.cutoff = 1")
    case.deck.with_name("p.data").write_text(RING.format(bonds=3))
    assert case.run().stderr == ""
    assert case.last("pairs.h5")["points"].tolist() == [[(5 + 7 + 9 + 5 * 11) / 8, 0, 0]]
    case.deck.with_name("p.data").write_text(RING.format(bonds=4) + "4 1 4 1\n")
    assert "bonds lead around the cell" in case.run("--force", status=2).stderr


def test_a_dump_numbers_its_molecules_and_may_change_its_atoms(job):
    case = job(
        "pairs", "points = { file = 'p.dump', select = 'type \"2\"' }\npairs.exclude = 'molecule'"
    )
    rows = ["3 7 2 1 0 0", "1 7 2 0 0 0", "2 4 1 0 1 0", "4 4 2 4 0 0", "5 9 2 9 0 0"]
    head = "ITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS ff ff ff\n0 9\n0 9\n0 9\n"
    head += "ITEM: ATOMS id mol type x y z\n"
    frames = [head.format(count) + "\n".join(rows[:count]) + "\n" for count in (4, 5)]
    case.deck.with_name("p.dump").write_text("".join(frames))
    assert case.run().stderr == ""
    assert case.summary()["pairs"] == 2 + 5
    assert case.summary()["closest"] == {"frame": 0, "i": 1, "j": 2, "distance": 3, "atoms": [2, 3]}


def test_residues_whose_numbers_wrap_around_stay_apart(job):
    case = job("pairs", "points.file = 'p.gro'\npairs.exclude = 'residue'")
    rows = [
        f"{number:5}SOL     OW{k:5}{k:8.3f}   0.000   0.000\n"
        for k, number in enumerate([1, 1, 0, 1])
    ]
    case.deck.with_name("p.gro").write_text(f"title\n4\n{''.join(rows)}0 0 0\n")
    case.run()
    assert case.summary()["pairs"] == 5
