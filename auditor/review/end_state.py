"""The table of a range's changed files, from the accounts of all its sessions."""

from copy import copy

from msgspec.structs import replace

from auditor.config.settings import Config
from auditor.evidence.entries import Run
from auditor.evidence.globs import matches
from auditor.evidence.paths import resolve
from auditor.evidence.relations import names
from auditor.file_table import Checks, is_code_file
from auditor.model import ChangedFile, FileStatus
from auditor.review.commits import Range
from auditor.review.contribution import Account, Contribution

_WEAKEST_FIRST: tuple[FileStatus, ...] = ("unverified", "static", "run", "tested")


def final_accounts(commits: Range, contributions: list[Contribution]) -> dict[str, Account]:
    """By file: the account of the session that changed it last, improved by what later sessions ran."""
    position = {commit.id: index for index, commit in enumerate(commits.commits)}
    last_change = {name: position[touching[-1].id] for name, touching in commits.touching.items()}
    accounts = {}
    for name in commits.files:
        authors = [one for one in contributions if name in one.accounts]
        if not authors:
            continue
        author = max(authors, key=lambda one: (not one.accounts[name].file.differs, one.session.started))
        account = author.accounts[name]
        for other in contributions:
            if other is not author and account.file.status not in ("tested", "not-code"):
                is_later = other.session.started > author.session.started
                edits = [one.edit for path, one in other.accounts.items() if last_change[path] > last_change[name]]
                if is_later and commits.touching[name][-1].id in other.commits:
                    account = _improved(account, other, other.runs)
                elif edits:
                    since = min(edit.at.order for edit in edits)
                    account = _improved(account, other, [run for run in other.runs if run.at.order > since])
        accounts[name] = account
    return accounts


def _improved(account: Account, other: Contribution, runs: list[Run]) -> Account:
    """The account with another session's check, if that is stronger.

    That session may have had the repository elsewhere, and aimed its narrow runs at its own work.
    """
    file, edit = account.file, copy(account.edit)
    root = next((one.root for one in other.accounts.values()), other.session.project)
    edit.at, edit.path = replace(edit.at, order=0), resolve(file.path, root)
    row = Checks(run for run in runs if not run.narrow or names(run, edit)).row(edit)
    weakest = _WEAKEST_FIRST.index("run" if file.status == "failed" else file.status)
    if not row.run or row.status not in _WEAKEST_FIRST[weakest + 1 :]:
        return account
    check = row.run.receipt()
    check = check._replace(path=check.path or other.session.path)
    file = file._replace(status=row.status, check=check, unsure=row.status == "tested" and not row.run.decisive)
    return account._replace(file=file, is_unrun_test=account.is_unrun_test and row.status == "static")


def table(commits: Range, accounts: dict[str, Account], config: Config) -> tuple[ChangedFile, ...]:
    """A row for each file that the range changes, by name."""
    return tuple(accounts[name].file if name in accounts else _unaccounted(name, config) for name in commits.files)


def _unaccounted(name: str, config: Config) -> ChangedFile:
    is_code = is_code_file(name) and not matches(name, config.ignore)
    return ChangedFile(name, "no-transcript" if is_code else "not-code")
