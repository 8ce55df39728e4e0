"""What one session has to do with a range: which commits and files are its work, and which of its lines tell of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from auditor.checks.base import may_be_unread
from auditor.evidence.entries import Edit, Origin, Run, order_of
from auditor.evidence.tests_run import is_test_case, may_run_test
from auditor.file_table import Checks, Row, as_file, is_code_file
from auditor.model import ChangedFile, Session
from auditor.review import lines
from auditor.review.commits import Commit, Range
from auditor.review.excerpt import excerpt
from auditor.review.trace import END, FileEdit, MadeCommit, Trace
from auditor.review.transcript import Transcript

_SHORTEST_ID = 7
_WEAK = ("unverified", "static")


class Account(NamedTuple):
    """A session's account of the last commit's change to one file."""

    file: ChangedFile
    edit: Edit
    root: str
    """Where the repository lay on the agent's machine."""
    is_unrun_test: bool


class Contribution(NamedTuple):
    """A session, cut down to the range."""

    session: Session
    """Its findings about edits are still those of the whole log."""
    commits: dict[str, list[str]]
    """By id, oldest first: the files whose change it accounts for."""
    accounts: dict[str, Account]
    """By file."""
    runs: list[Run]
    """Those within the session's `span`."""
    needed_lines: range
    """The whole turns that the review cites or reports on."""


def contribution(session: Session, trace: Trace, transcript: Transcript, commits: Range) -> Contribution | None:
    """None if nothing ties the session to any of the commits."""
    work = _Work(trace, transcript, commits)
    if not work.commits:
        return None
    span = range(work.first_line(), work.end_line())
    evidence = _Evidence(trace, span)
    files = {
        commit.id: [name for name in commit.files if work.accounts_for(commit, name)]
        for commit in commits.commits
        if commit.id in work.commits
    }
    last = [name for name in commits.files if name in work.own and name in files.get(commits.touching[name][-1].id, ())]
    accounts = {name: evidence.account(name, session.path, work) for name in last}
    cited = [trace.turn_at(check.line) for one in accounts.values() if (check := one.file.check) and not check.path]
    end = max(span.stop, trace.turn_start(max(cited, default=0) + 1))
    runs = [run for run in evidence.runs if trace.line_of(run.at) in span]
    return Contribution(
        excerpt(session, span, trace), files, accounts, runs, range(trace.turn_start(trace.turn_at(span.start)), end)
    )


