"""Goes once checks has moved."""

from auditor.verdicts.selection import unexercised_edits

__all__ = ["unexercised_edits"]
