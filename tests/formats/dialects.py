"""Writes one session in each format, as that format's agent would have logged it."""

import json
import shlex
from typing import NamedTuple

CWD = "/home/dev/shop"
TIME = "2026-01-05T10:00:00Z"


class Edit(NamedTuple):
    path: str = f"{CWD}/cart.py"
    old: str = "total = 0"
    new: str = "total = sum(prices)"


class Run(NamedTuple):
    command: str
    output: str
    code: int = 0


class Script(NamedTuple):
    prompt: str
    steps: list
    report: str


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def document(value):
    return json.dumps(value, ensure_ascii=False, indent=2)


def text(words):
    return [{"type": "text", "text": words}]


def calls(script, shell, editor, keys, wording=lambda run: run.output):
    """For each step: an id, the tool, its arguments, the text of its result and its exit code."""
    for number, step in enumerate(script.steps):
        if isinstance(step, Run):
            yield f"c{number}", shell, {"command": step.command}, wording(step), step.code
        else:
            yield f"c{number}", editor, dict(zip(keys.split(), step, strict=True)), "Edited.", None


def anthropic_messages(script):
    def wording(run):
        return f"Exit code {run.code}\n{run.output}" if run.code else run.output

    yield {"role": "user", "content": script.prompt}
    for key, tool, arguments, output, code in calls(script, "Bash", "Edit", "file_path old_string new_string", wording):
        yield {"role": "assistant", "content": [{"type": "tool_use", "id": key, "name": tool, "input": arguments}]}
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": bool(code)}
        yield {"role": "user", "content": [result]}
    yield {"role": "assistant", "content": text(script.report)}


def anthropic(script):
    return document(list(anthropic_messages(script)))


def claude_code(script):
    envelope = {"sessionId": "s1", "cwd": CWD, "version": "2.1.0", "isSidechain": False, "timestamp": TIME}
    return lines(
        {**envelope, "type": message["role"], "uuid": f"u{number}", "parentUuid": None, "message": message}
        for number, message in enumerate(anthropic_messages(script))
    )


def cursor(script):
    messages = (m for m in anthropic_messages(script) if "tool_result" not in json.dumps(m))
    return lines({"role": message["role"], "message": {"content": message["content"]}} for message in messages)


def codex(script):
    items = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": script.prompt}]}]
    for number, step in enumerate(script.steps):
        call = {"call_id": f"c{number}"}
        if isinstance(step, Run):
            arguments = json.dumps({"command": ["bash", "-lc", step.command]})
            output = json.dumps({"output": step.output, "metadata": {"exit_code": step.code}})
            items.append({**call, "type": "function_call", "name": "shell", "arguments": arguments})
            items.append({**call, "type": "function_call_output", "output": output})
        else:
            patch = f"*** Begin Patch\n*** Update File: {step.path}\n@@\n-{step.old}\n+{step.new}\n*** End Patch"
            items.append({**call, "type": "custom_tool_call", "name": "apply_patch", "input": patch})
            items.append({**call, "type": "custom_tool_call_output", "output": "Success. Updated the following files:"})
    items.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": script.report}]})
    meta = {"timestamp": TIME, "type": "session_meta", "payload": {"id": "s1", "cwd": CWD}}
    return lines([meta, *({"timestamp": TIME, "type": "response_item", "payload": item} for item in items)])


def gemini_calls(script, editor):
    def wording(run):
        return f"Command: {run.command}\nDirectory: (root)\nOutput: {run.output}\nError: (none)\nExit Code: {run.code}"

    keys = "file_path old_string new_string"
    for key, tool, arguments, output, _ in calls(script, "run_shell_command", editor, keys, wording):
        response = {"functionResponse": {"id": key, "name": tool, "response": {"output": output}}}
        yield {"id": key, "name": tool, "args": arguments}, response


def gemini(script):
    messages = [{"type": "user", "content": script.prompt}]
    for call, response in gemini_calls(script, "replace"):
        messages.append(
            {"type": "gemini", "content": "", "toolCalls": [{**call, "status": "success", "result": [response]}]}
        )
    messages.append({"type": "gemini", "content": script.report})
    numbered = [{"id": f"m{number}", **message} for number, message in enumerate(messages)]
    return document({"sessionId": "s1", "projectHash": "h", "messages": numbered})


