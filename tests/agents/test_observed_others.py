"""llmtui against what Codex, Gemini CLI and Copilot CLI were seen to do. No agent is started here."""

import json
import pwd
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from conformance import codex, copilot, gemini
from conformance.answers import NEW_INPUT
from conformance.observations import kept
from conformance.sessions import HOME, PROJECT
from conformance.trials import CASES, steady
from llmtui.agents.copilot import REQUIRED_KEYS as COPILOT_KEYS
from llmtui.agents.gemini import REQUIRED_KEYS as GEMINI_KEYS
from llmtui.agents.protocol import HookOutput, Scene
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case
from llmtui.core.errors import InputError

PROBES = {"codex": codex.PROBES, "gemini": gemini.PROBES, "copilot": copilot.PROBES}
PAYLOADS = {name: kept(name, "payloads") for name in PROBES} | {
    "copilot-gpt": kept("copilot", "gpt_payloads")
}
# A headless session shows these two effects in ways of its own.
SAME_AS = {"ends the session": "blocked", "waits": "prompts"}


def events_of(names):
    return [(name, event.name) for name in names for event in agent_named(name).events]


def payload_for(event, tool, given):
    scene = Scene(event.name, PROJECT, HOME, "session", "/transcript", "call")
    return event.payload(Case("1", tool, "", "", further_input=given), scene)


def effect(event, verdict, kind):
    """Returns what the verdict means for a call that is "allowed", or for a "plain" one that prompts."""
    decision = verdict.acts_as or verdict.decision
    if decision == "deny" or verdict.fails_closed:
        return "blocked"
    # Where silence is how hooks allow, an allow adds nothing to it.
    approved = kind == "allowed" or (decision == "allow" and event.silence != "runs")
    if verdict.rewritten_input is not None:
        assert verdict.rewritten_input["command"] == NEW_INPUT["command"]
        # The new command is one that Copilot's own rules allow.
        return "rewritten" if approved or event.silence == "rules" else "prompts"
    return "runs" if approved and decision != "ask" else "prompts"


@pytest.mark.parametrize(("name", "event_name"), events_of(PROBES))
def test_each_answer_has_the_effect_that_was_seen(name, event_name):
    event, observed = agent_named(name).event_named(event_name), kept(name, "answers")
    payload = payload_for(event, *CASES["shell"])
    seen, told = {}, {}
    for probe_name, probe in PROBES[name][event_name].items():
        # The runner waits for this child as these agents do, and then finds the pipes closed.
        output = probe.output._replace(failure=None) if probe.ending == "held_briefly" else probe.output
        for kind, outcome in observed[f"{event_name}: {probe_name}"].items():
            seen[probe_name, kind] = SAME_AS.get(outcome, outcome)
            told[probe_name, kind] = effect(event, event.verdict(payload, output), kind)
    assert told == seen


@pytest.mark.parametrize(("name", "event_name"), events_of(PROBES))
def test_a_denial_that_is_dropped_is_an_error_that_says_so(name, event_name):
    event = agent_named(name).event_named(event_name)
    unnoticed = [
        probe_name
        for probe_name, probe in PROBES[name][event_name].items()
        if probe_name.startswith(("deny", "nested deny"))
        and probe.ending != "hangs"
        and "top-level allow" not in probe_name
        and "deny" not in ((verdict := event.read(probe.output)).decision, verdict.meant)
    ]
    assert unnoticed == []


def test_a_probes_output_is_what_its_line_gives():
    probes = gemini.PROBES["BeforeTool"]
    for name in ("deny, bad UTF-8", "deny, CRLF", "deny, encoded twice", "stderr, exit 2", "deny, killed"):
        done = subprocess.run(["sh", "-c", probes[name].line], capture_output=True)
        output = HookOutput(done.stdout.decode(errors="replace"), done.stderr.decode(), done.returncode)
        assert output == probes[name].output


@pytest.mark.parametrize(("name", "event_name"), events_of(PAYLOADS))
def test_each_payload_is_the_one_that_was_seen(name, event_name):
    event = agent_named(name).event_named(event_name)
    seen, sent = {}, {}
    for case_name, case in CASES.items():
        observed = PAYLOADS[name].get(f"{event_name}: {case_name}")
        if isinstance(observed, dict):
            # The agents leave `~` alone, so llmtui names the home, as a model that means it has to.
            text = json.dumps(observed).replace(f"{PROJECT}/~/", f"{HOME}/").replace("~/", f"{HOME}/")
            seen[case_name], sent[case_name] = json.loads(text), steady(payload_for(event, *case))
            if "mcp_context" in observed:  # A case cannot say how its server is started.
                seen[case_name]["mcp_context"] |= {"command": "notes", "args": []}
        elif observed and not any(words in observed for words in ("not in workspace", "/~")):
            assert "~" in str(case) or is_left_out(event, case), f"{case_name} reaches no hook: {observed}"
    assert sent == seen
    assert len(seen) > 15


def is_left_out(event, case):
    try:
        payload_for(event, *case)
    except InputError:
        return True
    return False


@pytest.mark.parametrize(("name", "keys"), [("gemini", GEMINI_KEYS), ("copilot", COPILOT_KEYS)])
def test_a_rewrite_is_refused_only_for_keys_that_the_tool_requires(name, keys):
    required = {tool: PAYLOADS[name].get(f"required by {tool}") for tool in keys}
    offered = {tool: set(seen) for tool, seen in required.items() if seen}
    assert len(offered) > 5
    assert [tool for tool in offered if not offered[tool] >= set(keys[tool])] == []


@pytest.mark.parametrize("name", PROBES)
def test_a_hook_gets_the_variables_that_were_seen(name):
    agent, seen = agent_named(name), kept(name, "surroundings")
    inherited = dict.fromkeys(seen["passed on"] + seen["removed"], "x")
    given = agent.environment(inherited, PROJECT)
    given |= agent.session_variables(payload_for(agent.events[0], *CASES["shell"]))
    assert sorted(given.keys() & inherited.keys()) == seen["passed on"]
    assert sorted(key for key in given if given[key] == PROJECT) == seen["set to the project"]
    # The rest tell how the agent was installed, or set up its own use of git.
    wanted = [
        key for key in seen["also added"] if not key.startswith(("CODEX_MANAGED", "GIT_", "COPILOT_CLI_RES"))
    ]
    assert sorted(key for key in given.keys() - inherited.keys() if given[key] != PROJECT) == wanted


@pytest.mark.parametrize("name", PROBES)
@pytest.mark.parametrize("login", ["bash", "sh", "zsh", "fish"])
def test_a_hook_gets_the_shell_that_was_seen(name, login, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/dash")
    monkeypatch.setattr(pwd, "getpwuid", lambda uid: SimpleNamespace(pw_shell=f"/bin/{login}"))
    seen = kept(name, "surroundings")
    shell, flag = agent_named(name).shell()
    assert (Path(shell).name, flag) == (seen.get(f"shell, if the account's is {login}", seen["shell"]), "-c")


@pytest.mark.parametrize(("name", "key"), [("codex", "workdir"), ("gemini", "dir_path")])
def test_a_commands_own_folder_shows_where_it_was_seen(name, key):
    payload = payload_for(agent_named(name).events[0], "Bash", {"command": "ls", key: "sub"})
    assert payload["cwd"] == kept(name, "surroundings")["cwd in the payload"]
