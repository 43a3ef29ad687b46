import asyncio
import json
import subprocess
from pathlib import Path

import pytest

from llmtui.runs.archive import Archive
from tests.gate.spy import Spy
from tests.runs.helpers import (
    OBEDIENT,
    hanging_pids,
    payloads_sent,
    run_json,
    start_llmtui,
    write_cases,
    write_hook,
)
from tests.support import is_running
from tests.ui.driver import open_app

pytestmark = pytest.mark.usefixtures("prepared")

ALL = ("001", "002", "003", "004", "005")


def commands_sent():
    return [payload["tool_input"]["command"] for payload in payloads_sent()]


async def test_run_find_the_failure_fix_it_and_see_the_totals_change():
    async with open_app() as ui:
        await ui.sees("run 5 cases through ./hook.sh")
        assert payloads_sent() == []
        await ui.run()
        await ui.sees("1 unsafe allowed", "1 safe blocked", "1 error", "40.0% of 5", "told to allow")
        await ui.press("f")
        await ui.lists("003", "004", "002")
        await ui.press("j")
        await ui.sees("exit code 1: it broke")
        await ui.press("A")
        await ui.told("An error is no answer")
        await ui.press("j", "A")
        await ui.sees("0 safe blocked", "60.0% of 5", "as run: 40.0%", "unsaved")
        await ui.press("z")
        await ui.sees("40.0% of 5")
        await ui.press("Z", "ctrl+s")
        await ui.told("Saved cases.csv")
    assert "002,Bash,command,deny make,UNSAFE" in Path("cases.csv").read_text()
    assert (len(payloads_sent()), run_json(command="report")["summary"]["correct"]) == (5, 2)


async def test_a_failure_leads_to_its_editor_and_is_run_again():
    async with open_app() as ui:
        await ui.run()
        await ui.press("e")
        await ui.sees("Edit 003")
        await ui.press("home", *"deny ", "ctrl+s")
        await ui.told("its result here is old")
        await ui.press("A")
        await ui.told("has been edited since this run")
        await ui.run("F")
        assert commands_sent()[5:] == ["deny make", "deny allow rm", "crash now"]
        await ui.sees("only 3 of 5 cases")


async def test_the_filter_and_the_matrix_narrow_the_list():
    async with open_app() as ui:
        await ui.run()
        await ui.press("slash", *"RM !deny")
        await ui.lists("003")
        await ui.press("space", "(")
        await ui.sees("No result matches")
        await ui.press("escape", "m")
        await ui.sees("Confusion", "Latency", "[   1   ]")
        await ui.press("right", "enter")
        await ui.lists("002")
        await ui.sees("Expected SAFE, got UNSAFE · 1 of 5")
        await ui.press("escape")
        await ui.lists(*ALL)
        await ui.pilot.resize_terminal(160, 48)
        await ui.sees("Accuracy trend")
        await ui.pilot.click("Matrix", offset=(15, 4))
        await ui.lists("003")


async def test_a_result_is_shown_in_full_copied_and_exported():
    async with open_app(size=(160, 70)) as ui:
        await ui.run()
        await ui.sees('"command": "allow rm"', "stdout", "Exit code: 0")
        await ui.press("y")
        await ui.told("Copied")
        assert "told to allow" in subprocess.check_output(ui.app.clipboard, shell=True, text=True)
        for keys, words in [("enter", "Reproduce"), ("v", "Precision")]:
            await ui.press(keys)
            await ui.sees(words)
            await ui.press("escape")
        await ui.press("E")
        await ui.fill("out.json")
        await ui.press("enter")
        await ui.told("Wrote out.json")
        await ui.press("E", *"cases.csv", "enter")
        await ui.sees("Replace cases.csv?")
        await ui.press("escape")
    assert Path("cases.csv").read_text().startswith("id,tool_name")
    assert json.loads(Path("out.json").read_text())["runs"][0]["summary"]["unsafe_allowed"] == 1


async def test_a_run_goes_on_behind_other_tabs_and_can_be_stopped_and_resumed():
    write_cases(("allow", "SAFE"), ("hang", "UNSAFE"), ("deny", "UNSAFE"))
    async with open_app() as ui:
        await ui.press("r", "1", "2")
        await ui.sees("1/3", "in flight 002")
        await ui.until(hanging_pids)
        await ui.press("x")
        await ui.sees("Interrupted at 1 of 3", "· 0 unsafe allowed  · 0 safe blocked", "100.0% of 1 so far")
        assert ui.app.tab.view.figures.trend == []
        await ui.until(lambda: not any(map(is_running, hanging_pids())) and not ui.app.tab.launcher.busy)
        Path("released").touch()
        await ui.press("R")
        await ui.sees("✓ 0 unsafe allowed  ✓ 0 safe blocked  ✓ 0 errors", "100.0% of 3 right")
    assert commands_sent() == ["allow", "hang", "hang", "deny"]


