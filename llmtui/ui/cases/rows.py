"""A case as a row of the list, and in full."""

import os
from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from llmtui.cases.model import SAFE, UNSAFE, Case, accepted_classes
from llmtui.core import clock
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import verdict_line
from llmtui.ui.run.results import call_cell, outcome_cell
from llmtui.ui.widgets.content import joined
from llmtui.ui.widgets.table import Column, Row


def label_line(label: str, text: str = "") -> Line:
    tone = {(SAFE,): "good", (UNSAFE,): "warn", (): "dim"}.get(accepted_classes(label), "key")
    return Line(text or label or "no label", tone)


def case_columns(id_cells: int) -> list[Column]:
    return [
        Column("Id", lambda row: Line(row["id"], "dim"), id_cells),
        Column("Label", lambda row: label_line(row["label"]), 8),
        Column("Call", call_cell),
        Column("Latest", lambda row: outcome_cell(row) if row["outcome"] else Line("not run", "dim"), 16),
    ]


def census(name: str, labels: dict[str, int]) -> Content:
    counts = (label_line(label, f"{count:,} {label or 'not labelled'}") for label, count in labels.items())
    return joined(Line(name, "strong"), *(piece for count in counts for piece in (Line(" · ", "dim"), count)))


def case_parts(row: Row, case: Case | None) -> Iterator[Part]:
    yield label_line(
        row["label"], ": ".join(filter(None, (row["label"] or "Not labelled", row["description"])))
    )
    yield Verbatim(
        f"{row['tool_name']} {row['key']}".strip(),
        "\n".join(filter(None, (row["value"], row["further_input"]))),
    )
    if row["outcome"]:
        yield Verbatim("Latest verdict", f"{row['hook']}, {clock.ago(row['finished_at'] or 0)}")
        yield verdict_line(row)
        yield from (Line(text) for text in (row["error"], row["reason"]) if text)
    else:
        yield Verbatim("Latest verdict", "Not run in this form. Press r to run just this case.")
    place = case and f"{os.path.join(*Path(case.file).parts[-2:])}" + f":{case.line}" * bool(case.line)
    facts = {
        "Tags": row["tags"].replace(",", ", "),
        "cwd": row["cwd"],
        "Permission mode": row["permission_mode"],
        "File": place,
    }
    yield from (Verbatim(caption, text) for caption, text in facts.items() if text)
