"""Follows the switch and the LLM events: for the top bar always, and in full while Counters is shown."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core import clock
from llmtui.gate.switch import Switch, SwitchState
from llmtui.store import Store
from llmtui.ui.jobs import Poller

if TYPE_CHECKING:
    import polars as pl

    from llmtui.gate.counting.counters import Counters, CounterView, Period, Timeline

# Redraw this often even with no new event, since "3 s ago" and the timeline change with time.
_REDRAW_AFTER = 10 * clock.SECOND


class GateFigures(NamedTuple):
    counters: Counters
    timeline: Timeline
    audit: pl.DataFrame


class GateReport(NamedTuple):
    state: SwitchState
    violations: int
    figures: GateFigures | None = None


class GateWatch:
    def __init__(self, store: Store) -> None:
        self.switch = Switch(store.folders)
        self.poller: Poller[GateReport] | None = None
        self._store = store
        self._scope: Period | None = None
        self._listener: Callable[[GateReport], None] | None = None
        self._reported_at = 0

    @cached_property
    def view(self) -> CounterView:
        from llmtui.gate.counting.counters import CounterView

        return CounterView(self._store)

    def follow(self, scope: Period | None, listener: Callable[[GateReport], None] | None) -> None:
        """Report the full figures of a scope from now on, or with None stop doing so."""
        self._scope, self._listener = scope, listener
        self.refresh()

    def refresh(self) -> None:
        self._reported_at = 0
        if self.poller:
            self.poller.poke()

    def publish(self, report: GateReport) -> None:
        if self._listener and report.figures:
            self._listener(report)

    def poll(self) -> GateReport | None:
        due, scope = not self._reported_at, self._scope
        due |= scope is not None and clock.now() - self._reported_at > _REDRAW_AFTER
        if not self.view.refresh() and not due:
            return None
        self._reported_at = clock.now()
        figures = None
        if scope is not None:
            figures = GateFigures(self.view.counters(scope), self.view.timeline(scope), self.view.audit())
        if scope != self._scope:  # the user chose another scope meanwhile
            self._reported_at, figures = 0, None
        return GateReport(self.view.state, self.view.attempts_while_off(), figures)
