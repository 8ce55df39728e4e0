"""Where Claude Code keeps a session's subagent logs and long outputs."""

import os

from auditor.sources.formats.common.fields import string
from auditor.sources.formats.common.sidefiles import is_file_in, is_id, names_in, read_output
from auditor.sources.framing import read_records

_LOG_ENDINGS = (".jsonl", ".jsonl.gz")


def session_folder(log: str) -> str:
    """The folder of side files that belongs to a main log, or that a subagent's log lies in."""
    above, marker, _ = log.rpartition(f"{os.sep}subagents{os.sep}")
    if marker and os.path.basename(log).startswith("agent-"):
        return above
    return os.path.splitext(log.removesuffix(".gz"))[0]


class Store:
    def __init__(self, log: str) -> None:
        self.session_id = ""
        self._log = log
        self._root = os.path.dirname(session_folder(log))

    def subagent_log(self, agent_id: str) -> str:
        if not (self._log and is_id(agent_id)):
            return ""
        folders = dict.fromkeys([*self._folders("subagents"), self._root, os.path.dirname(self._log)])
        paths = (os.path.join(folder, f"agent-{agent_id}{end}") for folder in folders for end in _LOG_ENDINGS)
        return next((path for path in paths if is_file_in(self._root, path)), "")

    def workflow_logs(self, run_id: str) -> list[str]:
        """In the order in which their agents started. Their names are random."""
        if not (self._log and is_id(run_id)):
            return []
        paths = [
            os.path.join(folder, name)
            for folder in self._folders("subagents", "workflows", run_id)
            for name in names_in(folder)
            if name.startswith("agent-") and name.endswith(_LOG_ENDINGS)
        ]
        return sorted((path for path in paths if is_file_in(self._root, path)), key=_start_time)

    def saved_output(self, *ids: str) -> tuple[str, bool] | None:
        if not self._log:
            return None
        paths = (
            os.path.join(folder, f"{name}.txt")
            for folder in self._folders("tool-results")
            for name in filter(is_id, ids)
        )
        return next((read_output(path) for path in paths if is_file_in(self._root, path)), None)

    def _folders(self, *below: str) -> list[str]:
        """A log that was renamed still has its side files under the session's id."""
        sessions = [session_folder(self._log)]
        if is_id(self.session_id):
            sessions.append(os.path.join(self._root, self.session_id))
        return [os.path.join(session, *below) for session in dict.fromkeys(sessions)]


def _start_time(log: str) -> str:
    return next(filter(None, (string(record.get("timestamp")) for record, _ in read_records(log))), "")
