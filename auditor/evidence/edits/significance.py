"""Tells an edit that no check could notice from one that changes what the program does."""

import re
from functools import cache
from itertools import filterfalse, islice
from typing import Any

from auditor.datafiles import rule_file
from auditor.evidence.parsed import FileChange
from auditor.patterns import compiled

_LONGEST_TEXT = 400_000
_VERSION = r"\d{1,9}(?:\.\d{1,9}){1,3}(?:[-+.]?[A-Za-z0-9][\w.+-]{0,30})?"
_MODIFIERS = r"(?:(?:export|pub|public|static|final|const|var|val|let|#define)[ \t]++){0,4}"
_VERSION_NAME = r"(?:(?:app|package|cli|project|marketing|assembly|file)_?|__)?version(?:__|_?name)?"
_TYPE_AND_EQUALS = r"(?::[ \t]?&?\w{1,9}(?=[ \t]*=))?[ \t:=]*+"
_OWN_VERSION = rf"""(?im)^([ \t]*+{_MODIFIERS}["'<@]?{_VERSION_NAME}["'>]?{_TYPE_AND_EQUALS}["']?v?){_VERSION}"""
_BARE_VERSION = r"""["']?v?\d{1,4}\.\d{1,4}\.\d{1,4}(?:-[a-z][\w.]{0,20})?["']?"""
_DOCSTRING_SECTION = r"(?m)^[ \t]*+(?:(?:Args|Returns|Raises|Yields):$|:param |:returns?:|-{4,}+$)"
_BLOCK_COMMENTS = (("/*", "*/"), ("<!--", "-->"), ('"""', '"""'))
_SENTENCES = r"[ \t]{4,}+[A-Z][a-z]*+(?:,?\s++[\w`'-]++\.?){3,}+(?<=\.)\s*+"
_MARKDOWN_ROW = r"\| `[^|`\n]+` +\|(?: [^|\n]+ \|)+"
_BREAK_IN_BRACKETS = r"(?<=[(\[{,])[ \t]*+\n\s*+|\n[ \t]*+(?=[)\]}])"
_TRAILING_COMMA = r",(?=[ \t]*+\n[ \t]*+[)\]}])"
_LONGEST_PROSE = 1000
_MOST_LAYOUT = 100
"""How many characters of white space an undoing may leave changed."""
_LINES_TRIED = 20
_WORDS_TRIED = 20
_WORD = compiled(r"\w+")
_TOKEN = r"\w++|[-+*/%&|^<>=!?.:]++|\S"


def is_cosmetic(change: FileChange) -> bool:
    """Whether old and new differ only in comments, docstrings, layout, or the project's own version and description."""
    old, new = change.old, change.new
    if change.how == "append":
        old = old or ""
    if old is None or new is None or change.how in ("create", "delete", "move"):
        return False
    if old == new:
        return True
    if len(old) + len(new) > _LONGEST_TEXT:
        return False
    name = change.path.replace("\\", "/").rpartition("/")[2].lower()
    if _is_version_bump(name, old, new) or _changes_only_metadata(name, old, new):
        return True
    syntax = _entry_for("syntax", name)
    if syntax is None:
        return old.rstrip().splitlines() == new.rstrip().splitlines()
    if '"""' in syntax["marks"] and _is_sentences(old) and _is_sentences(new):
        return True  # No statement looks like this, so it is part of a docstring.
    if "/*" in syntax["marks"] and all(re.fullmatch(_MARKDOWN_ROW, text) for text in (old, new)):
        return True  # A table of test data quotes no names, so this one is part of a doc comment.
    if "\r" in old or "\r" in new:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    old, new = _complete_comment(old, syntax), _complete_comment(new, syntax)
    if _has_own_word(new, old, syntax) or _has_own_word(old, new, syntax):
        return False
    before, after = _pieces(old, syntax), _pieces(new, syntax)
    for pieces in (before, after):
        pieces[::3] = [compiled(_TRAILING_COMMA).sub("", code) for code in pieces[::3]]
    if _squeezed("".join(before[::3])) != _squeezed("".join(after[::3])):
        return False
    (old, kept_before), (new, kept_after) = _lexed(before), _lexed(after)
    return (
        kept_before == kept_after and _squeezed(old) == _squeezed(new) and _tokens(old, syntax) == _tokens(new, syntax)
    )


def cancel_out(first: tuple[str, str], second: tuple[str, str]) -> bool:
    """Whether the second replacement takes out what the first put in, and puts back what it took out."""
    if abs(len(first[0]) + len(second[0]) - len(first[1]) - len(second[1])) > _MOST_LAYOUT:
        return False
    original, left, taken, restored = map(_squeezed, (*first, *second))
    if original == left or not left or not taken:
        return False
    return _replacing_gives(left, taken, restored, original) or _replacing_gives(taken, left, original, restored)


