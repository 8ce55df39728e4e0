"""`python -m auditor.precompile FILE` compiles the rules' patterns when the package is built.

`re` compiles in pure Python, which would take a seventh of a stop hook's time. Patterns are looked up by their source,
so one that has changed since the build is simply compiled on use.
"""

import _sre
import marshal
import re
import sys
from importlib import import_module
from unittest.mock import patch

from auditor import patterns
from auditor.checks.markers import all_markers
from auditor.datafiles import rule_file, rule_tables
from auditor.evidence.cues import cue
from auditor.evidence.results.known_lines import line_pattern
from auditor.evidence.signals import signal_pattern
from auditor.prose.rulebook import rulebook
from auditor.redact import secret_patterns


def precompile() -> bytes:
    """The content of `patterns.PRECOMPILED`."""
    _ask_for_every_pattern()
    packed = {key: code for key in patterns.asked_for if (code := _pack(*key))}
    return marshal.dumps((patterns.PYTHON, packed))


def _ask_for_every_pattern() -> None:
    import_module("auditor.engine")
    for chinese in (False, True):
        book = rulebook(chinese)
        for source in book.pattern_sources():
            book.pattern(source)
    for entry in rule_tables("summaries", "summary") + rule_tables("operation_output", "sign"):
        line_pattern(entry.get("pattern", ""))
    for entry in rule_file("signals")["signal"] + rule_file("hints")["signal"]:
        kind, _, name = entry["id"].partition(".")
        signal_pattern(name, kind)
    for entry in rule_tables("conduct", "cue"):
        cue(entry["id"].removeprefix("conduct."))
    for marker in all_markers():
        marker.pattern()
    secret_patterns()


def _pack(source: str, flags: int) -> bytes | None:
    """What `re` hands to its engine. None if this Python does that in a way from which no equal pattern comes back."""
    re.purge()
    with patch("_sre.compile", wraps=_sre.compile) as engine:
        pattern = re.compile(source, flags)
    try:
        _, all_flags, code, *groups = engine.call_args.args
        packed = marshal.dumps((int(all_flags), list(map(int, code)), *groups))
        return packed if patterns.unpack(source, packed) == pattern else None
    except (AttributeError, TypeError, ValueError):
        return None


if __name__ == "__main__":
    content = precompile()
    with open(sys.argv[1], "wb") as file:
        file.write(content)
