"""Writes the pages that come from the program itself: `make docs`. A test fails if one is out of date."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from auditor.checks.catalogue import RULES
from auditor.cli.app import COMMANDS, build
from auditor.cli.schema import SCHEMAS, schema_text
from auditor.verdicts.rules import rule_ids, sentence

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `make docs`. Change the program, not this page. -->"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A Markdown table."""
    names = list(header)
    lines = (" | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) for row in (names, *rows))
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join([first, "|" + "---|" * len(names), *rest])


def flags_page() -> Iterator[str]:
    """Every command's help. A flag that several commands share is described once."""
    commands = dict(pair for name in COMMANDS for pair in _leaves(name, typer.main.get_command(build(name))))
    flags = {name: [_flag(one) for one in command.params if not one.hidden] for name, command in commands.items()}
    every = [flag for own in flags.values() for flag in own if flag[0].startswith("`-")]
    shared = [flag for flag in dict.fromkeys(every) if every.count(flag) > 2]
    yield "# Commands and flags"
    yield "`auditor COMMAND --help` prints the same. [Command line](cli.md) has the exit statuses."
    for name, command in commands.items():
        yield f"## {name}"
        yield "\n\n".join(" ".join(paragraph.split()) for paragraph in command.help.split("\n\n"))
        if own := [flag for flag in flags[name] if flag not in shared]:
            yield table(("argument", "meaning"), own)
        if common := [flag[0] for flag in flags[name] if flag in shared]:
            yield f"[Shared flags](#shared-flags): {', '.join(common)}."
    yield "## Shared flags"
    yield table(("flag", "meaning"), shared)


def _leaves(name: str, parent: Any) -> Iterator[tuple[str, Any]]:
    command = parent.commands[name.split()[-1]]
    if not hasattr(command, "commands"):
        yield name, command
    for child in getattr(command, "commands", ()):
        yield from _leaves(f"{name} {child}", command)


def _flag(parameter: Any) -> tuple[str, str]:
    choices = "|".join(map(str, getattr(parameter.type, "choices", ())))
    value = "" if getattr(parameter, "is_flag", False) else parameter.metavar or choices or parameter.name.upper()
    names = ", ".join(sorted((name for name in parameter.opts + parameter.secondary_opts if name[0] == "-"), key=len))
    has_default = value and parameter.default not in (None, "")
    meaning = f"{parameter.help or ''} {f'Default: {parameter.default}.' if has_default else ''}"
    return f"`{f'{names} {value}'.strip()}`", meaning.strip()


def rules_page() -> Iterator[str]:
    """The finding rules in full, and the sentence of each verdict rule."""
    yield "# Rules"
    yield "`auditor rules ID` prints the same, also in Chinese. `[levels]` in the [config](config.md) changes a level."
    for name, rule in RULES.items():
        yield f"## {name}"
        yield f"Level: {rule.level}. {rule.doc.strip()}"
    yield "## Verdict rules"
    yield "A claim's `decided_by` names one of these. In a family, the first that fits [decides](verdicts.md#rules)."
    for _, family in groupby(rule_ids(), lambda name: name.partition(".")[0]):
        yield table(("id", "rule"), ((f"`{name}`", sentence(name).say("en")) for name in family))


def config_page() -> Iterator[str]:
    """Every key of the config's schema."""
    schema = SCHEMAS["config"]()
    yield "# Config keys"
    yield "`auditor schema config` prints these as a JSON Schema. [Config](config.md) shows how to use them."
    yield _keys(schema)
    for key, value in schema["properties"].items():
        for name, entry in schema["$defs"].items():
            if f'/{name}"' in json.dumps(value):
                yield from (f"## {key}", f"Each `[[{key}]]`: {entry['description']}", _keys(entry))


def _keys(schema: dict[str, Any]) -> str:
    rows = (
        (f"`{key}`", f"`{json.dumps(value['default'])}`" if "default" in value else "required", _meaning(value))
        for key, value in schema["properties"].items()
    )
    return table(("key", "default", "meaning"), rows)


def _meaning(value: dict[str, Any]) -> str:
    inner = value.get("items") or value.get("additionalProperties") or value
    choices = ", ".join(f"`{choice}`" for choice in inner.get("enum", ()))
    return f"{value.get('description', '')} {choices and f'Values: {choices}.'}"


def pages() -> dict[Path, str]:
    """The text of each generated file."""
    markdown = {"flags.md": flags_page, "rules.md": rules_page, "config-keys.md": config_page}
    texts = {DOCS / name: "\n\n".join([NOTICE, *parts()]) + "\n" for name, parts in markdown.items()}
    return texts | {DOCS / "schemas" / f"{name}.json": schema_text(name) + "\n" for name in SCHEMAS}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
