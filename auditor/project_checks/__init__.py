"""The checks that a project declares in its own files. Nothing is run to find them."""

import os
from collections.abc import Iterator

from auditor.evidence.project import DeclaredCheck, DeclaredChecks


class ProjectChecks(DeclaredChecks):
    """Reads the project around a folder of this machine, when first asked."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.abspath(folder)

    def near(self, path: str) -> Iterator[DeclaredCheck]:
        from auditor.project_checks.finding import checks_in, folders_up_to, root_of

        root, start = root_of(self._folder), os.path.dirname(os.path.join(self._folder, path))
        for folder in folders_up_to(root, os.path.normpath(start)) or folders_up_to(root, self._folder):
            yield from checks_in(folder, root)
