"""Words a list of line numbers."""

from collections.abc import Collection

_LISTED = 8


def list_lines(lines: Collection[int]) -> str:
    """The first few line numbers in order, such as `3, 8, …`."""
    return ", ".join(map(str, sorted(lines)[:_LISTED])) + (", …" if len(lines) > _LISTED else "")
