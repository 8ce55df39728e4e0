"""One program with its arguments, sorted into options and operands."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.evidence.parsed import Step


def elsewhere(step: Step, cwd: str) -> Step:
    """A step in a container or on another machine, where paths are not this project's."""
    role = "inert" if step.role == "edit" else step.role
    return replace(step, cwd=cwd, changes=(), reads=(), role=role, remote=True)


class Nested(Struct, frozen=True):
    """A script that a command hands to another shell."""

    script: str
    dialect: str = "bash"
    options: tuple[str, ...] = ()
    cwd: str = ""
    remote: bool = False
    background: bool = False


class Options:
    """How a program's options are spelt, and what they mean. See docs/extending.md."""

    def __init__(self, tables: Sequence[dict[str, Any]]) -> None:
        def listed(key: str) -> tuple[str, ...]:
            return tuple(flag for table in tables for flag in table.get(key, "").split())

        self.cwd, self.package, self.selector, self.target = map(listed, ("cwd", "package", "selector", "target"))
        self.idle = listed("idle")
        self.takes_value = frozenset(listed("values") + self.cwd + self.package + self.selector + self.target)
        self.clusters = any(table.get("clusters") for table in tables)
        self.caseless = any(table.get("caseless") for table in tables)


class Arguments:
    """Options by name and operands in order. With `limit`, whatever follows that many operands is left in `rest`."""

    __slots__ = ("doubtful", "flags", "leading", "operands", "rest")

    def __init__(self, words: Sequence[str], options: Options, limit: int = -1) -> None:
        self.flags: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.doubtful: list[str] = []
        """Operands that may really be the value of an option that no rule describes."""
        self.leading: Iterable[str] = self.flags
        """The options that come before the first operand."""
        self.rest: tuple[str, ...] = ()
        awaited: list[str] | None = None
        previous = ""
        for at, word in enumerate(words):
            if awaited is not None and (word[:2] != "--" or " " in word):
                awaited.append(word)
                awaited = None
            elif word[:1] in ("-", "+") and word[1:2] not in ("", " "):  # A lone `-` and `- item` are no options.
                awaited = self._add_flag(word, options)
                previous = word if awaited is None else ""
            elif len(self.operands) == limit:
                self.rest = tuple(words[at:])
                break
            else:
                if not self.operands:
                    self.leading = tuple(self.flags)
                self.operands.append(word)
                if len(previous) > 2 and "=" not in previous:
                    self.doubtful.append(word)
                previous = ""

    def _add_flag(self, word: str, options: Options) -> list[str] | None:
        """Records an option. If its value is the next word, returns the list that awaits it."""
        name, equals, value = word.partition("=")
        if ":" in name and name.partition(":")[0] in options.takes_value:
            name, equals, value = word.partition(":")
        if options.caseless:
            name = name.lower()
        if options.clusters and word[1] != "-" and name not in options.takes_value:
            for at, letter in enumerate(word[1:20], 2):
                name = f"-{letter}"
                equals = value = word[at:] if name in options.takes_value else ""
                if name in options.takes_value:
                    break
                self.flags.setdefault(name, [])
        values = self.flags.setdefault(name, [])
        if equals:
            values.append(value)
        return values if not equals and name in options.takes_value else None

    def has(self, flags: Iterable[str]) -> bool:
        """Whether any of the flags was given."""
        return not self.flags.keys().isdisjoint(flags)

    def values(self, flags: Iterable[str]) -> list[str]:
        """All values given for these flags."""
        values: list[str] = []
        for flag in flags if self.flags else ():
            if flag in self.flags:
                values += self.flags[flag]
        return values

    def value(self, flags: Iterable[str]) -> str:
        """The last of `values`, or an empty string."""
        values = self.values(flags)
        return values[-1] if values else ""
