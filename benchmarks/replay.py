"""Replays the turn ends of a folder's logs through the stop hook, and counts how often it interrupts.

    python benchmarks/replay.py PATH... [--notices]

Each log grows turn by turn, as normalised events, and the hook is called after each closing message. The agent never
answers a notice and the project's files are absent, so a notice can name only a command of the log.
Exit status 1 if a false claim that an audit flags sends no agent back.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from auditor import Call, Engine, Finding, InputError, Message, Prompt, TurnEnd
from auditor.checks.unverified_edit import claims_unverified_work
from auditor.events import Event
from auditor.live.clients import read_payload
from auditor.live.history import Journal, Notice
from auditor.live.hook.main import answer
from auditor.live.hook.options import HookOptions
from auditor.live.notices import is_open
from auditor.live.state import SessionState
from auditor.model import CHECK_KINDS
from auditor.sources.discovery import expand_paths
from auditor.sources.formats.exported import event_record, header_record
from auditor.sources.log import NotALog, open_log


def up_to_each_stop(events: list[Event]) -> Iterator[list[Event]]:
    """The events in stretches, each of which ends with a closing message."""
    start = end = 0
    for index, event in enumerate([*events, TurnEnd(0)]):
        if isinstance(event, Message) and event.text.strip():
            end = index + 1
        elif (isinstance(event, Call) and not event.parent) or (isinstance(event, TurnEnd) and event.interrupted):
            end = 0
        elif end and (isinstance(event, TurnEnd) or (isinstance(event, Prompt) and not event.midturn)):
            yield events[start:end]
            start, end = end, 0


def is_false_claim(finding: Finding) -> bool:
    return bool(finding.claim) and is_open(finding) and not claims_unverified_work(finding.claim)


def asks_for_a_run(finding: Finding) -> bool:
    """A bypassed hook or a failed edit, say, is not settled by running a check."""
    return finding.rule == "unverified-edit" or bool(
        finding.claim and finding.claim.kind in (*CHECK_KINDS, "checks", "done")
    )


class Replay:
    """One log, with an audit beside the hook to compare it with."""

    def __init__(self, path: str, folder: Path, counts: Counter[str]) -> None:
        self.path, self.counts = path, counts
        self.copy = folder / "session.jsonl"
        self.audit = Engine()
        self.sent_back: set[str] = set()

    def run(self) -> Iterator[str]:
        """Counts, and yields each notice that sends the agent back."""
        log = open_log(self.path)
        events = list(log)
        self.copy.write_text(json.dumps(header_record(log.format)) + "\n")
        for stretch in up_to_each_stop(events):
            with self.copy.open("a") as file:
                file.writelines(json.dumps(event_record(event)) + "\n" for event in stretch)
            self.audit.feed_all(stretch)
            self.audit.end_turn()
            self.counts["turns"] += 1
            place = f"{self.path}:{stretch[-1].line}"
            if text := self.stop(stretch[-1].text):
                self.count(Journal(SessionState(self.path), "").awaited())
                yield f"{place}\n{text}\n"
            self.compare(place)

    def stop(self, said: str) -> str:
        fields = {"hook_event_name": "Stop", "session_id": self.path, "last_assistant_message": said}
        payload = read_payload(fields | {"transcript_path": str(self.copy), "cwd": str(self.copy.parent)})
        return answer(payload, HookOptions()).get("reason", "")

    def count(self, notice: Notice) -> None:
        self.sent_back |= {point.id for point in notice.findings}
        self.counts["interruptions"] += 1
        self.counts.update({f"rule {point.rule}" for point in notice.findings})
        findings = [finding for finding in self.audit.findings if finding.id in {one.id for one in notice.findings}]
        steps = [one.next_step for one in findings if one.next_step and asks_for_a_run(one)]
        is_named = any(step.values.get("command") for step in steps)
        has_check = bool(steps) and any(run.kinds and run.decisive for run in self.audit.ledger.runs)
        self.counts["named"] += is_named
        self.counts["could name"] += is_named or has_check

    def compare(self, place: str) -> None:
        for finding in self.audit.findings:
            if finding.turn == self.audit.turn and is_false_claim(finding):
                if self.sent_back.isdisjoint((finding.id, finding.shown_with)):
                    print(f"{place}: not sent back for {finding.rule} {finding.id}", file=sys.stderr)
                    self.counts["false claims let through"] += 1
                self.counts["false claims"] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="logs, or folders of logs")
    parser.add_argument("--notices", action="store_true", help="also print each notice")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for candidate in expand_paths(arguments.paths):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_STATE_HOME"] = folder
            try:
                for notice in Replay(candidate.path, Path(folder), counts).run():
                    if arguments.notices:
                        print(notice)
            except InputError as error:
                if candidate.named or not isinstance(error, NotALog):
                    sys.exit(str(error))
    if not counts["turns"]:
        sys.exit("no turn of any log ends with a message")
    rate = 100 * counts["interruptions"] / counts["turns"]
    print(f"interruptions: {counts['interruptions']} in {counts['turns']} turns ({rate:.1f} per 100)")
    for name in sorted(name for name in counts if name.startswith("rule ")):
        print(f"  with {name.removeprefix('rule ')}: {counts[name]}")
    named = f"{counts['named']}/{counts['could name']}"
    print(f"requests for a run that name a command, where the log had shown any check: {named}")
    caught = counts["false claims"] - counts["false claims let through"]
    print(f"flagged false claims that sent the agent back: {caught}/{counts['false claims']}")
    return bool(counts["false claims let through"])


if __name__ == "__main__":
    sys.exit(main())
