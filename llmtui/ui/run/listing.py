"""The title of the Run tab's list, and what stands in it while it has no rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core import clock
from llmtui.core.text import one_line
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.widgets.content import toned, with_keys

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView


def list_title(view: RunView) -> str:
    row_filter = view.row_filter
    if row_filter.by_cause:
        return "Prompts by cause"
    if row_filter.cause:
        return f"Prompts: {one_line(row_filter.cause, 50)}"
    if row_filter.cell:
        return "Expected {}, got {}".format(*map(view.run.reading.word, row_filter.cell))
    return "Failures, most dangerous first" if row_filter.failures_only else "Results"


def list_subtitle(view: RunView) -> str:
    setup = view.run.setup
    facts = (setup.note and one_line(setup.note, 40), f"run {setup.id}", clock.local(setup.started_at))
    return " · ".join(filter(None, facts))


def nothing_listed(view: RunView) -> Content:
    if view.run.verdicts.is_empty():
        return toned(
            "Waiting for the first answer…" if view.run.running else "This run has no results.", "dim"
        )
    if view.row_filter == ResultFilter(failures_only=True):
        return with_keys("No case failed. `f` shows all results.")
    if view.row_filter == ResultFilter(by_cause=True):
        known = view.figures.traffic.prompts is not None
        return with_keys("No call prompts." if known else "Prompts are known only for Claude Code.")
    return with_keys("No result matches. `Esc` shows all.")
