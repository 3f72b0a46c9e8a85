"""Reruns the validation and prints the tables' rows of docs/validation.md.

python3 inputs/validation/run.py build/bin [--coarse] [--set KEY=VALUE]... [CASE...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import conduction
import coupled
import flow
import two_fluids
import vessels
from harness import Runner


def main() -> int:
    apps = {
        "kernos-lbm": flow.CASES + vessels.CASES + coupled.CASES + two_fluids.CASES,
        "kernos-diffusion": conduction.CASES,
    }
    cases = {case.__name__: (app, case) for app, listed in apps.items() for case in listed}
    parser = argparse.ArgumentParser(description="Rerun the validation")
    parser.add_argument("bin", type=Path, help="the folder that holds the apps")
    parser.add_argument("--coarse", action="store_true", help="small grids, for a few cores")
    parser.add_argument("--set", action="append", default=[], help="a key for every deck")
    parser.add_argument("cases", nargs="*", help=f"some of {', '.join(cases)}")
    options = parser.parse_intermixed_args()
    if unknown := set(options.cases) - set(cases):
        parser.error(f"unknown case {unknown.pop()}")

    print(
        "| Case | Quantity | Kernos | Reference | Error | Must lie in |\n|---|---|---|---|---|---|"
    )
    missed = 0
    with tempfile.TemporaryDirectory() as out:
        for name in options.cases or cases:
            app, case = cases[name]
            for row in case(Runner(options.bin / app, Path(out), options.coarse, options.set)):
                print(row, flush=True)
                missed += not row.holds()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
