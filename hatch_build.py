"""Puts the precompiled patterns into a wheel, or into the checkout for an editable install."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PRECOMPILED = "auditor/patterns.bin"


class PrecompilePatterns(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        is_editable = version == "editable"
        target = Path(self.root, PRECOMPILED) if is_editable else Path(self._scratch.name, "patterns.bin")
        search_path = os.pathsep.join(filter(None, [self.root, os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-B", "-m", "auditor.precompile", target]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, check=False).returncode:
            self.app.display_warning("The patterns were not precompiled, so auditor will start a little slower.")
        elif not is_editable:
            build_data["force_include"][str(target)] = PRECOMPILED

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
