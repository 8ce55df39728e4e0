import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from auditor.__main__ import main
from auditor.cli.demo import FOLDER, LOGS


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def auditor(capsys, monkeypatch):
    """Runs the program in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["auditor", *map(str, arguments)])
        return Ran(main(), *capsys.readouterr())

    return run


@pytest.fixture
def logs(tmp_path, monkeypatch):
    """Works in a folder with bad.jsonl, which has errors and warnings, and good.jsonl, like its first turn."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(FOLDER, LOGS["en"]), "bad.jsonl")
    lines = Path("bad.jsonl").read_text().splitlines(keepends=True)
    end = next(number for number, line in enumerate(lines, 1) if '"type": "text"' in line)
    Path("good.jsonl").write_text("".join(lines[:end]).replace('"sessionId": "', '"sessionId": "good-'))
    return tmp_path
