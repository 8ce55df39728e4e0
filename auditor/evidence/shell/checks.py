"""Works out what a check covers, and what a task runner was asked to do."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.shell import names
from auditor.evidence.shell.invocation import Arguments
from auditor.evidence.shell.rulebook import Call, program, step_from

_EVERYTHING = frozenset({"", ".", "...", "*", "**", "**/*", "-", "/", "//", "all", "{}"})
_EVERY_MEMBER = ("/*", "/**", ".sln", ".slnx")
_WATCH_FLAGS = ("--watch", "--watchAll", "--continuous", "--looponfail")
_TEST_OPTIONS = "any-test-runner"


def check(call: Call) -> Step:
    """A check with the files, packages and tests that it is limited to. A fixer also gets a `format` change."""
    step = _scoped(call.step, call, call.operands, call.rule.entry.get("operands", "paths"))
    rewrites = call.has("fixes") or (call.rule.entry.get("formats") and not call.has("reports"))
    if rewrites:
        step = replace(step, changes=tuple(FileChange(path, "format") for path in step.targets or ("",)))
    return step


def _scoped(step: Step, call: Call, operands: list[str], meaning: str) -> Step:
    """`meaning` says what operands are: `paths`, `patterns` (paths or names), `selector`, `packages` or `none`."""
    arguments, options = call.arguments, call.options
    targets, selectors = arguments.values(options.target), arguments.values(options.selector)
    packages = arguments.values(options.package)
    for operand in operands if meaning != "none" else ():
        is_path = "/" in operand or "." in operand or "\\" in operand
        if operand.replace(".", "").isdigit() or "=" in operand or (not is_path and operand in arguments.doubtful[:50]):
            continue
        if meaning == "packages":
            packages.append(operand)
        elif meaning == "selector" or (meaning == "patterns" and not is_path):
            selectors.append(operand)
        else:
            path, _, test = operand.partition("::")
            targets.append(path)
            selectors += [test] if test else []
    targets = [each.removesuffix("/...") for target in targets for each in _alternatives(target)]
    covers_all = any(target.removeprefix("./") in _EVERYTHING for target in targets)
    watch = arguments.has(_WATCH_FLAGS) and arguments.value(_WATCH_FLAGS) != "false"
    return replace(
        step,
        targets=() if covers_all else tuple(dict.fromkeys(targets)),
        packages=limiting(packages),
        selector=" ".join(selectors),
        serves=step.serves or watch or call.has("watches"),
    )


def _alternatives(target: str) -> list[str]:
    """Jest takes a pattern such as `(cart|order)` where others take paths."""
    return target.strip("()").split("|") if "|" in target and "(" not in target[1:] else [target]


def limiting(packages: Sequence[str]) -> tuple[str, ...]:
    """The members that a run is limited to: none if it names them all, or only leaves some out."""
    if any(package in _EVERYTHING or package.endswith(_EVERY_MEMBER) for package in packages):
        return ()
    return tuple(package for package in packages if not package.startswith("!"))


def tasks(call: Call) -> Step:
    """`make lint test`, `gradle :app:check`, `tox -e py312`: every operand names a task."""
    entry = call.rule.entry
    named = [task for value in call.values("task_flags") for task in value.split(",")]
    if entry.get("operands") != "none":
        operands = call.operands[:1] if entry.get("operands") == "first" else call.operands
        named += [operand for operand in operands[:50] if "=" not in operand and not operand.isdigit()]
    if "--" in call.argv:
        forwarded = call.argv[call.argv.index("--") :]
        named = [task for task in named if task not in forwarded or task in call.argv[: -len(forwarded)]]
    found = names.combine(_task(call, task) for task in named or [entry.get("default", "")])
    step = found or call.step
    if (call.has("skips_tests") and "false" not in call.values("skips_tests")) or "test" in call.values("excludes"):
        kinds = step.kinds - {"tests"} | {"build"} if "tests" in step.kinds else step.kinds
        step = replace(step, kinds=kinds, implies=step.implies - {"tests"})
    if not step.kinds:
        return replace(step, rule=call.step.rule)
    step = _scoped(replace(step, rule=call.step.rule, languages=call.step.languages), call, [], "none")
    return replace(step, packages=step.packages + _members(call, named), quiet=call.has("quiet"))


def _members(call: Call, named: list[str]) -> tuple[str, ...]:
    """The projects in `:app:test` or `web#build`, and after the task in `nx test web`."""
    separator = call.rule.entry.get("member_before")
    members = [task.rpartition(separator)[0].strip(":") for task in named] if separator else []
    if call.rule.entry.get("member_after"):
        members += call.operands[1:2]
    return tuple(dict.fromkeys(member for member in members if member))


def _task(call: Call, task: str) -> Step:
    if separator := call.rule.entry.get("member_before"):
        task = task.rpartition(separator)[2]
    if known := call.rule.entry.get("tasks", {}).get(task):
        return step_from({"id": call.step.rule, **known})
    return names.guess(task) or names.guess(call.rule.entry.get("fallback", "")) or call.step


def named_script(call: Call, name: str) -> Step:
    """`npm run test:unit -- cart.test.ts`: one script, whose arguments go to the tool behind it."""
    step = names.guess(name)
    if step is None:
        return call.step
    if not step.kinds:
        return replace(step, rule=call.step.rule)
    at = call.argv.index(name)
    own = call.arguments if call.rule.entry.get("options_follow") else Arguments(call.argv[1:at], call.options)
    packages = own.values(call.options.package)
    options = program(_TEST_OPTIONS).options
    inner = Call(call.argv, Arguments(call.argv[at + 1 :], options), options, call.rule, 0)
    own_values = {*packages, *call.arguments.values(call.options.cwd)}
    operands = [operand for operand in inner.operands if operand not in own_values and operand != "run"]
    step = _scoped(step, inner, operands, "patterns" if "tests" in step.kinds else "paths")
    if "lint" in step.kinds and call.arguments.has(("--fix", "--write")):
        step = replace(step, changes=(FileChange("", "format"),))
    packages = packages or call.arguments.values(call.options.package)
    languages = frozenset() if "e2e" in name else call.step.languages
    return replace(step, rule=call.step.rule, languages=languages, packages=limiting(packages))
