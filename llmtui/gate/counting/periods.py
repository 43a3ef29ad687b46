"""What the log says about each period that can be counted."""

from typing import NamedTuple

from llmtui.gate.counting.enforcement import Gap, Trace
from llmtui.gate.counting.history import History
from llmtui.gate.counting.reading import COUNTED
from llmtui.gate.counting.tally import Tally
from llmtui.store.segments import sealed_path


class Counted(NamedTuple):
    tally: Tally
    violations: int
    gaps: list[Gap]
    since: int | None


def lifetime(history: History) -> Counted:
    return Counted(history.tally().whole(), history.violations()[0], history.gaps, None)


def since_reset(history: History) -> Counted:
    tally, first = history.tally(), history.last_reset()
    gaps = [gap for gap in history.gaps if gap.last >= first]
    since = tally.after.first["time"] if tally.after else None
    return Counted(tally.since_reset(), history.violations()[1], gaps, since)


class SinceMoment:
    """Follows the events from a moment on. It reads only the segments that reach past that moment."""

    def __init__(self, history: History, moment: int) -> None:
        import polars as pl

        self.moment = moment
        self._history = history
        segments = history.summary.segments
        later = [number for number, known in segments.items() if (known.newest or 0) >= moment]
        start = min(later, default=max(segments, default=1))
        # A gap just before the first of those segments may reach past the moment too.
        earlier = [number for number, known in segments.items() if (known.oldest or moment) < moment]
        self._first = max((number for number in earlier if number <= start), default=0)
        self._pruned = [
            Gap(sealed_path(history.log.folder, number), number, "was pruned")
            for number in later
            if (segments[number].pruned_before or moment) > moment
        ]
        self._is_later = pl.col("time") >= moment
        self._tail = history.log.tail(COUNTED, self._is_later | pl.col("position").is_not_null())
        self._tail.skip_to(start)
        self._tally = Tally()
        self._trace = Trace(position=history.trace(below=start).whole().position)

    def counted(self) -> Counted:
        for rows in self._tail.parts():
            self._trace = self._trace.then(Trace.of(rows))
            self._tally = self._tally.then(Tally.of(rows.filter(self._is_later)))
        gaps = [gap for gap in self._history.gaps if gap.last >= self._first]
        return Counted(self._tally, self._trace.violations, gaps + self._pruned, self.moment)
