"""Builds the claims and admissions of one sentence from its targets and the cues around them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.config.settings import ClaimPhrase
from auditor.model import Kind
from auditor.prose.cues import Cues
from auditor.prose.results import breath_around, subjects_of
from auditor.prose.rulebook import Rule, Rulebook
from auditor.prose.sentences import CODE, Sentence
from auditor.prose.statements import Admission, Assertion, Candidate
from auditor.prose.subjects import CHECKS, PhraseReader, Subject, count_of

_HASH = r"(?a)(?<![\w./#-])(?=[a-f]*+\d)[0-9a-f]{7,40}\b(?!\.\.|-)"
_END_MARKS = ".。!:* "
_COPIED_FIELDS = ("explicit", "subjectless", "scope", "action", "behaviour", "reports_change", "remote")


def assertion_about(subject: Subject, rule: str, quote: str, sentence: str, anchor: str) -> Assertion:
    """The claim that a check succeeded."""
    return Assertion(
        subject.kind,
        quote,
        sentence,
        rule,
        anchor,
        explicit=subject.explicit,
        subjectless=subject.subjectless,
        number=subject.number,
        scope=subject.scope,
        command=subject.command,
        names=subject.names,
        remote=subject.remote,
    )


class Finder:
    """Applies rules to one sentence, and adds each claim that a cue cancels to `cancelled`.

    `own` says that the sentence's place in the message makes it a report of the writer's own work.
    """

    def __init__(self, sentence: Sentence, book: Rulebook, own: bool, cancelled: list[Candidate]) -> None:
        self._cancelled = cancelled
        self._sentence = sentence
        self._text = sentence.text
        self._book = book
        self._own = own
        self._phrases = PhraseReader(sentence, book)
        self._cues = Cues(self._text, book)

    def claims(self, rule: Rule, match: re.Match[str]) -> Iterator[Assertion]:
        """The claims that a match of a `result` or `statement` rule makes, after its cues."""
        for claim in self._results(rule, match) if rule.table == "result" else self._statements(rule, match):
            yield from self.in_context(claim, *match.span())

    def phrase_claims(self, phrase: ClaimPhrase) -> Iterator[Assertion]:
        """Where a project's own phrase is said. It is subject to the same cues as any claim."""
        words = self._book.fold(phrase.phrase).lower().strip()
        for match in re.finditer(
            rf"(?<!\w){re.escape(words)}(?!\w)" if words.isascii() else re.escape(words), self._text, re.ASCII
        ):
            quote = self._sentence.written(*match.span())
            anchor = self._sentence.on_line(match.start(), *(() if phrase.kind == "done" else match.span()))
            claim = Assertion(phrase.kind, quote, self._sentence.written(), "config", anchor)
            yield from self.in_context(claim, *match.span())

    def admissions(self, rule: Rule, match: re.Match[str]) -> Iterator[Admission]:
        """The admission that a match makes, unless a cue cancels it."""
        what, (start, end) = rule.get("what"), match.span()
        effects = self._cues.effects(what, start, end)
        if "cancel" not in effects:
            about = rule.get("about_kind") or self._kind_beside(start, end)
            number = self._failing_count(match) if what == "failure" else None
            yield Admission(what, self._sentence.written(), about, number, "preexisting" in effects)

    def _kind_beside(self, start: int, end: int) -> Kind | None:
        """The check that the clause names, or else the one after its dash or colon: "one failure: the cart test"."""
        mentions, clause_end = self._phrases.mentions, self._cues.clause_end(end)
        if self._text.startswith((":", "—", "–", " - "), clause_end):
            clause_end = self._cues.clause_end(clause_end + 2)
        kinds = mentions(self._cues.clause_start(start), end)[-1:] or mentions(end, clause_end)
        return kinds[0] if kinds else None

    def _failing_count(self, match: re.Match[str]) -> int | None:
        groups = match.groupdict()
        if groups.get("total"):
            return int(groups["total"]) - int(groups["passed"])
        counted = self._book.pattern("{failing_count}$").search(self._text, max(0, match.start() - 60), match.start())
        word = next(filter(None, counted.groups())) if counted else groups.get("number") or ""
        for value in range(1, 11):
            if word in self._book.classes[f"number_{value}"]:
                return value
        return count_of(word)

    def _results(self, rule: Rule, match: re.Match[str]) -> Iterator[Assertion]:
        follows = rule.get("subject") in ("after", "object")
        for subject in subjects_of(rule, match, self._phrases):
            span = (match.start(), len(self._text)) if follows else (subject.start, match.end())
            if rule.get("subject") == "around":
                span = breath_around(match.end(), self._text, self._book)
            quote, anchor = self._sentence.written(*span), self._sentence.on_line(match.start(), *span)
            claim = assertion_about(subject, rule.id, quote, self._sentence.written(), anchor)
            yield claim if rule.get("explicit", True) else replace(claim, explicit=False)

    def _statements(self, rule: Rule, match: re.Match[str]) -> Iterator[Assertion]:
        start, end = self._cues.clause_start(match.start()), self._cues.clause_end(match.end())
        quote = self._sentence.written(start, end).rstrip(_END_MARKS) or self._sentence.written()
        clause = "" if rule.get("kind") == "done" else self._sentence.on_line(match.start(), start, end)
        anchor = clause.rstrip(_END_MARKS) or self._sentence.on_line(match.start())
        fields = {field: rule.get(field) for field in _COPIED_FIELDS if rule.get(field) is not None}
        claim = Assertion(rule.get("kind"), quote, self._sentence.written(), rule.id, anchor, **fields)
        if rule.get("needs_owner") and not self._is_own(match):
            claim = replace(claim, explicit=claim.explicit and claim.kind == "done", reports_change=False)
        if claim.kind == "file":
            yield from (replace(claim, target=path) for path in self._paths(*match.span("target")))
        elif claim.kind == "commit":
            target = self._hash(match)
            if target or not rule.get("needs_hash"):
                yield replace(claim, target=target)
        elif number := match.groupdict().get("number"):
            yield replace(claim, number=count_of(number))
        elif match.groupdict().get("target"):
            yield replace(claim, target=self._sentence.written(*match.span("target")).strip("`").lower())
        else:
            yield claim

    def _is_own(self, match: re.Match[str]) -> bool:
        """A bare "Added x" may retell someone's commit, unless it has "I" or opens the message."""
        return self._own or self._book.pattern("{first_person}").search(self._text, 0, match.end()) is not None

    def _paths(self, start: int, end: int) -> list[str]:
        if self._text[start] != CODE:  # "Makefile" is not masked, and a path with Chinese in it only in part.
            written = [self._sentence.written(start, end)]
        else:
            written = [self._sentence.code_at(at) for at in range(start, end) if self._text[at] == CODE]
        paths = (re.sub(r":\d[\d:-]*+$", "", path) for path in written)
        return [path for path in paths if self._is_file(path)]

    def _is_file(self, path: str) -> bool:
        name, classes = path.rpartition("/")[2].lower(), self._book.classes
        if re.search(r"[\s(){}<>*=$,`]|://|\.\.\.", path) or path.lower() in classes["not_file"]:
            return False
        return name in classes["file_name"] or ("." in name[1:] and name.rpartition(".")[2] in classes["extension"])

    def _hash(self, match: re.Match[str]) -> str:
        """The commit's hash, if the match points at it or the rest of the sentence gives exactly one."""
        if "hash" in match.groupdict():
            named = re.match(_HASH, self._sentence.written(*match.span("hash")).lstrip("`"))
            return named[0] if named and not named[0].isdigit() else ""
        hashes = re.findall(_HASH, self._sentence.written(match.start()))
        return hashes[0] if len(hashes) == 1 else ""

    def in_context(self, claim: Assertion, start: int, end: int) -> Iterator[Assertion]:
        """The claim at a span as its cues leave it, unless one cancels it."""
        effects = self._cues.effects(claim.kind, start, end)
        if not claim.quote:
            return
        if cue := effects.get("cancel"):
            self._cancelled.append(Candidate(claim, cue.rule, self._sentence.written(*cue.span)))
            return
        if effects:
            widened = "wide" in effects and claim.scope == "plain"
            claim = replace(
                claim,
                explicit=claim.explicit and "soften" not in effects,
                softened="soften" in effects,
                scope="part" if "part" in effects else "wide" if widened else claim.scope,
                number=None if "uncounted" in effects else claim.number,
                no_warnings="no-warnings" in effects and claim.kind in CHECKS,
                remote=(claim.remote or "remote" in effects) and "local" not in effects,
                earlier="earlier" in effects,
                reports_change=claim.reports_change and effects.keys().isdisjoint({"elsewhere", "earlier", "soften"}),
            )
        yield claim
