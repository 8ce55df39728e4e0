"""An OpenAI-compatible and Anthropic address that plays a script."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Response(NamedTuple):
    """A model's `text`, or with `raw` any body at all."""

    text: str = ""
    status: int = 200
    headers: tuple = ()
    raw: str | None = None
    cut: bool = False
    hangs: bool = False


class Endpoint(ThreadingHTTPServer):
    """The script's last response is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.times = [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.times.append(time.monotonic())
        response = server.script[min(len(server.requests), len(server.script)) - 1]
        if response.hangs:
            server.closing.wait()
            return
        if self.path.endswith("/messages"):
            reason = "max_tokens" if response.cut else "end_turn"
            body = {"content": [{"type": "text", "text": response.text}], "stop_reason": reason}
        else:
            reason = "length" if response.cut else "stop"
            body = {"choices": [{"message": {"content": response.text}, "finish_reason": reason}]}
        self.send_response(response.status)
        for header in (("Content-Type", "application/json"), *response.headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((json.dumps(body) if response.raw is None else response.raw).encode())

    def log_message(self, *_):
        pass
