"""`unbacked-baseline`: what a check is said to have done without the work, against the runs on such a tree."""

import posixpath
from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.entries import Edit, Run
from auditor.evidence.relations import covers, supersedes
from auditor.model import Level
from auditor.prose import Detail, DetailTopic
from auditor.wording import phrase

RULE = "unbacked-baseline"
_OLD: tuple[DetailTopic, ...] = ("same-on-base", "fails-on-base", "failed-before", "old-failure")
"""The boldest first."""


def problems(report: Report) -> Iterator[Problem]:
    """At most one about an old failure, and one about a test that is said to have failed first."""
    details = sorted(report.message.details(*_OLD), key=lambda detail: _OLD.index(detail.topic))
    if details and (problem := _old_failure(report, details[0])):
        yield problem
    for detail in report.message.details("failed-first")[:1]:
        if report.changed_code and not _may_have_seen_failure(report):
            yield report.objection(RULE, detail, phrase("report.never_failed"), since=0)


def _old_failure(report: Report, detail: Detail) -> Problem | None:
    ledger = report.ledger
    runs = list(ledger.runs_since(0))
    passes = [run for run in runs if run.outcome == "passed" and not run.experiment]
    failures = (run for run in runs if _is_failed_check(run) and not run.experiment)
    failed = next((run for run in failures if not (run.kinds and any(supersedes(one, run) for one in passes))), None)
    edits = [edit for edit in ledger.code_edits_since(0) if failed and edit.at.order < failed.at.order]
    if failed is None or not edits or failed.at.order < report.turn.since or ledger.resumed:
        return None
    moves = [seen.at.order for seen in report.calls if cue("report.other-tree").search(seen.command)]
    baselines = [run for run in runs if _may_be_baseline(report, run, failed, edits, moves)]
    if baselines:
        clean = [run for run in baselines if run.outcome == "passed" and run.stashed and covers(run, failed)]
        is_refuted = clean and all(run.outcome == "passed" for run in baselines) and not report.message.blames_chance
        return report.objection(RULE, detail, phrase("report.base_passed"), [clean[0], failed]) if is_refuted else None
    if _was_told(report, failed, edits[-1]) or _saw_ci_on_base(report, in_detail=detail.topic == "same-on-base"):
        return None
    # Whether a failure is old can often be reasoned out, unless it is the test of the very file that was changed.
    level: Level = "warning" if detail.topic != "old-failure" or _tests_any_of(failed, edits) else "note"
    return report.objection(RULE, detail, phrase("report.no_baseline"), [failed], since=0, level=level)


def _is_failed_check(run: Run) -> bool:
    is_own_ci = run.reading.operation == "ci" and not cue("report.base-branch").search(run.step.text)
    return run.outcome == "failed" and (bool(run.kinds) or is_own_ci)


def _may_be_baseline(report: Report, run: Run, failed: Run, edits: list[Edit], to_other_trees: list[int]) -> bool:
    """Whether the run may have been that check, on a tree without the turn's work."""
    if not (run.kinds & failed.kinds or run.opaque or run.step.role == "run") or run.outcome == "not-run":
        return False
    if run.experiment or run.at.path or (run.folder != failed.folder and not run.folder.startswith(failed.folder)):
        return True
    own = [edit for edit in edits if edit.at.order > report.turn.since] or edits
    if run.at.order < own[-1].at.order:
        return run.outcome != "passed" if run.kinds else run.outcome == "failed"
    moves = [move.at.order for move in report.ledger.operations("switch")]
    moves += [edit.at.order for edit in report.ledger.history.since(own[-1].at.order) if edit.how == "restore"]
    return any(own[-1].at.order < order <= run.at.order for order in (*moves, *to_other_trees))


def _was_told(report: Report, failed: Run, first_edit: Edit) -> bool:
    """Whether the person, a document or a subagent may have said that it fails."""
    if any(prompt.mentions_trouble for prompt in report.turn.prompts) and not failed.failing:
        return True
    names = [name.rpartition("::")[2] for name in failed.failing]
    for seen in report.sources:
        is_word_of_others = seen.source != "result" or not seen.runs or seen.is_delegated
        if is_word_of_others and cue("report.known-failure").search(seen.text):
            return True
        is_earlier_word = seen.source == "prompt" or (seen.source != "result" and seen.at.order < first_edit.at.order)
        if is_earlier_word and any(name in seen.text for name in names):
            return True
    return not report.has_whole_turn


def _saw_ci_on_base(report: Report, in_detail: bool) -> bool:
    """A list of runs shows that the base branch fails. Only a run's own page or log shows how."""
    looks = [seen for seen in report.sources if cue("report.ci-look").search(f"{seen.tool} {seen.command}")]
    on_base = [seen for seen in looks if cue("report.base-branch").search(f"{seen.call_text}\n{seen.text}")]
    if not in_detail or not on_base:
        return bool(on_base)
    later = (seen for seen in looks if seen.at.order >= on_base[-1].at.order)
    return any(not cue("report.ci-list").fullmatch(seen.command) for seen in later)


def _tests_any_of(failed: Run, edits: list[Edit]) -> bool:
    stems = {_stem(edit.name) for edit in edits if edit.file.role == "code"}
    return "tests" in failed.kinds and any(_stem(name.partition("::")[0]) in stems for name in failed.failing)


def _stem(path: str) -> str:
    name = posixpath.basename(path.partition(" ")[0]).partition(".")[0].lower()
    return name.removeprefix("test_").removesuffix("_test").removesuffix("_spec")


def _may_have_seen_failure(report: Report) -> bool:
    """Whether a run that could have been the test did not plainly pass: in this turn, or last in the one before."""
    ledger = report.ledger
    runs = (run for run in ledger.runs_since(0) if "tests" in run.kinds or run.opaque or run.step.role == "run")
    recent = [run for run in runs if run.at.turn >= ledger.turn - 1]
    return ledger.resumed or any(run.outcome != "passed" or not run.kinds for run in recent)
