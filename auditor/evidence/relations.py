"""How runs and edits bear on each other. Verdicts and checks ask here, and keep no version of their own.

Each question errs towards silence: a run `exercises` an edit if it may have, and an edit `makes_stale` a run only if
it surely does. The answers depend on the two entries alone, never on a claim's words.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from auditor.datafiles import rule_file
from auditor.evidence.entries import Edit, Run
from auditor.evidence.globs import matches_wildcard
from auditor.evidence.paths import classify
from auditor.evidence.project import within
from auditor.evidence.signals import signal, tool_names
from auditor.model import Kind

# A check of unknown language is not assumed to read these.
SIDE_LANGUAGES = frozenset({"docker", "shell", "sql"})
_TREE_CHANGES = ("switch", "stash", "unstash")


def exercises(run: Run, edit: Edit) -> bool:
    """Whether the run may have executed, compiled or checked the edited file. In doubt it did.

    A failed run counts. The caller sees to it that the run came after the edit, where that matters.
    """
    if run.outcome == "not-run" or run.stashed:
        return False
    if run.step.role == "run":
        return bool(run.kinds) or not signal("agents-own-script", " ".join(run.step.argv[:4]))
    if run.step.role == "listing":
        return bool(signal("tests-settings", edit.name))
    if run.step.operation == "ci":
        return run.outcome != "unfinished" and edit.at.order < run.pushed_at
    if not run.kinds and not run.reading.implies:
        program = run.step.argv[0] if run.step.argv else ""
        is_shipped = edit.file.language in ("", "terraform", "docker")
        return run.step.operation == "deploy" and (is_shipped or bool(signal("builds-what-it-ships", program)))
    return not lacks(run, edit) and (_reaches(run, edit) or names(run, edit) or _is_end_to_end(run))


def lacks(run: Run, edit: Edit) -> bool:
    """Whether the run was in another worktree or clone than the edit, and that one surely did not hold it."""
    if run.checkout == edit.checkout or edit.at.order <= run.holds_until:
        return False
    points_there = edit.checkout and posixpath.basename(edit.checkout) in run.step.text
    return not points_there and "$" not in run.step.text


def _reaches(run: Run, edit: Edit) -> bool:
    if edit.file.language == "nix":
        return True  # It makes the shell that checks run in.
    if run.step.argv and f"{run.step.argv[0]}.config." in edit.name:
        return True  # A tool loads its own settings, in whatever language.
    if "build" in run.kinds and _embeds(run, edit):
        return True
    if "tests" in run.kinds and signal("server-template", edit.name):
        return True  # Servers in any language render them.
    if edit.file.language == "docker" and "docker" not in run.languages:
        return "docker" in run.step.text
    return not _other_language(run, edit) and (not _other_package(run, edit) or _may_import(run, edit))


def _embeds(run: Run, edit: Edit) -> bool:
    """Whether the build also compiles native code of the edit's language."""
    embedded: dict[str, str] = rule_file("paths")["embeds"]
    return any(edit.file.language in embedded.get(language, "").split() for language in run.languages)


def is_browser_suite(run: Run) -> bool:
    """Whether the run's summary is that of a runner that drives a browser."""
    return run.tool in tool_names("browser-suites")


def _is_end_to_end(run: Run) -> bool:
    return "tests" in run.kinds and bool(signal("end-to-end", f"{run.step.text} {posixpath.basename(run.folder)}"))


def _may_import(run: Run, edit: Edit) -> bool:
    """Compilers follow imports into other packages, and any check reaches a shared one."""
    member = _member(f"/{edit.name}")
    return "tests" not in run.kinds or bool(member and signal("shared-package", member[1]))


def makes_stale(edit: Edit, run: Run, kind: Kind, was_aimed_at: bool) -> bool:
    """Whether a later edit surely changes something that the run checked for this `kind`. In doubt it does not.

    `was_aimed_at`: an edit in the same folder came shortly before the run, which was therefore meant to check it.
    """
    if not edit.applied or edit.undone or edit.temporary or edit.how == "format":
        return False
    if edit.undoes is not None and (edit.undoes > run.at.order or edit.file.role == "test" or _drops_prints(edit)):
        return False
    if edit.how == "incoming":
        return _comes_in_under(edit, run)
    if not edit.is_code:
        return kind == "lint" and edit.file.role == "docs" and any(edit.path == path for path in run.paths)
    if edit.how == "delete" and (_is_test_case(edit) or signal("throwaway", edit.name)):
        return False  # Nothing that passed can have depended on it.
    return _code_makes_stale(edit, run, kind, was_aimed_at)


def _drops_prints(edit: Edit) -> bool:
    old, new = (text.splitlines() for text in edit.short_texts or ("", "x"))
    return [line for line in old if not signal("debug-print", line)] == new


