"""An explanation as text for a terminal, or as JSON."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from auditor.explain.causes import Cause
from auditor.explain.explanation import Cancelled, ExplainedClaim, Explanation
from auditor.model import Evidence, Finding
from auditor.output import receipts
from auditor.output.records import Record, claim_record, dumps, evidence_record, finding_record
from auditor.output.text import defuse, one_line
from auditor.output.view import View
from auditor.verdicts.rules import sentence
from auditor.wording import Language, Phrase, phrase

VERSION = 1
_LABEL_WIDTH = 7
_OUTPUT_LINES = 4


def as_json(found: Explanation, language: Language) -> str:
    """The document that docs/explain.md describes."""
    record = {
        "schema": VERSION,
        "path": found.path,
        "line": found.line,
        "claims": [_claim_record(one, language) for one in found.claims],
        "not_claims": [one._asdict() | {"why": one.why.say(language)} for one in found.cancelled],
        "findings": [finding_record(one, language) for one in found.findings],
        "calls": [evidence_record(one) for one in found.calls],
        "notes": [one.say(language) for one in found.notes],
    }
    return dumps(record, indent=2) + "\n"


def _claim_record(one: ExplainedClaim, language: Language) -> Record:
    record = claim_record(one.claim, language) | {
        "rule_text": sentence(one.claim.decided_by).say(language),
        "matched_by": one.matched_by,
        "reading": [part.say(language) for part in one.reading],
        "trace": [
            step._asdict() | {"text": step.text.say(language), "evidence": list(map(evidence_record, step.evidence))}
            for step in one.steps
        ],
    }
    if cause := one.cause:
        record["cause"] = cause._asdict() | {
            "text": cause.text.say(language),
            "call": cause.call and evidence_record(cause.call),
            "gap": cause.gap and {"line": cause.gap.line, "cause": cause.gap.cause, "path": cause.gap.path},
        }
    return record


def as_text(found: Explanation, language: Language, width: int | None = None) -> str:
    """One paragraph for each claim, cancelled wording, finding and note. With `width`, long rows are wrapped."""
    writer = _Writer(View(language), width)
    paragraphs = [
        [f"{one_line(found.path)}:{found.line}"],
        *map(writer.claim, found.claims),
        *map(writer.cancelled, found.cancelled),
        *map(writer.finding, found.findings),
        writer.evidence(found.calls),
        map(writer.say, found.notes),
    ]
    return defuse("\n\n".join(filter(None, map("\n".join, paragraphs)))) + "\n"


class _Writer:
    def __init__(self, view: View, width: int | None) -> None:
        self.view = view
        self.width = width

    def say(self, text: Phrase) -> str:
        return one_line(text.say(self.view.language))

    def claim(self, one: ExplainedClaim) -> Iterator[str]:
        claim = one.claim
        yield self._heading(self.view.say(claim.verdict), self.view.say(f"kind-{claim.kind}"), self.say(claim.reason))
        yield from self._receipt(receipts.of_claim(claim, self.view)[0])
        reading = ("" if self.view.language == "zh" else " ").join(map(self.say, one.reading))
        yield self._row("read", self._by_rule(reading, one.matched_by))
        shown: set[Evidence] = set()
        for step in one.steps:
            yield self._row("why", self._by_rule(self.say(step.text), step.rule))
            yield from self.evidence(item for item in step.evidence if item not in shown)
            shown.update(step.evidence)
        yield self._row("rule", self._by_rule(self.say(sentence(claim.decided_by)), claim.decided_by))
        yield from self.evidence(item for item in claim.evidence if item not in shown)
        if one.cause:
            yield from self._cause(one.cause)

    def _cause(self, cause: Cause) -> Iterator[str]:
        yield self._row("cause", self.say(cause.text))
        if cause.verdict_with_config:
            verdict = self.view.say(cause.verdict_with_config)
            yield self._row("config", self.say(phrase("explain.would-settle", verdict=verdict)))
            yield from (self._indented("", line) for line in cause.config.splitlines())

    def cancelled(self, one: Cancelled) -> Iterator[str]:
        why = self._by_rule(self.say(one.why), one.cancelled_by)
        yield self._heading(self.say(phrase("explain.not-a-claim")), self.view.say(f"kind-{one.kind}"), why)
        yield self._indented(self.view.say("said"), self.view.say("quote", text=one_line(one.quote)))

    def finding(self, finding: Finding) -> Iterator[str]:
        yield self._heading(self.view.say(finding.level), finding.rule, receipts.message(finding, self.view))
        for receipt in receipts.of_finding(finding, self.view):
            if not finding.claim or receipt.role == "next":  # A claim's receipts stand above.
                yield from self._receipt(receipt)
        yield self._row("rule", self.say(phrase("explain.finding-id", id=finding.id, rule=finding.rule)))

    def evidence(self, evidence: Iterable[Evidence]) -> Iterator[str]:
        for item in evidence:
            receipt = receipts.of_evidence(item, self.view)
            outcome = self.view.say(f"outcome-{item.outcome}") if item.outcome else ""
            yield from self._receipt(receipt._replace(aside=receipt.aside or outcome))

    def _receipt(self, receipt: receipts.Receipt) -> Iterator[str]:
        first, *output = receipts.body(receipt, self.view)
        yield self._indented(self.view.say(receipt.role), f"{receipts.place(receipt, self.view)}  {first}".strip())
        yield from (self._indented("", f"  {line}") for line in output[-_OUTPUT_LINES:])

    def _heading(self, word: str, tag: str, text: str) -> str:
        return f"{word}[{tag}]{self.view.say('colon')}{text}"

    def _row(self, label: str, text: str) -> str:
        return self._indented(self.say(phrase(f"explain.{label}")), text)

    def _by_rule(self, text: str, rule: str) -> str:
        return self.say(phrase("explain.by-rule", text=text, rule=rule)) if rule else text

    def _indented(self, label: str, text: str) -> str:
        lead = f"  {set_cell_size(label, _LABEL_WIDTH)} "
        margin = cell_len(lead)
        pieces = Text(text).wrap(Console(), max(self.width - margin, margin)) if self.width else [text]
        return lead + f"\n{' ' * margin}".join(str(piece).rstrip() for piece in pieces)
