"""Checks what a coding agent claims against what its own log shows.

The names in `__all__` are the public API; docs/library.md describes them. They load on first use, so that the
command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditor.audit import audit_file, audit_sessions
    from auditor.config import load_config
    from auditor.config.settings import Config
    from auditor.engine import Engine
    from auditor.events import Call, Context, Message, Prompt, Result, TurnEnd
    from auditor.json_forms import session_json, stats_json, study_json, tone_json
    from auditor.judge.asking import Judge
    from auditor.live.in_process import claude_stop_hook, notices_for
    from auditor.model import Claim, Evidence, Finding, InputError, Session

__all__ = [
    "Call",
    "Claim",
    "Config",
    "Context",
    "Engine",
    "Evidence",
    "Finding",
    "InputError",
    "Judge",
    "Message",
    "Prompt",
    "Result",
    "Session",
    "TurnEnd",
    "audit_file",
    "audit_sessions",
    "claude_stop_hook",
    "load_config",
    "notices_for",
    "session_json",
    "stats_json",
    "study_json",
    "tone_json",
]

_HOMES = (
    "model",
    "events",
    "config.settings",
    "config",
    "engine",
    "audit",
    "json_forms",
    "live.in_process",
    "judge.asking",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        modules = (import_module(f"auditor.{home}") for home in _HOMES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module 'auditor' has no attribute {name!r}")
