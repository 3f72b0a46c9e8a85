"""Lattice Boltzmann flow, diffusion and pair distances, on NVIDIA GPUs and on CPUs.

run, Case                       any deck, from a file or a dict; keys(solver) lists what it may hold
permeability, tortuosity        of an image, in one line
rdf, structure_factor           of points, likewise
neighbors, clusters, correlation
pdist, cdist                    as in SciPy
"""

from . import _core
from ._core import InputError
from .analyses import permeability, tortuosity
from .case import Case, Doubt, keys, run
from .distances import cdist, pdist
from .points import (
    Correlation,
    Neighbors,
    RadialDistribution,
    StructureFactor,
    clusters,
    correlation,
    neighbors,
    rdf,
    structure_factor,
)

__version__ = _core.version
backend = _core.backend  # "CUDA" or "OpenMP"

__all__ = [
    "Case",
    "Correlation",
    "Doubt",
    "InputError",
    "Neighbors",
    "RadialDistribution",
    "StructureFactor",
    "backend",
    "cdist",
    "clusters",
    "correlation",
    "keys",
    "neighbors",
    "pdist",
    "permeability",
    "rdf",
    "run",
    "structure_factor",
    "tortuosity",
]
