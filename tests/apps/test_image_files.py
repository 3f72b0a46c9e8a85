"""Images as programs really save them give the voxels that were meant, or a message."""

import os
import re

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image

ROCK = (np.random.default_rng(7).random((6, 17, 19)) < 0.7).astype(np.uint8)


@pytest.fixture
def scan(job):
    """Runs a file without a deck. `write` makes it, given its path."""

    def run(name, write, *keys, status=0):
        case = job("diffusion", "")
        case.deck = case.deck.with_name(name)
        write(case.deck)
        case.stderr = case.run("diffusion.axes=x", *keys, status=status).stderr
        return case

    return run


def tiff(data, **options):
    return lambda path: tifffile.imwrite(path, data, **options)


def hdf5(data, libver=None, **options):
    def write(path):
        with h5py.File(path, "w", libver=libver) as file:
            file.create_dataset("scan", data=data, **options)

    return write


def slices(names, picture=Image.fromarray):
    def write(folder):
        folder.mkdir()
        for name, plane in zip(names, ROCK, strict=True):
            picture(plane).save(folder / name)

    return write


def own_palette(plane):
    """The first pixel's colour gets the first index."""
    picture = Image.fromarray(plane ^ plane[0, 0], "P")
    picture.putpalette([255 * (k ^ int(plane[0, 0])) for k in (0, 0, 0, 1, 1, 1)])
    return picture


