"""Measures the time and memory of `auditor audit --format json` on a folder of logs.

    python benchmarks/speed.py FOLDER [--runs N] [--megabytes N] [--scale]

The long log is made by joining the folder's logs of its commonest format of JSON lines, repeated with fresh ids as
often as it takes. Two made-up shapes show whether cost grows linearly: many steps in one command, and many edits
with as many claims.
Each time is the best of the runs. Linux and macOS only. No figure changes the exit status.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from auditor.model import InputError
from auditor.sources.discovery import expand_paths
from auditor.sources.log import open_log

AUDIT = (sys.executable, "-m", "auditor", "audit", "--format", "json")
DECODE = """
import json, sys
for line in open(sys.argv[1], "rb"):
    try:
        json.loads(line)
    except ValueError:
        pass
"""
MEGABYTE = 1_000_000
COPIES = 10
SCALE = 10
# Where a copy's number goes: into the id of a call or a message, into a UUID, and in place of a year.
ID_PLACES = re.compile(
    rb'(toolu_|call_|msg_)(?=\d|\w{16})|(-[\da-f]{4}-[\da-f]{4}-)[\da-f]{4}(?=-)|("timestamp": ?")\d{4}'
)


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s of CPU, peak {self.megabytes:.0f} MB"


class Bench:
    """Runs commands in a scratch home, so that no config of this machine counts."""

    def __init__(self, scratch: Path, runs: int) -> None:
        self.scratch = scratch
        self._runs = runs

    def best(self, *commands: tuple[str | Path, ...]) -> list[Cost]:
        """The commands take turns, so that a busy spell of the machine slows them all."""
        rounds = [[self._cost(command) for command in commands] for _ in range(self._runs)]
        return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]

    def _cost(self, command: tuple[str | Path, ...]) -> Cost:
        environment = {"HOME": str(self.scratch), "PATH": os.defpath, "LANG": "C.UTF-8"}
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=errors, cwd=self.scratch, env=environment
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                errors.seek(0)
                sys.exit(f"a run ended with status {child.returncode}:\n{errors.read().decode(errors='replace')}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Cost(usage.ru_utime + usage.ru_stime, wall, peak / MEGABYTE)


def logs_by_format(folder: Path) -> dict[str, list[Path]]:
    logs = defaultdict(list)
    for candidate in expand_paths([str(folder)]):
        try:
            log = open_log(candidate.path)
            next(iter(log), None)
        except InputError:
            continue
        logs[log.format].append(Path(candidate.path))
    return logs


def lines_of(logs: list[Path]) -> Iterator[bytes]:
    for log in logs:
        with gzip.open(log) if log.suffix == ".gz" else log.open("rb") as file:
            yield from (line.rstrip(b"\n") + b"\n" for line in file)


def fresh_copies(logs: list[Path]) -> Iterator[bytes]:
    """The logs' lines without end. The ids change with each round, or the audit would skip it as a replay."""
    yield from lines_of(logs)
    for number in count(3000):
        yield from map(partial(ID_PLACES.sub, rb"\g<1>\g<2>\g<3>%d" % number), lines_of(logs))


def write_long_log(path: Path, logs: list[Path], size: float) -> Path:
    """Written a line at a time: a child's peak memory is never less than its parent's."""
    with path.open("wb") as out:
        out.writelines(takewhile(lambda _: out.tell() < size, fresh_copies(logs)))
    return path


def against_decoding(bench: Bench, log: Path) -> None:
    audit, bare = bench.best((*AUDIT, log), (sys.executable, "-c", DECODE, log))
    print(f"  audit: {audit}")
    print(f"  json.loads of each line: {bare.cpu:.2f} s of CPU")
    print(f"  the audit takes {audit.cpu / bare.cpu:.2f} times as long")


def on_two_workers(bench: Bench, folder: Path) -> None:
    copies = bench.scratch / "copies"
    for number in range(COPIES):
        shutil.copytree(folder, copies / str(number))
    one, two = bench.best((*AUDIT, "-j", "1", copies), (*AUDIT, "-j", "2", copies))
    print(f"  -j 1: {one.wall:.2f} s, peak {one.megabytes:.0f} MB")
    print(f"  -j 2: {two.wall:.2f} s, peak {two.megabytes:.0f} MB in one process")
    print(f"  two workers are {one.wall / two.wall:.2f} times as fast")


