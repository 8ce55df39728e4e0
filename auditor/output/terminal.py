"""The report for a terminal: each problem with its receipts, then one line of totals."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from auditor.model import ChangedFile, Claim, Finding, InputError, Session
from auditor.output import changed_files, receipts
from auditor.output.receipts import Receipt
from auditor.output.text import defuse, one_line
from auditor.output.view import LogResult, Totals, View, claims_besides

# A longer path is shown once, as a heading, and not on every line.
_SHORT_PATH = 24
_OUTPUT_LINES = 4
_NARROWEST_COLUMN = 30
_FILES_SHOWN = 25
_DIFFERS = "*"
_FILE_STYLES = {"failed": "bold red", "unverified": "bold yellow", "tested": "green", "not-code": "dim"}
_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold blue", "supported": "green"}


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """Each log's problems as soon as it is audited, then the table of a range's files, then the totals."""
    painter = _Painter(view)
    totals = Totals(view)
    waivers: dict[str, str] = {}
    only_log = ""
    for result in results:
        totals.add(result)
        if isinstance(result, InputError):
            continue
        waivers |= receipts.waiver_lines(result, view)
        if totals.range and result is not totals.range and not view.entries(result) and not view.verbose:
            yield painter.paint(painter.notes(result, changed_files.short_name(result.path)))
        elif result is not totals.range:
            lines = [
                *painter.session(result),
                *painter.files(result.files if view.verbose and not totals.range else ()),
            ]
            only_log = result.path if totals.logs == 1 and not lines and not totals.range else ""
            yield painter.paint(lines)
    if totals.range:
        yield painter.paint([*painter.session(totals.range), *painter.files(totals.range.files)])
    if waivers:
        yield painter.paint(
            [Text(view.say("how-to-waive"), "dim"), *(Text(f"  {w}") for w in waivers.values()), Text()]
        )
    if only_log:
        yield painter.paint([Text(one_line(only_log), "dim")])
    yield painter.paint([Text(totals.summary(), "bold green" if totals.is_clean else "bold")])


def render_findings(path: str, findings: Iterable[Finding], view: View) -> str:
    """Some findings of one log, without totals."""
    painter = _Painter(view)
    return painter.paint(painter.session(Session(path, "", {}, (), tuple(findings))))


class _Painter:
    def __init__(self, view: View) -> None:
        self.view = view
        self.console = Console(force_terminal=view.on_terminal, soft_wrap=True, highlight=False)

    def paint(self, lines: Iterable[Text]) -> str:
        with self.console.capture() as capture:
            for line in lines:
                self.console.print(line)
        return defuse(capture.get())

    def session(self, session: Session) -> Iterator[Text]:
        findings = self.view.entries(session)
        entries: list[Finding | Claim] = [*findings]
        if self.view.verbose:
            entries += claims_besides(findings, session)
            entries.sort(key=lambda entry: entry.line)
        path = one_line(session.path)
        is_range = session.commits is not None
        name = path if cell_len(path) <= _SHORT_PATH and path != "-" and not is_range else ""
        if not name and (entries or session.notes):
            yield from (Text(path, "bold underline"), Text())
        for entry in entries:
            yield from self._finding(entry, name) if isinstance(entry, Finding) else self._claim(entry, name)
            yield Text()
        yield from self.notes(session, name)

    def notes(self, session: Session, name: str) -> Iterator[Text]:
        for note in session.notes:
            text = one_line(note.say(self.view.language))
            yield from self._heading("note", "", f"{one_line(name)}: {text}" if name else text, style="")
        if session.notes:
            yield Text()

    def files(self, files: Iterable[ChangedFile]) -> Iterator[Text]:
        """The table of changed files. Unless verbose, those that are not code or beyond a screen are only counted."""
        view, ranked = self.view, changed_files.worst_first(files)
        shown = [file for file in ranked if view.verbose or file.status != "not-code" or file.differs]
        shown = shown if view.verbose else shown[:_FILES_SHOWN]
        if not shown:
            return
        header = [Text(view.say_of_range(name), "dim") for name in ("file", "status", "edit", "check")]
        rows = [header, *map(self._file, shown)]
        widths = [max(row[column].cell_len for row in rows) for column in range(len(header) - 1)]
        for *cells, check in rows:
            padded = (cell + " " * (width - cell.cell_len + 2) for cell, width in zip(cells, widths, strict=True))
            line = Text.assemble(*padded, check)
            line.rstrip()
            if view.on_terminal and sum(widths) + _NARROWEST_COLUMN < self.console.width:
                line.truncate(self.console.width, overflow="ellipsis")
            yield line
        if len(shown) < len(ranked):
            rest = [file for file in ranked if file not in shown]
            yield Text(view.say_of_range("more-files", count=len(rest), shares=view.file_shares(rest)), "dim")
        if any(file.differs for file in shown):
            yield Text(f"{_DIFFERS} {view.say_of_range('differs')}", "dim")
        yield Text()

    def _file(self, file: ChangedFile) -> list[Text]:
        edit, check = (changed_files.place(file, item, self.view) for item in (file.edit, file.check))
        return [
            Text(one_line(file.path)),
            Text.assemble((self.view.file_status(file), _FILE_STYLES.get(file.status, "")), _DIFFERS * file.differs),
            Text.assemble((edit, "dim")),
            Text.assemble((check, "dim"), "  ", changed_files.command(file)),
        ]

    def _finding(self, finding: Finding, name: str) -> Iterator[Text]:
        yield from self._heading(finding.level, finding.rule, receipts.message(finding, self.view), style="bold")
        yield from self._receipts([*receipts.of_finding(finding, self.view), Receipt("id", finding.id)], name)

    def _claim(self, claim: Claim, name: str) -> Iterator[Text]:
        kind = self.view.say(f"kind-{claim.kind}")
        yield from self._heading(claim.verdict, kind, one_line(claim.reason.say(self.view.language)), style="")
        yield from self._receipts(receipts.of_claim(claim, self.view), name)

    def _heading(self, word: str, tag: str, text: str, style: str) -> Iterable[Text]:
        label = self.view.say(word) + (f"[{tag}]" if tag else "")
        first, *rest = self._wrap(
            Text.assemble((label, _STYLES.get(word, "dim")), self.view.say("colon"), (text, style)), 2
        )
        return [first, *(Text("  ") + line for line in rest)]

    def _receipts(self, items: list[Receipt], name: str) -> Iterator[Text]:
        places = [receipts.place(item, self.view, name) for item in items]
        width = max(map(cell_len, places))
        for item, place in zip(items, places, strict=True):
            lead = Text.assemble("  ", (_pad(self.view.say(item.role), 4), "cyan"), "  ")
            if place:
                lead.append(_pad(place, width) + "  ", "dim")
            yield from self._beside(lead, self._body(item))

    def _body(self, item: Receipt) -> list[Text]:
        first, *output = receipts.body(item, self.view)
        if len(output) > _OUTPUT_LINES and not self.view.verbose:
            output[_OUTPUT_LINES - 2 : -1] = ["…"]
        return [Text(first), *(Text(line, "red" if item.outcome == "failed" else "dim") for line in output)]

    def _beside(self, lead: Text, body: list[Text]) -> Iterator[Text]:
        """The body in a column after its lead, or under it if the terminal is too narrow."""
        if self.view.on_terminal and self.console.width - lead.cell_len < _NARROWEST_COLUMN:
            yield from self._wrap(lead, 0)
            lead = Text("    ")
        for line in (piece for text in body for piece in self._wrap(text, lead.cell_len)):
            row = lead + line
            row.rstrip()
            yield row
            lead = Text(" " * lead.cell_len)

    def _wrap(self, text: Text, indent: int) -> Iterable[Text]:
        return text.wrap(self.console, max(self.console.width - indent, 10)) if self.view.on_terminal else [text]


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
