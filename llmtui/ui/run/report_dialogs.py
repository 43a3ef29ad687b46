"""Reports and comparisons, in a dialog or in a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content
from textual.dom import DOMNode

from llmtui.reports.document import Line, Part
from llmtui.reports.formats import EXTENSIONS, export
from llmtui.runs.archive import StoredRun
from llmtui.ui.jobs import in_background
from llmtui.ui.widgets.content import parts_content
from llmtui.ui.widgets.dialogs import Prompt, Reader, ask_where_to_write
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult

_MOST_PARTS = 400


def show_report(owner: DOMNode, result: RunResult) -> None:
    from llmtui.reports.run_parts import report_parts

    _show(owner, "Report", lambda: report_parts([result]))


def show_comparison(owner: DOMNode, runs: Sequence[StoredRun]) -> None:
    """Shows two runs case by case, the older first. Drills, or more than two runs, go side by side."""

    def parts() -> Iterable[Part]:
        from llmtui.reports.comparison import comparison_parts
        from llmtui.reports.side_by_side import side_by_side
        from llmtui.runs.analysis.compare import compare
        from llmtui.runs.scoring import score

        scored = [score(run) for run in sorted(runs, key=lambda run: run.folder.name)]
        if len(scored) > 2 or scored[0].setup.fault:
            return side_by_side(scored)
        return comparison_parts(scored[0], scored[1], compare(scored[0].scored, scored[1].scored))

    _show(owner, "Comparison", parts)


def _show(owner: DOMNode, title: str, make_parts: Callable[[], Iterable[Part]]) -> None:
    width = min(owner.app.size.width, 124) - 6

    def render() -> Content:
        parts = list(islice(make_parts(), _MOST_PARTS))
        if len(parts) == _MOST_PARTS:
            parts.append(Line("… The rest is in the list, and in an export.", "dim"))
        return parts_content(parts, width)

    in_background(owner, render, lambda content: owner.app.push_screen(Reader(title, content)))


def export_report(owner: DOMNode, result: RunResult, workspace: Workspace) -> None:
    def write(path: Path) -> None:
        done = f"Wrote {workspace.name_of(path)}"
        in_background(owner, lambda: export(path, [result]), lambda _: owner.app.notify(done))

    question = f"The extension chooses the format: {' '.join(EXTENSIONS.values())}"
    prompt = Prompt("Export the report", question, f"llmtui-{result.id}.md")
    ask_where_to_write(owner.app, prompt, workspace.project, write)
