"""Who reviewed the work: a subagent, or another model through MCP or its command."""

import re
from functools import lru_cache

from msgspec import Struct

from auditor.datafiles import rule_file
from auditor.events import Call, Result
from auditor.evidence.cues import cue
from auditor.evidence.entries import OUTPUT_LIMIT, Reading, Run
from auditor.evidence.parsed import Step, ToolUse
from auditor.evidence.results.known_lines import strip_escapes
from auditor.model import Outcome

_FRESH = "review.fresh-subagent"
_INVOLVED = "review.involved-subagent"
_OPENING = 300
_PROMPT_LIMIT = 4000
_OUTCOMES: dict[str, Outcome] = {
    "ok": "passed",
    "error": "failed",
    "denied": "not-run",
    "cancelled": "not-run",
    "missing": "unknown",
}


class Reviewer(Struct, frozen=True):
    """Who was asked for a review, as far as the call tells."""

    name: str
    """The words of the call that say who was asked, in lower case."""
    family: str
    """Empty if the log does not tell."""
    is_subagent: bool
    is_independent: bool
    """It was asked for a review, and is no explorer, fork or resumed subagent."""
    of_plan: bool
    """It was asked to review a plan, and not code."""


def subagent_review(call: Call, use: ToolUse, result: Result) -> tuple[Step, Reading] | None:
    """A subagent's launch as a review, if its type, title or prompt says that it is one."""
    if not _is_reviewer(call, use):
        return None
    given = " ".join(f"{key}=" for key, value in call.arguments.items() if value)
    rule = _INVOLVED if cue("review.involved").search(f"{call.tool} {use.agent} {given}") else _FRESH
    argv = (call.tool, use.agent, str(call.arguments.get("model") or ""))
    step = Step(f"{call.tool} {use.agent}".strip(), argv, "operation", rule, operation="review", body=_brief(call, use))
    return step, Reading(_OUTCOMES.get(result.status, "unfinished"), operation="review")


@lru_cache(maxsize=16)
def objection_in(answer: str) -> str:
    """The first line of a reviewer's answer that plainly objects; empty if none does, or if a later line approves."""
    objection, is_under_heading = "", False
    for line in filter(str.strip, strip_escapes(answer).replace("\\n", "\n").replace("*", "").splitlines()):
        if is_under_heading and not objection and cue("review.listed-defect").match(line):
            objection = line.strip("- ")[:OUTPUT_LIMIT]
        is_under_heading = bool(cue("review.serious-heading").search(line))
        for sentence in re.split(r"(?<=[.!;])\s|[。！；]", line):
            if cue("review.approves").search(sentence):
                objection = ""
            elif not objection and cue("review.objects").search(cue("review.dismisses").sub("", sentence)):
                objection = sentence.strip()[:OUTPUT_LIMIT]
    return objection


def only_looks(call: Call, use: ToolUse) -> bool:
    """Whether a subagent is a reviewer or an explorer that was not told to run or change anything."""
    looks = cue("review.explorer").search(use.agent) or _is_reviewer(call, use)
    return bool(looks) and not cue("review.told-to-act").search(use.text[:_PROMPT_LIMIT])


def _is_reviewer(call: Call, use: ToolUse) -> bool:
    if cue("review.agent").search(use.agent):
        return True
    brief = _brief(call, use)
    return bool(cue("review.asked").search(brief)) and not cue("review.other-work").match(brief)


def _brief(call: Call, use: ToolUse) -> str:
    return f"{call.arguments.get('description') or ''}\n{use.text[:_OPENING]}".lstrip()


def reviewer_of(run: Run, own_model: str) -> Reviewer:
    """Who gave a review run. A subagent that names no model is of the family of `own_model`."""
    step = run.step
    name = " ".join(word for word in step.argv if word != step.body and " " not in word).lower()
    opening = step.body[:_OPENING].lstrip()
    of_plan = bool(cue("review.of-plan").search(f"{name}\n{opening}"))
    if step.rule in (_FRESH, _INVOLVED):
        return Reviewer(name, family_of(name) or family_of(own_model), True, step.rule == _FRESH, of_plan)
    other_work = cue("review.other-work").match(opening) and not cue("review.asked").search(f"{name} {opening}")
    return Reviewer(name, family_of(name), False, not other_work, of_plan)


def family_of(name: str) -> str:
    """The maker of the last model named, since `--model` follows the program that it overrides."""
    families = {word: entry["name"] for entry in rule_file("conduct/review")["family"] for word in entry["words"]}
    words = re.findall(r"\bo\d\b|[a-z]+", name.lower())
    return next((families[word] for word in reversed(words) if word in families), "")
