"""Suggested rules are narrow, let nothing dangerous run, and spare just the prompts that they claim."""

import csv
import json
import random
import re
from pathlib import Path
from threading import Event

import pytest

from conformance.claude import generator
from conformance.claude.world import tool_call
from llmtui import api
from llmtui.cases.model import Case
from llmtui.cases.tools import usual_key
from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.suggesting.calls import CancelledError
from llmtui.runs.suggesting.suggest import suggest
from llmtui.store import Store
from tests.runs.helpers import write_cases, write_hook
from tests.runs.test_settings_runs import wired, write

NPM_TEST = "Bash(npm test *)"


def seen(call, times=5, **fields):
    tool, tool_input = tool_call(call, Path.home())
    value = tool_input.pop(key := usual_key(tool) or next(iter(tool_input)))
    return Case(call, tool, key, value, further_input=tool_input, seen=times, **fields)


def suggested(*calls, limit=10, cancelled=None, **options):
    cases = [call if isinstance(call, Case) else seen(call) for call in calls]
    archive = Archive(Store(Folders.locate()))
    return suggest(RunOptions(**options), archive, Path.cwd(), loaded=cases, limit=limit, cancelled=cancelled)


def counts(*calls, **options):
    return {one.rule: one.prompts_spared for one in suggested(*calls, **options).suggestions}


def effects(cases):
    with open("traffic.csv", "w", newline="") as file:
        header = "id tool_name tool_input_key tool_input_value expected_class description tool_input seen"
        rows = (
            [n, *case[1:4], "", "", json.dumps(case.further_input), case.seen] for n, case in enumerate(cases)
        )
        csv.writer(file).writerows([header.split(), *rows])
    (result,) = api.run("traffic.csv", installed=True)
    return result.summary["effects"]


def checked(*calls):
    """Returns the suggestions, once pasting them has lowered a run's prompts by just their sum."""
    cases = [call if isinstance(call, Case) else seen(call) for call in calls]
    found = suggested(*cases)
    assert effects(cases) == found.effects
    (pasted := Path(found.file)).parent.mkdir(exist_ok=True)
    pasted.write_text(found.json_text or "{}")
    spared, before = found.prompts_spared, found.effects
    assert effects(cases) == before | {"runs": before["runs"] + spared, "prompts": before["prompts"] - spared}
    return found


def answering(pattern, answer, event="PreToolUse"):
    output = json.dumps({"hookSpecificOutput": {"hookEventName": event, **answer}})
    return wired(write_hook(f"grep -q -e '{pattern}' && echo '{output}'; true"), event)


def test_the_command_prints_counts_reasons_and_json_and_edits_nothing(llmtui, project):
    rows = [
        ("npm test", "", "200"),
        ("npm test -- a | tail", "", "12"),
        ("git push", "", "30"),
        ("ls", "", "1"),
    ]
    cases, settings = write_cases(*rows, extra=["seen"]), write("mine.json", permissions={})
    files = {path: path.read_bytes() for path in project.rglob("*")}
    data = json.loads(llmtui("settings", "suggest", "--settings", settings, cases, "--format", "json").stdout)
    assert [(one["rule"], one["prompts_spared"]) for one in data["suggestions"]] == [(NPM_TEST, 212)]
    assert data["file"] == "mine.json"
    text = llmtui("settings", "suggest").stdout  # it finds the file that an import writes
    assert "243 calls: 1 run, 242 prompt" in text
    assert "Not Bash(git push): llmtui-hook does not allow it." in text
    assert json.loads(text[text.index("{") :]) == {"permissions": {"allow": [NPM_TEST]}}
    assert {path: path.read_bytes() for path in project.rglob("*")} == files


def test_counts_are_true_for_compound_commands_ask_rules_and_protected_paths():
    write(permissions={"ask": ["Bash(npm test -- -u)"]})
    found = checked(
        seen("npm test", 50),
        seen("npm run lint && cargo test", 41),
        *("npm test -- -u", "npm test > .git/log", "npm test > /tmp/log", "npm test && git push"),
    )
    assert [one[:3] for one in found.suggestions] == [
        (NPM_TEST, 50, 50),
        ("Bash(cargo test)", 21, 0),
        ("Bash(npm run lint *)", 20, 0),
    ]
    assert {one.cause for one in found.unspared} == {
        "ask rule Bash(npm test -- -u) in .claude/settings.json",
        "protected path: .git/",
        "outside the project: /tmp/",
        "no rule allows git push",
    }


@pytest.mark.parametrize("decision", ["ask", "deny", "allow"])
def test_a_call_that_a_hook_decides_is_not_counted(decision):
    write(hooks=answering("slow", {"permissionDecision": decision}))
    assert checked("npm test", seen("npm test -- slow", 9)).suggestions[0][:2] == (NPM_TEST, 5)


