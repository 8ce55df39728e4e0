"""Commands that start another command: wrappers, shells, interpreters, `xargs` and `find`."""

from msgspec import Struct
from msgspec.structs import replace

from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import classify, resolve
from auditor.evidence.shell import checks, edits, names
from auditor.evidence.shell.invocation import Arguments, Nested, elsewhere
from auditor.evidence.shell.rulebook import Call, program, program_name, step_from
from auditor.evidence.shell.words import assigned_name, quote

_KEY_NAMES = frozenset({"Enter", "ENTER", "C-m", "C-j"})


class Wrapped(Struct, frozen=True):
    """The command inside a wrapper, and what the wrapper adds to it."""

    argv: tuple[str, ...]
    cwd: str = ""
    packages: tuple[str, ...] = ()
    remote: bool = False
    background: bool = False
    otherwise: Step | None = None
    """What it is if no rule knows the inner command."""

    def around(self, inner: Step | Nested) -> Step | Nested:
        """The inner command's meaning, in the folder and on the machine that the wrapper gives it."""
        cwd = resolve(inner.cwd, self.cwd)
        if isinstance(inner, Nested):
            return replace(
                inner, cwd=cwd, remote=inner.remote or self.remote, background=inner.background or self.background
            )
        if inner.role == "unknown" and self.otherwise and not inner.rule:
            inner = replace(self.otherwise, argv=inner.argv)
        if self.remote:
            inner, cwd = elsewhere(inner, ""), ""
        if self.background:
            inner = replace(inner, background=True, status_hidden=True)
        return replace(inner, cwd=cwd, packages=checks.limiting(self.packages) + inner.packages)


def wrapper(call: Call) -> Step | Nested | Wrapped:
    """The command that a program such as `timeout` or `uv run` starts."""
    entry, words = call.rule.entry, call.argv[1:]
    own = Arguments(words, call.options, call.verb_length + entry.get("skip", 0))
    rest = own.rest
    if marker := next((word for word in words if word in call.rule.listed("command_after")), None):
        at = words.index(marker)
        own, rest = Arguments(words[:at], call.options), words[at + 1 :]
    while rest and assigned_name(rest[0]):
        rest = rest[1:]
    if own.has(call.rule.listed("looks")):
        return replace(call.step, role="inert")
    cwd, remote = own.value(call.options.cwd), entry.get("remote", False)
    background = entry.get("detached", False) or own.has(call.rule.listed("detaches"))
    scripts = own.values(call.rule.listed("code"))
    if entry.get("joins") and rest:
        scripts = [entry["joins"].join(rest)]
    elif remote and not rest and call.stdin:
        scripts = [call.stdin]
    if scripts and scripts[0].startswith("$(") and any(word in scripts[0] for word in call.rule.listed("environments")):
        return replace(call.step, role="inert")
    if scripts:
        return Nested("\n".join(scripts), cwd=cwd, remote=remote, background=background)
    if not rest:
        return call.step
    if entry.get("scripts") and rest[0].partition(":")[0].isalpha() and not program(rest[0]).is_developer_tool:
        script = checks.named_script(call, rest[0])
        if script.guessed:
            return script
    otherwise = call.step if call.step.role == "run" else None
    return Wrapped(rest, cwd, tuple(own.values(call.options.package)), remote, background, otherwise)


def package_script(call: Call) -> Step | Wrapped:
    """`npm run X`. Some package managers also take a tool or a file where the script's name would be."""
    entry = call.rule.entry
    own = Arguments(call.argv[1:], call.options, call.verb_length + entry.get("skip", 0))
    if not own.rest:
        return replace(call.step, role="inert")
    name = own.rest[0]
    packages = (*own.operands[call.verb_length :], *own.values(call.options.package))
    if entry.get("skip"):
        return Wrapped((call.argv[0], *own.rest), packages=packages)
    if entry.get("binaries"):
        if "." in name and ":" not in name and classify(name).language:
            return names.script_step(name, call.operands[1:])
        if program(name).is_developer_tool:
            return Wrapped(own.rest, own.value(call.options.cwd), packages)
    return checks.named_script(call, name)


