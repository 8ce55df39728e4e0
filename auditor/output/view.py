"""What every report agrees on: which findings show, which fail a gate, and the totals."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from auditor.gaps import describe, why_unfinished
from auditor.model import LEVELS, VERDICTS, ChangedFile, Claim, FileStatus, Finding, InputError, Level, Session
from auditor.wording import Language, Phrase, phrase

LogResult = Session | InputError
Threshold = Literal["error", "warning", "note", "never"]
WORST_FIRST: tuple[FileStatus, ...] = ("failed", "unverified", "no-transcript", "static", "run", "tested", "not-code")


class View(NamedTuple):
    """The choices that shape a report, whatever its format."""

    language: Language = "en"
    verbose: bool = False
    fail_on: Threshold = "never"
    on_terminal: bool = False

    def say(self, name: str, **values: object) -> str:
        """The sentence `output.NAME`, in the report's language."""
        return phrase(f"output.{name}", **values).say(self.language)

    def say_of_range(self, name: str, **values: object) -> str:
        """The sentence `review.NAME`, in the report's language."""
        return phrase(f"review.{name}", **values).say(self.language)

    def file_status(self, file: ChangedFile) -> str:
        """What came after the file's last edit, in a few words."""
        return self.say(f"file-{file.status}" + ("-unsure" if file.unsure else ""))

    def file_shares(self, files: Iterable[ChangedFile]) -> str:
        """How many of the files have each status, the worst first."""
        counts = Counter(map(self.file_status, sorted(files, key=lambda file: WORST_FIRST.index(file.status))))
        shares = (self.say_of_range("share", status=name, count=count) for name, count in counts.items())
        return self.say_of_range("semicolon").join(shares)

    def fails(self, finding: Finding) -> bool:
        """Whether the finding reaches `fail_on` and has not been accepted."""
        if self.fail_on == "never" or is_accepted(finding):
            return False
        return severity(finding) <= LEVELS.index(self.fail_on)

    def is_problem(self, finding: Finding) -> bool:
        """Whether the finding counts in the totals: it is above a note, or it fails the gate."""
        return finding.level != "note" or self.fails(finding)

    def entries(self, session: Session) -> list[Finding]:
        """The findings that a report for people lists."""
        return [finding for finding in distinct(session) if self.verbose or self.is_problem(finding)]


def severity(finding: Finding) -> int:
    """The rank of the finding's level: 0 for an error, 2 for a note."""
    return LEVELS.index(finding.level)


def is_accepted(finding: Finding) -> bool:
    """Whether a waiver or a baseline covers the finding."""
    return finding.lowered in ("waived", "baselined")


def distinct(session: Session) -> list[Finding]:
    """Each problem once, in the log's order.

    A finding is left out for its `shown_with` unless that has a lower level.
    """
    by_id = {finding.id: finding for finding in session.findings}

    def is_covered(finding: Finding) -> bool:
        twin = by_id.get(finding.shown_with)
        if twin is None or twin is finding:
            return False
        return (severity(twin), is_accepted(twin)) <= (severity(finding), is_accepted(finding))

    return sorted((finding for finding in session.findings if not is_covered(finding)), key=lambda found: found.line)


def claims_besides(findings: Iterable[Finding], session: Session) -> list[Claim]:
    """The session's claims that none of these findings is about."""
    covered = {(claim.line, claim.kind, claim.quote) for finding in findings if (claim := finding.claim)}
    return [claim for claim in session.claims if (claim.line, claim.kind, claim.quote) not in covered]


def ranked_notes(session: Session) -> list[tuple[Level, Phrase]]:
    """The session's notes, each with a level: an error for an incomplete audit, a warning for any other gap."""
    cause, gaps = why_unfinished(session), describe(session.gaps)
    return [("error" if note == cause else "warning" if note in gaps else "note", note) for note in session.notes]


