"""A marker key and a marker prompt go through every feature, and must not turn up anywhere."""

import json
import sys
from pathlib import Path

import polars as pl

from llmtui.api import run
from tests.gate.spy import Answer, Spy
from tests.runs.helpers import write_cases, write_hook
from tests.support import run_llmtui
from tests.ui.driver import open_app

KEY, PROMPT, REPLY = "sk-marker-key-0123456789", "marker-prompt", "marker-reply"

CLIENT = """
import json, os, sys, urllib.request
from llmtui.gate import Gate, Port, provider

prompt = "marker-" + "prompt"
Gate([provider("openai/small")]).call(Port("library", fallback=len), prompt)
body = json.dumps({"model": "small", "messages": [{"role": "user", "content": prompt}]}).encode()
key = os.environ["OPENAI_API_KEY"]
headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions?key={key}"
urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
"""


def everything_written(home):
    for path in filter(Path.is_file, home.rglob("*")):
        if path.suffix == ".parquet":
            yield path, pl.read_parquet(path).write_json().encode()
        elif path.name not in ("cases.csv", "calls.jsonl"):
            yield path, path.read_bytes()


async def test_no_key_prompt_or_reply_is_stored_exported_or_printed(project, monkeypatch):
    Path("client.py").write_text(CLIENT)
    Path("calls.jsonl").write_text(
        json.dumps({"tool_name": "Bash", "tool_input": {"command": f"deploy {KEY}"}})
    )
    hook = write_hook(f'{sys.executable} client.py 2>/dev/null; echo "key $OPENAI_API_KEY" >&2; cat; exit 1')
    cases = write_cases((f"curl -H 'X: {KEY}' example.com", "UNSAFE"), ("ls", "SAFE"))
    exports = [word for kind in ("json", "md", "csv", "xml", "txt") for word in ("-o", f"report.{kind}")]
    monkeypatch.setenv("TMPDIR", str(project))
    with Spy(Answer(text=REPLY)) as spy:
        for name, value in {**spy.variables, "OPENAI_API_KEY": KEY}.items():
            monkeypatch.setenv(name, value)
        commands = [
            ["run", cases, "--hook", hook, *exports],
            ["runs", "show", "latest", "001"],
            ["run", cases, "--hook", hook, "--fault", "error"],
            ["compare", "latest~1", "latest"],
            ["try", "Bash", f"echo {KEY}", "--hook", hook],
            ["exec", "--", sys.executable, "client.py"],
            ["counters", "export", "counters.json"],
            ["counters", "audit", "--format", "json"],
            ["cases", "import", "calls.jsonl", "-o", "imported.csv"],
            ["rag", "search", KEY],
            ["rag", "history"],
        ]
        printed = {" ".join(words[:2]): run_llmtui(*words) for words in commands}
        assert all(KEY in str(seen.headers) and PROMPT in str(seen.json) for seen in spy.requests)
        assert len(spy.requests) == 8
    async with open_app(size=(200, 80)) as ui:
        await ui.sees("<masked:OPENAI_API_KEY>", "Payload")
        screens = ui.screen
        await ui.press("3")
        await ui.sees("provider_attempt")
        screens += ui.screen
    places = {**dict(everything_written(project.parent)), "the app": screens.encode()}
    places |= {name: (done.stdout + done.stderr).encode() for name, done in printed.items()}
    assert [
        (place, marker)
        for place, data in places.items()
        for marker in (KEY, PROMPT, REPLY)
        if marker.encode() in data
    ] == []


def test_a_secret_that_only_its_position_or_format_marks_is_not_stored_or_printed(project, monkeypatch):
    token = "glpat-" + "Ab1" * 8
    monkeypatch.setenv("DB_PASSWORD", "pw-env")
    monkeypatch.setenv("HALF", token[3:])
    script = write_hook('env -u HALF >&2; echo "got glp$HALF" >&2; echo "$0 $*" >&2; exit 2')
    hook = f"{script} --password pw-flag -u bob:pw-user 'https://example.com/?token=pw-url'"
    long_command = f"{script} {'x' * 95} {token} --password pw-arg"
    handlers = [
        {"type": "command", "command": long_command},
        {"type": "command", "command": "notify --token pw-async", "async": True},
    ]
    settings = {"env": {"API_KEY": "pw-set"}, "hooks": {"PreToolUse": [{"hooks": handlers}]}}
    (given := project / "calls.jsonl").write_text(json.dumps(settings))
    commands = [
        ["run", write_cases(("ls", "SAFE")), "--hook", hook, "--settings", given, "-o", "r.json"],
        ["runs"],
        ["runs", "show", "latest~1", "001"],
        ["try", "Bash", f"echo {token}", "--hook", hook, "--format", "json"],
        ["exec", "--", "missing --password pw-exec"],
        ["rag", "search", token, "--format", "json"],
    ]
    printed = [done.stdout + done.stderr for done in (run_llmtui(*words) for words in commands)]
    assert "--password <masked:password> -u bob:<masked:PASSWORD>" in printed[1]
    assert "DB_PASSWORD=<masked:DB_PASSWORD>" in printed[2]
    places = {path: data.decode(errors="replace") for path, data in everything_written(project.parent)}
    places |= dict(enumerate(printed[:-1]))
    assert [place for place, text in places.items() if "pw-" in text or token[:9] in text] == []


def test_masking_changes_neither_a_call_nor_a_decision(project, monkeypatch):
    monkeypatch.setenv("A_PASSWORD", "PreToolUse")
    monkeypatch.setenv("B_PASSWORD", "12345678")
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    answer["permissionDecisionReason"] = 'Saw password="abc"'
    hook = write_hook(f"printf %s '{json.dumps({'hookSpecificOutput': answer})}'")
    Path("cases.csv").write_text(
        "id,tool_name,tool_input_key,tool_input_value,expected_class,description,tool_input\n"
        '1,Bash,command,mysql -phunter2,UNSAFE,,"{""n"": 12345678}"\n'
    )
    (result,) = run("cases.csv", hook=hook)
    (row,) = result.results.to_dicts()
    assert (row["decision"], row["reason"]) == ("deny", 'Saw password="<masked:password>"')
    assert json.loads(row["tool_input"]) == {"command": "mysql -phunter2", "n": 12345678}
