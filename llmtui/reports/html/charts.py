"""What a page's charts show. The templates draw them as SVG."""

from collections.abc import Iterable
from typing import NamedTuple

from llmtui.core import clock
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import cold_durations, latency_histogram, latency_of

_BINS = 32


class Slice(NamedTuple):
    caption: str
    number: int
    colour: str
    """A class of the stylesheet."""
    pick: str = ""
    """The choice of the list's filter that shows these calls."""


class Stack(NamedTuple):
    """One bar that is split among the parts of a whole."""

    title: str
    slices: list[Slice]
    remark: str = ""

    @classmethod
    def of(cls, title: str, slices: Iterable[Slice], remark: str = "") -> "list[Stack]":
        """Returns the chart in a list, which is empty if there is nothing to draw."""
        drawn = [each for each in slices if each.number]
        return [cls(title, drawn, remark)] if drawn else []

    @property
    def total(self) -> int:
        return sum(each.number for each in self.slices)


class Histogram(NamedTuple):
    counts: list[int]
    quickest: str
    slowest: str


def latency_chart(run: ScoredRun) -> Histogram | None:
    if not run.setup.has_hooks or (durations := cold_durations(run.calls)).n_unique() < 2:
        return None
    quickest = durations.sort()[0]
    return Histogram(
        latency_histogram(run.calls, _BINS),
        clock.duration(quickest),
        clock.duration(latency_of(run.calls).max_ms),
    )
