"""Runs clang-tidy on all that the named build folders compile: tidy.py FOLDER...

The files of a unit are pasted into one text, since some checks look only at a main file. A text
that has passed is remembered by its contents and those of its headers, and not checked again.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kernos" / "tidy"
TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]


@dataclass
class Unit:
    sources: list[Path]
    flags: list[str]
    key: str


def read_unit(entry: dict[str, str], settings: str) -> Unit:
    compiler, *words = shlex.split(entry["command"])
    flags = words[: words.index("-o")]
    main = Path(entry["file"])
    rule = subprocess.check_output([compiler, *flags, "-M", main], text=True)
    files = [Path(name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    digest = hashlib.sha256((settings + " ".join(flags).replace(str(ROOT), "")).encode())
    for file in files:
        digest.update(file.read_bytes())
    sources = [f for f in files if f.suffix == ".cpp" and f.parent.name != "kernos_units"]
    return Unit(sources, flags, digest.hexdigest())


def passes(unit: Unit) -> bool:
    if (PASSED / unit.key).exists():
        return True
    lines = [
        (f"{source}:{number}", line)
        for source in unit.sources
        for number, line in enumerate(source.read_text().splitlines(keepends=True), 1)
    ]
    beside = [f"-iquote{source.parent}" for source in unit.sources]
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "unit.cpp")
        text.write_text("".join(line for _, line in lines))
        command = [*TIDY, str(text), "--", *unit.flags, *beside, "-Wno-unknown-warning-option"]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        (PASSED / unit.key).touch()
    else:
        place = re.escape(str(text)) + r":(\d+)"
        print(re.sub(place, lambda found: lines[int(found[1]) - 1][0], done.stdout + done.stderr))
    return done.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([*TIDY, "--version"], text=True)
    settings += (ROOT / ".clang-tidy").read_text() + Path(__file__).read_text()
    entries = [
        entry
        for folder in sys.argv[1:]
        for entry in json.loads(Path(folder, "compile_commands.json").read_text())
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = {unit.key: unit for unit in pool.map(lambda e: read_unit(e, settings), entries)}
        verdicts = list(pool.map(passes, units.values()))
    covered = {source.resolve() for unit in units.values() for source in unit.sources}
    written = {file for top in ("src", "apps", "tests") for file in (ROOT / top).rglob("*.cpp")}
    for file in sorted(written - covered):
        print(f"{file} is in no build, so nothing has checked it")
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} units are clean")
    return 0 if all(verdicts) and written <= covered else 1


if __name__ == "__main__":
    sys.exit(main())
