"""Finds the files of a git work tree that changed while a command ran, and leaves a record for the next audit.

Before the command only the time is noted, since git can be slow and the commit gate shares that hook. After it, git
lists the files that differ from the last commit, and their times tell which were written meanwhile. A deleted file has
no time, so it is not seen.
"""

import os
import time
import zlib
from contextlib import suppress

from auditor.live.clients import Payload
from auditor.live.state import SessionState, file_name, read_record, write_record

EFFECTS_FOLDER = "effects"
_MOST_FILES = 500
_CHECKED_BYTES = 1 << 20
_HOOK_START_SECONDS = 1
"""Allowed for between a command's end and this hook's look at the clock."""


def checksum(command: str) -> int:
    """Stands for a command in the records, since its text may hold secrets."""
    return zlib.crc32(command.strip().encode(errors="surrogatepass"))


def note_start(payload: Payload, state: SessionState) -> None:
    """Notes that the command may run from now on, and how long the log is."""
    log_size = os.path.getsize(payload.log) if os.path.isfile(payload.log) else 0
    with suppress(OSError):
        write_record(_start_file(payload, state), {"time": time.time(), "log_size": log_size})


def note_end(payload: Payload, state: SessionState) -> None:
    """Records the files that changed since `note_start`. Of several hooks for one command, only the first does."""
    end, start_file = time.time(), _start_file(payload, state)
    if not (started := read_record(start_file)):
        return
    start = started["time"]
    if payload.seconds is not None:  # The person may have edited while they were asked to approve the command.
        start = max(start, end - payload.seconds - _HOOK_START_SECONDS)
    with suppress(OSError):
        os.remove(start_file)
        if files := _changed_files(payload, state, start, end):
            record = {"call_id": payload.call_id, "command": checksum(payload.command), "files": files}
            if not payload.call_id:
                record |= {"log": payload.log, "after_line": _lines_in(payload.log, started["log_size"])}
            write_record(state.path(EFFECTS_FOLDER, f"{time.time_ns()}.json"), record)


def _start_file(payload: Payload, state: SessionState) -> str:
    return state.path("running", file_name(payload.agent_id, payload.call_id, checksum(payload.command)))


def _changed_files(payload: Payload, state: SessionState, start: float, end: float) -> dict[str, str]:
    """Their statuses in git, by full path. A file that was only written again with the same content is left out."""
    from auditor.live import git

    if not (root := git.root_of(payload.cwd)):
        return {}
    statuses = git.statuses(root, "--ignored=matching")
    if "commit" in payload.command:
        statuses = dict.fromkeys(git.committed_files(root, f"--since={int(start)} +0000"), "M ") | statuses
    statuses = {os.path.join(root, name): status for name, status in statuses.items()}
    last_look = state.path(f"tree-{file_name(root)}.json")
    before = (read_record(last_look) or {}).get("files", {})
    statuses = dict.fromkeys(before, "  ") | statuses  # A file that was put back as committed has changed too.
    times = {path: _written_at(path) for path in statuses if os.path.isfile(path) and not os.path.islink(path)}
    now, changed = {}, {}
    for path in sorted(times, key=times.__getitem__)[-_MOST_FILES:]:
        old_time, old_content = before.get(path, (None, None))
        now[path] = times[path], old_content if times[path] == old_time else _content_of(path)
        if start <= times[path] <= end and now[path][1] != old_content:
            changed[path] = statuses[path]
    write_record(last_look, {"files": now})
    return changed


def _written_at(path: str) -> float:
    """A copy or a move keeps a file's time of modification, but not its time of change."""
    found = os.stat(path)
    return found.st_ctime if os.name == "posix" else found.st_mtime


def _content_of(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return f"{os.path.getsize(path)}:{zlib.crc32(file.read(_CHECKED_BYTES))}"
    return ""


def _lines_in(log: str, size: int) -> int:
    if not size:
        return 0
    with open(log, "rb") as file:
        return file.read(size).count(b"\n")
