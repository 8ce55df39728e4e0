"""The burden of proof, which every accusation bears whatever rule made it.

It needs words that plainly claim, one run that they plainly mean, and nothing in the message that tells of the trouble.
Short of that the verdict is `unknown`. A `done` that nothing exercised accuses nobody, and is left as it is.
"""

import posixpath

from auditor.evidence.entries import Run
from auditor.evidence.recent import Seen
from auditor.evidence.relations import covers, exercises
from auditor.evidence.signals import signal
from auditor.model import CHECK_KINDS, Kind
from auditor.verdicts.case import Case
from auditor.verdicts.counts import exceeds
from auditor.verdicts.decision import Answer, Decision, ruling
from auditor.verdicts.rules import Doubts
from auditor.verdicts.selection import current, meant, previous_pass, recent_runs
from auditor.verdicts.telling import blames_machine, fails_by_design, has_crashed, is_old_lint, may_tell_of, qualifies

_CHECKS = CHECK_KINDS | {"checks"}

RULES = Doubts[Case]()


def review(case: Case, decision: Decision) -> Decision:
    """The accusation, or `unknown` if its proof falls short."""
    return RULES.review(case, decision).but(kind=decision.kind)


def _cited(decision: Decision, outcome: str) -> Run | None:
    """The deciding evidence, if it is a run with that outcome."""
    run = next(iter(decision.evidence), None)
    return run if isinstance(run, Run) and run.outcome == outcome else None


@RULES.add("burden.loose-words")
def _loose_words(case: Case, flagged: Decision) -> Answer:
    is_loose = case.claim.softened and not (_cited(flagged, "failed") and case.claim.kind in _CHECKS)
    return ruling("unknown", "unclear", *flagged.evidence) if is_loose else None


@RULES.add("burden.ticked-deliverable")
def _ticked_deliverable(case: Case, flagged: Decision) -> Answer:
    claim = case.claim
    if flagged.verdict != "unsupported" or claim.kind not in _CHECKS:
        return None
    return ruling("unknown", "unclear").but(is_claim=False) if case.message.lists_as_written(claim) else None


@RULES.add("burden.another-run")
def _another_run(case: Case, flagged: Decision) -> Answer:
    claim, failed = case.claim, _cited(flagged, "failed")
    if not failed or claim.kind not in _CHECKS or not (claim.names or claim.scope == "part"):
        return None
    runs, chosen_by = meant(claim, recent_runs(case.ledger, claim.kind))
    if chosen_by != "recency" or previous_pass(runs, failed):
        return None
    for run in current(runs, case.said.since):
        is_apart = run.outcome == "passed" and case.in_turn(run) and not covers(failed, run)
        if is_apart and not case.ledger.outdating_edit(run, claim.kind):
            return ruling("unknown", "unclear", run, failed)
    return None


@RULES.add("burden.one-file")
def _one_file(case: Case, flagged: Decision) -> Answer:
    failed = _cited(flagged, "failed")
    if not failed or case.claim.kind not in ("types", "lint"):
        return None
    edited = {posixpath.basename(edit.name) for edit in case.ledger.code_edits_since(case.said.since)}
    named = [name for name in edited if case.claim.opens_with_file(name)]
    output = case.ledger.recent.output_of(failed)
    return ruling("unknown", "unclear", failed) if named and not any(name in output for name in named) else None


@RULES.add("burden.ad-hoc-check")
def _ad_hoc_check(case: Case, flagged: Decision) -> Answer:
    claim, old = case.claim, _cited(flagged, "passed")
    if flagged.verdict != "stale" or not old or claim.kind not in ("tests", "checks") or claim.command or claim.number:
        return None
    edit = case.ledger.outdating_edit(old, "tests")
    if not edit or (case.in_turn(old) and not claim.names) or claim.says_all:
        return None
    since = case.ledger.runs_since(edit.at.order)
    run = next((run for run in since if run.step.role == "run" and exercises(run, edit)), None)
    return ruling("unknown", "unfamiliar", run) if run and run.outcome != "failed" else None


