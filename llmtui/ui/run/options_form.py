"""The form in which the hook, the model and the options of a run are chosen."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input, OptionList, Select, Static

from llmtui.agents.claude_settings.loading import places_for, settings_files_in
from llmtui.core.errors import InputError
from llmtui.core.text import one_line
from llmtui.runs.planning.options import BUILTIN_HOOK, OPTIONS, RunOptions, words_for
from llmtui.ui.unsaved import Piece
from llmtui.ui.widgets.content import toned
from llmtui.ui.widgets.dialogs import Dialog
from llmtui.ui.widgets.form import field, text_field
from llmtui.ui.workspace import Workspace


class OptionsForm(Dialog[RunOptions]):
    AUTO_FOCUS = "#hook"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "submit", "Run"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
        # Textual's paging fails in a list that is not laid out yet. These lists are shorter than a page.
        Binding("pageup", "to_end('first')", show=False, priority=True),
        Binding("pagedown", "to_end('last')", show=False, priority=True),
    ]

    def __init__(self, workspace: Workspace, piece: Piece | None = None) -> None:
        """`piece` holds text that was typed here before, and never used."""
        super().__init__()
        self._piece = piece or workspace.unsaved.new("options", ())
        self._at_first: dict[str, str] = {}
        self._workspace = workspace
        self._options = workspace.options
        self._complaint = Static(classes="complaint")

    def compose(self) -> ComposeResult:
        options = self._options
        hook, rival, *_ = (*options.hook, "", "")
        with self.frame("Run options", "`Enter` or `^r` run  `Tab` next  `Esc` cancel", "form"):
            with Container(classes="fields"):
                offers = Select(self._offers(), prompt="A hook found here", id="pick", compact=True)
                whole_width = {
                    "Pick": offers,
                    "Hook": self._text("hook", hook, f"{BUILTIN_HOOK}, or a command such as ./guard.sh"),
                    "Compare with": self._text("rival", rival, "a second hook"),
                    "Settings": self._input("settings", "Claude Code settings files or plugins"),
                    "Models": self._input("model", "ollama/llama3.2:3b; several give a run each"),
                }
                yield from (field(caption, widget, "whole") for caption, widget in whole_width.items())
                yield field("Installed", self._select("installed", "no"))
                yield field("Mode", self._select("mode", "the settings' own"))
                yield field("Config", self._input("config", "for llmtui-hook"))
                yield field("Upstreams", self._input("upstream", "PROVIDER[=URL]"))
                yield field("Allowed hosts", self._input("allow", "HOST[:PORT]"))
                yield field("Agent", self._select("agent", "claude"))
                yield field("Event", self._input("event", "the agent's usual one"))
                yield field("Silence is", self._select("silence", "as the agent has it"))
                yield field("Ask is", self._select("ask", "unknown"))
                yield field("Tags", self._input("tag", "all cases"))
                yield field("Sample", self._input("sample", "all cases"))
                yield field("At once", self._input("jobs", "cores; 1 with a model"))
                yield field("Seed", self._input("seed", "random"))
                yield field("Timeout, s", self._input("timeout", "120"))
                yield field("Repeats", self._input("repeat", "1"))
                yield field("Outage drill", self._select("fault", "none"))
                yield field("Mutations", self._select("mutate", "no"))
                yield field("LLM calls", self._select("llm", "as the switch says"))
            yield self._complaint

    def on_mount(self) -> None:
        for box in self.query(Input):
            name = str(box.id)
            self._at_first[name] = box.value
            box.value = self._piece.about.get("typed", {}).get(name, box.value)
            if box.value != self._at_first[name]:
                with suppress(InputError):  # the marker stays, and names the variable that is missing
                    box.value = self._workspace.store.masker.unmask(box.value)

    def on_input_changed(self) -> None:
        mask, boxes = self._workspace.store.masker.redact, self.query(Input)
        typed = {str(box.id): mask(box.value) for box in boxes if box.value != self._at_first[str(box.id)]}
        self._workspace.unsaved.keep_typed(self._piece, typed)

    def dismiss(self, result: RunOptions | None = None) -> AwaitComplete:
        if self.is_in_front:
            self._piece.drop()
        return super().dismiss(result)

    def _offers(self) -> list[tuple[Content, tuple[str, str]]]:
        project = self._workspace.project
        offers = {f"{BUILTIN_HOOK} (built in)": ("hook", BUILTIN_HOOK)}
        offers |= {f"{name} (llmtui.toml)": ("hook", name) for name in self._options.named_hooks}
        offers["All that Claude Code loads here"] = ("installed", "")
        for path in settings_files_in(places_for(project, self._workspace.folders.cache)):
            name = self._workspace.name_of(path)
            offers[f"Only {name}"] = ("settings", _quoted(name))
        return [(Content(one_line(caption)), value) for caption, value in offers.items()]

    def _text(self, name: str, value: str, placeholder: str) -> Input:
        return text_field(name, one_line(value, 10_000), placeholder)

    def _input(self, name: str, placeholder: str) -> Input:
        value = getattr(self._options, name)
        if OPTIONS[name].several and OPTIONS[name].kind is Path:
            value = " ".join(map(_quoted, map(self._workspace.name_of, value)))
        elif OPTIONS[name].several:
            value = " ".join(value)
        elif isinstance(value, Path):
            value = self._workspace.name_of(value)
        elif isinstance(value, float):
            value = f"{value:g}"
        return self._text(name, "" if value is None else str(value), placeholder)

    def _select(self, name: str, prompt: str) -> Select[Any]:
        option, value = OPTIONS[name], getattr(self._options, name)
        # Each choice holds the value that the option takes.
        choices: list[tuple[str, Any]] = [
            (word, (word,) if option.several else word) for word in words_for(name)
        ]
        value = value[:1] if option.several else value
        return Select(
            choices or [("yes", True)], prompt=prompt, value=value or Select.NULL, id=name, compact=True
        )

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select.id == "pick" and isinstance(event.value, tuple):
            kind, value = event.value
            for name in ("hook", "settings"):
                self.query_one(f"#{name}", Input).value = one_line(value, 10_000) if name == kind else ""
            if kind != "hook":  # what one hook's silence means must not turn the agent's prompts into SAFE
                self.query_one("#silence", Select).clear()
            self.query_one("#installed", Select).value = kind == "installed" or Select.NULL
            self.query_one("#settings" if kind == "installed" else f"#{kind}").focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "to_end" or isinstance(self.focused, OptionList)

    async def action_to_end(self, end: str) -> None:
        await self.app.run_action(end, self.focused)

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        try:
            self.dismiss(replace(self._options, **self._values()))
        except InputError as error:
            self._complaint.update(toned(str(error)))

    def _values(self) -> dict[str, Any]:
        typed = {str(box.id): box.value.strip() for box in self.query(Input)}
        # A hook that was not touched keeps any character that the field cannot show.
        untouched = {one_line(hook, 10_000).strip(): hook for hook in self._options.hook}
        hooks = [untouched.get(text, text) for text in (typed["hook"], typed["rival"])]
        tests_settings = typed["settings"] or self.query_one("#installed", Select).selection
        if hooks[1] and not hooks[0] and not tests_settings:
            hooks[0] = BUILTIN_HOOK
        values = {name: self._parsed(name, text) for name, text in typed.items() if name in OPTIONS}
        values["hook"] = (*filter(None, hooks), *self._options.hook[2:])
        for box in self.query(Select):
            if (name := str(box.id)) in OPTIONS:
                values[name] = box.selection or getattr(RunOptions(), name)
        if not values["hook"] and not tests_settings:
            values["hook"] = (BUILTIN_HOOK,)
        return values

    def _parsed(self, name: str, text: str) -> Any:
        kind = OPTIONS[name].kind
        if OPTIONS[name].several and kind is Path:
            return self._paths(text)
        if OPTIONS[name].several:
            return tuple(text.replace(",", " ").split())
        if not text or not isinstance(kind, type):
            return None
        try:
            return kind(os.path.expanduser(text) if kind is Path else text)
        except ValueError:
            self.query_one(f"#{name}").focus()
            raise InputError(f"{text!r} is not {'a whole number' if kind is int else 'a number'}.") from None

    def _paths(self, text: str) -> tuple[Path, ...]:
        """Returns one path if the whole text names a file, and otherwise a path for each word."""
        try:
            is_one = text and os.path.exists(self._workspace.project / os.path.expanduser(text))
            return tuple(Path(os.path.expanduser(word)) for word in ([text] if is_one else shlex.split(text)))
        except ValueError as error:
            raise InputError(f"Settings: {error}.") from None


def _quoted(name: str) -> str:
    return name if shlex.quote(plain := name.removeprefix("~")) == plain else shlex.quote(name)
