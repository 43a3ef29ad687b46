"""Writes reports to stdout and to files."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from llmtui.cli.common import emit, is_terminal, say
from llmtui.reports.formats import check_outputs, export, render

if TYPE_CHECKING:
    from llmtui.reports.document import Part
    from llmtui.runs.result import RunResult


def can_redraw(stream: TextIO | None) -> bool:
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO | None) -> bool:
    return can_redraw(stream) and not os.environ.get("NO_COLOR")


def show_parts(parts: Iterable[Part]) -> None:
    from llmtui.reports.text import PIPED_WIDTH, as_text

    width = shutil.get_terminal_size().columns if is_terminal(sys.stdout) else PIPED_WIDTH
    emit(as_text(parts, colour=wants_colour(sys.stdout), width=width))


def show_report(
    results: Sequence[RunResult], output_format: str, outputs: Sequence[Path], most_cases: int | None = None
) -> None:
    check_outputs(outputs)  # again, since a file may have appeared during the run
    # Files are written first, so that they do not depend on anyone reading stdout.
    for path in outputs:
        export(path, results)
    if output_format == "text":
        from llmtui.reports.run_parts import report_parts

        show_parts(report_parts(results, most_cases))
    else:
        emit(render(output_format, results))
    for path in outputs:
        say(f"Wrote {path}")
