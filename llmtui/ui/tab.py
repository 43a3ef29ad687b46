"""What the four tabs have in common."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar, TypeVar

from textual.app import App
from textual.containers import Vertical
from textual.screen import Screen

from llmtui.ui.jobs import errors_shown
from llmtui.ui.workspace import Workspace

Answer = TypeVar("Answer")

TABS = {"cases": "Cases", "run": "Run", "counters": "Counters", "rag": "RAG"}


class Tab(Vertical):
    ABOUT: ClassVar[str]
    """The first lines of the tab's help."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(id=name)
        self.workspace = workspace

    def enter(self) -> None:
        """The tab has come to the front."""
        self.query("RowTable").first().focus()

    def leave(self) -> None:
        """Another tab has come to the front."""

    def ask(self, dialog: Screen[Answer | None], then: Callable[[Answer], object]) -> None:
        ask(self.app, dialog, then)


def ask(app: App[Any], dialog: Screen[Answer | None], then: Callable[[Answer], object]) -> None:
    """Show a dialog, and go on with its answer unless it was cancelled."""

    def answered(answer: Answer | None) -> None:
        if answer is not None:
            with errors_shown(app):
                then(answer)

    app.push_screen(dialog, answered)


def tab_class(name: str) -> type[Tab]:
    """Imported on first use, so that start-up pays for one tab alone."""
    found: type[Tab] = getattr(import_module(f"llmtui.ui.{name}.tab"), f"{name.title()}Tab")
    return found
