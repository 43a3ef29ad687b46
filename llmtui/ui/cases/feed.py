"""Works out, off the app's thread, what the Cases tab shows."""

from typing import NamedTuple

import polars as pl

from llmtui.runs.analysis.latest_answers import LatestAnswers
from llmtui.ui.cases.filter import SORTS, CaseFilter
from llmtui.ui.search import longest_id, matching
from llmtui.ui.workspace import Workspace

_SEARCHED = ("id", "tool_name", "value", "further_input", "label", "description", "tags", "outcome")


class CasesView(NamedTuple):
    row_filter: CaseFilter
    rows: pl.DataFrame
    total: int
    labels: dict[str, int]
    """How many cases have each label, most frequent first."""
    longest_id: int


class CasesFeed:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._answers = LatestAnswers(workspace.archive)
        self._rows: pl.DataFrame | None = None
        self._row_filter: CaseFilter | None = None

    def next_view(self, row_filter: CaseFilter) -> CasesView | None:
        """Returns the view to show, or None if nothing has changed since the last one."""
        if (cases := self._workspace.cases_frame()) is None:
            return None
        judged = self._answers.judged(cases, self._workspace.shown_run)
        if judged is not None:
            self._rows = judged
        elif row_filter == self._row_filter:
            return None
        assert self._rows is not None
        self._row_filter = row_filter
        rows = matching(
            self._rows.filter(label="") if row_filter.unlabelled_only else self._rows,
            _SEARCHED,
            row_filter,
        )
        if row_filter.sort:
            # "Latest" sorts the worst verdict first, while the other columns sort from A to Z.
            descending = row_filter.reverse != (row_filter.sort == "Latest")
            rows = rows.sort(
                SORTS[row_filter.sort], descending=descending, nulls_last=True, maintain_order=True
            )
        labels = dict(
            cases.group_by("label").len().sort("len", "label", descending=[True, False]).iter_rows()
        )
        return CasesView(row_filter, rows, cases.height, labels, longest_id(cases))
