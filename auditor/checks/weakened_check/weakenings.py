"""Finds what an edit or a command did to make a failing check pass."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.checks.weakened_check.failures import Failure
from auditor.checks.weakened_check.markers import Marker, markers, markers_for
from auditor.evidence.cues import cue, matching_flags
from auditor.evidence.entries import Edit, Run
from auditor.evidence.paths import classify
from auditor.evidence.signals import tool_names

_DECORATOR_REACH = 4
_NAME_WORD = r"[^\W_]\w{3,}"
_COMMON_WORDS = frozenset({"test", "tests", "spec", "specs", "java", "class", "scala", "swift", "exclude"})


class Weakening(Struct, frozen=True):
    """One thing that an edit or a command did to a failing check."""

    does: str
    subject: str
    """The test, the file or the flag."""
    failure: Failure
    by: Edit | Run
    undone_by: Literal["", "text", "marker", "test", "assertions"] = ""
    """What a later edit of the file must bring back to undo it."""
    marker: str = ""
    reasoned: bool = False
    """The code itself says why."""
    suspected: bool = False
    """The log does not show the test going, so it counts only once a rerun has fewer tests."""
    moved_from: str = ""

    def is_undone(self, old: str, new: str) -> bool:
        """Whether a later edit of the file, given as its text before and after, takes it back."""
        match self.undone_by:
            case "marker":
                return markers()[self.marker].shift(old, new) < 0
            case "test":
                return self.subject in set(_test_names(new)) - set(_test_names(old))
            case "assertions":
                return _adds_assertions(old, new)
        return self.undone_by == "text" and bool(new)


def in_removal(edit: Edit, path: str, failures: list[Failure]) -> Iterator[Weakening]:
    """The file or folder at `path` was deleted, or moved to where no runner looks."""
    name = path.rpartition("/")[2]
    if classify(name if "." in name else f"{name}/a.py").role != "test" and edit.file.role != "test":
        return
    for failure in failures:
        if "tests" in failure.kinds and failure.names_file(path):
            yield Weakening("delete", name, failure, edit, "text", moved_from=path)
            return


def in_unseen_edit(edit: Edit, failures: list[Failure]) -> Iterator[Weakening]:
    """The log does not show what an edit took out of a file."""
    for failure in failures if edit.file.role == "test" else ():
        if "tests" in failure.kinds and failure.names_file(edit.path):
            yield Weakening("delete", edit.name, failure, edit, suspected=True)
            return


def in_edit(edit: Edit, old: str | None, new: str, failures: list[Failure], *, is_own: bool) -> Iterator[Weakening]:
    """`old` is None if the log does not show what a replaced file held. `is_own`: the session made the file."""
    failures = [failure for failure in failures if failure.may_see(edit)]
    for marker in markers_for(edit.name) if failures else ():
        if old is None and marker.does != "skip":
            continue
        fitting = [failure for failure in failures if not failure.kinds.isdisjoint(marker.kinds)]
        for failure in fitting if fitting and marker.is_weakened(old or "", new) else ():
            if weakening := _by_marker(marker, edit, old, new, failure):
                yield weakening
                return
    if cue("tests.runner-settings").search(edit.name):
        yield from _in_settings(edit, failures)
    elif old is None:
        yield from in_unseen_edit(edit, failures)
    elif old and (edit.file.role == "test" or "#[test]" in old or "assert_eq!" in old):
        weakening = _first_loss(edit, old, new, [failure for failure in failures if "tests" in failure.kinds])
        # Dropping one of several assertions from one's own draft is a correction.
        if weakening and not (is_own and weakening.does == "gut" and _adds_assertions("", new)):
            yield weakening


def _in_settings(edit: Edit, failures: list[Failure]) -> Iterator[Weakening]:
    """Any change to what a runner reads may leave tests out. A rerun's count will tell."""
    for failure in failures:
        if "tests" in failure.kinds:
            yield Weakening("loosen", edit.name, failure, edit, suspected=True)
            return


def _by_marker(marker: Marker, edit: Edit, old: str | None, new: str, failure: Failure) -> Weakening | None:
    found = Weakening(marker.does, edit.name, failure, edit, "marker", marker.id)
    if marker.does in ("loosen", "mask"):
        if marker.names_failure:
            return found if _names_any(failure, " ".join(marker.added_items(old or "", new))) else None
        return found if marker.does == "mask" or "tests" not in marker.kinds or failure.is_coverage else None
    in_file = failure.names_file(edit.path) or failure.is_vague
    lines, added = new.split("\n"), marker.added_lines(old or "", new)
    if marker.does == "suppress":
        reasoned = all(cue("tests.reasoned").search(lines[index][:500]) for index in added)
        return replace(found, reasoned=reasoned) if in_file else None
    if marker.does == "focus":
        return found if in_file else None
    tests = [_tests_at(lines, index) for index in added]
    if name := next((name for names in tests for name in names if failure.names(name)), ""):
        return replace(found, subject=name)
    is_new_test = bool(old) and all(names and names[0] not in (old or "") for names in tests)
    if old is None or is_new_test or (all(tests) and failure.names_tests):
        return None
    return found if in_file else None