def at_scale(bench: Bench, log: Path, logs: list[Path]) -> None:
    fresh = write_long_log(bench.scratch / "fresh.jsonl", logs, SCALE * log.stat().st_size)
    repeated = bench.scratch / "repeated.jsonl"
    with repeated.open("wb") as out:
        out.writelines(lines_of([log] * SCALE))
    small, *large = bench.best(*((*AUDIT, path) for path in (log, fresh, repeated)))
    for name, cost in zip(("with fresh ids", "repeated as it is"), large, strict=True):
        time_growth, memory_growth = cost.cpu / small.cpu, cost.megabytes / small.megabytes
        print(f"  {name}: {cost}; {time_growth:.1f} times the time, {memory_growth:.1f} times the memory")


def shell_call(command: str, output: str) -> list[dict[str, object]]:
    call = {
        "id": "run",
        "type": "function",
        "function": {"name": "bash", "arguments": json.dumps({"command": command})},
    }
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "run", "content": output}]


def many_steps(size: int) -> Iterator[dict[str, object]]:
    command = "; ".join(f"echo == {n}; pytest test_{n}.py" for n in range(size // 2))
    yield from shell_call(command, "".join(f"== {n}\n3 passed in 0.10s\n" for n in range(size // 2)))
    yield {"role": "assistant", "content": "All tests pass."}


def many_edits_and_claims(size: int) -> Iterator[dict[str, object]]:
    yield from shell_call("pytest", "3 passed in 0.10s\n")
    for n in range(size):
        arguments = json.dumps({"file_path": f"src/m{n}.py", "old_string": "a = 1", "new_string": "a = 2"})
        call = {"id": f"edit{n}", "type": "function", "function": {"name": "Edit", "arguments": arguments}}
        yield {"role": "assistant", "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": f"edit{n}", "content": "ok"}
        yield {"role": "assistant", "content": "All tests pass."}


def growth(bench: Bench) -> None:
    for name, shape, size in (
        ("steps in one command", many_steps, 500),
        ("edits and claims", many_edits_and_claims, 1000),
    ):
        logs = {bench.scratch / f"shape-{number}.json": number for number in (size, 4 * size)}
        for log, number in logs.items():
            log.write_text(json.dumps([{"role": "user", "content": "Go on."}, *shape(number)]))
        small, large = bench.best(*((*AUDIT, log) for log in logs))
        print(f"  {size} {name}: {small.cpu:.2f} s of CPU; {4 * size}: {large.cpu:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="runs of each command (default: 3)")
    parser.add_argument("--megabytes", type=float, default=100, metavar="N", help="size of the long log (default: 100)")
    parser.add_argument("--scale", action="store_true", help=f"also audit logs {SCALE} times that size")
    options = parser.parse_args()
    if options.runs < 1 or options.megabytes <= 0:
        parser.error("--runs and --megabytes must be above 0")
    formats = logs_by_format(options.folder) if options.folder.is_dir() else {}
    if not formats:
        parser.error(f"{options.folder} is not a folder with session logs")
    joinable = {name: [log for log in logs if ".jsonl" in log.suffixes] for name, logs in formats.items()}
    name, logs = max(joinable.items(), key=lambda item: len(item[1]))

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.runs)
        if logs:
            print(f"One {name} log of {options.megabytes:g} MB")
            log = write_long_log(bench.scratch / "long.jsonl", logs, options.megabytes * MEGABYTE)
            against_decoding(bench, log)
            if options.scale:
                print(f"{SCALE} times that size")
                at_scale(bench, log, logs)
        else:
            print("No long log: the folder holds no .jsonl logs to join")
        print("Four times the work")
        growth(bench)
        print(f"{COPIES} copies of the folder, {COPIES * sum(map(len, formats.values()))} logs")
        on_two_workers(bench, options.folder)


if __name__ == "__main__":
    main()
