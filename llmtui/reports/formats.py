"""The report formats by name and by file extension. Each is imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.errors import InputError

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult


class Format(NamedTuple):
    extension: str
    renderer: str
    """`module:function` in this package. The function takes run results, and returns the report."""


FORMATS = {
    "text": Format(".txt", "run_parts:text_report"),
    "json": Format(".json", "json_report:as_json"),
    "md": Format(".md", "run_parts:markdown_report"),
    "csv": Format(".csv", "csv_report:as_csv"),
    "junit": Format(".xml", "junit:as_junit"),
}
EXTENSIONS = {name: each.extension for name, each in FORMATS.items()}


def render(output_format: str, results: Sequence[RunResult]) -> str:
    if output_format not in FORMATS:
        raise InputError(f"Unknown report format {output_format!r}. Use one of: {', '.join(FORMATS)}.")
    module, function = FORMATS[output_format].renderer.split(":")
    report: str = getattr(import_module(f"llmtui.reports.{module}"), function)(results)
    return report


def format_for(path: Path) -> str:
    """Returns the format for a file's extension. Raises an InputError if a report cannot go there."""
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


def export(path: Path, results: Sequence[RunResult]) -> None:
    from llmtui.core.files import write_atomic

    output_format = format_for(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    text = render(output_format, results)
    write_atomic(path, text.encode("utf-8-sig" if output_format == "csv" and not text.isascii() else "utf-8"))


def _is_csv_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b",run_status," in file.readline(1_000)
