"""The Counters tab's money: a panel, and the whole bill for a reader."""

from textual.content import Content
from textual.widget import Widget

from llmtui.core.text import one_line, plural
from llmtui.gate.cost.bill import Bill
from llmtui.gate.cost.wording import brief_cost, caveats, cost_text, model_lines
from llmtui.ui.widgets.content import stacked, toned

_MOST_MODELS = 200
_GAP = "The log has a gap, whose calls are left out."


class CostPanel(Widget):
    def __init__(self) -> None:
        super().__init__(id="cost", classes="pane panel")
        self.border_title = "Estimated cost"
        self._bill, self._has_gap = Bill(), False

    def show(self, bill: Bill, *, has_gap: bool) -> None:
        self._bill, self._has_gap = bill, has_gap
        self.display = bool(bill.by_model)
        self.border_subtitle = "log has a gap" if has_gap else "$ for more"
        self.refresh()

    def render(self) -> Content:
        bill, (width, height) = self._bill, self.size
        # The total wraps and is never cut, since its end says what it leaves out.
        total = toned(brief_cost(bill), "strong").wrap(max(width, 1))
        room = max(height - len(total), 0)
        shown = bill.by_model[: room if len(bill.by_model) <= room else max(room - 1, 0)]
        lines = []
        for model in shown:
            cost = brief_cost(model, assumed="")
            names = max(width - len(cost) - 1, 4)
            lines.append(toned(f"{one_line(model.model or model.name, names):{names}} {cost}"))
        rest = len(bill.by_model) - len(shown)
        more = f"{rest:,} more" if shown else plural(rest, "model")
        return stacked([*total, *lines, *([toned(more, "dim")] if rest else [])])

    def in_full(self) -> Content:
        bill = self._bill
        notes = [*caveats(bill), *([_GAP] if self._has_gap else [])]
        return stacked(
            [
                toned(f"Cost: {cost_text(bill) or 'none, since no call was billable'}", "strong"),
                *(toned(note, "warn") for note in notes),
                *map(toned, ("", *model_lines(bill, _MOST_MODELS))),
            ]
        )
