"""Reviews a range of commits: finds its sessions, audits them, and says what checked each changed file."""

import os
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

from auditor.config.settings import Config
from auditor.git import git_text, refs
from auditor.model import InputError, ReviewedCommit, Session
from auditor.redact import clean_line
from auditor.review import attached, checkpoints
from auditor.review.commits import Range, read_range
from auditor.review.contribution import Contribution
from auditor.review.end_state import final_accounts, table
from auditor.review.findings import RangeFindings
from auditor.review.gathering import as_file, candidates, on_disk, one_copy_each
from auditor.review.reading import Options, read_transcripts
from auditor.review.transcript import Transcript
from auditor.sources.discovery import Candidate
from auditor.sources.log import NotALog
from auditor.wording import Phrase, phrase

_SUBJECT_LIMIT = 200


def review_range(
    text: str, config: Config, paths: Sequence[str] | None, options: Options
) -> list[Session | InputError]:
    """The result for the range `A..B` as a whole, its sessions in the order of their commits, and any errors.

    The logs at `paths`, or else this machine's, count only as far as their content ties them to a commit.
    Raises `InputError` if the range cannot be read.
    """
    commits = read_range(text)
    recorded = checkpoints.find_checkpoints(commits)
    files = candidates(commits, paths)
    transcripts, errors = _transcripts(commits, recorded, files)
    empty = [one for one in transcripts if one.links and not one.size]
    named = {file.path for file in files if file.named}
    contributions: list[Contribution] = []
    notes = [phrase("review.empty-logs", count=len(empty), name=empty[0].name)] if empty else []
    for transcript, result in read_transcripts([t for t in transcripts if t not in empty], commits, config, options):
        if not isinstance(result, InputError):
            contributions += result
            notes += [phrase("review.unrelated", name=transcript.name)] * (not result and transcript.name in named)
        elif transcript.links or transcript.name in named:
            errors.append(result)
        elif not isinstance(result, NotALog):
            notes.append(phrase("review.unread", name=transcript.name, cause=result.message))
    position = {commit.id: index for index, commit in enumerate(commits.commits)}
    contributions.sort(key=lambda one: (min(map(position.__getitem__, one.commits)), one.session.started))
    review, sessions = _review(commits, contributions, recorded, config)
    if not recorded.is_fetched and _uncovered(recorded, review):
        command = checkpoints.fetch_command()
        errors.append(InputError("--commits", f"the checkpoints that these commits name are not here; run: {command}"))
    return [review._replace(notes=(*notes, *_hints(review))), *sessions, *errors]


def logs_behind(text: str, paths: Sequence[str] | None) -> Iterator[Transcript]:
    """The logs that may lie behind a range, each as a file that lasts until the next is asked for."""
    commits = read_range(text)
    for transcript in _transcripts(commits, checkpoints.find_checkpoints(commits), candidates(commits, paths))[0]:
        with TemporaryDirectory(prefix="auditor-") as folder:
            yield as_file(transcript, os.path.join(folder, "log"))


def _transcripts(
    commits: Range, recorded: checkpoints.Checkpoints, files: list[Candidate]
) -> tuple[list[Transcript], list[InputError]]:
    """One copy of each session, and the errors of attached ones that cannot be read."""
    stored = list(attached.find_attached(commits))
    copies = [
        *(on_disk(file.path) for file in files),
        *(one for one in stored if isinstance(one, Transcript)),
        *recorded.transcripts,
    ]
    return one_copy_each(copies), [one for one in stored if isinstance(one, InputError)]


def _review(
    commits: Range, contributions: list[Contribution], recorded: checkpoints.Checkpoints, config: Config
) -> tuple[Session, list[Session]]:
    accounts = final_accounts(commits, contributions)
    files = table(commits, accounts, config)
    maker = RangeFindings(commits, config)
    sessions = [
        maker.of_session(one.session, [a for name, a in accounts.items() if _is_from(one, name, a.edit)])
        for one in contributions
    ]
    reviewed = [
        ReviewedCommit(
            commit.id,
            clean_line(commit.subject, _SUBJECT_LIMIT),
            tuple(one.session.session_id or one.session.path for one in contributions if commit.id in one.commits),
            is_merge=not commit.files,
        )
        for commit in commits.commits
    ]
    alone = [commit for commit, one in zip(commits.commits, reviewed, strict=True) if commit.files and not one.sessions]
    findings = list(maker.unaccounted([commit for commit in alone if commit.id not in recorded.lost], files))
    # Another copy of the session may stand in for a lost checkpoint; the commit's other checkpoints may not.
    checkpointed = {id_ for copy in recorded.transcripts if copy.size for id_ in copy.links}
    covered = {commit.id for commit in reviewed if commit.sessions} - checkpointed
    if recorded.is_fetched and recorded.lost:
        fetch = checkpoints.fetch_command()
        for commit in commits.commits:
            for checkpoint in recorded.lost.get(commit.id, ()) if commit.id not in covered else ():
                findings += maker.lost(commit, checkpoint, fetch)
    return Session(commits.text, "commits", {}, (), tuple(findings), files=files, commits=tuple(reviewed)), sessions


def _is_from(one: Contribution, name: str, edit: object) -> bool:
    return name in one.accounts and one.accounts[name].edit is edit


def _uncovered(recorded: checkpoints.Checkpoints, review: Session) -> bool:
    return any(commit.id in recorded.lost and not commit.sessions for commit in review.commits or ())


def _hints(review: Session) -> Iterator[Phrase]:
    """What may be wrong. Nothing in a commit tells of an attached session, so only a lack of logs hints at one."""
    if not review.commits:
        yield phrase("review.empty-range")
    is_lacking = any(file.status == "no-transcript" for file in review.files)
    if is_lacking and git_text("remote") and not refs(attached.PREFIX):
        yield phrase("review.fetch-attached", command=attached.fetch_command())
