"""What a path names, judged by its spelling alone: the file may be on another machine."""

import posixpath
import re
from functools import cache, lru_cache
from typing import Any, Literal

from msgspec import Struct

from auditor.datafiles import rule_file
from auditor.patterns import compiled

Role = Literal["code", "test", "config", "docs", "scratch", "generated", "other"]

_LONGEST_PATH = 4096
# These lie inside a folder of settings, yet each holds the whole project.
_WORKTREES = ".claude/worktrees/"


class FileClass(Struct, frozen=True):
    """What a file is to the project, judged by its path alone."""

    role: Role
    language: str = ""
    """A family, as in `Step.languages`. Empty when any check might see the file."""
    build_file: bool = False


class _PathRule:
    def __init__(self, entry: dict[str, Any]) -> None:
        self.id: str = entry["id"]
        self.role: Role = entry["role"]
        self.build_file: bool = entry.get("build_file", False)
        self._source: bool | None = entry.get("source")
        self._marks: str = entry.get("marks", "")
        self._folders, self._top, self._names, self._stems = (
            frozenset(entry.get(key, "").split()) for key in ("folders", "top", "names", "stems")
        )
        self._prefixes, self._suffixes = (tuple(entry.get(key, "").split()) for key in ("prefixes", "suffixes"))
        self._fits_all = not entry.keys() & {"folders", "top", "names", "stems", "prefixes", "suffixes", "marks"}

    def fits(self, path: str, folders: list[str], name: str, is_source: bool) -> bool:
        if self._source not in (None, is_source):
            return False
        return (
            self._fits_all
            or name in self._names
            or name.startswith(self._prefixes)
            or name.endswith(self._suffixes)
            or name.rpartition(".")[0] in self._stems
            or not self._folders.isdisjoint(folders)
            or (folders or [name])[0] in self._top
            or name in self._folders
            or bool(self._marks and compiled(self._marks).search(path))
        )


@cache
def _rules() -> list[_PathRule]:
    return [_PathRule(entry) for entry in rule_file("paths")["path"]]


@cache
def _families() -> dict[str, str]:
    return {key: family for family, keys in rule_file("paths")["languages"].items() for key in keys.split()}


def _family(name: str) -> str:
    families = _families()
    if name.startswith("dockerfile."):
        return "docker"
    return families.get(name) or families.get(posixpath.splitext(name)[1], "")


def _deciding_rule(path: str) -> tuple[_PathRule | None, str]:
    path = posixpath.normpath(path[-_LONGEST_PATH:].replace("\\", "/"))
    if _WORKTREES in path:
        path = path.rpartition(_WORKTREES)[2].partition("/")[2]
    *folders, name = path.lower().split("/")
    is_source = posixpath.splitext(name)[1] in _families()
    return next((rule for rule in _rules() if rule.fits(path, folders, name, is_source)), None), _family(name)


def rule_id(path: str) -> str:
    """The rule that classifies a path, or an empty string."""
    rule, _ = _deciding_rule(path)
    return rule.id if rule else ""


@lru_cache(maxsize=4096)
def classify(path: str) -> FileClass:
    """The role and language of a file, given its path within the project."""
    rule, family = _deciding_rule(path)
    if rule is None or path in ("", ".", ".."):
        return FileClass("other")
    return FileClass(rule.role, "" if family == "any" else family, rule.build_file)


def is_absolute(path: str) -> bool:
    """Whether the path starts at a root, a drive or a home folder, on any system."""
    return path.startswith(("/", "\\", "~")) or (path[1:3] in (":/", ":\\") and path[0].isalpha())


@lru_cache(maxsize=4096)
def resolve(path: str, cwd: str) -> str:
    """`path` as seen from `cwd`, with forward slashes and without `.` or `..`. It is relative only if both are."""
    if cwd and not is_absolute(path):
        path = f"{cwd}/{path}"
    if not path:
        return ""
    path = path.replace("\\", "/").removeprefix("//?/")
    if path[1:3] == ":/":
        return path[:2].upper() + posixpath.normpath(path[2:])
    return posixpath.normpath(path)


def expand_braces(word: str, limit: int = 64) -> list[str]:
    """`a.{js,ts}` as `a.js` and `a.ts`."""
    pending = [word]
    done: list[str] = []
    while pending and len(pending) + len(done) <= limit:
        current = pending.pop()
        if group := "{" in current and re.search(r"\{([^{},]*+,[^{}]*+)\}", current):
            before, after = current[: group.start()], current[group.end() :]
            pending += [before + choice + after for choice in reversed(group[1].split(","))]
        else:
            done.append(current)
    return done + pending[::-1]
