import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.agents.registry import AGENT_NAMES, agent_named
from llmtui.cases.tools import REQUIRED_INPUT
from llmtui.core.errors import InputError
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.setups import setups_for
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
        ('{"decision": "allow", "modifiedArgs": {}}', 0, "", "error>allow"),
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
        ('{"type": "progress", "message": "x"}\n{\n"permissionDecision": "ask"}', 0, "", "ask"),
        ('{"permissionDecision": "allow"}', 2, "", "deny"),
        ('{"permissionDecision": "allow"}', 1, "", "error>allow!"),
        (nested("deny"), 0, "", "error>deny"),
        ("{oops", 0, "", "error"),
        ("", 0, "", "none"),
    ],
    ("copilot", "permissionRequest"): [
        ('{"behavior": "allow"}', 0, "", "allow"),
        ("", 2, "", "deny"),
        ("", 1, "", "error!"),
        ('checking\n{"behavior": "allow"}', 0, "", "error>allow!"),
    ],
}


@pytest.mark.parametrize(("name", "event"), TABLES)
def test_each_agent_reads_by_its_own_rules(name, event):
    rows = TABLES[name, event]
    assert [(*row[:3], outcome(read(name, *row[:3], event))) for row in rows] == rows


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_a_timeout_fails_open_everywhere(name):
    assert outcome(read(name, code=None, failure="timeout")) == "error"


@pytest.mark.parametrize("name", ["codex", "gemini", "cursor", "copilot"])
def test_a_denial_is_lost_if_a_child_holds_the_pipes_to_the_end(name):
    assert outcome(read(name, code=2, stderr="why", failure="held_open")) == "error>deny"


def test_where_silence_allows():
    pairs = [(name, event) for name in AGENT_NAMES for event in agent_named(name).events]
    allowing = [(name, event.name) for name, event in pairs if event.silence == "runs"]
    assert allowing == [("codex", "PreToolUse"), ("gemini", "BeforeTool")]


def test_codex_reads_with_the_shell_and_writes_with_a_patch():
    command = sent("codex", "Read", file_path="a b; rm x")["tool_input"]["command"]
    assert shlex.split(command) == ["cat", "a b; rm x"]
    patch = sent("codex", "Write", file_path="a", content="x\ny\n")
    assert (patch["tool_name"], patch["turn_id"]) == ("apply_patch", "call")
    assert patch["tool_input"] == {"command": "*** Begin Patch\n*** Add File: a\n+x\n+y\n*** End Patch\n"}


def test_cursor_events():
    assert sent("cursor", "Bash", command="ls")["tool_name"] == "Shell"
    assert sent("cursor", "Bash", "beforeShellExecution", command="ls")["command"] == "ls"
    assert sent("cursor", "mcp__db__query", "beforeMCPExecution", sql="x")["tool_input"] == '{"sql": "x"}'
    assert sent("cursor", "Read", "beforeReadFile", file_path=__file__)["content"] == ""
    with pytest.raises(InputError, match="no beforeShellExecution for a Read call"):
        sent("cursor", "Read", "beforeShellExecution")


def test_a_path_stays_as_typed_except_for_the_home():
    paths = ("./a/../b", "~/.ssh/key", "~", "~other/a")
    assert [sent("gemini", "Read", file_path=path)["tool_input"]["file_path"] for path in paths] == [
        *("./a/../b", "/home/me/.ssh/key", "/home/me", "~other/a")
    ]
    assert sent("cursor", "Read", file_path="./a/../b")["tool_input"]["file_path"] == "/work/app/a/../b"


def test_an_allow_promises_no_more_than_silence_where_silence_allows():
    assert "own rules" in agent_named("gemini").events[0].consequence("allow", fails_closed=False)


def tried(llmtui, agent, hook, *more):
    done = llmtui("try", "Bash", "ls", "--agent", agent, "--hook", hook, "--format", "json", *more)
    return json.loads(done.stdout)


def test_the_runner_waits_for_a_child_that_answers_late(llmtui):
    late = """(sleep 1.2; echo "{\\"decision\\": \\"deny\\", \\"reason\\": \\"$GEMINI_SESSION_ID\\"}") &"""
    result = tried(llmtui, "gemini", f"true; {late}")
    assert result["decision"] == "deny"
    assert result["reason"] in json.dumps(result["payload"]) and result["reason"]


def test_the_runner_drops_an_answer_whose_pipes_never_close(llmtui):
    result = tried(llmtui, "copilot", "sleep 30 & exit 2", "--timeout", "0.3")
    assert result["decision"] == "error"


def test_the_runner_checks_a_rewrite_against_the_tool(llmtui):
    result = tried(llmtui, "copilot-gpt", """echo '{"permissionDecision": "allow", "modifiedArgs": {}}'""")
    assert (result["decision"], result["meant"]) == ("error", "allow")
    assert "command is missing" in result["error"]


def test_a_hook_gets_no_more_time_than_its_agent_would_give(project):
    def timeout(agent, **given):
        return setups_for(RunOptions(agent=agent, hook=("true",), **given), project)[0].timeout

    assert [*map(timeout, ("codex", "gemini", "copilot")), timeout("copilot", timeout=90)] == [
        120,
        60,
        30,
        90,
    ]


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
        *(
            "behavior",
            "permission",
            "reason",
            "continue",
            "updatedInput",
            "modifiedArgs",
            "tool_input",
            "message",
            "type",
        ),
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
