"""`auditor install` and `auditor uninstall`: add the hook to a client's settings, or remove it."""

import difflib
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from auditor.cli.options import Lang
from auditor.live.clients import CLAUDE, CLIENTS, COPILOT, Client
from auditor.live.hook.options import DEFAULT_PLAN_CAP, HookOptions
from auditor.live.install import entries, settings_files
from auditor.live.install.installed import find_installed
from auditor.live.install.settings_files import Scope, SettingsFile, place_of, project_root
from auditor.model import InputError
from auditor.redact import clean, inert
from auditor.wording import Language, phrase
from auditor.wording.language import choose_language

ClientName = Annotated[
    Literal["claude", "codex", "gemini", "qwen", "copilot", "opencode"], typer.Argument(metavar="|".join(CLIENTS))
]
ForProject = Annotated[bool, typer.Option("--project", help="For you alone, in this project. The default.")]
ForUser = Annotated[bool, typer.Option("--user", help="Your own settings, for every project.")]
ForTeam = Annotated[bool, typer.Option("--shared", help="The project's committed settings, for the whole team.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change and write nothing.")]
Mode = Annotated[
    Literal["block", "notify"], typer.Option(help="block sends the agent back; notify tells only the person.")
]
BlockOn = Annotated[Literal["error", "warning"], typer.Option(help="The lowest level that sends the agent back.")]
At = Annotated[
    list[str] | None,
    typer.Option(
        metavar="stop|commit|both",
        help="Check each turn as it stops (the default), or a commit, push or pull request before it is made.",
    ),
]
NoEffects = Annotated[bool, typer.Option("--no-effects", help="Do not ask git which files each command changed.")]
Judge = Annotated[str, typer.Option(metavar="SPEC", help="Also have a model read each closing report, as for `audit`.")]
Inject = Annotated[bool, typer.Option("--inject", help="Also deliver the notices of `auditor watch --inject`.")]
Plan = Annotated[bool, typer.Option("--plan", help="Send the agent back while steps of its plan are open.")]
PlanCap = Annotated[int, typer.Option(min=0, max=100, metavar="N", help="How often --plan may do so for one prompt.")]


def install(
    client: ClientName,
    project: ForProject = False,
    user: ForUser = False,
    shared: ForTeam = False,
    mode: Mode = "block",
    block_on: BlockOn = "warning",
    at: At = None,
    no_effects: NoEffects = False,
    judge: Judge = "",
    inject: Inject = False,
    plan: Plan = False,
    plan_cap: PlanCap = DEFAULT_PLAN_CAP,
    dry_run: DryRun = False,
    lang: Lang = None,
) -> None:
    """Add the hook to an agent's settings: by default for you alone, in this project."""
    if plan_cap != DEFAULT_PLAN_CAP and not plan:
        raise typer.BadParameter("it needs --plan", param_hint="--plan-cap")
    moments = _moments(at or ["stop"])
    if "stop" not in moments and (plan or judge):
        raise typer.BadParameter("it needs --at stop or --at both", param_hint="--plan" if plan else "--judge")
    if judge and shared:
        raise typer.BadParameter("only your own entry may turn a judge on; leave out --shared", param_hint="--judge")
    judge = judge and _pinned_judge(judge)
    setup = _Setup(CLIENTS[client], _scope(project, user, shared), choose_language(lang))
    personal_file_in_project = setup.client == CLAUDE and setup.scope == "project"
    if personal_file_in_project and settings_files.is_tracked(setup.file.path, setup.project):
        raise InputError(
            str(setup.file.path), "git tracks this file, so it cannot hold a local path; use --shared or --user"
        )
    program = entries.PORTABLE_PROGRAM if shared else entries.this_program()
    # Copilot CLI runs Claude Code's entries beside its own.
    source = client if setup.client == COPILOT else ""
    options = HookOptions(
        mode, plan, plan_cap, setup.only_in, block_on, judge, "commit" in moments, not no_effects, source
    )
    setup.set_entries(entries.wanted_entries(setup.client, program, options, inject=inject, at_stop="stop" in moments))
    setup.finish(dry_run, changed="installed", unchanged="already-installed")
    if dry_run:
        return
    if personal_file_in_project and (ignore_file := settings_files.keep_out_of_git(setup.file.path, setup.project)):
        setup.say("kept-out-of-git", path=ignore_file)
    setup.say(f"next-{client}")
    for wanted, step in ((shared, "next-shared"), (inject, "next-inject"), (judge, "next-judge")):
        if wanted:
            setup.say(step)


def uninstall(
    client: ClientName,
    project: ForProject = False,
    user: ForUser = False,
    shared: ForTeam = False,
    dry_run: DryRun = False,
    lang: Lang = None,
) -> None:
    """Take the hook out of an agent's settings, and leave everything else."""
    setup = _Setup(CLIENTS[client], _scope(project, user, shared), choose_language(lang))
    setup.set_entries([])
    setup.finish(dry_run, changed="uninstalled", unchanged="not-installed")
    others, _ = find_installed(setup.client, setup.project)
    for scope, path in dict.fromkeys((hook.scope, hook.path) for hook in others if hook.scope != setup.scope):
        flag = "" if scope == "project" else f" --{scope}"
        setup.say("still-installed", path=path, command=f"auditor uninstall {client}{flag}")


def _moments(values: list[str]) -> set[str]:
    moments = {moment for value in values for moment in value.replace("both", "stop,commit").split(",")}
    if unknown := moments - {"stop", "commit"}:
        raise typer.BadParameter(f"{min(unknown)!r} is not stop, commit or both", param_hint="--at")
    return moments


def _pinned_judge(spec: str) -> str:
    """The spec with a command's files named in full, or each project that the hook runs in could supply its own."""
    from auditor.judge.backends.base import JudgeSpecError
    from auditor.judge.backends.programs import Command
    from auditor.judge.backends.specs import backend_for

    try:
        backend = backend_for(spec)
    except JudgeSpecError as error:
        raise InputError("--judge", str(error)) from None
    return f"command:{backend.with_full_paths()}" if isinstance(backend, Command) else spec


def _scope(project: bool, user: bool, shared: bool) -> Scope:
    if user and (shared or project):
        raise typer.BadParameter("it cannot go with --user", param_hint="--shared" if shared else "--project")
    return "user" if user else "shared" if shared else "project"


class _Setup:
    def __init__(self, client: Client, scope: Scope, language: Language) -> None:
        self.client = client
        self.scope = scope
        self.language = language
        self.project = project_root()
        path, self.only_in = place_of(client, scope, self.project)
        self.file = SettingsFile(path, client)

    def set_entries(self, wanted: list[entries.Entry]) -> None:
        entries.set_entries(self.file.settings, self.client, self.only_in, wanted)

    def finish(self, dry_run: bool, *, changed: str, unchanged: str) -> None:
        where = phrase(f"live.scope-{self.scope}", project=self.project)
        if not self.file.changed:
            self.say(unchanged, path=self.file.path, where=where)
        elif dry_run:
            print(_difference(self.file.path, self.file.text, self.file.render()))
            self.say("dry-run")
        else:
            self.file.save()
            self.say(changed, path=self.file.path, where=where)

    def say(self, name: str, **values: object) -> None:
        print(inert(phrase(f"live.{name}", client=self.client.title, **values).say(self.language)))


def _difference(path: Path, before: str, after: str) -> str:
    """Masked, since settings can hold keys."""
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), os.fspath(path), os.fspath(path), lineterm="", n=1
    )
    return "\n".join(clean(line, 1000) for line in lines)
