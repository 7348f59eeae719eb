"""A client of `tacit lsp`, and what Linux says of its process."""

import json
import queue
import re
import threading
import time
from pathlib import Path
from typing import IO, Self

from .machine import Json, Project

# The threads that answered requests end ten seconds after the last, and free their memory. The server rests from then on.
SETTLING_SECONDS = 12


class Server:
    def __init__(self, project: Project) -> None:
        self.process = project.start("lsp")
        assert self.process.stdin and self.process.stdout
        self.input, self.sending = self.process.stdin, threading.Lock()
        self.answers: queue.Queue[Json] = queue.Queue()
        self.steps: dict[str, str] = {}
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()
        capabilities = {
            "window": {"workDoneProgress": True},
            "textDocument": {"hover": {"contentFormat": ["markdown"]}},
        }
        self.ask("initialize", rootUri=project.root.as_uri(), capabilities=capabilities)
        self.send(method="initialized", params={})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.input.close()
        self.process.wait()

    def _listen(self, output: IO[bytes]) -> None:
        while header := output.readline():
            output.readline()
            message = json.loads(output.read(int(header.split()[1])))
            if "method" not in message:
                self.answers.put(message)
            elif "id" in message:
                self.send(id=message["id"], result=None)
            elif message["method"] == "$/progress":
                value = message["params"]["value"]
                step = "" if value["kind"] == "end" else f"{value.get('title', '')} {value.get('message', '')}"
                self.steps[message["params"]["token"]] = step

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self.sending:
            if not self.input.closed:
                self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
                self.input.flush()

    def ask(self, method: str, **params: object) -> Json:
        self.send(id=0, method=method, params=params)
        return self.answers.get(timeout=3600)["result"]

    def is_at(self, step: str) -> bool:
        """Whether it reports progress on this."""
        return any(step in shown for shown in list(self.steps.values()))

    def wait_for(self, step: str) -> None:
        give_up = time.monotonic() + 300
        while not self.is_at(step):
            assert time.monotonic() < give_up, f"the server never reported {step!r}"
            time.sleep(0.005)

    def threads(self) -> dict[str, tuple[int, int]]:
        """Each thread's nanoseconds of CPU and its nice value."""
        found = {}
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            try:
                nice = (thread / "stat").read_text().rsplit(")", 1)[1].split()[16]
                found[thread.name] = (int((thread / "schedstat").read_text().split()[0]), int(nice))
            except OSError:
                continue
        return found

    def cpu_seconds_in(self, seconds: float) -> dict[int, float]:
        """Waits, and gives the CPU used meanwhile at each nice value."""
        before, seen, end = self.threads(), {}, time.monotonic() + seconds
        # A thread takes its count with it when it ends.
        while time.monotonic() < end:
            time.sleep(0.01)
            seen.update(self.threads())
        used: dict[int, float] = {}
        for name, (nanoseconds, nice) in seen.items():
            used[nice] = used.get(nice, 0) + (nanoseconds - before.get(name, (0, 0))[0]) / 1e9
        return used

    def megabytes(self) -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024
