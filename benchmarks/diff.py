"""Lists each claim and finding that differs between two revisions of the auditor, over a folder of logs.

    python benchmarks/diff.py LOGS... [--base REV] [--new REV] [--wording]

By default the working tree is compared with HEAD. Exits with 1 if anything differs. Each result is cached in the git
folder, by the content of auditor/ and rules/ and by the logs' names, sizes and times.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

PROGRAM_FOLDERS = ("auditor", "rules")


class Item(NamedTuple):
    """One thing that an audit says: a claim, a finding, a log's counts or an error."""

    log: str
    line: int
    kind: str
    subject: str
    """Pairs the item with its counterpart in the other revision."""
    result: str
    """What is compared."""
    detail: str = ""
    """Shown for an item that differs, but not compared."""


def git(*arguments: str, **environment: str) -> bytes:
    done = subprocess.run(["git", *arguments], env=os.environ | environment, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(2)  # git has said why
    return done.stdout


def program_tree(revision: str | None) -> str:
    """The id of a git tree with the program's folders at a revision, or as they are on disk for None."""
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        if revision is None:
            git("add", "--", *PROGRAM_FOLDERS, **index)
        else:
            for folder in PROGRAM_FOLDERS:
                git("read-tree", f"--prefix={folder}/", f"{revision}:{folder}", **index)
        return git("write-tree", **index).decode().strip()


def cached_report(tree: str, logs: list[Path]) -> dict[str, Any]:
    """The JSON report that this tree gives for the logs."""
    below = (
        Path(parent, name) for log in logs for parent, _, names in os.walk(log, followlinks=True) for name in names
    )
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted([*logs, *below])]
    key = hashlib.sha256(repr((tree, files)).encode()).hexdigest()[:24]
    cache = Path(git("rev-parse", "--git-common-dir").decode().strip(), "verdict-diff", f"{key}.json")
    if not cache.exists():
        cache.parent.mkdir(exist_ok=True)
        partial = cache.with_suffix(f".{os.getpid()}")
        partial.write_bytes(audit(tree, logs))
        partial.replace(cache)
    return json.loads(cache.read_bytes())


def audit(tree: str, logs: list[Path]) -> bytes:
    """Runs a copy of the tree in an empty home folder, so that no config or locale has a say."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["tar", "-xC", scratch], input=git("archive", tree), check=True)
        command = [sys.executable, "-m", "auditor", "audit", "--format", "json", *map(str, logs)]
        environment = {"HOME": scratch, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "AUDITOR_DEBUG": "1"}
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True)
    if not done.stdout.rstrip().endswith(b"]}"):
        print(f"The audit failed:\n{done.stderr.decode(errors='replace')}", file=sys.stderr)
        sys.exit(2)
    return done.stdout


def items(report: dict[str, Any], wording: bool = False) -> Iterator[Item]:
    """Everything to compare in a report. With `wording`, its sentences and the lines of its evidence count too."""

    def item(log: str, entry: dict[str, Any], kind: str, subject: str, result: str, sentence: str) -> Item:
        lines = ", ".join(f"{receipt['role']} at {receipt['line']}" for receipt in entry.get("evidence", ()))
        detail = f"{sentence} ({lines})" if lines else sentence
        result, detail = (f"{result}: {detail}", "") if wording else (result, detail)
        return Item(log, entry["line"], kind, subject, result, f"{detail} {entry.get('decided_by', '')}".strip())

    for error in report["errors"]:
        yield Item(error["path"], 0, "error", "", error["message"])
    for session in report["sessions"]:
        log = session["path"]
        yield Item(log, 0, "counts", "", json.dumps(session["counts"], sort_keys=True))
        for claim in session["claims"]:
            yield item(log, claim, "claim", f"{claim['kind']} {claim['quote']!r}", claim["verdict"], claim["reason"])
        for found in session["findings"]:
            state = [found["level"], found["id"], found.get("lowered"), found["resolved"] and "(resolved)"]
            yield item(log, found, "finding", found["rule"], " ".join(filter(None, state)), found["message"])


def changes(old: list[Item], new: list[Item]) -> Iterator[tuple[Item | None, Item | None]]:
    """The items that differ, as (before, after), in order of log and line. None stands for an absent one."""
    places: defaultdict[tuple[Any, ...], tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for item in old:
        places[item[:4]][0].append(item)
    for item in new:
        before, after = places[item[:4]]
        if same := next((other for other in before if other.result == item.result), None):
            before.remove(same)
        else:
            after.append(item)
    for place in sorted(places):
        yield from zip_longest(*places[place])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", nargs="+", type=lambda path: Path(path).absolute())
    parser.add_argument("--base", default="HEAD", metavar="REV")
    parser.add_argument("--new", metavar="REV", help="default: the working tree")
    parser.add_argument("--wording", action="store_true", help="also compare reasons, messages and evidence")
    options = parser.parse_args()
    if missing := [log for log in options.logs if not log.exists()]:
        parser.error(f"{missing[0]} does not exist")
    os.chdir(git("rev-parse", "--show-toplevel").decode().strip())
    trees = [program_tree(options.base), program_tree(options.new)]
    old, new = (list(items(cached_report(tree, options.logs), options.wording)) for tree in trees)

    totals: Counter[str] = Counter()
    for before, after in changes(old, new):
        item = before or after
        totals[f"{item.kind} {'changed' if before and after else 'removed' if before else 'added'}"] += 1
        print(f"{item.log}:{item.line}: {item.kind} {item.subject}".rstrip())
        for sign, side in (("-", before), ("+", after)):
            if side:
                print(f"  {sign} {side.result}  {side.detail}".rstrip())
    compared = Counter(item.kind for item in new)
    print(", ".join(f"{what}: {count}" for what, count in sorted(totals.items())) or "no differences", end=" ")
    print(f"({compared['counts']} sessions, {compared['claim']} claims, {compared['finding']} findings)")
    return 1 if totals else 0


if __name__ == "__main__":
    sys.exit(main())
