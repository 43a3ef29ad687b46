"""Counters, derived from the event log. Reading them loads Polars."""

import json
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl

from llmtui.core import clock
from llmtui.core.check_status import CheckStatus
from llmtui.core.errors import InputError
from llmtui.core.files import write_atomic
from llmtui.gate import events, reasons
from llmtui.gate.counting import enforcement
from llmtui.gate.switch import Switch, SwitchState, position
from llmtui.store import Store, Tail

AUDIT_ROWS = 1000
# How an export of any version starts. `counters export` replaces no other file.
EXPORT_OPENING = r'(?s)\{\s*"schema_version": ?\d+,\s*"scope".*"llm_enabled"'
# A named scope, or a moment in microseconds (`clock.now()`) from which to count.
Period = Literal["since_reset", "lifetime"] | int

_WORDS = ("event", "port", "provider", "reason", "outcome")
_COUNTED = ("time", *_WORDS, "input_tokens", "output_tokens", "duration_ms", "scope", "position")
_IS_ATTEMPT = pl.col("event") == events.PROVIDER_ATTEMPT
_IS_SUPPRESSED = pl.col("event") == events.SUPPRESSED


class Counters(NamedTuple):
    """The counters of one period. The field names are the keys of the diagnostics JSON.

    Breakdowns list the most frequent first. Times are microseconds here, and UTC text in the JSON. Tokens and
    latency are None where none was seen.
    """

    scope: str  # since_reset, lifetime or since
    since_timestamp: int | None
    llm_enabled: bool
    kill_switch_active: bool
    enforcement: CheckStatus
    enforcement_detail: str
    attempts_while_off_count: int
    provider_attempt_count_total: int
    provider_attempt_count_by_provider: dict[str, int]
    provider_attempt_count_by_port: dict[str, int]
    suppressed_by_llm_toggle_count: int
    suppressed_by_reason: dict[str, int]
    fallback_only_count: int
    execution_count_by_outcome: dict[str, int]
    input_tokens: int | None
    output_tokens: int | None
    latency_ms: dict[str, float | None]  # p50, p95 and max of the attempts that ended
    last_attempt_timestamp: int | None
    last_suppression_reason: str | None
    last_suppression_timestamp: int | None
    unreadable_files: list[str]

    def as_json(self) -> dict[str, Any]:
        shown = {
            key: clock.iso(value) if key.endswith("_timestamp") and value is not None else value
            for key, value in self._asdict().items()
        }
        return {"schema_version": 1, **shown}

    def export(self, path: Path) -> None:
        """Write the diagnostics JSON."""
        if path.suffix.lower() in (".csv", ".tsv"):  # it would be taken for a case file
            raise InputError(f"{path}: the diagnostics are JSON. Give a name such as diagnostics.json.")
        write_atomic(path, f"{json.dumps(self.as_json(), indent=2)}\n".encode())


class Timeline(NamedTuple):
    """Counts in equal steps of time, oldest first, from `start` to `end`."""

    start: int
    end: int
    attempts: list[int]
    suppressed: list[int]


