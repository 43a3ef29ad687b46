"""The report formats by name and by file extension. Each is imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.files import check_replaceable, is_stream, write_atomic

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult


class Format(NamedTuple):
    extension: str
    renderer: str
    """`module:function` in this package. The function takes run results, and returns the report."""
    opening: str
    """A pattern for the start of such a report, from any version of llmtui. Only these are replaced."""


_TITLE_AND_RUN = r".*\n+Run \w+ · \d{4}-\d\d-\d\d [\d:]+ UTC"

FORMATS = {
    "text": Format(".txt", "run_parts:text_report", _TITLE_AND_RUN),
    "json": Format(".json", "json_report:as_json", r'\{\s*"schema_version": ?\d+,\s*"runs": ?\[\s*\{\s*"id"'),
    "md": Format(".md", "run_parts:markdown_report", f"# {_TITLE_AND_RUN}"),
    # With a column of labels, a report has become the user's case file.
    "csv": Format(".csv", "csv_report:as_csv", r"(?i)(?!.*expected.?class)id,tool_name,.*,run_status,"),
    "junit": Format(".xml", "junit:as_junit", r'<\?xml .*\s*<testsuites name="llmtui" '),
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
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    if path.is_dir() or not (is_stream(path) or (folder.is_dir() and os.access(folder, os.W_OK))):
        raise InputError(f"{path}: a report cannot be written there")
    return by_extension[path.suffix.lower()]


def check_outputs(outputs: Iterable[Path], inputs: Iterable[object] = ()) -> None:
    """Raises an InputError unless each report can be written, replacing at most an earlier one.

    No file that one of `inputs` names is replaced. Those that name no file are ignored.
    """
    read = [value for value in inputs if isinstance(value, str | Path) and os.path.isfile(value)]
    for path in outputs:
        name = format_for(path)
        if path.is_file() and any(map(path.samefile, read)):
            raise InputError(f"{path} is an input of this command. Give the report another name.")
        check_replaceable(path, f"a {name} report", FORMATS[name].opening)


def export(path: Path, results: Sequence[RunResult]) -> None:
    """Write a report over whatever is there. The caller has asked the user, or `check_outputs`."""
    output_format = format_for(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    text = render(output_format, results)
    write_atomic(path, text.encode("utf-8-sig" if output_format == "csv" and not text.isascii() else "utf-8"))
