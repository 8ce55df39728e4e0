"""Measures what the hooks around a shell command cost when the command is no commit, in bare Python starts.

    python benchmarks/gate.py

Exit status 1 if the commit gate misses its target.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from live import AUDITOR, Sandbox

GATE_TARGET = 3.0
RUNS = 31
COMMANDS = ("pytest -q | tail -5", "git status --short", "grep -rn 'git commit' docs", "git log --grep commit")


def cpu_seconds(command: list[str], sandbox: Sandbox, data: str = "") -> float:
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=sandbox.project, env=sandbox.environment) as process:
        process.stdin.write(data.encode())
        process.stdin.close()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def measure(sandbox: Sandbox, log: Path, command: str) -> tuple[float, float]:
    """The median costs of the hooks before and after the command."""
    call = {"session_id": "gate", "transcript_path": str(log), "tool_name": "Bash", "tool_input": {"command": command}}
    ratios = []
    for number in range(RUNS):
        payload = call | {"cwd": str(sandbox.project), "tool_use_id": f"call-{number}"}
        before, after = (json.dumps(payload | {"hook_event_name": event}) for event in ("PreToolUse", "PostToolUse"))
        bare = cpu_seconds([sys.executable, "-c", "pass"], sandbox)
        gate = cpu_seconds([AUDITOR, "hook", "--at", "commit"], sandbox, before)
        ratios.append((gate / bare, cpu_seconds([AUDITOR, "hook"], sandbox, after) / bare))
    gates, effects = zip(*ratios, strict=True)
    return statistics.median(gates), statistics.median(effects)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder).resolve())
        subprocess.run(["git", "init", "--quiet"], cwd=sandbox.project, env=sandbox.environment, check=True)
        log = sandbox.false_claim("gate")
        costs = {command: measure(sandbox, log, command) for command in COMMANDS}
    for command, (gate, effects) in costs.items():
        print(f"{command:<30} commit gate {gate:.1f} bare starts, effects afterwards {effects:.1f}")
    return 0 if max(gate for gate, _ in costs.values()) <= GATE_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
