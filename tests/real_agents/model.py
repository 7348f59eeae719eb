"""A scripted model on loopback, speaking Gemini's, OpenAI's and Anthropic's streaming APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

ANSWER = "The scripted answer."
# A tool's name, and its arguments or its free text.
Call = tuple[str, dict | str]


class Model(HTTPServer):
    """Makes each of `calls`, and then answers. It keeps every request."""

    def __init__(self, calls: list[Call]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls = list(calls)
        self.requests: list[str] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


def gemini_events(call: Call | None) -> list[dict]:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": ANSWER}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def openai_events(call: Call | None, number: int) -> list[dict]:
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call{number}", "name": call[0], "input": call[1]}
    elif call:
        item = {"type": "function_call", "call_id": f"call{number}", "name": call[0], "arguments": json.dumps(call[1])}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]}
    item["id"] = f"item{number}"
    response = {"id": f"response{number}", "output": []}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item, "output_index": 0},
        {"type": "response.completed", "response": response | {"status": "completed", "output": [item]}},
    ]


def anthropic_events(call: Call | None, number: int) -> list[dict]:
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path = self.path.partition("?")[0]
        if path.endswith(":streamGenerateContent"):
            stream = [f"data: {json.dumps(event)}" for event in gemini_events(self.next_call(body))]
        elif path.endswith("/responses"):
            events = openai_events(self.next_call(body), len(self.server.requests))
            stream = [f"data: {json.dumps(event)}" for event in events]
        elif path.endswith("/messages"):
            # A request without tools is on the side, as for a chat's title.
            call = self.next_call(body) if json.loads(body).get("tools") else None
            events = anthropic_events(call, len(self.server.requests))
            stream = [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events]
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"{event}\n\n" for event in stream).encode())

    def next_call(self, body: str) -> Call | None:
        self.server.requests.append(body)
        return self.server.calls.pop(0) if self.server.calls else None

    def log_message(self, *_: object) -> None:
        pass
