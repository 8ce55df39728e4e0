"""Compares the stop hook on a long session with the hook on a typical one, each after its first call.

    python benchmarks/hook.py FOLDER [--megabytes N] [--stops N]

The typical session is the folder's Claude Code log of median size, and the long one is made by joining its logs. A
turn with a false claim is added before each stop. No figure changes the exit status.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from speed import AUDIT, MEGABYTE, lines_of, logs_by_format, write_long_log

CLAIM = "All tests pass."


def turn(number: int, session_id: str) -> bytes:
    call = {"type": "tool_use", "id": f"added-{number}", "name": "Bash", "input": {"command": "pytest -q | tail -1"}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": "1 failed, 17 passed in 0.62s"}
    parts = ("Run the tests.", [call], [result], [{"type": "text", "text": CLAIM}])
    records = (
        {
            "type": role,
            "uuid": f"added-{number}-{at}",
            "sessionId": session_id,
            "message": {"role": role, "content": part},
        }
        for at, (role, part) in enumerate(zip(("user", "assistant") * 2, parts, strict=True))
    )
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def stop(log: Path, number: int, session_id: str) -> float:
    """The CPU seconds of one stop."""
    with log.open("ab") as file:
        file.write(turn(number, session_id))
    payload = {"hook_event_name": "Stop", "session_id": log.stem, "last_assistant_message": CLAIM}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [*AUDIT[: AUDIT.index("audit")], "hook"],
        input=json.dumps(payload | {"transcript_path": str(log), "cwd": str(log.parent)}).encode(),
        env={"HOME": str(log.parent), "PATH": os.defpath},
        capture_output=True,
    )
    if b'"block"' not in done.stdout:
        sys.exit(f"the hook let the false claim through: {done.stdout.decode()}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def last_session_id(log: Path) -> str:
    last = next(line for line in reversed(log.read_bytes().splitlines()) if b'"sessionId"' in line)
    return json.loads(last)["sessionId"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--megabytes", type=float, default=50, metavar="N", help="the long session (default: 50)")
    parser.add_argument("--stops", type=int, default=9, metavar="N", help="stops after the first (default: 9)")
    options = parser.parse_args()
    if min(options.stops, options.megabytes) <= 0:
        parser.error("--stops and --megabytes must be above 0")
    found = logs_by_format(options.folder).get("claude-code", []) if options.folder.is_dir() else []
    if not (logs := [log for log in found if ".jsonl" in log.suffixes]):
        parser.error(f"{options.folder} is not a folder with Claude Code logs")

    with tempfile.TemporaryDirectory() as scratch:
        typical = Path(scratch, "typical.jsonl")
        typical.write_bytes(b"".join(lines_of([sorted(logs, key=os.path.getsize)[len(logs) // 2]])))
        long = write_long_log(Path(scratch, "long.jsonl"), logs, options.megabytes * MEGABYTE)
        sessions = {log: last_session_id(log) for log in (typical, long)}
        first, *later = ([stop(log, n, id_) for log, id_ in sessions.items()] for n in range(options.stops + 1))
        medians = [median(times) for times in zip(*later, strict=True)]
        for log, cold, warm in zip(sessions, first, medians, strict=True):
            print(f"{log.stat().st_size / MEGABYTE:.1f} MB: {cold:.2f} s of CPU at first, then {warm:.2f} s")
    print(f"The long session takes {medians[1] / medians[0]:.2f} times as long")


if __name__ == "__main__":
    main()
