"""Building the code index, for Django and for ten times that, and following anchors through a rename."""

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
        by_meaning = milliseconds(partial(project.ask, "search", "--in", "code", "how are passwords hashed")) / 1000
        first = project.ask("search", "--in", "code", "get_object_or_404")["items"][0]
        assert first["path"] == "django/shortcuts.py", first
        yield cold.against("Django, cold, until words and symbols are searchable", "`ctags -R`", 4)
        status = partial(project.run, "git", "status", "--porcelain")
        yield in_turn(index, status, 21).against("The same, nothing changed", "`git status`", 2.5)
        yield Figure("The first search by meaning, which embeds each file", f"{by_meaning:.1f} s", "60 s", by_meaning < 60)


def renamed_folder(machine: Machine) -> Iterator[Figure]:
    times = []
    for files, anchors in ((1_500, 250), (3_000, 500)):
        sources = [(f"old/m{n}.py", f"def work{n}(items):\n    return sum(item.size * {n} for item in items)\n") for n in range(files)]
        with machine.scratch(sources) as project:
            for n in range(anchors):
                project.ask("remember", "--anchor", f"old/m{n}.py#work{n}", f"Batch {n} counts sizes.")
            project.commit()
            project.run("git", "mv", "old", "new")
            times.append(milliseconds(partial(_all_moved, project, anchors)) / 1000)
    yield Figure("`check` after a folder is renamed: 3,000 files, 500 anchors", f"{times[1]:.2f} s", "2 s", times[1] < 2)
    yield Figure("The same", f"{times[1] / times[0]:.1f}x half as many", "2.5x", times[1] / times[0] <= 2.5)


def _all_moved(project: Project, anchors: int) -> None:
    assert [anchor["state"] for anchor in project.ask("check")["anchors"]] == ["moved"] * anchors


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
