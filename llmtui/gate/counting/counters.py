"""Counters, derived from the event log."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from llmtui.core import clock
from llmtui.core.check_status import CheckStatus
from llmtui.core.errors import InputError
from llmtui.core.files import write_atomic
from llmtui.gate import events, reasons
from llmtui.gate.cost.bill import Bill, bill_of
from llmtui.gate.counting.enforcement import status_of
from llmtui.gate.counting.history import History
from llmtui.gate.counting.periods import Counted, SinceMoment, lifetime, since_reset
from llmtui.gate.counting.tally import Histogram
from llmtui.gate.switch import Switch, SwitchState, position
from llmtui.store import Store

if TYPE_CHECKING:
    import polars as pl

AUDIT_ROWS = 1000
# How an export of any version starts. `counters export` replaces no other file.
EXPORT_OPENING = r'(?s)\{\s*"schema_version": ?\d+,\s*"scope".*"llm_enabled"'
# A live view saves the summary at most this often.
SAVE_SECONDS = 5
# A named scope, or a moment in microseconds (`clock.now()`) from which to count.
Period = Literal["since_reset", "lifetime"] | int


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
    coverage: str  # all_connections if each program that was seen was sealed, and else gate_only
    attempts_while_off_count: int
    provider_attempt_count_total: int
    provider_attempt_count_by_provider: dict[str, int]
    provider_attempt_count_by_port: dict[str, int]
    suppressed_by_llm_toggle_count: int
    suppressed_by_reason: dict[str, int]
    fallback_only_count: int
    refused_connection_count: int
    refused_connection_count_by_host: dict[str, int]
    check_count_by_verdict: dict[str, int]  # of `exec --expect-no-calls`
    execution_count_by_outcome: dict[str, int]
    input_tokens: int | None
    output_tokens: int | None
    bill: Bill  # the JSON has its fields in its place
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
        del shown["bill"]
        return {"schema_version": 1, **shown, **self.bill.as_json()}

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
    """A live view of the log, for one thread at a time.

    Call `refresh()` first, and then as often as you like: with nothing new it reads no segment.
    """

    def __init__(self, store: Store) -> None:
        self.switch = Switch(store.folders)
        self.state: SwitchState = self.switch.state()
        self._store = store
        self._history = History(store)
        self._since_moment: SinceMoment | None = None
        self._next_save = 0.0

    def refresh(self) -> bool:
        """Read the switch and any new events, and say whether anything changed."""
        before, self.state = self.state, self.switch.state()
        changed = self._history.update()
        if self._history.unsaved and time.monotonic() >= self._next_save:
            self._history.save_if_free()
            self._next_save = time.monotonic() + SAVE_SECONDS
        return changed or before != self.state

    def attempts_while_off(self) -> int:
        """Returns their number since the reset. Unlike `counters`, it loads no prices."""
        _, violations, _, _ = self._within("since_reset")
        return violations

    def counters(self, scope: Period = "since_reset") -> Counters:
        tally, violations, gaps, since = self._within(scope)
        by_event, by_reason, tokens = tally.by("event"), tally.by("reason"), tally.by("tokens")
        connections = by_event.get(events.CONNECTION_REFUSED, 0)
        coverage = events.GATE_ONLY if gaps else tally.coverage()
        return Counters(
            scope if isinstance(scope, str) else "since",
            since,
            self.state.enabled,
            self.state.killed,
            *status_of(violations, by_reason, gaps, connections, coverage),
            coverage=coverage,
            attempts_while_off_count=violations,
            provider_attempt_count_total=by_event.get(events.PROVIDER_ATTEMPT, 0),
            provider_attempt_count_by_provider=tally.by("provider"),
            provider_attempt_count_by_port=tally.by("port"),
            suppressed_by_llm_toggle_count=by_reason.get(reasons.LLM_DISABLED, 0),
            suppressed_by_reason=by_reason,
            fallback_only_count=by_event.get(events.FALLBACK_ONLY, 0),
            refused_connection_count=connections,
            refused_connection_count_by_host=tally.by("host"),
            check_count_by_verdict=tally.by("verdict"),
            execution_count_by_outcome=tally.by("outcome"),
            input_tokens=tokens.get("input_tokens"),
            output_tokens=tokens.get("output_tokens"),
            bill=bill_of(tally.usage_of_attempts(), self._store.folders),
            latency_ms=tally.latency_ms(),
            last_attempt_timestamp=tally.last_attempt.get("time"),
            last_suppression_reason=tally.last_suppression.get("reason"),
            last_suppression_timestamp=tally.last_suppression.get("time"),
            unreadable_files=[str(gap.path) for gap in gaps],
        )

    def timeline(self, scope: Period = "since_reset", steps: int = 60) -> Timeline:
        """Returns the counts of calls from the start of the scope until now, in steps of a second or more."""
        tally, _, _, since = self._within(scope)
        end, steps = clock.now(), max(steps, 1)
        start = min(since or tally.oldest or end, end - steps * clock.SECOND)

        def in_steps(times: Histogram) -> list[int]:
            counts = [0] * steps
            for moment, count in times.counts.items():
                counts[min(max((moment - start) * steps // (end - start), 0), steps - 1)] += count
            return counts

        return Timeline(start, end, in_steps(tally.attempt_times), in_steps(tally.suppression_times))

    def audit(self) -> pl.DataFrame:
        """Returns the latest AUDIT_ROWS events, newest first, with the columns of `events.LLM_EVENTS`."""
        return self._history.log.last(AUDIT_ROWS).reverse()

    def reset(self) -> None:
        """Start `since_reset` afresh. No event is deleted. Any thread may call this."""
        history = History(self._store)
        history.log.seal(finished=True)  # so that an earlier damaged line does not count after the reset
        history.update()
        history.save_if_free()
        with history.log.journal() as journal:
            state = self.switch.state()
            now_at = position(state.toggle_off, state.killed)
            journal.append({"time": clock.now(), "event": events.RESET, "position": now_at})

    def _within(self, scope: Period) -> Counted:
        if isinstance(scope, str):
            return lifetime(self._history) if scope == "lifetime" else since_reset(self._history)
        if self._since_moment is None or self._since_moment.moment != scope:
            self._since_moment = SinceMoment(self._history, scope)
        return self._since_moment.counted()