class CounterView:
    """A live view of the log, for one thread at a time. It reads each event once.

    Call `refresh()` first, and then as often as you like: with nothing new it costs a few system calls. With
    `drills` it reads the log of outage drills. Only `audit()` is of use then, since drills ignore the switch.
    """

    def __init__(self, store: Store, *, drills: bool = False) -> None:
        self.switch = Switch(store.folders)
        self.state: SwitchState = self.switch.state()
        self._stream = events.event_stream(store, drill=drills)
        self._tail = self._stream.tail(_COUNTED)
        self._rows, self._position = _compact(self._stream.empty(_COUNTED), "on")
        self._audit_tail: Tail | None = None
        self._audit_from = 0
        self._audit = self._stream.empty()

    def refresh(self) -> bool:
        """Read the switch and any new events, and say whether anything changed."""
        before, self.state = self.state, self.switch.state()
        if self._rows.is_empty():
            for drill in (False, True):
                events.event_stream(self._stream.store, drill=drill).seal()
        new = self._tail.read_new()
        if new is not None:
            new, self._position = _compact(new, self._position)
            self._rows = pl.concat([self._rows, new])
            if self._rows.n_chunks() > 200:
                self._rows = self._rows.rechunk()
        return new is not None or before != self.state

    def counters(self, scope: Period = "since_reset") -> Counters:
        rows, since = self._within(scope)
        groups = (
            rows.lazy()
            .with_row_index("order")
            .group_by(_WORDS)
            .agg(pl.len(), pl.col("violation").sum(), pl.col("time", "order").last())
            .cast(dict.fromkeys(_WORDS, pl.String))
            .collect(engine="streaming")
        )
        attempts, suppressions = groups.filter(_IS_ATTEMPT), groups.filter(_IS_SUPPRESSED)
        by_reason = _totals(suppressions, "reason")
        violations = int(attempts["violation"].sum())
        unreadable = enforcement.unreadable_files(self._stream, since)
        last_attempt, last_suppression = _latest(attempts), _latest(suppressions)
        tokens, duration = pl.col("input_tokens", "output_tokens"), pl.col("duration_ms")
        return Counters(
            scope if isinstance(scope, str) else "since",
            since,
            self.state.enabled,
            self.state.killed,
            *enforcement.status_of(violations, by_reason, unreadable),
            attempts_while_off_count=violations,
            provider_attempt_count_total=int(attempts["len"].sum()),
            provider_attempt_count_by_provider=_totals(attempts, "provider"),
            provider_attempt_count_by_port=_totals(attempts, "port"),
            suppressed_by_llm_toggle_count=by_reason.get(reasons.LLM_DISABLED, 0),
            suppressed_by_reason=by_reason,
            fallback_only_count=_totals(groups, "event").get(events.FALLBACK_ONLY, 0),
            execution_count_by_outcome=_totals(groups.filter(pl.col("event") == events.EXECUTION), "outcome"),
            **rows.select(pl.when(tokens.count() > 0).then(tokens.sum())).row(0, named=True),
            latency_ms=rows.select(
                p50=duration.quantile(0.5, "equiprobable"),
                p95=duration.quantile(0.95, "equiprobable"),
                max=duration.max(),
            ).row(0, named=True),
            last_attempt_timestamp=last_attempt.get("time"),
            last_suppression_reason=last_suppression.get("reason"),
            last_suppression_timestamp=last_suppression.get("time"),
            unreadable_files=list(map(str, unreadable)),
        )

    def timeline(self, scope: Period = "since_reset", steps: int = 60) -> Timeline:
        """Returns the counts of calls from the start of the scope until now, in steps of a second or more."""
        rows, since = self._within(scope)
        end, steps = clock.now(), max(steps, 1)
        first = since or rows.select(pl.col("time").min()).item() or end
        start = min(first, end - steps * clock.SECOND)
        step = ((pl.col("time") - start) // ((end - start) // steps)).clip(0, steps - 1).alias("step")
        counted = rows.lazy().group_by(step).agg(attempts=_IS_ATTEMPT.sum(), suppressed=_IS_SUPPRESSED.sum())
        attempts, suppressed = [0] * steps, [0] * steps
        for index, attempted, refused in counted.drop_nulls().collect(engine="streaming").iter_rows():
            attempts[index], suppressed[index] = attempted, refused
        return Timeline(start, end, attempts, suppressed)

    def audit(self) -> pl.DataFrame:
        """Returns the latest AUDIT_ROWS events, newest first, with the columns of `events.LLM_EVENTS`."""
        # Sealed files that end before this moment are passed over unread.
        oldest = self._rows.tail(AUDIT_ROWS).select(pl.col("time").min()).item() or 0
        if self._audit_tail is None or oldest < self._audit_from:
            self._audit_tail = self._stream.tail(where=pl.col("time") >= oldest)
            self._audit_from, self._audit = oldest, self._stream.empty()
        if (new := self._audit_tail.read_new()) is not None:
            self._audit = pl.concat([self._audit, new]).tail(AUDIT_ROWS).rechunk()
        return self._audit.reverse()

    def reset(self) -> None:
        """Start `since_reset` afresh. No event is deleted."""
        self._stream.seal(finished=True)  # so that an earlier damaged line does not count after the reset
        with self._stream.journal() as journal:
            state = self.switch.state()
            now_at = position(state.toggle_off, state.killed)
            journal.append({"time": clock.now(), "event": events.RESET, "position": now_at})

    def _within(self, scope: Period) -> tuple[pl.DataFrame, int | None]:
        if isinstance(scope, int):
            return self._rows.filter(pl.col("time") >= scope), scope
        resets = (self._rows["event"] == events.RESET).arg_true()
        if scope == "lifetime" or resets.is_empty():
            return self._rows, None
        return self._rows.slice(resets[-1]), self._rows["time"][resets[-1]]


def _compact(rows: pl.DataFrame, switch_position: str) -> tuple[pl.DataFrame, str]:
    rows, switch_position = enforcement.mark_violations(rows, switch_position)
    return rows.cast(dict.fromkeys(_WORDS, pl.Categorical)), switch_position


def _totals(groups: pl.DataFrame, column: str) -> dict[str, int]:
    totals = groups.group_by(pl.col(column).fill_null("unknown")).agg(pl.col("len").sum())
    return dict(totals.sort("len", column, descending=[True, False]).iter_rows())


def _latest(groups: pl.DataFrame) -> dict[str, Any]:
    return groups.sort("order").row(-1, named=True) if len(groups) else {}
