"""Lets a test assert a verdict together with the rule that gave it."""

from tests.notation import audit


def decided(kind, *steps, **options):
    """The last claim of a kind as in "stale by passed.edited-after", or None if there is none."""
    claims = [claim for claim in audit(*steps, **options).claims if claim.kind == kind]
    return f"{claims[-1].verdict} by {claims[-1].decided_by}" if claims else None
