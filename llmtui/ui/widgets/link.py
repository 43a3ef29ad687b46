"""A text that runs an action when it is clicked."""

from textual.content import Content
from textual.widgets import Static


class Link(Static):
    ALLOW_SELECT = False

    def __init__(self, text: Content | str, action: str, classes: str = "") -> None:
        """`action` is run on the nearest enclosing widget that has it, or else on the app."""
        super().__init__(text, classes=classes, markup=False)
        self._action = action

    async def on_click(self) -> None:
        method = f"action_{self._action.partition('(')[0]}"
        owner = next(node for node in self.ancestors if hasattr(node, method))
        await self.app.run_action(self._action, owner)
