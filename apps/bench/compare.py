"""Runs Kernos beside the peers that are installed, and prints a table of docs/performance.md.

python3 apps/bench/compare.py build/bin [--filter PATTERN] [--plot roofline.png]
"""

import argparse
import importlib.metadata
import importlib.util
import json
import multiprocessing
import subprocess
import sys
from pathlib import Path
from typing import Any

from peers import PEERS

Case = dict[str, Any]

PUBLISHED_FOR_H100 = {"D3Q19 periodic half": ("FluidX3D", 29_561)}
# Additions and multiplications for one cell or pair.
FLOPS = {"D3Q19 periodic": 194, "D2Q9 periodic": 94, "diffusion closed": 20, "pairs matrix": 9}


def bench(folder: Path, pattern: str) -> dict[str, Any]:
    command = [str(folder / "kernos-bench"), "--json", "--filter", pattern]
    report: dict[str, Any] = json.loads(subprocess.check_output(command))
    return report


def rival_of(case: Case, report: dict[str, Any]) -> tuple[str, float] | None:
    """A peer's name and rate. It runs in a process of its own, whose threads and memory then go."""
    if case["name"] in PUBLISHED_FOR_H100 and "H100 80GB HBM3" in report["device"]:
        name, rate = PUBLISHED_FOR_H100[case["name"]]
        return f"{name}, published", rate
    kind, _, precision = case["name"].rpartition(" ")
    for peer in PEERS:
        if (peer.case, peer.on_gpu) != (kind, report["backend"] == "CUDA") or precision == "half":
            continue
        if importlib.util.find_spec(peer.package) is None:
            print(f"{peer.package} is not installed", file=sys.stderr)
            continue
        problem = int(case["size"].split("^")[0]), "float32" if precision == "single" else "float64"
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds = pool.apply(peer.time, problem)
        version = importlib.metadata.version(peer.package)
        return f"{peer.package} {version}", case["rate"] * case["seconds"] / seconds
    return None


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row_of(case: Case, rival: tuple[str, float] | None) -> str:
    cells = [
        case["name"],
        case["size"].replace("^3", "³").replace("^2", "²"),
        f"{number(case['rate'])} {case['unit']}",
        number(1e3 * case["seconds"]),
        f"{case['fraction_of_copy']:.2f}" if case["fraction_of_copy"] else "",
    ]
    cells += [rival[0], number(rival[1]), f"{case['rate'] / rival[1]:.2f}"] if rival else [""] * 3
    return f"| {' | '.join(cells)} |"


def plot_roofline(report: dict[str, Any], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    bandwidth = report["copy_bandwidth"] / 1e9
    colours = {"half": "C2", "single": "C0", "double": "C1"}
    markers = dict(zip(FLOPS, "osD^", strict=True))
    for case in report["cases"]:
        kind, _, precision = case["name"].rpartition(" ")
        if kind == "arithmetic":
            peak, corner = case["rate"], case["rate"] / bandwidth
            roof = [0.3, corner, 4 * corner], [0.3 * bandwidth, peak, peak]
            axes.loglog(*roof, color=colours[precision], label=f"roof, {precision}")
        elif kind in FLOPS:
            flops = FLOPS[kind]
            point = flops / case["bytes_per_item"], flops * case["items"] / case["seconds"] / 1e9
            axes.loglog(*point, markers[kind], color=colours[precision], label=case["name"])
    axes.set(
        xlabel="flops for each byte of a single step", ylabel="GFlop/s", title=report["device"]
    )
    axes.legend(fontsize=8)
    figure.savefig(file, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Kernos beside its peers")
    parser.add_argument("bin", type=Path, help="the folder that holds kernos-bench")
    parser.add_argument("--filter", default="", help="only the cases that match this pattern")
    parser.add_argument("--plot", type=Path, help="draw the roofline here; needs Matplotlib")
    options = parser.parse_args()
    report = bench(options.bin, options.filter)
    print(f"{report['backend']} on {report['device']}, Kokkos {report['kokkos']}\n")
    print("| Case | Size | Kernos | ms | Of copy | Peer | Its rate | Ratio |\n" + "|---" * 8 + "|")
    for case in report["cases"]:
        print(row_of(case, rival_of(case, report)), flush=True)
    if options.plot:
        plot_roofline(report, options.plot)


if __name__ == "__main__":
    main()
