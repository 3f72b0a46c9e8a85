"""Makes spheres.csv: spheres of diameter 1, at random and without overlap, in a periodic cube.

python3 pack.py > spheres.csv
"""

import numpy as np

SIDE = 6
COUNT = 256  # a porosity of 0.379


def main() -> None:
    centres = SIDE * np.random.default_rng(1).random((COUNT, 3))
    velocity = np.zeros_like(centres)
    # Slightly larger spheres push each other apart, until the real ones are clear.
    while True:
        apart = centres[:, None] - centres[None]
        apart -= SIDE * np.round(apart / SIDE)
        distance = np.linalg.norm(apart, axis=2) + SIDE * np.eye(COUNT)
        if distance.min() > 1.00001:
            break
        push = np.einsum("ij,ijk->ik", np.maximum(1.001 - distance, 0) / distance, apart)
        velocity = 0.9 * velocity + 0.3 * push
        centres = (centres + velocity) % SIDE
    print("x,y,z")
    for x, y, z in centres:
        print(f"{x:.6f},{y:.6f},{z:.6f}")


if __name__ == "__main__":
    main()