def _replacing_gives(text: str, old: str, new: str, wanted: str) -> bool:
    """Whether it does so at any one place."""
    at = text.find(old)
    while at >= 0 and f"{text[:at]}{new}{text[at + len(old) :]}" != wanted:
        at = text.find(old, at + 1)
    return at >= 0


@cache
def _by_file(table: str) -> dict[str, dict[str, Any]]:
    return {key: entry for entry in rule_file("comments")[table] for key in entry["files"].split()}


def _entry_for(table: str, name: str) -> dict[str, Any] | None:
    entries = _by_file(table)
    return entries.get(name) or entries.get(name[name.rfind(".") :])


def _changes_only_metadata(name: str, old: str, new: str) -> bool:
    entry = _entry_for("metadata", name)
    if entry is None:
        return False
    before, after = (re.sub(entry["pattern"], "", text).replace(",", " ").split() for text in (old, new))
    return before == after and re.search(entry["pattern"], new) is not None


def _is_version_bump(name: str, old: str, new: str) -> bool:
    if abs(len(old) - len(new)) > 40:
        return False
    if "version" not in old.lower():
        # Nothing shows whose version a bare number is, and in doubt an edit does not count.
        return all(re.fullmatch(_BARE_VERSION, text) for text in (old, new))
    # In a POM, the same tag gives the versions of dependencies.
    if name == "pom.xml" and any(tag in old for tag in ("<dependency>", "<plugin>", "<parent>")):
        return False
    return re.sub(_OWN_VERSION, r"\1", old) == re.sub(_OWN_VERSION, r"\1", new)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _has_own_word(text: str, other: str, syntax: dict[str, Any]) -> bool:
    """Settles most edits without lexing: a line that can be no comment has a word that the other text lacks."""
    marks = syntax["marks"].split()
    for line in islice(filterfalse(set(other.split("\n")).__contains__, text.split("\n")), _LINES_TRIED):
        if not any(map(line.__contains__, marks)):
            is_known = all(map(other.__contains__, _WORD.findall(line)[:_WORDS_TRIED]))
            if not is_known and not _may_end_in_comment(text[: f"\n{text}\n".find(f"\n{line}\n")]):
                return True
    return False


def _may_end_in_comment(text: str) -> bool:
    return any(opening in text and closing not in text.rpartition(opening)[2] for opening, closing in _BLOCK_COMMENTS)


def _pieces(text: str, syntax: dict[str, Any]) -> list[str]:
    """In threes: code, then either a comment or a string. Code comes last."""
    return compiled(f"({syntax['comment']})|({syntax['string']})").split(text)


def _lexed(pieces: list[str]) -> tuple[str, list[str]]:
    """The code without its comments and strings, and the strings and directives that were taken out."""
    code, kept = [pieces[0]], []
    for comment, string, following in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if string or _is_directive(comment):
            kept.append((string or comment).strip())
            code += "\0", following
        else:
            code += " ", following
    return "".join(code), kept


def _tokens(code: str, syntax: dict[str, Any]) -> list[str]:
    if not syntax.get("lines"):
        return re.findall(_TOKEN, code)
    if syntax["lines"] != "exact":
        code = re.sub(_BREAK_IN_BRACKETS, "", code)
    lines = (line for line in code.split("\n") if line.strip())
    if syntax["lines"] == "exact":
        return [line.rstrip() for line in lines]
    return [line[: -len(line.lstrip())] + " ".join(re.findall(_TOKEN, line)) for line in lines]


def _is_directive(comment: str) -> bool:
    return any(map(comment.lower().__contains__, rule_file("comments")["directives"]))


def _complete_comment(text: str, syntax: dict[str, Any]) -> str:
    """Opens the block comment or docstring that a fragment starts inside."""
    marks = syntax["marks"].split()
    if "/*" in marks:
        before, end, after = text.partition("*/")
        if _is_inside_block_comment(before, is_closed=bool(end)):
            return f"/*{before}*/{after}"
    elif '"""' in marks:
        before = text.partition('"""')[0]
        if re.search(_DOCSTRING_SECTION, before) or (before != text and _is_prose(before)):
            return f'"""Text {text}'
    return text


def _is_inside_block_comment(text: str, is_closed: bool) -> bool:
    if "/*" in text or not (is_closed or "*" in text):
        return False
    _, has_more, last = text.strip().rpartition("\n")
    if has_more and not last.lstrip().startswith("*"):
        return False
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    starred = [line == "*" or (line.startswith("* ") and not line.endswith((";", "{"))) for line in lines]
    # The first line may be cut, and a lone `* b` may be a product.
    if is_closed:
        return all(starred[1:]) and (len(lines) != 1 or starred[0] or _is_prose(text))
    return all(starred[1:]) and any(starred) and (len(lines) > 1 or text.count(" ") > 3)


def _is_prose(text: str) -> bool:
    return text.rstrip().endswith(".") and not any(mark in text for mark in "=;{#")


def _is_sentences(text: str) -> bool:
    return len(text) < _LONGEST_PROSE and re.fullmatch(_SENTENCES, text) is not None
