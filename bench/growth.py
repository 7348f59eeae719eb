"""What ten times the files, commits, chats or anchored notes costs a hook and an idle server."""

import itertools
import json
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from . import corpora
from .chats import Talk
from .figures import Figure, Work, in_turn
from .lsp import SETTLING_SECONDS, Server
from .machine import Files, Json, Machine, Project, finish

EDITED = "jobs.py"
SOURCE = "def retry_delay(attempt):\n    return min(2 ** attempt, GATEWAY_IDLE_SECONDS - 5)\n"
RULE = "A retry must come before the gateway closes an idle connection, or the card is charged twice."
USUAL_COMMITS, USUAL_CHATS, USUAL_ANCHORS = 4_000, 100, 100
CHAT_BYTES, HOOKS, IDLE_SECONDS = 100_000, 21, 35
MOST_GROWTH = 1.5

Fill = Callable[[Project, int], None]


def _files(machine: Machine, project: Project, times: int) -> None:
    copies = corpora.ten_djangos(machine.kept)
    project.write(copies if times == 10 else (it for it in copies if it[0].startswith("a/")))
    project.commit()


def _commits(project: Project, times: int) -> None:
    talk, stream = Talk(), []
    for number in range(USUAL_COMMITS * times):
        message, text = f"{talk.text(1)}\n\n{talk.text(3)}\n", f"{number}\n"
        stream.append(f"commit refs/heads/main\ncommitter Bench <bench@example.com> {1_700_000_000 + 600 * number} +0000\n")
        stream.append(f"data {len(message)}\n{message}" + ("" if number else "from refs/heads/main^0\n"))
        stream.append(f"M 644 inline changed/{number % 200}.txt\ndata {len(text)}\n{text}\n")
    project.run("git", "fast-import", "--quiet", stdin="".join(stream))
    project.run("git", "reset", "-q", "--hard")


def _chats(project: Project, times: int) -> None:
    talk = Talk()
    for number in range(USUAL_CHATS * times):
        talk.transcript(project, f"chat{number}", CHAT_BYTES, calls=6)
    project.ask("session", "import", "--all")


def _anchored_notes(project: Project, times: int) -> None:
    def both(number: int) -> Files:
        yield f"parts/m{number}.py", f"def work{number}(items):\n    return len(items) * {number}\n" + "count = len(ITEMS) + 1\n" * 200
        front = f"anchors:\n  - {{ path: parts/m{number}.py, symbol: work{number} }}"
        yield f".tacit/memories/facts/batch{number}.md", f"---\n{front}\n---\nBatch {number} counts sizes.\n"

    project.write(itertools.chain.from_iterable(map(both, range(USUAL_ANCHORS * times))))
    project.commit()


def _hook(project: Project, **event: Json) -> Work:
    """Each run is a new chat, and must bring the rule."""

    def once() -> None:
        message = json.dumps({"session_id": uuid.uuid4().hex, "cwd": str(project.root)} | event)
        answer = project.run(project.binary, "hook", "claude", stdin=message)
        assert "charged twice" in answer, f"the hook missed the rule: {answer}"

    return once


def _prompt(project: Project) -> Work:
    return _hook(project, hook_event_name="UserPromptSubmit", prompt="why must a retry come before the gateway is idle?")


def _edit(project: Project) -> Work:
    edit = {"file_path": str(project.root / EDITED), "old_string": "GATEWAY_IDLE_SECONDS - 5", "new_string": "600"}
    return _hook(project, hook_event_name="PreToolUse", tool_name="Edit", tool_input=edit)


def _filled(machine: Machine, projects: ExitStack, fill: Fill, times: int) -> tuple[Project, float, float]:
    """With the CPU seconds and the megabytes that its index of words took."""
    project = projects.enter_context(machine.scratch([(EDITED, SOURCE)]))
    fill(project, times)
    project.ask("remember", "--anchor", f"{EDITED}#retry_delay", RULE)
    project.drop_cache()
    used = finish(project.start("index", "--lexical"))
    project.ask("index", "--knowledge")
    return project, used.cpu_seconds, used.peak_megabytes


def _at_rest(project: Project) -> Figure:
    with Server(project) as server:
        server.ask("tacit/idle")
        server.ask("tacit/search", query="retry gateway")
        time.sleep(SETTLING_SECONDS)
        used, megabytes = 1000 * sum(server.cpu_seconds_in(IDLE_SECONDS).values()), server.megabytes()
    measured = f"{used:.1f} ms of CPU in {IDLE_SECONDS} s; {megabytes:.0f} MB"
    return Figure("An idle server there", measured, "none; 150 MB", used < 1 and megabytes < 150)


def measure(machine: Machine) -> Iterator[Figure]:
    kinds: dict[str, Fill] = {
        "Django's files": partial(_files, machine),
        f"{USUAL_COMMITS:,} commits": _commits,
        f"{USUAL_CHATS} chats": _chats,
        f"{USUAL_ANCHORS} anchored notes": _anchored_notes,
    }
    for usual, fill in kinds.items():
        with ExitStack() as projects:
            (small, seconds, _), (large, more, peak) = (_filled(machine, projects, fill, times) for times in (1, 10))
            measured = f"{more:.1f} s of CPU; {more / seconds:.1f}x; {peak:.0f} MB"
            yield Figure(f"Ten times {usual}: a cold index", measured, "12x; 500 MB", more <= 12 * seconds and peak < 500)
            for work, hook in (("A prompt hook there", _prompt), ("An edit's hook there", _edit)):
                yield in_turn(hook(large), hook(small), HOOKS).against(work, "a tenth", MOST_GROWTH)
            yield _at_rest(large)
