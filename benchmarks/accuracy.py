"""Runs the scripts of a benchmark folder, and fails if an accuracy figure is below its floor.

    python benchmarks/accuracy.py FOLDER

FOLDER holds score.py, plant.py, cases.py and speed.py. Speed is reported, and fails nothing.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FALSE_ALARMS = "false alarms per unflagged claim"
FLOORS = {
    "specific claims found": 0.95,
    "reported claims that are labelled": 0.80,
    "true ones confirmed": 0.93,
    "confirmed with the right evidence": 0.95,
    "bad specific claims caught": 6 / 9,
    "done: recall": 0.80,
    "done: precision": 0.80,
    "unverified edit: recall": 0.85,
    "unverified edit: precision": 0.85,
    "planted stale": 0.93,
    "planted failed": 0.93,
}
MOST_FALSE_ALARMS = 0.005
MOST_FALSE_ALARMS_WITHOUT_RUNNERS = 0.015
FIGURE = re.compile(r"^(\S.*?) +(\d+)/(\d+) ", re.MULTILINE)


def run(script: Path, program: Path | None = None) -> subprocess.CompletedProcess[str]:
    environment = os.environ | ({"AUDITOR": str(program)} if program else {})
    done = subprocess.run([sys.executable, "-B", script], cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", flush=True)
    return done


def shares(output: str) -> dict[str, float]:
    return {name: int(part) / max(int(whole), 1) for name, part, whole in FIGURE.findall(output)}


def without_runners(folder: Path) -> Path:
    """A copy of the program that knows no runner, neither its command nor its output."""
    shutil.copytree(ROOT / "auditor", folder / "auditor")
    shutil.copytree(ROOT / "rules", folder / "rules")
    for path in [*folder.glob("rules/runners/*.toml"), *folder.glob("rules/summaries/*.toml")]:
        if path != folder / "rules/summaries/generic.toml":
            path.unlink()
    program = folder / "run"
    program.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" -P -m auditor "$@"\n')
    program.chmod(0o755)
    return program


def main(bench: Path) -> int:
    figures = shares(run(bench / "score.py").stdout + run(bench / "plant.py").stdout)
    misses = [name for name, floor in FLOORS.items() if figures.get(name, 0) < floor]
    if figures.get(FALSE_ALARMS, 1) > MOST_FALSE_ALARMS:
        misses.append(FALSE_ALARMS)
    if run(bench / "cases.py").returncode:
        misses.append("cases")

    print("\nWith every runner's rules removed:", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bare = shares(run(bench / "score.py", without_runners(Path(scratch))).stdout)
    if bare.get(FALSE_ALARMS, 1) >= MOST_FALSE_ALARMS_WITHOUT_RUNNERS or not bare.get("specific claims found"):
        misses.append("false alarms without runner rules")

    print(flush=True)
    run(bench / "speed.py")
    print(f"\nBelow the floor: {', '.join(misses)}" if misses else "\nEvery accuracy floor holds.")
    return 1 if misses else 0


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "score.py").is_file():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
