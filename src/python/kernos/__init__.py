"""Lattice Boltzmann flow, diffusion and pair distances, on NVIDIA GPUs and on CPUs.

run, Case                       any deck, from a file or a dict; keys(solver) lists what it may hold
permeability, tortuosity        of an image, in one line
rdf, neighbors                  of points, likewise
pdist, cdist                    as in SciPy
"""

from . import _core
from ._core import InputError
from .analyses import Neighbors, RadialDistribution, neighbors, permeability, rdf, tortuosity
from .case import Case, Doubt, keys, run
from .distances import cdist, pdist

__version__ = _core.version
backend = _core.backend  # "CUDA" or "OpenMP"

__all__ = [
    "Case",
    "Doubt",
    "InputError",
    "Neighbors",
    "RadialDistribution",
    "backend",
    "cdist",
    "keys",
    "neighbors",
    "pdist",
    "permeability",
    "rdf",
    "run",
    "tortuosity",
]
