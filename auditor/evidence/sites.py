"""Tells a request that may reach the project's code from one to somebody else's site."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import Step

_SHIPPING = ("push", "deploy", "merge")


def without_unrelated_requests(steps: Sequence[Step], ledger: Ledger) -> Iterator[Step]:
    """The steps, with a request to a public site as a mere read unless that site may be serving the last edit.

    It may if something since the edit could have shipped it, or if the person named the site.
    """
    edit = ledger.last_code_edit()
    may_serve = edit is None or any(_may_ship(run.step) for run in ledger.runs_since(edit.at.order))
    for step in steps:
        is_unrelated = step.site and not may_serve and not _is_named(step.site, ledger)
        yield replace(step, role="read") if is_unrelated and step.role == "run" else step
        may_serve = may_serve or _may_ship(step)


def _may_ship(step: Step) -> bool:
    return step.operation in _SHIPPING or step.remote or (step.role in ("run", "unknown") and not step.site)


def _is_named(site: str, ledger: Ledger) -> bool:
    return any(site.removeprefix("www.") in seen.text.lower() for seen in ledger.recent.since(0, "prompt"))
