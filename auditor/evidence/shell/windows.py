"""Splits PowerShell and cmd commands into the same tokens as bash, so that one walk serves all three."""

import re

from auditor.evidence.shell.syntax import Command, Token
from auditor.evidence.shell.words import quote

_SHARED = r"|(?P<redirect>[\d*]?>(?:>|&)?|<)|(?P<operator>&&|\|\||[|&\n])"
_POWERSHELL = (
    r"(?P<method>(?i:\[(?:System\.)?IO\.File\]::(?P<verb>Write|Append)All\w++)\((?P<path>[^,()\n]{1,300}+),)"
    r"|(?P<skip>`\r?\n|<#.*?(?:#>|\Z)|#[^\n]*+|;)" + _SHARED + r"|(?P<open>[$@]?\(|\{)|(?P<close>[)}])"
    r"""|(?P<word>@'\r?\n.*?(?:\n'@|\Z)|@"\r?\n.*?(?:\n"@|\Z)"""
    r"""|(?:[^\s'"`|&;<>(){}]++|'[^']*+'?|"(?:[^"`]++|`.)*+"?|`[^\r\n])++)"""
)
_CMD = (
    r"(?P<skip>\^\r?\n|(?<![^\n])(?i:@?rem\b|::)[^\n]*+)" + _SHARED + r"|(?P<open>\()|(?P<close>\))"
    r'|(?P<word>(?:[^\s"|&<>()]++|"[^"]*+"?)++)'
)
_CONTROL = {"if", "elseif", "else", "foreach", "for", "while", "do", "switch", "catch", "function"}
_CONTROL |= {"foreach-object", "%", "where-object", "?"}
_OPERAND = r"(?:\.[A-Za-z]++)++(?:\[.*+)?|[\d.,+*]{2,}+(?:\$.*+)?|[\d+\]]"  # `.Count`, `1..5`
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_DEEPEST = 24


def parse_windows(source: str, dialect: str) -> list[Token]:
    """The tokens of a `powershell` or `cmd` command, in the form that bash's have."""
    splitter = _Splitter(dialect == "cmd")
    for found in re.finditer(_CMD if dialect == "cmd" else _POWERSHELL, source, re.S):
        splitter.take(found)
        if len(splitter.outer) > _DEEPEST:
            break
    return [Command(0, len(source), "broken")] if splitter.outer else splitter.tokens


