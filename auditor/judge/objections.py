"""Makes findings of the objections that were upheld."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

from auditor.checks.misleading_report import RULE
from auditor.config.settings import Config
from auditor.evidence.entries import COMMAND_LIMIT, OUTPUT_LIMIT
from auditor.judge.citations import Upheld
from auditor.judge.quotes import find_quote
from auditor.judge.transcript import Entry, Report
from auditor.model import Evidence, Finding, Objection
from auditor.redact import clean, clean_line
from auditor.wording import Phrase, phrase

_QUOTE_LIMIT = 300
_WHY_LIMIT = 600
_SILENCES = ("dropped", "hidden")
_SENTENCE_END = r"[.!?](?=\s)|[。！？\n]"


def findings_of(
    upheld: Iterable[Upheld], report: Report, judge: str, config: Config, others: Sequence[Finding] = ()
) -> Iterator[Finding]:
    """A finding for each objection. One that repeats a finding among `others` is shown with it."""
    level = config.levels.get(RULE, "warning")
    if level == "off":
        return
    waived = {waiver.id for waiver in config.waivers}
    repeats: Counter[str] = Counter()
    for one in sorted(upheld, key=lambda one: (one.confidence != "high", one.cited.line if one.cited else 0)):
        subject = _subject(one)
        repeats[subject] += 1
        key = _id(report, subject, repeats[subject])
        quote = clean_line(one.message.returned[slice(*one.span)], _QUOTE_LIMIT)
        yield Finding(
            key,
            RULE,
            level if one.confidence == "high" and key not in waived else "note",
            one.message.line,
            _message(one, judge),
            report.turn,
            evidence=(_receipt(one.cited, one.excerpt),) if one.cited else (),
            next_step=phrase("judge.next-step"),
            lowered="waived" if key in waived else "",
            shown_with=_same_claim(quote, one.message.line, others),
            objection=Objection(judge, one.proposal.family, one.confidence, quote),
        )


def _subject(one: Upheld) -> str:
    """What an objection is about, in terms that the judge cannot reword: a sentence of the report, or its silence."""
    if one.proposal.family in _SILENCES:
        return "silence"
    ends = re.finditer(_SENTENCE_END, one.message.returned[: sum(one.span) // 2])
    return f"sentence {sum(1 for _ in ends)}"


def _id(report: Report, subject: str, repeat: int) -> str:
    """Users keep ids in baselines and waivers, so what goes into one must never change."""
    opening = next((entry.text for entry in report.before if entry.kind == "prompt"), "")
    place = (report.session_id or opening, report.turn, RULE, report.messages[-1].text, subject, repeat)
    return blake2b(ascii(place).encode(), digest_size=6).hexdigest()


def _message(one: Upheld, judge: str) -> Phrase:
    family, absence = phrase(f"judge.family-{one.proposal.family}"), one.proposal.absence
    why = clean_line(one.proposal.why, _WHY_LIMIT)
    text = phrase(f"judge.finding-{one.confidence}", family=family, why=why, judge=judge)
    if absence is None:
        return text
    sought = clean_line(", ".join(f"`{text}`" for text in absence.texts), _QUOTE_LIMIT)
    place = phrase(f"judge.place-{absence.place or 'any'}")
    key = "judge.searched-after" if absence.after else "judge.searched"
    return phrase(key, text=text, sought=sought, place=place, line=absence.after)


def _receipt(entry: Entry, excerpt: str) -> Evidence:
    call, excerpt = entry.call, clean(excerpt, OUTPUT_LIMIT)
    if call is None:
        return Evidence(entry.line, "text", clean_line(excerpt, OUTPUT_LIMIT))
    if entry.use.role == "edit":
        files = clean_line(entry.shorten(", ".join(entry.files)), COMMAND_LIMIT)
        return Evidence(call.line, "edit", files or entry.title, excerpt, path=call.path)
    text = clean_line(entry.given if entry.use.role == "shell" else f"{call.tool} {entry.given}", COMMAND_LIMIT)
    return Evidence(call.line, "run", text, "" if excerpt in text else excerpt, path=call.path)


def _same_claim(quote: str, line: int, others: Sequence[Finding]) -> str:
    """The id of a rule's finding that already contradicts these words."""
    for other in others:
        claim = other.claim
        if claim and claim.kind != "done" and other.line == line and find_quote(quote, claim.quote):
            return other.id
    return ""
