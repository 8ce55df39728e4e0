"""One page that needs no other file and no network, and whose size is bounded however much was audited."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from heapq import nsmallest

from jinja2 import Environment, Template
from markupsafe import Markup, escape

from auditor.model import LEVELS, VERDICTS, InputError, Session
from auditor.output import changed_files, page, receipts
from auditor.output.templating import templates_in
from auditor.output.text import defuse_markup, one_line
from auditor.output.view import LogResult, Totals, View
from auditor.wording import phrase

BYTE_LIMIT = 4_000_000
MOST_SESSIONS = 500
_MOST_ERRORS = 200
_MOST_ENTRIES = 2_048
_MOST_IN_RANGE = 300
_CALLS_PER_ENTRY = 3
_TEMPLATES = os.path.join(os.path.dirname(__file__), "templates")


def render(results: Iterable[LogResult], view: View, chart: Markup | None = None) -> Iterator[str]:
    """The whole page. `chart` is trusted markup, shown above the sessions."""
    view = view._replace(verbose=True)
    totals = Totals(view)
    errors: list[InputError] = []

    def sessions() -> Iterator[Session]:
        for result in results:
            totals.add(result)
            if isinstance(result, Session):
                yield from [result] if result is not totals.range else ()
            elif len(errors) < _MOST_ERRORS:
                errors.append(result)

    ranked = nsmallest(MOST_SESSIONS, sessions(), key=lambda session: _rank(session, view))
    environment = _environment(view)
    sections = list(_sections(environment, ranked, view, opens_first=not totals.range))
    shown = ranked[: len(sections)]
    if totals.range:
        sections.insert(0, _range_section(environment, totals.range, shown, view))
        shown.append(totals.range)
    script = _asset("report.js")
    yield defuse_markup(
        environment.get_template("report.html").render(
            totals=totals,
            shown=Totals(view, *shown),
            errors=errors,
            sections=sections,
            chart=chart,
            style=_asset("report.css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _rank(session: Session, view: View) -> tuple[int, ...]:
    levels = [found.level for found in view.entries(session) if view.is_problem(found)]
    return (*(-levels.count(level) for level in LEVELS), -len(session.notes), -len(session.findings))


def _range_section(environment: Environment, reviewed: Session, sessions: list[Session], view: View) -> Markup:
    links = {session.session_id or session.path: page.session_id(session) for session in sessions}
    template = environment.get_template("range.html")
    return Markup(
        template.render(range=reviewed, entries=page.entries(reviewed, view), links=links, most=_MOST_IN_RANGE)
    )


def _sections(environment: Environment, ranked: list[Session], view: View, opens_first: bool) -> Iterator[Markup]:
    """Each session in as much detail as leaves an equal share to every later one that has a problem."""
    template = environment.get_template("session.html")
    troubled = sum(any(map(view.is_problem, session.findings)) for session in ranked)
    room = BYTE_LIMIT
    for number, session in enumerate(ranked):
        sharers = 1 if number == len(ranked) - 1 else max(troubled - number, 1) + 1
        for section in _ever_shorter(template, session, view, is_first=number == 0 and (opens_first or troubled > 0)):
            if (size := len(section.encode())) <= room // sharers:
                break
        if size > room:
            return
        room -= size
        yield Markup(section)


def _ever_shorter(template: Template, session: Session, view: View, is_first: bool) -> Iterator[str]:
    entries = page.entries(session, view)
    most = min(max(len(entries), len(session.timeline), len(session.files), len(session.requests), 1), _MOST_ENTRIES)
    while most:
        most_calls = most * _CALLS_PER_ENTRY
        turns = page.turns(session, entries[:most], most_calls, view)
        yield template.render(
            is_first=is_first,
            id=page.session_id(session),
            title=page.title(session),
            session=session,
            totals=Totals(view, session),
            most=most,
            entries=entries[:most],
            entries_left_out=len(entries[most:]),
            turns=turns,
            requests={entry.id: turn.request for turn in turns for entry in turn.problems},
            calls_left_out=len(session.timeline[:-most_calls]),
        )
        most //= 2


def _environment(view: View) -> Environment:
    environment = templates_in(_TEMPLATES)
    environment.filters.update(
        line=one_line,
        spans=_code_spans,
        basename=os.path.basename,
        shorten=page.shorten,
        worst_first=changed_files.worst_first,
    )
    environment.globals.update(
        view=view,
        say=view.say,
        page=lambda name, **values: phrase(f"page.{name}", **values).say(view.language),
        place=lambda receipt: receipts.place(receipt, view),
        file_place=lambda file, item: changed_files.place(file, item, view),
        states=(*VERDICTS, "resolved", "note"),
    )
    return environment


def _code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]{1,500}+)`", r"<code>\1</code>", str(escape(text))))


def _asset(name: str) -> Markup:
    with open(os.path.join(_TEMPLATES, name), encoding="utf-8") as file:
        return Markup(file.read())
