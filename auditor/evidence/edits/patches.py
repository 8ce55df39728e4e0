"""Reads which files a patch changes, and how: `apply_patch` envelopes and unified diffs."""

from collections.abc import Iterator
from typing import Literal

from auditor.evidence.parsed import FileChange

_How = Literal["edit", "create", "delete"]
_ENVELOPE_HEADERS: dict[str, _How] = {"*** Update File": "edit", "*** Add File": "create", "*** Delete File": "delete"}
_NO_FILE = "/dev/null"


class _Section:
    """The part of a patch that is about one file."""

    def __init__(self, path: str, how: _How = "edit") -> None:
        self.path = path
        self.how = how
        self.source = ""
        self.old: list[str] = []
        self.new: list[str] = []

    def add(self, line: str) -> None:
        mark = line[:1]
        if mark in ("-", " ", ""):
            self.old.append(line[1:])
        if mark in ("+", " ", ""):
            self.new.append(line[1:])

    def changes(self) -> Iterator[FileChange]:
        old, new = "\n".join(self.old), "\n".join(self.new)
        if self.source:
            yield FileChange(self.path, "move", source=self.source)
        if self.how == "create":
            yield FileChange(self.path, "create", new=new)
        elif self.how == "delete":
            yield FileChange(self.path, "delete", old=old or None)
        elif old != new:
            yield FileChange(self.path, "edit", old, new)
        elif not self.source:
            yield FileChange(self.path)


def read_patch(text: str) -> tuple[FileChange, ...]:
    """The changes of a patch, in its order. A file that is both moved and edited gives two. Other text gives none."""
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    sections = _envelope_sections(lines) or _diff_sections(lines)
    return tuple(change for section in sections for change in section.changes())


def _envelope_sections(lines: list[str]) -> list[_Section]:
    sections: list[_Section] = []
    current = None
    for line in lines:
        if not line.startswith("*** "):
            if current:
                current.add(line)
            continue
        header, _, path = line.partition(":")
        if header in _ENVELOPE_HEADERS:
            current = _Section(path.strip(), _ENVELOPE_HEADERS[header])
            sections.append(current)
        elif header == "*** Move to" and current:
            current.source, current.path = current.path, path.strip()
        elif header.startswith("*** End Patch"):
            current = None
    return sections


def _diff_sections(lines: list[str]) -> list[_Section]:
    sections: list[_Section] = []
    in_hunk = in_git_header = False
    for index, line in enumerate(lines):
        if line.startswith("diff --git "):
            sections.append(_Section(line.rpartition(" b/")[2].strip('"') if " b/" in line else line.split()[-1]))
            in_hunk, in_git_header = False, True
        elif _starts_file(lines, index):
            if in_git_header:
                sections.pop()
            sections.append(_file_section(line, lines[index + 1], renamed=in_git_header))
            in_hunk = in_git_header = False
        elif line.startswith("@@"):
            in_hunk, in_git_header = bool(sections), False
        elif in_hunk:
            sections[-1].add(line)
        elif in_git_header:
            _read_git_header(sections[-1], line)
    return sections


def _starts_file(lines: list[str], index: int) -> bool:
    """Agents miscount hunk lengths, so a header is known by its three lines rather than by counting."""
    return (
        lines[index].startswith("--- ")
        and index + 2 < len(lines)
        and lines[index + 1].startswith("+++ ")
        and lines[index + 2].startswith("@@")
    )


def _file_section(before: str, after: str, renamed: bool) -> _Section:
    old, new = _header_path(before, "a/"), _header_path(after, "b/")
    if new == _NO_FILE:
        return _Section(old, "delete")
    if old == _NO_FILE:
        return _Section(new, "create")
    section = _Section(new)
    # Outside git, two names mean a backup and its original (`diff -u f.orig f`), not a move.
    if renamed and old != new:
        section.source = old
    return section


def _header_path(line: str, prefix: str) -> str:
    return line[4:].partition("\t")[0].strip().strip('"').removeprefix(prefix)


def _read_git_header(section: _Section, line: str) -> None:
    if line.startswith("rename from "):
        section.source = line.removeprefix("rename from ")
    elif line.startswith("new file mode"):
        section.how = "create"
    elif line.startswith("deleted file mode"):
        section.how = "delete"
