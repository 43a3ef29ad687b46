"""Writes reports to stdout and to files."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from llmtui.cli.common import emit, is_terminal, say
from llmtui.reports.formats import check_outputs, export, formats_for, render

if TYPE_CHECKING:
    from llmtui.reports.comparison import Compared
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
    from llmtui.reports.run_parts import report_parts

    _show(results, report_parts(results, most_cases), output_format, outputs)


def show_comparison(compared: Compared, output_format: str, outputs: Sequence[Path]) -> None:
    _show(compared, compared.parts(), output_format, outputs)


def _show(
    subject: Sequence[RunResult] | Compared,
    parts: Iterable[Part],
    output_format: str,
    outputs: Sequence[Path],
) -> None:
    check_outputs(outputs, formats=formats_for(subject))  # again, since a file may have appeared meanwhile
    # Files are written first, so that they do not depend on anyone reading stdout.
    for path in outputs:
        export(path, subject)
    if output_format == "text":
        show_parts(parts)
    else:
        emit(render(output_format, subject))
    for path in outputs:
        say(f"Wrote {path}")
