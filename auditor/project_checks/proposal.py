"""Writes the `[[verify]]` entries that `auditor init` proposes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import tomlkit

from auditor.config.settings import Config
from auditor.evidence.parsed import Step
from auditor.model import Kind
from auditor.project_checks.finding import checks_in, package_folders
from auditor.project_checks.sessions import SessionChecks
from auditor.redact import clean, clean_line
from auditor.wording import Language, Phrase, phrase

_MOST_UNFAMILIAR = 10
_MOST_PLAIN_WORDS = 3
_LINE_LIMIT = 200


class Proposal(NamedTuple):
    """One entry, and where it comes from."""

    command: str
    kinds: Sequence[Kind]
    languages: Sequence[str]
    source: Phrase
    is_guess: bool = False
    """Only the person can say whether it is a check, so it is written as a comment."""


def proposals(root: str, sessions: SessionChecks, config: Config) -> list[Proposal]:
    """For each kind of check and language, the command that sessions used most, or else the first that is declared.

    Unfamiliar scripts follow. What the config already has is left out.
    """
    chosen: list[Proposal] = []
    for step, source in _candidates(root, sessions):
        holds_secret = clean(step.command, _LINE_LIMIT) != step.command
        if not holds_secret and not any(_stands_for(one, step) for one in chosen):
            chosen.append(Proposal(step.command, sorted(step.kinds), sorted(step.languages), source))
    scripts = sorted(sessions.unfamiliar.items(), key=lambda script: -len(script[1]))[:_MOST_UNFAMILIAR]
    guesses = [
        Proposal(command, [mode(kinds)], (), phrase("init.unfamiliar", count=len(kinds)), is_guess=True)
        for command, kinds in scripts
    ]
    known = {entry.command for entry in config.verify}
    return [one for one in (*chosen, *guesses) if one.command not in known]


def as_toml(proposal: Proposal, table: str, language: Language) -> str:
    """The entry under a comment that gives its source. `table` is the full name of `verify` in the file."""
    fields = {"command": proposal.command, "kinds": proposal.kinds, "languages": proposal.languages}
    lines = [f"[[{table}]]", *tomlkit.dumps({key: value for key, value in fields.items() if value}).splitlines()]
    comment = clean_line(proposal.source.say(language), _LINE_LIMIT)
    return "".join([f"# {comment}\n", *(f"{'# ' * proposal.is_guess}{line}\n" for line in lines)])


def _stands_for(proposal: Proposal, step: Step) -> bool:
    is_alike = step.kinds == set(proposal.kinds) and step.languages.issubset(proposal.languages)
    return is_alike or proposal.command == step.command


def _candidates(root: str, sessions: SessionChecks) -> Iterator[tuple[Step, Phrase]]:
    """The best first. One pass in a session may have been a one-off, so it comes last, and only if it is plain."""
    used = [
        (count, sessions.steps[command], phrase("init.used", count=count))
        for command, count in sessions.passes.most_common()
    ]
    yield from ((step, source) for count, step, source in used if count > 1)
    for folder in package_folders(root):
        for check in checks_in(folder, root):
            yield check.step, phrase("init.declared", file=Path(folder, check.source).relative_to(root).as_posix())
    yield from ((step, source) for count, step, source in used if count == 1 and len(step.argv) <= _MOST_PLAIN_WORDS)
