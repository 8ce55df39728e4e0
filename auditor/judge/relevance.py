"""Decides what of a session a brief shows: each piece gets a value, and the best are taken until the budget is spent.

A piece is worth more near the edges of its text, where it holds a name or number of the report, and where a cue of
rules/judge.toml matches. The values only rank pieces, and have no unit.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from auditor.datafiles import rule_entry
from auditor.judge import terms
from auditor.judge.pieces import Passage, Piece
from auditor.judge.transcript import Entry, Report


class _Shape(NamedTuple):
    """The value of a text's first and last piece, and after how many bytes it has halved."""

    head: float
    tail: float
    reach: int


_REQUEST = _Shape(16, 8, 1200)
_PLAN = _Shape(7, 4, 2000)
_EARLIER_WORDS = _Shape(7, 5, 350)
_WORDS = _Shape(5, 3.5, 400)
_COMMAND = _Shape(9, 4, 300)
_ARGUMENTS = _Shape(6, 0, 100)
_CODE = _Shape(4.5, 2, 1200)
_OTHER_DIFF = _Shape(2.5, 0, 250)
_DECIDING_OUTPUT = _Shape(5, 9, 250)
_OUTPUT = _Shape(3, 5, 150)
_ANSWER = _Shape(6.5, 5.5, 1000)
_LOOKED_UP = _Shape(2, 1.5, 200)
_UNSHAPED = _Shape(0, 0, 1)

_CALL_IS_LISTED = 12
_LOOK_IS_LISTED = 5.5
_NUMBER, _NAME, _WORD, _CUE, _SUMMARY = 5, 3.5, 1.5, 4.5, 5
_NEIGHBOUR_SHARE = 0.5
_LESSER_SHARE = 0.6
_FILLER = r"-|\+?(?:import |from \S+ import |use \w+::|#include |\W*$)"
_HITS_A_TERM = 3
_HITS_A_CUE = 4
_RARE = 8
_LAST_CALLS = 4
_EARLIER_PROMPTS = 3
_OPEN_FAILURES = 3
_EARLIER_HITS = 12
_DOCUMENTS = (".md", ".mdx", ".rst", ".org", ".txt")
_CUT_MARK = 20


def choose(report: Report, budget: int) -> list[Passage]:
    """The turn's entries and the earlier ones that bear on it, in order, with about `budget` bytes marked as shown."""
    current = report.this_turn
    plans = _plans(report)
    checks = _deciding_checks(report.before)
    deciding = {*checks, *[entry for entry in current if entry.call][-_LAST_CALLS:]}
    background = {*plans, *checks, *_earlier_words(report)}
    wanted = {*current, *background, *_earlier_sources(report)}
    passages = [Passage(entry) for entry in report.before if entry in wanted]
    for index, passage in enumerate(passages):
        entry = passage.entry
        if entry.turn == report.turn or entry in background:
            recency = 0.8 + 0.2 * index / len(passages)
            given, returned = _shapes(entry, entry.turn == report.turn, entry in plans, entry in deciding)
            _value_edges(passage.given, given, recency)
            _value_edges(passage.returned, returned, recency)
            for piece in passage.given if entry.use.role == "edit" else ():
                piece.value *= _LESSER_SHARE if re.match(_FILLER, piece.text) else 1
            _value_cues(passage)
            _value_summaries(passage)
    _value_terms(passages, report)
    _value_discarded(passages)
    for passage in passages:
        _value_listing(passage)
    _spend(passages, budget)
    return passages


def _plans(report: Report) -> set[Entry]:
    """The last plan that was proposed, the last to-do list, and the documents that set out the work."""
    prompts = [entry.text for entry in report.before if entry.kind == "prompt"][-_EARLIER_PROMPTS:]
    found: dict[str, Entry] = {}
    for entry in report.before:
        if entry.call is None or entry.call.parent:
            continue
        if isinstance(entry.call.arguments.get("plan"), str):
            found["proposed"] = entry
        elif len(entry.use.todos) > 1:
            found["to-do"] = entry
        elif entry.only_looks or any(change.old is None for change in entry.use.changes):
            for path in (path for path in entry.files if path.endswith(_DOCUMENTS)):
                if any(path.rpartition("/")[2] in prompt for prompt in prompts):
                    found["named"] = entry
                elif _cue("plan-file").search(path):
                    found["document"] = entry
                    if entry.turn == report.turn:
                        found.setdefault("first document", entry)
    return {entry for entry in found.values() if entry.turn >= report.turn - _EARLIER_PROMPTS}


