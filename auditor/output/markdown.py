"""Markdown for a pull request's comment or a job's summary. Log text appears only as code."""

import re
from collections.abc import Iterable, Iterator
from heapq import nsmallest

from auditor.model import ChangedFile, Finding, InputError, Session
from auditor.output import changed_files, receipts
from auditor.output.text import defuse, one_line
from auditor.output.view import LogResult, Totals, View, claims_besides, ranked_notes, severity

# GitHub takes 65,536 characters in a comment. The rest is for the heading, and for whoever posts it.
BYTE_LIMIT = 60_000
_MOST_BLOCKS = 1_000
_UNREADABLE, _SESSION_NOTE, _CLAIM = -1, 1.5, 3
_TABLE_BYTES = BYTE_LIMIT // 3
_FILE_ICONS = {"failed": "❌", "unverified": "⚠️", "no-transcript": "❔", "static": "🔸", "run": "🔹", "tested": "✅"}
_ICONS = {"error": "❌", "warning": "⚠️", "note": "ℹ️"}
# Backslashes would not stop GitHub from making mentions, links and emoji of these.
_LIVELY = re.compile(r"[@#<>&\[\]*_~\\|$`]|://|www\.|:[\w+-]|GH-\d", re.IGNORECASE)


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """The report, cut to `BYTE_LIMIT` by leaving out what matters least. It opens with the verdict and the files."""
    totals = Totals(view)
    total = 0
    files: tuple[ChangedFile, ...] = ()

    def ranked_blocks() -> Iterator[tuple[float, str]]:
        nonlocal total, files
        for result in results:
            totals.add(result)
            files = result.files if isinstance(result, Session) else files
            for block in _blocks(result, view):
                total += 1
                yield block

    blocks = nsmallest(_MOST_BLOCKS, ranked_blocks(), key=lambda ranked: ranked[0])
    table = defuse(_table(totals.range.files if totals.range else files if totals.logs == 1 else (), view))
    kept, room = [], BYTE_LIMIT - len(table.encode())
    for _, block in blocks:
        block = defuse(block) + "\n\n"
        if (room := room - len(block.encode())) < 0:
            break
        kept.append(block)
    yield f"## {view.say('title')}{view.say('colon')}{totals.headline()}\n\n{totals.summary()}\n\n"
    yield table
    yield from kept
    if total > len(kept):
        yield view.say("left-out", count=total - len(kept)) + "\n"


def _table(files: Iterable[ChangedFile], view: View) -> str:
    """The changed files of a range, or of the only session, worst first."""
    ranked = changed_files.worst_first(files)
    if not ranked:
        return ""
    header = " | ".join(view.say_of_range(name) for name in ("file", "status", "edit", "check"))
    lines, room = [f"| {header} |", "|---|---|---|---|"], _TABLE_BYTES
    for index, file in enumerate(ranked):
        row = _row(file, view)
        if (room := room - len(row.encode())) < 0:
            rest = ranked[index:]
            lines += ["", view.say_of_range("more-files", count=len(rest), shares=view.file_shares(rest))]
            break
        lines.append(row)
    return "\n".join(lines) + "\n\n"


def _row(file: ChangedFile, view: View) -> str:
    def cell(*texts: str) -> str:
        # In a table a pipe ends the cell, even within code. A backslash before it would undo its escape.
        return " ".join(re.sub(r"(\\?)\|", lambda m: f"{m[1] and m[1] + ' '}\\|", _code(one)) for one in texts if one)

    edit, check = (changed_files.place(file, item, view) for item in (file.edit, file.check))
    icon = "❔" if file.unsure else _FILE_ICONS.get(file.status, "")
    status = f"{icon} {changed_files.status_words(file, view)}".lstrip()
    return f"| {cell(file.path)} | {status} | {cell(edit)} | {cell(check, changed_files.command(file))} |"


def _blocks(result: LogResult, view: View) -> Iterator[tuple[float, str]]:
    """Each with its rank: the worst come first, and are the last to be left out."""
    log = _code(result.path)
    if isinstance(result, InputError):
        yield _UNREADABLE, f"{_ICONS['error']} {log}{view.say('colon')}{_prose(result.message)}"
        return
    findings = view.entries(result)
    for finding in findings:
        yield severity(finding), _finding(finding, result, view)
    for level, note in ranked_notes(result):
        rank = _UNREADABLE if level == "error" else _SESSION_NOTE
        yield rank, f"{_ICONS[level]} {log}{view.say('colon')}{_prose(note.say(view.language))}"
    for claim in claims_besides(findings, result) if view.verbose else ():
        heading = f"**{view.say(claim.verdict)}**{view.say('colon')}{_prose(claim.reason.say(view.language))} · {log}"
        yield _CLAIM, f"{heading}\n\n{_fence(receipts.plain(receipts.of_claim(claim, view), view))}"


def _finding(finding: Finding, session: Session, view: View) -> str:
    in_log = [f"{finding.path or session.path}:{finding.line}"] if finding.line else []
    places = [*(f"{one.path}:{one.line}" for one in finding.sources[:1]), *in_log] or [session.path]
    where = " · ".join(map(_code, places))
    rows = receipts.plain(receipts.of_finding(finding, view), view)
    return (
        f"### {_ICONS[finding.level]} {_prose(receipts.message(finding, view))}\n\n"
        f"{view.say(finding.level)} · {_code(finding.rule)} · {where} · id {_code(finding.id)}"
    ) + (f"\n\n{_fence(rows)}" if rows else "")


def _prose(text: str) -> str:
    """A sentence of ours with log text in it. Its code spans stay, and any word that could be markup becomes one."""

    def quieten(piece: re.Match[str]) -> str:
        if piece[1]:
            return _code(piece[1])
        return _code(piece[0]) if _LIVELY.search(piece[0]) else piece[0]

    # Two spans never touch, or their backticks would merge.
    return re.sub(r"(?<![!-_a-~`])`([^`]{1,500}+)`(?=[^!-~]|$|[.,;:)]+(?: |$))|[!-~]++", quieten, one_line(text))


def _code(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _fence(text: str) -> str:
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}text\n{text}\n{ticks}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
