"""Finds the tool calls in a code-mode script, and those of their arguments that are written out. Nothing is run."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_KEYWORDS = {"true": True, "false": False}
_SHORTENERS = ("slice", "substring", "substr", "filter")
_MAX_DEPTH = 50
_MAX_TEXT = 1 << 20
"""Constants that are built from each other could double in size with each line."""


class ScriptCall(NamedTuple):
    """A call of a tool, as a script spells it."""

    tool: str
    argument: Any
    """With None wherever the script computes a value."""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_javascript.language()))


def tool_calls(script: str) -> list[ScriptCall]:
    """Each `tools.name(…)`, in the order written."""
    constants = _Constants()
    calls = []
    for node in _walk(script):
        if node.type == "variable_declarator":
            constants.declare(node)
        elif node.type == "call_expression" and (name := _tool_name(node)):
            calls.append(ScriptCall(name, constants.value(_first_argument(node))))
    return calls


def takes_excerpts(script: str) -> bool:
    """Whether its own code, and not a patch or a command that it quotes, keeps only a part of some value."""
    return any(name in script for name in _SHORTENERS) and any(
        node.type == "call_expression" and _source(_field(_field(node, "function"), "property")) in _SHORTENERS
        for node in _walk(script)
    )


def _walk(script: str) -> Iterator[Node]:
    pending = [_parser().parse(script.encode(errors="replace")).root_node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def _source(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def _tool_name(call: Node) -> str:
    function = _field(call, "function")
    owner = _field(function, "object")
    is_tool = owner is not None and owner.type == "identifier" and _source(owner) == "tools"
    return _source(_field(function, "property") or _field(function, "index")).strip("'\"") if is_tool else ""


def _first_argument(call: Node) -> Node | None:
    arguments = _field(call, "arguments")
    return next((child for child in arguments.named_children if child.type != "comment"), None) if arguments else None


def _unescape(escape: str) -> str:
    digits = escape[2:].strip("{}")
    if escape[1] in "ux" and digits:
        return chr(min(int(digits, 16), 0x10FFFF))
    return _ESCAPES.get(escape[1], escape[1:])


class _Constants:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def declare(self, declarator: Node) -> None:
        value = self.value(_field(declarator, "value"))
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        is_flat = not any(isinstance(item, dict | list) for item in items)  # else it could double with each line
        self._values[_source(_field(declarator, "name"))] = value if is_flat else None

    def value(self, node: Node | None, depth: int = 0) -> Any:
        if node is None or depth > _MAX_DEPTH:
            return None
        depth += 1
        match node.type:
            case "string" | "template_string":
                return _joined([self._fragment(child, depth) for child in node.named_children])
            case "identifier" | "shorthand_property_identifier":
                return self._values.get(_source(node))
            case "number":
                return int(_source(node)) if _source(node).isdigit() else None
            case "array":
                return [self.value(child, depth) for child in node.named_children if child.type != "comment"]
            case "object":
                return {
                    _source(_field(pair, "key") or pair).strip("'\""): self.value(_field(pair, "value") or pair, depth)
                    for pair in node.named_children
                    if pair.type != "comment"
                }
            case "binary_expression" if _source(_field(node, "operator")) == "+":
                return _joined([self.value(_field(node, side), depth) for side in ("left", "right")])
            case "call_expression":
                return self._built_string(node, depth)
        return _KEYWORDS.get(node.type)

    def _fragment(self, node: Node, depth: int) -> Any:
        if node.type == "template_substitution":
            return self.value(next(iter(node.named_children), None), depth)
        return _unescape(_source(node)) if node.type == "escape_sequence" else _source(node)

    def _built_string(self, call: Node, depth: int) -> str | None:
        function = _field(call, "function")
        method = _source(_field(function, "property"))
        if method == "raw" and "${" not in (template := _source(_field(call, "arguments"))):
            return template[1:-1]
        if method == "join":
            parts, separator = self.value(_field(function, "object"), depth), self.value(_first_argument(call), depth)
            return _joined(parts, separator) if isinstance(parts, list) and isinstance(separator, str) else None
        return None


def _joined(parts: list[Any], separator: str = "") -> str | None:
    known = all(isinstance(part, str) for part in parts)
    return separator.join(parts) if known and sum(len(part) + len(separator) for part in parts) < _MAX_TEXT else None
