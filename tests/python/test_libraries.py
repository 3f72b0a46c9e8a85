"""Arrays of PyTorch, CuPy and JAX, for those that are installed; on a GPU if Kernos has one."""

import contextlib

import numpy as np
import pytest
from conftest import BOX, random, run_script
from scipy.spatial.distance import cdist, pdist

import kernos

HAS_GPU = kernos.backend == "CUDA"


class Library:
    def __init__(self, name):
        self.name, self.module = name, pytest.importorskip(name)

    def array(self, values):
        if self.name == "torch":
            return self.module.tensor(values, device="cuda" if HAS_GPU else "cpu")
        return (self.module.numpy if self.name == "jax" else self.module).asarray(values)

    def own_stream(self):
        if not HAS_GPU or self.name == "jax":
            return contextlib.nullcontext()
        if self.name == "cupy":
            return self.module.cuda.Stream(non_blocking=True)
        return self.module.cuda.stream(self.module.cuda.Stream())

    def assert_close(self, found, wanted, like):
        assert type(found) is type(like) and found.device == like.device
        np.testing.assert_allclose(np.array(found.tolist()), wanted, rtol=2e-5, atol=2e-6)


@pytest.fixture(params=["torch", "cupy", "jax"])
def library(request):
    return Library(request.param)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra", "mahalanobis"])
@pytest.mark.parametrize("dimensions", [3, 21])
def test_distances_stay_where_the_points_are(library, metric, dimensions):
    first, second = random(dimensions, 170).astype("f4"), random(45, dimensions).astype("f4")
    a, b = library.array(first).T, library.array(second)
    found = kernos.cdist(a, b, metric)
    assert found.dtype == a.dtype
    library.assert_close(found, cdist(first.T, second, metric), a)
    library.assert_close(kernos.pdist(a[::2], metric), pdist(first.T[::2], metric), a)
    library.assert_close(kernos.cdist(first.T, b, metric), cdist(first.T, second, metric), a)


@pytest.mark.parametrize("dtype", ["?", "i4", "f2", "f8"])
def test_any_dtype(library, dtype):
    points = np.floor(3 * random(20, 9)).astype(dtype)
    given = library.array(points)
    library.assert_close(kernos.pdist(given, w=given[0] + 1), pdist(points, w=points[0] + 1), given)
    assert kernos.pdist(given[:1]).shape == (0,)


def test_fields_go_in_and_come_out(library):
    start = random(9, 7, 5).astype("f4")
    plain, case = kernos.Case("diffusion", BOX), kernos.Case("diffusion", BOX)
    plain["value"], case["value"] = start.T, library.array(start).swapaxes(0, 2)
    plain.step(5)
    case.step(5)
    like = library.array(start)
    library.assert_close(case.read("value", like), plain["value"], like)
    library.assert_close(case.read("flux", library.name), plain["flux"], like)


def test_decks_and_one_line_functions_take_them(library):
    points, pores = random(200, 3).astype("f4"), random(6, 7, 8) > 0.2
    given = library.array(points)
    assert kernos.tortuosity(library.array(pores)) == kernos.tortuosity(pores)
    for found, wanted in zip(kernos.neighbors(given, 3), kernos.neighbors(points, 3), strict=True):
        library.assert_close(found, wanted, given)
    library.assert_close(kernos.rdf(given, 1, 4).g, kernos.rdf(points, 1, 4).g, given)


def test_neighbours_and_clusters_stay_where_the_points_are(library):
    points = (np.floor(1024 * random(900, 3)) / 1024).astype("f4")
    given = library.array(points)
    wanted = kernos.neighbors(points, cutoff=0.1, box=1)
    for found, plain in zip(kernos.neighbors(given, cutoff=0.1, box=1), wanted, strict=True):
        library.assert_close(found, plain, given)
    library.assert_close(kernos.clusters(given, 0.1, 4), kernos.clusters(points, 0.1, 4), given)
    assert kernos.neighbors(given, cutoff=0).indices.shape == (0, 2)


def test_work_that_is_pending_on_another_stream_comes_first(library):
    case = kernos.Case("diffusion", BOX)
    ones = library.array(np.ones((4096 if HAS_GPU else 64,) * 2, "f4"))
    points, field = library.array(np.eye(3, dtype="f4")), library.array(np.ones((5, 7, 9), "f4"))
    for factor in (2, 3, 4):
        with library.own_stream():

            def slowly(value):
                for _ in range(9):
                    value = (ones @ ones)[0, 0] / len(ones) * value
                return value

            found = kernos.pdist(points * slowly(factor), "cityblock") + 1
            case["value"] = field * slowly(factor)
            assert found.tolist() == [2 * factor + 1] * 3
            assert (case.read("value", field) * 2).min() == 2 * factor


@pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")
def test_nothing_passes_the_host(library, monkeypatch):
    given = library.array(random(5, 7, 9).astype("f4"))
    place = type(kernos._arrays.place_of(given))
    for way in ("to_numpy", "from_numpy"):
        monkeypatch.setattr(place, way, None)
    case = kernos.Case("diffusion", BOX)
    case["value"] = given
    found = kernos.cdist(case.read("value", given)[0], given[1])
    assert found.shape == (7, 7)
    if library.name != "jax":
        assert kernos.cdist(given[0], given[0], out=(out := given[2, :, :7] + 0)) is out
        assert out.diagonal().max() == 0


def test_a_gradient_is_not_dropped_in_silence():
    with pytest.raises(kernos.InputError, match="detach"):
        kernos.pdist(pytest.importorskip("torch").ones(3, 2, requires_grad=True))


def test_any_other_array_comes_through_dlpack():
    points = random(5, 3)

    class Foreign:
        def __dlpack__(self, **options):
            return points.__dlpack__(**options)

        def __dlpack_device__(self):
            return points.__dlpack_device__()

    assert np.allclose(kernos.pdist(Foreign()), pdist(points))


@pytest.mark.parametrize("other", ["h5py", "torch", "cupy", "jax"])
@pytest.mark.parametrize("is_first", [True, False])
def test_another_library_may_come_before_or_after(other, is_first):
    pytest.importorskip(other)
    use = {
        "h5py": "import h5py; kept = h5py.File('own.h5', 'w'); kept['a'] = [1]",
        "torch": "import torch; torch.set_num_threads(1); kept = torch.ones(999, 999).sum(0)[None]",
        "cupy": "import cupy; kept = cupy.ones((2, 2))",
        "jax": "import jax; kept = jax.numpy.ones((2, 2))",
    }[other]
    own = f"import kernos; case = kernos.run('diffusion', {BOX | {'time.steps': 2}}, out='out')"
    then = "case.step()" if other == "h5py" else f"alive = case.read('value', '{other}')"
    lines = [use, own] if is_first else [own, use]
    assert run_script("\n".join([*lines, then, "print(kernos.pdist([[0], [2]]))"])) == "[2.]\n"
