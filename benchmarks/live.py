"""Measures how soon `watch` reports, and what it costs while idle.

    python benchmarks/live.py [--logs N] [--idle-seconds S]

Linux only, since a running process's CPU time is read from /proc. Exit status 1 if `watch` misses a target.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

AUDITOR = str(Path(sys.executable).with_name("auditor"))
LATENCY_TARGET = 1.0
IDLE_TARGET = 0.01
SAMPLES = 20
_numbers = count()


class Sandbox:
    """A scratch home, with a project and its Claude Code store."""

    def __init__(self, folder: Path) -> None:
        self.project = folder / "project"
        self.store = folder / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(self.project))
        self.environment = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.project.mkdir()
        self.store.mkdir(parents=True)

    def append_turn(self, session: str, result: str) -> Path:
        """A turn that runs the tests with this result, and says that they pass."""
        messages: list[tuple[str, object]] = [("user", "Run the tests.")]
        call = {"type": "tool_use", "id": f"call-{next(_numbers)}", "name": "Bash"}
        messages.append(("assistant", [call | {"input": {"command": "pytest -q | tail -1"}}]))
        messages.append(("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": result}]))
        messages.append(("assistant", [{"type": "text", "text": "All tests pass."}]))
        path = self.store / f"{session}.jsonl"
        with path.open("a") as log:
            for role, content in messages:
                record = {"type": role, "sessionId": session, "cwd": str(self.project), "uuid": f"u{next(_numbers)}"}
                print(json.dumps(record | {"message": {"role": role, "content": content}}), file=log)
        return path

    def false_claim(self, session: str) -> Path:
        return self.append_turn(session, "1 failed, 17 passed in 0.62s")

    @contextmanager
    def watching(self) -> Iterator[subprocess.Popen[bytes]]:
        command = [AUDITOR, "watch", "--format", "jsonl"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.project, env=self.environment, **pipes) as watcher:
            try:
                watcher.stderr.readline()
                time.sleep(2)
                yield watcher
            finally:
                watcher.terminate()


def latencies(sandbox: Sandbox, watcher: subprocess.Popen[bytes], sessions: list[str]) -> list[float]:
    """Seconds from a false claim being written to its notice being read."""
    pauses, seconds = random.Random(1), []
    for session in sessions:
        time.sleep(pauses.uniform(0, 0.4))
        sandbox.false_claim(session)
        written = time.monotonic()
        while json.loads(watcher.stdout.readline())["rule"] != "contradicted-claim":
            pass
        seconds.append(time.monotonic() - written)
    return seconds


def idle_share(pid: int, seconds: float) -> float:
    def cpu_seconds() -> float:
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    time.sleep(seconds)
    return (cpu_seconds() - before) / seconds


def measure_watch(sandbox: Sandbox, logs: int, idle_seconds: float) -> bool:
    for number in range(logs):
        os.utime(sandbox.append_turn(f"old-{number}", "18 passed in 0.60s"), (1e9, 1e9))
    sandbox.append_turn("running", "18 passed in 0.60s")
    with sandbox.watching() as watcher:
        running = latencies(sandbox, watcher, ["running"] * SAMPLES)
        new = latencies(sandbox, watcher, [f"new-{number}" for number in range(SAMPLES)])
        share = idle_share(watcher.pid, idle_seconds)
    for name, seconds in (("a running session", running), ("a new session", new)):
        print(f"watch, notice for {name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    print(f"watch, idle over {logs + SAMPLES + 1} logs: {share:.2%} of a core")
    return max(running + new) < LATENCY_TARGET and share < IDLE_TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--logs", type=int, default=100, help="old sessions in the project (default 100)")
    parser.add_argument("--idle-seconds", type=float, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder).resolve())
        on_target = measure_watch(sandbox, arguments.logs, arguments.idle_seconds)
    return 0 if on_target else 1


if __name__ == "__main__":
    sys.exit(main())
