"""The shape that every parser gives: commands and the operators between them, in the order written."""

from collections.abc import Sequence

HEREDOC = "__heredoc_"
SUBSTITUTION = "__substitution_"


class Command:
    """A simple command, or a compound one with a `body`. Words keep their POSIX quoting."""

    __slots__ = ("body", "end", "kind", "redirects", "start", "substitutions", "words")

    def __init__(self, start: int, end: int, kind: str = "simple", body: "Sequence[Token]" = ()) -> None:
        self.start = start
        self.end = end
        self.kind = kind
        """simple, group, subshell, condition, branch, else, loop (whose words are its variable and values), broken."""
        self.body = body
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.substitutions: Sequence[tuple[str, Sequence[Token]]] = ()
        """The text and tokens of each `$(…)`, which the words name as `${__substitution_N}`."""


Token = Command | str
"""A command, or one of `&&`, `||`, `|`, `;`, `&` and `!`."""


class Heredoc:
    """A here-document that was lifted out of a command."""

    __slots__ = ("body", "operator")

    def __init__(self, operator: str) -> None:
        self.operator = operator
        self.body = ""

    @property
    def expands(self) -> bool:
        """Whether the shell would fill in variables in its body."""
        return "$" in self.body and not any(quote in self.operator for quote in "'\"\\")

    @property
    def headline(self) -> str:
        """The first line of its body, shortened."""
        return self.body[:200].strip().partition("\n")[0]


class Script:
    """A parsed command: its source, tokens and here-documents."""

    __slots__ = ("heredocs", "source", "tokens")

    def __init__(self, source: str | bytes, tokens: Sequence[Token], heredocs: dict[str, Heredoc]) -> None:
        self.source = source
        self.tokens = tokens
        self.heredocs = heredocs

    def text(self, start: int, end: int) -> str:
        """A part of the source as it was written, without the bodies of here-documents."""
        piece = self.source[start:end]
        text = piece if isinstance(piece, str) else piece.decode(errors="replace")
        if self.heredocs and HEREDOC in text:
            for name, heredoc in self.heredocs.items():
                text = text.replace(f"<{name}", heredoc.operator).replace(f"${{{name}}}", heredoc.headline)
        return text
