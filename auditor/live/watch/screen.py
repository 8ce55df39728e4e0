"""The live view: findings scroll by, above a line for each session that is active."""

import os
import time
from collections.abc import Sequence

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from auditor.live import notices
from auditor.live.watch.monitor import Monitor, Notice, Resolution
from auditor.live.watch.outlets import Outlet
from auditor.output import terminal
from auditor.output.text import one_line
from auditor.output.view import View
from auditor.wording import Language, phrase

_MOST_ROWS = 6

Row = tuple[str, bool, int, int, int]


class Screen(Outlet):
    """Redraws only when something has changed. Outside a terminal it prints the findings alone."""

    def __init__(self, language: Language) -> None:
        self._console = Console(highlight=False, soft_wrap=False)
        self._view = View(language, on_terminal=self._console.is_terminal)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._shown: tuple[int, list[Row]] | None = None

    def send(self, notice: Notice) -> None:
        entry = Text.from_ansi(terminal.render_findings(notice.path, [notice.finding], self._view))
        if not notice.past:
            self._console.print(Text(time.strftime("%H:%M:%S"), "dim"), end="  ")
        self._console.print(entry, soft_wrap=True)

    def resolve(self, resolution: Resolution) -> None:
        notice = resolution.notice
        words = self._say("resolved", rule=notice.finding.rule, log=_name(notice.path), line=notice.finding.line)
        self._console.print(Text.assemble((time.strftime("%H:%M:%S  "), "dim"), (words, "green"), "\n"))

    def show(self, monitors: Sequence[Monitor], logs: int) -> None:
        """Brings the status lines up to date. `logs` is how many are watched."""
        if not self._view.on_terminal:
            return
        begun = [monitor for monitor in monitors if monitor.engine.turn or monitor.working]
        status = (logs, [_row(monitor) for monitor in begun[-_MOST_ROWS:]])
        if status != self._shown:
            self._shown = status
            self._live.start()
            self._live.update(self._footer(*status), refresh=True)

    def close(self) -> None:
        self._live.stop()

    def _footer(self, logs: int, rows: list[Row]) -> Group:
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, overflow="ellipsis", max_width=max(self._console.width - 56, 12))
        for path, working, claims, supported, problems in rows:
            table.add_row(
                Text(self._say("working"), "cyan") if working else Text(self._say("idle"), "dim"),
                Text(_name(path)),
                Text(self._say("claims-backed", count=claims, supported=supported)),
                Text(self._say("open-problems", count=problems), "bold red") if problems else Text("✓", "green"),
            )
        return Group(table, Text(self._say("watching", count=logs), "dim"))

    def _say(self, name: str, **values: object) -> str:
        return phrase(f"live.{name}", **values).say(self._view.language)


def _row(monitor: Monitor) -> Row:
    claims = monitor.engine.claims
    supported = sum(claim.verdict == "supported" for claim in claims)
    return monitor.path, monitor.working, len(claims), supported, len(notices.worth_telling(monitor.engine.findings))


def _name(path: str) -> str:
    return one_line(os.path.basename(path))
