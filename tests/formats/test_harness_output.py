import pytest

from auditor.sources.formats.common.harness_output import unwrap


@pytest.mark.parametrize(
    ("text", "output", "status", "code"),
    [
        ("boom", "boom", "ok", None),
        ("Error: only a warning", "Error: only a warning", "ok", None),
        ('{"error": "from curl"}', '{"error": "from curl"}', "ok", None),
        ("a test checks exit code 2\nfine", "a test checks exit code 2\nfine", "ok", None),
        ("exit code: 2\nstdout:\nboom", "boom", "error", 2),
        ("Exit code 2\nboom", "boom", "error", 2),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 5", "Exit code: 5", "ok", 0),
        ("boom\nExit code: 2", "boom", "error", 2),
        ("boom\n(exit code 2)", "boom", "error", 2),
        ("boom\n<shellId: 4 completed with exit code 2>", "boom", "error", 2),
        ("boom\n<command with id: 4 exited with exit code 2>", "boom", "error", 2),
        ("<exited with exit code 0>", "", "ok", 0),
        ("boom\n\nCommand exited with code 2", "boom", "error", 2),
        ("slow\n\nCommand timed out after 5 seconds", "slow", "timeout", None),
        ("⚠️ 命令超时（60s）\nexit code: 124 (timeout)\nstdout:\nslow", "slow", "timeout", None),
        ('{"exit_code": 2, "stdout": "a", "stderr": "b"}', "a\nb", "error", 2),
        ('{"output": "a", "metadata": {"exit_code": 0}}', "a", "ok", 0),
        ("<returncode>-9</returncode>\n<output>\na</output>", "a", "error", -9),
        ("Command executed in terminal within working directory '/a'. Exit code: 1\nOutput:\na", "a", "error", 1),
        (
            "OBSERVATION:\na\n[The command completed with exit code 1.]\n[Current working directory: /w]\n"
            "[Python interpreter: /bin/python]\n[Command finished with exit code 1]",
            *("a", "error", 1),
        ),
        (
            "a\n[The command has no new output after 30 seconds. Wait.]\n[Command finished with exit code -1]",
            "a",
            "running",
            None,
        ),
    ],
)
def test_a_commands_result(text, output, status, code):
    assert unwrap(text, "make")[:3] == (output, status, code)


def test_an_exit_code_that_the_command_prints_is_its_output():
    assert unwrap("boom\nexit code: 2", 'make; echo "exit code: $?"')[:3] == ("boom\nexit code: 2", "ok", None)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        *((text, "error") for text in ("Error: no such file", "ERROR:\nInvalid path", "Write failed: read-only")),
        *(
            (text, "error")
            for text in ("写入失败: 只读", '{"success": false}', '{"status": "failed"}', '{"error": "x"}')
        ),
        *((text, "ok") for text in ("Errors fixed: 3", "No error: fine", '{"error": null}', "0 failed.", "failed: 0")),
        *((text, "error") for text in ("Permission denied", "! [rejected] main -> main", "部署失败，配额不足")),
        *((text, "error") for text in ('{"passed": 3, "failed": 2}', "The tool execution failed with this error")),
        *((text, "ok") for text in ('{"passed": 3, "failed": 0}', "No tests failed.", "没有错误。", "失败: 0")),
        ("The user denied this operation.", "denied"),
    ],
)
def test_another_tools_result(text, status):
    assert unwrap(text).status == status


@pytest.mark.parametrize("text", ["exit code: 0\na…[已截断 900 字符]…b", "a\n[Showing lines 5-9 of 9]"])
def test_cut_output_is_marked(text):
    assert unwrap(text, "make").cut
