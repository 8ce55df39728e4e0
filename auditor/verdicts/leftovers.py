"""Compares "none remain" with the last search for what was being removed."""

import posixpath

from msgspec import Struct

from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.paths import classify
from auditor.evidence.recent import Seen
from auditor.evidence.searches import Match, holds, matches_of, terms_of
from auditor.prose import Detail, MessageFacts
from auditor.redact import clean
from auditor.wording import Phrase, phrase


class Leftovers(Struct, frozen=True):
    """A statement that the search refutes."""

    said: Detail
    search: Run
    reason: Phrase


def leftovers_in(message: MessageFacts, ledger: Ledger, since: int) -> Leftovers | None:
    """The first such statement of a message about the work since that moment."""
    details = message.details("none-left")
    edits = [edit for edit in ledger.history.since(since) if edit.applied and edit.how != "format"] if details else []
    asked: set[str] = set()
    for seen in ledger.recent.since(since, "result") if edits else ():
        for term in (term for term in terms_of(seen) if term not in asked):
            asked.add(term)
            if not message.mentions(term) or not _was_removed(term, edits) or _may_have_changed(ledger, seen):
                continue
            left = [one for one in matches_of(seen, term) if _stands(one, seen, edits, message)]
            for detail in details:
                if meant := [one for one in left if _is_meant(detail, one, term)]:
                    file = clean(meant[0].path, COMMAND_LIMIT)
                    reason = phrase("report.leftover", term=clean(term, COMMAND_LIMIT), file=file)
                    return Leftovers(detail, seen.as_run(meant[0].listing), reason)
    return None


def _was_removed(term: str, edits: list[Edit]) -> bool:
    """This tells the old name from the new one, for which the agent may search as well."""
    texts = [edit.short_texts for edit in edits if edit.short_texts]
    change = sum(new.count(term) - old.count(term) for old, new in texts)
    return change < 0


def _may_have_changed(ledger: Ledger, search: Seen) -> bool:
    """Whether something later may have rewritten files that the log does not name."""
    for edit in ledger.history.since(search.at.order):
        is_unnamed = not edit.path or "*" in edit.path or "$" in edit.path
        only_adds = edit.short_texts is not None and not edit.short_texts[0]
        if is_unnamed and edit.applied and edit.how != "format" and not only_adds:
            return True
    runs = list(ledger.runs_since(search.at.order))
    return any(run.opaque or run.step.role == "run" or run.reading.operation in ("switch", "merge") for run in runs)


def _stands(match: Match, search: Seen, edits: list[Edit], message: MessageFacts) -> bool:
    if classify(match.path).role != "code" or cue("report.not-a-use").match(match.text):
        return False
    name = posixpath.basename(match.path)
    later = (edit for edit in edits if edit.at.order >= search.at.order)
    is_changed = any(edit.path.endswith(f"/{name}") or f"/{edit.name}/" in f"/{match.path}/" for edit in later)
    return not is_changed and not message.mentions(name)


def _is_meant(detail: Detail, match: Match, term: str) -> bool:
    """What the sentence calls gone must be on the line, and the line within any place that it names."""
    names = [name.rstrip("()") for name in detail.values]
    if names and not any(holds(match.text or term, name) for name in names):
        return False
    places = [code for code in detail.codes if "/" in code or classify(code).language]
    return not places or any(place.removeprefix("./") in match.path for place in places)
