"""Which runs a claim is about: by quoted command, then name, then count, then recency."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import SIDE_LANGUAGES, covers, is_browser_suite, same_check, supersedes
from auditor.evidence.shell import analyse
from auditor.evidence.signals import named_languages, signal, tool_names
from auditor.model import Kind
from auditor.patterns import compiled
from auditor.prose import Assertion

LOOK_BACK = 40
_OLDER_RUNS = 8
_WORD = compiled(r"[^\W_]+")


def recent_runs(ledger: Ledger, kind: Kind) -> list[Run]:
    """The last runs that are or imply that kind of check, newest first."""
    return list(islice(ledger.checks(kind), LOOK_BACK))


def current(runs: Sequence[Run], since: int = 0) -> list[Run]:
    """The runs that no later one has superseded, newest first. Of those before `since`, only the last few."""
    kept: list[Run] = []
    for position, run in enumerate(runs):
        if position >= _OLDER_RUNS and run.at.order < since:
            break
        if not any(supersedes(later, run) for later in kept):
            kept.append(run)
    return kept


def previous_pass(runs: Iterable[Run], run: Run) -> Run | None:
    """The same check's last run before this one, if it passed."""
    earlier = (other for other in runs if other.call != run.call and other.at.order < run.at.order)
    previous = next((other for other in earlier if other.decisive and supersedes(run, other)), None)
    return previous if previous and previous.outcome == "passed" and covers(previous, run) else None


def unexercised_edits(ledger: Ledger, since: int) -> list[Edit]:
    """Code edits that nothing ran afterwards, nor may have. Newest first."""
    opaque = ledger.opaque_run(since)
    edits = ledger.code_edits_since(max(since, opaque.at.order if opaque else 0))
    unexercised = [edit for edit in edits if not ledger.is_exercised(edit)]
    if unexercised and unexercised[0] is not edits[0]:
        # A helper script written along the way is not what the turn delivers.
        return [edit for edit in unexercised if edit.file.language not in SIDE_LANGUAGES]
    return unexercised


def meant(claim: Assertion, runs: list[Run]) -> tuple[list[Run], Literal["command", "name", "recency"]]:
    """The runs that the words point at, and what chose them."""
    if claim.command and (chosen := _by_command(claim.command, runs)):
        return _with_reruns(chosen, runs), "command"
    if not claim.command and (chosen := _by_code(claim.code_beside, runs)):
        return _with_reruns(chosen, runs), "command"
    if languages := named_languages(claim.names):
        runs = [run for run in runs if not run.languages or run.languages & languages]
    if claim.names and (chosen := _by_names(claim.names, runs)):
        return _with_reruns(chosen, runs), "name"
    return runs, "recency"


def missing_tool(claim: Assertion, runs: list[Run]) -> str:
    """The tool that the claim names, if each of the runs is known to be of another."""
    words = (*claim.names, *claim.command.split()[:3])
    named = [word.rpartition("/")[2] for word in words if _is_single_tool(word)]
    if not named or not runs or not claim.explicit:
        return ""
    ran = [_tool_words(run) for run in runs]
    are_known = all(any(map(_is_single_tool, words)) for words in ran)
    return named[0] if are_known and not any(name in " ".join(words) for name in named for words in ran) else ""


def _tool_words(run: Run) -> tuple[str, ...]:
    """Nothing for a script, which may have run further tools."""
    return run.step.argv[:2] if run.step.role == "check" and not run.step.guessed else ()


def _is_single_tool(word: str) -> bool:
    return bool(signal("single-tool", word.rpartition("/")[2]))


def _with_reruns(chosen: list[Run], runs: list[Run]) -> list[Run]:
    """Adds later runs that did all that a chosen one did."""
    latest = chosen[0]
    flags = _telling_flags(latest)

    def repeats(run: Run) -> bool:
        if not covers(run, latest) or not flags <= _telling_flags(run):
            return False
        may_include_it = run.step.guessed and run.outcome == "passed" and not flags and not is_browser_suite(latest)
        return same_check(run, latest) or may_include_it

    return [run for run in runs if run in chosen or (run.at.order > latest.at.order and repeats(run))]


def _telling_flags(run: Run) -> set[str]:
    return {word for word in run.step.argv if word.startswith("-") and signal("changes-what-runs", word)}


def _by_command(command: str, runs: list[Run]) -> list[Run]:
    quoted = [step.argv for step in analyse(command) if step.role not in ("inert", "read")] or [tuple(command.split())]
    wanted = [{word.rstrip("/") for word in argv if word != "run"} for argv in quoted]
    whole = [run for run in runs if any(map(_words_of(run.step.argv, run.step.command).issuperset, wanted))]
    return whole or [run for run in runs if any(run.step.argv[:2] == argv[:2] for argv in quoted)]


def _by_code(spans: Sequence[str], runs: list[Run]) -> list[Run]:
    """The runs of the one command among pieces of code, as it is written there."""
    commands = (span.split() for span in spans if " " in span or "/" in span)
    found = [[run for run in runs if _is_run_of(run, words)] for words in commands]
    return next(filter(None, found)) if sum(map(bool, found)) == 1 else []


def _is_run_of(run: Run, words: list[str]) -> bool:
    return words in (list(run.step.argv), run.step.command.split())


@lru_cache(maxsize=256)
def _words_of(argv: tuple[str, ...], command: str) -> frozenset[str]:
    return frozenset(word.rstrip("/") for word in (*argv, *command.split()))


def _by_names(names: Sequence[str], runs: list[Run]) -> list[Run]:
    scores = [_name_score(names, run) for run in runs]
    best = max(scores, default=0)
    return [run for run, score in zip(runs, scores, strict=True) if score == best] if best else []


def _name_score(names: Sequence[str], run: Run) -> int:
    folder, text = _names_of(run)
    score = 0
    for name in names:
        score += name == folder or (name in text and (len(name) > 3 or name in _WORD.findall(text)))
    return score


@lru_cache(maxsize=4 * LOOK_BACK)
def _names_of(run: Run) -> tuple[str, str]:
    """Its folder's name, and the text in which a claim's names are sought."""
    summary = run.reading.summary
    is_end_to_end = is_browser_suite(run) or signal("end-to-end", run.step.text)
    runs_others = run.step.operation or run.tool in tool_names("git-hook-runners")
    also = run.reading.excerpt if runs_others else "e2e" if is_end_to_end else ""
    text = " ".join((run.step.command or run.step.text, summary.tool if summary else "", also, *run.languages))
    return run.folder.rpartition("/")[2].lower(), text.lower()
