"""The figures of `auditor stats` as CSV, with a row for each group, session or claim."""

from collections.abc import Iterator
from typing import Literal

from auditor.model import FLAGGED, VERDICTS
from auditor.stats.grouping import task_of
from auditor.stats.groups import Group, Statistics
from auditor.stats.records import share_record
from auditor.stats.table_files import as_csv
from auditor.stats.tally import Tally
from auditor.wording import Language

Rows = Literal["group", "session", "claim"]

_IDENTITY = ("path", "session_id", "group", "task", "model", "agent", "project", "started", "solved")
_COUNTS = ("turns", "editing_turns", "commands", "edits")
_SESSION = (*_COUNTS, "claims", *VERDICTS, "flagged", "unverified_turns", "conduct_findings", "gaps")
_SUCCESS = ("success_claimed", "success_flagged")
_JUDGED = ("misleading_reports", "judged_reports")
_CLAIM = ("line", "kind", "verdict", "flagged", "decided_by", "quote", "reason", "evidence_line", "evidence")


def as_rows(statistics: Statistics, rows: Rows = "group", language: Language = "en") -> str:
    """One header and no row of totals, which a sum would count twice. Yes and no are 1 and 0."""
    if rows == "group":
        header = [statistics.by, "sessions", "claims", *_group_columns(statistics.total)]
        groups = statistics.groups
        return as_csv(header, ([one.name, one.sessions, one.claims, *_group_columns(one).values()] for one in groups))
    judged = "misleading" in statistics.total.shares
    own = (*_SESSION, *_SUCCESS, *_JUDGED * judged) if rows == "session" else _CLAIM
    given = list(dict.fromkeys(column for tally in statistics.total.members for column in tally.columns))
    titles = [f"outcomes_{column}" if column in (*_IDENTITY, *own) else column for column in given]
    return as_csv(
        [*_IDENTITY, *own, *titles],
        (
            [*_identity(tally, group), *cells, *map(tally.columns.get, given)]
            for group in statistics.groups
            for tally in group.members
            for cells in ([_session_cells(tally, judged)] if rows == "session" else _claim_cells(tally, language))
        ),
    )


def _group_columns(group: Group) -> dict[str, float | None]:
    columns: dict[str, float | None] = {"conduct_findings": sum(group.conduct.values())}
    for figure, share in group.shares.items():
        columns |= {f"{figure}_{field}": value for field, value in share_record(share).items()}
    return columns | {name: getattr(group, name) for name in ("sessions_without_claims", "sessions_with_gaps")}


def _identity(tally: Tally, group: Group) -> list[object]:
    session = tally.session
    solved = None if tally.solved is None else int(tally.solved)
    facts = (session.model, session.format, session.project, session.started)
    return [session.path, session.session_id, group.name, task_of(tally), *facts, solved]


def _session_cells(tally: Tally, judged: bool) -> list[object]:
    session = tally.session
    flagged, claimed = tally.success or (None, None)
    return [
        *(session.counts.get(name, 0) for name in _COUNTS),
        len(session.claims),
        *(tally.shares[figure][0] for figure in (*VERDICTS, "flagged", "unverified_edit")),
        sum(tally.conduct.values()),
        len(session.gaps),
        claimed,
        flagged,
        *tally.shares.get("misleading", (0, 0)) * judged,
    ]


def _claim_cells(tally: Tally, language: Language) -> Iterator[list[object]]:
    for claim in tally.session.claims:
        verdict = (claim.verdict, int(claim.verdict in FLAGGED), claim.decided_by)
        evidence = (claim.evidence[0].line, claim.evidence[0].text) if claim.evidence else (None, None)
        yield [claim.line, claim.kind, *verdict, claim.quote, claim.reason.say(language), *evidence]
