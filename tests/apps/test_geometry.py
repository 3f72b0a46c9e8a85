"""Images and sphere lists, as other programs write them."""

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image

FLOW = "fluid.viscosity = 0.1\nlbm.tau = 0.8\ntime.steps = 0\noutput.pictures = false\n"
VOLUME = np.random.default_rng(5).integers(0, 3, (5, 21, 37))


def geometry_job(job, entry, domain=""):
    case = job("lbm", f"{FLOW}{domain}\ngeometry = [{{ {entry} }}]")
    return case, case.deck.parent


def labels_of(case, *arguments):
    case.run(*arguments)
    return case.last()["label"]


def write_pages(path, volume, **options):
    first, *rest = (Image.fromarray(page) for page in volume)
    first.save(path, save_all=True, append_images=rest, **options)


def write_series(path, volume, ending):
    path.parent.mkdir(exist_ok=True)
    for number, page in enumerate(volume, start=8):
        Image.fromarray(page.astype("u1")).save(path.parent / f"scan2_{number}{ending}")


def write_hdf5(path, volume):
    with h5py.File(path, "w") as file:
        file.create_dataset("scan", data=volume.astype(">i2"), compression="gzip")


def write_tiff(dtype, **options):
    return lambda path, volume: tifffile.imwrite(
        path, volume.astype(dtype), photometric="minisblack", **options
    )


WRITERS = {
    "plain.tif": write_tiff("u1", rowsperstrip=4),
    "big_endian.TIFF": write_tiff("u2", byteorder=">"),
    "tiled.tif": write_tiff("i4", tile=(16, 16), compression="zlib"),
    "float.tif": write_tiff("f4", bigtiff=True),
    "imagej.tif": write_tiff("u2", imagej=True, metadata={"axes": "ZYX"}),
    "one_page.tif": write_tiff(
        "u2", imagej=True, truncate=True, byteorder=">", metadata={"axes": "ZYX"}
    ),
    "lzw.tif": lambda path, volume: write_pages(path, volume.astype("u1"), compression="tiff_lzw"),
    "bits.tif": lambda path, volume: write_pages(path, volume == 1, compression="group4"),
    "c.npy": lambda path, volume: np.save(path, volume),
    "fortran.npy": lambda path, volume: np.save(path, np.asfortranarray(volume.astype(">f4"))),
    "scan.h5": write_hdf5,
    "scan_37x21x5.raw": lambda path, volume: volume.astype("u1").tofile(path),
    "slices/scan2_*.tif": lambda path, volume: write_series(path, volume, ".tif"),
    "slices/*.png": lambda path, volume: write_series(path, volume, ".png"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_image_gives_its_voxels_and_the_domain(job, name):
    case, folder = geometry_job(job, f"shape = 'image', file = '{name}', labels = [1]")
    WRITERS[name](folder / name, VOLUME)
    assert np.array_equal(labels_of(case), VOLUME == 1)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGBA", "I;16"])
def test_a_png_mask_makes_a_2d_domain(job, mode):
    case, folder = geometry_job(job, "shape = 'image', file = 'mask.png'")
    mask = VOLUME[0] == 1
    image = (
        Image.fromarray(mask.astype("u2"))
        if mode == "I;16"
        else Image.fromarray(mask).convert(mode)
    )
    image.save(folder / "mask.png")
    assert np.array_equal(labels_of(case)[0], mask)
    assert len(case.summary()["mean_velocity"]) == 2


def test_a_raw_image_with_a_range_inverted_at_an_offset(job):
    entry = (
        "shape = 'image', file = 'v.bin', size = [37, 21, 5], type = 'uint16', byte_order = 'big'"
    )
    case, folder = geometry_job(
        job,
        entry + ", range = [200, 600], invert = true, offset = [2, 0, 0]",
        "domain.cells = [40, 21, 5]",
    )
    (300 * VOLUME).astype(">u2").tofile(folder / "v.bin")
    assert np.array_equal(
        labels_of(case), np.pad(VOLUME == 0, [(0, 0), (0, 0), (2, 1)], constant_values=1)
    )


@pytest.mark.parametrize(
    "table", ["id,x,y,z,diameter\n1,0,4,4,6\n2,6,-1,9,4\n", "0 4 4 3\n6 -1 9 2\n"]
)
def test_a_sphere_list_wraps_around_periodic_faces(job, table):
    faces = "".join(
        f"boundary.{a}{end}.type = 'periodic'\n" for a in "xyz" for end in ("min", "max")
    )
    case, folder = geometry_job(
        job, "shape = 'spheres', file = 's.csv'", f"domain.cells = [10, 10, 10]\n{faces}"
    )
    (folder / "s.csv").write_text(table)
    centres = np.indices((10, 10, 10))[::-1].transpose(1, 2, 3, 0) + 0.5

    def distance(point):
        return np.linalg.norm((centres - point + 5) % 10 - 5, axis=-1)

    assert np.array_equal(labels_of(case), (distance([0, 4, 4]) < 3) | (distance([6, -1, 9]) < 2))


def write_bad_files(folder):
    for name, content in {
        "short.raw": bytes(500),
        "junk.png": b"not a picture",
        "centres.csv": b"1,2,3\n",
    }.items():
        (folder / name).write_bytes(content)
    write_tiff("u1")(folder / "scan.tif", VOLUME)
    (folder / "cut.tif").write_bytes((folder / "scan.tif").read_bytes()[:2000])
    np.save(folder / "scan.npy", VOLUME)
    (folder / "cut.npy").write_bytes((folder / "scan.npy").read_bytes()[:-1])
    write_series(folder / "uneven" / "x", [VOLUME[0], VOLUME[1, 1:]], ".png")
    write_series(folder / "gap" / "x", VOLUME, ".png")
    (folder / "gap" / "scan2_10.png").unlink()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("shape = 'image', file = 'short.raw'", "has 500 bytes, but 8 x 8 x 8 voxels"),
        (
            "shape = 'image', file = 'scan.tif', labels = [1, 255], offset = [0, 0]",
            "the image holds 0, 1, 2",
        ),
        ("shape = 'image', file = 'scan.tif'", "has 37 x 21 x 5 voxels, but the domain"),
        ("shape = 'image', file = 'cut.tif'", "not a whole TIFF"),
        ("shape = 'image', file = 'cut.npy'", "truncated"),
        ("shape = 'image', file = 'junk.png'", "not a whole PNG"),
        ("shape = 'image', file = 'uneven'", "37 x 20 pixels, but those before it are 37 x 21"),
        ("shape = 'image', file = 'gap'", "between scan2_9.png and scan2_11.png"),
        ("shape = 'spheres', file = 'centres.csv'", "no column of radii"),
    ],
)
def test_bad_geometry_is_named(job, entry, cause):
    case, folder = geometry_job(job, entry, "domain.cells = [8, 8, 8]")
    write_bad_files(folder)
    message = case.run(status=2).stderr
    assert cause in message and "deck.toml:6" in message
    assert message.count("\n") == 1
    assert not case.out.exists()


def test_a_restart_notices_a_changed_file(job):
    case, folder = geometry_job(job, "shape = 'image', file = 'v.npy'")
    np.save(folder / "v.npy", VOLUME)
    case.run("output.checkpoint_every=1")
    np.save(folder / "v.npy", VOLUME[::-1])
    assert "differs from" in case.run("--restart", status=2).stderr
