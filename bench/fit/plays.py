"""Plays tasks to the binary, and keeps the signals of every item that it weighed."""

import json
import re
import sys
import uuid
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from .. import corpora
from ..lsp import Server
from ..machine import Json, Machine, Project

Signals = dict[str, float]
Ask = Callable[[Json], Json]
# Notes on other things, for a store in which a step meets more matches by chance.
CROWD = 2000
HUNKS_A_FILE = 3


@dataclass
class Task:
    """One chat. Each of its events has the signals of every item that was weighed there."""

    set: str
    project: str
    wanted: str | None
    events: list[dict[str, Signals]]


def _rows(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line]


def _play(ask: Ask, prompt: str, steps: list[Json], name: Callable[[Json], str | None]) -> list[dict[str, Signals]]:
    """`name` gives an item's label, or None for one of a kind that the set does not judge."""
    chat, events = uuid.uuid4().hex, []
    for moment in [{"prompt": prompt}, *steps]:
        # With no room, nothing counts as sent, so each event weighs all that it would.
        weighed = ask(moment | {"chat": chat, "explain": True, "limit": 0}).get("weighed", [])
        events.append({label: item["signals"] for item in weighed if (label := name(item))})
    return events


def _served(project: Project, name: str, group: str, tasks: list[tuple[str, list[Json], str | None]]) -> Iterator[Task]:
    """With the model, and then by words alone."""
    for suffix, variant in (("", project), (", words only", project.without_model())):
        with Server(variant) as server:
            server.ask("tacit/idle")
            ask = partial(_ask_server, server)
            for prompt, steps, wanted in tasks:
                yield Task(name + suffix, group, wanted, _play(ask, prompt, steps, _note_id))


def _ask_server(server: Server, moment: Json) -> Json:
    return server.ask("tacit/recall", **moment)


def _note_id(item: Json) -> str | None:
    return str(item["id"]) if item["path"] and item["path"].startswith(".tacit/") else None


def _step(step: Json) -> Json:
    if "run" in step:
        return {"command": step["run"]}
    if "read" in step:
        return {"reads": [{"path": step["read"]}]}
    return {"edits": [{"path": step.get("edit") or step["write"], "old": step.get("old", ""), "new": step.get("new") or step.get("text", "")}]}


def _record(record: str, text: str, **keys: Json) -> tuple[str, str]:
    front = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in ({"id": record} | keys).items())
    return f".tacit/memories/decisions/note~{record}.md", f"---\n{front}---\n{text}\n"


def _rules(machine: Machine, folder: Path, corpus: Json, crowd: int) -> Iterator[Task]:
    group, is_python = corpus["name"], corpus["registry"] == "pypi"
    unpacked = corpora.package(machine.kept, corpus["package"] + ("==" if is_python else "@") + corpus["version"])
    top = unpacked / ("" if is_python else "package") / corpus["subfolder"]
    sources = (path for path in top.rglob("*") if path.suffix in (".py", ".js", ".ts"))
    files = [(path.relative_to(top).as_posix(), path.read_text(encoding="utf-8")) for path in sources]
    for note in _rows(folder / "notes.jsonl"):
        if note["group"] == group:
            files.append(_record(note["id"], note["text"], anchors=[note["anchor"]] if "anchor" in note else []))
    files += list(corpora.notes(machine.kept, crowd))[len(corpora.planted()) :]
    tasks = [task for task in _rows(folder / "tasks.jsonl") if task["group"] == group]
    played = [(task["prompt"], [_step(step) for step in task["steps"]], task["note"]) for task in tasks]
    name = f"rules among {crowd:,} notes" if crowd else "rules"
    return _served(machine.lasting(f"fit-{group}-{crowd}", files), name, group, played)


def _prompts(machine: Machine, group: str, corpus: list[Json], queries: list[Json]) -> Iterator[Task]:
    ids = {item["id"]: corpora.note_id(number) for number, item in enumerate(corpus)}
    project = machine.lasting(f"fit-{group}", (_record(ids[it["id"]], it["text"], title=it["title"]) for it in corpus))
    # A prompt whose record was withheld is near its neighbours, and neither silence nor a recall is right for it.
    queries = [query for query in queries if not query.get("category", "").startswith("near")]
    tasks = [(query["text"], list[Json](), ids[query["relevant"][0]] if query["relevant"] else None) for query in queries]
    return _served(project, "prompts", group, tasks)


def _many_notes(machine: Machine) -> Iterator[Task]:
    tasks: list[tuple[str, list[Json], str | None]] = [(prompt, [], None) for prompt in corpora.off_topic(machine.kept)]
    tasks += [(prompt, [], corpora.note_id(n)) for n, it in enumerate(corpora.planted()) for prompt in it.prompts]
    project = machine.lasting("notes-10000", corpora.notes(machine.kept, 10_000))
    return _served(project, "prompts among 10,000 notes", "benchmark", tasks)


