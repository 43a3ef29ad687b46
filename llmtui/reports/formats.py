"""The report formats by name and by file extension. Each is imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.errors import InputError

if TYPE_CHECKING:
    from llmtui.runs.scoring import ScoredRun

EXTENSIONS = {"text": ".txt", "json": ".json", "md": ".md", "csv": ".csv", "junit": ".xml"}


def render(output_format: str, runs: Sequence[ScoredRun]) -> str:
    if output_format == "json":
        from llmtui.reports.json_report import as_json

        return as_json(runs)
    if output_format == "csv":
        from llmtui.reports.csv_report import as_csv

        return as_csv(runs)
    if output_format == "junit":
        from llmtui.reports.junit import as_junit

        return as_junit(runs)
    from llmtui.reports.markdown import as_markdown
    from llmtui.reports.run_parts import report_parts
    from llmtui.reports.text import as_text

    return (as_markdown if output_format == "md" else as_text)(report_parts(runs))


def format_for(path: Path) -> str:
    """The format that a file's name asks for, or an InputError if a report cannot be written there."""
    by_extension = {extension: name for name, extension in EXTENSIONS.items()}
    if path.suffix.lower() not in by_extension:
        raise InputError(f"{path}: a report's name must end in one of {', '.join(by_extension)}")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: a report cannot be written there")
    output_format = by_extension[path.suffix.lower()]
    if output_format == "csv" and path.is_file() and path.stat().st_size and not _is_csv_report(path):
        raise InputError(f"{path} is not a report, and may hold cases. Give the report another name.")
    return output_format


def export(path: Path, runs: Sequence[ScoredRun]) -> None:
    from llmtui.core.files import write_atomic

    output_format = format_for(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    text = render(output_format, runs)
    write_atomic(path, text.encode("utf-8-sig" if output_format == "csv" and not text.isascii() else "utf-8"))


def _is_csv_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b",run_status," in file.readline(1_000)
