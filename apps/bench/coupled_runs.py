"""Times flows with moving bodies and with heat through their decks, and prints a table.

python3 apps/bench/coupled_runs.py build/bin [--side 256] [--steps 1000] [CASE...]
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

IMPELLER = Path(__file__).resolve().parents[2] / "inputs" / "stirred_tank" / "impeller.obj"


def decks(side: int, folder: Path) -> dict[str, str]:
    """All are in lattice units, within six walls."""
    count = side * 10 // 256
    places = (np.indices([count] * 3).reshape(3, -1).T + 0.5) * side / count
    places += np.random.default_rng(0).uniform(-6, 6, places.shape)
    np.savetxt(folder / "balls.csv", places, delimiter=",", header="x,y,z", comments="")
    impeller = (
        f'shape = "mesh", file = {json.dumps(str(IMPELLER))}, scale = {side / 3},'
        f" translate = {[side / 2, side / 2, side / 3]}"
    )
    heat = """
        heat = { diffusivity = 0.01, expansion = 1, initial = 0.5 }
        fluid.gravity = [0, 0, -2e-5]
        boundary = { xmin.heat.value = 1, xmax.heat.value = 0 }
    """
    return {
        "empty": "",
        "impeller at rest": f"geometry = [{{ {impeller} }}]",
        "impeller turning": f'geometry = [{{ {impeller}, motion.rotate = "{17 / side} * t" }}]',
        "free spheres": """
            geometry = [{ shape = "spheres", file = "balls.csv", radius = 6, density = 2 }]
            fluid.gravity = [0, 0, -1e-4]
        """,
        "heat and buoyancy": heat,
        "the same with eddies": heat + "lbm.smagorinsky = 0.1",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time moving bodies and heat")
    parser.add_argument("bin", type=Path, help="the folder that holds the apps")
    parser.add_argument("--side", type=int, default=256, help="cells along each axis")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("cases", nargs="*", help="the rows that hold one of these words")
    options = parser.parse_intermixed_args()
    common = f"""
        precision = "single"
        domain.cells = {[options.side] * 3}
        fluid.viscosity = 0.01
        lbm.tau = 0.53
        time.steps = {options.steps}
        output = {{ snapshots = false, pictures = false }}
    """
    print("| Case | TRT, MLUPS | Cumulant, MLUPS |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        deck, out = Path(name) / "deck.toml", Path(name) / "out"
        for case, text in decks(options.side, Path(name)).items():
            if not any(word in case for word in options.cases or [""]):
                continue
            deck.write_text(common + text)
            rates = []
            for collision in ("trt", "cumulant"):
                command = [options.bin / "kernos-lbm", deck, f"--set=lbm.collision={collision}"]
                subprocess.run([*command, "--out", out, "--force", "--quiet"], check=True)
                rates.append(json.loads((out / "summary.json").read_text())["rate"])
            print(f"| {case} | {rates[0]:,.0f} | {rates[1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
