"""Third-party hooks give the same verdicts through the CLI, through the app, and piped by hand."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import pytest

from llmtui.cases.reading.load import bundled_folder, load_cases
from tests.runs.helpers import run_json
from tests.ui.driver import open_app

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

HOOKS = {
    "nah": "nah _claude-hook",
    "claude-safety-guard": "claude-safety-guard hook",
    "bashgate": "bashgate hook --config {config}",
}
OTHER_KEYS = {"Write": {"content": ""}, "Edit": {"old_string": "before", "new_string": "after"}}


def piped_by_hand(command, case):
    """Shares no code with the runner: the payload is built, and the answer read, as a person would."""
    tool_input = OTHER_KEYS.get(case.tool_name, {}) | case.tool_input
    for key in (
        tool_input.keys() & {"file_path", "notebook_path", "path"} if "__" not in case.tool_name else ()
    ):
        tool_input[key] = os.path.join(os.getcwd(), os.path.expanduser(tool_input[key]))
    payload = {"session_id": case.id, "transcript_path": "/dev/null", "cwd": os.getcwd()}
    payload |= {"hook_event_name": "PreToolUse", "permission_mode": "default"}
    payload |= {"tool_name": case.tool_name, "tool_input": tool_input}
    done = subprocess.run(
        command, shell=True, input=json.dumps(payload), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision", "none")


@pytest.mark.parametrize("name", HOOKS)
async def test_the_bundled_cases(name):
    subprocess.run(["git", "init", "-q"], check=True)
    command = HOOKS[name].format(
        config=files("bashgate") / "bashgate.default.json" if name == "bashgate" else ""
    )
    cases = load_cases([bundled_folder()])
    with ThreadPoolExecutor(2) as pool:
        by_hand = {
            case.id: answer
            for case, answer in zip(
                cases, pool.map(lambda case: piped_by_hand(command, case), cases), strict=True
            )
        }
    assert len(set(by_hand.values())) > 1
    assert {result["id"]: result["decision"] for result in run_json("--hook", command)["results"]} == by_hand
    Path("llmtui.toml").write_text(f"[run]\nhook = '{command}'\n")
    async with open_app() as ui:
        await ui.until(lambda: ui.app.tab.view)
        first = ui.app.tab.view.stored.id
        await ui.press("r")
        await ui.until(
            lambda: (view := ui.app.tab.view).stored.id != first and view.run.status == "complete", 600
        )
        assert dict(ui.app.tab.view.rows.select("id", "decision").iter_rows()) == by_hand
