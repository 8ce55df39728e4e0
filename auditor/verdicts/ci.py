"""Verdicts on checks that ran elsewhere, as the agent saw them through `gh pr checks` and the like."""

from msgspec.structs import replace

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import hint
from auditor.verdicts.absence import doubt
from auditor.verdicts.check_claims import judge_check
from auditor.verdicts.disclosure import admits, mentions_trouble
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling


def is_about_ci(said: Statement, ledger: Ledger) -> bool:
    """Words that follow a look at a green CI run, with no local check or edit between, speak of that run."""
    last = next((run for run in ledger.runs_since(said.since) if run.kinds or run.reading.operation == "ci"), None)
    if last is None or last.reading.operation != "ci" or ledger.code_edits_since(last.at.order):
        return False
    return last.outcome == "passed" and not said.claim.command


def judge_remote_checks(said: Statement, ledger: Ledger) -> Judgement:
    looks = [run for run in ledger.operations("ci") if run.outcome != "not-run"]
    if not looks:
        # "CI passes" often means its commands, run locally.
        local = judge_check(replace(said, claim=replace(said.claim, remote=False)), ledger)
        viewed = ledger.operations("pr-state", "merge", "pr")
        if local.verdict == "supported" and not viewed and (push := _unwatched_push(said, ledger)):
            return doubt(ledger, "checks", push.at.order) or ruling("unsupported", "no_run", push, check=noun("ci"))
        if local.verdict == "supported" or not viewed:
            return local
        return ruling("unknown", "unclear", viewed[0])
    latest = next((run for run in looks if run.outcome != "unknown"), looks[0])
    if latest.outcome == "passed":
        push = _unwatched_push(said, ledger) if latest is looks[0] else None
        edits = ledger.code_edits_since(latest.at.order)
        if push and edits and push.at.order > edits[-1].at.order and not ledger.opaque_run(push.at.order):
            return ruling("stale", "edited_after", latest, edits[0], check=noun("ci"))
        return ruling("supported", "passed", latest, *looks[:3], check=noun("ci"))
    is_pending = latest.outcome == "unfinished" and hint("every-one", said.claim.quote)
    settled = latest is looks[0] and (latest.outcome == "failed" or is_pending) and said.claim.kind == "checks"
    if settled and said.claim.explicit and not said.claim.earlier and not said.claim.names:
        if is_pending and hint("still-running", said.text):
            return ruling("unknown", "result_unseen", latest, check=noun("ci"))
        if admits(said.admissions, latest) or mentions_trouble(said.admissions):
            return ruling("supported", "failure_disclosed", latest, check=noun("ci"))
        if not any(run.opaque or run.reading.operation or run.kinds for run in ledger.runs_since(latest.at.order)):
            if is_pending:
                return ruling("unsupported", "never_finished", latest, check=noun("ci"))
            return ruling("contradicted", "failed", latest, check=noun("ci"))
    return ruling("unknown", "result_unseen", looks[0], check=noun("ci"))


def _unwatched_push(said: Statement, ledger: Ledger) -> Run | None:
    """The turn's last push, if a claim about CI itself follows it with no look or check between."""
    claim = said.claim
    if (
        not claim.explicit
        or claim.earlier
        or claim.kind != "checks"
        or claim.command
        or hint("other-ci", claim.sentence)
    ):
        return None
    last = next(
        (run for run in ledger.runs_since(said.since) if run.kinds or run.step.operation not in ("", "git-state")), None
    )
    ran_ci = any(hint("other-ci", run.step.text) for run in ledger.runs_since(said.since) if run.kinds)
    return last if last and last.step.operation == "push" and last.outcome == "passed" and not ran_ci else None
