"""Finds tool calls that a model wrote into its prose, for harnesses that do without native tool calling."""

from collections.abc import Iterator

from auditor.sources.formats.common.fields import embedded_table, string
from auditor.sources.formats.common.notices import take_tagged
from auditor.sources.formats.common.values import Record, arguments_of

CLINE_TOOLS = (
    *("execute_command", "read_file", "write_to_file", "replace_in_file", "apply_diff", "search_files", "list_files"),
    *("list_code_definition_names", "browser_action", "use_mcp_tool", "access_mcp_resource", "ask_followup_question"),
    *("attempt_completion", "plan_mode_respond", "new_task", "web_fetch", "insert_content", "update_todo_list"),
)


def split_calls(text: str) -> tuple[str, list[tuple[str, Record]]]:
    """The prose, and each call's tool and arguments."""
    if "<" not in text:
        return text, []
    if "<function=" in text:
        prose, *parts = text.split("<function=")
        return prose.replace("<tool_call>", ""), [_function(part) for part in parts]
    text, bodies = take_tagged(text, "tool_call")
    calls = [(string(call.get("name")), arguments_of(call.get("arguments"))) for call in map(embedded_table, bodies)]
    text, commands = take_tagged(text, "execute_bash")
    calls += (("execute_bash", {"command": command}) for command in commands)
    for tool in CLINE_TOOLS:
        text, bodies = take_tagged(text, tool)
        calls += ((tool, dict(_elements(body))) for body in bodies)
    return text, calls


def fenced_command(text: str) -> str:
    """The last code block, if it is shell or names no language."""
    pieces = text.rsplit("```", 2)
    language, _, command = pieces[1].partition("\n") if len(pieces) == 3 else ("", "", "")
    return command.strip() if language.strip() in ("", "bash", "sh", "shell") else ""


def _function(part: str) -> tuple[str, Record]:
    name, _, body = part.partition("</function>")[0].partition(">")
    pairs = (piece.partition("</parameter>")[0].partition(">") for piece in body.split("<parameter=")[1:])
    return name, {key: value.strip("\n") for key, _, value in pairs}


def _elements(body: str) -> Iterator[tuple[str, object]]:
    position = 0
    while (start := body.find("<", position)) >= 0 and (inner := body.find(">", start) + 1):
        name = body[start + 1 : inner - 1]
        end = body.find(f"</{name}>", inner)
        if end < 0:
            return
        value = body[inner:end].strip("\n")
        yield name, embedded_table(value) if name == "arguments" else value
        position = end + len(name) + 3
