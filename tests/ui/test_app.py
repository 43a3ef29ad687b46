import re

import pytest

from llmtui.ui.keys import explained
from llmtui.ui.tab import TABS, tab_class
from tests.runs.helpers import run_json, write_cases, write_hook
from tests.ui.driver import open_app

pytestmark = pytest.mark.usefixtures("prepared")


def steady(screen):
    """A screen without what differs from run to run."""
    return re.sub(r"[0-9a-f]{8} · \w+ \d+ [\d:]+", "00000000 · Jan 01 00:00:00", screen)


async def test_the_layout_at_80_by_24(snapshot):
    async with open_app() as ui:
        await ui.run()
        await ui.sees("Payload")
        assert steady(ui.screen) == snapshot(name="run")
        for key, words in (("3", "No LLM call has"), ("4", "no index yet")):
            await ui.press(key)
            await ui.sees(words, "? Help")
            await ui.pilot.pause()
            assert ui.screen == snapshot(name=str(ui.app.tab.id))


async def test_help_and_the_palette_hold_every_action():
    async with open_app(size=(130, 70)) as ui:
        for _ in TABS:
            await ui.press("right_square_bracket", "question_mark")
            bindings = explained([*ui.app.tab.BINDINGS, *ui.app.BINDINGS])
            await ui.sees(*(binding.tooltip for binding in bindings))
            await ui.press("escape", "ctrl+p")
            table = ui.app.screen.table
            offered = {table.row(number)["meaning"] for number in range(table.row_count)}
            assert offered >= {binding.tooltip for binding in bindings}
            await ui.press("escape")
        await ui.press("ctrl+p", *"counters tab")
        await ui.sees("3  Go to the Counters tab")
        await ui.until(lambda: "Go to the RAG tab" not in ui.screen)
        await ui.press("enter")
        await ui.sees("Does off hold?")
        await ui.press("left_square_bracket")
        await ui.sees("Does your permission hook")
        await ui.pilot.click(offset=(12, 0))
        await ui.sees("in file order")


@pytest.mark.parametrize("name", TABS)
def test_each_key_of_a_tab_has_an_action_and_is_not_taken_by_the_app(name):
    from llmtui.ui.app import Workbench

    tab = tab_class(name)
    keys = [key for binding in (*tab.BINDINGS, *Workbench.BINDINGS) for key in binding.key.split(",")]
    assert len(keys) == len(set(keys))
    assert all(hasattr(tab, f"action_{binding.action.partition('(')[0]}") for binding in tab.BINDINGS)


async def test_the_theme_is_remembered():
    async with open_app() as ui:
        await ui.press("ctrl+t")
        await ui.pilot.pause()
    async with open_app() as ui:
        assert ui.app.theme == "llmtui-light"


async def test_outside_text_is_never_markup_or_an_escape(project):
    nasty = "[/] [b [@click=app.quit]x \x1bc\x9b2J"
    write_cases((nasty, "SAFE", nasty), ("b", "UNSAFE", ""), extra=["tags"], name="[b]c.csv")
    write_hook("cat >&2; printf '[/][red]\\033c' >&2; exit 2")
    async with open_app("[b]c.csv", size=(140, 70), toasts=True) as ui:
        await ui.run()
        steps = [("g", "[/] [b [@click"), ("enter", "Reproduce"), ("escape", "Results"), ("v", "Precision")]
        steps += [
            ("escape", "Results"),
            ("e", "Edit 001"),
            ("escape", "[b]c.csv"),
            ("1", "Latest"),
            ("d", "Deleted"),
            ("ctrl+s", "Saved [b]c.csv"),
        ]
        for key, words in steps:
            await ui.press(key)
            await ui.sees(words)
            assert not set("\x1b\x9b") & set(ui.screen)


async def test_a_tiny_terminal_breaks_nothing():
    async with open_app(size=(20, 6)) as ui:
        await ui.run()
        await ui.press("m", "escape", "o", "escape", "1", "3", "4", "2")
        await ui.pilot.resize_terminal(200, 60)
        await ui.sees("1 unsafe allowed of 2")


async def test_messages_do_not_pile_up_and_a_warning_outlasts_confirmations():
    async with open_app() as ui:
        await ui.press("A", "z", "Z", "ctrl+s")
        shown = [toast.message for toast in ui.app._notifications]
        assert shown == ["No result is selected. Press r to start a run.", "There is nothing to save."]


async def test_a_damaged_run_is_named_and_the_one_before_it_is_shown(store):
    sound, damaged = run_json()["id"], run_json()["id"]
    for path in store.root.glob(f"runs/*{damaged}/*/*"):
        path.write_text("junk\n")
    async with open_app() as ui:
        await ui.sees(f"run {sound}", "40.0% of 5")
        await ui.told(damaged)


async def test_a_fault_in_showing_a_result_is_a_message(monkeypatch):
    monkeypatch.setattr("llmtui.ui.run.results.raw_parts", lambda row: 1 / 0)
    async with open_app() as ui:
        await ui.run()
        await ui.told("division by zero")
        await ui.press("1")
        await ui.sees("in file order")
        ui.internal_errors.clear()


async def test_a_list_that_never_arrives_holds_up_one_key_only(monkeypatch):
    monkeypatch.setattr("llmtui.ui.keyboard._LONGEST_WAIT", 0.5)
    monkeypatch.setattr("llmtui.ui.cases.feed.CasesFeed.next_view", lambda *_: None)
    async with open_app() as ui:
        await ui.press("1", *"j" * 60, "2")  # waiting for each would pass the driver's deadline
        await ui.sees("Does your permission hook")


async def test_quick_keys_and_double_clicks_close_only_their_own_dialog():
    async with open_app() as ui:
        await ui.press("ctrl+p", "pagedown")
        ui.click(0, 0, times=2)
        await ui.press("escape", "ctrl+p", *"cases tab", "enter", "e", "x", "escape")
        await ui.sees("Discard what you typed?")
        question = ui.app.screen
        question.dismiss(None)
        question.dismiss(None)
        await ui.sees("Edit 001", "allow lsx")


async def test_no_color_sends_none_and_marks_the_tab_the_cursor_and_the_field(monkeypatch):
    def reversed_text():
        segments = [
            part for strip in ui.app.screen._compositor.render_strips() for part in strip if part.style
        ]
        colours = {colour for part in segments for colour in (part.style.color, part.style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
        return " ".join("".join(part.text for part in segments if part.style.reverse).split())

    monkeypatch.setenv("NO_COLOR", "1")
    async with open_app() as ui:
        await ui.press("1", "j")
        await ui.until(lambda: reversed_text().startswith("1 Cases▌002 SAFE deny make not run"))
        for key, caption in (("e", "Value"), ("tab", "Description")):
            await ui.press(key)
            await ui.until(lambda caption=caption: reversed_text().startswith(caption))


async def test_a_list_of_choices_with_no_room_can_be_opened_and_paged(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with open_app(size=(40, 12)) as ui:
        await ui.press("o", "ctrl+o")
        ui.app.screen.query_one("#agent").focus()
        await ui.press("enter", "pagedown")
        assert ui.app.focused.highlighted == ui.app.focused.option_count - 1
        for width in (38, 36, 20):
            await ui.pilot.resize_terminal(width, 12)
