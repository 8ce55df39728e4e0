"""Runs a rule's command within a time limit."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import IO, NamedTuple

_LONGEST_OUTPUT = 128 * 2**20
_POLL_SECONDS = 0.1


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str


def run_command(command: str, seconds: float) -> Finished:
    """Raises TimeoutError, after killing all that the command started. One that ends in time may leave a server up."""
    bash = shutil.which("bash")
    # Files, because a server left running would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(
            [bash, "-c", command] if bash else command,
            shell=not bash,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            code = _wait(process, time.monotonic() + seconds, (stdout, stderr))
        except BaseException:
            _kill_group(process)
            raise
        return Finished(code if code >= 0 else 128 - code, _text(stdout), _text(stderr))


def _wait(process: "subprocess.Popen[bytes]", deadline: float, outputs: tuple[IO[bytes], ...]) -> int:
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, _POLL_SECONDS))
        if any(os.fstat(output.fileno()).st_size > _LONGEST_OUTPUT for output in outputs):
            raise OSError(f"it printed more than {_LONGEST_OUTPUT >> 20} MiB")
    raise TimeoutError


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_LONGEST_OUTPUT).decode(errors="replace")
