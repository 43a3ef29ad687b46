"""What the list of the RAG tab can hold: an answer, the changed files, or the history."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.content import Content

from llmtui.core.clock import duration
from llmtui.core.text import plural
from llmtui.rag.envelope import RagResult
from llmtui.rag.history import Served, served
from llmtui.rag.navigation.items import Item, in_tree_order
from llmtui.rag.route import Route
from llmtui.reports.document import Line, Part, Verbatim, percent
from llmtui.ui.rag.feed import RagView
from llmtui.ui.rag.route_panel import CHANGE_TONES, STATES
from llmtui.ui.widgets.content import dotted, joined, stacked, toned, with_keys
from llmtui.ui.widgets.table import TIME_COLUMN, Column, Row

if TYPE_CHECKING:
    import polars as pl

_NO_QUESTION = (
    "`/` searches the code, and `@` shows where a name is used.\n"
    "`B` and `V` show its callers and callees. `b` builds the index.\n"
    "To narrow a query, add path:src path:!tests match:resolved kind:call"
)
_KIND_TONES = {"definition": "key", "call": "good"}
_PLACE_CELLS = 30


def _place(row: Row) -> Line:
    """Returns `file:line`, cut at the start if it is too long, since the end of a path says more."""
    place = f"{row['file']}:{row['line']}"
    return Line(place if len(place) <= _PLACE_CELLS else f"…{place[1 - _PLACE_CELLS :]}", "dim")


_MATCH = Column("Match", lambda row: Line(row["match"] or "", "warn" if row["match"] == "name" else "dim"), 8)

ITEM_COLUMNS = [
    Column("Kind", lambda row: Line(row["kind"], _KIND_TONES.get(row["kind"], "dim")), 10),
    Column("Where", _place, _PLACE_CELLS),
    Column("Code", lambda row: row["text"].strip()),
    _MATCH._replace(needs=96),
]
TREE_COLUMNS = [Column("Symbol", lambda row: row["branch"]), Column("Call at", _place, _PLACE_CELLS), _MATCH]
CHANGE_COLUMNS = [
    Column("Index", lambda row: Line(row["index"], "dim"), 15),
    Column("Change", lambda row: Line(row["change"], CHANGE_TONES[row["change"]]), 8),
    Column("File", lambda row: row["path"]),
]
HISTORY_COLUMNS = [
    TIME_COLUMN,
    Column("What", lambda row: f"{row['operation']} {row['query'] or ''}"),
    Column("Via", lambda row: Line(row["via"] or "", "dim"), 6),
    Column("State", lambda row: STATES.get(row["freshness_state"], Line(row["status"] or "", "dim")), 9),
    Column("Took", lambda row: Line(duration(row["duration_ms"]), "dim"), 7, right=True),
]


class ListContent(NamedTuple):
    columns: Sequence[Column]
    rows: pl.DataFrame | Sequence[Row]
    empty: Content
    title: Content = Content()
    remark: Content = Content()


def of_answer(view: RagView, *, checked: bool) -> ListContent:
    """Returns the list for an answer. `checked` is False until the disk is checked on return to the tab."""
    if (answer := view.answer) is None:
        return ListContent((), (), toned(view.refusal, "bad") if view.refusal else with_keys(_NO_QUESTION))
    items, message = list(answer.items), answer.meta.message or ""
    columns, rows = (TREE_COLUMNS, tree_rows) if view.question.is_lineage else (ITEM_COLUMNS, item_rows)
    count, first = plural(answer.total or 0, "item"), view.question.offset + 1
    if items and len(items) != answer.total:
        count = f"{first:,}-{first + len(items) - 1:,} of {answer.total:,}"
    title = dotted(badge(answer) if checked else Line("Checking…", "dim"), count)
    return ListContent(
        columns,
        rows(items),
        stacked([toned("Nothing found."), toned(message, "dim")]),
        title,
        dotted(with_keys("`<` `>` pages" if len(items) < (answer.total or 0) else ""), message),
    )


def of_changes(routes: Sequence[Route]) -> ListContent:
    rows = [
        {"key": (route.index, path), "index": route.index, "path": path, "change": change}
        for route in routes
        for path, change in route.changes.items()
    ]
    empty = with_keys("No change is known. `Esc` goes back.")
    return ListContent(CHANGE_COLUMNS, rows, empty, joined(f"Changed files · {len(rows):,}"))


def of_history(history: pl.DataFrame | None) -> ListContent:
    empty = with_keys("Nothing is recorded yet. `Esc` goes back.")
    if history is None:
        return ListContent(HISTORY_COLUMNS, (), empty, joined("History"))
    title = joined(f"History · {served_text(served(history))}")
    return ListContent(HISTORY_COLUMNS, history.with_columns(key=history["time"]), empty, title)


def item_rows(items: list[Item]) -> list[dict[str, Any]]:
    return [item._asdict() | {"key": (item.file, item.line, item.symbol)} for item in items]


def tree_rows(items: list[Item]) -> list[dict[str, Any]]:
    last_child = {item.parent: item.id for item in items}
    indents: dict[int | None, str] = {}
    rows = item_rows(in_tree_order(items))
    for row in rows:
        is_last = last_child[row["parent"]] == row["id"]
        indent = indents.get(
            row["parent"], "   " * (row["depth"] - 1)
        )  # the parent may be on an earlier page
        row["branch"] = f"{indent}{'└─' if is_last else '├─'} {row['symbol'] or '(top level)'}"
        indents[row["id"]] = indent + ("   " if is_last else "│  ")
    return rows


def badge(result: RagResult[Item]) -> Content:
    meta = result.meta
    tone = {"OK": "good", "FALLBACK": "warn"}.get(meta.status, "bad")
    return joined(Line(f"{meta.status} · {meta.source} · ", tone), STATES[meta.freshness_state]).stylize(
        "bold"
    )


def served_text(answers: Served) -> str:
    if not answers.total:
        return "no query yet"
    return f"{percent(answers.fresh_share)} of {plural(answers.total, 'answer')} served fresh"


def check_parts(row: Row) -> Iterator[Part]:
    facts = {"Reason": "reason", "Query": "query", "Answer": "status", "Index": "index"}
    facts |= {"Indexed commit": "indexed_commit", "HEAD": "head"}
    yield from (Verbatim(caption, row[column]) for caption, column in facts.items() if row[column])