def shell(call: Call) -> Step | Nested | Wrapped:
    """`bash -c TEXT`, `bash FILE`, or a script on standard input."""
    dialect, words = call.rule.entry.get("dialect", "bash"), call.argv[1:]
    own = Arguments(words, call.options, 0)
    if dialect != "bash":
        at = next((at for at, word in enumerate(words) if word.lower() in call.rule.listed("code")), None)
        if at is not None:
            return Nested(" ".join(words[at + 1 :]), dialect)
    options = words[: len(words) - len(own.rest)]
    if own.has(("-n",)) and dialect == "bash":
        return Step(
            "", (), "check", call.step.rule, frozenset({"lint"}), languages=frozenset({"shell"}), targets=own.rest
        )
    if own.has(("-c",)) and own.rest:
        return Nested(own.rest[0], options=options)
    if own.rest and not own.has(("-s",)):
        if call.source is not None:
            return Nested(call.source, dialect, options)
        return replace(names.script_step(own.rest[0], list(own.rest[1:])), reads=own.rest[:1])
    if call.stdin is not None:
        return Nested(call.stdin, dialect, options)
    return replace(call.step, role="inert") if own.has(("--version",)) else call.step


def source(call: Call) -> Step:
    """`source FILE` mostly sets up an environment, as the file's name shows."""
    if not call.operands or any(word in call.operands[0] for word in call.rule.listed("environments")):
        return call.step
    return names.script_step(call.operands[0], call.operands[1:])


def keys(call: Call) -> Step | Nested:
    """`tmux send-keys`: typed text is a command once Enter follows it. Other keys drive a running program."""
    typed = [word for word in call.operands if word not in _KEY_NAMES]
    if typed and len(typed) < len(call.operands):
        return Nested(" ".join(typed), background=True)
    return call.step


def xargs(call: Call) -> Step | Wrapped:
    """The command that `xargs` starts, on the piped files where those are known."""
    own = Arguments(call.argv[1:], call.options, 0)
    if not own.rest:
        return call.step
    files = (call.stdin or "").split()[:100] or [""]
    if placeholder := own.value(("-I",)):
        return Wrapped(tuple(word.replace(placeholder, files[0][:200]) for word in own.rest))
    return Wrapped((*own.rest, *files))


def find(call: Call) -> Step | Wrapped:
    """The command that `find -exec` starts, or else what `find` does itself."""
    argv = call.argv
    at = next((at for at, word in enumerate(argv) if word in ("-exec", "-execdir")), 0)
    if at:
        end = next((end for end in range(at, len(argv)) if argv[end] in (";", "+")), len(argv))
        files = edits.found_files(argv[:at])[:200]
        inner = tuple(files if word == "{}" else word.replace("{}", quote(files)) for word in argv[at + 1 : end])
        return Wrapped(inner) if inner else call.step
    if "-delete" in argv:
        return replace(call.step, role="edit", changes=(FileChange(edits.found_files(argv), "delete"),))
    return call.step


def interpreter(call: Call) -> Step | Wrapped:
    """`python`, `node` and their like, given a module, inline code, a file or standard input."""
    words = call.argv[1:]
    if "module" in call.rule.entry and (marker := call.rule.entry["module"]) in words[:-1]:
        at = words.index(marker)
        if not Arguments(words[:at], call.options).operands and "-c" not in words[:at]:
            known = call.rule.entry.get("modules", {}).get(words[at + 1])
            otherwise = step_from({"id": call.step.rule, **known}) if known else call.step
            return Wrapped(words[at + 1 :], otherwise=otherwise)
    own = Arguments(words, call.options, call.verb_length)
    code = own.values(call.rule.listed("code")) or (list(own.rest[:1]) if call.rule.entry.get("evaluates") else [])
    if own.has(call.rule.listed("in_place")):
        return edits.edited_in_place(call, code, list(own.rest))
    if code:
        return _inline(call, "\n".join(code), own.rest)
    if own.rest and own.rest[0] != "-":
        return _script_file(call, own.rest)
    if call.stdin is not None:
        return _inline(call, call.stdin, own.rest[1:])
    return replace(call.step, role="inert") if own.flags and not own.rest else call.step


def _inline(call: Call, code: str, arguments: tuple[str, ...]) -> Step:
    from auditor.evidence.shell.inline import read_inline

    role, changes = read_inline(code, call.rule.entry.get("syntax", ""), arguments)
    return replace(call.step, role=role, changes=changes, body=code)


def _script_file(call: Call, words: tuple[str, ...]) -> Step | Wrapped:
    name = program_name(words[0])
    if program(name).is_developer_tool or "node_modules/" in words[0]:
        return Wrapped(words, otherwise=call.step)
    if call.source is not None:
        written = _inline(call, call.source, words[1:])
        is_means = classify(words[0]).role == "scratch" or edits.patches_source(words[0], written.changes)
        if written.role == "edit" and is_means:
            return written
    step = names.script_step(words[0], [word for word in words[1:] if not word.startswith("-")])
    return replace(step, rule=step.rule if step.guessed else call.step.rule, reads=words[:1])
