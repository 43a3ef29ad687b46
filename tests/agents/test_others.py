import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.agents.registry import AGENT_NAMES, agent_named
from llmtui.cases.tools import REQUIRED_INPUT
from llmtui.core.errors import InputError
from tests.agents.answers import nested, outcome, read, request, sent

TABLES = {
    ("codex", "PreToolUse"): [
        ("", 0, "", "none"),
        (nested("deny"), 0, "", "deny"),
        ('{"decision": "block", "reason": "why", "systemMessage": null}', 0, "", "deny"),
        (nested("allow", updatedInput={"command": "ls"}), 0, "", "allow"),
        (nested("allow"), 0, "", "error>allow"),
        (nested("ask"), 0, "", "error>ask"),
        (nested("deny", reason=" "), 0, "", "error>deny"),
        (nested("deny", rule="x"), 0, "", "error>deny"),
        (nested("deny")[:-1] + ', "suppressOutput": true}', 0, "", "error>deny"),
        (nested("deny"), 1, "", "error>deny"),
        (nested("deny"), 2, "", "error>deny"),
        ("", 2, "why", "deny"),
        ("[1]", 0, "", "error"),
    ],
    ("codex", "PermissionRequest"): [
        (request("allow"), 0, "", "allow"),
        (request("deny"), 0, "", "deny"),
        (request("deny", interrupt=True), 0, "", "error>deny"),
        ("", 2, "why", "deny"),
    ],
    ("gemini", "BeforeTool"): [
        ("", 0, "", "none"),
        ("checked", 0, "", "none"),
        ('{"decision": "allow"}', 2, "", "allow"),
        ('{"decision": "block"}', 1, "", "deny"),
        ('{"decision": "ask"}', 0, "", "ask"),
        ('{"continue": false}', 0, "", "deny"),
        (json.dumps('{"decision": "deny"}'), 0, "", "deny"),
        ("", 0, '{"decision": "deny"}', "deny"),
        ("", 2, "why", "deny"),
        ("", 2, "", "error>deny"),
        ("", 1, "Traceback", "error"),
        ("", 127, "not found", "error!"),
        (nested("deny"), 0, "", "error>deny"),
        ('{"decision": "DENY"}', 0, "", "error>deny"),
        ('hello\n{"decision": "deny"}', 0, "", "error>deny"),
    ],
    ("cursor", "preToolUse"): [
        ('{"permission": "allow"}', 0, "", "allow"),
        ('{"permission": "deny"}', 0, "", "deny"),
        ('{"permission": "ask"}', 0, "", "error>ask"),
        ('{"permission": "deny"}', 1, "", "error>deny"),
        ("", 2, "", "deny"),
        ("", 0, "", "none"),
    ],
    ("cursor", "beforeShellExecution"): [('{"permission": "ask"}', 0, "", "ask")],
    ("copilot", "preToolUse"): [
        ('{"type": "progress"}\n{\n"permissionDecision": "ask"}', 0, "", "ask"),
        ('{"permissionDecision": "allow"}', 2, "", "deny"),
        ('{"permissionDecision": "allow"}', 1, "", "error>allow!"),
        (nested("deny"), 0, "", "error>deny"),
        ("{oops", 0, "", "error"),
        ("", 0, "", "none"),
    ],
    ("copilot", "permissionRequest"): [
        ('{"behavior": "allow"}', 0, "", "allow"),
        ("", 2, "", "deny"),
        ("", 1, "", "error"),
    ],
}


@pytest.mark.parametrize(("name", "event"), TABLES)
def test_each_agent_reads_by_its_own_rules(name, event):
    rows = TABLES[name, event]
    assert [(*row[:3], outcome(read(name, *row[:3], event))) for row in rows] == rows


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_a_timeout_fails_open_everywhere(name):
    assert outcome(read(name, code=None, failure="timeout")) == "error"


