"""Finds the files that a Python script writes, following paths and texts through simple variables."""

import ast
import sys
import warnings
from itertools import islice, product
from typing import Literal

from auditor.evidence.parsed import FileChange

_PATH_MAKERS = frozenset({"Path", "PurePath", "str", "join", "joinpath", "abspath", "resolve", "expanduser", "dedent"})
_TEMPORARY = frozenset({"mkdtemp", "mkstemp", "mktemp", "gettempdir", "TemporaryDirectory", "NamedTemporaryFile"})
_MOST_VALUES = 50
_LONGEST_VALUE = 50_000


def python_changes(code: str, arguments: tuple[str, ...]) -> tuple[tuple[FileChange, ...], str]:
    """The changes, and the script's imports and calls without the source text that it may hold in strings."""
    finder = _WriteFinder(arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            finder.visit(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (), code
    return tuple(dict.fromkeys(finder.changes)), "\n".join(finder.outline)


def _called_name(call: ast.Call) -> str:
    function = call.func
    return (
        function.attr if isinstance(function, ast.Attribute) else function.id if isinstance(function, ast.Name) else ""
    )


def _is_collection(node: ast.expr) -> bool:
    return isinstance(node, ast.List) or (isinstance(node, ast.Call) and _called_name(node) in ("glob", "sorted"))


def _joined(parts: list[list[str]], separator: str) -> list[str]:
    values = parts[0] if parts else []
    for part in parts[1:]:
        pairs = islice(product(values, part), _MOST_VALUES)
        values = [left + separator + right for left, right in pairs if len(left) + len(right) <= _LONGEST_VALUE]
    return values


class _WriteFinder(ast.NodeVisitor):
    def __init__(self, arguments: tuple[str, ...]) -> None:
        self.changes: list[FileChange] = []
        self.outline: list[str] = []
        self._arguments = arguments
        self._values: dict[str, list[str]] = {}
        self._read: set[str] = set()
        self._replacements: list[tuple[str, str] | None] = []
        self._functions: dict[str, ast.FunctionDef] = {}

    def visit_Import(self, node: ast.Import) -> None:
        self.outline += [f"import {alias.name}" for alias in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.outline.append(f"import {node.module}")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._functions[node.name] = node

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self._bind(node.targets[0], node.value)

    def visit_withitem(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        if node.optional_vars:
            self._bind(node.optional_vars, node.context_expr)

    def visit_For(self, node: ast.For) -> None:
        target = node.target.elts[0] if isinstance(node.target, ast.Tuple) and node.target.elts else node.target
        self._bind(target, node.iter)
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        name, arguments = _called_name(node), node.args
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        module = owner.id if isinstance(owner, ast.Name) else ""
        self.outline.append(f"{module}.{name}(")
        if name == "open" and (owner is None or module in ("io", "codecs")):
            self._open(node, arguments)
        elif name == "open" and owner and module not in sys.stdlib_module_names:
            self._open(node, [owner, *arguments])
        elif name in ("write_text", "write_bytes") and owner:
            self._write(owner, "write", arguments[0] if arguments else None)
        elif name == "read_text" and owner:
            self._read.update(self._evaluate(owner))
        elif module in ("os", "shutil") and arguments:
            self._file_operation(name, arguments)
        elif name == "unlink" and owner:
            self.changes += [FileChange(path, "delete") for path in self._evaluate(owner)]
        elif name in ("replace", "sub", "subn") and len(arguments) >= 2:
            old, new = self._evaluate(arguments[0]), self._evaluate(arguments[1])
            self._replacements.append((old[0], new[0]) if len(old) == len(new) == 1 else None)
        elif name in self._functions and len(self.outline) < 2000:
            self._enter(name, arguments)

    def _enter(self, name: str, arguments: list[ast.expr]) -> None:
        """Follows a call of the script's own function, which is set aside meanwhile so that recursion ends."""
        function = self._functions.pop(name)
        self._values.update(
            {each.arg: self._evaluate(given) for each, given in zip(function.args.args, arguments, strict=False)}
        )
        for statement in function.body:
            self.visit(statement)
        self._functions[name] = function

    def _open(self, node: ast.Call, arguments: list[ast.expr]) -> None:
        modes = [*arguments[1:2], *(keyword.value for keyword in node.keywords if keyword.arg == "mode")]
        mode = "".join(self._evaluate(modes[0])) if modes else "r"
        if arguments and set(mode) & set("wax+"):
            self._write(arguments[0], "append" if "a" in mode else "write", None)
        elif arguments:
            self._read.update(self._evaluate(arguments[0]))

    def _write(self, target: ast.expr, how: Literal["write", "append"], content: ast.expr | None) -> None:
        texts = self._evaluate(content) if content else []
        pairs = [pair for pair in self._replacements if pair]
        old = new = None
        if pairs and len(pairs) == len(self._replacements):
            old, new = ("\n".join(side) for side in zip(*pairs, strict=True))
        for path in self._evaluate(target) or [""]:
            if how == "write" and (path in self._read or self._replacements):
                self.changes.append(FileChange(path, "edit", old, new))
            elif not path.startswith("/dev/"):
                self.changes.append(FileChange(path, how, new=texts[0] if len(texts) == 1 else None))
        self._replacements = []

    def _file_operation(self, name: str, arguments: list[ast.expr]) -> None:
        first, last = self._evaluate(arguments[0]), self._evaluate(arguments[-1])
        if name in ("remove", "unlink", "rmtree"):
            self.changes += [FileChange(path, "delete") for path in first]
        elif name in ("rename", "replace", "move", "copy", "copy2", "copyfile"):
            how: Literal["write", "move"] = "write" if name.startswith("copy") else "move"
            self.changes += [FileChange(path, how, source=source) for source, path in zip(first, last, strict=False)]

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self._values[target.id] = self._evaluate(value)

    def _evaluate(self, node: ast.expr | None) -> list[str]:
        """The strings that an expression may be, or that a collection holds. Empty if that cannot be told."""
        match node:
            case ast.Constant(value=str(text)):
                return [text]
            case ast.Name(id=name):
                return self._values.get(name, [])
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items) | ast.Dict(keys=items):
                firsts = [item.elts[0] if isinstance(item, ast.Tuple) and item.elts else item for item in items]
                return [value for item in firsts for value in self._evaluate(item)][:_MOST_VALUES]
            case ast.BinOp(left=left, op=ast.Add(), right=right) if _is_collection(right):
                return (self._evaluate(left) + self._evaluate(right))[:_MOST_VALUES]
            case ast.BinOp(left=left, op=ast.Div() | ast.Add() as operator, right=right):
                return _joined(
                    [self._evaluate(left), self._evaluate(right)], "/" if isinstance(operator, ast.Div) else ""
                )
            case ast.JoinedStr(values=parts):
                return _joined([self._evaluate(part) for part in parts], "")
            case ast.FormattedValue(value=inner) | ast.Attribute(value=inner, attr="name"):
                return self._evaluate(inner)
            case ast.Subscript(value=ast.Attribute(attr="argv"), slice=ast.Constant(value=int(position))):
                return list(self._arguments[position - 1 : position])
            case ast.Call():
                return self._evaluate_call(node)
        return []

    def _evaluate_call(self, node: ast.Call) -> list[str]:
        name = _called_name(node)
        owner = self._evaluate(node.func.value) if isinstance(node.func, ast.Attribute) else []
        if name in _TEMPORARY:
            return ["/tmp/mktemp"]
        if name in ("cwd", "getcwd", "home"):
            return ["~" if name == "home" else "."]
        if name in ("items", "keys"):
            return owner
        if name in _PATH_MAKERS or name in ("glob", "rglob", "sorted"):
            parts = [
                *([owner] if owner else []),
                *([["**"]] if name == "rglob" else []),
                *map(self._evaluate, node.args),
            ]
            return [] if name == "join" and owner else _joined(parts, "/")
        return []
