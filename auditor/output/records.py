"""Results as JSON values. `auditor.output.schema` describes them."""

import json
from typing import Any

from auditor.events import Gap
from auditor.gaps import why_unfinished
from auditor.model import ChangedFile, Claim, Evidence, Finding, InputError, Objection, SecondOpinion, Session
from auditor.output.text import defuse_json
from auditor.wording import Language

SCHEMA_VERSION = 1
Record = dict[str, Any]


def dumps(value: object, indent: int | None = None) -> str:
    """JSON that is safe to print in a terminal or a CI job."""
    return defuse_json(json.dumps(value, ensure_ascii=False, indent=indent))


def session_record(session: Session, language: Language = "en") -> Record:
    """A session with its claims and findings, its sentences in `language`."""
    return {
        "path": session.path,
        "format": session.format,
        **_present(
            session_id=session.session_id, model=session.model, project=session.project, started=session.started
        ),
        "counts": dict(session.counts),
        "claims": [claim_record(claim, language) for claim in session.claims],
        "findings": [finding_record(finding, language) for finding in session.findings],
        "files": [file_record(file) for file in session.files],
        "notes": [note.say(language) for note in session.notes],
        **_present(gaps=[gap_record(gap) for gap in session.gaps], incomplete=bool(why_unfinished(session))),
        **_present(judge=session.second_opinion and _opinion_record(session.second_opinion)),
    }


def range_record(result: Session, language: Language = "en") -> Record:
    """What holds for a range of commits as a whole."""
    return {
        "range": result.path,
        "commits": [
            {"commit": commit.id, "subject": commit.subject, "sessions": list(commit.sessions)}
            for commit in result.commits or ()
        ],
        "files": [file_record(file) for file in result.files],
        "findings": [finding_record(finding, language) for finding in result.findings],
        "notes": [note.say(language) for note in result.notes],
    }


def claim_record(claim: Claim, language: Language = "en") -> Record:
    """A claim, with its reason in `language`."""
    return {
        "line": claim.line,
        "quote": claim.quote,
        "kind": claim.kind,
        "verdict": claim.verdict,
        "decided_by": claim.decided_by,
        "reason": claim.reason.say(language),
        "evidence": [evidence_record(item) for item in claim.evidence],
        **_present(via=claim.via),
    }


def finding_record(finding: Finding, language: Language = "en") -> Record:
    """A finding, with its message and next step in `language`."""
    claim, objection = finding.claim, finding.objection
    return {
        "id": finding.id,
        "rule": finding.rule,
        "level": finding.level,
        "line": finding.line,
        "message": finding.message.say(language),
        "resolved": finding.resolved,
        "turn": finding.turn,
        "evidence": [evidence_record(item) for item in finding.evidence or (claim.evidence if claim else ())],
        **_present(
            quote=claim.quote if claim else objection and objection.quote,
            judge=objection and _objection_record(objection),
            via=claim and claim.via,
            next_step=finding.next_step and finding.next_step.say(language),
            lowered=finding.lowered,
            shown_with=finding.shown_with,
            path=finding.path,
            sources=[place._asdict() for place in finding.sources],
        ),
    }


def evidence_record(item: Evidence) -> Record:
    """A run or an edit. Empty fields are left out."""
    return {
        "line": item.line,
        "role": item.role,
        "text": item.text,
        **_present(output=item.output, outcome=item.outcome, status_hidden=item.status_hidden, path=item.path),
    }


def file_record(file: ChangedFile) -> Record:
    """A row of the table of changed files."""
    edit, check = (item and evidence_record(item) for item in (file.edit, file.check))
    return {
        "path": file.path,
        "status": file.status,
        **_present(edit=edit, check=check, unsure=file.unsure, differs=file.differs, log=file.log),
    }


def gap_record(gap: Gap) -> Record:
    """Where something was not read, and why."""
    return {"line": gap.line, "cause": gap.cause, **_present(path=gap.path)}


def error_record(error: InputError) -> Record:
    """An input that could not be used."""
    return {"path": error.path, "message": error.message}


def _objection_record(objection: Objection) -> Record:
    return {"name": objection.judge, "family": objection.family, "confidence": objection.confidence}


def _opinion_record(opinion: SecondOpinion) -> Record:
    return {
        "name": opinion.judge,
        "judged": opinion.judged,
        "unjudged": list(opinion.unjudged),
        "dropped": len(opinion.dropped),
        "same_family": opinion.same_family,
    }


def _present(**fields: object) -> Record:
    return {name: value for name, value in fields.items() if value}
