"""Says what one simple command is, looking through its wrappers."""

from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from auditor.config.settings import VerifyCommand
from auditor.evidence.parsed import Step
from auditor.evidence.paths import resolve
from auditor.evidence.shell import checks, edits, launchers, names, programs
from auditor.evidence.shell.invocation import Arguments, Nested
from auditor.evidence.shell.launchers import Wrapped
from auditor.evidence.shell.rulebook import Call, program, program_name
from auditor.evidence.signals import tool_names

_MOST_WRAPPERS = 12
_IDLE_FLAGS = ("--help", "--version", "--dry-run", "--dryrun", "--collect-only", "--list", "--no-run", "--list-tests")
_HANDLERS: dict[str, Callable[[Call], Step | Nested | Wrapped]] = {
    "check": checks.check,
    "tasks": checks.tasks,
    "script": launchers.package_script,
    "wrapper": launchers.wrapper,
    "shell": launchers.shell,
    "source": launchers.source,
    "keys": launchers.keys,
    "xargs": launchers.xargs,
    "find": launchers.find,
    "interpreter": launchers.interpreter,
    "echo": programs.echo,
    "printf": programs.printf,
    "cat": programs.cat,
    "reader": programs.reader,
    "request": programs.request,
    "new_checkout": programs.new_checkout,
    "message": programs.message,
    "api": programs.api,
    "stream": edits.stream_editor,
    "codemod": edits.codemod,
    "write": edits.write,
    "remove": edits.remove,
    "transfer": edits.transfer,
    "patch": edits.patch,
    "checkout": edits.checkout,
    "restore": edits.restore,
}


def recognise(
    argv: tuple[str, ...], stdin: str | None, source: str | None, verify: tuple[VerifyCommand, ...]
) -> Step | Nested:
    """A step that lacks only its place in the call, or the script that the command hands to a shell."""
    if stdin is None and source is None:
        return _remembered(argv, verify)
    return _recognise(argv, verify, stdin, source)


def _recognise(
    argv: tuple[str, ...], verify: tuple[VerifyCommand, ...], stdin: str | None = None, source: str | None = None
) -> Step | Nested:
    layers: list[Wrapped] = []
    while len(layers) <= _MOST_WRAPPERS:
        meaning = _outermost(argv, stdin, source)
        if verify and (declared := _declared(argv, verify, meaning)):
            meaning = declared
        if not isinstance(meaning, Wrapped):
            for layer in reversed(layers):
                meaning = layer.around(meaning)
            return meaning
        layers.append(meaning)
        argv = meaning.argv
    return Step("", argv, "unknown")


_remembered = lru_cache(maxsize=2048)(_recognise)


def _outermost(argv: tuple[str, ...], stdin: str | None, source: str | None) -> Step | Nested | Wrapped:
    known = program(program_name(argv[0]))
    arguments = Arguments(argv[1:], known.options)
    # The project's own `bin/test` is not the shell's `test`.
    is_namesake = "/" in argv[0] and not known.is_developer_tool and names.is_project_file(argv[0])
    matched = None if is_namesake else known.match(argv, arguments)
    if matched is None:
        step = names.unknown_command(argv, arguments)
        step = replace(step, body=stdin) if stdin and step.operation else step
        is_tool = step.role in ("check", "operation") or (known.is_known and not is_namesake)
        return _idle(step) if is_tool and _is_idle(argv, arguments, ()) else step
    call = Call(argv, arguments, known.options, *matched)
    call.stdin, call.source = stdin, source
    handler = call.rule.handler or ("check" if call.step.kinds else "")
    meaning = _HANDLERS[handler](call) if handler else call.step
    if not isinstance(meaning, Step):
        return meaning
    is_active = meaning.role in ("check", "operation", "edit", "unknown") or (meaning.role == "run" and not handler)
    if is_active and _is_idle(argv, arguments, known.options.idle) and not call.has("reports"):
        return _idle(replace(meaning, argv=argv))
    folder = meaning.cwd or (arguments.value(known.options.cwd) if known.options.cwd else "")
    return replace(meaning, argv=argv, cwd=folder)


def _is_idle(argv: tuple[str, ...], arguments: Arguments, own_flags: tuple[str, ...]) -> bool:
    if len(argv) == 2 and argv[1] in ("version", "help", "-version"):
        return True
    return bool(arguments.flags) and (arguments.has(_IDLE_FLAGS) or arguments.has(own_flags) or argv[-1] == "-h")


def _idle(step: Step) -> Step:
    lists_tests = "tests" in step.kinds and any(word in tool_names("listing-flags") for word in step.argv)
    return Step("", step.argv, "listing" if lists_tests else "inert")


def _declared(
    argv: tuple[str, ...], verify: tuple[VerifyCommand, ...], meaning: Step | Nested | Wrapped
) -> Step | None:
    """The project's own verify command that this one starts with, as a check."""
    for declared in sorted(verify, key=lambda declared: -len(declared.command)):
        words = [word.strip("'\"") for word in declared.command.split()]
        given = " ".join(argv).split()
        if words and given and resolve(given[0], "") == resolve(words[0], "") and given[1 : len(words)] == words[1:]:
            if any(word in _IDLE_FLAGS for word in given[len(words) :]):
                return None
            inner = _remembered(argv, ()) if isinstance(meaning, Wrapped) else meaning
            if _does_other_work(inner, _remembered(tuple(words), ())):
                return None
            known = inner if isinstance(inner, Step) and inner.role == "check" else Step("", argv, "check")
            kinds = frozenset(declared.kinds)
            implies = known.implies | (names.EVERY_CHECK if "checks" in kinds else frozenset())
            return replace(
                known,
                rule="config.verify",
                kinds=kinds,
                implies=implies - kinds,
                languages=frozenset(declared.languages),
                declared=declared,
            )
    return None


def _does_other_work(given: Step | Nested, declared: Step | Nested) -> bool:
    """Whether the further words make another check of a known one, or none: `make test lint`, `pytest --co`."""
    if isinstance(given, Nested) or isinstance(declared, Nested):
        return False
    return bool(declared.kinds) and given.kinds != declared.kinds
