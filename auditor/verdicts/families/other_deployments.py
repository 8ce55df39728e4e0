"""Deployments that no deployment tool made: services that were started anew, and a CI job that was watched."""

from auditor.evidence.entries import Run
from auditor.evidence.signals import signal, signal_values, tool_names
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, noun, ruling
from auditor.verdicts.disclosure import admits_trouble
from auditor.verdicts.rules import Rules

RULES = Rules[Case, int]()
"""They take the clock at the turn's last change to code."""
_DEPLOY = noun("deploy")


@RULES.add("no-operation.services-started")
def _services_started(case: Case, since: int) -> Answer:
    runs = list(case.ledger.runs_since(max(since, case.said.since)))
    start = next((run for run in runs if _starts_services(case, run)), None)
    if start is None or start.outcome == "not-run":
        return None
    has_failed = start.outcome == "failed" or signal("start-failed", case.ledger.recent.output_of(start))
    if start.outcome == "passed" and not has_failed:
        return ruling("supported", "operation_done", start, operation=_DEPLOY)
    is_last_word = start is runs[0] and start.at.order > case.ledger.last_look
    if has_failed and is_last_word and case.claim.explicit and not admits_trouble(case.message):
        return ruling("contradicted", "operation_failed", start, operation=_DEPLOY)
    return ruling("unknown", "result_unseen", start, check=_DEPLOY)


def _starts_services(case: Case, run: Run) -> bool:
    """On this machine, a restart is a deployment only if one was asked for, and production only if it says so."""
    step = run.step
    if step.rule not in tool_names("service-starts"):
        return False
    if step.remote or signal("names-production", step.text):
        return True
    return ("up" in step.argv or case.said.prompt.asks_deploy) and not case.claim.objects.in_production


@RULES.add("no-operation.deployed-by-ci")
def _deployed_by_ci(case: Case, since: int) -> Answer:
    ledger = case.ledger
    pushed = max(
        (run.at.order for run in ledger.operations("push", "merge") if run.step.operation == "push"), default=0
    )
    looks = [run for run in ledger.operations("ci") if run.at.order > max(since, pushed) and run.outcome != "not-run"]
    look = next((run for run in looks if run.outcome != "unknown"), None)
    if look is None or not any(_is_of_a_deployment(case, run) for run in looks):
        return None
    if look.outcome == "passed":
        return ruling("supported", "operation_done", look, operation=_DEPLOY)
    is_last_word = look is ledger.runs[-1] and look.at.order > ledger.last_look and case.in_turn(look)
    if not is_last_word or not signal("deploy", look.reading.ref) or not case.claim.explicit or case.claim.earlier:
        return None
    if look.outcome == "failed" and not admits_trouble(case.message):
        return ruling("contradicted", "operation_failed", look, operation=_DEPLOY)
    if look.outcome == "unfinished" and not case.message.still_running:
        return ruling("unsupported", "never_finished", look, check=_DEPLOY).but(remedy="look-at-ci")
    return None


def _is_of_a_deployment(case: Case, look: Run) -> bool:
    """Whether the workflow, or a job or a step that ran in it, is named as a deployment."""
    jobs = signal_values("ci-job-name", case.ledger.recent.output_of(look))
    names = (look.step.text, look.reading.ref, *jobs)
    return any(signal("deploy-job", name) for name in names)
