"""Points as programs really save them give what was meant, or a message."""

import numpy as np
import pytest


@pytest.fixture
def points(job):
    def run(name, text, *keys, status=0):
        case = job("pairs", "")
        case.deck = case.deck.with_name(name)
        case.deck.write_text(text)
        case.stderr = case.run(*keys, status=status).stderr
        return case

    return run


def atom(name, residue, x, place=" ", record="ATOM"):
    return f"{record:6}    1 {name:4}{place}{residue:>3} A   1    {x:8.3f}   0.000   0.000\n"


def gro(atoms, box):
    lines = [
        f"{k:5}{residue:5}{name:>5}{k:5}{k:8.3f}   0.000   0.000\n"
        for k, (residue, name) in enumerate(atoms)
    ]
    return f"title\n{len(atoms)}\n{''.join(lines)}{box}\n"


def dump(rows):
    head = f"ITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS pp pp pp\n0 6\n0 6\n-0.5 0.5\n"
    return head + "ITEM: ATOMS x y z\n" + "\n".join(rows)


PAIR = "O 0.5 0 0\nO 9.5 0 0\n"
CUBE = "10 0 0 0 10 0 0 0 10"

LAMMPS_DATA = "title\n\n2 atoms\n1 atom types\n\n0 10 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n"
CELL = "CRYST1   10.000   10.000   10.000  90.00  90.00  90.00 "
ENDS = atom(" N", "GLY", 0.5) + atom(" CA", "GLY", 9.5)
SITES = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id"
)
CRYSTALS = {
    "group.pdb": CELL + "P 21 21 21\n" + ENDS,
    "triclinic.pdb": "EXPDTA    X-RAY DIFFRACTION\n" + CELL + "P 1\n" + ENDS,
    "entry.cif": "data_X\n"
    + "".join(f"_cell.length_{axis} 10\n" for axis in "abc")
    + "loop_\n"
    + "".join(f"_atom_site.{key}\n" for key in f"{SITES} Cartn_x Cartn_y Cartn_z".split())
    + "ATOM 1 N N . GLY A 1 0.5 0 0\nATOM 2 C CA A GLY A 1 9.5 0 0\n"
    + "ATOM 3 C CA B GLY A 1 9.6 0 0\n#\n",
}

# The count of points, and the least distance.
CLEAR = {
    "free.xyz": ("2\nSi, lattice = 5.43 A\n" + PAIR, 2, 9),
    "named.xyz": ('2\nlattice="fcc" note="no Lattice=here"\n' + PAIR, 2, 9),
    "quoted_key.xyz": (f'2\nLattice="{CUBE}" "pbc"="F T T"\n' + PAIR, 2, 9),
    "brackets.xyz": (
        "2\nLattice=[ [10, 0, 0], [0, 10, 0], [0, 0, 10] ] pbc=[T, T, T]\n" + PAIR,
        2,
        1,
    ),
    "notes.xyz": ("2\n\n" + PAIR + "\nenergy: -3.2\n1 2 1.0\nEND\n", 2, 9),
    "vectors.xyz": ("2\n\n" + PAIR + "VEC1 10 0 0\nVEC2 0 10 0\nVEC3 0 0 10\n", 2, 1),
    "typed.xyz": ("2\n\n" + PAIR.strip(), 2, 9),
    "places.pdb": (
        atom(" CA", "SER", 0) + atom(" CB", "SER", 1.5, "A") + atom(" CB", "SER", 1.6, "B"),
        2,
        1.5,
    ),
    "no_cell.pdb": (
        f"CRYST1{'':27}  90.00  90.00  90.00\n" + atom(" N", "GLY", 0) + atom(" CA", "GLY", 2),
        2,
        2,
    ),
    "box.pdb": (CELL + "P 1           1\n" + ENDS, 2, 1),
    "ipi.xyz": (
        "2\n# CELL(abcABC): 10 10 10 90 90 90 positions{angstrom} cell{angstrom}\n" + PAIR,
        2,
        1,
    ),
    "ipi_bohr.xyz": (
        "2\n# CELL(abcABC): 18.89726125 20 20 90 90 90 x_centroid{angstrom} cell{atomic_unit}\n"
        + PAIR,
        2,
        1,
    ),
    "data.argon": (LAMMPS_DATA + "Atoms # atomic\n\n1 1 0.5 0 0\n2 1 9.5 0 0\n", 2, 1),
    "table.data": ("0,0\n3,4\n", 2, 5),
    "wide.gro": (gro([("AR", "AR")] * 2, "1500.000001500.000001500.00000"), 2, 1),
    "counter.csv": ("Unnamed: 0,a,b\n0,0,0\n1,3,4\n", 2, 5),
    "pandas.csv": ("0,1,2\n0.0,0.0,0.0\n0.0,3.0,4.0\n", 2, 5),
    "pandas_index.csv": (",0,1\n0,0,0\n1,3,4\n", 2, 5),
    "r_numbers.txt": ('"x" "y" "z"\n"7" 0 0 0\n"3" 0 3 4\n', 2, 5),
    "r_names.txt": ('"a" "b"\n"one" 0 0\n"two" 3 4\n', 2, 5),
    "r_unquoted.txt": ("a b\n1 0 0\n2 3 4\n", 2, 5),
    "put_aside.csv": ("x,y\n0,0\n#1,1\n3,4\n", 2, 5),
}


