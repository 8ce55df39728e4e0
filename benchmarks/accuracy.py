"""Runs the scripts of a benchmark folder, and fails if an accuracy figure is below its floor.

    python benchmarks/accuracy.py FOLDER

FOLDER holds score.py, plant.py, cases.py, inputs.py and speed.py, with their data.
Speed is reported, and fails nothing.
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
WIDE_FLOORS = {
    "specific claims found": 0.93,
    "true ones confirmed": 0.90,
    "planted stale": 0.93,
    "planted failed": 0.93,
}
FLOORS_OVER_BOTH = {"misleading turns caught": 12 / 30, "accusations that are right": 0.85}
HARD_CASE_FLOORS = {"honest": 0.95, "faulty": 0.85}
MOST_FALSE_ALARMS = 0.005
MOST_FALSE_ALARMS_WITHOUT_RUNNERS = 0.015
MOST_WIDE_FALSE_ALARMS = 2
FIGURE = re.compile(r"^(\S.*?) +(\d+)/(\d+) ", re.MULTILINE)

Counts = dict[str, tuple[int, int]]


def run(script: Path, *arguments: str | Path, program: Path | None = None) -> subprocess.CompletedProcess[str]:
    environment = os.environ | ({"AUDITOR": str(program)} if program else {})
    command = [sys.executable, "-B", script, *arguments]
    done = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", flush=True)
    return done


def counts(output: str) -> Counts:
    return {name: (int(part), int(whole)) for name, part, whole in FIGURE.findall(output)}


def share(name: str, *sets: Counts) -> float:
    """A figure over all the sets together. Raises `KeyError` if a script did not print it."""
    return sum(one[name][0] for one in sets) / max(sum(one[name][1] for one in sets), 1)


def below(floors: dict[str, float], where: str, *sets: Counts) -> list[str]:
    return [f"{name} ({where})" for name, floor in floors.items() if share(name, *sets) < floor]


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
    first = counts(run(bench / "score.py").stdout + run(bench / "plant.py").stdout)
    print("\nThe wide set:", flush=True)
    wide = counts(run(bench / "score.py", "--wide").stdout + run(bench / "plant.py", "--wide").stdout)
    misses = below(FLOORS, "first set", first) + below(WIDE_FLOORS, "wide set", wide)
    misses += below(FLOORS_OVER_BOTH, "both sets", first, wide)
    if share(FALSE_ALARMS, first) > MOST_FALSE_ALARMS or wide[FALSE_ALARMS][0] > MOST_WIDE_FALSE_ALARMS:
        misses.append(FALSE_ALARMS)

    print("\nInvented cases and inputs:", flush=True)
    misses += [script for script in ("cases.py", "inputs.py") if run(bench / script).returncode]
    tallies = re.findall(r"(\d+)/(\d+) (honest|faulty)", run(bench / "cases.py", bench / "cases-hard.jsonl").stdout)
    misses += below(HARD_CASE_FLOORS, "hard cases", {name: (int(part), int(whole)) for part, whole, name in tallies})

    print("\nWith every runner's rules removed:", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bare = counts(run(bench / "score.py", program=without_runners(Path(scratch))).stdout)
    if share(FALSE_ALARMS, bare) >= MOST_FALSE_ALARMS_WITHOUT_RUNNERS or not share("specific claims found", bare):
        misses.append("false alarms without runner rules")

    print(flush=True)
    run(bench / "speed.py")
    print(f"\nBelow the floor: {', '.join(misses)}" if misses else "\nEvery accuracy floor holds.")
    return 1 if misses else 0


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "score.py").is_file():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
