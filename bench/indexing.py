"""Building the code index, for Django and for ten times that."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from . import corpora
from .figures import Figure, Pair, in_turn, milliseconds
from .machine import Machine, Project, finish, is_running
from .recall import prompt_hook, with_notes


def django(machine: Machine) -> Iterator[Figure]:
    with machine.scratch(corpora.python_files(machine.kept)) as project:
        index = partial(project.ask, "index", "--lexical")
        ctags = partial(project.run, "ctags", "-R", "-f", project.root.parent / "tags", "django")
        cold = in_turn(index, ctags, 7, before=project.drop_cache)
        first = project.ask("search", "--in", "code", "get_object_or_404")["items"][0]
        assert first["path"] == "django/shortcuts.py", first
        yield cold.against("Django, cold, until words and symbols are searchable", "`ctags -R`", 5)
        status = partial(project.run, "git", "status", "--porcelain")
        yield in_turn(index, status, 21).against("The same, nothing changed", "`git status`", 5)


def ten_times(machine: Machine) -> Iterator[Figure]:
    hook = prompt_hook(with_notes(machine, 10_000))
    with (
        machine.scratch(corpora.python_files(machine.kept)) as one,
        machine.scratch(corpora.ten_djangos(machine.kept)) as ten,
    ):
        peaks = []

        def build(project: Project) -> None:
            peaks.append(finish(project.start("index", "--lexical")).peak_megabytes)

        def drop_caches() -> None:
            one.drop_cache()
            ten.drop_cache()

        lines = sum(path.read_bytes().count(b"\n") for path in ten.root.rglob("*.py"))
        cold = in_turn(partial(build, ten), partial(build, one), 3, before=drop_caches)
        yield cold.against(f"Ten times Django ({lines:,} lines), cold", "Django", 12)
        yield Figure("Its peak memory", f"{max(peaks):.0f} MB", "500 MB", max(peaks) < 500)

        drop_caches()
        idle, busy = median(milliseconds(hook) for _ in range(21)), []
        building = ten.start("index", "--lexical")
        while is_running(building):
            busy.append(milliseconds(hook))
        finish(building)
        yield Pair(median(busy), idle, median(busy) / idle).against("A hook during that build", "idle", 2)
