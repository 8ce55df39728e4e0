"""Reads a check's outcome by the patterns that the project's config gives for its output."""

import re

from auditor.config.settings import VerifyCommand
from auditor.evidence.entries import Reading
from auditor.evidence.parsed import Step, Summary
from auditor.evidence.results.step_output import StepOutput
from auditor.model import Outcome


def read_declared(step: Step, declared: VerifyCommand, seen: StepOutput) -> Reading | None:
    """A failure if `failing` matches, else a pass if `passing` does. None leaves it to the usual rules.

    A failing exit status is a failure whatever was printed. Where `passing` is given, nothing else shows a pass.
    """
    if failure := _last_match(declared.failing, seen.text):
        return _reading(step, seen, "failed", failure)
    if not declared.passing or seen.status == "failed":
        return None
    if success := _last_match(declared.passing, seen.text):
        return _reading(step, seen, "passed", success)
    return Reading("unfinished" if seen.stopped else "unknown", step.kinds, step.implies)


def _last_match(pattern: str, text: str) -> re.Match[str] | None:
    matches = re.finditer(pattern, text.replace("\r\n", "\n"), re.MULTILINE) if pattern else ()
    return max(matches, key=re.Match.start, default=None)


def _reading(step: Step, seen: StepOutput, outcome: Outcome, match: re.Match[str]) -> Reading:
    text = match.string
    line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0].strip()
    if outcome == "failed":
        summary = Summary("config.verify", "", None, "failed", match.start(), line)
        return Reading(outcome, step.kinds, summary=summary, excerpt=line, status_hidden=seen.call_succeeded)
    return Reading(outcome, step.kinds, step.implies, excerpt=line)
