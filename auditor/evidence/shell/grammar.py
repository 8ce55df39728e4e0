"""Parses any bash with tree-sitter. Imported only for commands that the plain splitter gives up on."""

from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from auditor.evidence.shell.syntax import SUBSTITUTION, Command, Token

_DEEPEST = 24
_MOST_REPAIRS = 4
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", ";": ";", "&": "&", "!": "!"}
_CHAINS = frozenset({"list", "pipeline", "negated_command", "redirected_statement"})
_SIMPLE = frozenset({"command", "declaration_command", "unset_command", "variable_assignments"})
_REDIRECTS = frozenset({"file_redirect", "herestring_redirect", "heredoc_redirect"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_BLOCKS = {
    "subshell": "subshell",
    "compound_statement": "group",
    "do_group": "group",
    "else_clause": "else",
    "case_item": "branch",
    "case_statement": "branch",
    "function_definition": "branch",
    "c_style_for_statement": "branch",
}
_GUARDED = frozenset({"if_statement", "elif_clause", "while_statement"})
_STATEMENTS = {*_CHAINS, *_SIMPLE, *_BLOCKS, *_GUARDED, "for_statement", "test_command", "variable_assignment", "ERROR"}


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def parse_bash(source: bytes) -> tuple[bytes, list[Token], bool]:
    """The source that the tokens refer to, the tokens, and whether any of them is `broken`."""
    for repairs_left in reversed(range(_MOST_REPAIRS + 1)):
        root = _parser().parse(source).root_node
        reader = _TreeReader(source)
        tokens = [] if root.is_error else reader.statements(root.children, 0)
        if not reader.missed_ends or not repairs_left:
            break
        # After a pipeline of three commands, the grammar may take the next line for more arguments.
        cuts = [0, *sorted(reader.missed_ends), len(source)]
        source = b";".join(source[start:end] for start, end in pairwise(cuts))
    is_broken = root.has_error or bool(reader.missed_ends)
    if is_broken and not reader.met_error:
        tokens += ";", Command(0, len(source), "broken")
    return source, tokens, is_broken


class _TreeReader:
    """Flattens chains, because the grammar hangs a redirect on the whole list before it rather than on one command."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.met_error = False
        self.missed_ends: set[int] = set()
        """Where a command ends with its line, though the tree says that it goes on."""

    def statements(self, nodes: list[Node], depth: int) -> list[Token]:
        tokens: list[Token] = []
        pending = nodes[::-1]
        while pending:
            node = pending.pop()
            kind = node.type
            last = tokens[-1] if tokens else None
            if kind in _CHAINS:
                pending += node.children[::-1]
            elif kind in _OPERATORS:
                tokens += [";", "!"] if kind == "!" and isinstance(last, Command) else [_OPERATORS[kind]]
            elif kind in _REDIRECTS:
                if not isinstance(last, Command) or self._breaks_line(last.end, node.start_byte):
                    last = Command(node.start_byte, node.end_byte)
                    tokens += ";", last
                self._add_redirect(last, node, depth)
            elif kind in _STATEMENTS:
                if isinstance(last, Command):
                    tokens.append(";")
                tokens.append(self._statement(node, depth + 1))
        return tokens

    def _statement(self, node: Node, depth: int) -> Command:
        kind = node.type
        command = Command(node.start_byte, node.end_byte)
        if kind == "ERROR" or depth > _DEEPEST or (kind in _SIMPLE and node.has_error):
            self.met_error = True
            command.kind = "broken"
        elif kind in _BLOCKS:
            command.kind, command.body = _BLOCKS[kind], self.statements(node.children, depth)
        elif kind in _GUARDED:
            command.kind, command.body = "branch" if kind == "elif_clause" else "group", self._guarded(node, depth)
        elif kind == "for_statement":
            names = [*node.children_by_field_name("variable"), *node.children_by_field_name("value")]
            command.words = [self._word(name, command, depth) for name in names]
            command.kind, command.body = "loop", self.statements(node.children_by_field_name("body"), depth)
        elif kind == "test_command":
            command.words = ["test", self._word(node, command, depth)]
        else:
            self._add_parts(command, node.children if kind in _SIMPLE else [node], depth)
        return command

    def _guarded(self, node: Node, depth: int) -> list[Token]:
        children = node.children
        split = next((at for at, child in enumerate(children) if child.type in ("then", "do_group")), len(children))
        start, end = node.start_byte, node.end_byte
        otherwise = next((at for at, child in enumerate(children) if child.type == "else_clause"), len(children))
        return [
            Command(start, end, "condition", self.statements(children[:split], depth)),
            ";",
            Command(start, end, "branch", self.statements(children[split:otherwise], depth)),
            ";",
            *self.statements(children[otherwise:], depth),
        ]

    def _add_parts(self, command: Command, parts: list[Node], depth: int) -> None:
        self._note_line_ends(parts)
        for part in parts:
            if part.type in _REDIRECTS:
                self._add_redirect(command, part, depth)
            elif part.type == "subshell":
                # `time (…)`
                command.kind, command.body = "subshell", self.statements(part.children, depth)
            else:
                command.words.append(self._word(part, command, depth))

    def _add_redirect(self, command: Command, node: Node, depth: int) -> None:
        command.end = max(command.end, node.end_byte)
        self._note_line_ends(node.children)
        words = [child for child in node.named_children if child.type != "file_descriptor"]
        if words and node.type != "heredoc_redirect":
            operator = self._text(node.start_byte, words[0].start_byte).strip()
            command.redirects.append((operator, self._word(words[0], command, depth)))
            command.words += [self._word(word, command, depth) for word in words[1:]]

    def _note_line_ends(self, parts: list[Node]) -> None:
        if parts and self._source.find(b"\n", parts[0].start_byte, parts[-1].end_byte) >= 0:
            for one, other in pairwise(part for part in parts if part.type != "comment"):
                # A word such as `\ls` may have the line break as its own first character.
                if self._breaks_line(one.end_byte, other.start_byte + 1):
                    self.missed_ends.add(one.end_byte)

    def _breaks_line(self, start: int, end: int) -> bool:
        return b"\n" in self._source[start:end].replace(b"\\\n", b"").replace(b"\\\r\n", b"")

    def _word(self, node: Node, command: Command, depth: int) -> str:
        """A word as written, with a variable standing for each substitution in it."""
        at, end = node.start_byte, node.end_byte
        text = self._text(at, end)
        if "(" not in text and "`" not in text:
            return text
        pieces: list[str] = []
        found, pending = list(command.substitutions), [node]
        while pending:
            part = pending.pop()
            if part.type not in _SUBSTITUTIONS:
                pending += part.children[::-1]
                continue
            # Inside quotes, the grammar counts the spaces before a substitution as part of it.
            written = self._text(part.start_byte, part.end_byte)
            lead = written[: len(written) - len(written.lstrip())]
            pieces += self._text(at, part.start_byte), lead, f"${{{SUBSTITUTION}{len(found)}}}"
            found.append((written.lstrip(), self.statements(part.children, depth)))
            at = part.end_byte
        command.substitutions = found
        return "".join([*pieces, self._text(at, end)])

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")
