"""Which of the cases are listed, and in what order."""

from typing import NamedTuple

# A column's title, and what it sorts by.
SORTS = {"Id": "id", "Label": "label", "Tool": "tool_name", "Call": "value", "Latest": "severity"}


class Lens(NamedTuple):
    text: str = ""
    unlabelled_only: bool = False
    sort: str = ""
    """Empty for the order of the file."""
    reverse: bool = False

    def next_sort(self) -> "Lens":
        titles = ["", *SORTS]
        return self._replace(sort=titles[(titles.index(self.sort) + 1) % len(titles)], reverse=False)

    def sorted_by(self, title: str) -> "Lens":
        return self._replace(sort=title, reverse=title == self.sort and not self.reverse)

    @property
    def order(self) -> str:
        return f"by {self.sort.lower()}{', reversed' * self.reverse}" if self.sort else "in file order"
