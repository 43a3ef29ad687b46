"""What the four tabs have in common."""

from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, cast

from textual.containers import Vertical

from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.app import Workbench

TABS = {"cases": "Cases", "run": "Run", "counters": "Counters", "rag": "RAG"}


class Tab(Vertical):
    ABOUT: ClassVar[str]
    """The first lines of the tab's help."""

    table: RowTable

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(id=name)
        self.workspace = workspace

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    @property
    def is_behind(self) -> bool:
        """True if the screen does not yet show what the last key asked for."""
        return False

    def enter(self) -> None:
        """Called when this tab comes to the front."""
        self.screen.set_focus(self.table)

    def leave(self) -> None:
        """Called when another tab comes to the front."""

    async def on_row_table_chosen(self) -> None:
        await self.app.run_action("open_row", self)


def tab_class(name: str) -> type[Tab]:
    """Returns a tab's class. It is imported on first use, so that start-up loads only one tab."""
    found: type[Tab] = getattr(import_module(f"llmtui.ui.{name}.tab"), f"{name.title()}Tab")
    return found
