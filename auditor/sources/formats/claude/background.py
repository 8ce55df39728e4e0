"""Background commands and subagents: their launch, and the polls and notifications that tell how they went."""

import re
from typing import NamedTuple

from auditor.events import Call, Result, Status
from auditor.sources.formats.claude.results import SHELLS, is_cut
from auditor.sources.formats.claude.shapes import Details
from auditor.sources.formats.common.fields import string, unseen_part
from auditor.sources.formats.common.notices import tagged

POLLS = frozenset({"BashOutput", "TaskOutput", "AgentOutputTool", "BashOutputTool"})
KILLS = frozenset({"KillShell", "KillBash", "TaskStop"})
SUBAGENTS = frozenset({"Task", "Agent"})
NOTIFICATION_STARTS = ("<task-notification>", "[SYSTEM NOTIFICATION")

_ID_ARGUMENTS = ("task_id", "bash_id", "shell_id", "agentId")
_STATUSES: dict[str, Status] = {"completed": "ok", "failed": "error", "killed": "interrupted", "stopped": "interrupted"}
_LAUNCH_WORDS = ("Command ", "Async agent launched", "Workflow launched", "Monitor started")
_LAUNCH = r"(?:background\w{0,2}(?: by user)? (?:with |\()ID:|agentId:|Task ID:|\(task) ([\w-]{1,128})"


class Report(NamedTuple):
    """What a poll or a notification says of a task."""

    status: Status
    exit_code: int | None = None
    output: str | None = None
    """None where the output is only in the task's own file."""
    cumulative: bool = False


class Task:
    """A command, a subagent or a workflow that runs in the background, with the call that launched it."""

    def __init__(self, call: Call, run_id: str = "") -> None:
        self.call = call
        self.run_id = run_id
        """A workflow's id, which names the folder of its agents' logs."""
        self.has_subagents = bool(run_id) or call.tool in SUBAGENTS
        self._shown = ""
        self._status: Status = "running"

    def update(self, report: Report, line: int) -> Result | None:
        """The launching call's next result, unless the report only repeats what is known."""
        output = report.output or ""
        if report.cumulative:
            output, self._shown = unseen_part(output, self._shown), output
        if not output and (self._status != "running" or report.status == "running"):
            return None
        if report.status != "running":
            self._status = "error" if report.status == "ok" and report.exit_code else report.status
        cut = report.output is None and self._status in ("ok", "error")
        return Result(line, self.call.id, output, self._status, report.exit_code, cut or is_cut(output))


def launched_task(call: Call, text: str, details: Details) -> str:
    """The id of the task that this result announces, if it does."""
    if task_id := string(details.background_task_id):
        return task_id
    if details.status == "async_launched":
        return string(details.agent_id or details.task_id)
    runs_apart = call.tool in SHELLS and call.arguments.get("run_in_background") is True
    return announced_task(text) or (call.id if runs_apart else "")


def announced_task(text: str) -> str:
    """The id that a launch's result shows to the agent, which will poll by it. Empty if there is none."""
    found = re.search(_LAUNCH, text[:400]) if text.startswith(_LAUNCH_WORDS) else None
    return found[1] if found else ""


def output_file(text: str, details: Details) -> str:
    """Where a launch's result says that the task's output goes, or an empty string."""
    found = re.search(r"(?:written to|output_file): ([^\n]{1,1000}?\.output)", text[:4000])
    return string(details.output_file) or (found[1] if found else "")


def polled_task(call: Call) -> str:
    """The id of the task that a poll or a kill names, or an empty string."""
    return next((string(call.arguments[name]) for name in _ID_ARGUMENTS if name in call.arguments), "")


def poll_report(text: str) -> Report:
    """Reads the text that a poll returned."""
    head, marker, body = text.partition("<output>")
    code = tagged(head, "exit_code")
    exit_code = int(code) if re.fullmatch(r"-?\d{1,10}", code) else None
    status = _STATUSES.get(tagged(head, "status"), "running")
    if marker and "<stdout>" not in head:
        return Report(status, exit_code, (body.rpartition("</output>")[0] or body).strip(), cumulative=True)
    return Report(status, exit_code, "\n".join(filter(None, (tagged(text, "stdout"), tagged(text, "stderr")))))


def notification_report(status: str, summary: str, output: str = "") -> Report:
    """Reads the fields of a task notification. An exit code is taken from the end of its summary."""
    code = re.search(r"exit code:? (-?\d{1,10})\)?$", summary[-40:])
    outcome = _STATUSES.get(status, "running")
    return Report(
        outcome, int(code[1]) if code else None, output or None, cumulative=outcome != "running" and bool(output)
    )
