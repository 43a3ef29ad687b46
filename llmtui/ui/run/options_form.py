"""The form in which the hook, the model and the options of a run are chosen."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from textual import events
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
from llmtui.ui.run.options_fields import FIELDS, is_choice, parsed, quoted, spelled
from llmtui.ui.run.status import hook_name
from llmtui.ui.unsaved import Piece
from llmtui.ui.widgets.content import toned, with_keys
from llmtui.ui.widgets.dialogs import Dialog
from llmtui.ui.widgets.form import field, text_field
from llmtui.ui.workspace import Workspace

_OWN_HOOK = "A hook of my own, typed below"
_HINT = "`^r` run  `^s` save to llmtui.toml  `^o` {} options  `Esc` cancel"


class OptionsForm(Dialog[RunOptions]):
    AUTO_FOCUS = "#pick"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "submit", "Run"),
        Binding("ctrl+s", "save", "Save"),
        Binding("ctrl+o", "more", "More"),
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
        with self.frame("Run options", _HINT.format("more"), "form"):
            with Container(classes="fields"):
                chosen = Select(self._offers(), prompt=self._what_is_tested(), id="pick", compact=True)
                yield field("Test", chosen, "whole")
                for name, (caption, hint, classes) in FIELDS.items():
                    yield field(
                        caption,
                        self._select(name, hint) if is_choice(name) else self._input(name, hint),
                        classes,
                    )
            yield self._complaint

    def on_mount(self) -> None:
        for box in self.query(Input):
            name = str(box.id)
            self._at_first[name] = box.value
            box.value = self._piece.about.get("typed", {}).get(name, box.value)
            if box.value != self._at_first[name]:
                with suppress(InputError):  # the marker stays, and names the variable that is missing
                    box.value = self._workspace.store.masker.unmask(box.value)
        self._show_those_with_values()

    def _show_those_with_values(self) -> None:
        """No option has an effect unseen. The top field stands for `installed` if that is alone."""
        has_rival = self.query_one("#hook", Input).value or self.query_one("#settings", Input).value
        for box in (*self.query(Input), *self.query(Select)):
            value = box.value if isinstance(box, Input) else box.selection
            if value and box.parent and (box.id != "installed" or has_rival):
                box.parent.remove_class("more")

    def action_more(self) -> None:
        self.toggle_class("-more")
        self._show_those_with_values()
        hint = _HINT.format("fewer" if self.has_class("-more") else "more")
        self.query_one(".dialog").border_subtitle = with_keys(hint)

    def on_key(self, event: events.Key) -> None:
        """Takes what is typed at the top field for a hook's command."""
        if self.focused is self.query_one("#pick") and event.is_printable and event.key != "space":
            event.stop()
            self._choose("hook", "")
            self.query_one("#hook", Input).insert_text_at_cursor(event.character or "")

    def on_input_changed(self, event: Input.Changed) -> None:
        # In the short form a typed hook takes the place of the settings. In the long one, both are run.
        is_new_hook = event.input.id == "hook" and event.value and not self._at_first["hook"]
        if is_new_hook and not self.has_class("-more"):
            self._test_settings("", installed=False)
        mask, boxes = self._workspace.store.masker.redact, self.query(Input)
        typed = {str(box.id): mask(box.value) for box in boxes if box.value != self._at_first[str(box.id)]}
        self._workspace.unsaved.keep_typed(self._piece, typed)

    def dismiss(self, result: RunOptions | None = None) -> AwaitComplete:
        if self.is_in_front:
            self._piece.drop()
        return super().dismiss(result)

    def _what_is_tested(self) -> str:
        return f"{hook_name(self._workspace)}, as now"

    def _offers(self) -> list[tuple[Content, tuple[str, str]]]:
        files = settings_files_in(places_for(self._workspace.project, self._workspace.folders.cache))
        offers = {_OWN_HOOK: ("hook", "")}
        offers |= {f"{name} (llmtui.toml)": ("hook", name) for name in self._options.named_hooks}
        offers[f"{BUILTIN_HOOK} (built in)"] = ("hook", BUILTIN_HOOK)
        offers["All settings that Claude Code loads here"] = ("installed", "")
        offers |= {f"Only {name}": ("settings", quoted(name)) for name in map(self._workspace.name_of, files)}
        return [(Content(one_line(caption)), value) for caption, value in offers.items()]

    def _input(self, name: str, placeholder: str) -> Input:
        return text_field(name, one_line(spelled(name, self._workspace), 10_000), placeholder)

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
            self._choose(*event.value)

    def _choose(self, kind: str, value: str) -> None:
        hook = self.query_one("#hook", Input)
        hook.value, hook.select_on_focus = one_line(value, 10_000) if kind == "hook" else "", False
        self._test_settings(value if kind == "settings" else "", installed=kind == "installed")
        if kind != "hook":  # what one hook's silence means must not turn the agent's prompts into SAFE
            self.query_one("#silence", Select).clear()
        self._show_those_with_values()
        self.set_focus(hook if kind == "hook" else self.query_one("#note"))

    def _test_settings(self, files: str, *, installed: bool) -> None:
        self.query_one("#settings", Input).value = one_line(files, 10_000)
        self.query_one("#installed", Select).value = installed or Select.NULL
        if not (files or installed):
            self.query_one("#pick", Select).prompt = _OWN_HOOK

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
            self._complain(error)

    def action_save(self) -> None:
        try:
            self.app.notify(self._workspace.save_options(replace(self._options, **self._values())), timeout=8)
        except InputError as error:
            self._complain(error)
        else:
            self.dismiss(None)

    def _complain(self, error: InputError) -> None:
        self._complaint.update(toned(str(error)))
        self.call_after_refresh(self._complaint.scroll_visible, animate=False)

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
        try:
            return parsed(name, text, self._workspace.project)
        except InputError:
            self._show_those_with_values()
            self.query_one(f"#{name}").focus()
            raise
