"""Runs a rule's command within a time limit."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

_LONGEST_OUTPUT = 128 * 2**20
_POLL_SECONDS = 0.1
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Finished(NamedTuple):
    """The exit status and output of a command."""

    code: int
    stdout: str
    stderr: str


def run_command(command: str, seconds: float) -> Finished:
    """Raises TimeoutError, after killing all that the command started. One that ends in time may leave a server up."""
    bash = shutil.which("bash")
    # Files, because a server left running would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr, _stops_deferred() as stops:
        process = subprocess.Popen(
            [bash, "-c", command] if bash else command,
            shell=not bash,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            code = _wait(process, time.monotonic() + seconds, (stdout, stderr), stops)
        except BaseException:
            _kill_group(process)
            raise
        return Finished(code if code >= 0 else 128 - code, _text(stdout), _text(stderr))


@contextmanager
def _stops_deferred() -> Iterator[list[int]]:
    """Collects signals to stop, and raises on leaving.

    Raised inside `Popen`, an interrupt would lose a command just started, or leave a lock held that `wait` needs.
    """
    stops: list[int] = []
    handlers = {
        stop: signal.signal(stop, lambda number, _: stops.append(number))
        for stop in _STOPS
        if signal.getsignal(stop) in (signal.SIG_DFL, signal.default_int_handler)
    }
    try:
        yield stops
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
    if stops:
        raise KeyboardInterrupt


def _wait(process: "subprocess.Popen[bytes]", deadline: float, outputs: tuple[IO[bytes], ...], stops: list[int]) -> int:
    while (left := deadline - time.monotonic()) > 0:
        if stops:
            raise KeyboardInterrupt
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
