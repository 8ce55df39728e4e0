"""A range's findings. Those about edits follow from its end state, and each names the source files that it is about."""

from collections.abc import Iterator
from hashlib import blake2b

from auditor.checks import range_rules
from auditor.config.settings import Config
from auditor.model import ChangedFile, Finding, Level, Place, Session
from auditor.redact import clean_line
from auditor.review.commits import Commit, Range
from auditor.review.contribution import Account
from auditor.review.excerpt import ABOUT_EDITS
from auditor.wording import Phrase, phrase

_FILES_SHOWN = 3
_SUBJECT_LIMIT = 80


class RangeFindings:
    """Makes findings with the project's levels and waivers."""

    def __init__(self, commits: Range, config: Config) -> None:
        self._range = commits
        self._levels = config.levels
        self._waived = {waiver.id for waiver in config.waivers}

    def of_session(self, session: Session, accounts: list[Account]) -> Session:
        """The session with its findings as of the range's end. `accounts` are those in the range's table."""
        accounts = sorted(accounts, key=lambda one: -one.edit.at.order)
        others = [self._placed(found, accounts) for found in session.findings if found.rule not in ABOUT_EDITS]
        findings = sorted([*others, *self._about_edits(session, accounts)], key=lambda found: (found.turn, found.line))
        files = tuple(one.file for one in reversed(accounts))
        counts = {**session.counts, "unverified_edits": sum(map(_is_unverified, files))}
        return session._replace(findings=tuple(findings), files=files, counts=counts)

    def unaccounted(self, commits: list[Commit], files: tuple[ChangedFile, ...]) -> Iterator[Finding]:
        """For each commit that has no session, and each other change to code that no session's edits show."""
        lacking = {file.path for file in files if file.status == "no-transcript"}
        for commit in commits:
            names = [name for name in commit.files if name in lacking and self._range.touching[name][-1] is commit]
            lacking.difference_update(names)
            message = phrase("review.commit-without-transcript", commit=commit.id[:7], subject=_subject(commit))
            yield from self._of_range(range_rules.NO_TRANSCRIPT, "note", _key(commit), message, names)
        for name in sorted(lacking):
            message = phrase("review.file-without-transcript", file=name)
            yield from self._of_range(range_rules.NO_TRANSCRIPT, "note", name, message, [name])
        for file in files:
            if file.differs:
                message = phrase("review.file-differs", file=file.path)
                yield from self._of_range(range_rules.NO_TRANSCRIPT, "note", file.path, message, [file.path])

    def lost(self, commit: Commit, checkpoint: str, fetch: str) -> Iterator[Finding]:
        """For a trailer that leads to no log."""
        message = phrase("review.lost-checkpoint", commit=commit.id[:7], checkpoint=checkpoint)
        names = [name for name in commit.files if name in self._range.first_lines][:1]
        advice = phrase("review.fetch-checkpoint", command=fetch)
        return self._of_range(range_rules.LOST_TRANSCRIPT, "warning", checkpoint, message, names, advice)

    def _of_range(
        self, rule: str, level: Level, key: str, message: Phrase, names: list[str], advice: Phrase | None = None
    ) -> Iterator[Finding]:
        found = Finding(_digest(rule, key), rule, level, 0, message, 0, next_step=advice, sources=self._places(names))
        return self._levelled(found)

    def _about_edits(self, session: Session, accounts: list[Account]) -> Iterator[Finding]:
        """One finding for each rule and turn. Where the session's own audit has one, that gives the id."""
        known = {(found.rule, found.turn): found for found in session.findings if found.rule in ABOUT_EDITS}
        groups: dict[tuple[str, int], list[ChangedFile]] = {}
        for account in accounts:
            file = account.file
            is_reported = _is_unverified(file) and ("unverified-edit", file.turn) in known
            if account.is_unrun_test and not is_reported:
                groups.setdefault(("unrun-test", file.turn), []).append(file)
            elif _is_unverified(file):
                groups.setdefault(("unverified-edit", file.turn), []).append(file)
        for (rule, turn), files in groups.items():
            edits = [file.edit for file in files if file.edit]
            checks = [file.check for file in files[:1] if file.check]
            own = known.get((rule, turn))
            is_test = rule == "unrun-test"
            advice = phrase("review.run-test" if is_test else "review.run-code", count=len(files), file=files[0].path)
            yield from self._levelled(
                Finding(
                    own.id if own else _digest(session.session_id or session.started, rule, turn),
                    rule,
                    "warning",
                    edits[0].line,
                    phrase("review.unrun-test" if is_test else "verdicts.unverified_edit", count=len(files)),
                    turn,
                    evidence=(*edits[:_FILES_SHOWN], *checks),
                    next_step=own.next_step if own else advice,
                    lowered=own.lowered if own and own.lowered != "resolved" else "",
                    shown_with=own.shown_with if own else "",
                    path=edits[0].path,
                    former_id=own.former_id if own else "",
                    sources=self._places([file.path for file in files]),
                )
            )

    def _placed(self, found: Finding, accounts: list[Account]) -> Finding:
        """Points a finding at the files that it cites; failing that, at the one that was changed nearest to it."""
        evidence = found.evidence
        edited = {item.text for item in evidence if item.role == "edit"}
        cited = [one.file for one in accounts if one.file.edit and one.file.edit.text in edited]
        if cited and _is_settled(found, cited):
            found = found._replace(level="note", resolved=True, lowered=found.lowered or "resolved")
        code = [one.file for one in accounts if one.edit.is_code] or [one.file for one in accounts]
        if found.claim and found.claim.kind == "done" and not found.resolved:
            cited += [file for file in code if file.turn == found.turn and _is_unverified(file) and file not in cited]
        nearest = [file for file in code if file.check in evidence] or [one for one in code if one.turn <= found.turn]
        return found._replace(sources=self._places([file.path for file in cited or (nearest or code)[:1]]))

    def _levelled(self, found: Finding) -> Iterator[Finding]:
        level = self._levels.get(found.rule, found.level)
        if level != "off":
            lowered = "waived" if found.id in self._waived else found.lowered
            yield found._replace(level="note" if lowered else level, lowered=lowered)

    def _places(self, names: list[str]) -> tuple[Place, ...]:
        return tuple(Place(name, self._range.first_lines.get(name, 1)) for name in names)


def _is_unverified(file: ChangedFile) -> bool:
    return file.status == "unverified" and not file.unsure


def _is_settled(found: Finding, files: list[ChangedFile]) -> bool:
    """Whether a claim that was made before its edits were checked has come true by the end of the range."""
    claim = found.claim
    if claim is None or claim.verdict not in ("stale", "unsupported") or claim.kind not in ("done", "tests"):
        return False
    enough = ("tested", "run", "static") if claim.kind == "done" else ("tested",)
    return all(
        file.status in enough and file.check and (file.check.path or file.check.line > found.line) for file in files
    )


def _subject(commit: Commit) -> str:
    return clean_line(commit.subject, _SUBJECT_LIMIT)


def _key(commit: Commit) -> str:
    """Not the id, or a rebase would void a waiver."""
    return f"{commit.authored} {commit.subject} {commit.files}"


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()
