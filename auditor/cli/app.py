"""The table of commands. Only the one that is called is imported."""

from importlib import import_module
from typing import Annotated

import typer

# name: (where it is, its line in `auditor --help`). The target is a function for typer, or a `typer.Typer` of
# subcommands. It raises `typer.Exit(status)` for a status other than 0, and `InputError` for bad input.
COMMANDS = {
    "audit": ("auditor.cli.audit:audit", "Report on the claims and edits in session logs."),
    "check": ("auditor.cli.audit:check", "Audit as a gate: exit with 1 if there is a finding."),
    "attach": ("auditor.cli.attach:attach", "Store the sessions behind some commits in git, for a check in CI."),
    "explain": ("auditor.cli.explain:explain", "Show how the claims and findings at a line were decided."),
    "init": ("auditor.cli.init:init", "Propose a config from the project's files and its past sessions."),
    "waive": ("auditor.cli.waive:waive", "Accept a finding, with your reason, in the project's config."),
    "install": ("auditor.cli.install:install", "Add the hook to an agent's settings."),
    "uninstall": ("auditor.cli.install:uninstall", "Take the hook out again."),
    "doctor": ("auditor.cli.doctor:doctor", "Show the logs found, the hooks installed and when they last fired."),
    "history": ("auditor.cli.history:history", "List what the hook said, and what the agent then did."),
    "watch": ("auditor.cli.watch:watch", "Follow logs as they grow, and report at once."),
    "demo": ("auditor.cli.demo:demo", "Audit a small example session."),
    "export": ("auditor.cli.export:export", "Write a log of any format as normalised events."),
    "stats": ("auditor.cli.stats:stats", "Compare models, agents, projects or weeks over many sessions."),
    "tone": ("auditor.cli.tone:tone", "Measure praise, criticism and empty agreement."),
    "plan": ("auditor.cli.plan:plan", "Start, show or verify a plan whose steps only a verifier may close."),
    "rules": ("auditor.cli.rules:rules", "List the rules, or explain one."),
    "schema": ("auditor.cli.schema:schema", "Print the JSON Schema of the report, the config, a baseline or a plan."),
}
_HOOK_SUMMARY = "Answer an agent's hook, whose payload is on standard input."


def run(arguments: list[str]) -> int:
    """Parses the arguments, runs their command, and returns its exit status."""
    try:
        build(arguments[0] if arguments else "")(arguments, prog_name="auditor")
    except SystemExit as end:
        # Typer answers a closed pipe with status 1, which means a finding.
        if isinstance(end.__context__, BrokenPipeError):
            raise end.__context__ from None
        return int(end.code or 0)
    return 0


def build(called: str) -> typer.Typer:
    """The command line, in which only the command `called` is loaded. The others are there for `--help`."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_root)
    for name, (target, summary) in COMMANDS.items():
        if name != called:
            app.command(name, short_help=summary)(_listed_only)
            continue
        module, attribute = target.split(":")
        command = getattr(import_module(module), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    app.command("hook", short_help=_HOOK_SUMMARY)(_listed_only)
    return app


def _listed_only() -> None:
    raise typer.BadParameter("the command must be the first argument")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"auditor {version('transcript-auditor')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Check what a coding agent claims against what its own log shows."""