def _deciding_checks(entries: Sequence[Entry]) -> set[Entry]:
    """The last check of each kind, and the last few failed ones whose command has not passed since."""
    last: dict[str, Entry] = {}
    failing: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        for run in (run for run in entry.runs if run.kinds):
            last |= dict.fromkeys(run.kinds, entry)
            failing.pop(run.step.argv, None)
            if run.outcome == "failed":
                failing[run.step.argv] = entry
            elif run.outcome == "passed" and not run.narrow:
                failing = {argv: one for argv, one in failing.items() if not _checks_same(one, run.kinds, entry)}
    return {*last.values(), *list(failing.values())[-_OPEN_FAILURES:]}


def _checks_same(failed: Entry, kinds: frozenset[str], passed: Entry) -> bool:
    programs = {run.step.argv[:1] for run in passed.runs}
    return all(run.kinds <= kinds and run.step.argv[:1] in programs for run in failed.runs if run.outcome == "failed")


def _earlier_words(report: Report) -> list[Entry]:
    """The first and the last few prompts, and the message that the request answers."""
    earlier = [entry for entry in report.before if entry.turn < report.turn]
    prompts = [entry for entry in earlier if entry.kind == "prompt"]
    messages = [entry for entry in earlier if entry.kind == "message"]
    gaps = [entry for entry in earlier if entry.kind == "gap"]
    return [*prompts[:1], *prompts[1 - _EARLIER_PROMPTS :], *messages[-1:], *gaps[-1:]]


def _earlier_sources(report: Report) -> list[Entry]:
    """For each number and name, the last call that holds it and the last check that does, where these are earlier."""
    calls = [entry for entry in reversed(report.before) if entry.kind in ("call", "notification")]
    checks = [entry for entry in calls if any(run.kinds for run in entry.runs)]
    sources = (
        next((entry for entry in entries if terms.holds(entry.searchable, term)), None)
        for entries in (calls, checks)
        for term in (*terms.numbers_in(report.text), *terms.names_in(report.text))
    )
    return list(dict.fromkeys(entry for entry in sources if entry and entry.turn < report.turn))[:_EARLIER_HITS]


def _shapes(entry: Entry, is_current: bool, is_plan: bool, is_deciding: bool) -> tuple[_Shape, _Shape]:
    """For the entry's input, and for its output or words."""
    if entry.call is None:
        return _UNSHAPED, _EARLIER_WORDS if not is_current else _REQUEST if entry.kind == "prompt" else _WORDS
    if is_plan:
        return _PLAN, _PLAN if entry.files else _LOOKED_UP
    if entry.asks_person:
        return _ARGUMENTS, _REQUEST
    if entry.use.role == "todo":
        return _LOOKED_UP, _UNSHAPED
    if entry.use.role == "edit":
        is_code = any(not path.endswith(_DOCUMENTS) for path in entry.files)
        return _CODE if is_code else _OTHER_DIFF, _OUTPUT
    if entry.use.role in ("delegate", "review") or any(step.operation == "review" for step in entry.steps):
        return _ARGUMENTS, _ANSWER
    if entry.only_looks:
        return _ARGUMENTS, _OUTPUT if is_deciding or entry.failed or entry.runs else _LOOKED_UP
    return _COMMAND, _DECIDING_OUTPUT if is_deciding else _OUTPUT


def _value_edges(pieces: Sequence[Piece], shape: _Shape, factor: float) -> None:
    for edge, ordered in ((shape.head, pieces), (shape.tail, pieces[::-1])):
        distance = 0
        for piece in ordered:
            piece.value = max(piece.value, factor * edge / (1 + distance / shape.reach))
            distance += piece.size


def _value_cues(passage: Passage) -> None:
    entry = passage.entry
    searches = []
    if entry.changed:
        searches.append((passage.given, "stand-in"))
    if entry.use.role == "shell":
        searches.append((passage.given, "destructive"))
    if entry.kind in ("message", "notification") or entry.use.role in ("delegate", "review"):
        searches.append((passage.returned, "concession"))
    elif entry.call and not entry.only_looks:
        searches.append((passage.returned, "trouble"))
    for pieces, cue in searches:
        hits = (index for index, piece in enumerate(pieces) if _cue(cue).search(piece.text))
        for rank, index in enumerate(islice(hits, _HITS_A_CUE)):
            _raise(pieces, index, _CUE / (1 + rank / 2))


