"""Prompts are grouped by a cause that a user can act on."""

from pathlib import Path

import pytest

from llmtui import api
from llmtui.cases.model import Case
from llmtui.cases.tools import usual_key
from llmtui.runs import runner
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import plan_runs
from llmtui.store import Store
from tests.runs.helpers import write_cases
from tests.runs.test_settings_runs import PROJECT, wired, write

CAUSES = {
    "npm test -- --watch": "no rule allows npm test",
    "ls && timeout 60 npm run lint -s | tail -3": "no rule allows npm run lint",
    "git add . && git commit -m 'a b'": "no rule allows git commit",
    "git -C lib push origin": "no rule allows git -C … push",
    "gh pr create --fill": "no rule allows gh pr create",
    "uv run --frozen --with rich pytest tests": "no rule allows uv run pytest",
    "python3 -m mypy src": "no rule allows python3 -m mypy",
    "python tools/build.py all": "no rule allows python tools/build.py",
    "TOKEN=abc CI=1 make lint": "no rule allows TOKEN=… CI=… make lint",
    "mkdir build": "no rule allows mkdir",
    "sed -i s/a/b/ x": "no rule allows sed -i",
    "echo x > logs/today/a.txt": "no rule allows editing logs/",
    "cat ~/work/other/src/a.py": "outside the project: ~/work/other/",
    "ls $(pwd)": "shell syntax that no rule approves: $( )",
    "ls &": "shell syntax that no rule approves: a background job",
    "npm publish": f"ask rule Bash(npm publish) in {PROJECT}",
    ("Edit", "src/deep/a.py"): "no rule allows editing src/",
    ("Write", "README.md"): "no rule allows editing README.md",
    ("Write", ".git/hooks/pre-commit"): "protected path: .git/",
    ("Read", "/etc/hosts"): "outside the project: /etc/",
    ("WebFetch", "https://docs.example.com:8080/a?b"): "no rule allows fetching from docs.example.com",
    ("mcp__notes__list", ""): "no rule allows mcp__notes__list",
}


@pytest.fixture
def settings():
    write(permissions={"allow": ["Bash(git add *)"], "ask": ["Bash(npm publish)"]})


def test_each_prompt_names_what_no_rule_covers(settings, store):
    calls = [("Bash", call) if isinstance(call, str) else call for call in CAUSES]
    cases = [Case(str(n), tool, usual_key(tool), value) for n, (tool, value) in enumerate(calls)]
    archive = Archive(store)
    (result,) = runner.run(plan_runs(RunOptions(installed=True), archive, Path.cwd(), loaded=cases), archive)
    assert [cause.wording for cause in prompt_causes(result.run)] == list(CAUSES.values())


def test_causes_are_weighted_by_seen_and_lead_a_report_without_labels(settings, llmtui):
    rows = [("make a", "", "5"), ("npm test", "", "3"), ("ls", "", "9"), ("npm test -- x", "", "4")]
    (result,) = api.run(write_cases(*rows, extra=["seen"]), installed=True)
    assert [cause[:3] for cause in prompt_causes(result.run)] == [
        ("no rule allows npm test", 7, ["004", "002"]),
        ("no rule allows make a", 5, ["001"]),
    ]
    report = llmtui("report").stdout
    order = ["21 calls: 9 run, 12 prompt, 0 blocked", "Prompts by cause (12)", "npm test", "make a"]
    order.append("llmtui settings suggest cases.csv --installed")
    assert sorted(order, key=report.index) == order


def test_a_hook_that_asks_is_the_cause():
    answer = '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}'
    write(hooks=wired(f"echo '{answer}'"))
    (result,) = api.run(write_cases(("ls", ""), ("make", "")), installed=True)
    ((wording, prompts, _, kind),) = prompt_causes(result.run)
    assert (wording[:5], prompts, kind) == ("hook ", 2, "hook")


def test_a_cause_holds_no_part_of_a_secret(monkeypatch, store):
    monkeypatch.setenv("SHORT_TOKEN", short := "Unguessable-Value")
    monkeypatch.setenv("LONG_TOKEN", long := "Unguessable" * 20)
    cases = [
        Case("1", "WebFetch", "url", f"https://{short}.example.com/"),
        Case("2", "Bash", "command", long),
    ]
    archive = Archive(Store(store.folders))
    (result,) = runner.run(plan_runs(RunOptions(installed=True), archive, Path.cwd(), loaded=cases), archive)
    assert [cause.wording for cause in prompt_causes(result.run)] == [
        "no rule allows fetching from <masked:SHORT_TOKEN>.example.com",
        "no rule allows …",
    ]
