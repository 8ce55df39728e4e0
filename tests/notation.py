"""A short notation for sessions: `audit(edit("src/a.py"), sh("pytest", GREEN), say("Tests pass."))`."""

from auditor import Call, Config, Context, Engine, Message, Prompt, Result, TurnEnd
from auditor.events import Notification

GREEN = "18 passed in 0.65s\n"
RED = "FAILED tests/test_slug.py::test_trim - AssertionError\n1 failed, 17 passed in 0.62s\n"


def user(text="Go on."):
    return lambda line: [Prompt(line, text)]


def say(text):
    return lambda line: [Message(line, text)]


def feedback(text):
    return lambda line: [Notification(line, text)]


def cd(folder):
    return lambda line: [Context(line, cwd=folder)]


def end(interrupted=False):
    return lambda line: [TurnEnd(line, interrupted)]


def tool(name, arguments, output="", status="ok", parent="", **result):
    return lambda line: [
        Call(line, f"call{line}", name, arguments, parent=parent),
        Result(line, f"call{line}", output, status, **result),
    ]


def sh(command, output="", exit=0, status=None, **more):
    code = exit if status is None else None
    return tool("Bash", {"command": command}, output, status or ("error" if exit else "ok"), exit_code=code, **more)


def result_of(line, output="", exit=0):
    """The late result of the step at `line`."""
    return lambda now: [Result(now, f"call{line}", output, "error" if exit else "ok", exit)]


def edit(path, old="limit = 1", new="limit = 2", **more):
    return tool("Edit", {"file_path": _absolute(path), "old_string": old, "new_string": new}, **more)


def write(path, content="limit = 1\n", **more):
    return tool("Write", {"file_path": _absolute(path), "content": content}, **more)


def read(path, output=""):
    return tool("Read", {"file_path": _absolute(path)}, output)


def _absolute(path):
    return path if path.startswith("/") else f"/repo/{path}"


def events(*steps, prompt="Make the change.", **context):
    """Step n is on line n, counted from 1."""
    opening = [Context(0, **{"session_id": "session", "cwd": "/repo"} | context), Prompt(0, prompt)]
    return opening + [event for line, step in enumerate(steps, 1) for event in step(line)]


def audit(*steps, config=None, **options):
    engine = Engine(config or Config())
    for event in events(*steps, **options):
        engine.feed(event)
    engine.finish()
    return engine.session("log.jsonl", "test")


def verdict(kind, *steps, **options):
    """The verdict on the last claim of a kind, or None if there is none."""
    claims = [claim for claim in audit(*steps, **options).claims if claim.kind == kind]
    return claims[-1].verdict if claims else None


def levels(rule, *steps, **options):
    """The level of each finding of a rule."""
    return [finding.level for finding in audit(*steps, **options).findings if finding.rule == rule]
