"""What the list of the RAG tab can hold: an answer, the changed files, or the history."""

from collections.abc import Iterator

from textual.content import Content

from llmtui.core.clock import duration
from llmtui.core.text import plural
from llmtui.rag.envelope import RagResult
from llmtui.rag.history import Served
from llmtui.rag.navigation.items import Item, in_tree_order
from llmtui.reports.document import Line, Part, Verbatim, percent
from llmtui.ui.rag.route_panel import CHANGE_TONES, STATES
from llmtui.ui.widgets.content import joined
from llmtui.ui.widgets.table import TIME_COLUMN, Column, Row

_KIND_TONES = {"definition": "key", "call": "good"}
_PLACE_CELLS = 30


def _place(row: Row) -> Line:
    """The end of a path says more than its start."""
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
    Column("Change", lambda row: Line(row["change"], CHANGE_TONES[row["change"]]), 8),
    Column("File", lambda row: row["key"]),
]
HISTORY_COLUMNS = [
    TIME_COLUMN,
    Column("What", lambda row: f"{row['operation']} {row['query'] or ''}"),
    Column("Via", lambda row: Line(row["via"] or "", "dim"), 6),
    Column("State", lambda row: STATES.get(row["freshness_state"], Line(row["status"] or "", "dim")), 9),
    Column("Took", lambda row: Line(duration(row["duration_ms"]), "dim"), 7, right=True),
]


def item_rows(items: list[Item]) -> list[Row]:
    return [item._asdict() | {"key": (item.file, item.line, item.symbol)} for item in items]


def tree_rows(items: list[Item]) -> list[Row]:
    last_child = {item.parent: item.id for item in items}
    indents: dict[int | None, str] = {None: ""}
    rows = item_rows(in_tree_order(items))
    for row in rows:
        is_last = last_child[row["parent"]] == row["id"]
        row["branch"] = (
            f"{indents[row['parent']]}{'└─' if is_last else '├─'} {row['symbol'] or '(top level)'}"
        )
        indents[row["id"]] = indents[row["parent"]] + ("   " if is_last else "│  ")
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
