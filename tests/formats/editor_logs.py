"""Writes one small session in each of the editors' and other agents' formats: an edit, a command, and a report."""

import json

PROMPT, FILE = "Fix the total.", "/srv/shop/cart.py"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def said(role, *blocks):
    return {"role": role, "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]}


def using(call_id, tool, arguments):
    return said("assistant", {"type": "tool_use", "id": call_id, "name": tool, "input": arguments})


def answered(call_id, content):
    return said("user", {"type": "tool_result", "tool_use_id": call_id, "content": content})


def amp(command, output, code, report):
    def ran(call_id, result):
        return said("user", {"type": "tool_result", "toolUseID": call_id, "run": {"status": "done", "result": result}})

    messages = [
        said("user", PROMPT),
        *(using("e", "edit_file", {"path": FILE, "old_str": "a = 1", "new_str": "a = 2"}), ran("e", {"diff": ""})),
        *(using("r", "Bash", {"cmd": command}), ran("r", {"output": output, "exitCode": code})),
        said("assistant", report),
    ]
    return json.dumps({"v": 1, "id": "T-1", "messages": messages})


def droid(command, output, code, report):
    shown = f"{output}\n\n[Process exited with code {code}]"
    messages = [
        said("user", PROMPT),
        *(using("e", "Edit", {"file_path": FILE, "old_str": "a = 1", "new_str": "a = 2"}), answered("e", "Done")),
        *(using("r", "Execute", {"command": command}), answered("r", shown)),
        said("assistant", report),
    ]
    header = {"type": "session_start", "id": "s", "cwd": "/srv/shop"}
    return lines([header, {"type": "todo_state"}, *({"type": "message", "message": m} for m in messages)])


def cline(command, output, code, report):
    outcome = {"query": command, "result": output, "success": not code}
    outcome |= {"error": f"Command exited with code {code}"} if code else {}
    messages = [
        said("user", PROMPT),
        using("e", "editor", {"path": FILE, "old_text": "a = 1", "new_text": "a = 2"}),
        answered("e", json.dumps({"result": "Edited", "success": True})),
        *(using("r", "run_commands", {"commands": [command]}), answered("r", [outcome])),
        *(using("s", "submit_and_exit", {"summary": report}), answered("s", "Submitted")),
    ]
    return json.dumps({"version": 1, "updated_at": "2026-01-01", "sessionId": "s", "messages": messages})


def cline_ui(command, output, code, report):
    request = f"[execute_command for '{command}'] Result:\nCommand executed.\nOutput:\n{output}"
    shown = [
        ("say", "text", PROMPT),
        ("say", "reasoning", "All tests pass."),
        ("say", "tool", json.dumps({"tool": "editedExistingFile", "path": "cart.py"})),
        ("ask", "command", f"{command}REQ_APP"),
        ("ask", "command_output", output[:3]),
        ("say", "api_req_started", json.dumps({"request": request})),
        ("say", "completion_result", f"{report}HAS_CHANGES"),
        ("ask", "completion_result", ""),
    ]
    return json.dumps([{"ts": 1767225600000, "type": how, how: kind, "text": text} for how, kind, text in shown])


def cline_markdown(command, output, code, report):
    turns = [
        f"<task>\n{PROMPT}\n</task>",
        "<write_to_file>\n<path>cart.py</path>\n<content>a = 2</content>\n</write_to_file>\n"
        "<execute_command>\n<command>never-run</command>\n</execute_command>",
        "[write_to_file for 'cart.py'] Result:\nSaved.\nTool [execute_command] was not executed because one was used.",
        f"<execute_command>\n<command>{command}</command>\n</execute_command>",
        f"[execute_command for '{command}'] Result:\nCommand executed.\nOutput:\n{output}\n\n# TODO LIST RECOMMENDED\n",
        f"<attempt_completion>\n<result>\n{report}\n</result>\n</attempt_completion>",
    ]
    return "".join(f"**{('User', 'Assistant')[n % 2]}:**\n\n{text}\n\n---\n\n" for n, text in enumerate(turns))


def _kimi_status(code):
    return f"Command failed with exit code: {code}." if code else "Command executed successfully."


def kimi_context(command, output, code, report):
    def calling(call_id, tool, arguments):
        call = {"id": call_id, "function": {"name": tool, "arguments": json.dumps(arguments)}}
        return {"role": "assistant", "content": [], "tool_calls": [call]}

    status = f"<system>{'ERROR: ' if code else ''}{_kimi_status(code)}</system>"
    return lines(
        [
            *({"role": "_checkpoint", "id": 0}, said("user", PROMPT)),
            calling("e", "WriteFile", {"path": FILE, "content": "a = 2"}),
            said("tool", "<system>File written.</system>") | {"tool_call_id": "e"},
            said("user", "<system>CHECKPOINT 1</system>"),
            *(calling("r", "Shell", {"command": command}), said("tool", status, output) | {"tool_call_id": "r"}),
            said("assistant", report),
        ]
    )


def kimi_wire(command, output, code, report):
    arguments = json.dumps({"command": command})
    value = {"is_error": bool(code), "output": output, "message": _kimi_status(code)}
    messages = [
        ("TurnBegin", {"user_input": PROMPT}),
        ("ToolCall", {"id": "e", "function": {"name": "WriteFile", "arguments": json.dumps({"path": FILE})}}),
        ("ToolCall", {"id": "r", "function": {"name": "Shell", "arguments": arguments[:5]}}),
        ("ToolResult", {"tool_call_id": "e", "return_value": {"is_error": False}}),
        ("ToolCallPart", {"arguments_part": arguments[5:]}),
        ("ToolResult", {"tool_call_id": "r", "return_value": value}),
        *(("ContentPart", {"type": "text", "text": piece}) for piece in (report[:6], report[6:])),
        ("TurnEnd", {}),
    ]
    records = ({"timestamp": 1767225600.5, "message": {"type": kind, "payload": p}} for kind, p in messages)
    return lines([{"type": "metadata", "protocol_version": "1.3"}, *records])


def kimi_loop(command, output, code, report):
    result = {"output": f"{output}\n{_kimi_status(code)}", "isError": True} if code else {"output": output}
    events = [
        {"type": "tool.call", "toolCallId": "e", "name": "Write", "args": {"path": FILE, "content": "a = 2"}},
        {"type": "tool.result", "toolCallId": "e", "result": {"output": "Wrote"}},
        {"type": "tool.call", "toolCallId": "r", "name": "Bash", "args": {"command": command}},
        {"type": "tool.result", "toolCallId": "r", "result": result},
        {"type": "content.part", "part": {"type": "text", "text": report}},
        {"type": "step.end", "finishReason": "end_turn"},
    ]
    return lines(
        [
            {"type": "metadata", "protocol_version": "1.4"},
            {"type": "turn.prompt", "input": [{"type": "text", "text": PROMPT}], "origin": {"kind": "user"}},
            {"type": "context.append_message", "message": said("user", PROMPT)},
            *({"type": "context.append_loop_event", "event": event} for event in events),
        ]
    )


def vscode_parts(command, output, code, report):
    terminal = {"kind": "terminal", "commandLine": {"original": command}}
    if code is not None:
        terminal |= {"terminalCommandOutput": {"text": f"{output}\r\n"}, "terminalCommandState": {"exitCode": code}}
    return [
        {"kind": "toolInvocationSerialized", "toolId": "copilot_replaceString"},
        {"value": "\n```\n"},
        {"kind": "textEditGroup", "uri": {"path": FILE}},
        {"value": "\n```\n"},
        {"kind": "toolInvocationSerialized", "toolId": "Run Shell Command", "toolSpecificData": terminal},
        {"value": report},
    ]


def vscode_session(parts):
    return {"responderUsername": "GitHub Copilot", "requests": [{"message": {"text": PROMPT}, "response": parts}]}


def vscode(*session):
    return json.dumps(vscode_session(vscode_parts(*session)))


def vscode_patched(*session):
    parts = vscode_parts(*session)
    return lines(
        [
            {"kind": 0, "v": {"sessionId": "s", "requests": []}},
            {"kind": 2, "k": ["requests"], "v": vscode_session([*parts[:4], {"value": "Lint is clean."}])["requests"]},
            {"kind": 2, "k": ["requests", 0, "response"], "i": 4, "v": parts[4:]},
            {"kind": 1, "k": ["requests", 0, "modelId"], "v": "m"},
        ]
    )


SPECSTORY_START = (
    f"<!-- Generated by SpecStory, Markdown v2.1.0 -->\n\n_**User**_\n\n{PROMPT}\n\n---\n\n_**Agent (m)**_\n\n"
)


def specstory_call(kind, tool, body, title=""):
    opening = f'<tool-use data-tool-type="{kind}" data-tool-name="{tool}"><details>'
    return f"{opening}\n<summary>Tool use: **{tool}**{title}</summary>\n{body}\n</details></tool-use>\n\n"


def specstory(command, output, code, report):
    status = f"Exit code {code}\n" if code else ""
    edit = specstory_call("write", "Edit", f"\n```text\nThe file {FILE} has been updated successfully.\n```")
    run = specstory_call("shell", "Bash", f"Check it\n\n`{command}`\n\n```text\n{status}{output}\n```")
    return f"{SPECSTORY_START}{edit}{run}_**Agent (m)**_\n\n<think>Lint is clean.</think>\n\n{report}\n"


def specstory_cursor(command, output, code, report):
    edit = specstory_call("write", "search_replace", "\n```diff\n-a = 1\n+a = 2\n```", f" • Edit file: {FILE}")
    run = specstory_call("shell", "run_terminal_cmd", f"\n```bash\n{command}\n```\n\n```\n{output}\n```")
    return f"{SPECSTORY_START}{edit}---\n\n{run}---\n\n{report}\n\n---\n"


def windsurf(command, output, code, report):
    steps = {
        "user_input": {"user_response": PROMPT},
        "code_action": {"path": f"file://{FILE}", "original_content": "a = 1", "new_content": "a = 2"},
        "run_command": {"command": command, "output": output, "exit_code": code},
        "planner_response": {"response": report},
    }
    return lines({"type": kind, "status": "done", kind: step} for kind, step in steps.items())


def antigravity(command, output, code, report):
    outcome = f"failed with exit code: {code}" if code else "completed successfully."
    edit = {"name": "write_to_file", "args": {"TargetFile": json.dumps(FILE), "CodeContent": "a = 2"}}
    steps = [
        {"type": "USER_INPUT", "content": f"<USER_REQUEST>{PROMPT}</USER_REQUEST>"},
        {"type": "PLANNER_RESPONSE", "tool_calls": [edit, {"name": "run_command", "args": {"CommandLine": command}}]},
        {"type": "CODE_ACTION", "content": "Created"},
        {"type": "EPHEMERAL_MESSAGE", "source": "SYSTEM"},
        {"type": "RUN_COMMAND", "content": f"\tThe command {outcome}\n\tOutput:\n\t{output}"},
        {"type": "PLANNER_RESPONSE", "content": report},
    ]
    return lines({"step_index": index, "source": "MODEL"} | step for index, step in enumerate(steps))


def kiro(command, output, code, report):
    shell = {"kind": "json", "data": {"stdout": output, "stderr": "", "exit_status": f"exit status: {code}"}}
    edit = {"command": "strReplace", "path": FILE, "oldStr": "a = 1", "newStr": "a = 2"}
    entries = [
        ("Prompt", "text", PROMPT),
        ("AssistantMessage", "toolUse", {"toolUseId": "e", "name": "write", "input": edit}),
        ("ToolResults", "toolResult", {"toolUseId": "e", "content": [], "status": "success"}),
        ("AssistantMessage", "toolUse", {"toolUseId": "r", "name": "shell", "input": {"command": command}}),
        ("ToolResults", "toolResult", {"toolUseId": "r", "content": [shell], "status": "success"}),
        ("AssistantMessage", "text", report),
    ]
    log = [{"kind": kind, "data": {"content": [{"kind": block, "data": data}]}} for kind, block, data in entries]
    return json.dumps({"format": "kiro-session-export-v1", "metadata": {"cwd": "/srv/shop"}, "log_entries": log})


def aider(reply, *printed, minute=0, prompt=PROMPT):
    """One session of a history. Aider ends its own lines, and the person's, with two spaces."""
    head = (
        f"\n# aider chat started at 2026-01-01 10:{minute:02d}:00\n\n> Aider v0.80.0  \n> Main model: m with diff  \n"
    )
    return f"{head}\n#### {prompt}  \n\n{reply}\n\n" + "".join(f"> {line}  \n" for line in printed)


WITH_EXIT_STATUS = {
    amp: "amp",
    droid: "droid",
    cline: "cline",
    kimi_context: "openai",
    kimi_wire: "kimi",
    kimi_loop: "kimi",
    vscode: "vscode",
    vscode_patched: "vscode",
    specstory: "specstory",
    windsurf: "windsurf",
    antigravity: "antigravity",
    kiro: "kiro",
}
FORMATS = WITH_EXIT_STATUS | {cline_ui: "cline-ui", cline_markdown: "cline-markdown", specstory_cursor: "specstory"}
