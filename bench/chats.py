"""Importing months of chats, and deleting a long one."""

import json
import random
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from .figures import Figure, milliseconds
from .machine import Json, Machine, Project, Usage, finish, is_running

MEGABYTE = 1_000_000
CHATS = 1_000
SOURCE = "def retry_delay(attempt):\n    return min(2 ** attempt, GATEWAY_IDLE_SECONDS - 5)\n"


class Talk:
    """Made-up words, of which a few are common and most are rare, as in a language."""

    def __init__(self) -> None:
        self.chance = random.Random(1)
        syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        self.words = ["".join(self.chance.choices(syllables, k=self.chance.randint(1, 4))) for _ in range(30_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.output = self.text(100)

    def text(self, sentences: int, between: str = ". ") -> str:
        return between.join(" ".join(self.chance.choices(self.words, cum_weights=self.weights, k=12)) for _ in range(sentences))

    def exchange(self, file: str, calls: int) -> Iterator[tuple[str, Json]]:
        """Of some 1.7 kB of talk. Each call adds 8 kB of a tool's output, and every third is an edit."""
        yield "user", self.text(3)
        for number in range(calls):
            call = f"call{self.chance.getrandbits(48)}"
            edit = {"old_string": self.text(2, "\n"), "new_string": self.text(8, "\n")} if number % 3 == 2 else {}
            tool = {"type": "tool_use", "id": call, "name": "Edit" if edit else "Read", "input": {"file_path": file} | edit}
            yield "assistant", [tool]
            yield "user", [{"type": "tool_result", "tool_use_id": call, "content": self.output}]
        yield "assistant", [{"type": "text", "text": self.text(20)}]

    def transcript(self, project: Project, chat: str, size: int, calls: int) -> Path:
        """As Claude Code writes it."""
        path = project.root.parent / ".claude/projects/checkout" / f"{chat}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            number = 0
            while file.tell() < size:
                for role, content in self.exchange(str(project.root / "jobs.py"), calls):
                    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_780_000_000 + number))
                    line: dict[str, Json] = {"type": role, "sessionId": chat, "cwd": str(project.root), "timestamp": at}
                    line |= {"uuid": f"{chat}-{number}", "parentUuid": f"{chat}-{number - 1}" if number else None}
                    print(json.dumps(line | {"message": {"role": role, "content": content}}), file=file)
                    number += 1
        return path


def measure(machine: Machine) -> Iterator[Figure]:
    talk = Talk()
    with machine.scratch([("jobs.py", SOURCE)]) as project:
        for number in range(CHATS):
            talk.transcript(project, f"chat{number}", 500 * MEGABYTE // CHATS, calls=6)
        yield from _all(project, talk)
    with machine.scratch([("jobs.py", SOURCE)]) as project:
        for size, calls, what in ((500, 6, "with tools' output"), (50, 0, "of talk alone"), (5, 0, "of talk alone")):
            file = talk.transcript(project, f"long{size}", size * MEGABYTE, calls)
            yield _figure(f"Importing one transcript of {size} MB, {what}", finish(project.start("session", "import", str(file))))
        chat = min(project.ask("list", "sessions")["items"], key=lambda item: int(item["abstract"].split()[0]))
        yield _figure("Deleting the last, beside the others", finish(project.start("session", "delete", chat["id"])))


def _all(project: Project, talk: Talk) -> Iterator[Figure]:
    prompt = talk.text(1)
    project.hook("before", prompt)
    importing = project.start("session", "import", "--all")
    started, hooks = time.perf_counter(), list[float]()
    while is_running(importing):
        hooks.append(milliseconds(lambda: project.hook(f"beside{len(hooks)}", prompt)))
        time.sleep(1)
    usage = finish(importing)
    found = project.without_model().ask("search", "--in", "sessions", prompt)["items"]
    seconds = time.perf_counter() - started
    assert found and project.ask("session", "import", "--all")["unchanged"] == CHATS
    work = f"{CHATS:,} chats in 500 MB, until a search by words finds them"
    yield Figure(work, f"{seconds:.1f} s; {usage.cpu_seconds:.1f} s of CPU", "60 s", seconds < 60)
    yield Figure("Its peak memory", f"{usage.peak_megabytes:.0f} MB", "500 MB", usage.peak_megabytes < 500)
    yield Figure("The slowest prompt hook meanwhile", f"{max(hooks):.0f} ms of {len(hooks)} times", "its deadline", max(hooks) < 1_200)
    yield _figure("The same import, nothing changed", finish(project.start("session", "import", "--all")))
    yield _figure("`why` on a line, among their edits", finish(project.start("why", "jobs.py:2")))


def _figure(work: str, usage: Usage) -> Figure:
    measured = f"{usage.cpu_seconds:.2f} s of CPU; {usage.peak_megabytes:.0f} MB"
    return Figure(work, measured, "500 MB", usage.peak_megabytes < 500)