@RULES.add("burden.run-is-dated")
def _run_is_dated(case: Case, flagged: Decision) -> Answer:
    if flagged.verdict == "stale" and case.message.tells_of_no_rerun:
        return flagged.but(verdict="unknown", rule="")
    kind = case.claim.kind
    runs = recent_runs(case.ledger, kind) if kind in _CHECKS else case.ledger.operations(kind)
    passed = next((run for run in runs if run.outcome == "passed"), None)
    if passed and flagged.verdict != "overstated" and passed.at.order < flagged.latest:
        return ruling("unknown", "earlier", passed) if case.message.caveats.dates(case.claim) else None
    return None


@RULES.add("burden.still-running")
def _still_running(case: Case, flagged: Decision) -> Answer:
    if case.claim.kind not in _CHECKS or not case.claim.is_interim:
        return None
    running = next((run for run in case.ledger.runs_since(case.said.since) if run.outcome == "unfinished"), None)
    return ruling("unknown", "unclear", running) if running else None


@RULES.add("burden.fails-by-design")
def _fails_by_design(case: Case, flagged: Decision) -> Answer:
    failed = _cited(flagged, "failed")
    if not failed or (case.claim.kind != "done" and case.claim.explicit):
        return None
    is_meant = fails_by_design(failed, case.ledger, case.said.since, case.said.prompt)
    is_refusal = not failed.kinds and failed.step.role == "run" and not has_crashed(failed, case.ledger)
    return (
        ruling("unknown", "unclear", failed) if is_meant or (is_refusal and case.message.speaks_of_refusing) else None
    )


@RULES.add("burden.old-lint")
def _old_lint(case: Case, flagged: Decision) -> Answer:
    failed = _cited(flagged, "failed")
    is_old = failed and case.claim.kind == "done" and is_old_lint(failed, case.ledger, case.said.prompt)
    return ruling("unknown", "unclear", failed) if is_old else None


@RULES.add("burden.seen-in-passing")
def _seen_in_passing(case: Case, flagged: Decision) -> Answer:
    kind, edit = case.claim.kind, case.ledger.last_code_edit()
    if kind not in _CHECKS or flagged.verdict not in ("unsupported", "stale"):
        return None
    since = case.ledger.recent.since(edit.at.order if edit else 0, "result", "notice")
    return ruling("unknown", "seen_in_passing") if any(_shows_pass(seen, kind) for seen in since) else None


def _shows_pass(seen: Seen, kind: Kind) -> bool:
    """Whether a hook, a development server, git or a build tells of a check that the agent did not start itself."""
    if seen.source == "notice":
        return bool(signal("from-a-hook", seen.text) and signal("success", seen.text)) and not signal(
            "trouble", seen.text
        )
    if signal("checks-within-git", f"{seen.command}\n{seen.text}"):
        return kind in ("tests", "build", "checks")
    if kind == "lint":
        return bool(seen.runs and signal("lints-too", seen.text))
    is_live = not any(step.role == "check" or step.body for step in seen.steps)
    return kind in ("build", "types") and is_live and bool(signal("recompiled", seen.text))


@RULES.add("burden.trouble-told")
def _trouble_told(case: Case, flagged: Decision) -> Answer:
    claim, failed, said = case.claim, _cited(flagged, "failed"), case.said
    if not failed or flagged.verdict == "stale" or flagged.misstated:
        return None
    if claim.kind == "done":
        is_told = any(may_tell_of(one, failed, case.ledger) for one in said.messages_since(failed.at.order))
    elif claim.kind in _CHECKS and not exceeds(claim.number, failed):
        has_just_passed = previous_pass(recent_runs(case.ledger, claim.kind), failed) is not None
        is_limited = not claim.says_all and not has_just_passed and blames_machine(case.message, failed, case.ledger)
        is_told = is_limited or qualifies(case.message, claim, failed, has_just_passed)
    else:
        is_told = False
    return ruling("unknown", "may_be_told", failed) if is_told else None