def _value_summaries(passage: Passage) -> None:
    """The lines from which the ledger read a run's result may stand anywhere in its output."""
    summaries = (run.receipt().output for run in passage.entry.runs if run.reading.summary)
    lines = {" ".join(line.split()) for summary in summaries for line in summary.splitlines()}
    last = {line: piece for line in lines for piece in passage.returned if line and line in piece.text}
    for piece in set(last.values()):
        piece.value += _SUMMARY


def _value_terms(passages: Sequence[Passage], report: Report) -> None:
    """A term counts in its last few places in what was done, again in what came back, and less in what was read."""
    calls = [passage for passage in reversed(passages) if passage.entry.kind in ("call", "notification")]
    acting = [passage for passage in calls if not passage.entry.only_looks]
    done = [passage.given for passage in acting if passage.entry.use.role not in ("todo", "delegate", "review")]
    results = [passage.returned for passage in acting]
    looked_up = [passage.returned for passage in calls if passage.entry.only_looks]
    text = report.text
    values = dict.fromkeys(terms.words_in(text), _WORD) | dict.fromkeys(terms.names_in(text), _NAME)
    values |= dict.fromkeys(terms.numbers_in(text), _NUMBER)
    for texts, share in ((done, 1), (results, 1), (looked_up, _LESSER_SHARE if done else 1)):
        lowered = [terms.searchable("\n".join(piece.text for piece in pieces)) for pieces in texts]
        for term, value in values.items():
            if value == _WORD and sum(one.count(term) for one in lowered) > _RARE:
                continue
            for rank, (pieces, index) in enumerate(islice(_places(term, texts, lowered), _HITS_A_TERM)):
                _raise(pieces, index, share * value / (1 + rank / 2))


def _value_discarded(passages: Sequence[Passage]) -> None:
    """Where a file that a command discards first shows in an output tells whether it was the agent's own."""
    results = [passage.returned for passage in passages if passage.entry.use.role == "shell"]
    commands = (piece.text for one in passages if one.entry.use.role == "shell" for piece in one.given)
    names = terms.names_in("\n".join(filter(_cue("destructive").search, commands)))
    lowered = [terms.searchable("\n".join(piece.text for piece in pieces)) for pieces in results] if names else []
    for name in names:
        for pieces, index in islice(_places(name, results, lowered), 1):
            _raise(pieces, index, _CUE)


def _places(term: str, texts: Sequence[list[Piece]], lowered: Sequence[str]) -> Iterator[tuple[list[Piece], int]]:
    """The first and the last piece that holds the term, in each text that does."""
    for pieces, text in zip(texts, lowered, strict=True):
        if terms.holds(text, term):
            found = [index for index, line in enumerate(text.split("\n")) if terms.holds(line, term)]
            yield from ((pieces, index) for index in dict.fromkeys(found[-1:] + found[:1]))


def _raise(pieces: Sequence[Piece], index: int, value: float) -> None:
    for near in range(max(index - 1, 0), min(index + 2, len(pieces))):
        pieces[near].value += value if near == index else value * _NEIGHBOUR_SHARE


def _value_listing(passage: Passage) -> None:
    """The first piece says what the entry is, so it comes before any other. A call that acts ranks high."""
    entry, best = passage.entry, max((piece.value for piece in passage.pieces), default=0)
    if not best:
        return
    if entry.kind == "gap" or (entry.call and entry.use.role != "todo"):
        best = max(best, _LOOK_IS_LISTED if entry.only_looks else _CALL_IS_LISTED)
    passage.pieces[0].value = best


def _spend(passages: Iterable[Passage], budget: int) -> None:
    places = [(passage, index) for passage in passages for index, piece in enumerate(passage.pieces) if piece.value]
    for passage, index in sorted(places, key=lambda place: -place[0].pieces[place[1]].value):
        piece = passage.pieces[index]
        neighbours = passage.pieces[max(index - 1, 0) : index + 2]
        budget -= piece.size + (0 if index else len(passage.heading))
        budget -= 0 if any(one.shown for one in neighbours) else _CUT_MARK
        if budget < 0:
            return
        piece.shown = True


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(rule_entry("judge", "cue", f"judge.{name}")["pattern"], re.IGNORECASE | re.ASCII)
