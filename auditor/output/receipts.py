"""The lines under a finding or a claim: what was said, what ran, what was edited, and what to do next."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from auditor.model import Claim, Evidence, Finding, Session
from auditor.output.text import one_line
from auditor.output.view import View
from auditor.redact import inert

_FILES_SHOWN = 5


class Receipt(NamedTuple):
    """One line under a finding or a claim, before a format lays it out."""

    role: str
    """`said`, `run`, `edit`, `text`, `file`, `at`, `next` or `id`."""
    text: str
    line: int = 0
    path: str = ""
    """The log that `line` counts in, if it is not the main one."""
    output: str = ""
    aside: str = ""
    outcome: str = ""


def of_claim(claim: Claim, view: View) -> list[Receipt]:
    """What was said, then the evidence."""
    return [_said(claim, view), *(of_evidence(item, view) for item in claim.evidence)]


def of_finding(finding: Finding, view: View) -> list[Receipt]:
    """The finding's claim if it has one, its evidence, and the next step."""
    receipts = [_said(finding.claim, view)] if finding.claim else []
    if finding.objection:
        receipts.append(Receipt("said", view.say("quote", text=one_line(finding.objection.quote)), finding.line))
    receipts += [of_evidence(item, view) for item in evidence_of(finding)]
    if not finding.line:
        receipts += [Receipt("file", one_line(f"{one.path}:{one.line}")) for one in finding.sources[:_FILES_SHOWN]]
    elif all(receipt.line != finding.line for receipt in receipts):
        receipts.insert(0, Receipt("at", "", finding.line, finding.path))
    if finding.next_step and not finding.resolved:
        receipts.append(Receipt("next", one_line(finding.next_step.say(view.language))))
    return receipts


def evidence_of(finding: Finding) -> tuple[Evidence, ...]:
    """The finding's own evidence, or else that of its claim."""
    return finding.evidence or (finding.claim.evidence if finding.claim else ())


def of_evidence(item: Evidence, view: View) -> Receipt:
    """A run or an edit, with a remark where its output does not show the outcome."""
    output = inert(item.output).strip("\n").rstrip()
    aside = ""
    if item.status_hidden:
        aside = view.say("pipe-hid-status" if re.search(r"(?<!\|)\|(?!\|)", item.text) else "chain-hid-status")
    elif item.outcome and (not output or item.outcome not in ("passed", "failed")):
        aside = view.say(f"outcome-{item.outcome}")
    text = re.sub(r"\n\s*+", " ⏎ ", inert(item.text).strip())
    return Receipt(item.role, one_line(text), item.line, item.path, output, aside, item.outcome or "")


def message(finding: Finding, view: View) -> str:
    """What is wrong, and why it is only a note."""
    text = one_line(finding.message.say(view.language))
    why = finding.lowered or ("resolved" if finding.resolved else "")
    return f"{text} {view.say('aside', text=view.say(f'lowered-{why}'))}" if why else text


def place(receipt: Receipt, view: View, log_name: str = "") -> str:
    """`name:line`, or only the line where the report has already named the log."""
    if not receipt.line:
        return ""
    name = os.path.basename(receipt.path) or log_name
    return f"{one_line(name)}:{receipt.line}" if name else view.say("line", line=receipt.line)


def body(receipt: Receipt, view: View) -> list[str]:
    """Its text, then its output, with the aside at the end."""
    lines = [receipt.text, *(line.expandtabs(4).rstrip() for line in receipt.output.split("\n") if line.strip())]
    if receipt.aside:
        lines[-1] += "  " + view.say("aside", text=receipt.aside)
    return lines


def plain(receipts: Iterable[Receipt], view: View) -> str:
    """The receipts as plain text, for formats that hold a block of it."""
    lines = []
    for receipt in receipts:
        first, *rest = body(receipt, view)
        lines.append(
            "  ".join(filter(None, [view.say(receipt.role).ljust(len(view.say("next"))), place(receipt, view), first]))
        )
        lines += [f"      {line}" for line in rest]
    return "\n".join(lines)


def waiver_lines(session: Session, view: View) -> dict[str, str]:
    """By id, a line of TOML for the config's [waivers] for each finding that fails the gate."""
    return {
        found.id: f'"{found.id}" = "{view.say("reason-placeholder")}"  '
        + one_line(f"# {found.rule}, {_where(found, session)}")
        for found in session.findings
        if view.fails(found)
    }


def _where(finding: Finding, session: Session) -> str:
    if finding.sources:
        return finding.sources[0].path
    return f"{os.path.basename(session.path)}:{finding.line}" if finding.line else session.path


def _said(claim: Claim, view: View) -> Receipt:
    aside = view.say(f"via-{claim.via}") if claim.via else ""
    return Receipt("said", view.say("quote", text=one_line(claim.quote)), claim.line, aside=aside)
