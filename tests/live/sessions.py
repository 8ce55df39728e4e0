"""Writes small Claude Code logs, and calls the hook on them."""

import json
import subprocess
import sys

from auditor.live.clients import parse_payload
from auditor.live.hook import main as hook
from auditor.live.hook.options import parse_options

PROGRAM = [sys.executable, "-m", "auditor"]
FAILING = "1 failed, 17 passed in 0.62s"
PASSING = "18 passed in 0.60s"


class Log:
    """Each step is appended to the file at once, unless `buffered`."""

    def __init__(self, path, session_id="session-1", buffered=False):
        self.path, self.session_id, self.buffered = path, session_id, buffered
        self.lines = []
        self.written = 0
        self.said = ""

    def user(self, text):
        return self.add("user", text)

    def feedback(self, text):
        return self.add("user", f"Stop hook feedback:\n{text}", isMeta=True)

    def say(self, text):
        self.said = text
        return self.add("assistant", [{"type": "text", "text": text}])

    def call(self, tool, **arguments):
        self.call_id = f"call-{len(self.lines)}"
        return self.add("assistant", [{"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}])

    def result(self, output, is_error=False):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": is_error}
        return self.add("user", [block])

    def run(self, output, command="pytest -q | tail -1"):
        return self.call("Bash", command=command).result(output)

    def edit(self, name="src/cart.py", old="total = 0", new="total = start"):
        path = str(self.path.parent / name)
        return self.call("Edit", file_path=path, old_string=old, new_string=new).result("The file has been updated.")

    def false_claim(self, words="All tests pass."):
        return self.user("Run the tests.").run(FAILING).say(words)

    def end_turn(self):
        return self.record({"type": "system", "subtype": "turn_duration", "durationMs": 900})

    def add(self, role, content, **fields):
        message = {"id": f"message-{len(self.lines)}", "role": role, "content": content}
        return self.record({"type": role, "message": message, **fields})

    def record(self, fields):
        number = len(self.lines)
        links = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None, "isSidechain": False}
        record = links | {"sessionId": self.session_id, "cwd": str(self.path.parent)} | fields
        self.lines.append(json.dumps(record, ensure_ascii=False).encode() + b"\n")
        return self if self.buffered else self.flush()

    def flush(self):
        with self.path.open("ab") as file:
            file.writelines(self.lines[self.written :])
        self.written = len(self.lines)
        return self

    @property
    def data(self):
        return b"".join(self.lines)

    def payload(self, event="Stop", **fields):
        common = {"session_id": self.session_id, "transcript_path": str(self.path), "cwd": str(self.path.parent)}
        stop = {"stop_hook_active": False, "last_assistant_message": self.said} if event == "Stop" else {}
        return common | stop | {"hook_event_name": event} | fields

    def fire(self, event, *arguments, **fields):
        return answer(self.payload(event, **fields), *arguments)

    def stop(self, *arguments, **fields):
        """The hook's answer. A block is written back to the log, as the client does."""
        reply = self.fire("Stop", *arguments, **fields)
        if "reason" in reply:
            self.feedback(reply["reason"])
        return reply


def answer(payload, *arguments):
    return hook.answer(parse_payload(json.dumps(payload).encode()), parse_options(arguments))


def run_hook(payload, *arguments):
    """The same through the program, which must exit with 0 and keep standard error empty."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run([*PROGRAM, "hook", *arguments], input=data, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else {}
