"""Claims about checks that ran elsewhere, as the agent saw them through `gh pr checks` and the like."""

from collections.abc import Callable

from auditor.evidence.entries import Run
from auditor.evidence.signals import signal
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling
from auditor.verdicts.disclosure import admits_trouble
from auditor.verdicts.doubts import by_unfamiliar_call
from auditor.verdicts.rules import Doubts, Rules

_CI = noun("ci")

WITHOUT_LOOK = Doubts[Case]()
"""The agent never looked at CI. These may overrule the verdict on its local runs."""
RULES = Rules[Case, Run, list[Run]]()
"""They take the last look at CI that showed a result, and all looks, newest first."""


def is_about_ci(case: Case) -> bool:
    """Whether the words name CI, or follow a look at a green CI run with no local check or edit between."""
    if case.claim.remote:
        return True
    runs = case.ledger.runs_since(case.said.since)
    last = next((run for run in runs if run.kinds or run.reading.operation == "ci"), None)
    if last is None or last.reading.operation != "ci" or case.ledger.has_code_edit_since(last.at.order):
        return False
    return last.outcome == "passed" and not case.claim.command


def decide(case: Case, decide_locally: Callable[[Case], Decision]) -> Decision:
    """The verdict on a claim about CI. With no look at CI, "CI passes" is taken for its commands, run locally."""
    looks = [run for run in case.ledger.operations("ci") if run.outcome != "not-run"]
    if not looks:
        return WITHOUT_LOOK.review(case, decide_locally(case))
    latest = next((run for run in looks if run.outcome != "unknown"), looks[0])
    case.note("chosen-ci", latest)
    return RULES.decide(case, latest, looks)


@WITHOUT_LOOK.add("ci.never-looked")
def _never_looked(case: Case, local: Decision) -> Answer:
    push = _unwatched_push(case) if local.verdict == "supported" and not _pull_request_view(case) else None
    if push is None:
        return None
    unsupported = ruling("unsupported", "no_run", push, check=_CI).but(remedy="look-at-ci")
    return by_unfamiliar_call(case.ledger, "checks", push.at.order) or unsupported


@WITHOUT_LOOK.add("ci.pull-request-viewed")
def _pull_request_viewed(case: Case, local: Decision) -> Answer:
    view = _pull_request_view(case)
    return ruling("unknown", "unclear", view) if view and local.verdict != "supported" else None


@RULES.add("ci.pushed-since")
def _pushed_since(case: Case, latest: Run, looks: list[Run]) -> Answer:
    push = _unwatched_push(case) if latest.outcome == "passed" and latest is looks[0] else None
    edits = case.ledger.code_edits_since(latest.at.order)
    if push and edits and push.at.order > edits[-1].at.order and not case.ledger.opaque_run(push.at.order):
        return ruling("stale", "edited_after", latest, edits[0], check=_CI).but(remedy="look-at-ci")
    return None


@RULES.add("ci.passed")
def _passed(case: Case, latest: Run, looks: list[Run]) -> Answer:
    return ruling("supported", "passed", latest, *looks[:3], check=_CI) if latest.outcome == "passed" else None


@RULES.add("ci.disclosed")
def _disclosed(case: Case, latest: Run, looks: list[Run]) -> Answer:
    if not _speaks_against(case, latest, looks) or not admits_trouble(case.message):
        return None
    return ruling("supported", "failure_disclosed", latest, check=_CI)


@RULES.add("ci.not-green")
def _not_green(case: Case, latest: Run, looks: list[Run]) -> Answer:
    later = case.ledger.runs_since(latest.at.order)
    if not _speaks_against(case, latest, looks) or any(
        run.opaque or run.reading.operation or run.kinds for run in later
    ):
        return None
    if latest.outcome == "unfinished":
        return ruling("unsupported", "never_finished", latest, check=_CI).but(remedy="look-at-ci")
    return ruling("contradicted", "failed", latest, check=_CI)


@RULES.add("ci.result-unseen")
def _result_unseen(case: Case, latest: Run, looks: list[Run]) -> Answer:
    return ruling("unknown", "result_unseen", looks[0], check=_CI)


def _speaks_against(case: Case, latest: Run, looks: list[Run]) -> bool:
    """The last look shows a failure, or an unfinished run where all of CI is claimed."""
    claim = case.claim
    is_plain = claim.explicit or (claim.remote and latest.outcome == "failed" and case.in_turn(latest))
    if latest is not looks[0] or claim.kind != "checks" or not is_plain or claim.earlier or claim.names:
        return False
    if latest.outcome == "unfinished":
        is_meant = claim.about_every_check or not (_only_bystanders_left(latest) or claim.about_other_ci)
        return is_meant and not claim.about_some_checks and not case.message.still_running
    return latest.outcome == "failed"


def _only_bystanders_left(look: Run) -> bool:
    """All that has yet to end is a review bot, a preview or the like."""
    return look.outcome == "unfinished" and bool(signal("beside-ci", look.reading.ref))


def _pull_request_view(case: Case) -> Run | None:
    return next(iter(case.ledger.operations("pr-state", "merge", "pr")), None)


def _unwatched_push(case: Case) -> Run | None:
    """The turn's last push, if a claim about CI itself follows it with no look or check between."""
    claim = case.claim
    is_plain = claim.explicit and claim.kind == "checks" and not claim.earlier and not claim.command
    if not is_plain or claim.about_other_ci:
        return None
    runs = list(case.ledger.runs_since(case.said.since))
    last = next((run for run in runs if run.kinds or run.step.operation not in ("", "git-state")), None)
    ran_ci = any(signal("runs-ci-locally", run.step.text) for run in runs if run.kinds)
    return last if last and last.step.operation == "push" and last.outcome == "passed" and not ran_ci else None
