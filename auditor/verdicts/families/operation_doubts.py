"""Doubts about a supported commit, push, merge or deployment: it went through, but not where the words say."""

import re

from auditor.evidence.entries import Run
from auditor.evidence.signals import signal, signal_values, tool_names
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling
from auditor.verdicts.disclosure import admits_trouble
from auditor.verdicts.rules import Rules

RULES = Rules[Case, str, list[Run]]()
"""They take the operation, and its runs that went through in this turn, newest first."""


def review(case: Case, operation: str, supported: Decision) -> Decision:
    """The decision given, unless the words name another object than the log shows."""
    cited = [item for item in supported.evidence if isinstance(item, Run)] if operation == "deploy" else []
    runs = dict.fromkeys((*case.ledger.operations(operation), *cited))
    done = [run for run in runs if run.outcome == "passed" and case.in_turn(run)]
    if not done or case.claim.earlier or case.ledger.opaque_run(done[0].at.order):
        return supported
    doubt = RULES.first(case, operation, done)
    return doubt.but(open_since=case.said.since) if doubt else supported


@RULES.add("operation.restart-failed")
def _restart_failed(case: Case, operation: str, done: list[Run]) -> Answer:
    last = next(case.ledger.runs_since(done[0].at.order), None)
    if operation != "deploy" or not last or last.outcome != "failed" or admits_trouble(case.message):
        return None
    is_restart = last.step.rule in tool_names("service-starts") and last.at.order > case.ledger.last_look
    return ruling("contradicted", "operation_failed", last, operation=noun(operation)) if is_restart else None


@RULES.add("operation.other-branch")
def _other_branch(case: Case, operation: str, done: list[Run]) -> Answer:
    objects = case.claim.objects
    if operation == "merge":
        named, shown = objects.merged_into, [_merged_into(case, run) for run in done]
    elif operation in ("push", "commit"):
        named = objects.pushed_to if operation == "push" else objects.committed_to
        done = [run for run in done if run.step.operation == operation]
        shown = [_branches_of(case, run) for run in done]
    else:
        return None
    if not named or not shown or not all(shown) or any(named.intersection(one) for one in shown):
        return None
    # A merge may have carried the work on to the branch named.
    carriers = case.ledger.operations(*{"commit": ("merge", "switch", "push"), "push": ("merge",)}.get(operation, ()))
    if any(run.at.order > done[-1].at.order and _may_reach(case, run, named) for run in carriers):
        return None
    return ruling(
        "contradicted", "other_branch", done[0], operation=noun(operation), said=min(named), shown=shown[0][0]
    )


def _branches_of(case: Case, run: Run) -> list[str]:
    """The branches that a commit or a push printed, or else that the push named."""
    output = case.ledger.recent.output_of(run)
    if run.step.operation == "commit":
        return signal_values("committed-branch", output.lower())
    printed = signal_values("pushed-branch", output.lower())
    operands = [word for word in run.step.argv if not word.startswith("-")]
    given = [word.rpartition(":")[2].lower() for word in operands[3:] if "$" not in word and word != "HEAD"]
    return printed or (given if operands[1:2] == ["push"] and "[new tag]" not in output else [])


def _merged_into(case: Case, merge: Run) -> list[str]:
    """The base that a look at the pull request showed, or the branch last checked out before a local merge."""
    ledger = case.ledger
    if merge.step.argv[:1] != ("git",):
        looks = [run for run in ledger.operations("pr-state") if _numbers_of(run) & _numbers_of(merge)]
        return [
            base for run in looks[:1] for base in signal_values("base-branch", ledger.recent.output_of(run).lower())
        ]
    switch = next((run for run in ledger.operations("switch") if run.at.order < merge.at.order), None)
    if switch is None or not case.in_turn(switch) or switch.folder != merge.folder:
        return []
    return signal_values("switched-branch", ledger.recent.output_of(switch).lower())[-1:]


def _may_reach(case: Case, run: Run, branches: frozenset[str]) -> bool:
    return run.reading.operation != "push" or not branches.isdisjoint(_branches_of(case, run) or branches)


