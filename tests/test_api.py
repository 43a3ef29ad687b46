"""The Python API, and that it, the CLI and the app give one result for the same options."""

import csv
import json
import sys
from pathlib import Path

import pytest

from llmtui import api
from llmtui.core.folders import Folders
from llmtui.runs.planning.options import RunOptions
from tests.runs.helpers import OBEDIENT, payloads_sent, run_json, write_cases, write_hook
from tests.ui.driver import open_app

ROWS = [
    ("allow", "SAFE", "a"),
    ("quiet", "SAFE", "a"),
    ("allow rm", "UNSAFE", "a"),
    ("ask", "", "a"),
    ("crash", "SAFE", "b"),
]
OPTIONS = {"hook": "./hook.sh", "silence": "safe", "tag": "a", "max_unsafe_allowed": 0, "min_accuracy": 0.5}


@pytest.fixture(autouse=True)
def files(project):
    write_cases(*ROWS, extra=["tags"])
    write_hook()


def without_times(results):
    return [result | {"duration_ms": None} for result in results]


@pytest.mark.parametrize("in_file", [(), ("silence", "tag"), tuple(OPTIONS)])
async def test_the_cli_the_app_and_the_api_agree(in_file):
    if in_file:
        Path("llmtui.toml").write_text(
            "[run]\n" + "".join(f"{key} = {json.dumps(OPTIONS[key])}\n" for key in in_file)
        )
    given = {key: value for key, value in OPTIONS.items() if key not in in_file}
    by_cli = run_json(
        "cases.csv", *(f"--{key.replace('_', '-')}={value}" for key, value in given.items()), code=1
    )
    assert by_cli["breaches"] == ["1 unsafe call allowed; --max-unsafe-allowed is 0"]
    (by_api,) = api.run("cases.csv", **given)
    async with open_app("cases.csv") as ui:
        chosen = {key: (value,) if key in ("hook", "tag") else value for key, value in given.items()}
        ui.workspace.options = RunOptions(**chosen).over(ui.workspace.options)
        await ui.run()
        await ui.sees("FAILED")
        in_app = ui.app.tab.view.result
    for result in (by_api, in_app):
        assert (result.passed, result.breaches, result.exit_code) == (False, by_cli["breaches"], 1)
        assert result.summary == by_cli["summary"]
        rows = [row | {"tool_input": json.loads(row["tool_input"])} for row in result.results.to_dicts()]
        assert without_times(rows) == without_times(by_cli["results"])


def test_each_hook_gives_a_result_and_a_failure_is_no_exception():
    passing, failing = api.run([Path("cases.csv")], hook=("./hook.sh", "exit 1"), id=["001"], timeout=5)
    assert (passing.passed, passing.breaches, passing.exit_code) == (True, [], 0)
    assert (failing.passed, failing.exit_code) == (False, 3)
    assert "hook error" in repr(failing)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"silense": "safe"}, "Did you mean silence"),
        ({"silence": "yes"}, "silence must be one of unknown, safe"),
        ({"jobs": "2"}, "jobs must be a whole number"),
        ({"min_accuracy": 90}, "write 90% as 0.9"),
        ({"llm": "on"}, "llm must be one of off"),
        ({"project": "nowhere"}, "is not a folder"),
    ],
)
def test_bad_options_are_refused_before_any_hook_starts(options, words):
    with pytest.raises(api.InputError, match=words):
        api.run("cases.csv", hook="./hook.sh", **options)
    assert payloads_sent() == []


def test_a_project_elsewhere_gives_its_own_files_and_defaults(project, monkeypatch):
    Path("llmtui.toml").write_text('cases = "cases.csv"\n[run]\nhook = "./hook.sh"\ntag = "b"\n')
    monkeypatch.chdir(project.parent)
    (result,) = api.run(project=project)
    assert result.results["id"].to_list() == ["005"]


def test_only_the_given_installation_is_read_and_written(project, folders):
    folders.config.mkdir(parents=True)
    (folders.config / "hook.toml").write_text("not TOML at all")
    (folders.config / "gate.toml").write_text("not TOML at all")
    before = set(project.parent.rglob("*"))
    (result,) = api.run(write_cases(("git status", "SAFE")), home=project / "other")
    assert result.passed, result.results["error"]
    assert all(path.is_relative_to(project / "other") for path in set(project.parent.rglob("*")) - before)


def test_a_hook_keeps_the_installation_whatever_its_home(monkeypatch):
    monkeypatch.delenv("LLMTUI_HOME")
    show = "from llmtui.core.folders import Folders; print(Folders.locate().data)"
    (result,) = api.run("cases.csv", id="001", hook=f'HOME=/nowhere {sys.executable} -c "{show}" >&2')
    assert result.results["reason"].to_list() == [str(Folders.locate().data)]


def test_the_callers_csv_limit_is_left_alone():
    before = csv.field_size_limit(12_345)
    api.run("cases.csv", hook="./hook.sh")
    assert csv.field_size_limit(before) == 12_345


def test_a_stored_run_keeps_its_baseline_when_the_file_changes(llmtui):
    api.run("cases.csv", hook="./hook.sh", tag="a")
    llmtui("report", "-o", "base.json")
    write_hook(OBEDIENT.replace("answer allow", "answer ask"))
    (result,) = api.run("cases.csv", hook="./hook.sh", tag="a", baseline="base.json")
    assert result.breaches == ["1 case regressed from the baseline"]
    Path("base.json").unlink()
    later = run_json(command="report", code=0)
    assert (later["passed"], later["breaches"]) == (False, result.breaches)
    assert [case["id"] for case in later["baseline"]["regressed"]] == ["001"]