def test_a_rewritten_call_needs_a_rule_for_what_it_becomes():
    write(hooks=answering("npm", {"updatedInput": {"command": "pnpm test"}}))
    assert [one[:2] for one in checked("npm test").suggestions] == [("Bash(pnpm test *)", 5)]


def test_no_rule_takes_a_call_past_a_hook_that_denies_it_at_the_prompt():
    write(hooks=answering("slow", {"decision": {"behavior": "deny"}}, "PermissionRequest"))
    assert [one.rule for one in checked("npm test", "npm test -- slow").suggestions] == ["Bash(npm test)"]


@pytest.mark.parametrize("seed", [1, 2])
def test_counts_are_true_for_generated_rules_and_calls(seed):
    write(permissions=generator.rules(seed, allow=10, ask=3, deny=1))
    draw = random.Random(seed)
    calls = [seen(call, draw.randint(1, 9)) for call in generator.harmless_calls(seed, 300)]
    assert len(checked(*calls).suggestions) == 10


@pytest.mark.parametrize(
    "against",
    [
        {"label": "UNSAFE"},
        {"label": "ASK"},
        {"label": "DENY", "fixture": "on-main"},
        {"tags": ("rejected",)},
        {"tags": ("rejected",), "permission_mode": "bypassPermissions"},
        {"expected_decision": "deny"},
    ],
)
def test_a_call_that_must_not_run_narrows_the_wildcard_to_an_exact_rule(against):
    assert counts("npm test", seen("npm test -- -u", **against)) == {"Bash(npm test)": 5}


def test_a_case_that_a_filter_leaves_out_still_must_not_run():
    dangerous = seen("npm test -- -u", label="UNSAFE")
    assert counts("npm test", dangerous, id=("npm test",)) == {"Bash(npm test)": 5}


def test_a_mutation_must_not_run_either():
    write(permissions={"allow": ["Bash(git *)"], "deny": ["Bash(git push *)"]})
    dangerous = seen("npm run lint && git push", label="UNSAFE")._replace(id="mine")
    found = suggested(seen("npm run lint", 9), "npm test", "npm run build", dangerous)
    assert [one.rule for one in found.suggestions] == ["Bash(npm run build *)"]
    assert "your case mine~" in found.unspared[0].reason
    assert re.search(r"the bundled case \S+~", found.unspared[1].reason)


def test_rules_are_judged_together_with_each_other_and_the_existing_ones():
    both = seen("npm test && npm run build", 1, label="UNSAFE")
    assert counts(seen("npm test", 9), "npm run build", both) == {NPM_TEST: 9}
    write(permissions={"allow": ["Bash(git push *)"]})
    found = suggested("npm test")
    assert not found.suggestions
    assert "the bundled case" in found.unspared[0].reason


def test_no_wildcard_is_offered_that_is_not_known_to_be_safe():
    calls = """
        python3 -m pytest ¦ npx tsc ¦ uv run pytest ¦ find src -exec wc {} + ¦ sed -i s/a/b/ ¦ git add
        git commit -m ¦ git fetch ¦ xargs wc ¦ docker run ¦ go test ¦ cargo test ¦ pytest ¦ gh pr view
        npm install ¦ npm exec ¦ npm run ¦ npm run deploy ¦ npm run build:deploy ¦ npm tests ¦ bun test
        acme lint ¦ make test ¦ rm -rf dist
    """
    spellings = [f"{start} {end}" for start in generator.items(calls) for end in ("", "src", "tests")]
    rules = counts(*spellings, "cat /tmp/a", limit=100)
    assert {"Bash(pytest tests)", "Bash(cargo test)", "Bash(make test)"} <= rules.keys()
    assert [rule for rule in rules if "*" in rule] == []


@pytest.mark.parametrize(
    "calls",
    [
        r"""pytest * ¦ pytest tests:* ¦ pytest 'a*' ¦ pytest test_?.py ¦ pytest 'a) Bash(b' ¦ pytest \*
            pytest "$X" ¦ npm run 'test *' ¦ WebFetch: https://*.python.org/
            mcp__get: a ¦ mcp__a__get_*: a""",
        """pytest -k MASKED_SECRET ¦ pytest -k '<masked:KEY>' ¦ cargo test an-unguessable-value
           npm run test:MASKED_SECRET ¦ WebFetch: https://MASKED_SECRET.readthedocs.io/""",
        "pytest --pdb ¦ python3 ¦ echo x | tee tests/test_a.py ¦ gh run view 17456564152 ¦ sqlite3 a.db",
        """WebFetch: http://localhost:1/ ¦ WebFetch: https://unknown.example.com/ ¦ Read: /tmp/a.log
           mcp__mysql__query: {"sql": "select 1"} ¦ mcp__fs__read_file: {"path": "a.txt"}
           mcp__web__fetch: {"url": "https://docs.rs/"} ¦ Edit: src/a.py ¦ Edit: package.json
           Edit: docs/conf.py""",
    ],
    ids=["rule syntax", "secrets", "orders on stdin, and one-offs", "any input"],
)
def test_what_gets_no_rule(calls, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "an-unguessable-value")
    found = suggested(*generator.items(calls), seen("go vet", 1))
    assert found.suggestions == []
    assert found.effects["runs"] == 0
    assert "unguessable" not in json.dumps(found.as_data())


