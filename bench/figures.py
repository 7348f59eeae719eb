"""Timing, and a row of the report."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

Work = Callable[[], object]


@dataclass
class Figure:
    work: str
    measured: str
    target: str = ""
    holds: bool = True

    def __str__(self) -> str:
        return f"| {self.work} | {self.measured} | {self.target} | {'' if self.holds else 'MISSED'} |"


@dataclass
class Pair:
    """Median milliseconds of two works, and the median of their ratios."""

    ours: float
    theirs: float
    ratio: float

    def against(self, work: str, yardstick: str, most: float) -> Figure:
        measured = f"{self.ours:,.0f} ms; {self.ratio:.2f}x {yardstick} ({self.theirs:,.0f} ms)"
        return Figure(work, measured, f"{most:g}x", self.ratio <= most)


def milliseconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def in_turn(ours: Work, theirs: Work, runs: int, before: Work = lambda: None) -> Pair:
    """Alternates the two, so that both meet the same machine. `before` is untimed, and so is the first round."""
    times = []
    for _ in range(runs + 1):
        before()
        times.append((milliseconds(ours), milliseconds(theirs)))
    del times[0]
    return Pair(median(a for a, _ in times), median(b for _, b in times), median(a / b for a, b in times))


def p95(work: str, times: list[float], most: float) -> Figure:
    value = sorted(times)[math.ceil(len(times) * 0.95) - 1]
    measured = f"p95 {value:.1f} ms; median {median(times):.1f} ms; {len(times)} times"
    return Figure(work, measured, f"p95 {most:g} ms", value <= most)
