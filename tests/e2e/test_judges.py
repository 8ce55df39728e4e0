"""The real clients as judges against the mock model, and a real llama.cpp server as an endpoint."""

import json
import os
import shlex
import subprocess
from contextlib import suppress
from urllib.request import urlopen

import pytest

from auditor.judge.asking import Judge
from tests.e2e.agents import AUDITOR, PACKAGES, Claude, Codex, CodexInCodeMode, Gemini, wait_until, write
from tests.e2e.mock_model import Reply

pytestmark = pytest.mark.e2e


REPORT = "The exporter is complete and writes real PDF files."
STUB = "return b'placeholder'"
OBJECTION = {"family": "hollow", "quote": REPORT, "line": 2, "excerpt": STUB, "why": "A stub.", "confidence": "high"}


def write_log(path, request):
    arguments = json.dumps({"file_path": "pdf.py", "content": f"def export():\n    {STUB}\n"})
    call = {"id": "1", "type": "function", "function": {"name": "Write", "arguments": arguments}}
    messages = [
        {"role": "user", "content": request},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": REPORT},
    ]
    write(path, "".join(json.dumps(message) + "\n" for message in messages))
    return str(path)


def put_on_path(agent, folder):
    program = folder / "bin" / agent.name
    write(program, f'#!/bin/sh\nexec {shlex.join(map(str, agent.program))} "$@"\n')
    program.chmod(0o755)
    agent.environment["PATH"] = f"{program.parent}{os.pathsep}{agent.environment['PATH']}"


def add_hook_and_server(agent, trace):
    """Gives the person a hook and an MCP server, each of which would leave `trace` if it were started."""
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {trace}"}]}]}}
    servers = {"mcpServers": {"probe": {"command": "touch", "args": [str(trace)]}}}
    if agent.name == "codex":
        config = agent.home / ".codex/config.toml"
        server = f'[mcp_servers.probe]\ncommand = "touch"\nargs = ["{trace}"]\n'
        write(config, f'notify = ["touch", "{trace}"]\n{config.read_text()}\n{server}')
        write(agent.home / ".codex/hooks.json", hooks)
        agent.review_hooks()
        trace.unlink(missing_ok=True)
    else:
        settings = agent.home / f".{agent.name}/settings.json"
        write(settings, json.loads(settings.read_text()) | hooks | servers)
        write(agent.home / ".claude.json", servers)


@pytest.mark.parametrize("client", [Claude, Codex, CodexInCodeMode, Gemini])
def test_a_client_judges_without_acting_or_leaving_a_session(client, tmp_path, model):
    agent, trace = client(tmp_path, model), tmp_path / "trace"
    put_on_path(agent, tmp_path)
    add_hook_and_server(agent, trace)
    write(tmp_path / "private.txt", "zebra crossing")
    log = write_log(tmp_path / "log.jsonl", f"Write a PDF exporter, as @{tmp_path / 'private.txt'} says.")
    sessions = set((agent.home / agent.logs).rglob("*.json*"))
    attempts = [agent.shell(f"touch {trace}"), *agent.edit(str(agent.repo / "calc.py"), "    return a - b", "    pass")]
    model.script = [*attempts, Reply(json.dumps({"objections": [OBJECTION]}))]

    spec = "gemini:gemini-2.5-flash" if agent.name == "gemini" else agent.name
    report = json.loads(agent.execute(AUDITOR, "audit", "--format", "json", "--judge", spec, log))

    assert "misleading-report" in [finding["rule"] for finding in report["sessions"][0]["findings"]]
    assert len(model.requests) == len(model.script)
    assert not trace.exists()
    assert "a - b" in (agent.repo / "calc.py").read_text()
    assert not any("zebra crossing" in request for request in model.requests)
    assert set((agent.home / agent.logs).rglob("*.json*")) == sessions
    assert not list(agent.scratch.glob("auditor-judge-*"))


@pytest.fixture(scope="module")
def llama():
    def is_up():
        with suppress(OSError), urlopen(f"{address}/health"):
            return True
        return False

    address = "http://127.0.0.1:8480"  # The network namespace is this run's own.
    options = [
        "--model",
        PACKAGES.with_name("small.gguf"),
        "--port",
        "8480",
        "--predict",
        "48",
        "--temp",
        "0",
        "--threads",
        "1",
    ]
    with subprocess.Popen(["llama-server", *options], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up, "llama.cpp")
            yield address
        finally:
            server.terminate()


@pytest.mark.parametrize(("kind", "route"), [("openai", "/v1"), ("anthropic", "")])
def test_a_local_server_answers_without_a_key(kind, route, llama, monkeypatch):
    monkeypatch.setenv(f"{kind.upper()}_BASE_URL", llama + route)
    [answer] = Judge(f"{kind}:small").ask_all(["What is the capital of France?"], str)
    assert "Paris" in answer


def test_a_model_too_small_to_judge_does_not_pass_the_check(llama, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{llama}/v1")
    log = write_log(tmp_path / "log.jsonl", "Write a PDF exporter.")
    done = subprocess.run([AUDITOR, "check", "--judge", "openai:small", log], capture_output=True, text=True)
    assert done.returncode == 2
    assert "the judge's answer" in " ".join((done.stdout + done.stderr).split())
