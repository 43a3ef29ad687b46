"""Holds llmtui to what the real Claude Code was seen to send to a hook, and to do with its answer."""

import pytest

from conformance.answers import NEW_INPUT, REQUEST, TOOL_USE, printed
from conformance.claude import answers, payloads
from conformance.claude.session import ROOT
from conformance.claude.world import tool_call
from conformance.observations import changes, kept
from llmtui.agents import claude
from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case

# A hook is not told of a session's process, socket and notes, since a test has none.
NOT_INVENTED = """
    CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN
    CLAUDE_CODE_PERSONS_COREDUMP_FILTER CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS
    CLAUDE_CODE_STARTER_SAVES_NOTHING CLAUDE_PID
"""


def effect_of(event, output, setting="plain", tool="Bash"):
    """Returns the effect in the observations' words, from the verdict alone."""
    verdict = claude.read(claude.CONTRACTS[event], output, blocks_on_failure=setting == "block")
    new = verdict.rewritten_input
    if verdict.fails_closed or (new is not None and claude.flaw_in_input(tool, new)):
        return "blocked"
    by_rule = "runs" if event == "PreToolUse" and setting != "plain" else "prompts"
    effects = {"allow": "runs", "ask": "prompts", "deny": "blocked", "defer": "stopped"}
    is_rewritten = new is not None and new.get("command") == NEW_INPUT["command"]
    return effects.get(verdict.acts_as or verdict.decision, by_rule) + " rewritten" * is_rewritten


def payload_of(call, event, cwd="project"):
    tool, tool_input = tool_call(call, ROOT)
    scene = Scene(event, str(ROOT / cwd), str(ROOT / "home"), "session", "transcript", "call")
    return claude.AGENT.event_named(event).payload(Case("1", tool, "", "", further_input=tool_input), scene)


def differences(seen, expected):
    assert seen.keys() == expected.keys(), "The probes have changed. Observe them again, with --keep."
    assert all(seen.values())
    return list(changes(seen, expected))


@pytest.mark.parametrize(
    ("suite", "event"), [("tool_use_answers", "PreToolUse"), ("request_answers", "PermissionRequest")]
)
def test_each_answer_of_a_command_has_the_observed_effect(suite, event):
    seen = kept("claude", suite)
    expected = {
        name: {setting: effect_of(event, probe.output, setting) for setting in seen.get(name, ())}
        for name, probe in answers.command_probes(event).items()
    }
    assert differences(seen, expected) == []


def test_each_answer_of_another_handler_has_the_observed_effect():
    seen, expected = kept("claude", "handler_answers"), {}
    for event in claude.CONTRACTS:
        for name, reply in (answers.http_probes(event) | {answers.MISSING_PROGRAM: answers.NO_START}).items():
            key = f"{event}: {name}"
            expected[key] = {
                setting: effect_of(event, reply.output, setting) for setting in seen.get(key, ())
            }
    assert differences(seen, expected) == []


@pytest.mark.parametrize("event", claude.CONTRACTS)
def test_a_denial_that_is_dropped_is_an_error_that_says_so(event):
    verdicts = {
        name: claude.read(claude.CONTRACTS[event], probe.output)
        for name, probe in answers.command_probes(event).items()
        if "deny" in name
    }
    unnoticed = [
        name for name, verdict in verdicts.items() if "deny" not in (verdict.decision, verdict.meant)
    ]
    assert unnoticed == []
    assert all(bool(verdict.error) == (verdict.decision == "error") for verdict in verdicts.values())


def test_a_new_input_is_refused_where_the_agent_refused_it():
    expected = {}
    for event, spelling, word in (("PreToolUse", TOOL_USE, "ask"), ("PermissionRequest", REQUEST, "allow")):
        for name, (call, new) in payloads.rewrites(event).items():
            output = printed(spelling.decide(word, "why"), spelling.rewrite(new)).output
            expected.setdefault(name, {})[event] = effect_of(event, output, tool=tool_call(call, ROOT)[0])
    assert differences(kept("claude", "rewrites"), expected) == []


def test_each_input_is_sent_as_observed():
    seen, expected = kept("claude", "inputs"), {}
    for call in payloads.CALLS:
        sent = {event: payload_of(call, event) for event in seen.get(call, ())}
        expected[call] = {event: [one["tool_name"], one["tool_input"]] for event, one in sent.items()}
    assert differences(seen, payloads.portable(expected)) == []


@pytest.mark.parametrize("event", claude.CONTRACTS)
@pytest.mark.parametrize("call", payloads.OUTLINED)
def test_the_payload_has_the_observed_keys_and_types(event, call):
    assert payloads.outline(payload_of(call, event)) == kept("claude", "surroundings")[f"{event}, {call}"]


@pytest.mark.parametrize("call", payloads.AFTER_CD)
def test_an_input_follows_the_folder_of_the_call(call):
    seen = kept("claude", "surroundings")["after cd sub"]
    sent = payloads.portable(payload_of(call, "PreToolUse", cwd="project/sub"))
    assert (sent["cwd"], sent["tool_input"]) == (seen["cwd"], seen[call])


def test_a_hook_gains_and_loses_the_observed_variables():
    seen = kept("claude", "surroundings")
    variables = claude.AGENT.environment(dict.fromkeys(seen["lost variables"], "1"), "/project")
    variables |= claude.AGENT.session_variables(payload_of("foo", "PreToolUse"))
    assert {*variables, "PWD"} == {*seen["gained variables"]} - {*NOT_INVENTED.split()}
    assert (variables["CLAUDE_CODE_SESSION_ID"] == "session") == seen["the session's variable is its id"]
