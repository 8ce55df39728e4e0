"""Runs a command so that it ends with a status and a plain message, whatever happens."""

import atexit
import gc
import io
import os
import sys

from auditor.model import InputError
from auditor.redact import inert

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: list[str]) -> int:
    atexit.register(gc.freeze)  # Or Python would search all its objects for garbage on the way out.
    if sys.stdout is None:
        complain("standard output is closed")
        return BAD_INPUT
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        discard_output()
        return PIPE_CLOSED
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except OSError as error:
        complain(f"{error.filename or 'output'}: {error.strerror or error}")
        discard_output()
        return BAD_INPUT
    except Exception as error:
        # Python's own status for a crash is 1, which a pipeline would take for a finding.
        if os.environ.get("AUDITOR_DEBUG"):
            raise
        complain(f"internal error: {error!r} (set AUDITOR_DEBUG=1 for a traceback)")
        return BAD_INPUT
    return status


def complain(message: str) -> None:
    print(f"auditor: {inert(message)}", file=sys.stderr)


def _dispatch(arguments: list[str]) -> int:
    from auditor.cli.job import plain_job, run

    if job := plain_job(arguments):
        return run(job)

    from auditor.cli import app

    return app.run(arguments)


def discard_output() -> None:
    """Or Python would try to flush it again on the way out, and print that error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
