"""The Counters tab: the LLM switch, and what went through the gate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.gate.switch import BEYOND_THE_SWITCH, Change
from llmtui.reports.document import Line
from llmtui.ui.counters.audit import AUDIT_COLUMNS, event_content
from llmtui.ui.counters.cost import CostPanel
from llmtui.ui.counters.panels import VERDICTS, Bars, SwitchPanel, Tile
from llmtui.ui.gate_watch import GateFigures, GateReport
from llmtui.ui.jobs import in_background, show_error
from llmtui.ui.keys import key
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import joined, stacked, toned, with_keys
from llmtui.ui.widgets.dialogs import Choice, Prompt, Reader, ask_where_to_write
from llmtui.ui.widgets.link import Link
from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.gate.counting.counters import Counters, Period

_NO_EVENTS = (
    "No LLM call has reached the gate yet.\nSend some through it with `llmtui exec -- COMMAND`, or press `l`."
)


class CountersTab(Tab):
    ABOUT = (
        "Counts the LLM calls that pass llmtui's gate, from every process. PASSING needs evidence: calls "
        "arrived while the switch was off, and the gate refused them. Only with the coverage all_connections "
        "was every program sealed, so that none could bypass the gate."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("l", "switch", "Switch LLM calls off, or on again", footer="LLM on/off"),
        key("K", "kill", "Press the kill switch, or release it", footer="Kill"),
        key(
            "P",
            "scope",
            "Count since the reset, for the lifetime, or since opening",
            footer="Period",
        ),
        key("dollar_sign", "cost", "Show the estimated cost by model", footer="Cost"),
        key("r", "refresh", "Refresh the counters now"),
        key("0", "reset", "Reset the counters; the history is kept", footer="Reset"),
        key("E", "export", "Export the diagnostics as JSON", footer="Export"),
    ]

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.counters: Counters | None = None
        self._gate = workspace.gate
        self._scopes: list[tuple[str, Period]] = [
            ("since reset", "since_reset"),
            ("lifetime", "lifetime"),
            ("since the app opened", workspace.opened_at),
        ]
        self._scope = 0
        self._changing = False
        self._scope_links = [
            Link(name, f"choose_scope({number})", "scope") for number, (name, _) in enumerate(self._scopes)
        ]
        self._switch = SwitchPanel()
        self._switch.show(self._gate.switch.state())
        self._enforcement = Static(id="enforcement", classes="pane panel")
        self._enforcement.border_title = "Does off hold?"
        self._attempts, self._suppressed = Tile("Attempts", "attempts"), Tile("Suppressed", "suppressed")
        self._fallbacks = Tile("Fallback only", "fallbacks")
        self._bars = [
            Bars("By provider", "$primary"),
            Bars("By port", "$secondary"),
            Bars("By reason", "$warning"),
            Bars("Refused connections", "$error"),
        ]
        self._cost = CostPanel()
        self.table = RowTable(AUDIT_COLUMNS, identity="time", empty=toned("Loading…", "dim"))
        self.table.border_title = "Audit log, newest first"

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(toned("Counted", "dim")), *self._scope_links, classes="bar")
        yield Horizontal(self._switch, self._enforcement)
        yield Horizontal(self._attempts, self._suppressed, self._fallbacks, self._cost, id="tiles")
        yield Horizontal(*self._bars, id="bars")
        yield self.table

    @property
    def is_behind(self) -> bool:
        return self.counters is None or self._changing

    def enter(self) -> None:
        super().enter()
        self._follow()

    def leave(self) -> None:
        self._gate.follow(None, None)

    def _follow(self) -> None:
        for number, link in enumerate(self._scope_links):
            name = self._scopes[number][0]
            link.update(toned(f"[{name}]", "key") if number == self._scope else toned(f" {name} ", "dim"))
        self.counters = None
        self._gate.follow(self._scopes[self._scope][1], self._show)

    def _show(self, report: GateReport) -> None:
        assert report.figures
        self.counters = counters = report.figures.counters
        self._switch.show(report.state)
        verdict = joined(VERDICTS[counters.enforcement]).stylize("bold")
        self._enforcement.update(stacked([verdict, toned(counters.enforcement_detail)]), layout=False)
        self._enforcement.set_classes(f"pane panel -{counters.enforcement}")
        self._enforcement.border_subtitle = f"coverage: {counters.coverage}"
        self._show_tiles(report.figures)
        self._cost.show(counters.bill, has_gap=bool(counters.unreadable_files))
        by_provider, by_port, by_reason, by_host = self._bars
        by_provider.show(counters.provider_attempt_count_by_provider)
        by_port.show(counters.provider_attempt_count_by_port)
        by_reason.show(counters.suppressed_by_reason)
        by_host.show(counters.refused_connection_count_by_host)
        by_host.display = bool(counters.refused_connection_count)
        self.table.show(report.figures.audit, with_keys(_NO_EVENTS), cursor=None if self.table.cursor else 0)

    def _show_tiles(self, figures: GateFigures) -> None:
        counters, timeline = figures.counters, figures.timeline
        last_attempt = Line(_when(counters.last_attempt_timestamp), "dim")
        if counters.attempts_while_off_count:
            last_attempt = Line(
                f"‼ {counters.attempts_while_off_count:,} while off · {last_attempt.text}", "bad"
            )
        self._attempts.show(counters.provider_attempt_count_total, last_attempt, timeline.attempts)
        last = " · ".join(
            filter(None, (_when(counters.last_suppression_timestamp), counters.last_suppression_reason))
        )
        self._suppressed.show(
            sum(counters.suppressed_by_reason.values()), Line(last, "dim"), timeline.suppressed
        )
        self._suppressed.border_subtitle = (
            f"{clock.ago(timeline.start)} → now" if any(timeline.suppressed) else ""
        )
        usage = []
        if counters.provider_attempt_count_total:
            usage = [f"p50 {clock.duration(counters.latency_ms['p50'])}"]
        if counters.input_tokens is not None or counters.output_tokens is not None:
            usage.append(f"{(counters.input_tokens or 0) + (counters.output_tokens or 0):,} tokens")
        self._attempts.border_subtitle = " · ".join(usage)
        self._fallbacks.show(
            counters.fallback_only_count,
            Line("answered by a fallback,", "dim"),
            Line("with nothing sent", "dim"),
        )

    def _change(self, change: Change) -> None:
        def changed(warning: str | None) -> None:
            self._changing = False
            state = self._gate.switch.state()
            if change in ("on", "revive") and not state.enabled:
                warning = f"LLM calls are still off: {state.source}."
            if warning:
                self.notify(warning, severity="warning")
            if change == "kill":
                self.notify(BEYOND_THE_SWITCH.replace("`", ""))
            self._gate.refresh()

        def failed(error: Exception) -> None:
            self._changing = False
            show_error(self.app, error)

        self._changing = True
        in_background(
            self, lambda: self._gate.switch.change(change, self.workspace.store), changed, failed=failed
        )

    def action_switch(self) -> None:
        self._change("on" if self._gate.switch.state().toggle_off else "off")

    def action_kill(self) -> None:
        if self._gate.switch.state().killed:
            question = Choice("Kill switch", "Release the kill switch?", y="Release")
            question.ask(self.app, lambda _: self._change("revive"))
        else:
            self._change("kill")

    def action_scope(self) -> None:
        self.action_choose_scope((self._scope + 1) % len(self._scopes))

    def action_choose_scope(self, number: int) -> None:
        self._scope = number
        self._follow()

    def action_open_row(self) -> None:
        if row := self.table.current:
            self.app.push_screen(Reader("Event", event_content(row)))

    def action_cost(self) -> None:
        if self.counters is None:
            raise InputError("The counters are still loading.")
        self.app.push_screen(Reader(f"Cost, {self._scopes[self._scope][0]}", self._cost.in_full()))

    def action_refresh(self) -> None:
        self._gate.refresh()

    def action_reset(self) -> None:
        def reset(_: str) -> None:
            in_background(self, lambda: self._gate.view.reset(), lambda _: self._gate.refresh())

        question = "Start counting afresh? The lifetime scope and the audit log keep everything."
        Choice("Reset the counters", question, y="Reset").ask(self.app, reset)

    def action_export(self) -> None:
        if (counters := self.counters) is None:
            raise InputError("The counters are still loading.")

        def write(path: Path) -> None:
            counters.export(path)
            self.notify(f"Wrote {self.workspace.name_of(path)}")

        prompt = Prompt("Export the diagnostics", "The JSON file to write", "llmtui-counters.json")
        ask_where_to_write(self.app, prompt, self.workspace.project, write)


def _when(moment: int | None) -> str:
    return "none yet" if moment is None else f"last {clock.ago(moment)}"
