"""Where the notices of `watch` go, other than to a person: a stream, a command, or the agent itself."""

import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

import jsonlines

from auditor.live import inbox, notices
from auditor.live.state import SessionState
from auditor.live.watch.monitor import Notice, Resolution
from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, Record, dumps, finding_record
from auditor.wording import Language, phrase

_COMMAND_SECONDS = 30

Complain = Callable[[InputError], None]


def notice_record(notice: Notice, language: Language | None) -> Record:
    """The finding as `audit` reports it, with a chat message to pass on. By default in the conversation's language."""
    finding, language = notice.finding, language or notice.language
    if notices.is_for_agent(finding):
        content = notices.to_agent([finding], language)
    else:
        content = notices.told(phrase("live.to-person"), [finding], language)
    return {
        "schema": SCHEMA_VERSION,
        "path": notice.path,
        "session_id": notice.session_id,
        **finding_record(finding, language),
        "notice": {"role": "system", "content": content},
    }


class Outlet:
    """A receiver of notices."""

    def send(self, notice: Notice) -> None:
        """Passes one notice on."""
        raise NotImplementedError

    def resolve(self, resolution: Resolution) -> None:
        """Takes back a notice whose finding has closed. By default it does nothing."""

    def close(self) -> None:
        """Finishes pending work and frees what the outlet holds. By default it does nothing."""


class LineOutlet(Outlet):
    """Writes each notice to a stream, as a line of JSON."""

    def __init__(self, stream: BinaryIO, language: Language | None) -> None:
        self._writer = jsonlines.Writer(stream, dumps=dumps, flush=True)
        self._language = language

    def send(self, notice: Notice) -> None:
        self._writer.write(notice_record(notice, self._language))


class CommandOutlet(Outlet):
    """Runs the user's command once for each notice, in order, without holding up the watch."""

    def __init__(self, command: str, language: Language | None, complain: Complain) -> None:
        self._command = command
        self._language = language
        self._complain = complain
        self._runner = ThreadPoolExecutor(max_workers=1)

    def send(self, notice: Notice) -> None:
        self._runner.submit(self._run, dumps(notice_record(notice, self._language)) + "\n")

    def close(self) -> None:
        self._runner.shutdown()

    def _run(self, line: str) -> None:
        try:
            # Its output must not get between the notices on standard output.
            subprocess.run(
                self._command,
                shell=True,
                input=line.encode(),
                stdout=sys.__stderr__,
                timeout=_COMMAND_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError) as error:
            self._complain(InputError("--exec", str(error)))


class AgentOutlet(Outlet):
    """Leaves notices for the hook that `install --inject` adds."""

    def __init__(self, complain: Complain) -> None:
        self._complain = complain

    def send(self, notice: Notice) -> None:
        if notice.past or not notices.is_for_agent(notice.finding):
            return
        if not notice.session_id:
            self._complain(InputError(notice.path, "the log names no session, so the notice cannot be injected"))
            return
        state = SessionState(notice.session_id)
        try:
            inbox.post(state, notice.finding.id, notices.to_agent([notice.finding], notice.language))
        except OSError as error:
            self._complain(InputError(state.folder, f"cannot leave a notice here: {error.strerror}"))

    def resolve(self, resolution: Resolution) -> None:
        inbox.withdraw(SessionState(resolution.notice.session_id), resolution.notice.finding.id)