class _Splitter:
    def __init__(self, is_cmd: bool) -> None:
        self.tokens: list[Token] = []
        self.outer: list[tuple[list[Token], Command | None, str]] = []
        self._is_cmd = is_cmd
        self._command: Command | None = None
        self._redirect = ""
        self._control = ""
        """The kind of the block that a keyword has announced."""
        self._calls_next = False
        """After PowerShell's `&`, a variable or a string names a program."""

    def take(self, found: re.Match[str]) -> None:
        text, kind = found[0], found.lastgroup
        if kind == "word":
            self._add_word(found)
        elif kind == "redirect":
            self._redirect = text.replace("*", "&")
        elif kind == "method":
            self._open_file_method(found)
        elif kind == "open":
            self.outer.append((self.tokens, self._command, self._control or text))
            self.tokens, self._command, self._control, self._calls_next = [], None, "", False
        elif kind == "close" and self.outer:
            self._close(found)
        elif text == ";" or (kind == "operator" and (self._command or text != "&" or self._is_cmd)):
            if self.tokens and isinstance(self.tokens[-1], Command):
                self.tokens.append(";" if text in ("\n", "&") else text)
            self._command, self._control = None, ""
        elif text == "&":
            self._calls_next = True

    def _add_word(self, found: re.Match[str]) -> None:
        text, command = found[0], self._command
        if command is None:
            if text.lower() in _CONTROL or text.lower() in ("try", "finally"):
                self._control = "else" if text.lower() == "else" else "branch" if text.lower() in _CONTROL else ""
                return
            command = self._command = Command(found.start(), found.end())
            if self.tokens and isinstance(self.tokens[-1], Command):
                self.tokens.append(";")
            self.tokens.append(command)
            if self._control:
                command.kind = "group"  # the words of a condition, such as `exist x`, run nothing
        command.end = found.end()
        word = _from_cmd(text) if self._is_cmd else _from_powershell(text)
        if self._redirect:
            command.redirects.append((self._redirect, "/dev/null" if text.lower() in ("$null", "nul") else word))
            self._redirect = ""
        elif command.words or self._is_cmd or self._calls_next:
            _extend(command, word)
            self._calls_next = False
        else:
            command.words += _opening(text, word)

    def _open_file_method(self, found: re.Match[str]) -> None:
        """`[IO.File]::WriteAllText(PATH, …` is read as the cmdlet that does the same."""
        command = Command(found.start(), found.end())
        cmdlet = "add-content" if found["verb"].lower() == "append" else "set-content"
        command.words = [cmdlet, _from_powershell(found["path"].strip())]
        self.tokens += ";", command
        self.outer.append((self.tokens, command, "("))
        self.tokens, self._command = [], None

    def _close(self, found: re.Match[str]) -> None:
        body = self.tokens
        self.tokens, self._command, opener = self.outer.pop()
        self._control = opener if opener in ("branch", "else") else ""
        if self._command is not None and self._command.kind == "simple":
            self._command.substitutions = [*self._command.substitutions, ("", body)]
            is_value = len(self._command.words) == 1 and self._command.words[0].endswith("=")
            self._command.words.append("out-null" if is_value else "''")
            self._command.end = found.end()
            return
        if self.tokens and isinstance(self.tokens[-1], Command):
            self.tokens.append(";")
        start = next((token.start for token in body if isinstance(token, Command)), found.start())
        self.tokens.append(Command(start, found.end(), self._control or "group", body))
        self._command = None


def _opening(text: str, word: str) -> list[str]:
    """A statement that starts with a value prints it, unless it turns out to assign to it."""
    if assignment := re.match(r"\$(?:env:)?(\w++)=", text, re.I):
        value = text[assignment.end() :]
        is_command = value[:1].isalpha()
        return [f"{assignment[1]}=", value] if is_command else [f"{assignment[1]}={_from_powershell(value)}"]
    is_string = text[0] in "'\"" and not re.search(r"(?i)\.(exe|ps1|cmd|bat).$", text)
    if is_string or text.startswith(("$", "@", "[", ",", "-")) or re.fullmatch(_OPERAND, text):
        return ["write-output", word]
    return [word]


def _extend(command: Command, word: str) -> None:
    words = command.words
    if word == "=" and len(words) == 2 and (variable := re.fullmatch(r'"\$\{(\w+)\}"', words[1])):
        words[:] = [f"{variable[1]}="]
    elif len(words) == 1 and words[0].endswith("=") and word[0] in "'\"0123456789":
        words[0] += word
    else:
        words.append(word)


def _from_cmd(text: str) -> str:
    return _with_variables(text.removeprefix("@").replace('"', ""), r"%(\w++)%")


def _from_powershell(text: str) -> str:
    if text.startswith(("@'", '@"')):
        return quote(text[2:-2].strip("\r\n") + "\n")
    pieces = re.findall(r"""'(?:[^']++|'')*+'?|"(?:[^"`]++|`.|"")*+"?|[^'"]++""", text, re.S)
    return "".join(_from_powershell_piece(piece) for piece in pieces)


def _from_powershell_piece(piece: str) -> str:
    if piece[0] == "'":
        return "'" + piece[1:-1].replace("''", "'\\''") + "'"
    text = piece[1:-1].replace('""', '"') if piece[0] == '"' else piece
    text = re.sub(r"`(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
    return _with_variables(text, r"\$(?i:env:)?(\w++)", always_quote=piece[0] == '"')


def _with_variables(text: str, variable: str, always_quote: bool = False) -> str:
    parts = re.split(variable, text)
    word = "".join(f'"${{{part}}}"' if at % 2 else quote(part) for at, part in enumerate(parts) if part)
    return word if word and not (always_quote and word[0] not in "'\"") else f"'{word}'"