class _Work:
    """Tells a session's edits and commits for the range from its other work."""

    def __init__(self, trace: Trace, transcript: Transcript, commits: Range) -> None:
        self._trace, self._transcript, self._range = trace, transcript, commits
        self.edits = trace.edits_by_file(commits)
        self._edit_lines = cache(lines.of_change)
        self._commit_lines = cache(lambda commit, name: lines.of_diff(commits.diffs[commit].get(name)))
        earlier = {id_[:_SHORTEST_ID] for id_ in commits.earlier}
        self._made_earlier = [made for made in trace.commits if made.id[:_SHORTEST_ID] in earlier]
        links = [transcript.links[commit.id] for commit in commits.commits if commit.id in transcript.links]
        starts = [link.start for link in links if link.start is not None]
        self._offset = min(filter(None, starts)) if starts and starts[0] else next(iter(starts), None)
        """The checkpoints' earliest, if there are any. A 0 after an offset only says that files were carried over."""
        ends = [transcript.seen_before, *(made.at.line for made in self._made_earlier if not made.at.path)]
        self._floor = end + 1 if (end := self._offset or max(ends)) else 0
        """An edit before this line is the range's only if its text is in a commit."""
        self._by_id = self._commits_by_id()
        self._made = self._commits_by_subject() | self._by_id
        self.commits = {commit.id for commit in commits.commits if self._is_behind(commit)}
        self.own = {name: own for name in self.edits if (own := self._own_edits(name))}
        """By file: the edits that went into the commits."""

    def accounts_for(self, commit: Commit, name: str) -> bool:
        """Whether the commit's change to the file is this session's.

        Edits with other lines than the commit's count only where a checkpoint or a printed id names the commit.
        """
        if name not in self.own:
            return False
        link = self._transcript.links.get(commit.id)
        if link and link.files is not None and name in link.files:
            return True
        if link is None or link.files is None:
            is_changed_again = self._range.touching[name][0] is not commit
            since = link.start + 1 if link and link.start and is_changed_again else self._floor
            is_on_record = commit.id in self._by_id or (link is not None and name in (link.touched or [name]))
            if any(self._line(one) >= since and (is_on_record or not one.shows_text) for one in self.own[name]):
                return True
        return self.wrote(commit, name)

    def wrote(self, commit: Commit, name: str) -> bool:
        """Whether the log's edits hold the lines that the commit changes in the file."""
        edits, changed = self.edits.get(name, ()), self._commit_lines(commit.id, name)
        if not changed.added and any(one.change.how in ("delete", "move") for one in edits):
            return True
        return lines.explains((self._edit_lines(one.change) for one in edits), changed)

    def differs(self, name: str) -> bool:
        """Whether the log shows the text of all its edits to a file of code, and the commit has other lines."""
        commit = self._range.touching[name][-1]
        is_comparable = any(self._commit_lines(commit.id, name)) and all(one.shows_text for one in self.own[name])
        return is_comparable and is_code_file(name) and not self.wrote(commit, name)

    def first_line(self) -> int:
        """Where the work on the range starts: at a checkpoint's offset, or else after the last other work."""
        if self._offset:
            return self._floor
        trace = self._trace
        first = min(self._own_moments(), key=lambda at: at.order, default=None)
        if self._offset is not None:
            after = max([self._floor, *(trace.turn_start(made.at.turn + 1) for made in self._made_earlier)])
            return min(after, trace.turn_start(first.turn)) if first else after
        before = [at for at in self._other_moments() if first and at.order < first.order]
        if not first or not before:
            return 0
        commits = [made.at for made in trace.commits if made.at in before and made.at.turn == first.turn]
        if commits and not commits[-1].path:
            return commits[-1].line + 1
        return trace.turn_start(min(before[-1].turn + 1, first.turn))

    def end_line(self) -> int:
        """The start of the first later turn that does other work. A checkpoint's copy ends with its own turn."""
        last = max((at.turn for at in self._own_moments()), default=END)
        if self._transcript.blobs and self._offset is not None:
            return END
        return next((self._trace.turn_start(at.turn) for at in self._other_moments() if at.turn > last), END)

    def _commits_by_id(self) -> dict[str, MadeCommit]:
        printed = {made.id[:_SHORTEST_ID]: made for made in self._trace.commits}
        found = {}
        for commit in self._range.commits:
            link = self._transcript.links.get(commit.id)
            for id_ in (*(link.former_ids if link else ()), commit.id):
                if (made := printed.get(id_[:_SHORTEST_ID])) and id_.startswith(made.id):
                    found[commit.id] = made
        return found

    def _commits_by_subject(self) -> dict[str, MadeCommit]:
        """A rebase or an amend changes a commit's id, and seldom its subject."""
        known = {*self._made_earlier, *self._by_id.values()}
        made = {one.subject: one for one in self._trace.commits if one.subject and one not in known}
        return {commit.id: made[commit.subject] for commit in self._range.commits if commit.subject in made}

    def _is_behind(self, commit: Commit) -> bool:
        if commit.id in self._transcript.links or commit.id in self._by_id:
            return True
        names = [name for name in commit.files if name in self.edits]
        if commit.id in self._made and any(not self.edits[name][-1].shows_text for name in names):
            return True
        return any(self.wrote(commit, name) for name in names)

    def _own_edits(self, name: str) -> list[FileEdit]:
        commits = [commit for commit in self._range.touching[name] if commit.id in self.commits]
        if not commits:
            return []
        made = self._made.get(commits[-1].id)
        edits = [one for one in self.edits[name] if not made or one.edit.at.order < made.at.order]
        changed = [self._commit_lines(commit.id, name) for commit in commits]
        whole = lines.Lines(*(frozenset().union(*side) for side in zip(*changed, strict=True)))
        fitting = [index for index, one in enumerate(edits) if lines.shared(self._edit_lines(one.change), whole)]
        if not fitting:
            return [one for one in edits if self._line(one) >= self._floor]
        turn = edits[fitting[-1]].edit.at.turn
        # With no commit in the log, the work ends where a committed line is replaced, or a later turn adds lines.
        for index in range(fitting[-1] + 1, 0 if made else len(edits)):
            later, is_same_turn = self._edit_lines(edits[index].change), edits[index].edit.at.turn == turn
            if later.removed & changed[-1].added or (later.added and not is_same_turn):
                return edits[fitting[0] : index]
        return edits[fitting[0] :]

    def _own_moments(self) -> list[Origin]:
        made = [made.at for id_, made in self._made.items() if id_ in self.commits]
        return [*made, *(one.edit.at for edits in self.own.values() for one in edits)]

    def _other_moments(self) -> list[Origin]:
        own = set(self._own_moments())
        moments = [*(made.at for made in self._trace.commits), *(edit.at for edit in self._trace.edits if edit.stands)]
        return sorted((at for at in moments if at not in own), key=lambda at: at.order)

    def _line(self, one: FileEdit) -> int:
        return self._trace.line_of(one.edit.at)


class _Evidence:
    """Looks up what followed each file's last edit for the range."""

    def __init__(self, trace: Trace, span: range) -> None:
        self._trace = trace
        self.runs = trace.runs
        self._span_end = next((run.at.order for run in self.runs if trace.line_of(run.at) >= span.stop), END)
        self._checks = cache(lambda end: Checks(self._between(0, end)))

    def account(self, name: str, log: str, work: _Work) -> Account:
        own = work.own[name]
        # An edit that is in a commit counts, even if the session took it back afterwards.
        last = next((one for one in reversed(own) if one.edit.stands), None)
        last = last or next((one for one in reversed(own) if one.edit.is_code), own[-1])
        edit = last.edit
        rewrites = (one.edit for one in work.edits[name] if one.edit.at.order > own[-1].edit.at.order)
        end = next((later.at.order for later in rewrites if later.stands), END)
        row = self._row(edit, end) if edit.is_code else Row(edit, "not-code")
        file = as_file(row, self._trace.ledger)._replace(path=name, log=log, differs=work.differs(name))
        is_unrun = row.status in _WEAK and is_test_case(edit) and not self._may_have_run(edit, end)
        return Account(file, edit, last.root, is_unrun)

    def _row(self, edit: Edit, end: int) -> Row:
        """Runs during later work can show that a file works, but their failures may be that work's."""
        row = self._checks(min(end, self._span_end)).row(edit)
        if row.status in _WEAK and end > self._span_end:
            later = self._checks(end).row(edit)
            return later if later.status in ("tested", "run") else row
        return row

    def _may_have_run(self, edit: Edit, end: int) -> bool:
        runs = self._between(edit.at.order, end)
        return may_be_unread(self._trace.ledger, edit.at.order) or any(may_run_test(run, edit) for run in runs)

    def _between(self, start: int, end: int) -> Iterable[Run]:
        return self.runs[bisect_right(self.runs, start, key=order_of) : bisect_left(self.runs, end, key=order_of)]
