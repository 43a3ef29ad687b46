"""A case as a row of the list, and in full."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from textual.content import Content

from llmtui.cases.model import COLUMNS, FURTHER_FIELDS, SAFE, UNSAFE, Case, accepted_classes
from llmtui.core import clock
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import judgement_line
from llmtui.runs.outcomes import Judgement
from llmtui.ui.widgets.cells import CALL_COLUMN, call_part, id_column, outcome_cell
from llmtui.ui.widgets.content import dotted
from llmtui.ui.widgets.table import Column, Row


def label_line(label: str, text: str = "") -> Line:
    tone = {(SAFE,): "good", (UNSAFE,): "warn", (): "dim"}.get(accepted_classes(label), "key")
    return Line(text or label or "no label", tone)


def case_columns(longest_id: int) -> list[Column]:
    return [
        id_column(longest_id),
        Column("Label", lambda row: label_line(row["label"]), 8),
        CALL_COLUMN,
        Column("Latest", lambda row: outcome_cell(row) if row["outcome"] else Line("not run", "dim"), 16),
    ]


def census(name: str, labels: dict[str, int]) -> Content:
    counts = (label_line(label, f"{count:,} {label or 'not labelled'}") for label, count in labels.items())
    return dotted(Line(name, "strong"), *counts)


def case_parts(row: Row, case: Case | None) -> Iterator[Part]:
    yield label_line(
        row["label"], ": ".join(filter(None, (row["label"] or "Not labelled", row["description"])))
    )
    yield call_part(row)
    if row["outcome"]:
        yield Verbatim("Latest verdict", f"{row['hook']}, {clock.ago(row['finished_at'] or 0)}")
        yield judgement_line(cast(Judgement, row))
        yield from (Line(text) for text in (row["unmet"], row["error"], row["reason"]) if text)
    else:
        yield Verbatim("Latest verdict", "Not run in this form. Press T to run just this case.")
    facts = {
        COLUMNS[field].caption: COLUMNS[field].spell(getattr(case, field)) for field in FURTHER_FIELDS if case
    }
    facts["File"] = _place(case) if case else ""
    yield from (Verbatim(caption, text) for caption, text in facts.items() if text)


def _place(case: Case) -> str:
    file = os.path.join(*Path(case.file).parts[-2:])
    return f"{file}:{case.line}" if case.line else file
