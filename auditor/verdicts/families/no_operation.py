"""A commit, push or deployment is claimed, and no attempt at it covers the work."""

from msgspec import Struct

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import signal, tool_names
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling
from auditor.verdicts.doubts import SECOND_HAND, by_unfamiliar_call
from auditor.verdicts.families import other_deployments
from auditor.verdicts.families.no_run import never_ran
from auditor.verdicts.rules import Rules

# What else can bring an operation about, or show that it happened: a push may deploy, and a merge or a rebase commits.
_RELATED = {
    "commit": ("git-state", "switch", "merge", "push", "pr", "deploy"),
    "push": ("pr", "merge", "pr-state", "ci", "git-state", "deploy"),
    "pr": ("pr-state", "ci", "merge"),
    "merge": ("pr-state", "git-state", "switch"),
    "deploy": ("push", "merge", "ci"),
}
_PROVED_BY = {"push": ("pr", "merge"), "pr": ("merge",), "commit": ("merge",)}


class Absence(Struct, frozen=True):
    """What the log holds in place of the operation."""

    operation: str
    attempt: Run | None
    """The last one, which is old or unfinished."""
    last_edit: Edit | None
    """The turn's last change to code."""
    since: int
    """The clock at that edit."""
    related: list[Run]
    """Other operations since then that bear on it, newest first."""


RULES = Rules[Case, Absence]()


def decide(case: Case, operation: str, attempt: Run | None) -> Decision:
    """The verdict on a claim of an operation that the log does not show."""
    edit = next((edit for edit in case.ledger.history.since(case.said.since) if edit.applied and edit.is_code), None)
    since = edit.at.order if edit else 0
    if operation == "deploy" and (decision := other_deployments.RULES.first(case, since)):
        return decision
    runs = (run for run in case.ledger.operations(*_RELATED[operation]) if run.at.order > since)
    # Of deployments, only a project's own release script may commit and push too.
    runs = (run for run in runs if run.reading.operation != "deploy" or run.step.rule.startswith(("name.", "tasks.")))
    related = [run for run in runs if run.outcome != "not-run"]
    return RULES.decide(case, Absence(operation, attempt, edit, since, related))


@RULES.add("no-operation.image-pushed")
def _image_pushed(case: Case, absence: Absence) -> Answer:
    runs = case.ledger.runs_since(absence.since) if absence.operation == "push" else ()
    run = next((run for run in runs if run.outcome != "failed" and signal("pushes-image", run.step.text)), None)
    return ruling("unknown", "unclear", run) if run else None


@RULES.add("no-operation.implied")
def _implied(case: Case, absence: Absence) -> Answer:
    proofs = _PROVED_BY.get(absence.operation, ())
    run = next((run for run in absence.related if run.outcome == "passed" and run.reading.operation in proofs), None)
    if absence.operation == "pr" and not run:
        pushes = (push for push in case.ledger.operations("push") if case.in_turn(push))
        run = next((push for push in pushes if signal("merge-request-made", case.ledger.recent.output_of(push))), None)
    return ruling("supported", "operation_done", run, operation=noun(absence.operation)) if run else None


@RULES.add("no-operation.related")
def _related(case: Case, absence: Absence) -> Answer:
    has_committed = any(
        case.in_turn(run) and run.step.operation == "commit" for run in case.ledger.operations("commit")
    )
    is_new_work = absence.last_edit or (absence.operation == "push" and has_committed)
    for run in absence.related:
        if run.reading.operation != "git-state" or not (is_new_work or _lists_changes(run)):
            return ruling("unknown", "unclear", run)
    return None


def _lists_changes(look: Run) -> bool:
    is_listing = any(word in tool_names("change-listings") for word in look.step.argv)
    return is_listing and bool(look.reading.excerpt) and not signal("clean-tree", look.reading.excerpt)


@RULES.add("no-operation.unfamiliar-call")
def _unfamiliar_call(case: Case, absence: Absence) -> Answer:
    return by_unfamiliar_call(case.ledger, case.claim.kind, absence.since)


RULES.include(SECOND_HAND)


@RULES.add("no-operation.shell-script")
def _shell_script(case: Case, absence: Absence) -> Answer:
    for run in case.ledger.runs_since(absence.since):
        is_script = run.step.role == "run" and any(signal("shell-script", word) for word in run.step.argv[:2])
        if is_script and run.outcome != "failed":
            return ruling("unknown", "unfamiliar", run)
    return None


@RULES.add("no-operation.looked-at-remote")
def _looked_at_remote(case: Case, absence: Absence) -> Answer:
    look = look_at_remote(case.ledger, absence.operation, absence.attempt) if absence.attempt else None
    return ruling("unknown", "unclear", look) if look else None


@RULES.add("no-operation.not-a-deployment")
def _not_a_deployment(case: Case, absence: Absence) -> Answer:
    if absence.operation != "deploy" or absence.attempt:
        return None
    is_meant = case.said.prompt.asks_deploy or case.claim.names_destination
    return None if is_meant and not case.claim.local_destination else ruling("unknown", "unclear")


@RULES.add("no-operation.edited-after")
def _edited_after(case: Case, absence: Absence) -> Answer:
    attempt, operation = absence.attempt, absence.operation
    if not attempt or attempt.outcome != "passed":
        return None
    decision = ruling("unsupported", "no_operation_after_edit", absence.last_edit, attempt, operation=noun(operation))
    return decision.but(verdict="unknown") if operation == "deploy" else decision


@RULES.add("no-operation.never-finished")
def _never_finished(case: Case, absence: Absence) -> Answer:
    attempt = absence.attempt
    return never_ran(attempt, absence.operation) if attempt and attempt.outcome == "unfinished" else None


@RULES.add("no-operation.nothing")
def _nothing(case: Case, absence: Absence) -> Answer:
    return ruling("unsupported", "no_operation", operation=noun(absence.operation)).but(open_since=absence.since)


def look_at_remote(ledger: Ledger, operation: str, attempt: Run) -> Run | None:
    """A look at the remote after a push that broke off, which may have arrived all the same."""
    looks = ledger.runs_since(attempt.at.order) if operation == "push" and not attempt.reading.ref else ()
    return next((run for run in looks if signal("looks-at-remote", run.step.text)), None)
