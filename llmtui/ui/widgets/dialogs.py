"""Small dialogs. Esc cancels each, which gives None."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Button, Input, Static

from llmtui.ui.jobs import errors_shown
from llmtui.ui.widgets.content import joined, toned, with_keys
from llmtui.ui.widgets.detail import Detail

Chosen = TypeVar("Chosen")

_DIALOG_POLL_SECONDS = 0.1


class Dialog(ModalScreen[Chosen | None]):
    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel")]

    def ask(self, app: App[Any], then: Callable[[Chosen], object]) -> None:
        """Shows the dialog, and calls `then` with its answer unless it was cancelled."""

        def answered(answer: Chosen | None) -> None:
            if answer is not None:
                with errors_shown(app):
                    then(answer)

        app.push_screen(self, answered)

    @property
    def is_in_front(self) -> bool:
        return self.app.screen_stack[-1:] == [self]

    def dismiss(self, result: Chosen | None = None) -> AwaitComplete:
        """Closes the dialog if it is in front. A second click must not close the screen behind it."""
        return super().dismiss(result) if self.is_in_front else AwaitComplete()

    def action_cancel(self) -> None:
        self.dismiss(None)

    @staticmethod
    def frame(title: str, hint: str, classes: str = "") -> Vertical:
        box = Vertical(classes=f"dialog {classes}")
        box.border_title, box.border_subtitle = joined(title), with_keys(hint)
        return box


def after_dialogs(app: App[Any], then: Callable[[], object]) -> None:
    """Calls `then` once no dialog is open, and those that were have had their effect."""

    def when_clear() -> None:
        if len(app.screen_stack) > 1:
            app.set_timer(_DIALOG_POLL_SECONDS, when_clear)
        else:
            with errors_shown(app):
                then()

    app.call_later(when_clear)


class Choice(Dialog[str]):
    """Asks a question. Each keyword argument maps the key that picks an answer to that answer's caption."""

    AUTO_FOCUS = ""

    def __init__(self, title: str, question: str, **answers: str) -> None:
        super().__init__()
        self._heading, self._question, self._answers = title, question, answers

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "`Esc` cancel"):
            yield Static(toned(self._question))
            with Horizontal(classes="buttons"):
                for letter, caption in self._answers.items():
                    yield Button(with_keys(f"`{letter}` {caption}"), name=letter, compact=True)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.dismiss(event.key)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.name)


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, start = os.path.split(value)
        try:
            names = sorted(os.listdir(Path(folder).expanduser()))
        except (OSError, ValueError, RuntimeError):
            return None
        shown = (name for name in names if name.isprintable() and (start or not name.startswith(".")))
        return next((value + name[len(start) :] for name in shown if name.startswith(start)), None)


class Prompt(Dialog[str]):
    """Asks for a line of text, which is usually a path."""

    def __init__(self, title: str, question: str, value: str = "", *, is_path: bool = True) -> None:
        super().__init__()
        self._suggester = PathSuggester() if is_path else None
        self._heading, self._question, self._value = title, question, value

    def compose(self) -> ComposeResult:
        completing = "`→` complete  " if self._suggester else ""
        with self.frame(self._heading, f"`Enter` accept  {completing}`Esc` cancel"):
            yield Static(toned(self._question), classes="question")
            yield Input(
                self._value if self._value.isprintable() else "", suggester=self._suggester, compact=True
            )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip() or None)


def ask_where_to_write(app: App[Any], prompt: Prompt, folder: Path, write: Callable[[Path], object]) -> None:
    """Asks for a path and calls `write`. It confirms before replacing a file, which may hold the cases."""

    def named(name: str) -> None:
        path = folder / os.path.expanduser(name)
        if path.is_file():
            Choice("The file exists", f"Replace {name}?", y="Replace").ask(app, lambda _: write(path))
        else:
            write(path)

    prompt.ask(app, named)


class Reader(Dialog[None]):
    """A long text to scroll through."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,question_mark,f1", "cancel", "Close"),
        *Detail.BINDINGS,
    ]

    def __init__(self, title: str, content: Content) -> None:
        super().__init__()
        self._heading, self.text = title, Static(content)

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "`↑` `↓` scroll  `Esc` close", "large"):
            yield VerticalScroll(self.text)

    def action_scroll_down(self) -> None:
        self.query_one(VerticalScroll).scroll_down(animate=False)

    def action_scroll_up(self) -> None:
        self.query_one(VerticalScroll).scroll_up(animate=False)
