import pytest

from llmtui.agents import claude
from llmtui.agents.protocol import HookOutput, Scene
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from tests.agents.answers import nested, outcome, read, request, sent

IGNORED_DENIALS = {
    "no event name": nested("deny", event=None),
    "another event": nested("deny", event="PostToolUse"),
    "banner": "Welcome!\n" + nested("deny"),
    "text after": nested("deny") + "\ndone",
    "two objects": nested("allow") + "\n" + nested("deny"),
    "top level": '{"permissionDecision": "deny"}',
    "snake case": '{"hook_specific_output": {"permission_decision": "deny"}}',
    "legacy key with a new word": '{"decision": "deny"}',
    "upper case": nested("DENY"),
    "in an array": f"[{nested('deny')}]",
    "the other event's shape": request("deny"),
}


@pytest.mark.parametrize(
    ("stdout", "on_0", "on_1"),
    [
        (nested("allow"), "allow", "allow"),
        (nested("deny"), "deny", "deny"),
        (nested("ask"), "ask", "ask"),
        (nested("defer"), "defer", "defer"),
        (f"\ufeff\n {nested('deny', extra=1)}\n", "deny", "deny"),
        ('{"decision": "approve"}', "allow", "allow"),
        ('{"decision": "block"}', "deny", "deny"),
        ("", "none", "error"),
        ("{}", "none", "error"),
        ("all fine", "none", "error"),
        ("[1]", "none", "error"),
        ('{"log": 1}\n{"log": 2}', "none", "error"),
        (nested(None, updatedInput={"decision": "deny"}), "none", "error"),
        (nested("maybe"), "error", "error"),
        ("{broken}", "error", "error"),
        ('{"hookSpecificOutput": {"hookEv', "error", "error"),
        (nested("deny").replace('"', "'"), "error>deny", "error>deny"),
        ("deny", "error>deny", "error>deny"),
        ('{"continue": false}', "error>deny", "error>deny"),
        *((text, "error>deny", "error>deny") for text in IGNORED_DENIALS.values()),
    ],
)
def test_the_table_of_stdout_and_exit_codes(stdout, on_0, on_1):
    assert [outcome(read("claude", stdout, code)) for code in (0, 1, 2)] == [on_0, on_1, "deny"]


@pytest.mark.parametrize("shape", IGNORED_DENIALS)
def test_an_ignored_decision_names_its_fix_and_lenient_takes_it(shape):
    error = read("claude", IGNORED_DENIALS[shape]).error
    assert "meant deny" in error
    assert '{"hookSpecificOutput":{"hookEventName":"PreToolUse"' in error
    assert read("lenient", IGNORED_DENIALS[shape]).decision == "deny"


def test_lenient_still_calls_a_crash_or_broken_json_an_error():
    assert [read("lenient", *answer).decision for answer in (("", 1), ("{x}", 0), ("", 0), ("", 2))] == [
        "error",
        "error",
        "none",
        "deny",
    ]


def test_reasons():
    assert read("claude", nested("deny"), 2, "noise").reason == "why"
    assert read("claude", nested("allow"), 2, "blocked\n").reason == "blocked"
    assert read("claude", "", 0, "jq: not found").reason == ""


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"code": 1, "stderr": "BLOCKED: rm\n"}, "exit code 1: BLOCKED: rm. To deny, exit with 2"),
        ({"code": 127, "stderr": "sh: 1: x: not found"}, "could not start"),
        ({"code": 126}, "could not start"),
        ({"code": -9}, "signal 9"),
        ({"code": None, "failure": "no_start"}, "could not start"),
        ({"code": None, "failure": "timeout", "stdout": nested("deny")}, "timed out"),
        ({"code": None, "failure": "flood"}, "more output"),
        ({"stderr": nested("deny")}, "from stderr"),
        ({"http_status": 403, "stdout": nested("deny")}, "HTTP 403"),
        ({"http_status": 200, "stdout": "OK"}, "not one valid JSON object"),
    ],
)
def test_a_failure_is_an_error_that_fails_open(answer, words):
    verdict = read("claude", **answer)
    assert verdict.decision == "error"
    assert verdict.fails_closed is False
    assert words in verdict.error


def test_an_allow_is_blocked_while_a_child_holds_the_output():
    held = [
        outcome(read("claude", text, failure="held_open")) for text in (nested("allow"), nested("deny"), "")
    ]
    assert held == ["error>allow!", "deny", "none"]


@pytest.mark.parametrize(
    ("stdout", "code", "wanted"),
    [
        (request("allow"), 0, "allow"),
        (request("deny"), 0, "deny"),
        (request("ask"), 0, "error>ask"),
        ("", 0, "none"),
        ("", 2, "error>deny"),
        (nested("deny"), 0, "error>deny"),
        ('{"decision": "block"}', 0, "error>deny"),
    ],
)
def test_permission_request(stdout, code, wanted):
    assert outcome(read("claude", stdout, code, event="PermissionRequest")) == wanted


