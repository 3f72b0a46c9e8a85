"""Times TauFactor beside kernos-diffusion, to the same 0.1% in the tortuosity along x.

python3 apps/bench/compare_taufactor.py build/bin stack.tif --label 0 --size 200 [--device cuda]
"""

import argparse
import contextlib
import io
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import taufactor
import tifffile
import torch
from numpy.typing import NDArray

ACCURACY = 1e-3


def run_kernos(app: Path, image: Path, tolerance: float) -> tuple[float, float, float]:
    """Returns the tortuosity, and the seconds of the solve with its set-up and of the process."""
    keys = ['diffusion.axes=["x"]', f"diffusion.tolerance={tolerance}", "output.snapshots=false"]
    command = [str(app), str(image), f"--out={image.parent}", "--force", "--quiet"]
    start = time.perf_counter()
    subprocess.run([*command, *(f"--set={key}" for key in keys)], check=True)
    seconds = time.perf_counter() - start
    summary = json.loads(image.with_name("summary.json").read_text())
    return summary["effective"]["x"]["tortuosity"], summary["seconds"], seconds


def run_taufactor(phase: NDArray[np.uint8], device: str, exact: float) -> tuple[int, float, float]:
    """Returns the iterations, and the seconds without and with set-up, of the check from which it
    stays accurate. It cannot know that moment itself, so this favours it."""
    along_x = phase.transpose(2, 1, 0).copy()
    torch.zeros(1, device=device)
    start = time.perf_counter()
    solver = taufactor.Solver(along_x, device=device)
    ready = time.perf_counter()
    accurate: list[tuple[int, float, float]] = []
    while len(accurate) < 5:
        if solver.iter >= 50_000:
            raise SystemExit("TauFactor did not reach the accuracy")
        with contextlib.redirect_stdout(io.StringIO()):
            solver.solve(iter_limit=solver.iter + 100, verbose=False, conv_crit=0)
        now = time.perf_counter()
        accurate.append((solver.iter, now - ready, now - start))
        if not abs(solver.tau[0] / exact - 1) <= ACCURACY:
            accurate.clear()
    return accurate[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time TauFactor beside Kernos")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-diffusion")
    parser.add_argument("image", type=Path, help="a TIFF stack")
    parser.add_argument("--label", type=int, default=1, help="the phase that conducts")
    parser.add_argument("--size", type=int, default=200, help="mirror the image to this cube")
    parser.add_argument("--device", default="cpu", help="for TauFactor: cpu or cuda")
    options = parser.parse_args()

    size = options.size
    phase = (tifffile.imread(options.image) == options.label)[:size, :size, :size].astype(np.uint8)
    phase = np.pad(phase, [(0, size - extent) for extent in phase.shape], "symmetric")
    with tempfile.TemporaryDirectory() as folder:
        tifffile.imwrite(image := Path(folder, "phase.tif"), phase, photometric="minisblack")
        runs = {t: run_kernos(options.bin / "kernos-diffusion", image, t) for t in (1e-6, ACCURACY)}
    exact = runs[1e-6][0]
    iterations, solving, whole = run_taufactor(phase, options.device, exact)
    print(f"tortuosity {exact:.6f} on {size}^3")
    print(f"TauFactor, {iterations} iterations: solve {solving:.2f} s, with set-up {whole:.2f} s")
    for tolerance, (tortuosity, solve, process) in runs.items():
        print(
            f"Kernos, tolerance {tolerance:g}: off by {abs(tortuosity / exact - 1):.0e}, solve"
            f" {solve:.2f} s ({solving / solve:.1f}x), process {process:.2f} s"
            f" ({whole / process:.1f}x)"
        )


if __name__ == "__main__":
    main()
