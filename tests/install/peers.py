"""An editor and an agent, each talking JSON-RPC to one of Tacit's servers."""

import json
import threading
from pathlib import Path

from machine import PATIENCE, Machine


class Peer:
    """Leaving its `with` block closes the server's input, and the server must then end."""

    def __init__(self, machine: Machine, command: str):
        self.machine, self.asked = machine, 0
        self.server = machine.start(machine.line(command))
        self.watchdog = threading.Timer(PATIENCE, self.server.kill)
        self.watchdog.daemon = True
        self.watchdog.start()

    def __enter__(self):
        self.greet()
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.server.kill()
        self.server.communicate()
        self.watchdog.cancel()
        assert failure or self.server.returncode == 0, f"the server ended with {self.server.returncode}"

    def send(self, **message):
        self.server.stdin.write(self.framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))
        self.server.stdin.flush()

    def ask(self, method: str, **params):
        self.asked += 1
        self.send(id=self.asked, method=method, params=params)
        while (message := self.receive()).get("id") != self.asked or "method" in message:
            pass
        assert "error" not in message, f"{method}: {message}"
        return message["result"]

    def next_line(self) -> bytes:
        line = self.server.stdout.readline()
        assert line, "the server ended without an answer"
        return line


class Editor(Peer):
    def __init__(self, machine: Machine):
        super().__init__(machine, "lsp")

    def greet(self):
        folder = {"uri": self.machine.uri(self.machine.project), "name": "shop"}
        abilities = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
        self.ask("initialize", capabilities=abilities, workspaceFolders=[folder])
        self.send(method="initialized", params={})

    def framed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def receive(self):
        headers = dict(line.lower().split(b":", 1) for line in iter(self.next_line, b"\r\n"))
        return json.loads(self.server.stdout.read(int(headers[b"content-length"])))

    def open(self, file: Path):
        document = {"uri": self.machine.uri(file), "languageId": "", "version": 1, "text": file.read_bytes().decode()}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def hover(self, file: Path, line: int, character: int) -> str:
        """Once the server has dealt with every change so far."""
        self.ask("tacit/idle")
        place = {"line": line, "character": character}
        answer = self.ask("textDocument/hover", textDocument={"uri": self.machine.uri(file)}, position=place)
        return answer["contents"]["value"] if answer else ""

    def leave(self):
        self.send(id="last", method="shutdown")
        while self.receive().get("id") != "last":
            pass
        self.send(method="exit")


class Agent(Peer):
    def __init__(self, machine: Machine):
        super().__init__(machine, "mcp")

    def greet(self):
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def receive(self):
        return json.loads(self.next_line())

    def call(self, tool: str, **arguments) -> str:
        result = self.ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), f"{tool}: {result}"
        return result["content"][0]["text"]
