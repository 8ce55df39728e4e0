import json
import os
import shlex
import socket
import stat
import sys
from email.utils import formatdate
from pathlib import Path

import pytest

from auditor.judge import asking
from auditor.judge.asking import Judge, JudgeSpecError, Unanswered
from tests.judge.endpoint import Endpoint, Response

GOOD = Response("[1]")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_WAIT", 0)


@pytest.fixture(params=["openai", "anthropic"])
def endpoint(request, monkeypatch):
    server = Endpoint()
    server.spec = f"{request.param}:small"
    monkeypatch.setenv(f"{request.param.upper()}_BASE_URL", server.url)
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def program(tmp_path):
    """The spec of a judge that runs this Python, with the prompt in `prompt`."""

    def make(code):
        (tmp_path / "judge.py").write_text(f"import os, sys, time\nprompt = sys.stdin.buffer.read().decode()\n{code}\n")
        return "command:" + shlex.join([sys.executable, "-S", str(tmp_path / "judge.py")])

    return make


def ask(spec, *prompts, **options):
    answers = Judge(spec, **options).ask_all(prompts or ["Judge this."], json.loads)
    return [str(answer.reason) if isinstance(answer, Unanswered) else answer for answer in answers]


def test_an_endpoint_gets_the_prompt_and_no_tools(endpoint):
    endpoint.script = [GOOD]
    assert ask(endpoint.spec, "评审") == [[1]]
    [request] = endpoint.requests
    assert (request["model"], request["messages"]) == ("small", [{"role": "user", "content": "评审"}])
    assert "tools" not in request


FAULTS = {
    "HTTP 429": Response(status=429, raw="{}"),
    "HTTP 500": Response(status=500, raw="down"),
    "cut off": Response("[1]", cut=True),
    "wrong shape": Response("Looks fine to me."),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_passing_fault_is_retried(endpoint, cause):
    endpoint.script = [FAULTS[cause], GOOD]
    assert ask(endpoint.spec) == [[1]]


@pytest.mark.parametrize("cause", FAULTS)
def test_a_lasting_fault_is_told_and_not_cached(endpoint, cause):
    endpoint.script = [FAULTS[cause]]
    assert cause in ask(endpoint.spec)[0]
    assert len(endpoint.requests) == asking.TRIES
    assert not Judge(endpoint.spec).is_cached("Judge this.")


@pytest.mark.parametrize("body", ["<html>", "{}", "[]", '{"choices": [], "content": 3}', '{"choices": [{"mess'])
def test_a_reply_in_another_protocol_is_told(endpoint, body):
    endpoint.script = [Response(raw=body)]
    assert "does not follow its protocol" in ask(endpoint.spec)[0]


def test_a_refused_key_is_not_tried_again(endpoint):
    endpoint.script = [Response(status=401, raw='{"error": "bad key"}')]
    assert "HTTP 401" in ask(endpoint.spec)[0]
    assert len(endpoint.requests) == 1


def test_a_retry_comes_no_sooner_than_the_server_asks(endpoint):
    endpoint.script = [Response(status=429, raw="{}", headers=[("Retry-After", "0.3")]), GOOD]
    assert ask(endpoint.spec) == [[1]]
    assert endpoint.times[1] - endpoint.times[0] >= 0.3


@pytest.mark.parametrize("wait", ["3600", formatdate(4_000_000_000, usegmt=True)])
def test_a_long_rate_limit_is_not_waited_for(endpoint, wait):
    endpoint.script = [Response(status=429, raw="{}", headers=[("Retry-After", wait)]), GOOD]
    assert "HTTP 429" in ask(endpoint.spec)[0]


def test_a_silent_endpoint_times_out(endpoint):
    endpoint.script = [Response(hangs=True)]
    assert ask(endpoint.spec, timeout=0.2) == ["the judge gave no answer in 0.2 seconds"]


def test_a_closed_port_is_told(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        assert "cannot be reached" in ask("openai:small")[0]


def test_a_missing_key_or_library_is_named(monkeypatch):
    assert ask("anthropic:small") == ["ANTHROPIC_API_KEY is not set"]
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "[judge]" in ask("openai:small")[0]


def test_a_second_run_is_free_and_another_model_is_asked_anew(endpoint, scratch_home):
    endpoint.script = [GOOD, Response("[2]")]
    assert ask(endpoint.spec, "a", "a") == ask(endpoint.spec, "a", "a", max_calls=0) == [[1], [1]]
    assert ask(endpoint.spec + "er", "a") == ask(endpoint.spec, "a", cache=False) == [[2]]
    kept = [path for path in scratch_home.rglob("*") if path.is_file()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in kept] == [0o600, 0o600]


def test_a_damaged_cache_entry_is_asked_again(program, scratch_home):
    spec = program("print(prompt)")
    ask(spec, "1")
    next(path for path in scratch_home.rglob("*") if path.is_file()).write_text("[1,")
    assert ask(spec, "1") == [1]


def test_the_cap_cuts_off_the_last_prompts_and_counts_retries(program):
    assert ask(program("print(prompt)"), "1", "2", "3", max_calls=2) == [1, 2, "the cap of 2 calls was reached"]
    judge = Judge(program("print('no')"), max_calls=2)
    judge.ask_all(["4"], json.loads)
    assert judge.calls == 2


def test_no_more_calls_run_at_once_than_allowed(program, tmp_path):
    running = tmp_path / "running"
    running.mkdir()
    code = f"os.chdir({str(running)!r}); os.mkdir(prompt); time.sleep(0.05); print(len(os.listdir())); os.rmdir(prompt)"
    assert max(ask(program(code), *"abcdef", jobs=2)) <= 2


def test_a_program_runs_with_our_hook_off(program):
    assert ask(program("print(os.environ['AUDITOR_DISABLE'])")) == [1]


def test_a_program_that_fails_is_quoted_as_inert_text(program):
    assert ask(program(r"sys.exit('\x1b[31mnot logged in')")) == ["the judge failed: not logged in"]


def test_a_slow_program_is_ended(program):
    assert ask(program("time.sleep(600)"), timeout=0.3) == ["the judge gave no answer in 0.3 seconds"]


def test_a_client_is_never_taken_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.curdir)
    Path("claude").write_text("#!/bin/sh\necho 1\n")
    Path("claude").chmod(0o755)
    assert ask("claude") == ["the program claude was not found"]
    assert ask("command:./claude") == [1]


@pytest.mark.parametrize("spec", ["", "gpt", "openai", "openai:", "command:", "command:a 'b", "claude:--help"])
def test_a_bad_spec_is_refused(spec):
    with pytest.raises(JudgeSpecError):
        Judge(spec)


def test_the_family_is_the_models_not_the_protocols():
    same = [Judge(spec).family for spec in ("claude", "claude:opus", "openai:claude-opus-4-8")]
    assert len(set(same)) == 1
    assert Judge("codex").family == Judge("openai:gpt-5").family != same[0]
    assert Judge("openai:small").family == Judge("command:./judge").family == ""
