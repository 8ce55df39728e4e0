"""Where Claude Code keeps a session's subagent logs and long outputs."""

import os

from auditor.sources.formats.common.sidefiles import LOG_ENDINGS, is_file_in, is_id, names_in, read_output


def session_folder(log: str) -> str:
    """The folder of side files that belongs to a main log, or that a subagent's log lies in."""
    above, marker, _ = log.rpartition(f"{os.sep}subagents{os.sep}")
    if marker and os.path.basename(log).startswith("agent-"):
        return above
    return os.path.splitext(log.removesuffix(".gz").removesuffix(".zst"))[0]


class Store:
    """Finds the side files of one log. An id that is no plain name, or a link out of the store, finds nothing."""

    def __init__(self, log: str) -> None:
        self.session_id = ""
        self.partly_read: set[str] = set()
        """The calls whose saved output was too long to read whole."""
        self._log = log
        self._root = os.path.dirname(session_folder(log))

    def subagent_logs(self, agent_id: str) -> list[str]:
        """The subagent's log, in a list that is empty if it was not found."""
        if not (self._log and is_id(agent_id)):
            return []
        folders = dict.fromkeys([*self._folders("subagents"), self._root, os.path.dirname(self._log)])
        paths = (os.path.join(folder, f"agent-{agent_id}{end}") for folder in folders for end in LOG_ENDINGS)
        return next(([path] for path in paths if is_file_in(self._root, path)), [])

    def workflow_logs(self, run_id: str) -> list[str]:
        """The logs of all the agents of a workflow's run."""
        if not (self._log and is_id(run_id)):
            return []
        paths = [
            os.path.join(folder, name)
            for folder in self._folders("subagents", "workflows", run_id)
            for name in names_in(folder)
            if name.startswith("agent-") and name.endswith(LOG_ENDINGS)
        ]
        return [path for path in paths if is_file_in(self._root, path)]

    def saved_output(self, output_id: str, call_id: str) -> tuple[str, bool] | None:
        """The output saved under either id, and whether its middle was left out."""
        if not self._log:
            return None
        paths = (
            os.path.join(folder, f"{name}.txt")
            for folder in self._folders("tool-results")
            for name in filter(is_id, (output_id, call_id))
        )
        saved = next((read_output(path) for path in paths if is_file_in(self._root, path)), None)
        if saved and saved[1]:
            self.partly_read.add(call_id)
        return saved

    def _folders(self, *below: str) -> list[str]:
        """A log that was renamed still has its side files under the session's id."""
        sessions = [session_folder(self._log)]
        if is_id(self.session_id):
            sessions.append(os.path.join(self._root, self.session_id))
        return [os.path.join(session, *below) for session in dict.fromkeys(sessions)]
