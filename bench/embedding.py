"""How embedding uses the cores, and that it does nothing twice."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace

from . import corpora
from .figures import Figure
from .lsp import Server
from .machine import Machine, Project, finish

NOTES, WATCHED_SECONDS = 4_000, 4


def measure(machine: Machine) -> Iterator[Figure]:
    cores = len(os.sched_getaffinity(0))
    with machine.scratch(corpora.notes(machine.kept, NOTES)) as project:
        with Server(project) as server:
            server.wait_for("Embedding")
            used = server.cpu_seconds_in(WATCHED_SECONDS)
        busy, low = sum(used.values()), sum(seconds for nice, seconds in used.items() if nice > 0)
        measured = f"{busy / WATCHED_SECONDS:.1f} of {cores} cores; {low / busy:.0%} of it at low priority"
        holds = busy / WATCHED_SECONDS <= 1.1 * max(cores // 2, 1) and low / busy > 0.9
        yield Figure("Embedding in the background", measured, "half, low", holds)

        project.drop_cache()
        seconds, whole = _index(project)
        measured = f"{whole / seconds:.1f} of {cores} cores; {NOTES / seconds:.0f} notes a second"
        yield Figure("Embedding when asked", measured, "all", whole / seconds > 0.8 * cores)

        def share(work: str, project: Project, most: float) -> Figure:
            part = _index(project)[1] / whole
            return Figure(work, f"{part:.0%} of the first run's CPU", f"{most:.0%}", part <= most)

        project.drop_cache()
        killed = project.start("index")
        time.sleep(seconds * 0.7)
        killed.kill()
        killed.wait()
        yield share("The rest, after a kill at 70%", project, 0.45)

        project.run("git", "switch", "-qc", "bare")
        project.run("git", "rm", "-qr", ".tacit/memories")
        project.commit()
        project.ask("index")
        project.run("git", "switch", "-q", "main")
        yield share("Back on the branch that has the notes", project, 0.15)
        tree = replace(project, root=project.root.with_name("tree"))
        project.run("git", "worktree", "add", "-q", tree.root)
        yield share("A new worktree", tree, 0.15)


def _index(project: Project) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    started = time.perf_counter()
    used = finish(project.start("index"))
    return time.perf_counter() - started, used.cpu_seconds
