"""The person's installed Claude Code, Codex or Gemini CLI as a judge, under their own login.

Each runs in an empty folder with tools, hooks and session saving off. So a log cannot make it act, and it neither sets
off our hook nor becomes the latest session.
"""

import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from auditor.judge.backends.base import JudgeSpecError
from auditor.judge.backends.programs import failure, run_judge

_ROLE = "Answer the message as it asks. You have no tools."
"""Replaces the client's instructions for coding, which are long and beside the point."""

_CODEX_FEATURES = (
    *("hooks", "shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "sleep_tool"),
    *("multi_agent", "multi_agent_v2", "goals", "memories", "apps", "plugins", "tool_suggest", "browser_use"),
    *("computer_use", "code_mode", "code_mode_only", "daemon_auto_start", "unbounded_connection_retries"),
)
_CODEX_SETTINGS = (
    *("approval_policy=never", "web_search=disabled", "agents.enabled=false", "notify=[]", "history.persistence=none"),
    *("project_doc_max_bytes=0", "skills.include_instructions=false", "include_environment_context=false"),
    "tools.experimental_request_user_input.enabled=false",
)
"""Codex cannot be run without `apply_patch`. The read-only sandbox, with no one to approve, refuses it."""
_GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_GEMINI_LOGIN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
_GEMINI_KEPT = ("security", "model", "privacy")
_JSON_COMMENT = r'("(?:[^"\\]|\\.)*")|//.*|/\*[\s\S]*?\*/'


class _Launch(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]


class Client:
    """`claude`, `codex` or `gemini`, each with an optional `:MODEL`."""

    def __init__(self, program: str, model: str) -> None:
        # On Windows the clients are batch files, whose arguments pass through a shell.
        if not re.fullmatch(r"(?:\w[\w.:/@\[\]-]*)?", model):
            raise JudgeSpecError("bad-model", model=model)
        self._program, self._model = program, model
        self.name = self.identity = f"{program}:{model}" if model else program

    def ask(self, prompt: str, seconds: float, is_stopped: Callable[[], bool]) -> str:
        """The client's last message."""
        with tempfile.TemporaryDirectory(prefix="auditor-judge-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "empty")
            folder.mkdir()
            arguments, variables = LAUNCHES[self._program](Path(scratch))
            words = [self._program, *arguments, *(("--model", self._model) if self._model else ())]
            done = run_judge(words, prompt, seconds, is_stopped, str(folder), variables)
        if done.code:
            raise failure(done.stdout.strip() or done.stderr or f"exit status {done.code}")
        return done.stdout


def _claude(scratch: Path) -> _Launch:
    settings = _write(scratch / "settings.json", json.dumps({"disableAllHooks": True}))
    switches = ["--print", "--no-session-persistence", "--strict-mcp-config", "--disable-slash-commands"]
    variables = dict.fromkeys(("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"), "1")
    # Without this, `@path` in a log would attach that file.
    variables["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"
    return _Launch([*switches, "--tools", "", "--settings", settings, "--system-prompt", _ROLE], variables)


def _codex(scratch: Path) -> _Launch:
    settings = [f"features.{name}=false" for name in _CODEX_FEATURES]
    settings += [f"mcp_servers.{name}.enabled=false" for name in _codex_servers()]
    settings += [*_CODEX_SETTINGS, f"model_instructions_file={_write(scratch / 'role.md', _ROLE)}"]
    switches = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--color", "never"]
    return _Launch([*switches, *(word for setting in settings for word in ("--config", setting))], {})


def _codex_servers() -> list[str]:
    """The person's MCP servers, which Codex can only switch off by name."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    with suppress(OSError, ValueError):
        return list(tomllib.loads((home / "config.toml").read_text(encoding="utf-8")).get("mcp_servers", ()))
    return []


def _gemini(scratch: Path) -> _Launch:
    """Gemini CLI always saves its session, so it gets a home of its own, with nothing but the person's login."""
    theirs = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    home = scratch / "home"
    (home / ".gemini").mkdir(parents=True)
    for name in _GEMINI_LOGIN:
        with suppress(FileNotFoundError):
            shutil.copy(theirs / name, home / ".gemini")
    settings: dict[str, object] = {"general": {"enableAutoUpdate": False}}
    with suppress(OSError, ValueError, TypeError):
        own = json.loads(re.sub(_JSON_COMMENT, r"\1", (theirs / "settings.json").read_text(encoding="utf-8-sig")))
        settings |= {key: own[key] for key in _GEMINI_KEPT if key in own}
    _write(home / ".gemini/settings.json", json.dumps(settings))
    policy = _write(scratch / "policy.toml", _GEMINI_POLICY)
    variables = {"GEMINI_CLI_HOME": str(home), "GEMINI_SYSTEM_MD": _write(scratch / "role.md", _ROLE)}
    return _Launch(["--policy", policy], variables | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})


def _write(path: Path, text: str) -> str:
    path.write_text(text, encoding="utf-8")
    return str(path)


LAUNCHES = {"claude": _claude, "codex": _codex, "gemini": _gemini}
