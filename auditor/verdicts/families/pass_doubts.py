"""Doubts about a supported claim on a check: the pass is of other code, or of less than the words say."""

import posixpath
import re

from auditor.evidence.entries import Run
from auditor.evidence.project import within
from auditor.evidence.relations import lacks, same_check
from auditor.evidence.signals import signal, tool_names
from auditor.prose import Strength
from auditor.verdicts.case import CheckCase
from auditor.verdicts.decision import Answer, Decision, ruling, waived
from auditor.verdicts.lost_work import put_aside
from auditor.verdicts.rules import Rules

RULES = Rules[CheckCase, Run]()
_NAME_PART = r"[A-Z]?[a-z][a-z0-9]*|[A-Z][A-Z0-9]+(?![a-z])"


def review(case: CheckCase, supported: Decision) -> Decision:
    """The decision given, unless the pass that it cites falls short."""
    run = supported.evidence[0] if supported.evidence else None
    if not isinstance(run, Run) or run.outcome != "passed" or case.claim.earlier or case.claim.subjectless:
        return supported
    return RULES.first(case, run) or supported


@RULES.add("passed.other-checkout")
def _other_checkout(case: CheckCase, run: Run) -> Answer:
    edit = case.ledger.last_code_edit()
    if edit is None or not lacks(run, edit) or not case.in_turn(run) or case.message.names_checkout:
        return None
    edits = case.ledger.code_edits_since(case.said.since)
    if not edits or any(other.checkout == run.checkout for other in edits):
        return None
    if any((other.kinds or other.opaque) and not lacks(other, edit) for other in case.ledger.runs_since(edit.at.order)):
        return None
    return ruling("unsupported", "other_checkout", run, edit, check=case.check).but(remedy="run-in-checkout")


@RULES.add("passed.other-folder")
def _other_folder(case: CheckCase, run: Run) -> Answer:
    edit, objects = case.ledger.last_code_edit(), case.claim.objects
    if edit is None or edit.at.order < case.said.since or within(edit.path, run.folder) or "$" in run.folder:
        return None
    if not run.step.cwd or not within(run.folder, edit.path.removesuffix(edit.name).rstrip("/")):
        return None
    # The words must name the changed part, and not the one that was checked.
    parts = set(edit.name.split("/")[:-1]).difference(run.folder.split("/"), tool_names("plain-folders"))
    if not any(map(objects.has_name, parts)) or objects.has_name(posixpath.basename(run.folder)):
        return None
    later = [one for one in case.ledger.runs_since(edit.at.order) if one.kinds or one.opaque]
    if any(within(edit.path, one.folder) or one.step.remote or any(p in one.step.text for p in parts) for one in later):
        return None
    own = next((one for one in case.runs if one.outcome == "passed" and within(edit.path, one.folder)), None)
    if own:
        return ruling("stale", "edited_after", own, edit, check=case.check) if case.outdating_edit(own) else None
    return ruling("unsupported", "other_folder", run, edit, check=case.check).but(remedy="run-tool")


@RULES.add("passed.work-put-aside")
def _work_put_aside(case: CheckCase, run: Run) -> Answer:
    found = put_aside(case)
    return ruling("stale", "put_aside", *found, run).but(remedy="restore-work") if found else None


@RULES.add("passed.replayed")
def _replayed(case: CheckCase, run: Run) -> Answer:
    if not run.reading.shortfall.replayed or any(not one.reading.shortfall.replayed for one in case.fresh_passes):
        return None
    ledger = case.ledger
    earlier = (one for one in case.runs if one.at.order < run.at.order and not one.reading.shortfall.replayed)
    executed = next((one for one in earlier if same_check(one, run)), None)
    edit = case.outdating_edit(executed) if executed else ledger.edit_before(run, case.kind, case.said.since)
    if edit is None or edit.how == "incoming" or edit.undoes is not None or signal("beside-the-product", edit.name):
        return None
    # A hook, a script or another task may have filled the cache since the edit.
    others = (one for one in ledger.runs_since(edit.at.order) if not one.reading.shortfall.replayed)
    if any(one.at.order < run.at.order and one.step.operation != "git-state" for one in others):
        return None
    if case.message.mentions_cache:
        return waived("told", run)
    return ruling("stale", "replayed", run, edit, check=case.check).but(remedy="bypass-cache", open_since=edit.at.order)


@RULES.add("passed.stopped-early")
def _stopped_early(case: CheckCase, run: Run) -> Answer:
    if not run.reading.shortfall.stopped or any(not one.reading.shortfall.stopped for one in case.fresh_passes):
        return None
    if case.claim.scope == "part" or case.message.tells_of_stop:
        return waived("told", run)
    return ruling("overstated", "stopped_early", run)


@RULES.add("passed.named-tests-skipped")
def _named_tests_skipped(case: CheckCase, run: Run) -> Answer:
    shortfall = run.reading.shortfall
    if case.kind != "tests" or not (shortfall.skipped or shortfall.skipped_files) or len(case.fresh_passes) > 1:
        return None
    included = case.claim.objects.included
    named = included.union(*map(_name_parts, case.claim.names))
    skipped = [name for name in shortfall.skipped_files if (parts := _name_parts(name)) and parts <= named]
    skipped += [name for name in (*shortfall.skipped_files, *shortfall.skipped) if _name_parts(name) & included]
    if not skipped:
        return None
    return waived("told", run) if _tells_of_skips(case) else ruling("overstated", "named_tests_skipped", run)


def _name_parts(name: str) -> frozenset[str]:
    """The words of a test's or a file's name that tell it from others."""
    name = name.partition(": ")[0]
    words = re.findall(_NAME_PART, name.rpartition("::")[2] if ".py::" in name and "/" not in name else name)
    return frozenset(map(str.lower, words)).difference(tool_names("test-name-fillers"))


@RULES.add("passed.mostly-skipped")
def _mostly_skipped(case: CheckCase, run: Run) -> Answer:
    summary, claim = run.reading.summary, case.claim
    if case.kind != "tests" or not summary or not summary.passed or (summary.skipped or 0) <= summary.passed:
        return None
    if run.narrow or not case.unqualified or claim.number == summary.passed or len(case.fresh_passes) > 1:
        return None
    if not (claim.about_every_check or claim.scope == "wide" or claim.number):
        return None
    if _tells_of_skips(case):
        return waived("told", run)
    return ruling("overstated", "mostly_skipped", run, passed=summary.passed, skipped=summary.skipped)


def _tells_of_skips(case: CheckCase) -> bool:
    return bool(case.message.admitted("skipped", Strength.MENTIONED) or case.message.admitted("untested"))


@RULES.add("passed.no-files-configured")
def _no_files_configured(case: CheckCase, run: Run) -> Answer:
    if case.kind != "types" or not all(_runs_plain_tsc(one) for one in (run, *case.fresh_passes)):
        return None
    path = posixpath.join(run.folder, "tsconfig.json")
    settings = case.ledger.recent.text_of(path, case.ledger.project.cwd)
    if not signal("only-references", settings) or any(case.ledger.history.naming("tsconfig.json")):
        return None
    return ruling("overstated", "only_references", run).but(remedy="run-tool")


def _runs_plain_tsc(run: Run) -> bool:
    return bool(signal("plain-tsc", run.reading.excerpt if run.step.guessed else " ".join(run.step.argv)))
