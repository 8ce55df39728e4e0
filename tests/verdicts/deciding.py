"""Lets a test assert a verdict together with the rule that gave it."""

from auditor import Engine
from tests.notation import audit, events


def decided(kind, *steps, **options):
    """The last claim of a kind as in "stale by passed.edited-after", or None if there is none."""
    claims = [claim for claim in audit(*steps, **options).claims if claim.kind == kind]
    return f"{claims[-1].verdict} by {claims[-1].decided_by}" if claims else None


def decisions(*steps, kind=None):
    engine = Engine(explain=True)
    engine.feed_all(events(*steps))
    engine.finish()
    return [decision for _, said, decision, _ in engine.decisions if kind in (None, said.claim.kind)]


def last_decision(*steps, kind=None):
    """Whether the last wording was taken as a claim, as in "no claim by done.not-a-claim"."""
    found = decisions(*steps, kind=kind)[-1]
    return f"{'claim' if found.is_claim else 'no claim'} by {found.rule}"
