"""Finds the checks among the commands that one folder's files declare."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from auditor.evidence.parsed import Step
from auditor.evidence.paths import classify
from auditor.evidence.project import DeclaredCheck
from auditor.evidence.shell import analyse
from auditor.project_checks.readers import READERS, Declared

_LONGEST_COMMAND = 120
_NOT_LITERAL = frozenset("$`<>{}[]*…;|\n")


def root_of(folder: str) -> str:
    """The repository around an absolute folder, or else the folder."""
    return next((str(one) for one in (Path(folder), *Path(folder).parents) if os.path.exists(one / ".git")), folder)


def folders_up_to(root: str, folder: str) -> list[str]:
    """The folder and those above it as far as the root. None if it lies outside the root."""
    return [str(one) for one in (Path(folder), *Path(folder).parents) if one.is_relative_to(root)]


def checks_in(folder: str, root: str) -> Iterator[DeclaredCheck]:
    """The folder's checks, each once, with those that it tells agents to run first.

    Left out is whatever would not end, would rewrite files, or checks only a named file or test. A file that cannot
    be read declares nothing.
    """
    seen, above = set(), [Path(one) for one in folders_up_to(root, folder)]
    for read in READERS:
        for declared in read(Path(folder), above):
            for step in _check_steps(declared):
                where = os.path.normpath(os.path.join(folder, declared.folder, step.cwd))
                is_whole = not step.selector and all(_is_folder(where, target) for target in step.targets)
                if is_whole and folders_up_to(root, where) and os.path.isdir(where) and (step.argv, where) not in seen:
                    seen.add((step.argv, where))
                    yield DeclaredCheck(step, Path(where).as_posix(), declared.source)


def package_folders(root: str) -> list[str]:
    """The root and the folders of the two levels below it, without hidden, built or borrowed ones."""
    levels = [[Path(root)]]
    for _ in range(2):
        below = (one for folder in levels[-1] for one in sorted(folder.glob("[!.]*/")) if not one.is_symlink())
        levels.append([one for one in below if classify(f"{one.relative_to(root).as_posix()}/a.py").role == "code"])
    return [str(folder) for level in levels for folder in level]


def is_fit_to_repeat(step: Step) -> bool:
    """Whether the step is a check that ends, changes no file and can be run as it is written."""
    return step.role == "check" and bool(step.kinds) and _is_literal(step.command) and not _has_side_effects(step)


def _is_literal(command: str) -> bool:
    return 0 < len(command) <= _LONGEST_COMMAND and _NOT_LITERAL.isdisjoint(command)


def _is_folder(folder: str, target: str) -> bool:
    return os.path.isdir(os.path.join(folder, target.removesuffix("...")))


def _check_steps(declared: Declared) -> Iterator[Step]:
    if not _is_literal(declared.command):
        return
    inner = analyse(declared.body) if declared.body else ()
    if inner and (all(step.role == "inert" for step in inner) or any(map(_has_side_effects, inner))):
        return
    checks = [step for step in inner if step.role == "check"]
    for step in analyse(declared.command):
        if is_fit_to_repeat(step):
            # `make test` may see any language, until its recipe says which.
            is_known = checks and all(one.languages or one.role == "inert" for one in inner)
            languages = frozenset[str]().union(*(one.languages for one in checks)) if is_known else step.languages
            yield replace(step, languages=languages)


def _has_side_effects(step: Step) -> bool:
    rewrites = any(change.how == "format" for change in step.changes)
    return step.serves or rewrites or step.operation in ("deploy", "push", "commit", "pr", "merge")
