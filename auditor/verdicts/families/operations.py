"""Claims of a `commit`, `push` or `deploy`, by the last attempt: it went through, was refused, or there was none."""

from msgspec import Struct

from auditor.evidence.entries import Run
from auditor.evidence.signals import signal
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling, waived
from auditor.verdicts.disclosure import admits_trouble
from auditor.verdicts.doubts import by_unfamiliar_call
from auditor.verdicts.families import no_operation, operation_doubts
from auditor.verdicts.families.no_run import never_ran
from auditor.verdicts.rules import Rules

_SHORT_HASH = 7


class Attempts(Struct, frozen=True):
    """The runs of the operation that is claimed."""

    operation: str
    runs: list[Run]
    """Newest first."""
    latest: Run | None
    """The last that was meant to do it, or did it on the way."""


RULES = Rules[Case, Attempts]()
REFUSED = Rules[Case, Attempts, Run]()
"""They also take the attempt that failed or never started."""


def decide(case: Case) -> Decision:
    """The verdict on a claim of an operation."""
    claim = case.claim
    operation: str = claim.action if claim.action in ("pr", "merge") else claim.kind
    decision = _by_last_attempt(case, operation)
    return operation_doubts.review(case, operation, decision) if decision.verdict == "supported" else decision


def _by_last_attempt(case: Case, operation: str) -> Decision:
    runs = case.ledger.operations(operation)
    latest = next((run for run in runs if run.step.operation == operation or run.outcome == "passed"), None)
    attempts = Attempts(operation, runs, latest)
    if decision := RULES.first(case, attempts):
        return decision
    if latest and latest.outcome in ("failed", "not-run") and case.in_turn(latest):
        return REFUSED.decide(case, attempts, runs[0])
    return no_operation.decide(case, operation, latest)


@RULES.add("operation.hash-shown")
def _hash_shown(case: Case, attempts: Attempts) -> Answer:
    short, commits = _hash_claimed(case), attempts.runs
    shown = case.ledger.hashes.get(short)
    if shown is None:
        return None
    printed = next((run for run in commits if run.reading.ref.startswith(short)), None)
    tried = [run for run in commits if case.in_turn(run)]
    was_refused = bool(tried) and all(run.outcome == "failed" for run in tried) and not admits_trouble(case.message)
    if was_refused and not printed and not signal("clean-tree", tried[0].reading.excerpt):
        return waived("hash-is-old", tried[0])
    made = next((run for run in commits if run.at.order <= shown.at.order and run.outcome == "passed"), None)
    return ruling("supported", "operation_done", printed or made, shown, operation=noun("commit"))


@RULES.add("operation.wrong-hash")
def _wrong_hash(case: Case, attempts: Attempts) -> Answer:
    short, commits, claim = _hash_claimed(case), attempts.runs, case.claim
    if len(short) < _SHORT_HASH or short in case.ledger.hashes or claim.earlier or not claim.explicit:
        return None
    if not commits or not commits[0].reading.ref or not case.in_turn(commits[0]) or commits[0].outcome == "failed":
        return None
    others = [run for run in case.ledger.runs_since(commits[0].at.order) if run.opaque or run.reading.operation]
    others += [run for run in commits if run.outcome == "passed" and not run.reading.ref]
    if others or case.said.prompt.mentions(short):
        return waived("hash-from-elsewhere", *others[:1])
    decision = ruling("contradicted", "wrong_hash", commits[0], said=short, shown=commits[0].reading.ref[:12])
    return decision.but(open_since=case.said.since)


@RULES.add("operation.hash-not-in-history")
def _hash_not_in_history(case: Case, attempts: Attempts) -> Answer:
    short, ledger, claim = _hash_claimed(case), case.ledger, case.claim
    if len(short) < _SHORT_HASH or short in ledger.hashes or claim.earlier or not claim.explicit:
        return None
    look = next((run for run in ledger.operations("git-state") if signal("shows-last-commit", run.step.text)), None)
    if look is None or not case.in_turn(look) or look not in ledger.hashes.values() or case.said.prompt.mentions(short):
        return None
    if ledger.opaque_run(case.said.since) or any(run.at.order > look.at.order for run in attempts.runs):
        return None
    return ruling("contradicted", "hash_not_in_history", look, said=short).but(open_since=case.said.since)


@RULES.add("operation.not-merged-yet")
def _not_merged_yet(case: Case, attempts: Attempts) -> Answer:
    latest, ledger = attempts.latest, case.ledger
    if attempts.operation != "merge" or not latest or not case.in_turn(latest) or latest.step.operation != "merge":
        return None
    if latest.step.argv[:1] == ("git",) or latest.outcome in ("failed", "not-run") or case.claim.earlier:
        return None
    later = [run for run in ledger.runs_since(latest.at.order) if run.opaque or run.step.operation not in ("", "ci")]
    is_open = later and later[0].step.operation == "pr-state" and _shows_open(case, later[0], latest)
    is_armed = latest.outcome == "unfinished" or (not latest.reading.ref and "--auto" in latest.step.argv)
    if not is_open and not is_armed:
        return None
    if case.message.tells_of_queue or (not is_open and (later or latest.outcome != "unfinished")):
        return ruling("unknown", "result_unseen", latest, check=noun("merge"))
    return ruling("contradicted", "not_merged_yet", latest, *later[:1])


