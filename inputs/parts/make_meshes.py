"""Makes vessel.obj and ahmed.obj, both in millimetres.

python3 make_meshes.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Rings of corners, each joined to the next: (rings, corners, 3).
Loft = NDArray[np.float64]


def tube(controls: list[list[float]], rings: int) -> Loft:
    """Along a cubic Bezier curve, whose control points are x, y, z and the radius."""
    t = np.linspace(0, 1, rings)[:, None]
    points = np.array(controls)
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    axis, radius = np.hsplit(weights @ points, [3])
    along = np.hstack([(1 - t) ** 2, 2 * t * (1 - t), t**2]) @ np.diff(points[:, :3], axis=0)
    across = np.cross([0, 0, 1], along)
    sides = [
        radius * side / np.linalg.norm(side, axis=1, keepdims=True)
        for side in (across, np.cross(along, across))
    ]
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return np.stack([axis + np.cos(a) * sides[0] + np.sin(a) * sides[1] for a in angles], axis=1)


def vessel() -> dict[str, Loft]:
    """Of a carotid artery's size. The branch begins inside the trunk, and all ends are open."""
    return {
        "trunk": tube([[0, 0, 0, 3.1], [20, 0, 0, 3.1], [28, 0, 2, 3.4], [48, 10, 6, 2.3]], 17),
        "branch": tube(
            [[17, 0, 0, 2.2], [26, -3, 0, 2.2], [32, -12, 0, 1.9], [44, -16, -4, 1.8]], 11
        ),
    }


def section(x: float, inset: float = 0, drop: float = 0) -> list[list[float]]:
    side, low, high = 194.5 - inset, 50 + inset, 338 - inset - drop
    return [[x, -side, low], [x, side, low], [x, side, high], [x, -side, high]]


def ahmed() -> dict[str, Loft]:
    """Ahmed's car with a slant of 25 degrees. Its stilts have no ends."""
    rounding = np.linspace(0, np.pi / 2, 9)
    nose = [section(100 - 100 * np.cos(a), 100 - 100 * np.sin(a)) for a in rounding]
    length, drop = 222 * np.cos(np.radians(25)), 222 * np.sin(np.radians(25))
    roof_end, tail = section(1044 - length), section(1044, drop=drop)
    parts = {
        "nose": np.array([[[0, 0, 194]] * 4, *nose]),
        "middle": np.array([nose[-1], roof_end]),
        "rear": np.array([roof_end, tail]),
        "base": np.array([tail, [[1044, 0, 150]] * 4]),
    }
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    for k, (x, y) in enumerate([(202, -163.5), (202, 163.5), (672, -163.5), (672, 163.5)]):
        rings = [[[x + 15 * np.cos(a), y + 15 * np.sin(a), z] for a in angles] for z in (0, 60)]
        parts[f"stilt{k + 1}"] = np.array(rings)
    return parts


def write_obj(path: Path, parts: dict[str, Loft]) -> None:
    lines, first = [], 1
    for name, loft in parts.items():
        rings, count, _ = loft.shape
        lines.append(f"g {name}")
        lines += [f"v {x:g} {y:g} {z:g}" for x, y, z in loft.reshape(-1, 3).round(3) + 0]
        for ring, k in np.ndindex(rings - 1, count):
            here, beside = (first + ring * count + n % count for n in (k, k + 1))
            lines.append(f"f {here} {beside} {beside + count} {here + count}")
        first += rings * count
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write_obj(folder / "vessel.obj", vessel())
    write_obj(folder / "ahmed.obj", ahmed())


if __name__ == "__main__":
    main()
