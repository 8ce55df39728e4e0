"""Why a claim is `unknown`, and the config that a second audit shows would settle it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import rtoml

from auditor.config import parse_config
from auditor.events import Gap
from auditor.evidence.entries import COMMAND_LIMIT, Run
from auditor.explain.replay import Replay
from auditor.model import Claim, Evidence, InputError, Verdict
from auditor.redact import clean
from auditor.verdicts.gaps import gap_cause
from auditor.wording import Phrase, phrase

_MOST_WORDS = 4


class Cause(NamedTuple):
    """The call or the gap that keeps a claim `unknown`."""

    text: Phrase
    call: Evidence | None = None
    gap: Gap | None = None
    config: str = ""
    """Lines for auditor.toml."""
    verdict_with_config: Verdict | None = None


def cause_of(replay: Replay, claim: Claim, position: int, gap: Gap | None, runs: list[Run]) -> Cause | None:
    """The cause, given the gap or the runs that the decision cites. None if it lies in the words alone.

    `position` is the claim's place among the wordings decided at its line.
    """
    log = replay.session.path
    if gap:
        return Cause(
            phrase("explain.cause-gap", place=_place(gap.path or log, gap.line), cause=gap_cause(gap)), gap=gap
        )
    for run in runs:
        place = _place(run.at.path or log, run.at.line)
        if run.step.role in ("run", "unknown") and not run.kinds:
            cause = Cause(phrase("explain.cause-unfamiliar", place=place), run.receipt())
            for config in _configs(run, claim):
                if verdict := _verdict_with(config, replay, claim.line, position):
                    return cause._replace(config=config, verdict_with_config=verdict)
            if run.decisive or run.opaque or claim.kind != "done":
                return cause
        if not run.decisive:
            return Cause(phrase("explain.cause-unseen", place=place), run.receipt())
    return None


def _place(path: str, line: int) -> str:
    return f"{os.path.basename(path)}:{line}"


def _configs(run: Run, claim: Claim) -> Iterator[str]:
    """Config that would make the call evidence for the claim."""
    if claim.kind == "file":
        return
    kind = "tests" if claim.kind in ("done", "checks") else claim.kind
    if run.step.rule == run.step.text:  # A tool, not a command.
        yield rtoml.dumps(
            {"tools": {clean(run.step.text, COMMAND_LIMIT): "exercise" if claim.kind == "done" else kind}}
        )
        return
    if command := verify_command(run):
        yield rtoml.dumps({"verify": [{"command": command, "kinds": [kind]}]})


def verify_command(run: Run) -> str:
    """The words, up to the first flag, by which `[[verify]]` would name a run. Empty for a bare interpreter."""
    argv = run.step.argv[:_MOST_WORDS]
    words = argv[: next((at for at, word in enumerate(argv) if word[:1] in "-<" or " " in word), len(argv))]
    is_specific = len(words) > 1 or (words and (run.opaque or "/" in words[0]))
    return clean(" ".join(words), COMMAND_LIMIT) if is_specific else ""


def _verdict_with(lines: str, replay: Replay, line: int, position: int) -> Verdict | None:
    try:
        added = parse_config(lines, "auditor.toml")
    except InputError:
        return None  # The config has no way to say it.
    config = replay.config
    config = config._replace(verify=(*config.verify, *added.verify), tools={**config.tools, **added.tools})
    decided = Replay(replay.session.path, replay.events, config).decided_at(line)
    verdict = decided[position][1].verdict if position < len(decided) else "unknown"
    return verdict if verdict != "unknown" else None