@pytest.mark.parametrize("name", CLEAR)
def test_a_file_is_read_as_meant(points, name):
    text, count, least = CLEAR[name]
    case = points(name, text, "histogram.rdf=false")
    assert case.stderr == ""
    assert (case.summary()["points"], case.summary()["distance"]["min"]) == (
        count,
        pytest.approx(least),
    )


# What is said, and a key that settles it with that many points.
UNCLEAR = {
    "hashes.csv": (
        "well,x,y\n#1,0,0\nA2,3,4\nA3,6,8\n",
        "left out as a comment",
        "points.comments=false",
        3,
    ),
    "header.csv": ("0,1,2\n5,5,5\n7,7,7\n", "header that pandas writes", "points.header=true", 2),
    "count.csv": ("n,a\n1,0.5\n2,0.7\n3,0.1\n4,0.9\n", "count of the rows", "points.columns=a", 4),
    "cut.csv": ("0.125,0.250\n0.375,0.500\n0.625,0.7", "may be cut short", None, 3),
    "cut.xyz": ("2\n\nO 0.500 0.000 0.250\nO 9.500 0.000 0.", "may be cut short", None, 2),
    "cut.lammpstrj": (dump(["1 1 0", "2 2 0.2"]), "may be cut short", None, 2),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_what_is_unclear_is_named(points, name):
    text, said, key, count = UNCLEAR[name]
    case = points(name, text)
    assert said in case.stderr and said in case.summary()["warnings"][0]
    settled = points(name, text, key) if key else points(name, text + "\n")
    assert settled.stderr == "" and settled.summary()["points"] == count


def test_a_count_that_is_too_low_is_still_refused(points):
    assert "check the count" in points("low.xyz", "1\n\n" + PAIR, status=2).stderr


def test_a_data_file_that_lacks_atoms_is_refused(points):
    text = LAMMPS_DATA + "Atoms # atomic\n\n1 1 0.5 0 0\n"
    assert "it lacks 1 atoms" in points("cut.data", text, status=2).stderr


def test_an_unknown_format_is_called_so(points):
    text = "argon\n1.0\n9 0 0\n0 9 0\n0 0 9\nAr\n2\nDirect\n0 0 0\n0.5 0.5 0.5 T T T\n"
    assert "format of .vasp files is not known" in points("argon.vasp", text, status=2).stderr


@pytest.mark.parametrize("name", CRYSTALS)
def test_a_crystal_s_cell_folds_nothing_in_silence(points, name):
    assert "fold the molecule onto itself" in points(name, CRYSTALS[name]).stderr
    for periodic, least in {"false": 9, "true": 1}.items():
        case = points(name, CRYSTALS[name], f"points.periodic={periodic}")
        assert case.stderr == "" and case.summary()["distance"]["min"] == pytest.approx(least)


def test_metals_and_halogens_are_not_their_first_letters(points):
    atoms = [
        ("ION", "NA"),
        ("CL-", "CL"),
        ("HEM", "FE"),
        ("HEM", "NA"),
        ("ALA", "CA"),
        ("CA2", "CA"),
        ("LIG", "CL1"),
    ]
    case = points("ions.gro", gro(atoms, "20 20 20"))
    assert case.summary()["histogram"]["species"] == ["C", "Ca", "Cl", "Fe", "N", "Na"]
    pdb = (
        atom(" CA", "ALA", 0)
        + atom("CA", "XYZ", 2, record="HETATM")
        + atom(" NA", "HEM", 4, record="HETATM")
    )
    assert points("ions.pdb", pdb).summary()["histogram"]["species"] == ["C", "Ca", "N"]


SQUARE = dump([f"{x + 0.5} {y + 0.5} 0" for x in range(6) for y in range(6)]) + "\n"


def test_a_flat_dump_gets_the_g_of_two_dimensions(points):
    assert "points.dimensions = 2" in points("flat.lammpstrj", SQUARE).stderr
    case = points("flat.lammpstrj", SQUARE, "points.dimensions=2", "histogram={range=1.2, bins=1}")
    assert case.stderr == "" and case.summary()["histogram"]["pairs"] == 72
    assert case.last("pairs.h5")["histogram/rdf"] == pytest.approx([4 / (35 / 36 * np.pi * 1.2**2)])


def test_a_point_in_both_sets_is_not_its_own_partner(points):
    keys = ["points.dimensions=2", "histogram={range=2.9, bins=7}"]
    one = points("flat.lammpstrj", SQUARE, *keys)
    both = points("flat.lammpstrj", SQUARE, *keys, f"other.file={one.deck}")
    for name in ("histogram/rdf", "histogram/coordination"):
        assert both.last("pairs.h5")[name] == pytest.approx(one.last("pairs.h5")[name])


@pytest.mark.parametrize(
    "key, is_far", [("cutoff=2.9", False), ("cutoff=3.1", False), ("k=4", False), ("k=35", True)]
)
def test_nearest_neighbours_beyond_half_the_cell_are_warned_of(points, key, is_far):
    stderr = points("flat.lammpstrj", SQUARE, "points.dimensions=2", f"neighbors.{key}").stderr
    assert stderr.count("half the shortest period") == is_far
