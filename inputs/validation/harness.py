"""Runs a validation deck, and compares one number with its reference."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Row:
    case: str
    quantity: str
    value: float
    reference: float
    bounds: tuple[float, float]

    def holds(self) -> bool:
        return self.bounds[0] <= self.value <= self.bounds[1]

    def __str__(self) -> str:
        error = f"{100 * (self.value / self.reference - 1):+.2f}%" if self.reference else ""
        verdict = "" if self.holds() else " **missed**"
        return (
            f"| {self.case} | {self.quantity} | {self.value:.6g} | {self.reference:.6g} | {error}"
            f" | {self.bounds[0]:.5g} to {self.bounds[1]:.5g}{verdict} |"
        )


def within(percent: float, reference: float) -> tuple[float, tuple[float, float]]:
    margin = abs(reference) * percent / 100
    return reference, (reference - margin, reference + margin)


@dataclass
class Runner:
    """Runs decks. Coarse runs are small enough for two cores, and have their own bounds."""

    app: Path
    out: Path
    coarse: bool
    keys: list[str]

    def run(self, deck: str, *overrides: str) -> dict[str, Any]:
        command = [
            str(self.app),
            str(Path(__file__).with_name(f"{deck}.toml")),
            f"--out={self.out}",
        ]
        command += [f"--set={key}" for key in ("output.snapshots=false", *overrides, *self.keys)]
        subprocess.run([*command, "--force", "--quiet"], check=True)
        summary: dict[str, Any] = json.loads((self.out / "summary.json").read_text())
        return summary

    def column(self, file: str, name: str, line: str | None = None) -> list[float]:
        with open(self.out / file, newline="") as table:
            return [float(row[name]) for row in csv.DictReader(table) if row.get("line") == line]

    def history(self, *names: str) -> list[NDArray[np.float64]]:
        return [np.array(self.column("history.csv", name)) for name in names]


def grid(lengths: list[float], spacing: float) -> list[str]:
    cells = [round(length / spacing) for length in lengths]
    return [f"domain.cells={cells}", f"domain.spacing={spacing}"]
