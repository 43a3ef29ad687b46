"""Gives one case or many their labels, as one step of undo."""

from collections.abc import Mapping

from llmtui.cases.editing.editor import Step
from llmtui.core.text import plural
from llmtui.ui.jobs import in_background
from llmtui.ui.tab import Tab

# Rewriting more rows than this would keep the next key waiting.
_AT_ONCE = 500


def relabel(tab: Tab, labels: Mapping[str, str]) -> None:
    workspace, editor = tab.workspace, tab.workspace.require_editor()

    def take(step: Step) -> None:
        editor.take(step)
        workspace.changed()
        # The Cases tab shows a single new label in its row.
        if len(labels) > 1 or tab.id != "cases":
            tab.notify(_summary(step), timeout=3)

    if len(labels) <= _AT_ONCE:
        take(editor.relabelling(labels))
    else:
        tab.notify(f"Labelling {plural(len(labels), 'case')}…", timeout=2)
        in_background(tab, lambda: editor.relabelling(labels), take)


def _summary(step: Step) -> str:
    cases = [row.case for change in step for row in change.new]
    if not cases:
        return "No label had to change."
    subject = f"{len(cases):,} cases are" if cases[1:] else f"{cases[0].id} is"
    labels = " or ".join(dict.fromkeys(case.label or "not labelled" for case in cases))
    return f"{subject} now {labels}. z undoes it, and Ctrl+S saves."
