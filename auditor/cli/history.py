"""`auditor history`: what the hook said, and what the agent then did."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec
from typer import Option

from auditor.cli.options import Lang
from auditor.cli.writing import write_stdout
from auditor.live.history import Action, Notice, Reaction, histories
from auditor.live.install.settings_files import project_root
from auditor.live.state import is_within
from auditor.output.records import SCHEMA_VERSION, dumps
from auditor.output.text import one_line
from auditor.wording import Language, phrase
from auditor.wording.language import choose_language


class _Totals(NamedTuple):
    turns: int
    actions: dict[str, int]
    reactions: dict[str, int]


def history(
    everywhere: Annotated[bool, Option("--all", help="Of every project, not only this one.")] = False,
    last: Annotated[int, Option(min=0, metavar="N", help="List so many notices. The totals count all.")] = 20,
    format: Annotated[Literal["terminal", "json"], Option("--format", "-f", help="json lists all.")] = "terminal",
    lang: Lang = None,
) -> None:
    """List what the hook said in this project and what the agent then did, with totals."""
    project, turns = str(project_root()), 0
    notices: list[Notice] = []
    for session in histories():
        folders = [record.cwd for record in (session.turns, *session.notices) if record]
        if everywhere or any(is_within(folder, project) for folder in folders):
            turns += session.turns.count if session.turns else 0
            notices += session.notices
    notices.sort(key=lambda notice: notice.time)
    totals = _totals(turns, notices)
    if format == "json":
        lines = [dumps({"schema": SCHEMA_VERSION, "notices": list(map(_fields, notices)), "totals": totals._asdict()})]
    elif not (turns or notices):
        lines = [phrase("history.empty-anywhere" if everywhere else "history.empty").say(choose_language(lang))]
    else:
        language = choose_language(lang)
        lines = [line for notice in notices[max(len(notices) - last, 0) :] for line in _described(notice, language)]
        lines += _summary(totals, language)
    write_stdout((f"{line}\n" for line in lines), utf8=format == "json")


def _totals(turns: int, notices: Sequence[Notice]) -> _Totals:
    actions, reactions = Counter(one.action for one in notices), Counter(one.reaction for one in notices)
    return _Totals(
        turns,
        {name: actions[name] for name in get_args(Action)},
        {name: reactions[name] for name in get_args(Reaction)},
    )


def _fields(notice: Notice) -> dict[str, object]:
    fields: dict[str, object] = msgspec.to_builtins(notice)
    del fields["clock"]
    return fields | {"time": datetime.fromtimestamp(notice.time, UTC).isoformat(timespec="seconds")}


def _described(notice: Notice, language: Language) -> Iterator[str]:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(notice.time))
    action = phrase(f"history.{notice.action}").say(language)
    yield f"{when}  {one_line(notice.client)} {one_line(notice.session_id[:8])}  {action}"
    for point in notice.findings:
        yield "  " + one_line(f"{point.rule}: {point.message} [{point.id}]")
        if point.quote:
            yield "    " + one_line(phrase("live.said", quote=point.quote).say(language))
    if notice.reaction:
        reaction = phrase(f"history.{notice.reaction}")
        then = phrase("history.then-check" if notice.check else "history.then", reaction=reaction, check=notice.check)
        yield "  " + one_line(then.say(language))
    yield ""


def _summary(totals: _Totals, language: Language) -> Iterator[str]:
    interruptions = sum(totals.reactions.values())
    rate = f"{100 * interruptions / totals.turns:.1f}" if totals.turns else "–"
    turns = phrase("history.turns", count=totals.turns)
    yield phrase("history.interruptions", count=interruptions, turns=turns, rate=rate).say(language)
    for name, count in totals.reactions.items():
        if count:
            yield f"{count:>5}  {phrase(f'history.{name}').say(language)}"
    if told := totals.actions["told"]:
        yield phrase("history.only-told", count=told).say(language)
