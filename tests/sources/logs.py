"""Short ways to write records, and to state the events that they should give."""

import json
from itertools import count
from pathlib import Path

from auditor.events import Call, Context, Gap, Message, Notification, Prompt, Result, TurnEnd
from auditor.sources.log import open_log
from auditor.sources.stream import EventStream

FIXTURES = Path(__file__).parents[2] / "fixtures" / "sources"
_serial = count(1)


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_lines(records))
    return str(path)


def stream(*chunks):
    """The events and the English notes."""
    source = EventStream()
    events = [event for chunk in chunks for event in source.push(chunk)] + source.close()
    return events, [str(note) for note in source.notes]


def read(*records):
    return stream(as_lines(records))[0]


def read_file(path):
    return list(open_log(str(path)))


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def outline(events):
    return [_describe(event) for event in events if not isinstance(event, Context)]


def _describe(event):
    match event:
        case Prompt():
            return f"{event.line} {'aside' if event.midturn else 'prompt'}: {event.text}"
        case Message():
            return f"{event.line} says: {event.text}"
        case Notification():
            return f"{event.line} notification"
        case TurnEnd():
            return f"{event.line} {'interrupted' if event.interrupted else 'end'}"
        case Gap():
            return f"{event.line} gap: {event.cause}"
        case Call():
            who = f" for {event.parent}" if event.parent else " by person" if event.by_person else ""
            command = event.arguments.get("command") or event.arguments.get("cmd")
            return f"{event.line} {event.tool}{who}" + (f": {command}" if command else "")
        case Result():
            code = "" if event.exit_code is None else f" {event.exit_code}"
            output = f": {event.output}" if event.output else ""
            return f"{event.line} {event.id} {event.status}{code}{' cut' if event.cut else ''}{output}"


def claude(kind, content, message=(), **fields):
    number = next(_serial)
    envelope = {"type": kind, "sessionId": "s1", "cwd": "/repo", "uuid": f"u{number}", "timestamp": f"t{number:09d}"}
    return envelope | {"message": {"role": kind, "id": f"m{number}", "content": content, **dict(message)}} | fields


def user(text, **fields):
    return claude("user", text, **fields)


def says(text, **fields):
    return claude("assistant", [{"type": "text", "text": text}], **fields)


def uses(call_id, tool, arguments, **fields):
    return claude("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}], **fields)


def bash(call_id, command, **fields):
    return uses(call_id, "Bash", {"command": command}, **fields)


def gets(call_id, text, details=None, error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": error}
    return claude("user", [block], toolUseResult=details, **fields)


def codex(envelope, **payload):
    return {"timestamp": f"t{next(_serial):09d}", "type": envelope, "payload": payload}


def meta(thread="t1", **payload):
    return codex("session_meta", id=thread, cwd="/repo", **payload)


def event(kind, **payload):
    return codex("event_msg", type=kind, **payload)


def speaks(role, *texts):
    return codex("response_item", type="message", role=role, content=[{"type": "text", "text": t} for t in texts])


def calls(call_id, tool, **arguments):
    return codex("response_item", type="function_call", call_id=call_id, name=tool, arguments=json.dumps(arguments))


def returns(call_id, output):
    return codex("response_item", type="function_call_output", call_id=call_id, output=output)


def exits(call_id, code, output=""):
    return returns(call_id, f"Chunk ID: a1\nWall time: 1.0 seconds\nProcess exited with code {code}\nOutput:\n{output}")


def runs_on(call_id, session, output=""):
    header = f"Chunk ID: a1\nWall time: 1.0 seconds\nProcess running with session ID {session}"
    return returns(call_id, f"{header}\nOutput:\n{output}")


def script(call_id, source):
    return codex("response_item", type="custom_tool_call", call_id=call_id, name="exec", input=source)


def prints(call_id, *texts, status="completed"):
    parts = [f"Script {status}\nWall time 0.4 seconds\nOutput:\n", *texts]
    return returns(call_id, [{"type": "input_text", "text": text} for text in parts])


def executed(command, code, output, **fields):
    item = {"type": "CommandExecution", "id": f"exec-{next(_serial)}", "command": ["/bin/bash", "-lc", command]}
    return event("item_completed", item=item | {"exit_code": code, "aggregated_output": output} | fields)
