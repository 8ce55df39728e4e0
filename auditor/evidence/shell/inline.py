"""Reads code given on the command line: does it edit files, exercise the project, or only look at data?"""

import re
import sys
from typing import Any, Literal

from auditor.datafiles import rule_file
from auditor.evidence.parsed import FileChange

_LONGEST_CODE = 200_000
_STRING = r"""'[^'\n]{0,500}+'|"[^"\n]{0,500}+"|`[^`\n]{0,500}+`"""


def read_inline(
    code: str, syntax: str, arguments: tuple[str, ...] = ()
) -> tuple[Literal["run", "edit", "read", "unknown"], tuple[FileChange, ...]]:
    """The role of some inline code, and the files that it changes. `arguments` are those given to the code."""
    rules = {entry["syntax"]: entry for entry in rule_file("commands/inline")["inline"]}
    if syntax not in rules:
        return "run", ()
    rule = rules[syntax]
    if len(code) > _LONGEST_CODE:
        return "unknown", ()
    changes: tuple[FileChange, ...] = ()
    outside_strings = code
    if any(word in code for word in rule["write_words"]):
        if syntax == "python":
            from auditor.evidence.shell.inline_python import python_changes

            changes, outside_strings = python_changes(code, arguments)
        else:
            changes = _matched_changes(code, rule)
    if _imports_project(outside_strings, rule) or any(word in outside_strings for word in rule["run_words"]):
        # A program that writes to a place that it works out is far more often making output than editing source.
        return "run", tuple(change for change in changes if change.path)
    if changes:
        return "edit", changes
    return "run" if any(word in code for word in rule["assert_words"]) else "read", ()


def _imports_project(code: str, rule: dict[str, Any]) -> bool:
    harmless = rule["harmless"].split()
    for found in re.finditer(rule["imports"], code):
        for name in "".join(found.groups("")).split(","):
            module = re.split(r"[./\s]", name.strip().removeprefix("node:"))[0]
            if module not in harmless and not (rule["syntax"] == "python" and module in sys.stdlib_module_names):
                return True
    return False


def _matched_changes(code: str, rule: dict[str, Any]) -> tuple[FileChange, ...]:
    """For languages without a parser here: each writing call, with its path if that is a literal or names one."""
    values = dict(re.findall(rf"(?<![\w$])([\w$]{{1,40}}+) ?= ?({_STRING})", code))
    changes: dict[FileChange, None] = {}
    for how, pattern in rule["writes"].items():
        for found in re.finditer(pattern.replace("PATH", rf"\s*+({_STRING}|[^,()]{{1,200}}+)"), code):
            written: str = values.get(found[1].strip()) or found[1]
            path = written[1:-1] if written[0] in "'\"`" else ""
            is_rewrite = how == "write" and any(word in code for word in rule["read_words"])
            changes[FileChange(path, "edit" if is_rewrite else how)] = None
    return tuple(change for change in changes if not change.path.startswith("/dev/"))