class Totals:
    """Totals over any number of results, in constant memory."""

    def __init__(self, view: View, *results: LogResult) -> None:
        self.view = view
        self.logs = self.unreadable = self.problems = self.edits = self.unverified_edits = 0
        self.partly_read = self.incomplete = 0
        """The logs that have a gap, and those whose audit is incomplete."""
        self.judged = self.unjudged = 0
        self.verdicts: Counter[str] = Counter()
        self.quiet: Counter[str] = Counter()
        self.range: Session | None = None
        """The result for a range of commits as a whole."""
        for result in results:
            self.add(result)

    def add(self, result: LogResult) -> None:
        """Counts one session or one error."""
        if isinstance(result, InputError):
            self.unreadable += 1
            return
        if result.commits is None:
            self.logs += 1
        else:
            self.range = result
        self.partly_read += bool(result.gaps)
        self.incomplete += bool(why_unfinished(result))
        if opinion := result.second_opinion:
            self.judged += opinion.judged
            self.unjudged += len(opinion.unjudged)
        self.edits += result.counts.get("edits", 0)
        self.unverified_edits += result.counts.get("unverified_edits", 0)
        self.verdicts.update(claim.verdict for claim in result.claims)
        for finding in distinct(result):
            if self.view.is_problem(finding):
                self.problems += 1
            else:
                self.quiet[
                    finding.lowered if is_accepted(finding) else "resolved" if finding.resolved else "notes"
                ] += 1

    @property
    def is_clean(self) -> bool:
        """Whether there was a log, all of every log was read, and nothing was found."""
        return bool(self.logs) and not (
            self._files_in_doubt or self.problems or self.unreadable or self.partly_read or self.unjudged
        )

    @property
    def _files_in_doubt(self) -> int:
        files = self.range.files if self.range else ()
        return sum(file.differs or file.status in ("failed", "unverified", "no-transcript") for file in files)

    def headline(self) -> str:
        """The result in a few words, such as the number of problems."""
        if self.problems:
            return self.view.say("problems", count=self.problems)
        if self._files_in_doubt and not self.unreadable:
            return self.view.say_of_range("not-shown-to-work", count=self._files_in_doubt)
        if not self.logs:
            return self.view.say("nothing-read")
        if self.unreadable or self.incomplete:
            return self.view.say("incomplete")
        return self.view.say("not-fully-read" if self.partly_read else "no-problems")

    def summary(self) -> str:
        """The totals, on one line."""
        say = self.view.say
        if not self.logs:
            return " · ".join([*self._range(), say("nothing-read")])
        parts = [
            *self._range(),
            say("logs", count=self.logs) if self.logs > 1 or self.unreadable else "",
            say("unreadable", count=self.unreadable) if self.unreadable else "",
            self._partly_read(),
            self._claims(),
            "" if self.range else self._edits(),
            self._judged(),
            self._quiet(),
        ]
        return " · ".join(filter(None, parts))

    def _range(self) -> list[str]:
        if self.range is None:
            return []
        say, commits, files = self.view.say_of_range, self.range.commits or (), self.range.files
        without = sum(not commit.sessions and not commit.is_merge for commit in commits)
        return [
            say("commits-without" if without else "commits", count=len(commits), without=without),
            say("files", count=len(files), shares=self.view.file_shares(files)) if files else say("no-files"),
        ]

    def _partly_read(self) -> str:
        name = "partly-read" if self.logs > 1 or self.unreadable else "not-fully-read"
        return self.view.say(name, count=self.partly_read) if self.partly_read else ""

    def _claims(self) -> str:
        say = self.view.say
        shares = [say("share", count=self.verdicts[v], verdict=say(v)) for v in VERDICTS if self.verdicts[v]]
        return (
            say("claims", count=self.verdicts.total(), shares=say("comma").join(shares)) if shares else say("no-claims")
        )

    def _edits(self) -> str:
        name = "edits-unverified" if self.unverified_edits else "edits" if self.edits else "no-edits"
        return self.view.say(name, count=self.edits, unverified=self.unverified_edits)

    def _judged(self) -> str:
        key, count = "judge.partly-judged" if self.unjudged else "judge.judged", self.judged + self.unjudged
        return phrase(key, count=count, judged=self.judged).say(self.view.language) if count else ""

    def _quiet(self) -> str:
        say = self.view.say
        shares = [say(f"quiet-{why}", count=count) for why, count in sorted(self.quiet.items())]
        return say("quiet-shown" if self.view.verbose else "quiet", shares=say("comma").join(shares)) if shares else ""
