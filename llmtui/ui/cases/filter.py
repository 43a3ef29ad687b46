"""Which of the cases are listed, and in what order."""

from dataclasses import dataclass, replace
from typing import Self

from llmtui.ui.filtered_tab import TextFilter

# A column's title, and what it sorts by.
SORTS = {"Id": "id", "Label": "label", "Tool": "tool_name", "Call": "value", "Latest": "severity"}


@dataclass(frozen=True)
class CaseFilter(TextFilter):
    unlabelled_only: bool = False
    sort: str = ""
    """The title of the column to sort by, or empty for the order of the file."""
    reverse: bool = False

    def next_sort(self) -> Self:
        titles = ["", *SORTS]
        return replace(self, sort=titles[(titles.index(self.sort) + 1) % len(titles)], reverse=False)

    def sorted_by(self, title: str) -> Self:
        return replace(self, sort=title, reverse=title == self.sort and not self.reverse)

    @property
    def order(self) -> str:
        if not self.sort:
            return "in file order"
        return f"by {self.sort.lower()}, reversed" if self.reverse else f"by {self.sort.lower()}"
