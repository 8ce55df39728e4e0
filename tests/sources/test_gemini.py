import pytest

from auditor.sources.formats.gemini import shell_result
from tests.sources.logs import FIXTURES, outline, read, read_file

HEADER = {"sessionId": "s1", "projectHash": "0"}


def test_a_document_numbers_its_messages():
    assert outline(read_file(FIXTURES / "gemini-document.json")) == [
        *(
            "1 prompt: 运行测试",
            "2 says: Running.",
            "2 run_shell_command: pytest",
            "2 a error 1: 1 failed",
            "3 says: 测试通过。",
        ),
    ]


def test_messages_of_an_unknown_kind_are_gaps():
    messages = [
        {"type": "user", "content": "Go"},
        {"type": "info", "content": "Hi"},
        {"type": "bot", "content": "Done"},
    ]
    assert outline(read(HEADER | {"messages": messages})) == ["1 prompt: Go", "3 gap: lost-record"]


def test_a_rewritten_message_comes_once():
    assert outline(read_file(FIXTURES / "gemini-rewritten-messages.jsonl")) == [
        *("2 prompt: 运行测试", "2 notification", "4 says: Running.", "5 run_shell_command: pytest"),
        *("6 a error 1: 1 failed", "6 notification", "8 says: 测试通过。"),
    ]


@pytest.mark.parametrize("text", ["[auditor] No run.", "Another hook objects.\n[auditor] No run."])
def test_a_blocked_stop_is_no_prompt(text):
    assert outline(read(HEADER, {"id": "1", "type": "user", "content": [{"text": text}]})) == [
        "2 end",
        "2 notification",
    ]


@pytest.mark.parametrize(
    ("state", "error", "status"),
    [
        ("error", "Tool execution denied by policy.", "denied"),
        ("cancelled", "[Operation Cancelled] Reason: Operation cancelled", "cancelled"),
        ("error", "Failed to edit, 0 occurrences found", "error"),
    ],
)
def test_calls_that_did_not_succeed(state, error, status):
    call = {
        "id": "a",
        "name": "replace",
        "status": state,
        "result": [{"functionResponse": {"response": {"error": error}}}],
    }
    assert read(HEADER, {"id": "1", "type": "gemini", "toolCalls": [call]})[-1].status == status


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Output: 3 passed\nProcess Group PGID: 9", "ok 0: 3 passed"),
        ("Output: (empty)\nExit Code: 2\nProcess Group PGID: 9", "error 2"),
        ("Output: Exit Code: 1\nwas expected\nProcess Group PGID: 9", "ok 0: Exit Code: 1\nwas expected"),
        ("Output: a\nError: no module\nExit Code: 1", "error 1: a\nError: no module"),
        (
            "Command: x\nDirectory: (root)\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: 0\nProcess Group PGID: 1",
            "ok 0: ok",
        ),
        ("Command: x\nStdout: a\nStderr: b\nError: (none)\nExit Code: 1\nSignal: (none)", "error 1: a\nb"),
        ("Output: half\nSignal: 15", "interrupted: half"),
        (
            "Command was automatically cancelled because it exceeded the timeout. Below is the output:\nhalf",
            "timeout: half",
        ),
        ("Command moved to background (PID: 9). Output hidden.", "running"),
        ("The tests seem fine.", "ok: The tests seem fine."),
    ],
)
def test_only_the_text_tells_how_a_command_went(text, expected):
    assert outline([shell_result(1, "a", text)]) == [f"1 a {expected}"]
