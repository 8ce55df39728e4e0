"""`auditor plan`: starts, shows or verifies a plan file."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import typer

from auditor.cli.options import Lang
from auditor.cli.writing import write_stdout
from auditor.model import InputError
from auditor.plan import machine, report
from auditor.plan.document import create_plan, load_plan
from auditor.plan.outline import DEFAULT_NAME
from auditor.redact import inert
from auditor.wording import phrase
from auditor.wording.language import choose_language

_VERIFYING = "AUDITOR_VERIFYING"

PlanPath = Annotated[str, typer.Option("--plan", metavar="FILE", help="The plan.")]
Format = Annotated[Literal["terminal", "json"], typer.Option("--format", "-f", help="What to print.")]
Timeout = Annotated[
    float | None,
    typer.Option(
        min=0.001,
        max=86400,
        metavar="SECONDS",
        help="The limit for a rule that sets none. Default: 10 for a request, else 300.",
    ),
]

plan = typer.Typer(help="Start, show or verify a plan whose steps only a verifier may close.", no_args_is_help=True)


@plan.command()
def init(path: PlanPath = DEFAULT_NAME, lang: Lang = None) -> None:
    """Write an example plan, unless the file exists."""
    language = choose_language(lang)
    create_plan(path, language)
    _print([phrase("plan.created", path=path, command=_verify_command(path)).say(language)])


@plan.command()
def status(path: PlanPath = DEFAULT_NAME, format: Format = "terminal", lang: Lang = None) -> None:
    """Show the steps as the file records them. Runs nothing."""
    language = choose_language(lang)
    outline = load_plan(path).outline
    states = machine.settled(machine.in_order(outline), {})
    current = machine.current_step(outline, states)
    if format == "json":
        _print_json(report.plan_record(path, states, current, language))
        return
    verified = sum(state.status == "VERIFIED" for state in states.values())
    summary = phrase("plan.recorded", verified=verified, count=len(states), command=_verify_command(path))
    _print([*report.status_lines(states, current, language), "", summary.say(language)])


@plan.command()
def verify(
    path: PlanPath = DEFAULT_NAME, timeout: Timeout = None, format: Format = "terminal", lang: Lang = None
) -> None:
    """Run the plan's rules, and record each step's status.

    Exits with 1 unless every step holds, and with 2 if the plan is not valid.
    """
    language = choose_language(lang)
    loaded = load_plan(path)
    states = {}
    with _verifying(path):
        for state in machine.verify(path, loaded, timeout):
            states[state.step.id] = state
            if format == "terminal":
                _print(report.step_lines(state, language))
    ok = all(state.status == "VERIFIED" for state in states.values())
    if format == "json":
        current = machine.current_step(loaded.outline, states)
        _print_json(report.plan_record(path, states, current, language) | {"ok": ok})
    else:
        _print([report.overall_line(ok)])
    raise typer.Exit(0 if ok else 1)


@contextmanager
def _verifying(path: str) -> Iterator[None]:
    """Keeps a plan from verifying itself without end."""
    outer = os.environ.get(_VERIFYING, "")
    if os.path.realpath(path) in outer.split("\n"):
        raise InputError(path, "one of its commands verifies the plan itself")
    os.environ[_VERIFYING] = f"{outer}\n{os.path.realpath(path)}"
    try:
        yield
    finally:
        os.environ[_VERIFYING] = outer


def _verify_command(path: str) -> str:
    return "auditor plan verify" + ("" if path == DEFAULT_NAME else f" --plan {shlex.quote(path)}")


def _print(lines: Iterable[str]) -> None:
    write_stdout((f"{inert(line)}\n" for line in lines), utf8=True)


def _print_json(record: dict[str, Any]) -> None:
    write_stdout([json.dumps(record, indent=2, ensure_ascii=False), "\n"], utf8=True)
