"""Goes once checks has moved."""

from auditor.verdicts.doubts import fits_by_name

__all__ = ["fits_by_name"]
