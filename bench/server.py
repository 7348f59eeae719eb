"""The language server on Django with 1,000 notes: hover, a saved file, and rest."""

import itertools
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from . import corpora
from .figures import Figure, milliseconds, p95
from .lsp import SETTLING_SECONDS, Server
from .machine import Files, Machine, Project

FILE, CLASS, METHOD = "django/db/models/query.py", "QuerySet", "bulk_create"
HOVERS, SAVES, IDLE_SECONDS, COLD_STARTS = 300, 40, 35, 5


def measure(machine: Machine) -> Iterator[Figure]:
    files: Files = itertools.chain(corpora.python_files(machine.kept), corpora.notes(machine.kept, 1_000))
    project = machine.lasting("django", files)
    project.ask("remember", "--kind", "decision", "--anchor", f"{FILE}#{CLASS}.{METHOD}", "Its order is relied on.")
    yield from _at_work(replace(project, cache=project.root.with_name("cold")))
    yield from _at_rest(project)


def _at_work(project: Project) -> Iterator[Figure]:
    times = []
    for _ in range(COLD_STARTS):
        project.drop_cache()
        with Server(project) as server:
            hover = _opened(project, server)
            server.wait_for("Indexing code")
            times += _hovers(hover, partial(server.is_at, "Indexing code"))
    yield p95("Hover while indexing", times, 10)

    project.drop_cache()
    with Server(project) as server:
        hover = _opened(project, server)
        server.wait_for("Embedding code")
        yield p95("Hover while embedding", _hovers(hover, partial(server.is_at, "Embedding")), 10)
        yield Figure("The server's memory then, after a cold index", f"{server.megabytes():.0f} MB")


def _at_rest(project: Project) -> Iterator[Figure]:
    with Server(project) as server:
        hover = _opened(project, server)
        server.ask("tacit/idle")
        yield p95("Hover", _hovers(hover, lambda: True), 10)
        times = []
        for _ in range(SAVES):
            times.append(milliseconds(partial(_save, project, server, f"saved_{uuid.uuid4().hex[:8]}")))
            server.ask("tacit/idle")
        yield p95("From a save until a search has found it", times, 300)
        time.sleep(SETTLING_SECONDS)
        used, megabytes = 1000 * sum(server.cpu_seconds_in(IDLE_SECONDS).values()), server.megabytes()
        yield Figure("An idle server's CPU", f"{used:.1f} ms in {IDLE_SECONDS} s", "none", used < 1)
        yield Figure("Its memory, with the model loaded", f"{megabytes:.0f} MB", "150 MB", megabytes < 150)
        yield Figure("The first hover after that pause", f"{milliseconds(hover):.1f} ms")


def _opened(project: Project, server: Server) -> Callable[[], None]:
    """Opens the file, and gives a hover that must show the decision."""
    text, document = (project.root / FILE).read_text(encoding="utf-8"), {"uri": (project.root / FILE).as_uri()}
    before = text[: text.index(f"def {METHOD}(") + 4].split("\n")
    position = {"line": len(before) - 1, "character": len(before[-1])}
    opened = document | {"languageId": "python", "version": 1, "text": text}
    server.send(method="textDocument/didOpen", params={"textDocument": opened})

    def hover() -> None:
        shown = server.ask("textDocument/hover", textDocument=document, position=position)
        assert "relied on" in shown["contents"]["value"], shown

    hover()
    return hover


def _hovers(hover: Callable[[], None], goes_on: Callable[[], bool]) -> list[float]:
    times: list[float] = []
    while len(times) < HOVERS and goes_on():
        times.append(milliseconds(hover))
        time.sleep(0.02)
    return times


def _save(project: Project, server: Server, name: str) -> None:
    project.write([("saved.py", f"def {name}():\n    pass\n")])
    while name not in [
        item.get("symbol") for item in server.ask("tacit/search", query=name, **{"in": "code"})["items"]
    ]:
        time.sleep(0.005)
