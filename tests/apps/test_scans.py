"""Scans with headers, packed ones, and cropping and subdividing them."""

import gzip
import zlib

import numpy as np
import pytest
import tifffile
from rocks import blobs, image_job

ROCK = blobs((6, 9, 11), 0.3, 1).astype(np.uint8)
RAW = ROCK.tobytes()
WIDE = (ROCK * np.uint16(300)).astype(">u2").tobytes()


def meta(*lines, data="rock.raw", kind="UCHAR"):
    start = ["ObjectType = Image", "NDims = 3", "DimSize = 11 9 6", f"ElementType = MET_{kind}"]
    return "\n".join([*start, *lines, f"ElementDataFile = {data}\n"]).encode()


def nrrd(*lines, encoding="raw", kind="uint8"):
    start = ["NRRD0004", f"type: {kind}", "dimension: 3", "sizes: 11 9 6", f"encoding: {encoding}"]
    return "\n".join([*start, *lines, "\n"]).encode()


@pytest.fixture
def files(job):
    """Writes the files, and runs the first without a deck."""

    def run(contents, *keys, app="diffusion", status=0):
        case = job(app, "")
        for name, data in contents.items():
            case.deck.with_name(name).write_bytes(data)
        case.deck = case.deck.with_name(next(iter(contents)))
        case.done = case.run(f"{app}.axes=x", *keys, status=status)
        return case

    return run


PACKED = zlib.compress(RAW)
COMPRESSED = "CompressedData = True"
SOUND = {
    "mhd": {"a.mhd": meta(), "rock.raw": RAW},
    "mhd from Windows": {"A.MHD": meta(data="a b.raw").replace(b"\n", b"\r\n"), "a b.raw": RAW},
    "mhd, big endian": {
        "a.mhd": meta("ElementByteOrderMSB = True", kind="USHORT"),
        "rock.raw": WIDE,
    },
    "mhd, data at the end": {"a.mhd": meta("HeaderSize = -1"), "rock.raw": b"junk" + RAW},
    "mhd, packed": {"a.mhd": meta(COMPRESSED, data="a.zraw"), "a.zraw": PACKED},
    "mha": {"a.mha": meta(data="LOCAL") + RAW},
    "mha, packed": {
        "a.mha": meta(COMPRESSED, f"CompressedDataSize = {len(PACKED)}", data="LOCAL") + PACKED
    },
    "nrrd": {"a.nrrd": nrrd() + RAW},
    "nrrd, gzip": {"a.nrrd": nrrd(encoding="gzip") + gzip.compress(RAW)},
    "nrrd, big endian": {"a.nrrd": nrrd("endian: big", kind="unsigned short") + WIDE},
    "nrrd, text": {"a.nrrd": nrrd(encoding="ascii") + " ".join(map(str, RAW)).encode()},
    "nhdr": {"a.nhdr": nrrd("data file: rock.raw"), "rock.raw": RAW},
    "nhdr, slices": {
        "a.nhdr": nrrd("data file: s%d.raw 0 5 1"),
        **{f"s{k}.raw": plane.tobytes() for k, plane in enumerate(ROCK)},
    },
    "raw.gz": {"a_11x9x6.raw.gz": gzip.compress(RAW)},
}


@pytest.mark.parametrize("name", SOUND)
def test_each_form_gives_the_same_voxels(files, name):
    case = files(SOUND[name])
    assert np.array_equal(case.last()["label"], ROCK)
    assert case.done.stderr == ""


def test_a_big_endian_value_is_read_as_such(files):
    for name in ("mhd, big endian", "nrrd, big endian"):
        assert "taken for solid: 300;" in files(SOUND[name], "--check", app="lbm").done.stdout


DAMAGED = [
    ({"a.mhd": meta()}, "cannot open"),
    ({"a.mhd": meta(), "rock.raw": RAW[:-1]}, "has 593 bytes"),
    ({"a.mhd": meta(), "rock.raw": WIDE}, "has 1188 bytes"),
    ({"a.mhd": b"NDims = 3\nElementDataFile = rock.raw\n"}, "DimSize"),
    ({"a.mhd": meta("ElementNumberOfChannels = 3")}, "save one channel"),
    ({"a.mha": meta(data="LOCAL") + RAW[:-9]}, "has 585 bytes"),
    ({"a.mhd": meta(COMPRESSED, data="a.zraw"), "a.zraw": PACKED[:-40]}, "cannot be unpacked"),
    ({"a.mhd": meta(COMPRESSED, data="a.zraw"), "a.zraw": RAW}, "cannot be unpacked"),
    ({"a.mhd": meta(data="slice%03d.raw 1 6 1")}, "a file for each slice"),
    ({"a.mhd": meta("ElementSpacing = 2,5 2,5 2,5"), "rock.raw": RAW}, "must be numbers"),
    ({"a.nrrd": nrrd() + WIDE}, "has 1188 bytes of data"),
    ({"a.nhdr": nrrd("data file: rock.raw"), "rock.raw": WIDE}, "has 1188 bytes of data"),
    ({"a.nrrd": nrrd() + RAW[:-1]}, "got only 593"),
    ({"a.nrrd": nrrd(encoding="gzip") + gzip.compress(RAW)[:-40]}, "a.nrrd"),
    ({"a.nrrd": nrrd("kinds: list domain domain") + RAW}, "axis of the kind 'list'"),
    ({"a.nhdr": nrrd("data file: rock.raw")}, "rock.raw"),
    ({"a_11x9x6.raw.gz": gzip.compress(RAW)[:-20]}, "cannot unpack"),
    ({"a_11x9x5.raw.gz": gzip.compress(RAW)}, "has 594 bytes"),
    ({"a.tif.gz": gzip.compress(RAW)}, "unpack it"),
]


