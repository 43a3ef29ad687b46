"""The bar above every tab: where you are, the state of the LLM switch, and any violation of it."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from llmtui.core.text import plural
from llmtui.gate.switch import SwitchState
from llmtui.ui.tab import TABS
from llmtui.ui.widgets.link import Link

# "LLM on" would read as if the cases were being sent to a model.
SWITCH_LABELS = {"on": "LLM calls allowed", "off": "○ LLM off", "killed": "■ LLM killed"}


class TopBar(Vertical):
    def __init__(self, state: SwitchState) -> None:
        super().__init__()
        self._labels = {
            name: Link(Content.assemble((f"{number} ", "dim"), title), f"show('{name}')", "tab")
            for number, (name, title) in enumerate(TABS.items(), 1)
        }
        self._unsaved = Link("● unsaved: ^s", "save", "unsaved")
        self._switch = Link("", "show('counters')")
        self._alert = Link("", "show('counters')", "alert")
        self.show_tab("run")
        self.show_unsaved(False)
        self._first_state = state

    def compose(self) -> ComposeResult:
        self.show_gate(self._first_state, 0)
        yield Horizontal(
            Static("llmtui", id="name"), *self._labels.values(), Static(id="gap"), self._unsaved, self._switch
        )
        yield self._alert

    def show_tab(self, name: str) -> None:
        for tab, label in self._labels.items():
            label.set_class(tab == name, "-current")

    def show_unsaved(self, unsaved: bool) -> None:
        self._unsaved.display = unsaved

    def show_gate(self, state: SwitchState, violations: int) -> None:
        if not self._switch.has_class(f"-{state.word}"):
            self._switch.update(SWITCH_LABELS[state.word])
            self._switch.set_classes(f"switch -{state.word}")
        self._alert.display = violations > 0
        if violations:
            self._alert.update(
                f"‼ FAILING: {plural(violations, 'LLM call')} began while the switch was off. See tab 3."
            )
