"""Runs another program within a time limit: a plan's command, or a judge."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

_LONGEST_OUTPUT = 128 * 2**20
_POLL_SECONDS = 0.1
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Finished(NamedTuple):
    """The exit status and output of a command."""

    code: int
    stdout: str
    stderr: str


def run_command(command: str, seconds: float) -> Finished:
    """Runs a shell command as `run_program` does. Only the main thread may call it."""
    bash = shutil.which("bash")
    with _stops_deferred() as stops:
        return run_program([bash, "-c", command] if bash else command, seconds, lambda: bool(stops), shell=not bash)


def run_program(
    arguments: list[str] | str, seconds: float, is_stopped: Callable[[], bool], given: str = "", **options: Any
) -> Finished:
    """Runs a program with `given` as its input, and with these options of `Popen`.

    Raises TimeoutError, or KeyboardInterrupt once `is_stopped`, after killing all that the program started. One that
    ends in time may leave a server up.
    """
    # Files, because a server left running would hold a pipe open.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(given.encode("utf-8", "replace"))
        stdin.seek(0)
        process = subprocess.Popen(
            arguments, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True, **options
        )
        try:
            code = _wait(process, time.monotonic() + seconds, (stdout, stderr), is_stopped)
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


def _wait(
    process: "subprocess.Popen[bytes]", deadline: float, outputs: tuple[IO[bytes], ...], is_stopped: Callable[[], bool]
) -> int:
    while (left := deadline - time.monotonic()) > 0:
        if is_stopped():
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