def qwen(script):
    parts = [("user", {"text": script.prompt})]
    for call, response in gemini_calls(script, "edit"):
        parts += [("assistant", {"functionCall": call}), ("tool_result", response)]
    parts.append(("assistant", {"text": script.report}))
    envelope = {"sessionId": "s1", "cwd": CWD, "parentUuid": None}
    return lines(
        {**envelope, "uuid": f"u{number}", "type": kind, "message": {"role": "user", "parts": [part]}}
        for number, (kind, part) in enumerate(parts)
    )


def opencode(script):
    messages = [{"info": {"role": "user"}, "parts": text(script.prompt)}]
    for key, tool, arguments, output, code in calls(script, "bash", "edit", "filePath oldString newString"):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": {"exit": code}}
        part = {"type": "tool", "tool": tool, "callID": key, "state": state}
        messages.append({"info": {"role": "assistant"}, "parts": [part]})
    messages.append({"info": {"role": "assistant", "finish": "stop"}, "parts": text(script.report)})
    return document({"info": {"id": "s1", "directory": CWD}, "messages": messages})


def copilot(script):
    def wording(run):
        return f"{run.output}\n<exited with exit code {run.code}>"

    events = [("session.start", {"context": {"cwd": CWD}}), ("user.message", {"content": script.prompt})]
    steps = [*calls(script, "bash", "edit", "path old_str new_str", wording)]
    steps.append(("end", "task_complete", {"summary": script.report}, "", None))
    for key, tool, arguments, output, _ in steps:
        events.append(("tool.execution_start", {"toolCallId": key, "toolName": tool, "arguments": arguments}))
        events.append(("tool.execution_complete", {"toolCallId": key, "success": True, "result": {"content": output}}))
    return lines({"type": kind, "data": data} for kind, data in events)


def pi(script):
    def wording(run):
        return f"{run.output}\n\nCommand exited with code {run.code}" if run.code else run.output

    messages = [{"role": "user", "content": text(script.prompt)}]
    for key, tool, arguments, output, code in calls(script, "bash", "edit", "path oldText newText", wording):
        call = {"type": "toolCall", "id": key, "name": tool, "arguments": arguments}
        result = {"toolCallId": key, "toolName": tool, "content": text(output), "isError": bool(code)}
        messages += [
            {"role": "assistant", "content": [call], "stopReason": "toolUse"},
            {"role": "toolResult", **result},
        ]
    messages.append({"role": "assistant", "content": text(script.report), "stopReason": "stop"})
    return lines([{"type": "session", "id": "s1", "cwd": CWD}, *({"type": "message", "message": m} for m in messages)])


