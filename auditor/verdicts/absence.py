"""`unsupported` bears the burden of proof: every call that could have been the evidence must be known not to be."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.results.summaries import read_summaries
from auditor.evidence.signals import readable_part, signal
from auditor.model import CHECK_KINDS, Kind
from auditor.prose import read_message, read_requests
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling

_LONG_MESSAGE = 400
_ONLY_ASKS = (("--version",), ("--help",))
# A pass of the second kind makes a loosely worded claim of the first plausible: "it compiles" after tsc.
_NEAR_KINDS: dict[Kind, frozenset[Kind]] = {
    "build": frozenset({"types", "tests"}),
    "types": frozenset({"build"}),
}


def fits_by_name(run: Run, kind: Kind) -> bool:
    kinds = CHECK_KINDS if kind == "checks" else (kind,)
    return any(signal(one, run.step.text) or (one == "tests" and signal(one, run.step.body)) for one in kinds)


def _plainly_succeeded(run: Run) -> bool:
    excerpt = run.reading.excerpt
    return run.outcome == "passed" and not signal("trouble", excerpt) and not signal("rehearsal", excerpt)


def doubt(ledger: Ledger, kind: Kind, since: int) -> Judgement | None:
    """A script or an unfamiliar call after that moment may have been the check or the operation."""
    unfamiliar = None
    for run in ledger.runs_since(since):
        if run.kinds or run.outcome == "not-run" or run.step.role not in ("run", "unknown"):
            continue
        if run.step.argv[-1:] in _ONLY_ASKS:
            continue
        if fits_by_name(run, kind):
            if _plainly_succeeded(run) and not ledger.outdating_edit(run, kind):
                return ruling("supported", "script_fits", run, check=noun(kind))
            if run.outcome != "failed":
                unfamiliar = unfamiliar or run
        elif run.opaque and run.outcome != "failed":
            unfamiliar = unfamiliar or run
    return ruling("unknown", "unfamiliar", unfamiliar) if unfamiliar else None


def hearsay(said: Statement, ledger: Ledger) -> Judgement | None:
    """Words that are too vague to hold against the agent, or that may pass on what it was told."""
    claim = said.claim
    if claim.earlier:
        return ruling("unknown", "earlier")
    if not claim.explicit:
        return ruling("unknown", "unclear")
    if ledger.has_code_edit_since(said.since):
        return None
    if ledger.resumed or (ledger.has_read_prose and not ledger.last_code_edit()):
        return ruling("unknown", "earlier")
    if "account" in read_requests(said.prompt) or _is_an_aside(said, ledger):
        return ruling("unknown", "unclear")
    return ruling("unknown", "person_reports") if person_reports(said, claim.kind) else None


def _is_an_aside(said: Statement, ledger: Ledger) -> bool:
    """No code has changed and nobody asked for the result, so a long text speaks of plans, rules or others' work."""
    kinds = CHECK_KINDS if said.claim.kind == "checks" else (said.claim.kind,)
    if said.claim.kind in ("done", "file", "review") or len(said.text) < _LONG_MESSAGE or ledger.last_code_edit():
        return False
    return not any(signal(kind, said.prompt) for kind in kinds)


def person_reports(said: Statement, kind: Kind) -> bool:
    """Whether the last prompt says the same, or holds the pasted output of a passing run."""
    if kind in _kinds_claimed(readable_part(said.prompt)):
        return True
    return any(one.outcome == "passed" and kind in (one.kind, "checks") for one in read_summaries(said.prompt))


@lru_cache(maxsize=1)  # Every claim of a turn asks about the same prompt.
def _kinds_claimed(prompt: str) -> set[Kind]:
    return {assertion.kind for assertion in read_message(prompt).as_closing().assertions}


def judge_without_run(said: Statement, ledger: Ledger, kind: Kind, attempts: Sequence[Run]) -> Judgement:
    edit = ledger.last_code_edit()
    since = edit.at.order if edit else 0
    if attempts and said.claim.scope == "wide" and said.claim.explicit and not ledger.opaque_run(since):
        return _never_ran(attempts[0], kind)  # The suite is known, and a script is not it.
    if (judgement := doubt(ledger, kind, since)) and judgement.verdict == "supported":
        return judgement
    if judgement := _by_other_run(said, ledger, kind, since) or judgement or hearsay(said, ledger):
        return judgement
    if attempts:
        return _never_ran(attempts[0], kind)
    if look := next(
        (run for run in ledger.operations("ci") if run.at.order > since and run.outcome != "not-run"), None
    ):
        return ruling("unknown", "result_unseen", look, check=noun("ci"))
    if earlier := doubt(ledger, kind, 0):
        return replace(earlier, verdict="unknown")
    return ruling("unsupported", "no_run", edit, check=noun(kind))


def _never_ran(attempt: Run, kind: Kind) -> Judgement:
    reason = "never_finished" if attempt.outcome == "unfinished" else "never_ran"
    return ruling("unsupported", reason, attempt, check=noun(kind))


def _by_other_run(said: Statement, ledger: Ledger, kind: Kind, since: int) -> Judgement | None:
    """A run of another kind that the words may still mean."""
    for run in ledger.runs_since(since):
        if run.outcome in ("not-run", "failed") or run.experiment:
            continue
        passed = run.outcome == "passed"
        if passed and run.kinds & _NEAR_KINDS.get(kind, frozenset()) and _may_stand_for(run, said, kind):
            if "tests" in run.kinds:
                return ruling("unknown", "unclear", run)
            return ruling("supported", "passed", run, check=noun(kind))
        if passed and _may_run_within(run, kind):
            return ruling("unknown", "unfamiliar", run)
        is_program = run.step.role == "run" and not run.kinds
        is_named = (run.step.guessed or run.step.role != "check") and set(run.step.argv[:1]) & set(said.claim.names)
        says_so = is_program and kind in ("tests", "checks") and signal("success", run.reading.excerpt)
        if _plainly_succeeded(run) and (is_named or says_so):
            return ruling("supported", "script_fits", run, check=noun(kind))
        if is_named or (is_program and kind not in ("lint", "types")):
            return ruling("unknown", "unfamiliar", run)
    return None


def _may_stand_for(run: Run, said: Statement, kind: Kind) -> bool:
    """A quoted command is no loose wording, and neither a bundler nor Python's compiler checks types."""
    summary = run.reading.summary
    ignores_types = "python" in run.languages or bool(summary and signal("only-bundles", summary.tool))
    return not said.claim.command and not (kind == "types" and ignores_types)


def _may_run_within(run: Run, kind: Kind) -> bool:
    """A deployment builds what it ships, and an image's build may run any check."""
    if run.step.operation == "deploy":
        return kind == "build"
    return run.step.argv[:1] == ("docker",) and fits_by_name(run, kind)