def twelve_bits(path):
    """Writes the packed bytes as an image of their own, and then corrects its tags."""
    bits = np.unpackbits((ROCK * np.uint16(3001)).astype(">u2")[..., None].view(np.uint8), axis=-1)
    tifffile.imwrite(path, np.packbits(bits[..., 4:].reshape(6, 17, -1), axis=-1), metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for page in file.pages:
            page.tags["ImageWidth"].overwrite(19)
            page.tags["BitsPerSample"].overwrite(12)


def channels(count):
    return np.repeat(255 * ROCK[..., None], count, axis=-1)


WHOLE = {
    "ome.tif": tiff(ROCK, ome=True, metadata={"axes": "ZYX"}),
    "imagej.tif": tiff(ROCK, imagej=True),
    "frames.tif": tiff(ROCK, imagej=True, metadata={"axes": "TYX"}),
    "one_page.tif": tiff(ROCK, truncate=True),
    "depth.tif": tiff(ROCK, volumetric=True),
    "depth_tiles.tif": tiff(ROCK, volumetric=True, tile=(4, 16, 16), compression="zlib"),
    "bad_tag.tif": tiff(ROCK, extratags=[(274, "H", 1, 0, False)]),
    "half.tif": tiff(ROCK.astype(np.float16) * 0.3),
    "twelve.tif": twelve_bits,
    "rgb.tif": tiff(channels(3), photometric="rgb"),
    "rgba.tif": tiff(channels(4), photometric="rgb"),
    "planes.tif": tiff(
        np.moveaxis(channels(3), -1, 1), photometric="rgb", planarconfig="separate", metadata=None
    ),
    "channel.tif": tiff(ROCK[None, ..., None]),
    "latest.h5": hdf5(ROCK, ("v110", "v110"), chunks=(4, 5, 6), compression="gzip"),
    "channel.h5": hdf5(ROCK[..., None]),
    "time_and_channel.h5": hdf5(ROCK[None, :, None]),
    "channel.npy": lambda path: np.save(path, np.asfortranarray(ROCK[None, ..., None])),
    "numbered": slices([f"rock2_z{3 * k + 8}_c1.tif" for k in range(6)]),
    "palettes": slices([f"{k}.png" for k in range(6)], own_palette),
    "tiff_palettes": slices([f"{k}.tif" for k in range(6)], own_palette),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_stack_is_read_whole(scan, name):
    case = scan(name, WHOLE[name], *["geometry.0.labels=3001"] * (name == "twelve.tif"))
    assert case.stderr == ""
    assert np.array_equal(case.last()["label"], ROCK)


UNCLEAR = {
    "channels.ome.tif": (
        tiff(ROCK.reshape(3, 2, 17, 19), ome=True, metadata={"axes": "ZCYX"}),
        "3 slices x 2 channels",
        2,
    ),
    "times.ome.tif": (
        tiff(ROCK, ome=True, metadata={"axes": "TYX"}),
        "6 times are read as slices",
        0,
    ),
    "composite.tif": (tiff(ROCK[:2], imagej=True), "2 channels are read as slices", 0),
    "four_axes.tif": (tiff(ROCK.reshape(3, 2, 17, 19)), "hyperstack", 2),
    "no_depth.tif": (
        tiff(ROCK, imagej=True, resolution=(4, 4), metadata={"unit": "um"}),
        "no depth",
        0,
    ),
    "grey.tif": (
        tiff(np.arange(ROCK.size, dtype=np.uint16).reshape(ROCK.shape)),
        "geometry.0.range=[0, 968.5]",
        2,
    ),
    "gap": (slices([f"s{k}.png" for k in (0, 2, 3, 4, 5, 6)]), "between s0.png and s2.png", 2),
    "rock.mhd": (
        lambda path: path.write_text("NDims = 3\nElementType = MET_UCHAR\n"),
        "DimSize",
        2,
    ),
    "rock.nii": (lambda path: path.write_bytes(bytes(range(256))), "format .nii", 2),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_what_is_unclear_is_named(scan, name):
    write, said, status = UNCLEAR[name]
    assert said in scan(name, write, status=status).stderr


def test_a_missing_filter_is_named(job, tmp_path):
    hdf5(ROCK, compression="lzf")(tmp_path / "rock.h5")
    case = job("diffusion", "")
    case.deck = tmp_path / "rock.h5"
    without_plugins = os.environ | {"HDF5_PLUGIN_PATH": str(tmp_path)}
    assert "'lzf'" in case.run(status=2, env=without_plugins).stderr


def test_a_format_from_a_newer_hdf5_is_named(job, tmp_path):
    case = job("diffusion", "")
    case.deck = tmp_path / "rock.h5"
    hdf5(ROCK, "earliest")(case.deck)
    data = bytearray(case.deck.read_bytes())
    layout_version = re.search(rb"\x08\0\x18\0.\0\0\0\x03\x01", data).start() + 8
    data[layout_version] = 99
    case.deck.write_bytes(data)
    assert "newer format than HDF5" in case.run(status=2).stderr


def test_colours_of_one_brightness_stay_apart(scan):
    phases = ROCK[0] + ROCK[1]
    pixels = np.array([[0, 0, 0], [255, 0, 0], [0, 0, 255]], np.uint8)[phases]

    def write(path):
        Image.fromarray(pixels).save(path)

    assert "0, #0000ff, #ff0000" in scan("phases.png", write, status=2).stderr
    assert "geometry.0.colors" in scan("phases.png", write, "geometry.0.labels=85", status=2).stderr
    for name in ("phases.png", "phases.tif"):
        assert np.array_equal(
            scan(name, write, "geometry.0.colors=#0000FF").last()["label"][0], phases == 2
        )


@pytest.mark.parametrize(
    "options",
    [
        {
            "imagej": True,
            "resolution": (50, 50),
            "metadata": {"axes": "ZYX", "unit": "um", "spacing": 0.06},
        },
        {
            "ome": True,
            "metadata": {
                "axes": "ZYX",
                "PhysicalSizeX": 0.02,
                "PhysicalSizeY": 0.02,
                "PhysicalSizeZ": 60,
                "PhysicalSizeZUnit": "nm",
            },
        },
    ],
    ids=["imagej", "ome"],
)
def test_the_voxels_size_counts_without_a_deck_and_is_compared_with_one(scan, job, options):
    sized = scan("sized.tif", tiff(ROCK, **options))
    plain = scan("plain.tif", tiff(ROCK), "domain.spacing=[0.02, 0.02, 0.06]")
    assert sized.stderr == "" and sized.summary()["effective"] == plain.summary()["effective"]
    deck = job("diffusion", "material.diffusivity = 1\ntime.steps = 0")
    image = f"geometry=[{{shape='image', file='{sized.deck}'}}]"
    assert "voxels of 0.02 x 0.02 x 0.06" in deck.run(image, "--check").stderr
    assert deck.run(image, "--check", "domain.spacing=[1, 1, 3]").stderr == ""


@pytest.mark.parametrize(
    "header, row, keys, said",
    [
        ("Radius,Position.X,Position.Y,Position.Z", "2,4,5,6", [], ""),
        ("density,posX,posY,posZ,diameter [mm]", "2500,4,5,6,4", [], ""),
        ("x,y,z,density,particle_radius", "4,5,6,2500,2", [], ""),
        ("a,b,c,s", "2,4,5,6", ["geometry.0.columns=['b', 'c', 's', 'a']"], ""),
        ("a,b,c,density", "4,5,6,2", [], "'density' is taken for the radius"),
    ],
)
def test_a_sphere_list_goes_by_its_headings(job, header, row, keys, said):
    deck = """
        domain.cells = [10, 10, 10]
        material.diffusivity = 1
        geometry = [{ shape = "spheres", file = "list.csv" }]
        time.steps = 0
    """
    case = job("diffusion", deck)
    case.deck.with_name("list.csv").write_text(f"{header}\n{row}\n")
    stderr = case.run(*keys).stderr
    assert said in stderr and bool(said) == bool(stderr)
    z, y, x = np.mgrid[:10, :10, :10] + 0.5
    assert np.array_equal(case.last()["label"], (x - 4) ** 2 + (y - 5) ** 2 + (z - 6) ** 2 <= 4)


def test_an_option_is_not_taken_for_the_folder(job):
    case = job("diffusion")
    case.out = "--force"
    assert "--out needs a folder" in case.run(status=2, cwd=case.deck.parent).stderr
