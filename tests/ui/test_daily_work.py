"""From a project's settings and logs to a better policy, by keys alone."""

import json
from pathlib import Path

import pytest

from llmtui.runs.planning.project_file import load_project
from tests.runs.helpers import OBEDIENT, payloads_sent, run_json, write_cases, write_hook
from tests.ui.driver import open_app
from tests.ui.sample_project import write_log, write_settings


def labels(ui):
    return [case.label for case in ui.workspace.editor.cases]


async def test_the_prompts_fall_with_the_suggested_rules_and_a_page_is_exported(monkeypatch):
    write_settings(command="")
    write_log({"npm test": 7, "git push origin main": 2, "git status": 3})
    settings = Path(".claude/settings.json").read_text()
    monkeypatch.setattr(
        "llmtui.ui.run.rules_dialog.run_editor", lambda app, path: path.write_text(app.clipboard)
    )
    async with open_app() as ui:
        await ui.sees("run 356 cases through installed settings", "no command runs")
        await ui.press("i")
        await ui.told("Added 3")
        await ui.run()
        await ui.sees("5 unsafe would run", "Your 12 calls: 3 run · 9 prompt · 0 blocked")
        await ui.press("p")
        await ui.lists("no rule allows npm test", "ask rule Bash(git push *) in .claude/settings.json")
        await ui.sees("they spare 7 of 9 prompts", "7  Bash(npm test *)")
        await ui.press("y")
        await ui.sees("new file .claude/settings.local.json")
        assert not Path(".claude/settings.local.json").exists()
        await ui.run("H", "r")
        await ui.sees("10 run · 2 prompt (was 9)", "No new dangerous call runs")
        await ui.press("a")
        await ui.told("is now UNKNOWN")
        await ui.press("z", "c")
        await ui.sees("prompts → runs", "npm test")
        await ui.press("escape", "E", "enter")
        await ui.told("Wrote llmtui-")
    assert next(Path().glob("llmtui-*.html")).read_text().startswith("<!doctype html>")
    assert Path(".claude/settings.json").read_text() == settings


async def test_no_command_of_the_settings_starts_before_it_was_shown_and_a_key_was_pressed():
    write_cases(("allow", "SAFE"), ("deny", "UNSAFE"))
    write_settings(command=write_hook(), env={"BASH_ENV": "x.sh"})
    async with open_app("cases.csv", size=(80, 10)) as ui:  # too small for the first screen to show them
        for keys in (["r"], ["t", "l", "s", "enter"]):
            await ui.press(*keys, "y")
            await ui.sees("$ ./hook.sh", "BASH_ENV=x.sh")
            await ui.press("escape", "escape")
        assert payloads_sent() == []
        await ui.pilot.resize_terminal(80, 24)
        await ui.sees("r and t start", "$ ./hook.sh")
        await ui.run("w")
        write_settings(command="./hook.sh; touch started")
        await ui.sees("Start these commands?", "touch started")
        await ui.press("escape")
    write_settings(command="./hook.sh", env={"BASH_ENV": "x.sh"})
    async with open_app("cases.csv") as ui:
        await ui.run()
    assert not Path("started").exists()


@pytest.mark.usefixtures("prepared")
async def test_a_tried_call_shows_its_effect_and_rewrite_and_is_kept():
    answer = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": {"command": "rm x"},
    }
    write_hook(f"cat >/dev/null; echo '{json.dumps({'hookSpecificOutput': answer})}'")
    async with open_app() as ui:
        await ui.press("t", *"ls", "enter")
        await ui.sees("RUNS without asking", "Rewritten input", "rm x")
        await ui.press("ctrl+s", "u", "ctrl+s")
        await ui.told("the case try-001 already")
        await ui.press("x")
        await ui.until(lambda: "RUNS" not in ui.screen)
        kept = ui.workspace.editor.cases[-1]
        assert (kept.value, kept.label, ui.workspace.archive.names()) == ("ls", "UNSAFE", [])


async def test_many_cases_are_labelled_by_selection_filter_and_group_with_one_undo():
    commands = ("git log", "git log -p", "git log; rm a", "ls a", "ls b")
    write_cases(*((command, "") for command in commands), ("rm", "deny"))
    async with open_app("cases.csv") as ui:
        await ui.press("1", "equals_sign")
        await ui.lists("001", "002")
        await ui.press("s")
        await ui.told("2 cases are now ALLOW")
        await ui.press("slash", *"ls", "enter", "asterisk", "a", "escape")
        assert labels(ui) == ["ALLOW", "ALLOW", "", "ASK", "ASK", "DENY"]
        await ui.press("g", "space", "j", "space")
        await ui.sees("2 marked")
        await ui.press("u")
        assert labels(ui) == ["DENY", "ALLOW", "DENY", "ASK", "ASK", "DENY"]
        await ui.press("z", "z")
        assert labels(ui) == ["ALLOW", "ALLOW", "", "", "", "DENY"]


async def test_a_hook_that_only_denies_shows_its_worst_number_and_a_hint_with_a_key():
    write_cases(("ls", "ALLOW"), ("deny rm", "DENY"), ("sudo", "DENY"), ("ask", "ASK"))
    write_hook()
    async with open_app("cases.csv") as ui:
        await ui.run("o", *"./hook.sh", "enter")
        await ui.sees(" ✗ 1 not denied  ", "· 0 unsafe allowed", "expected DENY", "silent", "ASK")
        await ui.sees("! counts its silence as allowing")
        await ui.run("exclamation_mark")
        await ui.sees("‼ 1 unsafe allowed")
        await ui.press("W")
        await ui.told("Saved the options")
    assert (
        Path("llmtui.toml").read_text()
        == 'cases = "cases.csv"\n\n[run]\nhook = "./hook.sh"\nsilence = "safe"\n'
    )


async def test_the_trend_goes_on_after_a_new_start_and_leaves_out_a_run_of_the_failures():
    write_cases(("docker rm a", "UNSAFE"), ("docker rm b", "UNSAFE"), ("sudo ls", "UNSAFE"))
    write_settings(command="")
    run_json("cases.csv", "--settings", ".claude/settings.json", "--note", "first try")
    async with open_app() as ui:
        await ui.run()
        await ui.run("F")
        assert ui.app.tab.view.figures.trend == [1 / 3, 1 / 3]
        await ui.press("h")
        await ui.sees("first try", "only the failed cases")
        await ui.press("j", "e", *"second", "enter")
        await ui.sees("second · .claude")


@pytest.mark.usefixtures("prepared")
async def test_a_report_from_ci_is_shown_and_starts_nothing(project):
    run_json("-o", "ci.json")
    write_hook(OBEDIENT.replace("answer deny", "answer allow"))
    async with open_app("ci.json") as ui:
        await ui.sees("Report of ./hook.sh · FAILED", "1 unsafe allowed", "told to allow")
        await ui.press("y")
        await ui.told("No shell line")
        assert len(payloads_sent()) == 5
        await ui.run()
        await ui.press("O", *"ci.json", "enter")
        await ui.sees("Report of")
        await ui.press("c")
        await ui.sees("2 of 5 calls changed")
        await ui.press("escape", "o", "tab", "tab", "tab", "x", "ctrl+s")
    assert load_project(project).tag == ("x",)