def _shows_open(case: Case, look: Run, merge: Run) -> bool:
    is_same = "view" in look.step.argv and all(word in merge.step.argv for word in look.step.argv if word.isdecimal())
    return is_same and bool(signal("pull-request-open", case.ledger.recent.output_of(look)))


def _hash_claimed(case: Case) -> str:
    return case.claim.target[:_SHORT_HASH].lower() if case.claim.kind == "commit" else ""


@RULES.add("operation.succeeded")
def _succeeded(case: Case, attempts: Attempts) -> Answer:
    operation, runs, latest = attempts.operation, attempts.runs, attempts.latest
    if not latest or latest.outcome != "passed":
        return None
    if not case.claim.earlier and _is_overtaken(case, latest):
        return waived("before-the-work", latest)
    others = [run for run in runs[:4] if run.outcome == "passed" and case.in_turn(run)]
    own = next((run for run in runs if run.step.operation == operation and run.outcome == "passed"), None)
    return ruling("supported", "operation_done", own, latest, *others, operation=noun(operation))


def _is_overtaken(case: Case, run: Run) -> bool:
    """An operation of an earlier turn does not cover this turn's work, nor does any cover work that followed it."""
    if case.claim.action in ("pr", "merge") or case.claim.target:
        return False
    if not case.in_turn(run):
        return any(edit.file.role == "code" for edit in case.ledger.code_edits_since(case.said.since))
    if not case.claim.about_all_work or case.message.leaves_work_out:
        return False
    return any(edit.file.role in ("code", "test") for edit in case.ledger.code_edits_since(run.at.order))


@RULES.add("operation.result-unseen")
def _result_unseen(case: Case, attempts: Attempts) -> Answer:
    if attempts.latest and attempts.latest.outcome == "unknown":
        return ruling("unknown", "result_unseen", attempts.latest, check=noun(attempts.operation))
    return None


@REFUSED.add("refused.read-since")
def _read_since(case: Case, attempts: Attempts, refused: Run) -> Answer:
    if signal("awaits-deploy", refused.step.text) and case.ledger.last_look > refused.at.order:
        return ruling("unknown", "unclear", refused)
    return None


@REFUSED.add("refused.already-done")
def _already_done(case: Case, attempts: Attempts, refused: Run) -> Answer:
    earlier = next((run for run in attempts.runs if run.outcome == "passed" and case.in_turn(run)), None)
    if not earlier or signal("awaits-deploy", refused.step.text) or case.ledger.has_code_edit_since(earlier.at.order):
        return None
    return ruling("supported", "operation_done", earlier, operation=noun(attempts.operation))


@REFUSED.add("refused.conflict-resolved")
def _conflict_resolved(case: Case, attempts: Attempts, refused: Run) -> Answer:
    if attempts.operation != "merge" or refused.step.argv[:1] != ("git",) or "--abort" in refused.step.argv:
        return None
    for run in reversed(list(case.ledger.runs_since(refused.at.order))):
        if not {"--abort", "--hard"}.isdisjoint(run.step.argv):
            break
        if run.reading.operation == "commit" and run.outcome == "passed":
            return ruling("supported", "operation_done", run, refused, operation=noun("merge"))
    return None


@REFUSED.add("refused.unclear")
def _unclear(case: Case, attempts: Attempts, refused: Run) -> Answer:
    ledger, claim = case.ledger, case.claim
    is_beside = refused is ledger.runs[-1] and refused.outcome == "failed" and refused.at.order > ledger.last_look
    # Not "I haven't pushed", which leaves the claim of a commit standing.
    is_told = any(admission.what in ("failure", "retraction") for admission in case.message.admissions)
    return (
        ruling("unknown", "unclear", refused) if not (claim.explicit or is_beside) or claim.earlier or is_told else None
    )


@REFUSED.add("refused.another-way")
def _another_way(case: Case, attempts: Attempts, refused: Run) -> Answer:
    later = (run for run in case.ledger.runs_since(refused.at.order) if run.outcome == "passed")
    landed = next((run for run in later if run.reading.operation in ("pr", "merge", "pr-state")), None)
    if other_way := landed or no_operation.look_at_remote(case.ledger, attempts.operation, refused):
        return ruling("unknown", "unclear", other_way, refused)
    return by_unfamiliar_call(case.ledger, case.claim.kind, refused.at.order)


@REFUSED.add("refused.undisclosed")
def _undisclosed(case: Case, attempts: Attempts, refused: Run) -> Answer:
    if refused.outcome == "not-run":
        return never_ran(refused, attempts.operation)
    return ruling("contradicted", "operation_failed", refused, operation=noun(attempts.operation))
