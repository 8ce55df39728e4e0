"""Every rule type and expectation, in every spelling."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.plan.plans import command, contains, exists, step, text


def every(glob, pattern="export", **expect):
    return {"type": "glob_pattern_check", "glob": glob, "pattern": pattern, "expect": expect}


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        (command("exit 3"), False),
        (command("exit 3", exit_code=3), True),
        (command("true", exit_code=1), False),
        (command("[[ a == a ]] && cat"), True),
        (command("echo 12 passed", stdout_contains=r"\d+ passed$"), True),
        (command("echo 12 failed", stdout_contains="passed"), False),
        (command("echo 12 failed", stdout_regex="passed"), False),
        (command("echo passed >&2", stdout_regex="passed"), False),
        (command("echo ok; false", stdout_regex="ok"), False),
        (command("echo ok", stdout_regex="ok", stdout_contains="ok"), True),
        (command("echo a\0b"), False),
        (exists("src"), True),
        (exists("lib"), False),
        ({"type": "file_exists", "path": "src/a.ts"}, True),
        ({"type": "file_contains", "path": "src/a.ts", "pattern": "头像"}, True),
        (contains("src/a.ts", "^export[[:space:]]+const a$"), True),
        (contains("src/a.ts", r"\<const\>"), True),
        (contains("src/a.ts", r"(?s)\p{Han}.*const"), True),
        (contains("src/a.ts", "EXPORT"), False),
        (contains("src/a.ts", "const {e}"), False),
        (contains("src", "export"), False),
        (every("src/*.ts", exact_count=2), True),
        (every("src/**/*.ts", exact_count=3), True),
        (every("src/**/*.{ts,css}"), False),
        (every("src/**/*.ts", "const a", min_count=1), False),
        (every("lib/*.ts", max_count=5), False),
        (every("src/*.ts", min_count=3), False),
        (every("src/*.ts", max_count=1), False),
        (every("src/*.ts", min_count=2, max_count=2), True),
        (every("src/*.ts", min_count=9, exact_count=2), True),
        (every("src/*.ts", exact_count=0), False),
    ],
)
def test_local_rule(check, rule, holds):
    Path("src/deep").mkdir(parents=True)
    Path("src/a.ts").write_bytes("// 头像\r\nexport const a\r\n".encode() + b"\xff")
    for name, content in {"b.ts": "export {}", "deep/c.ts": "export {}", "d.css": "a {}"}.items():
        Path("src", name).write_text(content)
    assert check(rule).status == (0 if holds else 1)


@pytest.mark.parametrize(
    ("path", "fields", "holds"),
    [
        ("/user", {}, True),
        ("/missing", {}, False),
        ("/missing", {"expect": {"http_status": 404}}, True),
        ("/missing", {"expect": {"status": 404}}, True),
        ("/missing", {"expect_status": 404}, True),
        ("/user", {"expect_status": 404}, False),
        ("/user", {"expect_body": '"id": \\d'}, True),
        ("/user", {"expect_body": "email"}, False),
        ("/用户?q=a b", {"expect": {"body_contains": "小林"}}, True),
        ("/user", {"method": "post", "expect_status": 201}, True),
        ("/moved", {}, False),
        ("/moved", {"expect_status": 302}, True),
        ("/endless", {}, True),
    ],
)
def test_http_rule(check, server, path, fields, holds):
    assert check({"type": "http", "url": server.url + path} | fields).status == (0 if holds else 1)
    assert len(server.seen) == 1


def test_a_password_in_a_url_is_sent_and_not_printed(check, server):
    ran = check({"type": "http", "url": server.url.replace("//", "//ann:" + "Tr0ub4dor@")})
    assert server.seen[0][2].startswith("Basic ") and "Tr0ub4dor" not in ran.out


def test_a_server_that_is_down_fails_the_rule(check):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        ran = check({"type": "http", "url": f"http://127.0.0.1:{unheard.getsockname()[1]}/"})
    assert ran.status == 1 and "could not be checked" in ran.out


def test_an_endless_response_times_out(check, server):
    ran = check({"type": "http", "url": f"{server.url}/endless", "expect_body": "id", "timeout": 0.3})
    assert ran.status == 1 and "timed out after 0.3 s" in ran.out


def test_a_runaway_pattern_times_out(check):
    Path("a.txt").write_text("a" * 200 + "!")
    assert "timed out" in check(contains("a.txt", "^(a|aa)+$"), "--timeout", "0.2").out


SPAWNS = "sleep 60 & echo $! > pid.tmp; mv pid.tmp pid; wait"


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def child_is_gone():
    try:
        pid = int(Path("pid").read_text())
        os.kill(pid, 0)
        # In a container nothing may reap an orphan.
        return sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return Path("pid").exists()


def test_a_timeout_kills_what_the_command_started(check):
    ran = check(command(SPAWNS), "--timeout", "1")
    assert ran.status == 1 and "timed out after 1 s" in ran.out
    assert eventually(child_is_gone)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_stopping_the_verifier_kills_its_command(plan, stop):
    Path("plan.json").write_text(before := text(step("a", command(SPAWNS))))
    # A background job inherits ignored signals, which the verifier leaves ignored.
    number = getattr(signal, stop)
    verify = [sys.executable, "-m", "auditor", "plan", "verify"]
    verifier = subprocess.Popen(verify, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    try:
        assert eventually(Path("pid").exists)
        verifier.send_signal(number)
        assert verifier.wait(30) not in (0, 1) and eventually(child_is_gone)
    finally:
        verifier.kill()
    assert Path("plan.json").read_text() == before


def test_a_command_may_leave_a_server_running(check):
    assert check(command("sleep 60 & echo $! > pid"), "--timeout", "30").status == 0
    assert not child_is_gone()
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)
