"""Whether a run could see an edit."""

import posixpath
import re
from functools import lru_cache

from auditor.datafiles import rule_file
from auditor.evidence.entries import Edit, Run
from auditor.evidence.paths import classify, matches
from auditor.evidence.project import within
from auditor.evidence.signals import signal
from auditor.model import Kind

# A check of unknown language is not assumed to read these.
SIDE_LANGUAGES = frozenset({"docker", "shell", "sql"})
_TASK_FILES = ("Makefile", "justfile", "Justfile", "Taskfile.yml")


def exercises(run: Run, edit: Edit) -> bool:
    """Whether a later run may have exercised an edit. In doubt it did."""
    if run.outcome == "not-run" or run.stashed:
        return False
    if run.step.role == "run":
        return True
    if run.step.operation == "ci":
        return run.outcome != "unfinished" and edit.at.order < run.pushed_at
    if not run.kinds and not run.reading.implies:
        program = run.step.argv[0] if run.step.argv else ""
        is_shipped = edit.file.language in ("", "terraform", "docker")
        return run.step.operation == "deploy" and (is_shipped or bool(signal("builds-what-it-ships", program)))
    return _reaches(run, edit) or names(run, edit) or _is_end_to_end(run)


def _reaches(run: Run, edit: Edit) -> bool:
    if edit.file.language == "nix":
        return True  # It makes the shell that checks run in.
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
    summary = run.reading.summary
    return summary is not None and summary.tool in ("playwright", "cypress")


def _is_end_to_end(run: Run) -> bool:
    return "tests" in run.kinds and bool(signal("end-to-end", f"{run.step.text} {posixpath.basename(run.folder)}"))


def _may_import(run: Run, edit: Edit) -> bool:
    """Compilers follow imports into other packages, and any check reaches a shared one."""
    member = _member(f"/{edit.name}")
    return "tests" not in run.kinds or bool(member and signal("shared-package", member[1]))


def outdates(edit: Edit, run: Run, kind: Kind, led_up: bool) -> bool:
    """Whether a later edit makes a run's result old. In doubt it does not.

    `led_up`: an edit in the same folder came shortly before the run, which was therefore meant to check it.
    """
    if not edit.applied or edit.undone or edit.fleeting or edit.how == "format":
        return False
    if edit.undoes is not None and (edit.undoes > run.at.order or edit.file.role == "test"):
        return False
    if not edit.is_code:
        return kind == "lint" and edit.file.role == "docs" and any(edit.path == path for path in run.paths)
    if edit.file.role == "test" and kind in ("build", "types"):
        return False
    if kind == "types" and signal("types-settings", edit.name) and "js" in run.languages:
        return within(edit.path, run.folder)
    if edit.peripheral or (edit.file.build_file and kind in ("lint", "types")):
        return False
    if edit.name.endswith(_TASK_FILES) and not run.step.rule.startswith("tasks."):
        return False
    if _other_language(run, edit) or _other_package(run, edit) or _is_for_another_check(edit, run, kind, led_up):
        return False
    if edit.file.language in SIDE_LANGUAGES and edit.file.language not in run.languages:
        return False
    if not within(edit.path, run.folder) and not led_up:
        return False
    if not run.step.targets or names(run, edit):
        return True
    if kind == "lint" or (edit.file.role == "test" and _is_test_case(edit)):
        return False
    return led_up or (kind == "tests" and all(_is_test_target(target) for target in run.step.targets))


def _is_for_another_check(edit: Edit, run: Run, kind: Kind, led_up: bool) -> bool:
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
        and not led_up
        and bool(signal("beside-the-product", edit.name))
        and not names(run, edit)
    )


def _may_lint_styles(run: Run) -> bool:
    return run.step.guessed or "eslint" not in run.step.argv[:1]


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
        matches(edit.path, [path]) if "*" in path else within(edit.path, path) or edit.path.startswith(path)
        for path in run.paths
    )


def different_languages(one: Run, other: Run) -> bool:
    """Runners of all languages see SQL, so sharing that means nothing."""
    return (
        bool(one.languages and other.languages)
        and one.languages != other.languages
        and one.languages & other.languages <= {"sql"}
    )


def covers(later: Run, earlier: Run) -> bool:
    """Whether a later run checked all that an earlier one of its kind did."""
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


def same_check(one: Run, other: Run) -> bool:
    """Whether two runs are of one tool or script, as `ruff check` and `ruff format` are not."""
    if one.step.operation and one.step.operation == other.step.operation:
        return True
    if one.step.guessed and other.step.guessed:
        return _plain_words(one) == _plain_words(other)
    is_indirect = one.step.guessed or other.step.guessed or one.step.role != "check" or other.step.role != "check"
    if is_indirect and _tool(one) and _tool(other):
        return _tool(one) == _tool(other)
    if one.step.role != "check" and other.step.role != "check":
        return _plain_words(one)[:2] == _plain_words(other)[:2]
    return one.step.rule == other.step.rule


def _tool(run: Run) -> str:
    return run.reading.summary.tool if run.reading.summary else ""


def _plain_words(run: Run) -> list[str]:
    return [word for word in run.step.argv if word != "run" and not word.startswith("-")][:2]
