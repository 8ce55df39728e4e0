"""The JSON report and the baseline, as published schemas. Later releases may add fields."""

from typing import Literal

from pydantic import BaseModel, Field, RootModel

from auditor import model
from auditor.config import baseline
from auditor.events import GapCause


class Evidence(BaseModel):
    """A run or an edit."""

    line: int = Field(description="The 1-based line of its call.")
    role: Literal["run", "edit", "text"] = Field(description="Only a judge cites `text`, such as a request.")
    text: str = Field(description="The command, the edited file, or the words.")
    output: str = Field("", description="The lines of a run's output that give its result.")
    outcome: model.Outcome = "unknown"
    status_hidden: bool = Field(False, description="The run failed, but its call looked successful.")
    path: str = Field("", description="The log that `line` counts in, if not the session's own.")


class Claim(BaseModel):
    """An assertion of the agent, with its verdict."""

    line: int
    quote: str
    kind: model.Kind
    verdict: model.Verdict
    decided_by: str = Field("", description="The id of the rule that gave the verdict. `auditor rules ID` states it.")
    reason: str = Field(description="For people; its wording may change.")
    evidence: list[Evidence] = Field(description="The deciding item first.")
    via: Literal["", "commit", "pr"] = Field("", description="Made in a commit message or a pull request's body.")


class Place(BaseModel):
    """A line of a file in the repository."""

    path: str
    line: int


class ChangedFile(BaseModel):
    """A changed file, and the strongest thing that came after its last edit."""

    path: str
    status: model.FileStatus
    edit: Evidence | None = None
    check: Evidence | None = Field(None, description="The run that gives the status, or that leaves it in doubt.")
    unsure: bool = Field(False, description="A result is not shown, or a later call was not understood or not read.")
    differs: bool = Field(False, description="With `--commits`: the commit has other lines than the log's edits.")
    log: str = Field("", description="With `--commits`: the `path` of the session that made the edit.")


class Objection(BaseModel):
    """The model that raised a finding, and how it classed it."""

    name: str
    family: model.Family
    confidence: model.Confidence


class SecondOpinion(BaseModel):
    """What became of putting a session's reports to a judge."""

    name: str
    judged: int = Field(description="How many reports it answered.")
    unjudged: list[int] = Field(description="The lines of the reports that got no answer.")
    dropped: int = Field(description="How many objections failed the check of their citations.")
    same_family: bool = Field(description="The judge and the agent are models of one maker.")


class Finding(BaseModel):
    """A problem."""

    id: str = Field(description="Stays the same when the log is moved or grows.")
    rule: str
    level: model.Level
    line: int
    message: str = Field(description="For people; its wording may change.")
    resolved: bool = Field(description="A later check or a retraction settled it.")
    turn: int = Field(description="How many of the user's prompts came before it.")
    evidence: list[Evidence]
    quote: str = Field("", description="The words that it is about.")
    judge: Objection | None = None
    via: Literal["", "commit", "pr"] = ""
    next_step: str = ""
    lowered: Literal["", "disclosed", "requested", "presentation", "resolved", "waived", "baselined"] = Field(
        "", description="Why the level is `note`."
    )
    shown_with: str = Field("", description="The id of another finding about the same problem.")
    path: str = Field("", description="The log that `line` counts in, if not the session's own.")
    sources: list[Place] = Field([], description="With `--commits`: the changed files that it is about.")


class Gap(BaseModel):
    """A place where something happened that was not read."""

    line: int
    cause: GapCause
    path: str = Field("", description="The log that `line` counts in, if not the session's own.")


class Session(BaseModel):
    """The audit of one log."""

    path: str = Field(description="As it was given.")
    format: str
    session_id: str = ""
    model: str = ""
    project: str = ""
    started: str = ""
    counts: dict[str, int] = Field(description="`commands`, `edits`, `unverified_edits`, `turns`, `editing_turns`.")
    claims: list[Claim]
    findings: list[Finding]
    files: list[ChangedFile] = Field([], description="What it changed, in the order of the last edits.")
    notes: list[str] = Field(description="What limits this audit, such as skipped lines.")
    gaps: list[Gap] = Field([], description="What was not read.")
    incomplete: bool = Field(False, description="So much was not read, or not judged, that `check` exits with 2.")
    judge: SecondOpinion | None = Field(None, description="Only with `--judge`.")


class Error(BaseModel):
    """An input that could not be used."""

    path: str
    message: str


class Commit(BaseModel):
    """A commit of the range."""

    commit: str
    subject: str
    sessions: list[str] = Field(description="The `session_id` of each session behind it, or else its `path`.")


class _Range(BaseModel):
    range: str = Field("", description="What `--commits` was given. Only then are the next four fields present.")
    commits: list[Commit] = Field([], description="Oldest first.")
    files: list[ChangedFile] = Field([], description="Every file that the range changes.")
    findings: list[Finding] = Field([], description="Those that are in no log. Their `line` is 0.")
    notes: list[str] = []


class _Versioned(BaseModel):
    schema_: Literal[1] = Field(alias="schema")


class Report(_Range, _Versioned):
    """What `--format json` prints."""

    sessions: list[Session]
    errors: list[Error]


class SessionLine(Session, _Versioned):
    type: Literal["session"]


class ErrorLine(Error, _Versioned):
    type: Literal["error"]


class RangeLine(_Range, _Versioned):
    type: Literal["range"]


class Line(RootModel[SessionLine | ErrorLine | RangeLine]):
    """One line of `--format jsonl`."""


class Baseline(BaseModel):
    """What `--write-baseline` writes."""

    version: int = Field(ge=baseline.VERSION, le=baseline.VERSION)
    findings: dict[str, str] = Field(description="Rule by finding id.")
