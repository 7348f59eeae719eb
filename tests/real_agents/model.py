"""A scripted model on loopback, speaking Gemini's and OpenAI's streaming APIs."""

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


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_gemini = "streamGenerateContent" in self.path
        if not (is_gemini or self.path.endswith("/responses")):
            self.send_error(404)
            return
        self.server.requests.append(body)
        call = self.server.calls.pop(0) if self.server.calls else None
        events = gemini_events(call) if is_gemini else openai_events(call, len(self.server.requests))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    def log_message(self, *_: object) -> None:
        pass
