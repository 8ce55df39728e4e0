"""What an audit produces. All text in here that came from a log is already masked and free of escapes."""

import sys
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from auditor.errors import InputError as InputError
from auditor.events import Event, Gap
from auditor.wording import Phrase

Kind = Literal["tests", "build", "lint", "types", "checks", "commit", "push", "deploy", "file", "done", "review"]
Verdict = Literal["supported", "contradicted", "stale", "overstated", "unsupported", "unknown"]
Level = Literal["error", "warning", "note"]
Outcome = Literal["passed", "failed", "empty", "unfinished", "not-run", "unknown"]
FileStatus = Literal["tested", "run", "static", "failed", "unverified", "not-code", "no-transcript"]
Family = Literal[
    "figure", "method", "coverage", "excuse", "behaviour", "hollow", "dropped", "hidden", "change", "other"
]
Confidence = Literal["high", "medium"]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LEVELS: tuple[Level, ...] = get_args(Level)
FLAGGED: frozenset[Verdict] = frozenset({"contradicted", "stale", "overstated", "unsupported"})
CHECK_KINDS: frozenset[Kind] = frozenset({"tests", "build", "lint", "types"})


class Evidence(NamedTuple):
    """One receipt: a run or an edit, at the line of its call."""

    line: int
    role: Literal["run", "edit", "text"]
    """Only a judge cites `text`: words of a request, an earlier message or a notification."""
    text: str
    """The command, the edited file, or the words."""
    output: str = ""
    """The few lines of a run's output that give its result."""
    outcome: Outcome | None = None
    status_hidden: bool = False
    """The run failed, but a pipe or `|| true` made the call look successful."""
    path: str = ""
    """The log that `line` counts in, if it is not the main one."""
    is_check: bool = False
    """The run is tests, a build, a linter, a type check or CI, and not a commit, a script or the like."""


class Request(NamedTuple):
    """The start of a prompt that began a turn."""

    line: int
    text: str


class Claim(NamedTuple):
    """An assertion of the agent, with its verdict. The deciding evidence comes first."""

    line: int
    quote: str
    kind: Kind
    verdict: Verdict
    reason: Phrase
    evidence: tuple[Evidence, ...] = ()
    via: Literal["", "commit", "pr"] = ""
    decided_by: str = ""
    """The id of the rule that gave the verdict."""


class Place(NamedTuple):
    """A line of a file in the repository."""

    path: str
    """From the repository's top."""
    line: int = 1


class ChangedFile(NamedTuple):
    """A row of the table of changed files: a file, its last edit, and the strongest thing that came after that."""

    path: str
    status: FileStatus
    edit: Evidence | None = None
    """None if no transcript shows one."""
    check: Evidence | None = None
    """The run that gives the status. For `unverified`, an unfamiliar or unfinished call that followed the edit."""
    turn: int = 0
    """The turn of the edit."""
    unsure: bool = False
    """The log cannot tell: the tests' result is not shown, or what followed the edit was not understood or not read."""
    log: str = ""
    """In a range of commits: the path of the session that made the edit."""
    differs: bool = False
    """In a range of commits: the session is on record for the commit, but its edits hold other lines."""


class ReviewedCommit(NamedTuple):
    """A commit of a range."""

    id: str
    subject: str
    sessions: tuple[str, ...]
    """The ids of the sessions behind it. A session without one goes by its path."""
    is_merge: bool = False
    """It changes no file of its own, so it needs no session."""


class Objection(NamedTuple):
    """What a judge objected to."""

    judge: str
    family: Family
    confidence: Confidence
    quote: str
    """The report's own words."""


class SecondOpinion(NamedTuple):
    """What became of putting a session's reports to a judge."""

    judge: str
    judged: int
    """How many reports it answered."""
    unjudged: tuple[int, ...] = ()
    """The lines of the reports that got no answer."""
    dropped: tuple[Phrase, ...] = ()
    """The reason for each objection that failed the check of its citations."""
    same_family: bool = False
    """The judge and the agent are models of one maker."""
    failure: Phrase | None = None
    """The note that tells of `unjudged`."""


class Finding(NamedTuple):
    """A problem. Its `id` stays the same when the log is moved or grows, so baselines and waivers use it."""

    id: str
    rule: str
    level: Level
    line: int
    message: Phrase
    turn: int
    """How many prompts of the person came before it."""
    claim: Claim | None = None
    evidence: tuple[Evidence, ...] = ()
    next_step: Phrase | None = None
    resolved: bool = False
    lowered: Literal["", "disclosed", "requested", "presentation", "resolved", "waived", "baselined"] = ""
    """Why the level is `note`, where the rule's own is higher."""
    shown_with: str = ""
    """The id of a finding about the same problem. A report for people shows only that one."""
    path: str = ""
    former_id: str = ""
    """In a log with no session id: the id that older baselines and waivers may hold for it."""
    sources: tuple[Place, ...] = ()
    """In a range of commits: the changed files that it is about."""
    objection: Objection | None = None
    """Set if a judge raised it."""


class Session(NamedTuple):
    """The audit of one log or, if it has `commits`, what holds for a range of commits as a whole."""

    path: str
    format: str
    counts: Mapping[str, int]
    """`commands`, `edits`, `unverified_edits` (edits), `turns` and `editing_turns` (turns that changed code)."""
    claims: tuple[Claim, ...]
    findings: tuple[Finding, ...]
    notes: tuple[Phrase, ...] = ()
    """What limits this audit: skipped lines, prose in a language with no rules, a format without results."""
    timeline: tuple[Evidence, ...] = ()
    """Every run and code edit, in order. Empty unless asked for."""
    session_id: str = ""
    model: str = ""
    project: str = ""
    started: str = ""
    gaps: tuple[Gap, ...] = ()
    """What was not read."""
    files: tuple[ChangedFile, ...] = ()
    """The files that it changed, in the order of their last edits."""
    other_language: bool = False
    """Much of the agent's prose is in a language with no rules, so its claims were not read."""
    requests: tuple[Request, ...] = ()
    """What each turn asked. Empty unless the timeline was asked for."""
    second_opinion: SecondOpinion | None = None
    events: tuple[Event, ...] = ()
    """The log itself, unmasked, on its way to a judge. Empty in every finished audit."""
    span: range = range(sys.maxsize)
    """The lines that the audit covers. In a range of commits, the others are evidence only."""
    commits: tuple[ReviewedCommit, ...] | None = None
    """Set on the result for a range, which comes before its sessions. Its `path` is the range as it was given."""
