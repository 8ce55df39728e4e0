"""Runs a command so that it ends with a status and a plain message, whatever happens."""

import atexit
import gc
import io
import os
import sys

from auditor.cli.errors import BAD_INPUT, complain
from auditor.model import InputError

INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: list[str]) -> int:
    """Runs the command that the arguments name, and returns its exit status."""
    atexit.register(gc.freeze)  # Or Python would search all its objects for garbage on the way out.
    if sys.stdout is None:
        complain("standard output is closed")
        return BAD_INPUT
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from auditor.cli import app  # Here, so that a broken installation gets a plain message too.

        status = app.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except OSError as error:
        complain(f"{error.filename or 'output'}: {error.strerror or error}")
        _discard_output()
        return BAD_INPUT
    except Exception as error:
        # Python's own status for a crash is 1, which a pipeline would take for a finding.
        if os.environ.get("AUDITOR_DEBUG"):
            raise
        complain(f"internal error: {error!r} (set AUDITOR_DEBUG=1 for a traceback)")
        return BAD_INPUT
    return status


def _discard_output() -> None:
    """Points standard output at the null device, or Python would try to flush it again on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