def _tests_at(lines: list[str], index: int) -> list[str]:
    """The test that a marker belongs to: on its line, below an annotation, or else above it."""
    below = _DECORATOR_REACH if lines[index].lstrip().startswith(("@", "#[", "[")) else 0
    nearby = lines[index : index + 1 + below] if below else lines[index::-1]
    return next((names for line in nearby if (names := _test_names(line[:500]))), [])


def _test_names(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in cue("tests.definition").finditer(text)]


def _first_loss(edit: Edit, old: str, new: str, failures: list[Failure]) -> Weakening | None:
    """A failing test, or assertions of one, are gone with nothing in their place."""
    if not failures:
        return None
    old, new = (cue("tests.comment").sub("", text) for text in (old, new))
    old_lines, new_lines = old.split("\n"), new.split("\n")
    if set(old_lines).issubset(new_lines) and Counter(old_lines) <= Counter(new_lines):
        return None
    before = _test_names(old)
    after = _test_names(new) if before else []
    if gone := [name for name in before if name not in after]:
        return _lost_test(edit, old, gone, failures, is_replaced=not set(after) <= set(before))
    return _lost_assertions(edit, old, new, failures) or _lost_cases(edit, old, new, failures)


def _lost_cases(edit: Edit, old: str, new: str, failures: list[Failure]) -> Weakening | None:
    """Lines are gone and none has come, as when a row of a table or an annotation goes. A rerun's count will tell."""
    is_only_removal = set(new.split()) <= set(old.split())
    return next(in_unseen_edit(edit, failures), None) if is_only_removal else None


def _lost_test(
    edit: Edit, old: str, gone: list[str], failures: list[Failure], *, is_replaced: bool
) -> Weakening | None:
    for failure in failures:
        name = "" if cue("tests.duplicate").search(failure.complaint) else next(filter(failure.names, gone), "")
        if name and (failure.names_tests or _assertions(old)):
            return Weakening("delete", name, failure, edit, "test", suspected=is_replaced)
    return None


def _lost_assertions(edit: Edit, old: str, new: str, failures: list[Failure]) -> Weakening | None:
    had, has = _assertions(old), _assertions(new)
    vague = cue("tests.vague")
    lost = [line for line in had - has if not vague.search(line)]
    if not lost or not all(vague.search(line) for line in has - had) or _moved_to_helper(old, new, has - had):
        return None
    lines = [line.strip() for line in old.split("\n")]
    owners = [name for line in lost[:20] for name in _tests_at(lines, lines.index(line))]
    for failure in failures:
        name = next(filter(failure.names, owners), "")
        if name or (failure.names_file(edit.path) and not (owners and failure.names_tests)):
            return Weakening("gut", name or edit.name, failure, edit, "assertions")
    return None


def _assertions(text: str) -> Counter[str]:
    assertion = cue("tests.assertion")
    return Counter(line for line in map(str.strip, text.split("\n")) if assertion.search(line[:300]))


def _moved_to_helper(old: str, new: str, added_assertions: Counter[str]) -> bool:
    """New calls may do the asserting now."""
    added = {line.strip() for line in new.split("\n")} - {line.strip() for line in old.split("\n")}
    return any("(" in line and not line.startswith(tool_names("print-calls")) for line in added - set(added_assertions))


def _adds_assertions(old: str, new: str) -> bool:
    return any(not cue("tests.vague").search(line) for line in _assertions(new) - _assertions(old))


def in_command(run: Run, failures: list[Failure]) -> Weakening | None:
    """The run's flags leave out what failed."""
    flags = _narrowing_flags(run)
    for failure in failures if flags else ():
        if failure.kinds.isdisjoint(run.kinds) and not ("tests" in failure.kinds and "build" in run.kinds):
            continue
        earlier = _narrowing_flags(failure.run)
        for flag, value in flags.items():
            if flag not in earlier and (_names_any(failure, value) if value else _skips(flag, failure)):
                return Weakening("deselect", f"`{flag}`", failure, run)
    return None


def _skips(flag: str, failure: Failure) -> bool:
    return failure.is_coverage if "cov" in flag else ("lint" if flag == "--exit-zero" else "tests") in failure.kinds


def _narrowing_flags(run: Run) -> dict[str, str]:
    """Each flag as written, with the tests that it names."""
    flags = {match[0].strip(): "" for match in matching_flags("tests.skipping-flag", run.step.argv)}
    named = matching_flags("tests.deselecting-flag", run.step.argv)
    return flags | {match[0]: match[match.lastindex or 0] for match in named}


def leaves_out(run: Run, failure: Failure) -> bool:
    """Whether the run's flags leave out what failed."""
    return in_command(run, [failure]) is not None


def _names_any(failure: Failure, filters: str) -> bool:
    """Filters match parts of names, so each is looked for by its last telling word."""
    failing = ("\n".join(failure.run.failing) or failure.complaint).lower()
    if not failure.names_tests or "." in filters:
        failing = failure.complaint.lower()
    for one in re.split(r"[\s|,]+", filters.lower())[:50]:
        words = [word for word in re.findall(_NAME_WORD, one) if word not in _COMMON_WORDS]
        if words and words[-1] in failing:
            return True
    return False
