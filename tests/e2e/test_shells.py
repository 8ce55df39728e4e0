"""The installed entry in each shell that a client may start it with. On Windows that is PowerShell."""

import json
import os
import subprocess

import pytest

from tests.e2e.agents import AUDITOR
from tests.live.sessions import Log

pytestmark = pytest.mark.e2e

SHELLS = {
    "pwsh": ["pwsh", "-NoProfile", "-NonInteractive", "-Command"],
    "sh": ["sh", "-c"],
    "bash": ["bash", "-c"],
}


@pytest.fixture(params=["plain", "Ann O'Neil’s (x86), $5 & 文件"])
def folder(request, tmp_path, monkeypatch):
    """Holds the program and the project."""
    folder = tmp_path / request.param
    (folder / ".git").mkdir(parents=True)
    (folder / "auditor").symlink_to(AUDITOR)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
    return folder


def installed_command(folder, home):
    subprocess.run([folder / "auditor", "install", "codex"], check=True)
    return json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]


def run(shell, command, payload):
    data = json.dumps(payload, ensure_ascii=False).encode()
    return subprocess.run([*SHELLS[shell], command], input=data, capture_output=True, timeout=120)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_entry_answers_and_leaves_no_file_behind(shell, folder, scratch_home):
    command = installed_command(folder, scratch_home)
    log = Log(folder / "log.jsonl").false_claim("测试全部通过。")
    before = set(os.listdir())

    done = run(shell, command, log.payload())

    assert (done.returncode, done.stderr) == (0, b"")
    assert "测试全部通过" in json.loads(done.stdout)["reason"]
    assert set(os.listdir()) == before


@pytest.mark.parametrize("shell", SHELLS)
def test_it_is_harmless_once_the_program_is_gone(shell, folder, scratch_home):
    command = installed_command(folder, scratch_home)
    (folder / "auditor").unlink()

    done = run(shell, command, {})

    assert (done.returncode, done.stdout) == (0, b"")
