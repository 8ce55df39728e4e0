"""The arguments of `auditor hook`. Read by hand: parsers are slow, and exit with 2, which clients take for a block."""

from collections.abc import Sequence
from typing import NamedTuple

from auditor.errors import InputError

ENTRY_VERSION = 1
DEFAULT_PLAN_CAP = 5
MODES = ("block", "notify")
BLOCKING_LEVELS = ("error", "warning")


class HookOptions(NamedTuple):
    """The arguments that a hook entry passes to `auditor hook`."""

    mode: str = "block"
    plan: bool = False
    plan_cap: int = DEFAULT_PLAN_CAP
    project: str = ""
    """If set, the hook does nothing outside this folder."""
    block_on: str = "warning"
    """The lowest level that sends the agent back."""
    judge: str = ""
    at_commit: bool = False
    """Whether a commit, a push or a new pull request is checked before it runs."""
    effects: bool = True
    """Whether the files that change while a command runs are noted."""
    source: str = ""
    """Tells apart entries that one client may load side by side, so that only one of them answers."""

    def arguments(self) -> list[str]:
        """The words that `parse_options` reads back."""
        words = ["--entry-version", str(ENTRY_VERSION)]
        if self.mode != "block":
            words += ["--mode", self.mode]
        if self.block_on != "warning":
            words += ["--block-on", self.block_on]
        if self.plan:
            words.append("--plan")
        if self.plan and self.plan_cap != DEFAULT_PLAN_CAP:
            words += ["--plan-cap", str(self.plan_cap)]
        if self.judge:
            words += ["--judge", self.judge]
        if self.at_commit:
            words += ["--at", "commit"]
        if not self.effects:
            words.append("--no-effects")
        if self.source:
            words += ["--source", self.source]
        if self.project:
            words += ["--project", self.project]
        return words


def parse_options(argv: Sequence[str]) -> HookOptions:
    """The options in these words. Raises `InputError` for an unknown one, or an entry of another version."""
    options = HookOptions()
    words = iter(argv)
    for word in words:
        if word == "--plan":
            options = options._replace(plan=True)
        elif word == "--no-effects":
            options = options._replace(effects=False)
        else:
            flag, joined, value = word.partition("=")
            options = _with_value(options, flag, value if joined else next(words, ""))
    return options


def _with_value(options: HookOptions, flag: str, value: str) -> HookOptions:
    if flag == "--mode" and value in MODES:
        return options._replace(mode=value)
    if flag == "--block-on" and value in BLOCKING_LEVELS:
        return options._replace(block_on=value)
    if flag == "--plan-cap" and value.isdecimal() and len(value) < 6:
        return options._replace(plan_cap=int(value))
    if flag == "--at" and value == "commit":
        return options._replace(at_commit=True)
    if flag == "--project" and value:
        return options._replace(project=value)
    if flag == "--judge" and value:
        return options._replace(judge=value)
    if flag == "--source" and value:
        return options._replace(source=value)
    if flag == "--entry-version":
        if value != str(ENTRY_VERSION):
            raise InputError("auditor hook", "this entry was written by another version; run `auditor install` again")
        return options
    given = f"{flag} {value}".strip()
    raise InputError("auditor hook", f"cannot use the argument {given!r}; see `auditor hook --help`")