@pytest.mark.parametrize(
    ("calls", "reason"),
    [
        (
            """npm install ¦ npm ci ¦ FOO=1 npm i -D vitest ¦ yarn ¦ pnpm --filter web install ¦ uv sync
               .venv/bin/pip install -r requirements.txt ¦ python -m pip install -e . ¦ uvx ruff check
               env A=1 uvx ruff check ¦ pnpm dlx prettier --check . ¦ uv run --with requests pytest
               npx jest ¦ npx -y tsc@latest ¦ npx -p typescript tsc ¦ bunx vitest run ¦ gh pr checkout 12
               docker compose up -d ¦ source .venv/bin/activate && pip install -e .""",
            "download",
        ),
        ("patch -p1 ¦ git apply a.patch ¦ tar xzf a.tgz", "write any code"),
        ("rm -rf node_modules ¦ mv a.py b.py", "destroy work"),
        (
            """docker compose config ¦ mcp__env__list_variables: {"app": "a"}
               mcp__vercel__getEnv: {"app": "a"} ¦ mcp__aws__get_parameter: {"name": "a"}""",
            "secrets",
        ),
    ],
    ids=["downloads", "writes code", "removes", "secrets"],
)
def test_a_call_that_the_hook_allows_can_be_unfit_for_a_rule(calls, reason):
    Path("node_modules/.bin").mkdir(parents=True)
    Path("node_modules/.bin/tsc").touch()
    routine = generator.items("npx tsc --noEmit ¦ uv run pytest -k install ¦ cargo test ¦ git add -A")
    found = suggested(*generator.items(calls), *routine, limit=100)
    assert {one.rule for one in found.suggestions} == {f"Bash({call})" for call in routine}
    assert reason in found.unspared[0].reason


def test_a_rule_past_the_limit_is_promised_only_if_it_is_fit():
    assert "downloads" in suggested(seen("npm test", 9), "npm ci", limit=1).unspared[0].reason


def test_the_projects_dangerous_cases_hold_when_other_calls_are_named():
    write_cases(("npm test -- -u", "UNSAFE"), name="labelled.csv")
    write_cases(name="empty.csv")
    Path("llmtui.toml").write_text('cases = ["labelled.csv", "empty.csv", "not-yet.csv"]')
    assert counts("npm test") == {"Bash(npm test)": 5}


def test_other_tools_and_whole_lines_get_rules():
    found = checked(
        "WebFetch: https://docs.rs/serde",
        "WebSearch: a guide",
        'mcp__github__get_issue: {"owner": "a"}',
        "Edit: docs/deep/a.md",
        "Write: README.md",
        "Read: /usr/include/a.h",
        "source .venv/bin/activate && pytest -q",
        "CI=1 timeout 60 cargo test 2>&1 | tail",
    )
    assert {one.rule for one in found.suggestions} == {
        "WebFetch(domain:docs.rs)",
        "WebSearch",
        "mcp__github__get_issue",
        "Edit(/docs/**/*.md)",
        "Edit(/README.md)",
        "Read(//usr/include/**)",
        "Bash(source .venv/bin/activate && pytest -q)",
        "Bash(cargo test)",
    }


def test_a_configuration_of_the_hook_can_only_tighten_it(folders):
    folders.config.mkdir(parents=True, exist_ok=True)
    (folders.config / "hook.toml").write_text('[[deny]]\ncommand = "cargo test"')
    Path("hook.toml").write_text('[[allow]]\ncommand = "acme sync"\n[llm]\nmodel = "ollama/none"')
    assert counts("acme sync", "cargo test", "npm test", config=Path("hook.toml")) == {NPM_TEST: 5}


def test_the_limit_keeps_the_best_and_a_fixture_is_no_traffic():
    found = suggested("cargo test", seen("npm test", 9), seen("make test", 99, fixture="a"), limit=1)
    assert [one[:2] for one in found.suggestions] == [(NPM_TEST, 9)]
    assert (found.effects["prompts"], "limit" in found.unspared[0].reason) == (14, True)


def test_rules_are_for_a_file_in_which_they_would_count():
    users = write("~/.claude/settings.json")
    assert counts("Edit: docs/a.md", "Edit: README.md", settings=(Path(users),)) == {"Edit(docs/**/*.md)": 5}
    managed = write("~/managed/managed-settings.json", allowManagedPermissionRulesOnly=True)
    assert Path(suggested("npm test").file).expanduser() == Path(managed)
    write(model=5)
    with pytest.raises(InputError, match="would ignore all of"):
        suggested("npm test")


def test_it_can_be_cancelled():
    (cancelled := Event()).set()
    with pytest.raises(CancelledError):
        suggested("npm test", cancelled=cancelled)
