"""Other codes on kernos-bench's problems. Each gives seconds for one step, or one set of pairs."""

import importlib
import itertools
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


def seconds_for(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after a run that compiles and touches the memory."""
    work()
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def random(shape: tuple[int, ...], dtype: str) -> Array:
    return np.random.default_rng(1).random(shape).astype(dtype)


def lbmpy_populations(side: int, count: int, dtype: str, on_gpu: bool) -> Array:
    """With x fastest, and the first inner cell of each row on a cache line."""
    arrays = importlib.import_module("cupy" if on_gpu else "numpy")
    line = (128 if on_gpu else 64) // np.dtype(dtype).itemsize
    row = (side + 2 + line - 1) // line * line
    flat = arrays.full(count * (side + 2) ** 2 * row + line, 1e-3, dtype)
    start = -((flat.data.ptr if on_gpu else flat.ctypes.data) // flat.itemsize + 1) % line
    padded: Array = flat[start : start + flat.size - line].reshape(count, side + 2, side + 2, row)
    return padded[..., : side + 2].T


def lbmpy_kernel(side: int, dtype: str, method: str, pattern: str, target: str) -> float:
    """On the interior alone: it is spared the periodic faces."""
    import lbmpy
    import pystencils as ps
    from lbmpy.advanced_streaming import Timestep

    on_gpu = target == "CUDA"
    is_cumulant = method == "CUMULANT"
    stencil = lbmpy.LBStencil(lbmpy.Stencil.D3Q27 if is_cumulant else lbmpy.Stencil.D3Q19)
    in_place = pattern != "pull"
    arrays = [lbmpy_populations(side, stencil.Q, dtype, on_gpu) for _ in range(2 - in_place)]
    names = ("source", "target")[: len(arrays)]
    fields = [ps.Field.create_from_numpy_array(name, arrays[0], 1) for name in names]
    config = ps.CreateKernelConfig(default_dtype=dtype, ghost_layers=1, target=ps.Target[target])
    if on_gpu:
        config.gpu.default_block_size = (128, 1, 1)
    else:
        config.cpu.openmp.enable = True
        config.cpu.openmp.num_threads = THREADS
    if target == "CurrentCPU":
        config.cpu.vectorize.enable = config.cpu.vectorize.assume_inner_stride_one = True
    kernels = []
    for timestep in (Timestep.EVEN, Timestep.ODD) if in_place else (Timestep.BOTH,):
        collision = lbmpy.LBMConfig(
            stencil,
            lbmpy.Method[method],
            relaxation_rate=1 / 0.6,
            compressible=is_cumulant,
            streaming_pattern=pattern,
            timestep=timestep,
        )
        options = lbmpy.LBMOptimisation(
            cse_global=True,
            symbolic_field=fields[0],
            symbolic_temporary_field=None if in_place else fields[1],
        )
        rule = lbmpy.create_lb_update_rule(lbm_config=collision, lbm_optimisation=options)
        kernels.append(ps.create_kernel(rule, config).compile())
    count = 60 if on_gpu else 6

    def steps() -> None:
        for kernel in kernels * (count // len(kernels)):
            kernel(**dict(zip(names, arrays, strict=True)))
            arrays.reverse()
        arrays[0][0, 0, 0, 0].item()  # waits for a GPU

    return seconds_for(steps) / count


def lbmpy_best(method: str, targets: tuple[str, ...], side: int, dtype: str) -> float:
    choices = itertools.product(("pull", "aa", "esotwist", "esopull"), targets)
    return min(lbmpy_kernel(side, dtype, method, *choice) for choice in choices)


def devito_diffusion(side: int, dtype: str) -> float:
    """With its cache blocks tuned for this run."""
    import devito

    devito.configuration["log-level"] = "ERROR"
    devito.configuration["language"] = "openmp"
    grid = devito.Grid((side,) * 3, extent=(side - 1.0,) * 3, dtype=np.dtype(dtype).type)
    u = devito.TimeFunction(name="u", grid=grid, space_order=2)
    u.data[:] = 1 + random((side,) * 3, dtype)
    operator = devito.Operator(devito.Eq(u.forward, u + 0.15 * u.laplace), subs=grid.spacing_map)
    tuned = operator.arguments(time_M=200, nthreads=THREADS, autotune=("aggressive", "destructive"))
    blocks = {
        name: size for name, size in tuned.items() if name.endswith("_size") and "blk" in name
    }
    return seconds_for(lambda: operator.apply(time_M=19, nthreads=THREADS, **blocks)) / 20


def scipy_matrix(count: int, _: str) -> float:
    """Always in double, into memory that is already touched."""
    from scipy.spatial.distance import pdist

    points = random((count, 3), "float64")
    matrix = pdist(points)
    return seconds_for(lambda: pdist(points, out=matrix))


def mdanalysis_histogram(count: int, _: str) -> float:
    from MDAnalysis.lib.distances import self_distance_array

    points = random((count, 3), "float32")
    matrix = np.zeros(count * (count - 1) // 2)

    def work() -> None:
        self_distance_array(points, result=matrix, backend="OpenMP")
        np.histogram(matrix, 200, (0, 3**0.5))

    return seconds_for(work, 3)


def jax_diffusion(side: int, dtype: str) -> float:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)

    def step(_: int, u: Array) -> Array:
        around = sum(jax.numpy.roll(u, shift, axis) for axis in range(3) for shift in (-1, 1))
        stepped: Array = 0.1 * u + 0.15 * around
        return stepped

    steps = jax.jit(lambda u: jax.lax.fori_loop(0, 40, step, u, unroll=2))
    field = jax.numpy.asarray(random((side,) * 3, dtype))
    return seconds_for(lambda: steps(field).block_until_ready()) / 40


def torch_matrix(count: int, dtype: str) -> float:
    """The square matrix, as its condensed one is far slower."""
    import torch

    points = torch.from_numpy(random((count, 3), dtype)).cuda()
    return seconds_for(lambda: torch.cdist(points, points)[0, 0].item())


def torch_histogram(count: int, dtype: str) -> float:
    import torch

    points = torch.from_numpy(random((count, 3), dtype)).cuda()

    def work() -> None:
        bands = (torch.cdist(points[k : k + 2048], points[k:]) for k in range(0, count, 2048))
        torch.stack([torch.histc(band, 200, 0, 3**0.5) for band in bands]).sum().item()

    return seconds_for(work, 3)


@dataclass
class Peer:
    package: str
    case: str
    on_gpu: bool
    time: Callable[[int, str], float]


# The second has explicit vectors.
LBMPY_CPUS = ("GenericCPU", "CurrentCPU")

PEERS = [
    Peer("lbmpy", "D3Q19 periodic", False, partial(lbmpy_best, "TRT", LBMPY_CPUS)),
    Peer("lbmpy", "D3Q27 cumulant", False, partial(lbmpy_best, "CUMULANT", LBMPY_CPUS)),
    Peer("lbmpy", "D3Q19 periodic", True, partial(lbmpy_best, "TRT", ("CUDA",))),
    Peer("lbmpy", "D3Q27 cumulant", True, partial(lbmpy_best, "CUMULANT", ("CUDA",))),
    Peer("devito", "diffusion closed", False, devito_diffusion),
    Peer("scipy", "pairs matrix", False, scipy_matrix),
    Peer("MDAnalysis", "pairs histogram", False, mdanalysis_histogram),
    Peer("jax", "diffusion closed", True, jax_diffusion),
    Peer("torch", "pairs matrix", True, torch_matrix),
    Peer("torch", "pairs histogram", True, torch_histogram),
]