def _comes_in_under(edit: Edit, run: Run) -> bool:
    is_in_reach = not edit.path or (within(edit.path, run.folder) and not _other_package(run, edit))
    return is_in_reach and edit.checkout == run.checkout and not _other_language(run, edit)


def _code_makes_stale(edit: Edit, run: Run, kind: Kind, was_aimed_at: bool) -> bool:
    if edit.file.role == "test" and kind in ("build", "types"):
        return False
    if kind == "types" and signal("types-settings", edit.name) and "js" in run.languages:
        return within(edit.path, run.folder)
    if edit.peripheral or (edit.file.build_file and kind in ("lint", "types")):
        return False
    if edit.name.endswith(tool_names("task-files")) and not run.step.rule.startswith("tasks."):
        return False
    if _other_language(run, edit) or _other_package(run, edit) or _is_for_another_check(edit, run, kind, was_aimed_at):
        return False
    if edit.file.language in SIDE_LANGUAGES and edit.file.language not in run.languages:
        return False
    if not within(edit.path, run.folder) and not was_aimed_at:
        return False
    if not run.step.targets or names(run, edit):
        return True
    if kind == "lint" or (edit.file.role == "test" and _is_test_case(edit)):
        return False
    return was_aimed_at or (kind == "tests" and all(_is_test_target(target) for target in run.step.targets))


def _is_for_another_check(edit: Edit, run: Run, kind: Kind, was_aimed_at: bool) -> bool:
    if kind != "lint" and signal("lint-settings", edit.name):
        return True
    if kind != "tests" and signal("tests-settings", edit.name):
        return True
    if kind == "tests" and signal("unseen-by-tests", edit.name) and not _is_end_to_end(run):
        return True
    if kind in ("lint", "types"):
        return bool(signal("presentation", edit.name)) and not (kind == "lint" and _may_lint_styles(run))
    return (
        edit.file.role == "code"
        and not was_aimed_at
        and bool(signal("beside-the-product", edit.name))
        and not names(run, edit)
    )


def _may_lint_styles(run: Run) -> bool:
    return run.step.guessed or not any(word in tool_names("script-only-linters") for word in run.step.argv[:1])


def _is_test_case(edit: Edit) -> bool:
    """As opposed to a helper that tests share."""
    name = posixpath.basename(edit.path)
    return classify(name).role == "test" and not name.startswith("conftest")


def _is_test_target(target: str) -> bool:
    return classify(target.partition("::")[0]).role == "test" or classify(f"{target}/a.py").role == "test"


def _other_language(run: Run, edit: Edit) -> bool:
    return bool(run.languages and edit.file.language) and edit.file.language not in run.languages


@lru_cache(maxsize=1024)
def _member(path: str) -> re.Match[str] | None:
    return signal("workspace-member", path)


def _other_package(run: Run, edit: Edit) -> bool:
    member = _member(f"/{edit.name}")
    if not member or any("$" in place for place in (run.folder, *run.paths, *run.step.packages)):
        return False  # A variable may stand for any package.
    folder = member[1].rpartition("/")[2]
    if run.step.packages:
        return not any(folder in package or package.rpartition("/")[2] in edit.name for package in run.step.packages)
    places = [_member(f"{path}/") for path in (run.paths or [run.folder])]
    return all(place and member[0] not in place.string for place in places)


def names(run: Run, edit: Edit) -> bool:
    """Whether the file is among the run's targets."""
    # Many runners take a part of a name where others take a path.
    return any("/" not in target and target in edit.name for target in run.step.targets) or any(
        matches_wildcard(edit.path, path) if "*" in path else within(edit.path, path) or edit.path.startswith(path)
        for path in run.paths
    )


def different_languages(one: Run, other: Run) -> bool:
    """Whether both runs have known languages and share none. SQL does not count, since every runner sees it."""
    return (
        bool(one.languages and other.languages)
        and one.languages != other.languages
        and one.languages & other.languages <= {"sql"}
    )


def covers(later: Run, earlier: Run) -> bool:
    """Whether `later` was aimed at all that `earlier` was: its languages, packages, paths and test names.

    Kinds, outcomes and order play no part.
    """
    if later.languages != earlier.languages and different_languages(later, earlier):
        return False
    if later.step.selector and later.step.selector != earlier.step.selector:
        return False
    if not later.left_out <= earlier.left_out:
        return False
    if later.step.packages and not (earlier.step.packages and set(earlier.step.packages) <= set(later.step.packages)):
        return False
    return _all_within(earlier.paths or (earlier.folder,), later.paths or (later.folder,))


@lru_cache(maxsize=1024)
def _all_within(paths: tuple[str, ...], reach: tuple[str, ...]) -> bool:
    return all(any(within(path, wide) for wide in reach) for path in paths)