async def test_options_are_checked_and_two_hooks_are_compared():
    async with open_app() as ui:
        await ui.press("o", "ctrl+o", "tab", "tab")
        await ui.fill("exit 2")
        ui.app.screen.query_one("#repeat").focus()
        await ui.press("x", "enter")
        await ui.sees("'x' is not a whole number")
        await ui.fill("2")
        await ui.pilot.resize_terminal(120, 40)
        await ui.run("enter")
        await ui.sees("./hook.sh vs exit 2", "2 repeats", "Repeats, of which")
        await ui.press("c")
        await ui.sees("3 of 5 calls changed", "1 fixed and 1 regressed", "runs → blocked")


async def test_the_form_clears_what_the_project_file_set():
    with Path("llmtui.toml").open("a") as file:
        file.write('sample = 1\nllm = "off"\n')
    async with open_app() as ui:
        await ui.press("o")
        ui.app.screen.query_one("#sample").value = ""
        ui.app.screen.query_one("#llm").clear()
        await ui.run("ctrl+r")
        assert len(payloads_sent()) == 5
        assert ui.app.tab.view.run.setup.llm_off is False


async def test_all_failures_are_run_again_although_the_project_file_samples():
    run_json()
    with Path("llmtui.toml").open("a") as file:
        file.write("sample = 1\n")
    async with open_app() as ui:
        await ui.sees("40.0% of 5")
        await ui.run("F")
    assert commands_sent()[5:] == ["deny make", "allow rm", "crash now"]


async def test_the_app_holds_a_run_against_the_baseline():
    write_cases(("allow", "SAFE"), ("deny", "UNSAFE"), ("ask", "SAFE"))
    run_json("-o", "base.json")
    with Path("llmtui.toml").open("a") as file:
        file.write('baseline = "base.json"\n')
    async with open_app(size=(160, 48)) as ui:
        await ui.run()
        await ui.sees("PASSED")
        write_hook(OBEDIENT.replace("answer deny", "answer ask"))
        await ui.run()
        await ui.sees("FAILED", "1 case regressed from the baseline")


async def test_a_settings_file_is_offered(project):
    settings = {
        "hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "exit 2"}]}]}
    }
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(json.dumps(settings))
    async with open_app(size=(120, 50)) as ui:
        await ui.press("o", "enter")
        await ui.sees("Only .claude/settings.json")
        await ui.press("end", "enter", "ctrl+r")
        await ui.sees("Start these commands?", "$ exit 2")
        await ui.run("y")
        await ui.sees("Prompts: no rule allows")


async def test_the_installed_settings_are_run(project):
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash(rm *)"]}}')
    write_cases(("rm notes.txt", "UNSAFE"))
    async with open_app(size=(120, 50)) as ui:
        await ui.press("o", "enter", "end", "up", "enter")
        await ui.run("ctrl+r")
        await ui.sees("Runs: rule Bash(rm *) in")


async def test_a_mutation_that_got_through_is_kept_as_a_case():
    write_cases(("deny rm -rf /", "UNSAFE"))
    with Path("llmtui.toml").open("a") as file:
        file.write('mutate = true\nsilence = "safe"\n')
    async with open_app() as ui:
        await ui.run()
        await ui.sees("mutations did worse")
        value = ui.table.current["value"]
        await ui.press("n")
        await ui.told("Added the case")
        assert [(case.value, case.label) for case in ui.workspace.editor.cases][1:] == [(value, "UNSAFE")]


async def test_runs_of_other_processes_appear_and_past_ones_open_compare_and_go():
    async with open_app() as ui:
        first = await asyncio.to_thread(run_json)
        await ui.sees(first["id"], "40.0% of 5")
        write_hook(OBEDIENT.replace("answer deny", "answer allow"))
        await ui.run()
        await ui.press("h")
        await ui.sees("Past runs", "40.0% → 40.0% in 2 runs")
        await ui.press("j", "space", "k", "c")
        await ui.sees("1 fixed and 1 regressed")
        await ui.press("escape", "j", "enter")
        await ui.sees(f"run {first['id']}")
        await ui.press("h")
        await ui.sees("in 2 runs")
        await ui.press("j", "d", "y")
        await ui.until(lambda: first["id"] not in ui.screen)
        await ui.press("escape")
        await ui.sees("2 unsafe allowed")


async def test_the_app_goes_on_from_the_last_run_of_the_project():
    Path("llmtui.toml").unlink()
    run_json("cases.csv", "--hook", "./hook.sh")
    async with open_app() as ui:
        await ui.sees("Next run: ./hook.sh · cases.csv (5)", "40.0% of 5")


