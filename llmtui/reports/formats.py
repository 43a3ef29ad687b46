"""The report formats by name and by file extension. Each is imported only when it is asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.files import check_replaceable, is_stream, write_atomic

if TYPE_CHECKING:
    from llmtui.reports.comparison import Compared
    from llmtui.runs.result import RunResult


class Format(NamedTuple):
    extension: str
    renderer: str
    """`module:function` in this package. The function returns the report as text."""
    opening: str
    """A pattern for the start of such a report, from any version of llmtui. Only these are replaced."""


_TITLE_AND_RUN = r".*\n+Run \w+ · \d{4}-\d\d-\d\d [\d:]+ UTC"
_HTML_PAGE = r'<!doctype html>\s*<html lang="en" data-llmtui="{}">'
_COMPARISON_TITLE = r"Comparison of run \w+ with run \w+\n"

FORMATS = {
    "text": Format(".txt", "run_parts:text_report", _TITLE_AND_RUN),
    "json": Format(".json", "json_report:as_json", r'\{\s*"schema_version": ?\d+,\s*"runs": ?\[\s*\{\s*"id"'),
    "md": Format(".md", "pull_request:markdown_report", f"# {_TITLE_AND_RUN}"),
    "html": Format(".html", "html.pages:run_page", _HTML_PAGE.format("report")),
    # With a column of labels, a report has become the user's case file.
    "csv": Format(".csv", "csv_report:as_csv", r"(?i)(?!.*expected.?class)id,tool_name,.*,run_status,"),
    "junit": Format(".xml", "junit:as_junit", r'<\?xml .*\s*<testsuites name="llmtui" '),
}
EXTENSIONS = {name: each.extension for name, each in FORMATS.items()}
# These renderers take a `comparison.Compared`.
COMPARISON_FORMATS = {
    "text": Format(".txt", "comparison:text_comparison", _COMPARISON_TITLE),
    "json": Format(".json", "comparison_data:as_json", r'\{\s*"schema_version": ?\d+,\s*"before": ?\{'),
    "md": Format(".md", "pull_request:markdown_comparison", f"# {_COMPARISON_TITLE}"),
    "html": Format(".html", "html.pages:comparison_page", _HTML_PAGE.format("comparison")),
}


def formats_for(subject: Sequence[RunResult] | Compared) -> Mapping[str, Format]:
    return FORMATS if isinstance(subject, Sequence) else COMPARISON_FORMATS


def render(output_format: str, subject: Sequence[RunResult] | Compared) -> str:
    """Returns a report of some runs, or of a comparison."""
    formats = formats_for(subject)
    if output_format not in formats:
        raise InputError(f"Unknown report format {output_format!r}. Use one of: {', '.join(formats)}.")
    module, function = formats[output_format].renderer.split(":")
    report: str = getattr(import_module(f"llmtui.reports.{module}"), function)(subject)
    return report


def format_for(path: Path, formats: Mapping[str, Format] = FORMATS) -> str:
    """Returns the format for a file's extension. Raises an InputError if a report cannot go there."""
    by_extension = {each.extension: name for name, each in formats.items()}
    if path.suffix.lower() not in by_extension:
        raise InputError(f"{path}: a report's name must end in one of {', '.join(by_extension)}")
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    if path.is_dir() or not (is_stream(path) or (folder.is_dir() and os.access(folder, os.W_OK))):
        raise InputError(f"{path}: a report cannot be written there")
    return by_extension[path.suffix.lower()]


def check_outputs(
    outputs: Iterable[Path], inputs: Iterable[object] = (), formats: Mapping[str, Format] = FORMATS
) -> None:
    """Raises an InputError unless each report can be written, replacing at most an earlier one.

    No file that one of `inputs` names is replaced. Those that name no file are ignored.
    """
    read = [value for value in inputs if isinstance(value, str | Path) and os.path.isfile(value)]
    for path in outputs:
        name = format_for(path, formats)
        if path.is_file() and any(map(path.samefile, read)):
            raise InputError(f"{path} is an input of this command. Give the report another name.")
        kind = "report" if formats is FORMATS else "comparison"
        check_replaceable(path, f"{'an' if name == 'html' else 'a'} {name} {kind}", formats[name].opening)


def export(path: Path, subject: Sequence[RunResult] | Compared) -> None:
    """Write a report over whatever is there. The caller has asked the user, or `check_outputs`."""
    output_format = format_for(path, formats_for(subject))
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    text = render(output_format, subject)
    write_atomic(path, text.encode("utf-8-sig" if output_format == "csv" and not text.isascii() else "utf-8"))
