"""What the `rag` commands print for people."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from llmtui.core.clock import ago
from llmtui.core.text import one_line, plural
from llmtui.rag import BuildReport, Item, RagResult, Route
from llmtui.rag.history import Served
from llmtui.rag.navigation.items import in_tree_order
from llmtui.rag.route import short

_MOST_FILES = 20
_LONGEST_PATH = 1_000


def status_lines(root: Path, routes: list[Route]) -> Iterator[str]:
    yield f"Repository: {_path(str(root))}"
    for route in routes:
        yield ""
        yield f"{route.index} index: {route.freshness_state}"
        yield f"  {route.reason}"
        if route.indexed_at is not None:
            commit = f"{short(route.indexed_commit)}, " if route.indexed_commit else ""
            yield f"  Indexed  {commit}{ago(route.indexed_at)}"
        yield f"  HEAD     {short(route.head)}"
        yield from _file_lines(route.changes)


def build_lines(report: BuildReport) -> Iterator[str]:
    yield f"Repository: {_path(report.status.repo)}"
    yield report.summary()
    yield from _file_lines(report.skipped)


def item_lines(items: list[Item]) -> Iterator[str]:
    is_tree = any(item.id for item in items)
    for item in in_tree_order(items) if is_tree else items:
        place, text = f"{_path(item.file)}:{item.line}", one_line(item.text.strip())
        if is_tree:
            doubt = {"name": " (by name only)", "external": " (external)"}.get(item.match or "", "")
            yield f"{'  ' * ((item.depth or 1) - 1)}{_path(item.symbol or '')}{doubt}  {place}: {text}"
        else:
            doubt = ", by name only" if item.match == "name" and item.kind != "text" else ""
            yield f"{place}: [{item.kind}{doubt}] {text}"


def judgement_line(result: RagResult[Item]) -> str:
    meta = result.meta
    if meta.status == "ERROR":
        return f"Error: {meta.message} ({meta.error_code})"
    origin = f"{meta.status}, {meta.freshness_state}: {plural(len(result.items), 'item')} from {meta.source}."
    return f"{origin} {meta.message or ''}".strip()


def history_lines(rows: list[dict[str, Any]], answers: Served) -> Iterator[str]:
    for row in rows:
        cells = {column: "-" if value is None else str(value) for column, value in row.items()}
        verdict = row["freshness_state"] or cells["status"]
        subject = one_line(row["query"] or row["reason"] or "", 80)
        yield "{time}  {via:6} {operation:10} {index:9} ".format_map(cells) + f"{verdict:7} {subject}"
    if answers.fresh_share is None:
        yield "No query has been answered for this repository yet."
    else:
        # The share is rounded down, so that 100% means that every answer was fresh.
        percent = answers.fresh * 100 // answers.total
        yield f"Served fresh: {answers.fresh:,} of {plural(answers.total, 'answer')} ({percent}%)."


def _file_lines(files: Mapping[str, str]) -> Iterator[str]:
    for path, word in list(files.items())[:_MOST_FILES]:
        yield f"  {word:8} {_path(path)}"
    if len(files) > _MOST_FILES:
        yield f"  and {len(files) - _MOST_FILES:,} more, which --format json lists"


def _path(path: str) -> str:
    return one_line(path, _LONGEST_PATH)