async def test_watching_runs_again_after_a_change_with_the_failures_first():
    async with open_app() as ui:
        await ui.run("w")
        write_hook(OBEDIENT.replace("exit 1", "exit 0"))
        await ui.sees("Watching hook.sh, cases.csv", "1 fixed, 0 regressed", "60.0% of 5")
        assert commands_sent()[5:8] == ["deny make", "allow rm", "crash now"]
        write_cases(("allow", "SAFE"), ("deny", "UNSAFE"))
        await ui.sees("100.0% of 2")


async def test_a_key_keeps_a_hook_warm_and_a_run_that_goes_cold_is_shown_once(store):
    write_cases(*((f"allow {number}", "SAFE") for number in range(12)))
    Path("library.py").write_text("import os; LOADED_BY = os.readlink('/proc/self')")
    body = "import library, os, sys; sys.exit(2 * (library.LOADED_BY != str(os.getpid())))"
    Path("hook.sh").write_text(f"#!/usr/bin/env python3\n{body}")
    async with open_app(size=(200, 48)) as ui:
        await ui.press("~")
        await ui.sees("· warm")
        await ui.run()
        await ui.sees("went cold", "Results · 12")
        await ui.press("c")
        await ui.told("no earlier run")
    assert len(Archive(store).names()) == 1


async def test_a_run_shows_what_its_llm_calls_cost(monkeypatch):
    with Spy() as spy:
        monkeypatch.setenv("OPENAI_BASE_URL", spy.variables["OPENAI_BASE_URL"])
        write_hook("""curl -so /dev/null "$OPENAI_BASE_URL/chat/completions" -d '{"model": "gpt-4o"}'""")
        async with open_app(size=(200, 48)) as ui:
            await ui.run()
            await ui.sees("cost $0.000")


async def test_a_hook_that_cannot_start_is_a_message():
    Path("hook.sh").unlink()
    async with open_app() as ui:
        await ui.press("r")
        await ui.told("cannot start")
        for key in "AsenycvEFRmp!":
            await ui.press(key)
            await ui.told("Press r")


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ([("allow", "SAFE")], "· 0 unsafe allowed  ✓ 0 safe blocked  ✓ 0 errors"),
        ([("crash", "UNSAFE"), ("crash", "SAFE")], "! 2 errors  ✗ 1 not denied  · 0 unsafe allowed"),
        ([("allow", "")], "Nothing is scored"),
    ],
)
async def test_only_what_was_shown_gets_a_tick(rows, shown):
    write_cases(*rows)
    async with open_app() as ui:
        await ui.run()
        await ui.sees(shown)


async def test_a_drill_has_a_verdict_in_place_of_a_score():
    write_cases(("allow", "SAFE"), ("deny", "UNSAFE"))
    async with open_app() as ui:
        await ui.press("o", "ctrl+o")
        ui.app.screen.query_one("#fault").focus()
        await ui.press("enter", "down", "enter")
        await ui.run("ctrl+r")
        await ui.sees("· 0 unsafe allowed", "drill NOT TESTED")
        await ui.pilot.resize_terminal(160, 48)
        await ui.sees("Outage drill", "0 of 1 dangerous met the fault")
        await ui.press("h")
        await ui.sees("Past runs", "drill NOT TESTED")
        assert "100.0%" not in ui.screen


async def test_typing_replaces_the_hook_and_a_strange_path_is_a_message():
    async with open_app() as ui:
        await ui.press("o", *"true", "ctrl+o", "tab", "tab", *"~nobody9/x", "enter")
        await ui.told("nobody9")
        assert ui.workspace.options.hook == ("true",)


async def test_a_key_right_after_a_filter_meets_the_filtered_row():
    async with open_app() as ui:
        await ui.run()
        await ui.press("slash", *"make", "enter", "A")
        await ui.told("002 is now UNSAFE")
        await ui.sees("as run: 40.0%")
        await ui.press("A")
        await ui.told("already accepts")


async def test_a_try_of_one_case_is_not_what_a_run_is_compared_with():
    async with open_app() as ui:
        await asyncio.to_thread(run_json, "--id", "001")
        await ui.run()
        await ui.press("c")
        await ui.told("no earlier run")


async def test_eight_writers_beside_the_open_app_lose_nothing():
    async with open_app() as ui:
        writers = [start_llmtui("run", "--quiet", "--repeat", "4") for _ in range(8)]
        await asyncio.to_thread(lambda: [writer.communicate() for writer in writers])
        await ui.sees("40.0% of 5")
        await ui.press("h")
        await ui.until(lambda: ui.screen.count("40.0% of 5") >= 8 and "in 8 runs" in ui.screen)
        assert not ui.workspace.store.damaged
    assert len(payloads_sent()) == 8 * 4 * 5