def _borrow(project: Project, clone: Path) -> None:
    """Shares a clone's objects. Any that it lacks, as a snapshot does its largest files, read as empty."""
    git = ("git", "-C", clone)
    objects = project.run(*git, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (project.root / ".git/objects/info/alternates").write_text(objects)
    blank = project.run("git", "hash-object", "-w", "--stdin").strip()
    listed = project.run(*git, "rev-list", "--objects", "--missing=print", "--quiet", "HEAD").split()
    updates = (f"update refs/replace/{name[1:]} {blank}\n" for name in listed if name.startswith("?"))
    project.run("git", "update-ref", "--stdin", stdin="".join(updates))


def _edits(project: Project, commit: str, path: str) -> Iterator[Json]:
    patch = project.run("git", "diff-tree", "-p", f"{commit}^", commit, "--", path)
    for hunk in re.split(r"(?m)^@@.*\n", patch)[1 : HUNKS_A_FILE + 1]:
        side = {mark: "".join(line[1:] for line in hunk.splitlines(True) if line[0] in (" ", mark)) for mark in "-+"}
        yield {"edits": [{"path": path, "old": side["-"], "new": side["+"]}]}


def _ask_command(project: Project, moment: Json) -> Json:
    flags = ["--explain", "--limit=0", f"--chat={moment['chat']}"]
    for edit in moment.get("edits", []):
        flags += [f"--edit={edit['path']}", f"--old={edit['old'][:60_000]}", f"--new={edit['new'][:60_000]}"]
    flags += [f"--read={read['path']}" for read in moment.get("reads", [])]
    return project.ask("recall", *flags, *(["--", moment["prompt"]] if "prompt" in moment else []))


def _adr_path(item: Json) -> str | None:
    return str(item["path"]) if "/memories/decisions/" in item["address"] and not _note_id(item) else None


def _commit_id(item: Json) -> str | None:
    return str(item["id"][:7]) if "/history/" in item["address"] else None


def _commits(machine: Machine, clones: Path | None, repo: str, commits: list[Json]) -> Iterator[Task]:
    clone = (clones or sys.exit("fit: commits need --clones")) / repo.replace("/", "+")
    project = replace(machine.project(machine.kept / f"fit-{clone.name}", [("start", "")]), cache=machine.kept / "cache")
    _borrow(project, clone / "repo" if (clone / "repo").exists() else clone)
    for row in commits:
        project.run("git", "checkout", "-qf", "-B", "main", f"{row['commit']}^")
        project.ask("index", "--knowledge")
        steps: list[Json] = [{"reads": [{"path": path}]} for path in row["files"]]
        steps += [edit for path in row["files"] for edit in _edits(project, row["commit"], path)]
        name, wanted, label = ("ADRs", row["adr"], _adr_path) if "adr" in row else ("commits", row["earlier"][:7], _commit_id)
        for suffix, variant in (("", project), (", words only", project.without_model())):
            yield Task(name + suffix, repo, wanted, _play(partial(_ask_command, variant), row["prompt"], steps, label))


def _plays(machine: Machine, folders: list[Path], clones: Path | None) -> Iterator[tuple[str, Callable[[], Iterator[Task]]]]:
    def rows(name: str) -> list[Json]:
        return [row for folder in folders if (folder / name).exists() for row in _rows(folder / name)]

    for folder in folders:
        if not any((folder / name).exists() for name in ("tasks.jsonl", "queries.jsonl", "commits.jsonl")):
            sys.exit(f"fit: {folder} has no tasks, queries or commits; see --help")
        for corpus in json.loads((folder / "corpora.json").read_bytes()) if (folder / "tasks.jsonl").exists() else []:
            for crowd in (0, CROWD):
                yield f"rules-{corpus['name']}-{crowd}", partial(_rules, machine, folder, corpus, crowd)
    for group in sorted({item["group"] for item in rows("corpus.jsonl")}):
        corpus, queries = ([row for row in rows(name) if row["group"] == group] for name in ("corpus.jsonl", "queries.jsonl"))
        yield f"prompts-{group}", partial(_prompts, machine, group, corpus, queries)
    for repo in sorted({row["repo"] for row in rows("commits.jsonl")}):
        commits = [row for row in rows("commits.jsonl") if row["repo"] == repo]
        yield f"commits-{repo.replace('/', '+')}", partial(_commits, machine, clones, repo, commits)
    yield "many-notes", partial(_many_notes, machine)


def played(machine: Machine, folders: list[Path], clones: Path | None, again: bool) -> list[Task]:
    tasks = []
    for name, play in _plays(machine, folders, clones):
        kept = machine.kept / "played" / f"{name}.json"
        if again or not kept.exists():
            print(f"Playing {name}", file=sys.stderr, flush=True)
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps([asdict(task) for task in play()]))
        tasks += [Task(**task) for task in json.loads(kept.read_bytes())]
    return tasks
