"""The command palette: each action of the shown tab and of the app, on one line with its key."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from llmtui.ui.keys import explained, key_names
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import key_line


class Actions(Provider):
    async def discover(self) -> Hits:
        for keys, meaning, perform in self._actions():
            yield DiscoveryHit(key_line(keys, meaning), perform, text=meaning)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for keys, meaning, perform in self._actions():
            if score := matcher.match(meaning):
                yield Hit(score, key_line(keys, matcher.highlight(meaning)), perform, text=meaning)

    def _actions(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        shown = (tab for tab in self.screen.query(Tab) if tab.display)
        for owner in (*shown, self.app):
            for binding in explained(owner.BINDINGS):
                yield key_names(binding), binding.tooltip, partial(self.app.run_action, binding.action, owner)
        yield "", "Choose another theme, from all of Textual's", self.app.action_change_theme