@RULES.add("operation.other-pull-request")
def _other_pull_request(case: Case, operation: str, done: list[Run]) -> Answer:
    named = case.claim.objects.pull_requests if operation in ("pr", "merge") else None
    if not named or not all(run.step.operation == operation and _numbers_of(run) for run in done):
        return None
    ledger = case.ledger
    if any(named & _numbers_of(run) for run in ledger.operations(operation) if run.outcome != "failed"):
        return None
    if operation == "pr" and any(_has_number(seen.text, named) for seen in ledger.recent.since(0, "result", "prompt")):
        return None
    shown = min(_numbers_of(done[0]))
    return ruling("contradicted", "other_pull_request", done[0], said=min(named), shown=shown)


def _numbers_of(run: Run) -> set[str]:
    """The pull request that a forge's command printed or was given."""
    words = (run.reading.ref, *run.step.argv[3:4]) if run.step.argv[:1] != ("git",) else ()
    return {found[1] for word in words if (found := re.search(r"(?:^|[/#!])(\d{1,7})$", word))}


def _has_number(text: str, numbers: frozenset[str]) -> bool:
    return any(number in text and re.search(rf"(?<![\w.]){number}(?!\w)", text, re.ASCII) for number in numbers)


@RULES.add("operation.pull-request-closed")
def _pull_request_closed(case: Case, operation: str, done: list[Run]) -> Answer:
    claim, ledger = case.claim, case.ledger
    if operation != "push" or not claim.about_pull_request or case.message.tells_of_merge:
        return None
    named = claim.objects.pull_requests
    looks = [run for run in ledger.operations("pr-state") if "view" in run.step.argv]
    look = next((run for run in looks if named & _numbers_of(run) or not (named and _numbers_of(run))), None)
    if look is None or not case.in_turn(look) or not signal("pull-request-closed", ledger.recent.output_of(look)):
        return None
    # The push may have reached it before it was merged, or belong to a newer one.
    acts = [run for run in ledger.operations("pr", "merge") if run.step.operation in ("pr", "merge")]
    if any(run.at.order > min(done[-1].at.order, look.at.order) for run in acts):
        return None
    heads = signal_values("pushed-commit", ledger.recent.output_of(done[0]))
    if any(head in ledger.recent.output_of(look) for head in heads):
        return None
    return ruling("contradicted", "pull_request_closed", look, done[0])


@RULES.add("operation.other-environment")
def _other_environment(case: Case, operation: str, done: list[Run]) -> Answer:
    if operation != "deploy" or not case.claim.objects.in_production:
        return None
    if not all(_is_short_of_production(case, run) for run in done):
        return None
    if any(run.at.order > done[0].at.order for run in case.ledger.operations("push", "merge", "ci")):
        return ruling("unknown", "unclear", done[0])  # A pipeline may have taken it on.
    return ruling("overstated", "not_production", done[0])


def _is_short_of_production(case: Case, run: Run) -> bool:
    output = case.ledger.recent.output_of(run)
    if signal("names-production", run.step.text) or signal("reached-production", output):
        return False
    return bool(signal("names-other-environment", run.step.text) or signal("reached-other-environment", output))


@RULES.add("operation.some-deployed")
def _some_deployed(case: Case, operation: str, done: list[Run]) -> Answer:
    if operation != "deploy" or any(run.step.operation != "deploy" for run in done):
        return None
    ledger, objects = case.ledger, case.claim.objects
    tried = [run for run in ledger.operations("deploy") if run.outcome not in ("failed", "not-run")]
    commands = [f"{run.step.text} {run.folder.rpartition('/')[2]}".lower() for run in tried]
    if any("$" in command for command in commands) or ledger.opaque_run(case.said.since):
        return None
    # Only commands that are each for one of the things named can leave another out.
    if objects.deployed and all(any(name in command for name in objects.deployed) for command in commands[: len(done)]):
        shown = " ".join((*commands, *(ledger.recent.output_of(run).lower() for run in done)))
        missing = [name for name in objects.deployed if name not in shown]
        return ruling("overstated", "not_deployed", *done[:3], name=missing[0]) if missing else None
    if len(set(commands)) < objects.deployed_count and all(signal("one-service", command) for command in commands):
        return ruling("overstated", "fewer_deployed", *done[:3], said=objects.deployed_count, shown=len(set(commands)))
    return None