@pytest.mark.parametrize(("contents", "words"), DAMAGED, ids=range(len(DAMAGED)))
def test_a_damaged_scan_is_refused_with_the_cause(files, contents, words):
    message = files(contents, status=2).done.stderr
    assert words in message
    assert message.count("\n") == 1


@pytest.mark.parametrize(
    ("header", "size", "metres"),
    [
        (meta("ElementSpacing = 2.5 2.5 2.5", data="LOCAL"), 2.5, None),
        (meta("ElementSize = 2.5 2.5 2.5", "DistanceUnits = um", data="LOCAL"), 2.5, 1e-6),
        (nrrd("spacings: 4 4 0.004", 'units: "um" "um" "mm"'), 4, 1e-6),
        (
            nrrd(
                "space: left-posterior-superior",
                "space directions: (-0.3,0.4,0) (0.4,0.3,0) (0,0,0.5)",
                'space units: "mm" "mm" "mm"',
            ),
            0.5,
            1e-3,
        ),
    ],
    ids=["no unit", "size", "mixed units", "turned"],
)
def test_a_header_gives_the_voxels_size_and_unit(job, files, header, size, metres):
    plain = image_job(job, 1 - ROCK)
    plain.run()
    wanted = plain.summary()["effective"]["x"]["permeability"] * size**2
    name = "a.nrrd" if header.startswith(b"NRRD") else "a.mha"
    case = files({name: header + (1 - ROCK).tobytes()}, app="lbm")
    found = case.summary()["effective"]["x"]
    assert found["permeability"] == pytest.approx(wanted) != 0
    assert found["millidarcy"] == (metres and pytest.approx(wanted * metres**2 / 9.869233e-16))
    assert ("set output.units.length" in case.done.stdout) == (metres is None)


@pytest.mark.parametrize("app", ["lbm", "diffusion"])
def test_a_crop_and_a_subdivision_are_those_of_the_array(job, app):
    cut = ROCK[1:5, 2:9, 3:10].repeat(2, 0).repeat(2, 1).repeat(2, 2)
    plain, case = image_job(job, cut, app=app), image_job(job, ROCK, app=app)
    plain.run("domain.spacing=1.5")
    crop = "geometry.0.crop={min=[3, 2, 1], max=[10, 9, 5]}"
    case.run("domain.spacing=3", "domain.subdivide=2", crop)
    assert np.array_equal(case.last()["label"], cut)
    assert case.summary()["effective"] == plain.summary()["effective"]


def test_long_voxels_are_cut_into_cubes(job):
    case = job("lbm", "")
    case.deck = case.deck.with_name("long.tif")
    metadata = {"spacing": 0.3, "unit": "micron", "axes": "ZYX"}
    tifffile.imwrite(case.deck, ROCK, imagej=True, resolution=(10, 10), metadata=metadata)
    assert "these are 0.1 x 0.1 x 0.3" in case.run(status=2).stderr
    done = case.run("domain.subdivide=[1, 1, 3]")
    assert "lengths are in micron" in done.stdout
    assert "distorts" not in done.stderr
    assert np.array_equal(case.last()["label"], ROCK.repeat(3, 0))


def test_a_subdivision_keeps_an_image_in_its_place(job):
    case = job(
        "diffusion",
        """domain = { cells = [14, 9, 6], subdivide = 2 }
        material.diffusivity = 1
        geometry = [{ shape = "image", file = "rock.npy", offset = [2, 0, 0], diffusivity = 2 }]
        time.steps = 0""",
    )
    np.save(case.deck.with_name("rock.npy"), ROCK)
    case.run()
    assert np.array_equal(
        case.last()["label"][1::2, ::2, 1::2], np.pad(ROCK, [(0, 0), (0, 0), (2, 1)])
    )


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("geometry.0.crop.max=[6, 9, 11]", "lies beyond the image's 11 x 9 x 6 voxels"),
        ("geometry.0.crop.min=[11, 0, 0]", "must lie below the max"),
        ("domain.subdivide=1.5", "must be a whole number"),
        ("domain.subdivide=[2, 2]", "one for each axis"),
        ("domain.subdivide=1000", "memory"),
    ],
)
def test_a_crop_or_a_subdivision_that_cannot_be_is_refused(job, key, words):
    assert words in image_job(job, ROCK).run(key, status=2).stderr
