"""Where the project lies, as far as the log tells."""

from auditor.evidence.paths import is_absolute
from auditor.evidence.signals import signal

_MOST_ROOTS = 64


def within(path: str, folder: str) -> bool:
    return folder in ("", ".", "/") or path == folder or path.startswith(f"{folder}/")


class Project:
    """The folders that the agent was started in, and those that it ran checks in."""

    def __init__(self) -> None:
        self.cwd = ""
        self._roots: list[str] = []

    def enter(self, folder: str) -> None:
        self.cwd = folder
        if not self._roots or not signal("outside", folder):
            self._add(folder)

    def adopt(self, folder: str) -> None:
        """A check ran here, so this is a project too, unless it is a scratch folder."""
        if self._roots and is_absolute(folder) and not self.root_of(folder) and not signal("outside", folder):
            self._add(folder)

    def _add(self, folder: str) -> None:
        if folder not in self._roots:
            self._roots = sorted([*self._roots[-_MOST_ROOTS:], folder], key=len)

    def root_of(self, path: str) -> str:
        return next((root for root in self._roots if within(path, root)), "")

    def name_of(self, path: str) -> str | None:
        """The path within the project, or None for a file outside it."""
        if root := self.root_of(path):
            name = path[len(root) :].lstrip("/")
            # A session started in the home folder or at / has more than a project below it.
            return None if signal("outside", path) and not signal("outside", f"{root}/x") else name
        if signal("outside", path) or (self._roots and is_absolute(path)):
            return None
        return path.lstrip("/")
