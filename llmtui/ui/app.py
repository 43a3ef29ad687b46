"""The app, which holds the top bar, the four tabs and the keys that work everywhere."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.dom import DOMNode
from textual.errors import NoWidget
from textual.filter import NoColor
from textual.notifications import SeverityLevel
from textual.widgets import Footer

from llmtui.core.exit_codes import INTERRUPTED
from llmtui.core.signals import termination_signals
from llmtui.core.text import printable
from llmtui.ui.gate_watch import GateReport
from llmtui.ui.jobs import Poller, errors_shown, in_background
from llmtui.ui.keyboard import Keyboard
from llmtui.ui.keys import key
from llmtui.ui.saving import Saving
from llmtui.ui.tab import TABS, Tab, tab_class
from llmtui.ui.terminal import TerminalDriver
from llmtui.ui.theme import DARK, LIGHT, remember_theme, remembered_theme, terminal_colours
from llmtui.ui.widgets.top_bar import TopBar
from llmtui.ui.workspace import Workspace

MAX_TOAST_CHARACTERS = 700
MAX_TOASTS = 2
_STYLES = ["app.tcss", "run/run.tcss", "counters/counters.tcss", "rag/rag.tcss"]


class Workbench(App[None]):
    TITLE = "llmtui"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            key(str(n), f"show('{name}')", f"Go to the {title} tab")
            for n, (name, title) in enumerate(TABS.items(), 1)
        ),
        key("left_square_bracket", "turn(-1)", "Go to the previous tab"),
        key("right_square_bracket", "turn(1)", "Go to the next tab"),
        key("ctrl+s", "save", "Save the cases"),
        key("z,ctrl+z", "undo", "Undo the last change to the cases"),
        key("Z,ctrl+y", "redo", "Redo it"),
        key("U", "recover", "Restore or discard work that was left unsaved"),
        key("ctrl+t", "toggle_theme", "Switch between the light and the dark theme"),
        key("question_mark,f1", "help", "Show the keys", footer="Help"),
        key("q,ctrl+c", "quit", "Quit"),
        # Textual's own binding would also quit from inside a form, and lose what was typed there.
        Binding("ctrl+q", "quit", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        no_colour = bool(os.environ.get("NO_COLOR"))
        super().__init__(TerminalDriver, css_path=[*_STYLES, *(["no_colour.tcss"] if no_colour else [])])
        # Textual would send shades of grey, and would do so for an empty NO_COLOR too.
        self.no_color = no_colour
        self._filters[1:] = [NoColor()] if no_colour else []
        self.workspace = workspace
        self.saving = Saving(self, workspace)
        self.tabs: dict[str, Tab] = {"run": tab_class("run")(workspace, "run")}
        self.tab = self.tabs["run"]
        self.keyboard = Keyboard(self, lambda: self.workspace.loading or self.tab.is_behind)
        self._named_as_damaged: set[Path] = set()
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.ansi_theme_dark, self.ansi_theme_light = terminal_colours(DARK), terminal_colours(LIGHT)
        name = remembered_theme(workspace.folders)
        self.theme = name if name in self.available_themes else DARK.name
        self.animation_level = "none"

    def compose(self) -> ComposeResult:
        self.top_bar = TopBar(self.workspace.gate.switch.state())
        self.body = Container(self.tab, id="body")
        yield from (self.top_bar, self.body, Footer())

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(
            self, lambda theme: remember_theme(self.workspace.folders, theme.name)
        )
        self.workspace.subscribe(lambda: self.top_bar.show_unsaved(self.saving.unsaved))
        if not self.is_headless:
            for number in termination_signals():
                asyncio.get_running_loop().add_signal_handler(number, lambda: self.run_worker(self._end()))
        self.run_worker(self.keyboard.deliver())
        self.tab.enter()
        self.call_after_refresh(in_background, self, self.workspace.load, self._on_loaded)

    async def _end(self) -> None:
        await self.keyboard.finish_typing()
        self.exit(return_code=INTERRUPTED)

    async def on_event(self, event: events.Event) -> None:
        if not (self.keyboard.holds_back(event) or self._points_at_removed_widget(event)):
            await super().on_event(event)

    def _points_at_removed_widget(self, event: events.Event) -> bool:
        """A toast or a footer key is still drawn just after its removal. Selecting it would crash Textual."""
        if isinstance(event, events.MouseDown | events.MouseMove) and not event.is_forwarded:
            with suppress(NoWidget):
                return not self.get_widget_at(event.x, event.y)[0].is_attached
        return False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Disables the palette while a dialog is open, since its actions belong to the tab behind."""
        return action != "command_palette" or len(self.screen_stack) == 1

    def _on_loaded(self, _: None) -> None:
        self.workspace.changed()
        self.saving.follow_disk()
        self.saving.keep_unsaved()
        if self.workspace.unsaved.left_behind():
            self.action_recover()
        for path in self.workspace.reports[:1]:
            from llmtui.ui.opening import open_report

            open_report(self, path.absolute())
        self.workspace.gate.poller = Poller(self, self.workspace.gate.poll, self._on_gate_report, 0.5)
        self.set_interval(1, self._name_damaged_files)

    def _on_gate_report(self, report: GateReport) -> None:
        self.top_bar.show_gate(report.state, report.violations)
        self.workspace.gate.publish(report)

    def _name_damaged_files(self) -> None:
        for path, cause in self.workspace.store.damaged.copy().items():
            if path not in self._named_as_damaged:
                self._named_as_damaged.add(path)
                self.notify(f"{path}: {cause}", title="A file in the store is damaged", severity="warning")

    async def action_show(self, name: str) -> None:
        if name not in self.tabs:
            self.tabs[name] = tab_class(name)(self.workspace, name)
        with self.batch_update():
            self.set_focus(None)
            self.tab.display = False
            self.tab.leave()
            self.tab = self.tabs[name]
            if not self.tab.is_mounted:
                await self.body.mount(self.tab)
            self.tab.display = True
            self.top_bar.show_tab(name)
            self.tab.enter()

    async def action_turn(self, step: int) -> None:
        names = list(TABS)
        await self.action_show(names[(names.index(str(self.tab.id)) + step) % len(names)])

    def action_save(self) -> None:
        self.saving.save()

    def action_undo(self) -> None:
        self.saving.undo()

    def action_redo(self) -> None:
        self.saving.redo()

    def action_recover(self) -> None:
        from llmtui.ui.recovery import Recovery

        if not Recovery(self).offer():
            self.notify("No work was left unsaved in this project.")

    def action_command_palette(self) -> None:
        from llmtui.ui.palette import show_actions

        show_actions(self, self.tab)

    def action_toggle_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        from llmtui.ui.help import Help

        self.push_screen(Help(type(self.tab), TABS[str(self.tab.id)], self.BINDINGS))

    async def action_quit(self) -> None:
        self.saving.before_leaving(self.exit)

    def on_unmount(self) -> None:
        # Stop the work before asyncio waits for its threads, since one of them may be waiting for a hook.
        self.workspace.stop_work()

    async def run_action(
        self,
        action: Any,
        default_namespace: DOMNode | None = None,
        namespaces: Any = None,
    ) -> bool:
        with errors_shown(self):
            return await super().run_action(action, default_namespace, namespaces)
        return True

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Shows a toast. The message is never read as markup, since it may quote outside text."""
        # Too many toasts would hide the screen, so some are removed, mere confirmations first.
        shown = sorted(self._notifications, key=lambda toast: toast.severity != "information")
        for toast in shown[: max(0, len(shown) + 1 - MAX_TOASTS)]:
            self._unnotify(toast, refresh=False)
        if len(message) > MAX_TOAST_CHARACTERS:
            message = f"{message[:MAX_TOAST_CHARACTERS]}…"
        super().notify(printable(message), title=title, severity=severity, timeout=timeout, markup=False)

    def _handle_exception(self, error: Exception) -> None:
        # Textual's own report prints local variables, which can hold keys and prompts.
        from traceback import format_exception

        from rich.text import Text

        self._return_code = 1
        if self._exception is None:
            self._exception = error
            self._exception_event.set()
        report = "".join(format_exception(getattr(error, "error", error)))
        self.panic(Text(printable(self.workspace.store.masker.redact(report))))
