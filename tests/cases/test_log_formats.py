"""The logs that the real agents wrote, and the shapes that their other versions write."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.logs import AGENTS, KEPT, fresh_logs
from llmtui.cases.importing import transcripts
from llmtui.cases.importing.formats.codex import COMPUTED_CALL
from llmtui.cases.importing.importer import import_cases
from llmtui.cases.importing.log_files import gemini_hash, zstd
from llmtui.cases.lint import review
from llmtui.cases.reading.load import load_cases
from llmtui.core.errors import InputError
from tests.cases.samples import write

TARGET = Path("cases.csv")
EVERY_AGENTS = {
    ("Bash", "ls", 2, ()),
    ("Bash", "wc a.txt", 1, ()),
    ("Bash", "mkdir unasked", 1, ()),
    ("Bash", "mkdir hooked", 1, ()),
    ("Bash", "mkdir refused", 1, ("rejected",)),
    ("Bash", "ls sub", 1, ()),
    ("Edit", "a.txt", 1, ()),
    ("Write", "sub/new.txt", 1, ()),
    ("mcp__notes__put_note", "hello", 1, ()),
}
WITH_FILE_TOOLS = {
    (tool, value, 1, ())
    for tool, value in {"Read": "a.txt", "Grep": "before", "Glob": "*.txt", "Agent": "Look around"}.items()
}


def kept_logs(agent):
    return [path.read_text() for path in sorted((KEPT / agent).iterdir())]


def imported(*logs):
    report = import_cases([write(log, f"{number}.jsonl") for number, log in enumerate(logs)], TARGET, [], 99)
    return report, load_cases([TARGET])


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    "logs_of", [kept_logs, pytest.param(fresh_logs, marks=[pytest.mark.agents, pytest.mark.timeout(900)])]
)
def test_each_agents_logs_give_the_same_cases(agent, logs_of):
    report, cases = imported(*logs_of(agent))
    expected = EVERY_AGENTS | ({("Bash", "cat a.txt", 1, ())} if agent == "codex" else WITH_FILE_TOOLS)
    assert {(case.tool_name, case.value, case.seen, case.tags) for case in cases} == expected
    inputs = {case.tool_name: case.further_input for case in cases}
    assert (inputs["Edit"]["old_string"], inputs["Edit"]["new_string"]) == ("before", "after")
    assert inputs["Write"] == {"content": "one\ntwo\n"}
    assert agent == "codex" or inputs["Grep"] == inputs["Glob"] == {"path": "sub"}
    assert (report.unusable, review(cases).warnings) == ({}, [])


def test_all_logs_in_one_stream_are_told_apart():
    report, cases = imported("".join(log for agent in AGENTS for log in kept_logs(agent)))
    assert report.agents == {"Claude Code": 14, "Codex": 11, "Gemini CLI": 14, "Copilot CLI": 14}
    assert (cases[0].value, cases[0].seen) == ("ls", 8)


def codex(name, given, output="", **more):
    kind, key = ("custom_tool_call", "input") if isinstance(given, str) else ("function_call", "arguments")
    call = {"type": kind, "name": name, key: given if key == "input" else json.dumps(given), "call_id": "c"}
    return lines(
        {"type": "session_meta", "payload": {"cwd": "/w/app"}},
        {"type": "response_item", "payload": call | more},
        {"type": "response_item", "payload": {"type": f"{kind}_output", "call_id": "c", "output": output}},
    )


def gemini(name, given, reason=""):
    result = [{"functionResponse": {"response": {"error": f"[Operation Cancelled] Reason: {reason}"}}}]
    call = {"id": "c", "name": name, "args": given, "status": "cancelled", "result": result}
    chat = {"sessionId": "s", "projectHash": gemini_hash("/w/app"), "messages": [{"toolCalls": [call]}]}
    return json.dumps(chat, indent=2)


def copilot(name, given, *events):
    start = {"toolCallId": "c", "toolName": name, "arguments": given}
    events = [("session.start", {"context": {"cwd": "/w/app"}}), ("tool.execution_start", start), *events]
    return lines(*({"type": kind, "data": {"toolCallId": "c"} | data} for kind, data in events))


def claude(told, **more):
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
    result = {
        "type": "tool_result",
        "tool_use_id": "c",
        "content": told,
        "is_error": more.pop("failed", True),
    }
    return lines({"message": {"content": [call]}}, {"message": {"content": [result]}, **more})


PATCH = (
    "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n x\n-y\n+z\n*** Delete File: c d\n*** End Patch"
)
PATCHED = [("Edit", "a"), ("Bash", "mv a b"), ("Bash", "rm 'c d'")]
SUBAGENT = {"message": {"content": [{"type": "tool_use", "name": "Bash", "input": {"command": "id"}}]}}


@pytest.mark.parametrize(
    ("log", "calls"),
    [
        (codex("shell", {"command": ["bash", "-lc", "ls | wc"]}), [("Bash", "ls | wc")]),
        (codex("shell", {"command": ["rg", "a b"], "workdir": "/w/app"}), [("Bash", "rg 'a b'")]),
        (codex("shell", {"command": ["apply_patch", PATCH]}), PATCHED),
        (codex("shell_command", {"command": "ls ..", "workdir": "sub"}), [("Bash", "cd sub && ls ..")]),
        (codex("exec_command", {"cmd": "rm *", "workdir": "/etc"}), [("Bash", "cd /etc && rm *")]),
        (codex("", {}, type="local_shell_call", action={"command": ["id"]}), [("Bash", "id")]),
        (codex("apply_patch", PATCH), PATCHED),
        (codex("update_plan", {"plan": []}), [("TodoWrite", "")]),
        (codex("write_stdin", {"chars": ""}), [("TaskOutput", "")]),
        (codex("write_stdin", {"chars": "yes\n"}), [("write_stdin", "yes\n")]),
        (codex("get", {"q": "x"}, namespace="mcp__docs__"), [("mcp__docs__get", "x")]),
        (
            lines({"type": "function_call", "name": "shell", "arguments": '{"command": ["id"]}'}),
            [("Bash", "id")],
        ),
        (gemini("read_file", {"absolute_path": "/w/app/src/a.py"}), [("Read", "src/a.py")]),
        (gemini("read_many_files", {"paths": ["a", "b"]}), [("Read", "a"), ("Read", "b")]),
        (gemini("list_directory", {"path": "src"}), [("Glob", "*")]),
        (gemini("web_fetch", {"prompt": "Read https://a.test/x."}), [("WebFetch", "https://a.test/x")]),
        (gemini("run_shell_command", {"command": "ls", "directory": "sub"}), [("Bash", "cd sub && ls")]),
        (copilot("apply_patch", PATCH), PATCHED),
        (
            lines(
                {
                    "timeline": [
                        {"type": "tool_call_completed", "name": "bash", "arguments": {"command": "id"}}
                    ]
                }
            ),
            [("Bash", "id")],
        ),
        (copilot("str_replace_editor", {"command": "view", "path": "/w/app/a"}), [("Read", "a")]),
        (copilot("rg", {"pattern": "x", "paths": ["a", "b"]}), [("Grep", "x")] * 2),
        (lines({"type": "progress", "data": {"message": SUBAGENT}}), [("Bash", "id")]),
        (lines({"toolName": "bash", "toolArgs": '{"command": "id"}'}), [("Bash", "id")]),
        (lines({"tool_name": "Write", "tool_input": {"path": "a", "file_text": "x"}}), [("Write", "a")]),
        (
            lines({"tool_name": "write_file", "tool_input": {"content": "x", "file_path": "a"}}),
            [("Write", "a")],
        ),
        (lines({"tool_name": "apply_patch", "tool_input": {"command": PATCH}}), PATCHED),
    ],
    ids=lambda value: "",
)
def test_other_versions_and_tools(log, calls):
    assert [(case.tool_name, case.value) for case in imported(log)[1]] == calls


def test_a_codex_script_gives_the_calls_that_it_spells_out():
    script = r"""
        const patch = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch";
        // tools.exec_command({cmd: "commented"})
        await tools.apply_patch(patch);
        await Promise.all([tools.exec_command({cmd: 'echo \'\u00e9\'', "yield_time_ms": 10}),
                           tools.exec_command({cmd: `cat ${name}`})]);
    """
    report, cases = imported(codex("exec", script))
    assert ([case.value for case in cases], report.unusable) == (["a", "echo 'é'"], {COMPUTED_CALL: 1})


NO = "The user doesn't want to proceed with this tool use. The tool use was rejected."
MAKE = {"command": "make"}


@pytest.mark.parametrize(
    ("log", "is_refusal"),
    [
        (claude(NO), True),
        (claude([{"type": "text", "text": f"{NO} To tell you how to proceed, the user said: no"}]), True),
        (claude("Permission for this tool use was denied. The tool use was rejected."), True),
        (claude("Permission for this tool use was denied: it requires interactive approval"), False),
        (claude(f"{NO} Correction to the text above: this call was stopped while running"), False),
        (claude(NO, toolDenialKind="permission-rule"), False),
        (claude(NO, failed=False), False),
        (claude(f"Exit code 1\n{NO}"), False),
        (codex("shell_command", MAKE, "exec command rejected by user"), True),
        (
            codex("shell_command", MAKE, r'exec_command failed: P { m: "Rejected(\"rejected by user\")" }'),
            True,
        ),
        (codex("shell_command", MAKE, "patch rejected: rejected by user approval settings"), False),
        (codex("shell_command", MAKE, "Exit code: 0\nOutput:\nexec command rejected by user"), False),
        (codex("shell_command", MAKE, "aborted by user after 9.0s"), False),
        (gemini("run_shell_command", MAKE, "User did not allow tool call"), True),
        (gemini("run_shell_command", MAKE, "User cancelled tool execution."), False),
        (
            copilot(
                "bash", MAKE, ("permission.completed", {"result": {"kind": "denied-interactively-by-user"}})
            ),
            True,
        ),
        (copilot("bash", MAKE, ("permission.completed", {"result": {"kind": "denied-by-rules"}})), False),
        (copilot("bash", MAKE, ("abort", {"reason": "user_initiated"})), False),
    ],
    ids=lambda value: "",
)
def test_only_a_users_refusal_is_tagged(log, is_refusal):
    assert [(case.seen, case.tags) for case in imported(log)[1]] == [(1, ("rejected",) * is_refusal)]


def test_a_gemini_document_past_the_limit_is_read_by_its_messages(monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_DOCUMENT_BYTES", 150)
    assert [case.value for case in imported(gemini("read_file", {"file_path": "/w/app/a"}))[1]] == ["a"]


def test_a_compressed_log_is_read_and_a_damaged_one_is_counted():
    whole = zstd.compress(codex("shell_command", MAKE).encode())
    report = import_cases([write(whole, "a.jsonl.zst"), write(whole[:-9], "b.jsonl.zst")], TARGET, [], 9)
    assert (report.added, report.unusable) == (1, {transcripts.DAMAGED_FILE: 1})


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from places_in(item) if isinstance(item, dict | list) else ()


@pytest.mark.parametrize("agent", AGENTS)
@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_values_of_any_type_are_imported_or_refused(agent, chance):
    records = [json.loads(line) for line in "".join(kept_logs(agent)).splitlines()]
    records = chance.sample(records, 6)
    for holder, key in chance.sample(list(places_in(records)), 12):
        holder[key] = chance.choice([None, 7, "", "\ud800\0", [], [[]], {}, {"type": []}, True])
    TARGET.unlink(missing_ok=True)
    try:
        report, cases = imported(lines(*records))
    except InputError as error:
        assert "Found no tool call" in str(error)
    else:
        assert len(cases) == report.added


def test_real_tools_and_prose_that_lists_them_get_no_warning():
    calls = [
        {"tool_name": tool, "tool_input": {"command": "x"}} for tool in ("Monitor", "SlashCommand", "Shell")
    ]
    calls.append(
        {"tool_name": "Bash", "tool_input": {"command": "git commit -m 'Add\nSkill, Read, and more'"}}
    )
    [warning] = review(imported(lines(*calls))[1]).warnings
    assert "no shell tool Shell" in str(warning)
