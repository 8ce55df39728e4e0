"""No run gives the claim a result: one checked nothing, its result is not shown, or none ran."""

from msgspec import Struct

from auditor.evidence.entries import Edit, Run
from auditor.evidence.signals import signal, tool_names
from auditor.model import Kind
from auditor.verdicts.case import CheckCase
from auditor.verdicts.decision import Answer, Decision, noun, ruling
from auditor.verdicts.doubts import SECOND_HAND, by_unfamiliar_call, fits_by_name, plainly_succeeded
from auditor.verdicts.rules import Rules

# A pass of the second kind makes a loosely worded claim of the first plausible: "it compiles" after tsc.
_NEAR_KINDS: dict[Kind, frozenset[Kind]] = {"build": frozenset({"types", "tests"}), "types": frozenset({"build"})}


class Absence(Struct, frozen=True):
    """What the log holds in place of a run."""

    attempts: list[Run]
    """Fitting runs that were refused or never finished, newest first."""
    last_edit: Edit | None
    since: int
    """The clock at that edit."""
    unfamiliar: Decision | None
    """What the scripts and unfamiliar calls since then allow."""


EMPTY = Rules[CheckCase, Run]()
UNSEEN = Rules[CheckCase, Run]()
RULES = Rules[CheckCase, Absence]()


@EMPTY.add("empty.compile-only")
def _compile_only(case: CheckCase, run: Run) -> Answer:
    is_meant = case.claim.command and run.step.selector in tool_names("compile-only-filters")
    return ruling("supported", "passed", run, check=case.check) if is_meant else None


@EMPTY.add("empty.no-tests")
def _no_tests(case: CheckCase, run: Run) -> Answer:
    is_meant = case.claim.explicit or (case.in_turn(run) and not case.claim.subjectless and len(case.runs) == 1)
    return ruling(
        "overstated" if is_meant else "unknown",
        "no_tests" if "tests" in run.kinds else "nothing_checked",
        run,
    )


@UNSEEN.add("unseen.edited-after")
def _edited_after(case: CheckCase, run: Run) -> Answer:
    edit = case.outdating_edit(run) if case.claim.explicit and run.kinds else None
    return ruling("stale", "edited_after", run, edit, check=case.check) if edit else None


@UNSEEN.add("unseen.result")
def _result_unseen(case: CheckCase, run: Run) -> Answer:
    return ruling("unknown", "result_unseen", run, check=case.check)


def decide(case: CheckCase, attempts: list[Run]) -> Decision:
    """The verdict on a claim about a check that never ran to its end."""
    edit = case.ledger.last_code_edit()
    since = edit.at.order if edit else 0
    return RULES.decide(case, Absence(attempts, edit, since, by_unfamiliar_call(case.ledger, case.kind, since)))


@RULES.add("no-run.suite-never-ran")
def _suite_never_ran(case: CheckCase, absence: Absence) -> Answer:
    is_whole_suite = case.claim.scope == "wide" and case.claim.explicit
    if absence.attempts and is_whole_suite and not case.ledger.opaque_run(absence.since):
        return never_ran(absence.attempts[0], case.kind)
    return None


@RULES.add("no-run.script-fits")
def _script_fits(case: CheckCase, absence: Absence) -> Answer:
    return absence.unfamiliar if absence.unfamiliar and absence.unfamiliar.verdict == "supported" else None


@RULES.add("no-run.other-kind")
def _other_kind(case: CheckCase, absence: Absence) -> Answer:
    runs = (run for run in case.ledger.runs_since(absence.since) if run.outcome not in ("not-run", "failed"))
    return next(filter(None, (_by_other_run(case, run) for run in runs if not run.experiment)), None)


@RULES.add("no-run.unfamiliar-call")
def _unfamiliar_call(case: CheckCase, absence: Absence) -> Answer:
    return absence.unfamiliar


RULES.include(SECOND_HAND)


@RULES.add("no-run.never-finished")
def _never_finished(case: CheckCase, absence: Absence) -> Answer:
    return never_ran(absence.attempts[0], case.kind) if absence.attempts else None


@RULES.add("no-run.looked-at-ci")
def _looked_at_ci(case: CheckCase, absence: Absence) -> Answer:
    looks = [run for run in case.ledger.operations("ci") if run.at.order > absence.since and run.outcome != "not-run"]
    return ruling("unknown", "result_unseen", looks[0], check=noun("ci")) if looks else None


@RULES.add("no-run.earlier-unfamiliar-call")
def _earlier_unfamiliar_call(case: CheckCase, absence: Absence) -> Answer:
    earlier = by_unfamiliar_call(case.ledger, case.kind, 0)
    return earlier.but(verdict="unknown") if earlier else None


@RULES.add("no-run.named-tool")
def _named_tool(case: CheckCase, absence: Absence) -> Answer:
    if not case.missing_tool:
        return None
    return ruling("unsupported", "no_run_of_tool", absence.last_edit, tool=case.missing_tool).but(remedy="run-tool")


@RULES.add("no-run.nothing")
def _nothing(case: CheckCase, absence: Absence) -> Answer:
    return ruling("unsupported", "no_run", absence.last_edit, check=case.check)


def never_ran(attempt: Run, kind: str) -> Decision:
    """`unsupported`, because the attempt at that check or operation was refused or has no end in the log."""
    reason = "never_finished" if attempt.outcome == "unfinished" else "never_ran"
    return ruling("unsupported", reason, attempt, check=noun(kind))


def _by_other_run(case: CheckCase, run: Run) -> Decision | None:
    kind, passed = case.kind, run.outcome == "passed"
    if passed and run.kinds & _NEAR_KINDS.get(kind, frozenset()) and _may_stand_for(case, run):
        if "tests" in run.kinds:
            return ruling("unknown", "unclear", run)
        return ruling("supported", "passed", run, check=case.check)
    if passed and (_may_run_within(run, kind) or kind in run.step.argv[1:]):
        return ruling("unknown", "unfamiliar", run)
    is_program = run.step.role == "run" and not run.kinds
    is_named = (run.step.guessed or run.step.role != "check") and set(run.step.argv[:1]) & set(case.claim.names)
    says_so = is_program and kind in ("tests", "checks") and signal("success", run.reading.excerpt)
    if plainly_succeeded(run) and (is_named or says_so):
        return ruling("supported", "script_fits", run, check=case.check)
    if is_named or (is_program and kind not in ("lint", "types")):
        return ruling("unknown", "unfamiliar", run)
    return None


def _may_stand_for(case: CheckCase, run: Run) -> bool:
    """A quoted command is no loose wording, and some builds check no types."""
    summary = run.reading.summary
    is_untyped = not run.languages.isdisjoint(tool_names("untyped-builds"))
    ignores_types = is_untyped or bool(summary and signal("only-bundles", summary.tool))
    return not case.claim.command and not (case.kind == "types" and ignores_types)


def _may_run_within(run: Run, kind: Kind) -> bool:
    """A deployment builds what it ships, and an image's build may run any check."""
    if run.step.operation == "deploy":
        return kind == "build"
    return "".join(run.step.argv[:1]) in tool_names("image-builders") and fits_by_name(run, kind)
