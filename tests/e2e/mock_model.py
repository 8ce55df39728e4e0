"""A model that plays a script, over the wire protocols of Anthropic, OpenAI and Google."""

import json
import threading
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    """Prose, a tool call, or prose and then a call."""

    text: str = ""
    tool: str = ""
    arguments: dict | str | None = None
    after: Callable[[], None] | None = None
    """Runs before the reply is sent, to wait for something outside."""
    namespace: str = ""
    """The group that the tool is in, for OpenAI's protocol."""


def anthropic_events(reply, number):
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    blocks = []
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}))
    if reply.tool:
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
        blocks.append((call, {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}))
    yield {"type": "message_start", "message": message | {"usage": usage}}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if reply.tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai_events(reply, number):
    items = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        items.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    call = {"name": reply.tool, "call_id": f"call_{number}"}
    call |= {"namespace": reply.namespace} if reply.namespace else {}
    if isinstance(reply.arguments, str):
        items.append(call | {"type": "custom_tool_call", "input": reply.arguments})
    elif reply.tool:
        items.append(call | {"type": "function_call", "arguments": json.dumps(reply.arguments)})
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def chat_events(reply, number):
    delta = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if reply.tool else "stop"}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {"choices": [end], "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}}


def google_events(reply, _number):
    parts = [{"text": reply.text}] if reply.text else []
    if reply.tool:
        parts.append({"functionCall": {"name": reply.tool, "args": reply.arguments}})
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    }


PROTOCOLS = {
    "/v1/messages": anthropic_events,
    "/v1/responses": openai_events,
    "/v1/chat/completions": chat_events,
    ":streamGenerateContent": google_events,
}


class MockModel(ThreadingHTTPServer):
    """Answers each request with the script's next reply, and keeps the requests.

    Codex's subagents run beside their parent, so they have a script of their own.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.subagent_script = []
        self.requests = []
        self._played = Counter()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_reply(self, request, from_subagent):
        """The reply, and a number that no other reply has."""
        with self._lock:
            self.requests.append(json.dumps(request, ensure_ascii=False))
            script, played = self.subagent_script if from_subagent else self.script, self._played[from_subagent]
            self._played[from_subagent] += 1
            return script[played] if played < len(script) else Reply("The script has ended."), len(self.requests)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        events = next((events for ending, events in PROTOCOLS.items() if route.endswith(ending)), None)
        if events is None:
            self.send_error(404)
            return
        reply, number = self.server.next_reply(json.loads(body), "x-openai-subagent" in self.headers)
        if reply.after:
            reply.after()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(reply, number):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if events is chat_events:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
