"""Compares `auditor audit --commits` on a long range with the audit of the one session behind it.

    python benchmarks/commits.py FOLDER [--commits N] [--megabytes N] [--runs N]

The session is made by joining the folder's Claude Code logs. The range's commits change the files that it edited, and
each has a checkpoint in Entire's branch: the first 9 in 10 hold a tenth of the log, to keep the repository small, and
the others all of it. CPU times include git's, and each is the best of the runs. No figure changes the exit status.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from speed import AUDIT, MEGABYTE, Bench, logs_by_format, write_long_log

from auditor import audit_file

LINES_A_CHANGE = 40


def data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def commit(ref: str, message: str) -> bytes:
    return f"commit refs/heads/{ref}\ncommitter a <a@example.org> 0 +0000\n".encode() + data(message.encode())


def file(name: str, content: str) -> bytes:
    return f"M 644 inline {name}\n".encode() + data(content.encode())


def history(log: Path, count: int) -> Iterator[bytes]:
    """The input of `git fast-import`."""
    lines = log.read_bytes().splitlines(keepends=True)
    edited = sorted({one.path for one in audit_file(log).files if one.status != "not-code" and one.path[0].isalnum()})
    names = [name for name in edited if "." in name.rpartition("/")[2]] or ["main.py"]
    yield b"blob\nmark :1\n" + data(b"".join(lines[: len(lines) // 10]))
    yield b"blob\nmark :2\n" + data(b"".join(lines))
    yield commit("main", "Base")
    yield b"reset refs/heads/work\nfrom refs/heads/main\n"
    for number in range(count):
        checkpoint = f"{number:012x}"
        folder = f"{checkpoint[:2]}/{checkpoint[2:]}/0"
        described = {"session_id": "long", "checkpoint_transcript_start": len(lines) * number // count}
        yield commit("entire/checkpoints/v1", "Checkpoint") + file(f"{folder}/metadata.json", json.dumps(described))
        yield f"M 644 :{1 if number < 0.9 * count - 1 else 2} {folder}/full.jsonl\n".encode()
        yield commit("work", f"Change {number}\n\nEntire-Checkpoint: {checkpoint}")
        for name in names[number::count] or [names[number % len(names)]]:
            yield file(name, "".join(f"value_{number}_{line} = {line}\n" for line in range(LINES_A_CHANGE)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--commits", type=int, default=200, metavar="N", help="commits in the range (default: 200)")
    parser.add_argument("--megabytes", type=float, default=50, metavar="N", help="size of the session (default: 50)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="runs of each command (default: 3)")
    options = parser.parse_args()
    if min(options.runs, options.commits, options.megabytes) <= 0:
        parser.error("--runs, --commits and --megabytes must be above 0")
    found = logs_by_format(options.folder).get("claude-code", []) if options.folder.is_dir() else []
    if not (logs := [log for log in found if ".jsonl" in log.suffixes]):
        parser.error(f"{options.folder} is not a folder with Claude Code logs")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.runs)
        log = write_long_log(bench.scratch / "long.jsonl", logs, options.megabytes * MEGABYTE)
        subprocess.run(["git", "init", "--quiet"], cwd=scratch, check=True)
        subprocess.run(
            ["git", "fast-import", "--quiet"], cwd=scratch, input=b"".join(history(log, options.commits)), check=True
        )
        review = (*AUDIT, "--commits", "main..work")
        files = json.loads(subprocess.run(review, cwd=scratch, capture_output=True, check=True).stdout)["files"]
        alone, in_range = bench.best((*AUDIT, log), review)
    print(f"One session of {options.megabytes:g} MB: {alone.cpu:.2f} s of CPU")
    print(f"{options.commits} commits over it: {in_range.cpu:.2f} s of CPU")
    print(f"  they change {len(files)} files, of which the session accounts for {sum('log' in one for one in files)}")
    print(f"  the range takes {in_range.cpu / alone.cpu:.2f} times as long")


if __name__ == "__main__":
    main()
