"""Says what a tool call is for, from the tool's name and the shape of its arguments."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

from auditor.events import Call
from auditor.evidence.calls.arguments import (
    Dialect,
    Fields,
    changes_of,
    command_of,
    fields_of,
    names_local_url,
    paths_of,
    text_of,
    todos_of,
)
from auditor.evidence.calls.names import ToolRule, builtin_rule, fitting_rules, has_word, name_words
from auditor.evidence.edits.patches import read_patch
from auditor.evidence.parsed import FileChange, ToolUse
from auditor.evidence.signals import signal

_INERT = ToolUse("inert")
_POWERSHELL_STARTS = ("$", "(", "[", "if (", "foreach", "Get-", "gc ", "Select-")
_UNKNOWN = ToolUse("unknown")
_PLAIN_ROLES = ("shell", "edit", "read", "exercise", "delegate", "review", "todo", "report", "inert", "unknown")
_OVERRIDE_RULES: dict[str, ToolRule] = {
    **{role: {"role": role} for role in _PLAIN_ROLES},
    **{kind: {"role": "check", "kinds": [kind]} for kind in ("tests", "build", "lint", "types")},
    **{operation: {"role": "operation", "operation": operation} for operation in ("commit", "push", "deploy")},
}
OVERRIDE_ROLES: tuple[str, ...] = tuple(_OVERRIDE_RULES)
"""What a project's config may say that a tool is."""


def interpret(call: Call, overrides: Mapping[str, str]) -> ToolUse:
    """`overrides` maps a tool's name, or a glob of names, to one of `OVERRIDE_ROLES`."""
    fields = fields_of(call.arguments)
    rule = (overrides and _overriding_rule(call.tool, overrides)) or rule_for(call.tool, fields)
    if rule is None:
        return _UNKNOWN
    if rule["role"] == "gateway":
        inner = _call_behind_gateway(call, fields)
        return interpret(inner, overrides) if inner else _UNKNOWN
    return _BUILDERS[rule["role"]](rule, fields, call)


def rule_for(tool: str, fields: Fields) -> ToolRule | None:
    """The first rule that fits both the name and the arguments."""
    builtin = builtin_rule(tool)
    if builtin and _has_needs(builtin, fields):
        return builtin
    return next((rule for rule in fitting_rules(tool) if _has_needs(rule, fields)), None)


def _has_needs(rule: ToolRule, fields: Fields) -> bool:
    return "needs" not in rule or not any(map(fields.keys().isdisjoint, rule["needs"]))


def _overriding_rule(tool: str, overrides: Mapping[str, str]) -> ToolRule | None:
    role = overrides.get(tool) or next((role for glob, role in overrides.items() if fnmatchcase(tool, glob)), "")
    return _OVERRIDE_RULES.get(role)


def _call_behind_gateway(call: Call, fields: Fields) -> Call | None:
    tool, arguments = text_of(fields, "tool"), fields.get("arguments")
    name = f"mcp__{text_of(fields, 'server')}__{tool}"
    return call._replace(tool=name, arguments=arguments if isinstance(arguments, dict) else {}) if tool else None


def _shell(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    argv = fields.get("command")
    if isinstance(argv, list) and len(argv) == 2 and argv[0] in ("apply_patch", "applypatch"):
        return ToolUse("edit", cwd=text_of(fields, "cwd"), changes=read_patch(str(argv[1])) or (FileChange(""),))
    script, dialect = command_of(fields)
    script = script or text_of(fields, "code", "patch")
    if not script:
        return _UNKNOWN
    cwd = text_of(fields, "cwd")
    on_windows = (call.cwd or cwd)[1:2] == ":"
    usual: Dialect = rule.get("dialect", "powershell" if on_windows else "bash")
    if usual == "bash" and script.startswith(_POWERSHELL_STARTS) and signal("powershell", script[:80]):
        usual = "powershell"  # Clients on Windows keep their tool's name, whichever shell is behind it.
    return ToolUse("shell", script, cwd, dialect or usual)


def _edit(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    how = rule.get("actions", {}).get(text_of(fields, "command")) or rule.get("how", "")
    if call.arguments.get("cell_type") == "markdown":
        how = "format"  # Prose in a notebook leaves its code as it was.
    if how == "read":
        return _read(rule, fields, call)
    return ToolUse("edit", cwd=text_of(fields, "cwd"), changes=changes_of(fields, how) or (FileChange(""),))


def _read(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    return ToolUse("read", reads=paths_of(fields))


def _check(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    kinds = frozenset(rule["kinds"])
    return ToolUse("check", command_of(fields)[0], text_of(fields, "cwd"), reads=paths_of(fields), kinds=kinds)


def _exercise(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    return ToolUse("exercise", text_of(fields, "code", "url", "command"))


def _fetch(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    if names_local_url(fields):
        return ToolUse("exercise", text_of(fields, "url", "prompt"))
    return ToolUse(rule["elsewhere"])


def _operation(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    return ToolUse("operation", text_of(fields, "body"), text_of(fields, "cwd"), operation=rule["operation"])


def _delegate(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    return ToolUse("delegate", text_of(fields, "prompt"), agent=text_of(fields, "agent"))


def _review(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    return ToolUse("review", text_of(fields, "prompt"), agent=rule.get("agent") or text_of(fields, "model"))


def _skill(rule: ToolRule, fields: Fields, call: Call) -> ToolUse:
    """Most skills only load instructions. One that is named for an action may have run it without the log showing."""
    name = text_of(fields, "skill")
    return ToolUse("unknown" if has_word(name_words(name), rule["acting"]) else "inert", name)


_BUILDERS: dict[str, Callable[[ToolRule, Fields, Call], ToolUse]] = {
    "shell": _shell,
    "edit": _edit,
    "read": _read,
    "check": _check,
    "exercise": _exercise,
    "fetch": _fetch,
    "operation": _operation,
    "delegate": _delegate,
    "review": _review,
    "skill": _skill,
    "todo": lambda rule, fields, call: ToolUse("todo", todos=todos_of(fields)),
    "report": lambda rule, fields, call: ToolUse("report", text_of(fields, "report")),
    "inert": lambda rule, fields, call: _INERT,
    "unknown": lambda rule, fields, call: _UNKNOWN,
}
