"""A logistic regression in which an item counts once a task, at the event that gives it its best chance."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..machine import Json
from .plays import Task

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
NEWTON_STEPS = 6
# Which event is an item's best depends on the weights, so choosing and fitting take turns.
TURNS = 3
HALVINGS = 10


def bar_in(source: Path) -> float:
    found = re.search(r"const BAR: f32 = ([\d.]+);", source.read_text(encoding="utf-8"))
    return float(found[1]) if found else sys.exit(f"fit: {source} has no BAR")


class Table:
    """A row for each time that an item was weighed. The rows of one item in one task are a pair."""

    def __init__(self, tasks: list[Task], file: Path, bar: float) -> None:
        self.tasks, self.file, self.bar = tasks, file, float(np.log(bar / (1 - bar)))
        self.stated = json.loads(file.read_bytes())
        self.prior: Floats = np.array([it["prior"] for it in self.stated.values()], dtype=float)
        self.is_free: Mask = np.array([it["hold"] is not None for it in self.stated.values()])
        self.hold: Floats = np.array([it["hold"] or 0 for it in self.stated.values()], dtype=float)
        self.set_of = np.array([task.set for task in tasks])
        self.has_answer: Mask = np.array([task.wanted is not None for task in tasks])
        events = [(n, event) for n, task in enumerate(tasks) for event in task.events]
        rows = sorted((n, item, at) for at, (n, event) in enumerate(events) for item in event)
        self.starts = np.flatnonzero([row[:2] != before[:2] for row, before in zip(rows, [(), *rows], strict=False)])
        self.pair_of = np.searchsorted(self.starts, np.arange(len(rows)), side="right") - 1
        self.task_of = np.array([rows[start][0] for start in self.starts])
        self.is_wanted: Mask = np.array([rows[start][1] == tasks[rows[start][0]].wanted for start in self.starts])
        self.event_of = np.array([at for _, _, at in rows])
        self.column = {name: n for n, name in enumerate(self.stated)}
        self.signals: Floats = np.zeros((len(rows), len(self.column)))
        for row, (_, item, at) in enumerate(rows):
            signals = events[at][1][item]
            self.signals[row, [self.column[name] for name in signals]] = list(signals.values())
        self.step_of = np.array([step for task in tasks for step in range(len(task.events))])[self.event_of]
        self.rivals, self.earlier = self._marked("among"), self._marked("after")

    def _marked(self, key: str) -> dict[int, NDArray[np.intp]]:
        """For each column that counts other items, the rows that it counts."""
        return {
            self.column[name]: np.flatnonzero(self.signals[:, [self.column[it] for it in stated[key]]].any(axis=1))
            for name, stated in self.stated.items()
            if key in stated
        }

    def _odds(self, weights: Floats) -> Floats:
        """Each row's log odds. The signals that count other items depend on the weights, so they are set here."""
        self.signals[:, [*self.rivals, *self.earlier]] = 0
        odds: Floats = self.signals @ weights
        for column, rows in self.rivals.items():
            order = rows[np.lexsort((-odds[rows], self.event_of[rows]))]
            events = self.event_of[order]
            self.signals[order, column] = np.log2(1 + np.arange(len(order)) - np.searchsorted(events, events))
        odds += self.signals[:, list(self.rivals)] @ weights[list(self.rivals)]
        for column, rows in self.earlier.items():
            sent = np.zeros_like(self.is_wanted)
            for step in range(self.step_of.max() + 1):
                now = rows[self.step_of[rows] == step]
                self.signals[now, column] = np.log2(1 + self._per_task(sent))[self.task_of[self.pair_of[now]]]
                odds[now] += self.signals[now, column] * weights[column]
                sent[self.pair_of[now[odds[now] >= self.bar]]] = True
        return odds

    def _sent(self, odds: Floats) -> Mask:
        sent: Mask = np.maximum.reduceat(odds, self.starts) >= self.bar
        return sent

    def _per_task(self, pairs: Mask) -> Floats:
        return np.bincount(self.task_of, pairs.astype(float), len(self.tasks)).astype(float)

    def fitted(self, tasks: Mask) -> Floats:
        weights, free, chosen = self.prior.copy(), self.is_free, tasks[self.task_of]
        for _ in range(TURNS):
            best = np.lexsort((-self._odds(weights), self.pair_of))[self.starts][chosen]
            signals, wanted = self.signals[best], self.is_wanted[chosen]
            moving = signals[:, free]
            for _ in range(NEWTON_STEPS):
                chance = 1 / (1 + np.exp(-signals @ weights))
                slope = moving.T @ (chance - wanted) + (self.hold * (weights - self.prior))[free]
                curvature = (moving.T * (chance * (1 - chance))) @ moving + np.diag(self.hold[free])
                step = np.linalg.solve(curvature, slope)
                weights[free] -= step / max(1.0, float(np.abs(step).max()) / 2)
        for name, stated in self.stated.items():
            if "budget" in stated:
                weights[self.column[name]] += self._shift(weights, self.column[name], stated["budget"], tasks)
        return weights

    def _shift(self, weights: Floats, column: int, budget: Json, tasks: Mask) -> float:
        """How often an item is wanted differs between labelled sets and real work, so a budget of noise sets each base."""
        within = tasks & (self.set_of == budget["set"])
        unit, low, high = np.eye(len(weights))[column], -4.0, 4.0
        for _ in range(HALVINGS if within.any() else 0):
            middle = (low + high) / 2
            others = self._per_task(self._sent(self._odds(weights + middle * unit)) & ~self.is_wanted)[within]
            low, high = (middle, high) if others.mean() <= budget["others"] else (low, middle)
        return low if within.any() else 0.0

    def held_out(self) -> Mask:
        """Whether each pair is sent, by weights that were fitted without its project."""
        # One repository may lend its records to one set and its commits to another.
        projects = np.array([task.project.rsplit("/", 1)[-1] for task in self.tasks])
        sent = np.zeros_like(self.is_wanted)
        for project in np.unique(projects):
            sent |= self._sent(self._odds(self.fitted(projects != project))) & (projects == project)[self.task_of]
        return sent

    def report(self, sent: Mask) -> str:
        told, others = self._per_task(sent & self.is_wanted), self._per_task(sent & ~self.is_wanted)
        lines = ["| Set | Tasks | Wanted item told | Other items a task | Silent where none is wanted |", "|---|---|---|---|---|"]
        for name in dict.fromkeys(self.set_of):
            within = self.set_of == name
            quiet, answered = within & ~self.has_answer, within & self.has_answer
            silent = f"{(others[quiet] == 0).mean():.1%}" if quiet.any() else ""
            lines.append(f"| {name} | {within.sum()} | {told[answered].mean():.1%} | {others[within].mean():.2f} | {silent} |")
        return "\n".join(lines)

    def write(self) -> None:
        weights = self.fitted(np.ones_like(self.has_answer))
        rows = (
            f'  "{name}": {json.dumps(stated | {"weight": round(float(weight), 2)})}'
            for (name, stated), weight in zip(self.stated.items(), weights, strict=True)
        )
        self.file.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