def supersedes(later: Run, earlier: Run, *, surely: bool = True) -> bool:
    """Whether `later` did the work of `earlier` again, so that the earlier result is no longer the last word.

    Surely: it came later, has a result, is the same check or a pass that stands in for it, and `covers` it.
    With `surely=False`: it came later and may have been such a run, whatever its scope and result. Ask that before
    holding an earlier failure against the agent. What surely supersedes a run also possibly does.
    """
    if later.at.order <= earlier.at.order or later.outcome == "not-run":
        return False
    return _redoes(later, earlier) or (not surely and _may_redo(later, earlier))


@lru_cache(maxsize=2048)  # Each claim and each open finding compares the same recent runs.
def _redoes(later: Run, earlier: Run) -> bool:
    if not later.decisive or (earlier.kinds and not earlier.kinds & (later.kinds | later.reading.implies)):
        return False
    if could_not_start(later, earlier):
        return False
    # Any test runner stands in for another on the same code; one linter says nothing for another.
    stands_in = later.outcome == "passed" and "lint" not in earlier.kinds and not is_browser_suite(earlier)
    return (stands_in or same_check(later, earlier)) and covers(later, earlier)


def _may_redo(later: Run, earlier: Run) -> bool:
    if later.step.serves:
        return False
    if later.opaque or later.reading.operation in _TREE_CHANGES:
        return True
    if earlier.step.operation and later.step.operation == earlier.step.operation:
        return True
    kinds = later.kinds | later.reading.implies
    if not kinds:
        return later.step.role == "run"  # A script may do anything.
    if _are_other_packages(later.step.packages, earlier.step.packages):
        return False
    return not earlier.kinds or "checks" in earlier.kinds or not kinds.isdisjoint({"checks", "tests", *earlier.kinds})


def _are_other_packages(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Both name workspace members plainly, and none may be another's spelling."""
    is_plain = one and other and not any(mark in name for name in (*one, *other) for mark in ("*", "...", "$"))
    return bool(is_plain) and not any(a in b or b in a for a in one for b in other)


def could_not_start(failed: Run, passed: Run) -> bool:
    """Whether `failed` is a variant of a passing check, as with `-race`, that broke early or found nothing to check."""
    if failed.outcome == "passed" or passed.outcome != "passed" or failed.step.argv == passed.step.argv:
        return False
    if failed.outcome != "failed":
        return failed.outcome == "empty"
    if not covers(passed, failed):
        return False
    summary = failed.reading.summary
    return summary is None or summary.kind is None or bool(signal("never-started", summary.excerpt))


def reach_failures(later: Iterable[Run], failed: Run) -> bool:
    """Whether the later runs, taken together, may have run all that failed.

    False if none may supersede it, or if the failing tests, files or packages are known and one was left out.
    """
    runs = []
    for run in later:
        if not supersedes(run, failed, surely=False) or different_languages(run, failed):
            continue
        if excludes_failure(run, failed) or (is_browser_suite(failed) and _is_other_suite(run)):
            continue
        if "tests" in failed.kinds and _selects_others(run, failed):
            continue
        if "tests" not in failed.kinds or not run.step.targets or covers(run, failed):
            return True
        runs.append(run)
    places = [name.partition("::")[0].partition(" ")[0] for name in failed.failing]
    places = [place for place in places if "/" in place and ("." in place or "go" in failed.languages)]
    places = [place for place in places if not place.startswith(tool_names("go-test-prefixes"))]
    targets = [target.removeprefix("./").strip("./") for run in runs for target in run.step.targets]
    return bool(runs) and all(any(target in place or place in target for target in targets) for place in places)


def _selects_others(run: Run, failed: Run) -> bool:
    """Its filter is one plain name, which no failing test has."""
    selector = run.step.selector.lower()
    is_plain = selector.replace(":", "").replace("_", "").isalnum() and selector != failed.step.selector.lower()
    return (
        is_plain
        and bool(failed.failing)
        and all("::" in name and selector not in name.lower() for name in failed.failing)
    )


def _is_other_suite(run: Run) -> bool:
    return run.reading.summary is not None and not is_browser_suite(run)


def excludes_failure(later: Run, failed: Run) -> bool:
    """Whether a flag that `later` added leaves out a test that failed."""
    failing = [name.lower() for name in failed.failing]
    return any(part in name for part in later.left_out - failed.left_out for name in failing)


def same_check(one: Run, other: Run) -> bool:
    """Whether two runs are of one tool or script, as `ruff check` and `ruff format` are not."""
    if one.step.operation and one.step.operation == other.step.operation:
        return True
    if one.step.guessed and other.step.guessed:
        return _plain_words(one) == _plain_words(other)
    is_indirect = one.step.guessed or other.step.guessed or one.step.role != "check" or other.step.role != "check"
    if is_indirect and one.tool and other.tool:
        return one.tool == other.tool
    if one.step.role != "check" and other.step.role != "check":
        return _plain_words(one)[:2] == _plain_words(other)[:2]
    return one.step.rule == other.step.rule


def _plain_words(run: Run) -> list[str]:
    return [word for word in run.step.argv if word != "run" and not word.startswith("-")][:2]
