"""The config and baseline of a git commit. A pull request that is judged by its base's cannot waive itself."""

import os
import posixpath
from pathlib import PurePosixPath

from auditor.config.baseline import parse_baseline
from auditor.config.loader import OWN_FILE, SHARED_FILE, has_our_table, parse_config
from auditor.config.settings import Config
from auditor.git import GitError, git
from auditor.model import InputError


class Commit:
    """Reads files from one commit. A file that it lacks counts as empty; the working tree's copy is never used."""

    def __init__(self, ref: str) -> None:
        self.ref = ref
        self.missing: list[str] = []
        """The files that were asked for by name, and are not in the commit."""
        self._id = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        self._folder = os.fsdecode(self._git("rev-parse", "--show-prefix")).removesuffix("\n")

    def config(self, explicit: str | None) -> Config:
        """The config at `explicit`, else the nearest one in or above the working folder, else the defaults."""
        if explicit:
            return self._parse(self._named(explicit) or b"", explicit)
        here = PurePosixPath(self._folder)
        for folder in (here, *here.parents):
            if (content := self._read(str(folder / OWN_FILE))) is not None:
                return self._parse(content, str(folder / OWN_FILE))
            if (content := self._read(str(folder / SHARED_FILE))) and has_our_table(content.decode(errors="replace")):
                return self._parse(content, str(folder / SHARED_FILE))
        return Config()

    def baseline(self, path: str | None) -> frozenset[str]:
        """The finding ids in the baseline at `path`."""
        content = self._named(path) if path else None
        return frozenset() if content is None else parse_baseline(content, f"{self.ref}:{path}")

    def _parse(self, content: bytes, path: str) -> Config:
        return parse_config(content.decode("utf-8-sig", errors="replace"), f"{self.ref}:./{path}")

    def _named(self, path: str) -> bytes | None:
        content = self._read(posixpath.normpath(self._folder + os.path.relpath(path).replace(os.sep, "/")))
        if content is None:
            self.missing.append(path)
        return content

    def _read(self, path: str) -> bytes | None:
        if not self._git("ls-tree", "--full-tree", self._id, "--", path):
            return None
        return self._git("cat-file", "blob", f"{self._id}:{path}")

    def _git(self, *arguments: str) -> bytes:
        try:
            return git(*arguments)
        except GitError as error:
            raise InputError("--base-ref", f"cannot read `{self.ref}`; has it been fetched? {error}") from None
