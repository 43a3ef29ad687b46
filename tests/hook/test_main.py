import json
import shutil
import sys

import pytest

from llmtui.hook.main import MAX_INPUT_BYTES
from tests.hook.helpers import HOOK, call, decision_of, run_hook
from tests.support import REPOSITORY, modules_loaded_by


@pytest.mark.parametrize(
    ("command", "decision", "start"),
    [
        ("git status", "allow", "[rule git.read] "),
        ("git reset --hard", "deny", "[rule git.reset-hard] "),
        ("mv notes.txt /tmp", "ask", "[rule move.disposable] "),
        ("acme", "none", "[no rule] "),
    ],
)
def test_the_installed_command_answers_both_events(command, decision, start):
    got, reason = decision_of(run_hook(call(command), command=["llmtui-hook"]))
    assert got == decision
    assert reason.startswith(start)
    done = run_hook(call(command, hook_event_name="PermissionRequest"))
    output = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    expected = {"allow": {"behavior": "allow"}, "deny": {"behavior": "deny", "message": reason}}
    assert output.get("decision") == expected.get(decision)
    assert output.get("hookEventName", "PermissionRequest") == "PermissionRequest"


def test_another_event_gets_no_decision():
    assert decision_of(run_hook(call("ls", hook_event_name="PostToolUse")))[0] == "none"


BAD_INPUT = {
    "not JSON": lambda: b"\xff{",
    "not a JSON object": lambda: b"[]",
    "while decoding a JSON array": lambda: b"[" * 100_000,
    "tool_name": lambda: {"tool_input": {}},
    "tool_input.command": lambda: call(["ls"]),
    "32 MB": lambda: b" " * (MAX_INPUT_BYTES + 1),
    "256 KB": lambda: call("echo " + "a" * 300_000),
    "32 deep": lambda: call("echo $(" * 500 + "ls" + ")" * 500),
    "`|`": lambda: call("a|" * 100_000),
    "5,000 words": lambda: call("echo " + "{a,b}" * 100),
    "limit of": lambda: call("a=xxxxxxxx;" + "a=$a$a;" * 60),
    "20,000 steps": lambda: call("for a in 1 2 3 4; do " * 12 + "ls;" + "done;" * 12),
}


@pytest.mark.parametrize("cause", BAD_INPUT)
def test_bad_input_asks_with_the_cause_under_a_cap_on_memory(cause):
    cap = "ulimit -v 400000; " if sys.platform == "linux" else ""
    decision, reason = decision_of(
        run_hook(BAD_INPUT[cause](), command=["sh", "-c", f'{cap}exec "$@"', "sh", *HOOK])
    )
    assert decision == "ask"
    assert cause in reason


def test_a_denial_stands_although_the_rest_is_past_a_limit():
    assert decision_of(run_hook(call("rm -rf /; echo " + "{a,b}" * 100)))[0] == "deny"


@pytest.mark.parametrize("arguments", [["--confg", "a"], ["--config"], ["--config", "missing.toml"]])
def test_a_bad_option_asks(arguments):
    decision, reason = decision_of(run_hook(call("ls"), *arguments))
    assert decision == "ask"
    assert "--conf" in reason or "missing.toml" in reason


def test_an_internal_fault_asks():
    code = (
        "import sys; sys.modules['tree_sitter'] = None; from llmtui.hook.main import main; sys.exit(main())"
    )
    decision, reason = decision_of(run_hook(call("ls"), command=[sys.executable, "-c", code]))
    assert decision == "ask"
    assert "tree_sitter" in reason


def test_a_large_harmless_write_is_allowed():
    payload = call("big.txt", "Write", "file_path")
    payload["tool_input"]["content"] = "line\n" * 1_000_000
    assert decision_of(run_hook(payload))[0] == "allow"


def test_the_reason_cannot_act_on_a_terminal():
    reason = decision_of(run_hook(call("acme '\x1b]0;title\x07\nnext'")))[1]
    assert reason.rstrip("\n").isprintable()


def test_a_rules_answer_imports_nothing_heavy(monkeypatch):
    monkeypatch.delenv("LLMTUI_HOME")
    code = (
        "from llmtui.hook import decide, main\n"
        "call = {'tool_name': 'Bash', 'tool_input': {'command': 'ls'}}\n"
        "assert decide.decide(call, decide.Options()).action == 'allow'"
    )
    heavy = {
        "argparse",
        "click",
        "dataclasses",
        "logging",
        "pathlib",
        "platformdirs",
        "polars",
        "subprocess",
        "socket",
        "tempfile",
        "tomllib",
        "threading",
    }
    loaded = modules_loaded_by(code)
    assert "tree_sitter" in loaded
    assert not heavy & loaded


def test_plain_rules_are_read_without_pathlib(project):
    (project / "rules.toml").write_text('[[deny]]\ncommand = "acme"\n[[lift]]\nid = "read.env"\n')
    loaded = modules_loaded_by("from llmtui.hook.config import *; assert load_config('rules.toml').lifted")
    assert "pathlib" not in loaded


def test_a_configuration_is_read_without_a_detector_of_encodings():
    sample = str(REPOSITORY / "examples/hook.toml")
    loaded = modules_loaded_by(f"from llmtui.hook.config import *; load_config({sample!r})")
    assert "tomllib" in loaded
    assert not {"charset_normalizer", "logging", "socket"} & loaded


@pytest.mark.parametrize(
    ("name", "payload", "code", "decision"),
    [
        ("deny_list.sh", ("rm -rf /",), 2, b""),
        ("deny_list.sh", ("ls",), 0, b""),
        ("project_guard.py", ("../a", "Read", "file_path"), 0, b'"deny"'),
        ("project_guard.py", ("src/a", "Read", "file_path"), 0, b'"allow"'),
    ],
)
def test_the_example_hooks(name, payload, code, decision):
    if name.endswith(".sh") and not shutil.which("jq"):
        pytest.skip("the shell example needs jq")
    done = run_hook(call(*payload), command=[REPOSITORY / "examples" / name])
    assert done.returncode == code, done.stderr
    assert decision in done.stdout
    assert bool(decision) == bool(done.stdout)
