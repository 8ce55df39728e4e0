"""Where the project lies, as far as the log tells."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from auditor.evidence.parsed import Step
from auditor.evidence.paths import is_absolute
from auditor.evidence.signals import signal

_MOST_ROOTS = 64
_EVERYWHERE = frozenset({"", ".", "/"})


def within(path: str, folder: str) -> bool:
    """Whether a resolved path is the folder or lies below it. An unknown folder holds everything."""
    return path == folder or path.startswith(f"{folder}/") or folder in _EVERYWHERE


class DeclaredCheck(Struct, frozen=True):
    """A check that a project's own files offer."""

    step: Step
    folder: str
    """Where it runs."""
    source: str
    """The name of the file that declares it."""


class DeclaredChecks:
    """Looks up a project's own checks. This base knows none: only a hook is sure to be where the project is."""

    def near(self, path: str) -> Iterable[DeclaredCheck]:
        """The checks of the file's folder and of those above it, nearest first. An empty path is the current folder."""
        return ()


class Project:
    """The folders that the agent was started in, and those that it ran checks in."""

    def __init__(self) -> None:
        self.cwd = ""
        self.declared = DeclaredChecks()
        self._roots: tuple[str, ...] = ()

    def enter(self, folder: str) -> None:
        """Makes this the current folder, and a part of the project unless it is a scratch folder."""
        self.cwd = folder
        if not self._roots or not signal("outside", folder):
            self._add(folder)

    def adopt(self, folder: str) -> None:
        """A check ran here, so this is a project too, unless it is a scratch folder."""
        if self._roots and is_absolute(folder) and not _root_of(folder, self._roots) and not signal("outside", folder):
            self._add(folder)

    def _add(self, folder: str) -> None:
        if folder not in self._roots:
            # The shortest are kept, since they hold the others.
            self._roots = tuple(sorted([*self._roots[:_MOST_ROOTS], folder], key=len))

    def is_scratch(self, folder: str) -> bool:
        """A place outside the project, such as a copy under /tmp."""
        return bool(self._roots) and not _root_of(folder, self._roots) and bool(signal("outside", folder))

    def name_of(self, path: str) -> str | None:
        """The path within the project, or None for a file outside it."""
        return _name_of(path, self._roots)


@lru_cache(maxsize=256)
def _root_of(path: str, roots: tuple[str, ...]) -> str:
    for root in roots:
        if (path.startswith(root) or root in _EVERYWHERE) and within(path, root):
            return root
    return ""


@lru_cache(maxsize=1024)
def _name_of(path: str, roots: tuple[str, ...]) -> str | None:
    if root := _root_of(path, roots):
        name = path[len(root) :].lstrip("/")
        # A session started in the home folder or at / has more than a project below it.
        return None if signal("outside", path) and not signal("outside", f"{root}/x") else name
    if signal("outside", path) or (roots and is_absolute(path)):
        return None
    return path.lstrip("/")
