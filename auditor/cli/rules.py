"""`auditor rules`."""

import json
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from typer import Argument

from auditor.checks.catalogue import RULES
from auditor.cli import options
from auditor.datafiles import rule_file, rule_names
from auditor.model import InputError
from auditor.output.text import first_paragraph
from auditor.output.view import View
from auditor.redact import inert
from auditor.verdicts.rules import rule_ids, sentence
from auditor.wording import phrase
from auditor.wording.language import choose_language


class DataRule(NamedTuple):
    file: str
    fields: dict[str, Any]


def rules(
    name: Annotated[str, Argument(metavar="[ID]", help="A rule's id, or a part of one.", show_default=False)] = "",
    language: options.Lang = None,
) -> None:
    """List the rules, or explain one."""
    view, data = View(choose_language(language)), data_rules()
    # In a pipe each rule keeps to one line, for grep.
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1_000)
    with console.capture() as capture:
        if name in RULES:
            console.print(Text.assemble((name, "bold"), f" ({view.say(RULES[name].level)})\n"))
            console.print(_documentation(name, view), soft_wrap=True)
        elif name in rule_ids():
            console.print(Text.assemble((name, "bold"), f"\n\n{sentence(name).say(view.language)}"), soft_wrap=True)
        elif name in data:
            _explain(console, view, name, data[name])
        else:
            _list(console, view, name, data)
    print("\n".join(line.rstrip() for line in capture.get().rstrip().splitlines()))


def data_rules() -> dict[str, DataRule]:
    """Every entry of rules/ that has an id."""
    return {
        entry["id"]: DataRule(f"rules/{name}.toml", entry)
        for name in rule_names()
        for entries in rule_file(name).values()
        if isinstance(entries, list)
        for entry in entries
        if isinstance(entry, dict) and "id" in entry
    }


def _documentation(id_: str, view: View) -> str:
    return RULES[id_].doc.strip() if view.language == "en" else phrase(f"rules.{id_}").say(view.language)


def _list(console: Console, view: View, part: str, data: dict[str, DataRule]) -> None:
    findings = [
        (id_, view.say(rule.level), first_paragraph(_documentation(id_, view)))
        for id_, rule in RULES.items()
        if part in id_
    ]
    others = sorted((id_, rule.fields.get("about", "")) for id_, rule in data.items() if part in id_)
    verdicts = [(id_, sentence(id_).say(view.language)) for id_ in rule_ids() if part in id_]
    if not findings and not verdicts and not others:
        nearest = "".join(
            f"; did you mean `{id_}`?" for id_ in get_close_matches(part, [*RULES, *rule_ids(), *data], n=1)
        )
        raise InputError(part, f"no such rule{nearest}")
    for family, rows in groupby(others, lambda row: row[0].split(".")[0]):
        _section(console, family, rows)
    _section(console, phrase("explain.verdict-rules").say(view.language), verdicts)
    # Last, so that they are on the screen after a long list.
    if findings:
        _section(console, view.say("rules-findings"), findings)
    console.print(view.say("rules-hint"), style="dim")


def _explain(console: Console, view: View, id_: str, rule: DataRule) -> None:
    console.print(Text.assemble((id_, "bold"), f" ({rule.file})\n{rule.fields.get('about', '')}\n"))
    settings = [(key, _shown(value)) for key, value in rule.fields.items() if key not in ("id", "about", "hit", "miss")]
    _section(console, "", settings)
    for key in ("hit", "miss"):
        _section(console, view.say(f"rules-{key}"), [("-", _shown(example)) for example in rule.fields.get(key, ())])


def _shown(value: object) -> str:
    return inert(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).strip()


def _section(console: Console, title: str, rows: Iterable[tuple[str, ...]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(cell, overflow="fold") for cell in row))
    if table.row_count:
        if title:
            console.print(title, style="bold")
        console.print(Padding.indent(table, 2), "")
