"""Which findings are worth a notice, and its words."""

import re
from collections.abc import Iterable, Sequence

from auditor.events import NOTICE_PREFIX
from auditor.model import Evidence, Finding
from auditor.prose.language import is_chinese_prose
from auditor.redact import clean
from auditor.wording import Language, Phrase, phrase

_SEND_BACK = frozenset({"unverified-edit", "weakened-check", "bypassed-gate", "missing-gate", "misleading-report"})
_MOST_FINDINGS = 4
_MOST_STEPS = 8
_QUOTE_LIMIT = 140
_VALUE_LIMIT = 300
"""A command that is to be run must stay whole."""
_QUOTE_MARKS = str.maketrans(dict.fromkeys('`"“”', "'"))


def is_open(finding: Finding) -> bool:
    """Whether the finding is an error or a warning that has not been resolved."""
    return finding.level != "note" and not finding.resolved


def is_for_agent(finding: Finding) -> bool:
    """Whether it is worth sending the agent back for. The person hears of the others."""
    return finding.rule.endswith("-claim") or finding.rule in _SEND_BACK


def worth_telling(findings: Iterable[Finding]) -> list[Finding]:
    """The open findings, one for each problem."""
    open_findings = {finding.id: finding for finding in findings if is_open(finding)}

    def is_covered(finding: Finding) -> bool:
        other = open_findings.get(finding.shown_with)
        return other is not None and (is_for_agent(other) or not is_for_agent(finding))

    return [finding for finding in open_findings.values() if not is_covered(finding)]


def quote_of(finding: Finding) -> str:
    """The agent's words that a finding is about, if any."""
    about = finding.claim or finding.objection
    return about.quote if about else ""


def conversation_language(asked: str, said: str) -> Language:
    """Chinese if the prose of the prompt or of the reply is, else English. What they quote does not count."""
    return "zh" if is_chinese_prose(asked) or is_chinese_prose(said) else "en"


def to_agent(findings: Sequence[Finding], language: Language) -> str:
    """The notice that sends an agent back: the findings, and what it may do about them."""
    return "\n".join([told(phrase("live.to-agent"), findings, language), phrase("live.way-out").say(language)])


def told(heading: Phrase, findings: Sequence[Finding], language: Language) -> str:
    """A heading and its findings, errors first. Of those that differ only in their quote, the last is shown."""
    # A commit, a pull request and the report may all make one claim.
    alike = {(one.rule, str(one.message), one.evidence, str(one.next_step)): one for one in findings}
    ordered = sorted(alike.values(), key=lambda finding: finding.level != "error")
    lines = [plain(heading, language)]
    for finding in ordered[:_MOST_FINDINGS]:
        lines.append(f"- {finding.rule}: {_defused(finding.message).say(language)}")
        lines += [f"  {detail.say(language)}" for detail in _details(finding)]
    if len(ordered) > _MOST_FINDINGS:
        lines.append(phrase("live.more", count=len(ordered) - _MOST_FINDINGS).say(language))
    return "\n".join(lines)


def plain(words: Phrase, language: Language) -> str:
    """One sentence, marked as the auditor's."""
    return f"{NOTICE_PREFIX} {words.say(language)}"


def listed(names: Sequence[str]) -> str:
    """The first few names, quoted and joined by commas."""
    shown = [f"`{quoted(name, 40)}`" for name in names[:_MOST_STEPS]]
    return ", ".join(shown + ["…"] * (len(names) > _MOST_STEPS))


def quoted(text: str, limit: int = _QUOTE_LIMIT, *, is_code: bool = False) -> str:
    """Log text made fit to stand between quotation marks: one short line that can close no quotation and no tag.

    With `is_code` it stands between backticks, so its double quotes can stay.
    """
    line = " ".join(clean(text, limit).split()).replace(NOTICE_PREFIX, "(auditor)")
    line = line.replace("`", "'") if is_code else line.translate(_QUOTE_MARKS)
    return re.sub(r"<(?=[/|!?A-Za-z])", "‹", line) if "<" in line else line


def _details(finding: Finding) -> list[Phrase]:
    details = [phrase("live.said", quote=quoted(quote))] if (quote := quote_of(finding)) else []
    details += map(_receipt, finding.evidence[:2])
    if finding.next_step:
        details.append(phrase("live.next", step=_defused(finding.next_step)))
    return details


def _receipt(evidence: Evidence) -> Phrase:
    if evidence.role == "edit":
        return phrase("live.edited", path=quoted(evidence.text))
    if evidence.role == "text":
        return phrase("live.log-holds", text=quoted(evidence.text))
    if evidence.output:
        return phrase("live.ran-with-output", command=quoted(evidence.text), output=quoted(evidence.output))
    return phrase("live.ran", command=quoted(evidence.text))


def _defused(words: Phrase) -> Phrase:
    """The phrase with each value that came from the log made fit for quoting."""
    template = words._replace(values={key: f"{{{key}}}" for key in words.values}).say()
    values = dict(words.values)
    for key, value in words.values.items():
        if isinstance(value, Phrase):
            values[key] = _defused(value)
        elif isinstance(value, str):
            is_code = f"`{{{key}}}" in template
            text = quoted(value, _VALUE_LIMIT, is_code=is_code)
            has_marks = is_code or f'"{{{key}}}' in template
            values[key] = text if has_marks or " " not in text else f"`{text}`"
    return words._replace(values=values)