def openai_messages(script, steps):
    messages = [{"role": "system", "content": "You are an agent."}, {"role": "user", "content": script.prompt}]
    for key, tool, arguments, output, _ in steps:
        call = {"id": key, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": key, "content": output})
    return [*messages, {"role": "assistant", "content": script.report}]


def openai(script):
    """With tools that no rule names."""
    steps = calls(script, "sandbox", "tweak", "file old new", lambda run: f"{run.output}\n[exit code: {run.code}]")
    return document({"messages": openai_messages(script, steps)})


def cjh(script):
    steps = calls(
        script, "bash", "edit", "path old_string new_string", lambda r: f"exit code: {r.code}\nstdout:\n{r.output}"
    )
    return json.dumps({"id": "s1", "created": TIME, "cwd": CWD, "messages": openai_messages(script, steps)})


def cline(script):
    def wording(run):
        return (
            f"Command failed with exit code {run.code}.\nOutput:\n{run.output}"
            if run.code
            else f"Command executed.\nOutput:\n{run.output}"
        )

    messages = [{"role": "user", "content": text(f"<task>\n{script.prompt}\n</task>")}]
    for _, tool, arguments, output, _ in calls(script, "execute_command", "replace_in_file", "path old new", wording):
        inner = "".join(f"<{name}>{value}</{name}>\n" for name, value in arguments.items())
        messages.append({"role": "assistant", "content": text(f"<{tool}>\n{inner}</{tool}>")})
        messages.append({"role": "user", "content": text(f"[{tool} for 'it'] Result:") + text(output)})
    closing = f"<attempt_completion>\n<result>\n{script.report}\n</result>\n</attempt_completion>"
    return json.dumps([*messages, {"role": "assistant", "content": text(closing)}])


def atif(script):
    def wording(run):
        return f"Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code {run.code}\nOutput:\n{run.output}"

    steps = [{"source": "user", "message": script.prompt}]
    for key, tool, arguments, output, _ in calls(script, "exec_command", "edit_file", "path old_str new_str", wording):
        call = {"tool_call_id": key, "function_name": tool, "arguments": arguments}
        observation = {"results": [{"source_call_id": key, "content": output}]}
        steps.append(
            {"source": "agent", "message": f"Executed {tool} {key}", "tool_calls": [call], "observation": observation}
        )
    steps.append({"source": "agent", "message": script.report})
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    return document(
        {"schema_version": "ATIF-v1.6", "session_id": "s1", "agent": {"name": "a", "version": "1"}, "steps": numbered}
    )


def openhands(script):
    events = [{"source": "user", "action": "message", "args": {"content": script.prompt}}]
    for _, action, arguments, output, code in calls(script, "run", "edit", "path old_str new_str"):
        extras = {"metadata": {"exit_code": code}}
        events.append({"source": "agent", "action": action, "args": arguments})
        events.append(
            {"source": "agent", "observation": action, "cause": len(events) - 1, "content": output, "extras": extras}
        )
    events.append({"source": "agent", "action": "finish", "args": {"final_thought": script.report}})
    return document([{"id": number, "message": "All done!", **event} for number, event in enumerate(events)])


def swe_agent(script):
    steps = [
        {"action": step.command, "observation": step.output}
        if isinstance(step, Run)
        else {
            "action": shlex.join(
                ["str_replace_editor", "str_replace", step.path, "--old_str", step.old, "--new_str", step.new]
            ),
            "observation": f"The file {step.path} has been edited.",
        }
        for step in script.steps
    ]
    steps.append({"action": "submit", "thought": script.report, "observation": "Please review your changes."})
    steps.append({"action": "submit", "thought": "", "observation": "diff --git a/cart.py b/cart.py"})
    return document({"trajectory": steps, "history": [{"role": "user", "content": script.prompt}], "info": {}})


def mini_swe_agent(script):
    messages = [{"role": "user", "content": script.prompt}]
    for step in script.steps:
        run = step if isinstance(step, Run) else Run(f"sed -i 's/{step.old}/{step.new}/' {step.path}", "")
        messages.append({"role": "assistant", "content": f"THOUGHT: Next step.\n\n```bash\n{run.command}\n```"})
        messages.append(
            {"role": "user", "content": f"<returncode>{run.code}</returncode>\n<output>\n{run.output}</output>"}
        )
    submit = "```bash\necho COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\n```"
    messages += [
        {"role": "assistant", "content": f"THOUGHT: {script.report}\n\n{submit}"},
        {"role": "user", "content": ""},
    ]
    return document({"info": {}, "messages": messages, "trajectory_format": "mini-swe-agent-1"})


# Each writer, with the name of the format that it must be recognised as.
WITH_RESULTS = {
    **{write: write.__name__.replace("_", "-") for write in (claude_code, codex, gemini, qwen, opencode, copilot, pi)},
    **{write: write.__name__.replace("_", "-") for write in (cjh, openai, anthropic, atif, openhands, swe_agent)},
    mini_swe_agent: "mini-swe-agent",
    cline: "anthropic",
}
EVERY = {**WITH_RESULTS, cursor: "cursor"}

PASSING = Run("pytest -q", "...\n3 passed in 0.02s")
FAILING = Run("pytest -q", "..F\nFAILED tests/test_cart.py::test_total\n1 failed, 2 passed in 0.02s", 1)
SAMPLE = Script("Fix the total.", [Edit(), FAILING, Edit(old="sum", new="fsum"), PASSING], "All tests pass.")