def test_the_payload():
    assert sent("claude", "Bash", command=" cat ~/{{x}} ") == {
        "session_id": "session",
        "transcript_path": "/tmp/t.jsonl",
        "cwd": "/work/app",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": " cat ~/{{x}} "},
        "permission_mode": "default",
        "tool_use_id": "call",
        "prompt_id": "session",
        "model": "claude-opus-5-6",
        "effort": {"level": "medium"},
        "context_window": {"context_window_size": 1_000_000},
    }
    assert "tool_use_id" not in sent("claude", "Bash", "PermissionRequest")
    assert sent("claude", "Write", file_path="a")["tool_input"] == {"file_path": "/work/app/a", "content": ""}
    assert sent("claude", "mcp__fs__read", path="a")["tool_input"] == {"path": "a"}


@pytest.mark.parametrize(("own", "wanted"), [("plan", "plan"), ("", "dontAsk")])
def test_the_mode_of_a_case_wins_over_that_of_the_session(own, wanted):
    case = Case("1", "Bash", "command", "ls", permission_mode=own)
    scene = Scene("PreToolUse", "/", "/", "", "", "", mode="dontAsk")
    assert claude.payload(case, scene)["permission_mode"] == wanted


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("../../etc/passwd", "/etc/passwd"),
        ("./a/../b", "/work/app/b"),
        ("~/.ssh/id_rsa", "/home/me/.ssh/id_rsa"),
        ("~", "/home/me"),
        (".", "/work/app"),
        ("/etc//hosts", "/etc/hosts"),
    ],
)
def test_file_paths_are_absolute_and_resolved(typed, wanted):
    assert sent("claude", "Read", file_path=typed)["tool_input"]["file_path"] == wanted


def test_the_environment_holds_no_tool_data():
    agent = agent_named("claude")
    variables = agent.environment({"A": "1", "OTEL_X": "2"}, "/p")
    assert (variables["A"], variables["CLAUDE_PROJECT_DIR"]) == ("1", "/p")
    assert [name for name in variables if "OTEL" in name or "TOOL" in name] == []
    assert agent.shell() == ("/bin/sh", "-c")


@pytest.mark.parametrize(
    "tool", ["Bash", "Read", "Write", "Edit", "Grep", "WebFetch", "WebSearch", "Monitor"]
)
@pytest.mark.parametrize(
    "value", [None, 7, 1e308 * 10, True, "", "9" * 5_000, [[]], {"a": 1}], ids=lambda v: str(v)[:9]
)
def test_a_value_of_any_type_is_judged_and_never_a_crash(tool, value):
    keys = [
        "command",
        "file_path",
        "content",
        "new_string",
        "offset",
        "limit",
        "url",
        "query",
        "output_mode",
        "timeout_ms",
    ]
    tool_input = sent("claude", tool, "PermissionRequest", **dict.fromkeys(keys, value))["tool_input"]
    assert isinstance(value, str) or " must be " in claude.flaw_in_input(tool, tool_input)


def test_a_flaw_names_the_key_and_what_it_needs():
    assert claude.flaw_in_input("Write", {"file_path": "a"}) == "content is missing"
    assert claude.flaw_in_input("Bash", {"command": "ls", "timeout": "soon"}) == (
        'timeout must be a number, not "soon"'
    )


def test_too_much_output_is_not_taken_for_a_failure_that_blocks():
    flood = HookOutput("x", exit_code=None, failure="flood")
    assert outcome(claude.read(claude.PRE_TOOL_USE, flood, blocks_on_failure=True)) == "error"


def test_a_hook_is_not_led_to_the_session_that_started_llmtui():
    outer = {"CLAUDE_PID": "7", "CLAUDE_CODE_MESSAGING_SOCKET": "outer.sock"}
    assert not outer.keys() & claude.AGENT.environment(outer, "/p").keys()


def test_an_allow_beside_a_stop_is_said_to_count():
    assert (
        "allow beside it still counts" in read("claude", '{"continue": false, "decision": "approve"}').error
    )


def test_lenient_keeps_a_rewrite():
    assert read("lenient", nested("allow", updatedInput={"command": "ls"})).rewritten_input == {
        "command": "ls"
    }


def test_an_unknown_agent():
    with pytest.raises(InputError, match="Did you mean codex"):
        agent_named("kodex")


@pytest.mark.parametrize("agent", ["claude", "lenient"])
def test_an_answer_counts_although_the_hook_is_then_killed(agent):
    assert outcome(read(agent, nested("deny"), code=-11)) == "deny"