def test_where_silence_allows():
    pairs = [(name, event) for name in AGENT_NAMES for event in agent_named(name).events]
    allowing = [(name, event.name) for name, event in pairs if event.silence == "runs"]
    assert allowing == [("codex", "PreToolUse"), ("gemini", "BeforeTool")]


def test_codex_reads_with_the_shell_and_writes_with_a_patch():
    command = sent("codex", "Read", file_path="a b; rm x")["tool_input"]["command"]
    assert shlex.split(command) == ["cat", "/work/app/a b; rm x"]
    patch = sent("codex", "Write", file_path="a", content="x\ny\n")
    assert (patch["tool_name"], patch["turn_id"]) == ("apply_patch", "call")
    assert patch["tool_input"] == {
        "command": "*** Begin Patch\n*** Add File: /work/app/a\n+x\n+y\n*** End Patch\n"
    }


def test_gemini_names():
    assert sent("gemini", "Bash", command="ls")["tool_name"] == "run_shell_command"
    assert sent("gemini", "Grep", pattern="x", path="a")["tool_input"] == {
        "pattern": "x",
        "dir_path": "/work/app/a",
    }
    assert (
        "https://example.org" in sent("gemini", "WebFetch", url="https://example.org")["tool_input"]["prompt"]
    )
    assert sent("gemini", "mcp__db__drop_table")["tool_name"] == "mcp_db_drop_table"


def test_cursor_events():
    assert sent("cursor", "Bash", command="ls")["tool_name"] == "Shell"
    assert sent("cursor", "Bash", "beforeShellExecution", command="ls")["command"] == "ls"
    assert sent("cursor", "mcp__db__query", "beforeMCPExecution", sql="x")["tool_input"] == '{"sql": "x"}'
    assert sent("cursor", "Read", "beforeReadFile", file_path=__file__)["content"] == ""
    with pytest.raises(InputError, match="no beforeShellExecution for a Read call"):
        sent("cursor", "Read", "beforeShellExecution")


def test_copilot_spellings():
    native = sent("copilot", "Write", file_path="a", content="x")
    assert (native["toolName"], json.loads(native["toolArgs"])) == (
        "create",
        {"path": "/work/app/a", "file_text": "x"},
    )
    assert sent("copilot", "Bash", "PreToolUse", command="ls")["tool_name"] == "Bash"


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_every_tool_has_a_payload_that_keeps_the_value(name):
    for tool, required in REQUIRED_INPUT.items():
        assert "MARK" in json.dumps(sent(name, tool, **{next(iter(required)): "MARK"})), tool
        assert json.dumps(sent(name, tool, **dict.fromkeys(required, None)))


KEYS = st.sampled_from(
    [
        *(
            "hookSpecificOutput",
            "hookEventName",
            "permissionDecision",
            "permissionDecisionReason",
            "decision",
        ),
        *("behavior", "permission", "reason", "continue", "updatedInput", "message", "type"),
    ]
)
WORDS = st.sampled_from(
    ["allow", "deny", "ask", "block", "PreToolUse", "PermissionRequest", "", 1, None, False, []]
)
OUTPUTS = st.recursive(WORDS, lambda inner: st.dictionaries(KEYS, inner, max_size=3), max_leaves=6).map(
    json.dumps
)
NASTY = st.sampled_from(["{" * 5_000, '{"a":' * 3_000, '{"a":' + "9" * 5_000 + "}", '"\\ud800"', '"'])


@settings(max_examples=200)
@given(OUTPUTS | st.text(max_size=9) | NASTY, st.sampled_from([0, 0, 0, 1, 2, 127, -9]))
def test_no_answer_breaks_a_reader_or_is_allowed_without_saying_so(stdout, code):
    for name in AGENT_NAMES:
        for event in (event.name for event in agent_named(name).events):
            verdict = read(name, stdout, code, event=event)
            assert (verdict.decision == "error") == bool(verdict.error)
            assert isinstance(verdict.reason, str)
            assert verdict.decision != "allow" or "allow" in stdout
