"""Makes impeller.obj: a Rushton turbine of diameter 1 about the z axis, on a shaft of length 2.1.

python3 make_impeller.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "parts"))
from make_meshes import Loft, write_obj

THICKNESS = 0.01


def prism(outline: Loft, low: float, high: float) -> Loft:
    """Closed at both ends, by rings that shrink to the outline's middle."""
    middle = np.broadcast_to(outline.mean(axis=0), outline.shape)
    rings = [(middle, low), (outline, low), (outline, high), (middle, high)]
    return np.array([np.column_stack([ring, np.full(len(ring), z)]) for ring, z in rings])


def impeller() -> dict[str, Loft]:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    half = THICKNESS / 2
    parts = {"disc": prism(0.375 * circle, -half, half), "shaft": prism(0.05 * circle, 0, 2.1)}
    blade = np.array([[0.25, -half], [0.5, -half], [0.5, half], [0.25, half]])
    for k, (cos, sin) in enumerate(circle[::4]):
        parts[f"blade{k + 1}"] = prism(blade @ np.array([[cos, sin], [-sin, cos]]), -0.1, 0.1)
    return parts


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write_obj(folder / "impeller.obj", impeller())
