"""Reports and comparisons, in a dialog or in a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

from textual.content import Content
from textual.dom import DOMNode

from llmtui.reports.comparison import Compared
from llmtui.reports.document import Line, Part
from llmtui.reports.formats import export, formats_for
from llmtui.runs.archive import StoredRun
from llmtui.runs.result import RunResult
from llmtui.ui.jobs import in_background
from llmtui.ui.widgets.content import parts_content
from llmtui.ui.widgets.dialogs import Prompt, Reader, ask_where_to_write
from llmtui.ui.workspace import Workspace

_MOST_PARTS = 400


def show_report(owner: DOMNode, result: RunResult) -> None:
    from llmtui.reports.run_parts import report_parts

    show_parts(owner, "Report", lambda: report_parts([result]))


def show_comparison(owner: DOMNode, runs: Sequence[StoredRun | RunResult], workspace: Workspace) -> None:
    """Shows two runs call by call. Drills, or more than two runs, go side by side."""
    from llmtui.reports.side_by_side import side_by_side
    from llmtui.ui.run.comparison_dialog import ComparisonDialog, changes_of

    def read() -> list[RunResult]:
        return [RunResult.of(run) if isinstance(run, StoredRun) else run for run in runs]

    if len(runs) > 2 or any(isinstance(run, StoredRun) and run.setup.fault for run in runs):
        show_parts(owner, "Comparison", lambda: side_by_side([result.run for result in read()]))
    else:
        in_background(
            owner,
            lambda: changes_of(Compared(*read())),
            lambda changes: owner.app.push_screen(ComparisonDialog(changes, workspace)),
        )


def show_parts(owner: DOMNode, title: str, make_parts: Callable[[], Iterable[Part]]) -> None:
    width = min(owner.app.size.width, 124) - 6

    def render() -> Content:
        parts = list(islice(make_parts(), _MOST_PARTS))
        if len(parts) == _MOST_PARTS:
            parts.append(Line("… The rest is in the list, and in an export.", "dim"))
        return parts_content(parts, width)

    in_background(owner, render, lambda content: owner.app.push_screen(Reader(title, content)))


def export_report(owner: DOMNode, subject: RunResult | Compared, workspace: Workspace) -> None:
    exported = subject if isinstance(subject, Compared) else [subject]
    name = f"changes-{subject.after.id}" if isinstance(subject, Compared) else subject.id

    def write(path: Path) -> None:
        done = f"Wrote {workspace.name_of(path)}"
        in_background(owner.app, lambda: export(path, exported), lambda _: owner.app.notify(done))

    others = " ".join(each.extension for kind, each in formats_for(exported).items() if kind != "html")
    question = f"An .html page is one file that opens in any browser.\nOther formats: {others}"
    # The id of a report is outside text, which must not choose a folder.
    prompt = Prompt("Export", question, f"llmtui-{name.replace('/', '-')}.html")
    ask_where_to_write(owner.app, prompt, workspace.project, write)
