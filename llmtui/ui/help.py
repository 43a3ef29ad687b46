"""The help screen, made from the bindings."""

from collections.abc import Iterable, Iterator

from textual.binding import BindingType
from textual.content import Content

from llmtui.ui.keys import explained, key_names
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import key_line
from llmtui.ui.widgets.dialogs import Reader
from llmtui.ui.widgets.table import RowTable


class Help(Reader):
    def __init__(self, tab: type[Tab], title: str, app_bindings: Iterable[BindingType]) -> None:
        lines = [
            Content(tab.ABOUT),
            *_section(f"{title} tab", tab.BINDINGS),
            *_section("Everywhere", app_bindings),
            key_line("Ctrl+P", "Search all actions"),
            *_section("In lists", RowTable.BINDINGS),
        ]
        super().__init__("Help", Content("\n").join(lines))


def _section(title: str, bindings: Iterable[BindingType]) -> Iterator[Content]:
    yield Content.styled(f"\n{title}", "bold")
    yield from (key_line(key_names(binding), binding.tooltip) for binding in explained(bindings))
