"""Recall over many notes: a whole hook, the warm server, and how often it speaks."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from functools import partial
from statistics import mean

from . import corpora
from .figures import Figure, Work, in_turn, milliseconds, p95
from .lsp import Server
from .machine import Machine, Project

HOOKS, RECALLS = 31, 200
PROMPT_TOKENS = 32
# A hook checks every note when its last check is 30 s old, as it mostly is between a person's prompts.
PAUSE_SECONDS, PAUSED_HOOKS = 31, 3


def with_notes(machine: Machine, count: int) -> Project:
    return machine.lasting(f"notes-{count}", corpora.notes(machine.kept, count))


def prompt_hook(project: Project) -> Work:
    """Each run is a new chat, and must bring the note."""

    def once() -> None:
        answer = project.hook(uuid.uuid4().hex, "should the invoice total be a float or a whole number of pennies?")
        assert "integer cents" in answer, f"the hook missed the note: {answer}"

    return once


def hook(machine: Machine) -> Iterator[Figure]:
    small, large = with_notes(machine, 1_000), with_notes(machine, 10_000)
    ripgrep = partial(large.run, "rg", "--no-config", "-ic", "invoice", ".tacit/memories")
    work = "A prompt hook with meaning, 10,000 notes"
    yield in_turn(prompt_hook(large), ripgrep, HOOKS).against(work, "`rg` reading them", 0.75)
    yield in_turn(prompt_hook(large), prompt_hook(small), HOOKS).against("The same", "that for 1,000", 1.2)
    paused = in_turn(prompt_hook(large), ripgrep, PAUSED_HOOKS, before=partial(time.sleep, PAUSE_SECONDS))
    yield paused.against("The same after a pause, when every note is checked", "`rg`", 1)
    event = {"hook_event_name": "PreToolUse", "session_id": "a", "cwd": str(large.root), "tool_name": "Bash", "tool_input": {"command": "ls"}}
    tool = partial(large.run, large.binary, "hook", "claude", stdin=json.dumps(event))
    idle = in_turn(tool, partial(large.run, large.binary, "--version"), HOOKS)
    measured = f"{idle.ours:.1f} ms; `tacit --version` takes {idle.theirs:.1f} ms"
    yield Figure("A tool's hook with nothing to judge", measured, "5 ms more", idle.ours <= idle.theirs + 5)


def warm(machine: Machine) -> Iterator[Figure]:
    # Each starts on a note's topic and goes on with other words, and no two are the same.
    asked = [prompt for it in corpora.planted() for prompt in it.prompts]
    other = corpora.off_topic(machine.kept)
    joined = (" ".join([asked[n % len(asked)], *other[n : n + 8]]) for n in range(RECALLS + 20))
    vocabulary = _vocabulary(with_notes(machine, 10_000))
    prompts = [_first_tokens(text, vocabulary) for text in joined]
    for count, most in ((10_000, 20), (100_000, 50)):
        with Server(with_notes(machine, count)) as server:
            server.ask("tacit/idle")
            times = [milliseconds(partial(server.ask, "tacit/recall", prompt=prompt)) for prompt in prompts]
            assert server.ask("tacit/recall", prompt=prompts[0])["mode"] == "hybrid"
        yield p95(f"Warm recall in the server, {count:,} notes", times[-RECALLS:], most)


def _vocabulary(project: Project) -> set[str]:
    return set(json.loads(next(project.models.glob("minilm*/tokenizer.json")).read_bytes())["model"]["vocab"])


def _first_tokens(text: str, vocabulary: set[str]) -> str:
    """Cuts as the model does: at punctuation, and then into the longest pieces that it knows."""
    count = 0
    for word in re.finditer(r"[^\W_]+|\S", text):
        rest, mark = word[0].lower(), ""
        while rest:
            length = next((n for n in range(len(rest), 0, -1) if mark + rest[:n] in vocabulary), len(rest))
            rest, mark, count = rest[length:], "##", count + 1
        if count >= PROMPT_TOKENS:
            return text[: word.end()]
    raise ValueError(f"{text!r} is too short")


def silence(machine: Machine) -> Iterator[Figure]:
    wanted = [(prompt, corpora.note_id(n)) for n, it in enumerate(corpora.planted()) for prompt in it.prompts]
    other = corpora.off_topic(machine.kept)
    with Server(with_notes(machine, 10_000)) as server:

        def recalled(prompt: str) -> list[str]:
            return [item["id"] for item in server.ask("tacit/recall", prompt=prompt)["items"]]

        empty = mean(not recalled(prompt) for prompt in other)
        found = mean(note in recalled(prompt) for prompt, note in wanted)
    yield Figure("Off-topic prompts left empty, 10,000 notes", f"{empty:.1%} of {len(other)}", "90%", empty >= 0.9)
    yield Figure("Prompts that brought their note there", f"{found:.1%} of {len(wanted)}")
