"""Follows a command as the shell would: its folder, variables, chains, pipes and redirects."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace

from auditor.config.settings import VerifyCommand
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.evidence.shell.branches import as_alternatives
from auditor.evidence.shell.invocation import Nested, elsewhere
from auditor.evidence.shell.parsing import LONGEST_FOR_GRAMMAR, parse
from auditor.evidence.shell.pipeline import join_stages, printed_by, redirect
from auditor.evidence.shell.recognise import recognise
from auditor.evidence.shell.syntax import SUBSTITUTION, Command, Script, Token
from auditor.evidence.shell.words import Variables, assigned_name, quote

_REREADING_BUDGET = 1_000_000
_DEEPEST_SHELL = 6
_MOST_COMMANDS = 2000
_LONGEST_FOLDER = 4096
_LONGEST_UNKNOWN_TEXT = 2000
_WRITES = frozenset({">", ">>", "1>", "1>>", ">|", "&>", "&>>"})
_SHOWN = frozenset({"/dev/stdout", "/dev/stderr", "/dev/tty"})
_STATE_CHANGERS = frozenset({"command.cd", "command.pushd", "command.popd", "command.declare"})
_FLAGS_OF_BODY = {"branch": "conditional", "else": "conditional", "loop": "conditional", "condition": "status_hidden"}


class Shell:
    """The state of one call. Nothing carries over from the call before."""

    def __init__(self, verify: tuple[VerifyCommand, ...]) -> None:
        self._verify = verify
        self._variables = Variables()
        self._cwd = ""
        self._left: tuple[str, ...] = ()
        self._errexit = self._pipefail = False
        self._loops: dict[str, list[str]] = {}
        self._written: dict[str, str] = {}
        self._depth = self._commands = self._reread = 0

    def run(self, source: str, dialect: str) -> list[Step]:
        """The steps of a command in execution order. Its `cd`s and assignments stay in this shell."""
        script = parse(source, dialect)
        for name, heredoc in script.heredocs.items():
            self._variables.values[name] = heredoc.body.rstrip("\n")
        return self._sequence(script, script.tokens)

    def _sequence(self, script: Script, tokens: Sequence[Token]) -> list[Step]:
        steps: list[Step] = []
        stages: list[Command] = []
        after: Literal["", "&&", "||"] = ""
        negated, joined_by_and, list_start, last_start = False, False, 0, 0
        for token in (*tokens, ";"):
            if isinstance(token, Command):
                stages.append(token)
            elif token == "!":
                negated = True
            elif token != "|" and stages:
                if self._commands + len(stages) > _MOST_COMMANDS:
                    return steps + _marked(self._unknown(script, stages[0]), unread=True)
                pipeline = self._pipeline(script, stages)
                if stages[0].kind == "else":
                    steps[last_start:], pipeline = as_alternatives(steps[last_start:], pipeline)
                last_start = len(steps)
                steps += _chained(pipeline, after, negated) if after or negated else pipeline
                stages, negated = [], False
                if token == "&&" or token == "||":
                    after, joined_by_and = ("&&", True) if token == "&&" else ("||", False)
                    continue
                if token == "&":
                    steps[list_start:] = _marked(steps[list_start:], background=True, status_hidden=True)
                # Under `set -e` a failure ends the script, except on the left of `&&`.
                stops = self._errexit and not joined_by_and and token == ";"
                after, joined_by_and, list_start = "&&" if stops and steps else "", False, len(steps)
        return steps

    def _pipeline(self, script: Script, stages: list[Command]) -> list[Step]:
        text = script.text(stages[0].start, stages[-1].end)
        earlier: list[Step] = []
        results: list[list[Step]] = []
        for stage in stages:
            self._commands += 1
            if stage.substitutions:
                earlier += self._substitute(script, stage)
            piped = printed_by(results[-1]) if results else None
            results.append(self._stage(script, stage, text, piped))
        steps = results[0] if len(results) == 1 else join_stages(results, self._pipefail)
        for at, step in enumerate(steps):
            if step.changes:
                steps[at] = self._note_changes(step)
        return earlier + steps

    def _stage(self, script: Script, command: Command, text: str, stdin: str | None) -> list[Step]:
        outputs: list[tuple[str, bool]] = []
        for operator, target in command.redirects:
            if operator in _WRITES and target not in _SHOWN:
                outputs.append((self._variables.expand(target), operator.endswith(">>")))
            elif operator == "<<<":
                stdin = self._variables.expand(target) + "\n"
            elif heredoc := script.heredocs.get(target):
                stdin = self._variables.interpolate(heredoc.body) if heredoc.expands else heredoc.body
            elif operator == "<":
                stdin = self._text_of(self._variables.expand(target))
        if command.kind == "simple":
            steps = self._simple(command, text, stdin)
        elif command.kind == "broken":
            steps = self._unknown(script, command)
        else:
            steps = self._compound(script, command)
        return redirect(steps, outputs, self._cwd) if outputs else steps

    def _text_of(self, path: str) -> str | None:
        """What this call wrote to a file."""
        text = self._written.get(resolve(path, self._cwd))
        self._reread += len(text or "")
        return text if self._reread < _REREADING_BUDGET else None

    def _unknown(self, script: Script, command: Command) -> list[Step]:
        text = script.text(command.start, min(command.end, command.start + _LONGEST_UNKNOWN_TEXT))
        return [Step(text, (), "unknown", cwd=self._cwd, unread=command.end - command.start > LONGEST_FOR_GRAMMAR)]

    def _compound(self, script: Script, command: Command) -> list[Step]:
        if command.kind == "loop" and command.words:
            self._variables.values.pop(command.words[0], None)
            self._loops[command.words[0]] = self._variables.arguments(command.words[1:])
        if command.kind == "subshell":
            saved = self._save()
            steps = self._sequence(script, command.body)
            self._restore(saved)
            return steps
        steps = self._sequence(script, command.body)
        if command.kind == "loop":  # Each round may take another arm.
            steps = [replace(step, not_if_printed="") for step in steps]
        flag = _FLAGS_OF_BODY.get(command.kind)
        return _marked(steps, **{flag: True}) if flag else steps

    def _simple(self, command: Command, text: str, stdin: str | None) -> list[Step]:
        words = command.words
        first = 0
        while first < len(words) and "=" in words[first] and assigned_name(words[first]):
            first += 1
        argv = tuple(self._variables.arguments(words[first:] if first else words))
        if not argv:
            self._assign([self._variables.expand(word) for word in words])
            return [Step(text, (), "inert", cwd=self._cwd)]
        meaning = recognise(argv, stdin, None, self._verify)
        if self._written and isinstance(meaning, Step) and meaning.reads:
            source = self._text_of(meaning.reads[0])
            meaning = meaning if source is None else recognise(argv, stdin, source, self._verify)
        cwd = resolve(meaning.cwd, self._cwd) if meaning.cwd else self._cwd
        if isinstance(meaning, Nested):
            return self._nested(meaning, cwd) or [Step(text, argv, "unknown", cwd=cwd)]
        if meaning.rule in _STATE_CHANGERS:
            self._change_state(meaning)
            cwd = self._cwd
        if meaning.role == "check" or meaning.role == "run":
            return [replace(meaning, text=text, cwd=cwd, command=self._as_written(words))]
        return [replace(meaning, text=text, cwd=cwd)]

    def _as_written(self, words: list[str]) -> str:
        """With the values of variables, so that it can be run alone."""
        written = " ".join(words)
        if "$" not in written:
            return written
        return " ".join(quote(self._variables.expand(word)) if "$" in word else word for word in words)

    def _nested(self, nested: Nested, cwd: str) -> list[Step]:
        self._reread += len(nested.script)
        if self._depth >= _DEEPEST_SHELL or self._reread > _REREADING_BUDGET:
            return []
        saved = self._save()
        self._depth += 1
        self._cwd, self._errexit, self._pipefail = cwd, False, False
        self._set_options(nested.options)
        steps = self.run(nested.script, nested.dialect)
        self._depth -= 1
        self._restore(saved)
        if nested.remote:
            steps = [elsewhere(step, cwd) for step in steps]
        return _marked(steps, background=True, status_hidden=True) if nested.background else steps

    def _substitute(self, script: Script, command: Command) -> list[Step]:
        """Runs a command's substitutions and keeps the steps that do more than work out a value."""
        kept: list[Step] = []
        values = {}
        for number, (written, tokens) in enumerate(command.substitutions):
            saved = self._save()
            steps = self._sequence(script, tokens)
            self._restore(saved)
            value = _value_of(steps)
            values[f"{SUBSTITUTION}{number}"] = written if value is None else value
            kept += [step for step in steps if step.role not in ("inert", "read") and step.operation != "git-state"]
        self._variables.values.update(values)
        return _marked(kept, status_hidden=True)

    def _change_state(self, step: Step) -> None:
        arguments = step.argv[1:]
        if step.rule == "command.declare":
            self._assign(arguments)
            if step.argv[0] == "set":
                self._set_options(arguments)
        elif step.rule == "command.popd" or arguments == ("-",):
            self._cwd, self._left = self._left[-1] if self._left else "", self._left[:-1]
        else:
            if step.rule == "command.pushd" or not self._left:
                self._left += (self._cwd,)
            folder = resolve(arguments[-1] if arguments else "~", self._cwd)
            self._cwd = "" if folder == "." else folder[:_LONGEST_FOLDER]

    def _assign(self, words: Sequence[str]) -> None:
        for word in words:
            if name := assigned_name(word):
                self._variables.values[name] = word[len(name) + 1 :]

    def _set_options(self, arguments: Sequence[str]) -> None:
        turns_on = True
        for argument in arguments:
            if argument[:1] in ("-", "+") and argument[1:2] != "-":
                turns_on = argument[0] == "-"
                self._errexit = turns_on if "e" in argument else self._errexit
            elif argument == "errexit":
                self._errexit = turns_on
            elif argument == "pipefail":
                self._pipefail = turns_on

    def _note_changes(self, step: Step) -> Step:
        """Spells out the files that a loop variable stands for, and remembers text for later steps that read it."""
        changes = [each for change in step.changes for each in self._for_each(change)]
        for change in changes:
            path = resolve(change.path, step.cwd)
            if change.how == "write" and change.new is not None:
                self._written[path] = change.new
            else:
                self._written.pop(path, None)
        return replace(step, changes=tuple(changes))

    def _for_each(self, change: FileChange) -> list[FileChange]:
        for name, values in self._loops.items():
            for spelling in (f"${{{name}}}", f"${name}"):
                if change.path.count(spelling) == 1 and values:
                    return [replace(change, path=change.path.replace(spelling, value)) for value in values[:100]]
        is_variable = change.path.startswith("$") and "." not in change.path and "/" not in change.path
        return [replace(change, path="") if is_variable and change.how == "edit" else change]

    def _save(self) -> tuple[Any, ...]:
        return self._cwd, self._left, self._errexit, self._pipefail, dict(self._variables.values)

    def _restore(self, saved: tuple[Any, ...]) -> None:
        self._cwd, self._left, self._errexit, self._pipefail, self._variables.values = saved


def _marked(steps: list[Step], **flags: bool) -> list[Step]:
    return [replace(step, **flags) for step in steps]


def _chained(steps: list[Step], after: Literal["", "&&", "||"], negated: bool) -> list[Step]:
    """Joins a pipeline's steps to what came before. Of a group after `||`, the later steps may not have run either."""
    if after and steps:
        rest = _marked(steps[1:], conditional=True) if after == "||" else steps[1:]
        steps = [replace(steps[0], after=after), *rest]
    return _marked(steps, status_hidden=True) if negated else steps


def _value_of(steps: list[Step]) -> str | None:
    """What a substitution yields, where the command alone shows it."""
    if len(steps) != 1 or not (argv := steps[0].argv):
        return None
    if argv[0] == "mktemp":
        return "/tmp/mktemp"
    if argv[0] == "pwd" or "--show-toplevel" in argv:
        return "."
    if argv[0] in ("which", "command") and len(argv) > 1:
        return argv[-1]
    printed = printed_by(steps)
    return None if printed is None else printed.rstrip("\n")
