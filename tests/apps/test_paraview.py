"""Real ParaView finds each value at its position and time."""

import os

import numpy as np
import pytest

if not os.environ.get("CI"):
    pytest.importorskip("paraview")

from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy


def read_series(case, index="fields.xmf2"):
    """Yields the time, the points' x, y and z, and the arrays."""
    reader = simple.OpenDataFile(str(case.out / index))
    for time in list(reader.TimestepValues):
        reader.UpdatePipeline(time)
        mesh = servermanager.Fetch(reader)
        if mesh.IsA("vtkMultiBlockDataSet"):
            mesh = mesh.GetBlock(0)
        points = np.array([mesh.GetPoint(k) for k in range(mesh.GetNumberOfPoints())])
        data = mesh.GetPointData()
        arrays = {
            data.GetArrayName(k): vtk_to_numpy(data.GetArray(k)).copy()
            for k in range(data.GetNumberOfArrays())
        }
        yield time, points.T, arrays


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_scalar_on_unequal_axes(job, dimensions):
    cells, spacing, origin = (v[:dimensions] for v in ([5, 4, 3], [0.5, 2, 0.1], [-1, 3, 7]))
    deck = f"""
        domain = {{ cells = {cells}, spacing = {spacing}, origin = {origin} }}
        diffusion.weights.center = 2
        initial.value = "pi + x + 100 * y + 10000 * z"
        time = {{ steps = 5, dt = 0.25 }}
        output.snapshot_every = 2
    """
    case = job("diffusion", deck)
    case.run()
    series = list(read_series(case))
    assert [time for time, _, _ in series] == [0, 0.5, 1, 1.25]
    for time, (x, y, z), arrays in series:
        assert len(x) == np.prod(cells)
        assert (x.min(), x.max()) == (-0.75, 1.25)
        wanted = 2 ** (4 * time) * (np.pi + x + 100 * y + 10000 * z)
        assert arrays["value"] == pytest.approx(wanted, rel=1e-13)


@pytest.mark.parametrize(("dimensions", "precision"), [(2, "double"), (3, "single")])
def test_a_flow_with_a_body(job, dimensions, precision):
    velocity = ["0.001 * y", "0.002 * x", "0.003 * z"][:dimensions]
    deck = f"""
        precision = "{precision}"
        domain = {{ cells = {[9, 7, 5][:dimensions]}, spacing = 0.5, origin = 1 }}
        fluid = {{ viscosity = 0.1, initial_velocity = {velocity} }}
        lbm.tau = 0.8
        geometry = [{{ shape = "cylinder", center = {[4, 2, 0][:dimensions]}, radius = 0.8 }}]
        time.steps = 2
        output.snapshot_every = 2
    """
    case = job("lbm", deck)
    case.run()
    (_, (x, y, z), first), (time, _, last) = read_series(case)
    solid = np.hypot(x - 4, y - 2) < 0.8
    assert np.array_equal(first["label"], solid)
    wanted = np.stack([0.001 * y, 0.002 * x, 0.003 * z], axis=1) * ~solid[:, None]
    assert first["velocity"] == pytest.approx(wanted, abs=1e-8)
    assert time == pytest.approx(2 * 0.1 * 0.5**2 / 0.1)
    assert np.array_equal(last["pressure"], case.last()["pressure"].ravel())


def test_a_moving_surface_beside_one_at_rest(job):
    still = "{shape='sphere', center=[0.6, 0.4, 0.3], radius=0.2}"
    moving = "{shape='sphere', center=[1.4, 0.45, 0.35], radius=0.3}"
    path = "geometry.1.motion.translate=['t / 19', 0, 0]"
    case = job("lbm")
    case.run(f"geometry=[{still}, {moving}]", path, "output.snapshot_every=10")
    series = list(read_series(case, "surfaces.xmf2"))
    assert len(series) == 3
    for time, points, arrays in series:
        moves = arrays["velocity"][:, 0] > 0
        assert np.array_equal(np.isnan(arrays["pressure"]), moves)
        arms = points.T[moves] - [1.4 + time / 19, 0.45, 0.35]
        assert np.linalg.norm(arms, axis=1) == pytest.approx(0.3, abs=0.015)


def test_a_surface_and_a_region_with_reynolds_stresses(job):
    case = job("lbm")
    region = "output.region={min=[1, 0.2, 0.35], max=[2, 0.9, 0.35]}"
    case.run("output.snapshot_every=10", "average={start=0, every=1, reynolds_stress=true}", region)
    *_, (time, points, arrays) = series = list(read_series(case, "surfaces.xmf2"))
    assert len(series) == 3 and time == pytest.approx(case.summary()["time"])
    assert np.linalg.norm(points.T - [0.8, 0.4, 0.3], axis=1) == pytest.approx(0.2, abs=0.015)
    for name in ("wall_shear_stress", "mean_cp", "oscillatory_shear_index"):
        assert np.array_equal(arrays[name], case.last("surfaces_*.h5")[name])
    *_, (_, points, arrays) = read_series(case)
    assert points.min(axis=1) == pytest.approx([1.05, 0.25, 0.35])
    stored = case.last()["reynolds_stress"].reshape(-1, 6)
    assert np.array_equal(arrays["reynolds_stress"], stored[:, [0, 1, 2, 1, 3, 4, 2, 4, 5]])


@pytest.mark.parametrize(
    ("wanted", "array"),
    [
        ("neighbors.cutoff=0.3", "counts"),
        ("clusters.cutoff=0.2", "labels"),
        ("neighbors.k=2", "radius"),
    ],
)
def test_points_with_their_neighbours(job, wanted, array):
    frames = [np.random.default_rng(size).random((size, 3)) + 1e6 for size in (30, 17)]
    case = job("pairs", "points.file = 'p.xyz'")
    with open(case.deck.with_name("p.xyz"), "w") as file:
        for frame in frames:
            np.savetxt(file, frame, "C %.17g %.17g %.17g", header=f"{len(frame)}\n", comments="")
    case.run(wanted)
    stored = np.split(case.last("pairs.h5")[wanted.split(".")[0] + f"/{array}"], [30])
    series = list(read_series(case, "points.xmf2"))
    assert [time for time, _, _ in series] == [0, 1]
    for (_, points, arrays), frame, values in zip(series, frames, stored, strict=True):
        assert np.array_equal(points.T, frame)
        assert np.array_equal(arrays[array], values)
