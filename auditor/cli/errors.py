"""How a command reports input that it cannot use."""

import sys

from auditor.redact import inert

BAD_INPUT = 2


def complain(message: str) -> None:
    """Prints the message on standard error, after the program's name and without terminal escapes."""
    print(f"auditor: {inert(message)}", file=sys.stderr)
