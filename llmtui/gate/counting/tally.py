"""The totals of a stretch of events, in a size that does not depend on how many they are."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from llmtui.gate import events
from llmtui.gate.cost import ledger

if TYPE_CHECKING:
    import polars as pl

Key = TypeVar("Key")

# With more different durations than this, each is rounded up to three digits.
MOST_EXACT_DURATIONS = 10_000
MOST_TIME_STEPS = 2_000
# For each kind of event, the columns by which it is counted.
_BREAKDOWNS = {
    events.PROVIDER_ATTEMPT: ("provider", "port"),
    events.SUPPRESSED: ("reason",),
    events.EXECUTION: ("outcome",),
    events.CONNECTION_REFUSED: ("host",),
}
# The events that come from a program, whose `coverage` says whether it was sealed.
_OF_PROGRAMS = (events.PROVIDER_ATTEMPT, events.SUPPRESSED, events.CONNECTION_REFUSED, events.PROGRAM)
_TOKENS = ("input_tokens", "output_tokens")


class Histogram(NamedTuple):
    """How often each whole number occurred. `coarseness` says how far the numbers were rounded."""

    counts: Mapping[int, int] = {}
    coarseness: int = 0

    def plus(self, other: Histogram, most: int, rounded: Callable[[int, int], int]) -> Histogram:
        """Returns the sum of both, made coarser until it holds at most `most` numbers."""
        coarseness = max(self.coarseness, other.coarseness)
        counts = _sum(self._at(coarseness, rounded), other._at(coarseness, rounded))
        total = Histogram(counts, coarseness)
        while len(total.counts) > most:
            total = Histogram(total._at(total.coarseness + 1, rounded), total.coarseness + 1)
        return total

    def percentile(self, percent: int) -> int:
        numbers = sorted(self.counts)
        ranks = list(accumulate(self.counts[number] for number in numbers))
        return numbers[bisect_left(ranks, ranks[-1] * percent / 100)]

    def _at(self, coarseness: int, rounded: Callable[[int, int], int]) -> Mapping[int, int]:
        if coarseness == self.coarseness:
            return self.counts
        counts: dict[int, int] = defaultdict(int)
        for number, count in self.counts.items():
            counts[rounded(number, coarseness)] += count
        return counts


class Tally(NamedTuple):
    # For `event`, `tokens`, `verdict`, `coverage` and each column of a breakdown, the count under each name.
    counts: Mapping[str, Mapping[str, int]] = {}
    durations: Histogram = Histogram()  # in microseconds
    longest: int | None = None
    attempt_times: Histogram = Histogram()
    suppression_times: Histogram = Histogram()
    oldest: int | None = None
    # The first event, the last attempt and the last suppression, each as its time and reason.
    first: Mapping[str, Any] = {}
    last_attempt: Mapping[str, Any] = {}
    last_suppression: Mapping[str, Any] = {}
    usage: Mapping[
        ledger.Kind, Mapping[int, list[int]]
    ] = {}  # it grows with the models and the days, not with the calls

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Tally:
        import polars as pl

        kinds = {kind: rows.filter(pl.col("event") == kind) for kind in _BREAKDOWNS}
        attempts, suppressions = kinds[events.PROVIDER_ATTEMPT], kinds[events.SUPPRESSED]
        counts = {
            column: _occurrences(kinds[kind][column].fill_null("unknown"))
            for kind, columns in _BREAKDOWNS.items()
            for column in columns
        }
        counts["verdict"] = _occurrences(rows["verdict"])
        counts["coverage"] = _occurrences(rows.filter(pl.col("event").is_in(_OF_PROGRAMS))["coverage"])
        counts["event"] = _occurrences(rows["event"])
        counts["tokens"] = {way: int(rows[way].sum()) for way in _TOKENS if rows[way].count()}
        durations = _occurrences((rows["duration_ms"] * 1000).round().cast(pl.Int64, strict=False))
        return cls(
            counts,
            Histogram(durations),
            max(durations, default=None),
            _times(attempts["time"]),
            _times(suppressions["time"]),
            rows.select(pl.col("time").min()).item(),
            _time_and_reason(rows.head(1)),
            _time_and_reason(attempts.tail(1)),
            _time_and_reason(suppressions.tail(1)),
            ledger.ledger_of_frame(kinds[events.EXECUTION]),
        )

    def then(self, later: Tally) -> Tally:
        names = self.counts.keys() | later.counts.keys()
        return Tally(
            {name: _sum(self.counts.get(name, {}), later.counts.get(name, {})) for name in names},
            self.durations.plus(later.durations, MOST_EXACT_DURATIONS, _rounded_up),
            max(_known(self.longest, later.longest), default=None),
            self.attempt_times.plus(later.attempt_times, MOST_TIME_STEPS, _start_of_step),
            self.suppression_times.plus(later.suppression_times, MOST_TIME_STEPS, _start_of_step),
            min(_known(self.oldest, later.oldest), default=None),
            self.first or later.first,
            later.last_attempt or self.last_attempt,
            later.last_suppression or self.last_suppression,
            ledger.joined((self.usage, later.usage)),
        )

    def by(self, name: str) -> dict[str, int]:
        """Returns one of `counts`, with the most frequent first."""
        return dict(sorted(self.counts.get(name, {}).items(), key=lambda item: (-item[1], item[0])))

    def coverage(self) -> str:
        """`all_connections` if some program was seen, and each one was sealed."""
        seen = sum(self.by("event").get(kind, 0) for kind in _OF_PROGRAMS)
        all_sealed = seen and self.by("coverage").get(events.ALL_CONNECTIONS) == seen
        return events.ALL_CONNECTIONS if all_sealed else events.GATE_ONLY

    def usage_of_attempts(self) -> ledger.Ledger:
        """Returns the usage, with the attempts whose end is not in it."""
        ended = sum(sums[0] for periods in self.usage.values() for sums in periods.values())
        unended = self.by("event").get(events.PROVIDER_ATTEMPT, 0) - ended
        return {**self.usage, **ledger.of_unknown_calls(unended, ledger.NEVER_ENDED)}

    def latency_ms(self) -> dict[str, float | None]:
        if self.longest is None:
            return dict.fromkeys(("p50", "p95", "max"))
        durations = self.durations.plus(Histogram(), MOST_EXACT_DURATIONS, _rounded_up)
        percents = {"p50": 50, "p95": 95, "max": 100}
        return {name: min(durations.percentile(at), self.longest) / 1000 for name, at in percents.items()}

    def as_json(self) -> dict[str, Any]:
        return {
            name: [list(value.counts), list(value.counts.values()), value.coarseness]
            if isinstance(value, Histogram)
            else value
            for name, value in self._asdict().items()
        } | {"usage": ledger.as_data(self.usage)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Tally:
        fields: dict[str, Any] = {
            name: Histogram(dict(zip(value[0], value[1], strict=True)), value[2])
            if isinstance(value, list)
            else value
            for name, value in saved.items()
            if name != "usage"
        }
        return cls(**fields, usage=ledger.from_data(saved.get("usage", ())))


def _rounded_up(number: int, _: int) -> int:
    unit: int = 10 ** max(len(str(number)) - 3, 0)
    return -(-number // unit) * unit


def _start_of_step(moment: int, coarseness: int) -> int:
    return moment >> coarseness << coarseness


def _times(times: pl.Series) -> Histogram:
    """Returns the times in the narrowest steps of which there are few enough. Widths are powers of two."""
    coarseness = bisect_left(
        range(62), True, key=lambda bits: (times // 2**bits).n_unique() <= MOST_TIME_STEPS
    )
    return Histogram(_occurrences(times // 2**coarseness * 2**coarseness), coarseness)


def _occurrences(values: pl.Series) -> dict[Any, int]:
    found, counts = values.drop_nulls().value_counts().get_columns()
    return dict(zip(found.to_list(), counts.to_list(), strict=True))


def _time_and_reason(row: pl.DataFrame) -> dict[str, Any]:
    return row.select("time", "reason").row(0, named=True) if len(row) else {}


def _sum(first: Mapping[Key, int], second: Mapping[Key, int]) -> dict[Key, int]:
    return {**first, **{key: first.get(key, 0) + count for key, count in second.items()}}


def _known(*values: int | None) -> Iterable[int]:
    return (value for value in values if value is not None)
