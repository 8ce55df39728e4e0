import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

from auditor.__main__ import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def plan(capsys, monkeypatch, tmp_path):
    """Runs `auditor plan` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["auditor", "plan", *map(str, arguments)])
        return Ran(main(), *capsys.readouterr())

    return run


@pytest.fixture
def check(plan):
    """Verifies a plan of one rule."""

    def run(rule, *arguments):
        Path("plan.json").write_text(json.dumps({"steps": [{"id": "only", "verify": [rule]}]}))
        return plan("verify", *arguments)

    return run


class _Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.command, self.path, self.headers["Authorization"]))
        self.send_response({"/moved": 302, "/missing": 404}.get(self.path, 200) if self.command == "GET" else 201)
        self.send_header("Location", "/user")
        self.end_headers()
        try:
            self.wfile.write(json.dumps(self.server.user, ensure_ascii=False).encode())
            while self.path == "/endless":
                self.wfile.write(b" ")
                time.sleep(0.02)
        except OSError:
            pass

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """A real server on loopback, which answers with its `user`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Api) as running:
        running.user, running.seen = {"id": 1, "name": "小林"}, []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
