"""Makes sandstone.nrrd: a model of a scan, from round grains that grow into each other.

python3 inputs/rock/make_rock.py [FOLDER]
"""

import gzip
import sys
from pathlib import Path

import numpy as np

SIZE = 120
HEADER = f"""NRRD0004
# A made-up sandstone: 0 is pore, and 1 is grain.
type: uint8
dimension: 3
sizes: {SIZE} {SIZE} {SIZE}
spacings: 5 5 5
units: "um" "um" "um"
encoding: gzip

"""


def main() -> None:
    # NumPy promises that this generator's numbers never change.
    random = np.random.RandomState(4)
    z, y, x = np.ogrid[:SIZE, :SIZE, :SIZE]
    solid = np.zeros((SIZE,) * 3, bool)
    centres = [[np.inf] * 3]
    while solid.mean() < 0.78:
        at, radius = random.uniform(-12, SIZE + 12, 3), random.uniform(11, 16)
        if np.linalg.norm(np.array(centres) - at, axis=1).min() > 16:
            centres.append(list(at))
            solid |= (x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2 < radius**2
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    data = gzip.compress(solid.tobytes(), mtime=0)
    (folder / "sandstone.nrrd").write_bytes(HEADER.encode() + data)


if __name__ == "__main__":
    main()
