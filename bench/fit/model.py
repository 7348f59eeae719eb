"""A logistic regression in which an item counts once a task, at the event that gives it its best chance."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .plays import Task

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
NEWTON_STEPS = 8
# Which event is an item's best depends on the weights, so choosing and fitting take turns.
TURNS = 3


def bar_in(source: Path) -> float:
    found = re.search(r"const BAR: f32 = ([\d.]+);", source.read_text(encoding="utf-8"))
    return float(found[1]) if found else sys.exit(f"fit: {source} has no BAR")


class Table:
    """A row for each time that an item was weighed. The rows of one item in one task are a pair."""

    def __init__(self, tasks: list[Task], file: Path) -> None:
        self.tasks, self.file = tasks, file
        self.stated = json.loads(file.read_bytes())
        self.prior: Floats = np.array([it["prior"] for it in self.stated.values()], dtype=float)
        self.is_free: Mask = np.array([it["hold"] is not None for it in self.stated.values()])
        self.hold: Floats = np.array([it["hold"] or 0 for it in self.stated.values()], dtype=float)
        events = [(n, event) for n, task in enumerate(tasks) for event in task.events]
        rows = [(at, (n, item), signals) for at, (n, event) in enumerate(events) for item, signals in event.items()]
        pairs = {pair: n for n, pair in enumerate(dict.fromkeys(pair for _, pair, _ in rows))}
        self.task_of = np.array([n for n, _ in pairs])
        self.is_wanted: Mask = np.array([item == tasks[n].wanted for n, item in pairs])
        self.pair_of = np.array([pairs[pair] for _, pair, _ in rows])
        self.event_of = np.array([at for at, _, _ in rows])
        column = {name: n for n, name in enumerate(self.stated)}
        self.signals: Floats = np.zeros((len(rows), len(column)))
        for row, (_, _, signals) in enumerate(rows):
            self.signals[row, [column[name] for name in signals]] = list(signals.values())
        self.rivals = {
            column[name]: np.flatnonzero(self.signals[:, [column[mark] for mark in stated["among"]]].any(axis=1))
            for name, stated in self.stated.items()
            if "among" in stated
        }

    def _rank(self, weights: Floats) -> None:
        """Sets the signals that count the likelier rivals at the same event, which depend on the weights."""
        self.signals[:, list(self.rivals)] = 0
        odds = self.signals @ weights
        for column, rows in self.rivals.items():
            order = rows[np.lexsort((-odds[rows], self.event_of[rows]))]
            events = self.event_of[order]
            self.signals[order, column] = np.log2(1 + np.arange(len(order)) - np.searchsorted(events, events))

    def _best(self, weights: Floats) -> Floats:
        """Each pair's signals at its best event."""
        self._rank(weights)
        order = np.lexsort((self.signals @ weights, self.pair_of))
        best: Floats = self.signals[order[np.append(np.diff(self.pair_of[order]) != 0, True)]]
        return best

    def fitted(self, pairs: Mask | None = None) -> Floats:
        chosen = np.ones_like(self.is_wanted) if pairs is None else pairs
        weights, free = self.prior.copy(), self.is_free
        for _ in range(TURNS):
            signals, wanted = self._best(weights)[chosen], self.is_wanted[chosen]
            moving = signals[:, free]
            for _ in range(NEWTON_STEPS):
                chance = 1 / (1 + np.exp(-signals @ weights))
                slope = moving.T @ (chance - wanted) + (self.hold * (weights - self.prior))[free]
                curvature = (moving.T * (chance * (1 - chance))) @ moving + np.diag(self.hold[free])
                step = np.linalg.solve(curvature, slope)
                weights[free] -= step / max(1.0, float(np.abs(step).max()) / 2)
        return weights

    def held_out(self) -> Floats:
        """Each pair's chance, by weights that were fitted without its project."""
        # One repository may lend its records to one set and its commits to another.
        projects = np.array([task.project.rsplit("/", 1)[-1] for task in self.tasks])[self.task_of]
        odds = np.zeros(len(projects))
        for project in np.unique(projects):
            weights = self.fitted(projects != project)
            odds[projects == project] = (self._best(weights) @ weights)[projects == project]
        return 1 / (1 + np.exp(-odds))

    def report(self, chances: Floats, bar: float) -> str:
        def per_task(pairs: Mask) -> Floats:
            return np.bincount(self.task_of, pairs.astype(float), len(self.tasks)).astype(float)

        told, others = per_task((chances >= bar) & self.is_wanted), per_task((chances >= bar) & ~self.is_wanted)
        has_answer = np.array([task.wanted is not None for task in self.tasks])
        lines = ["| Set | Tasks | Wanted item told | Other items a task | Silent where none is wanted |", "|---|---|---|---|---|"]
        for name in dict.fromkeys(task.set for task in self.tasks):
            within = np.array([task.set == name for task in self.tasks])
            silent = f"{(others[within & ~has_answer] == 0).mean():.1%}" if (within & ~has_answer).any() else ""
            lines.append(f"| {name} | {within.sum()} | {told[within & has_answer].mean():.1%} | {others[within].mean():.2f} | {silent} |")
        return "\n".join(lines)

    def write(self, weights: Floats) -> None:
        rows = (
            f'  "{name}": {json.dumps(stated | {"weight": round(float(weight), 2)})}'
            for (name, stated), weight in zip(self.stated.items(), weights, strict=True)
        )
        self.file.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
