"""Recording a model's replies, and answering from the recording in another checkout."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui import api
from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from llmtui.gate import events
from llmtui.gate.replay.recording import read_recording
from llmtui.gate.replay.tape import Take, Tape
from llmtui.gate.seal.sealing import obstacle
from llmtui.store import Store
from tests.gate.sealing import needs_filter
from tests.gate.spy import Answer
from tests.runs.helpers import write_cases

KEY = "a-dummy-key-of-some-length"
ASK = """
import json, os, sys, urllib.request
def ask(prompt, variable="OPENAI_BASE_URL", path="/chat/completions", **more):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}], **more}).encode()
    headers = {"Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "")}
    request = urllib.request.Request(os.environ[variable] + path, body, headers)
    try:
        with urllib.request.urlopen(request) as reply:
            return reply.headers["Content-Type"] + " " + reply.read().decode()
    except urllib.error.HTTPError as error:
        return f"{error.code} {error.headers['x-should-retry']}"
"""
BY_GATEWAY = ASK + "print(ask(sys.stdin.read()), file=sys.stderr)"
BY_LIBRARY = """
import sys
from llmtui.gate import Gate, Port, provider
gate = Gate([provider("openrouter/has-no-key"), provider("openai/m")])
print(gate.call(Port("p", lambda _: "fallback"), sys.stdin.read()).value, file=sys.stderr)
"""
HOOK = f"{sys.executable} guard.py"


@pytest.fixture
def model(spy, monkeypatch):
    """A model that never gives the same answer twice."""
    spy.answer = lambda seen: Answer(f"answer {len(spy.requests)} for {seen.headers.get('Authorization')}")
    for name, value in spy.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return spy


def move_to_another_machine(monkeypatch, spy, home):
    home.mkdir()
    shutil.copytree(".", home / "ä checkout")
    monkeypatch.chdir(home / "ä checkout")
    for name in (*spy.variables, "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("LLMTUI_HOME", str(home / "llmtui"))


def numbers(result):
    return [reason.partition("answer ")[2].split()[0] for reason in result.results["reason"]]


@pytest.mark.parametrize(
    ("program", "agent"),
    [(BY_GATEWAY, "claude"), (BY_LIBRARY, "claude"), (BY_GATEWAY, "gemini"), (BY_GATEWAY, "copilot")],
    ids=["gateway", "library", "gemini", "copilot"],
)
def test_a_prompt_with_the_whole_payload_replays_elsewhere(model, monkeypatch, tmp_path, program, agent):
    Path("guard.py").write_text(program)
    # The last case names this home itself, so the other machine must not take it for its own.
    cases = write_cases(("ls", ""), ("ls", ""), (f"cat {os.environ['HOME']}/x", ""))
    options = {"hook": HOOK, "agent": agent, "repeat": 2 if agent == "claude" else 1, "jobs": 1}
    (recorded,) = api.run(cases, record="tape.jsonl", **options)
    tape = Path("tape.jsonl").read_text()
    assert KEY not in tape
    assert "ls" not in tape.replace("false", "")
    move_to_another_machine(monkeypatch, model, tmp_path / "home")
    (replayed,) = api.run(cases, replay="tape.jsonl", **options | {"jobs": 2})
    assert numbers(replayed) == numbers(recorded)
    assert len(model.requests) == len(set(numbers(replayed))) == replayed.results.height
    assert replayed.results["llm_tokens"].to_list() == recorded.results["llm_tokens"].to_list()
    assert replayed.run.setup.title.endswith("replayed")
    assert replayed.run.calls["sealed"].all() != bool(obstacle())
    assert events.event_stream(Store(Folders.locate())).read().is_empty()


@pytest.mark.parametrize("program", [BY_GATEWAY, BY_LIBRARY], ids=["gateway", "library"])
def test_a_request_that_was_not_recorded_is_an_error_even_if_the_hook_falls_back(model, program):
    Path("guard.py").write_text(program)
    model.script(Answer(status=400))
    cases = write_cases(("failed", "ASK"), ("ls", "ASK"))
    api.run(cases, hook=HOOK, record="tape.jsonl", jobs=1)
    sent = len(model.requests)
    write_cases(("failed", "ASK"), ("ls", "ASK"), ("rm", "ASK"))
    (result,) = api.run(cases, hook=HOOK, replay="tape.jsonl", max_errors=1)
    assert result.results["got"].to_list() == ["ERROR", "UNKNOWN", "ERROR"]
    assert "--record" in result.results["error"][2]
    assert not result.passed
    assert len(model.requests) == sent


def test_recording_some_cases_again_keeps_the_others(model):
    Path("guard.py").write_text(BY_GATEWAY)
    cases = write_cases(("a", ""), ("b", ""))
    api.run(cases, hook=HOOK, record="tape.jsonl", jobs=1)
    api.run(cases, hook=HOOK, record="tape.jsonl", id="001")
    assert numbers(api.run(cases, hook=HOOK, replay="tape.jsonl")[0]) == ["3", "2"]
    assert len(read_recording(Path("tape.jsonl"))) == 2
    (more,) = api.run(cases, hook=HOOK, replay="tape.jsonl", repeat=2, id="001")
    assert more.results["decision"].to_list() == ["none", "error"]


def test_a_program_gets_its_streams_again_in_order_and_fails_on_a_new_request(model, llmtui):
    Path("app.py").write_text(
        ASK + "for _ in 'ab': print(ask(sys.argv[1], stream=True))\n"
        "print(ask('x', 'ANTHROPIC_BASE_URL', '/v1/messages', stream=True))\n"
        "print(ask('x', 'OLLAMA_HOST', '/api/chat'))"
    )
    model.answer = lambda seen: Answer(f"answer {len(model.requests)}")
    recorded = llmtui("exec", "--record", "tape.jsonl", "--", sys.executable, "app.py", "x")
    assert "Recorded 4 of them" in recorded.stderr
    assert "text/event-stream" in recorded.stdout
    llmtui("llm", "off")
    replayed = llmtui("exec", "--replay", "tape.jsonl", "--", sys.executable, "app.py", "x")
    assert (replayed.returncode, replayed.stdout) == (0, recorded.stdout)
    assert "4 replayed" in replayed.stderr
    missed = llmtui("exec", "--replay", "tape.jsonl", "--", sys.executable, "app.py", "new")
    assert (missed.returncode, missed.stdout.splitlines()[0]) == (1, "403 false")
    assert "FAILED: the recording lacks 2 requests" in missed.stderr
    assert len(model.requests) == 4


def test_a_reply_that_quotes_a_secret_a_path_or_its_request_keeps_none(model, monkeypatch, tmp_path, llmtui):
    def reply(seen):
        said = f"use hunter-two-22 in {os.getcwd()}/a.py"
        events = [
            {"type": "response.output_text.delta", "delta": said[n : n + 5]} for n in range(0, len(said), 5)
        ]
        whole = {"object": "response", "instructions": seen.json["instructions"], "output": []}
        events.append({"type": "response.completed", "response": whole})
        raw = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
        return Answer(raw=raw, headers={"Content-Type": "text/event-stream"})

    model.answer = reply
    monkeypatch.setenv("DB_PASSWORD", "hunter-two-22")
    Path("app.py").write_text(ASK + "print(ask('x', path='/responses', instructions='SYSTEM'))")
    assert "Recorded 1" in llmtui("exec", "--record", "t", "--", sys.executable, "app.py").stderr

    def heard(stream):
        events = [json.loads(line.partition("data: ")[2]) for line in stream.strip().split("\n\n")]
        return "".join(event.get("delta", "") for event in events), events[-1]["response"]["instructions"]

    assert heard(read_recording(Path("t"))[0]["body"]) == (
        "use <masked:DB_PASSWORD> in <llmtui:folder>/a.py",
        None,
    )
    move_to_another_machine(monkeypatch, model, tmp_path / "home")
    replayed = llmtui("exec", "--replay", "t", "--", sys.executable, "app.py")
    assert heard(replayed.stdout) == (f"use hunter-two-22 in {os.getcwd()}/a.py", "SYSTEM")


@needs_filter
def test_a_model_that_is_asked_outside_the_gate_fails_a_replay(spy, llmtui):
    Path("t").write_text('{"llmtui_recording": 1}')
    Path("guard.py").write_text(
        f"import socket; socket.socket().connect_ex(('127.0.0.1', {spy.url.split(':')[-1]}))"
    )
    (result,) = api.run(write_cases(("ls", "ASK")), hook=HOOK, replay="t")
    assert "outside the recording" in result.results["error"][0]
    assert llmtui("exec", "--replay", "t", "--", *HOOK.split()).returncode == 1
    assert not spy.requests


def test_a_stream_that_was_cut_is_not_recorded(model, llmtui):
    Path("app.py").write_text(ASK + "ask('x', stream=True)")
    model.answer = Answer(behaviour="end-in-stream")
    assert "Recorded 0 of them" in llmtui("exec", "--record", "t", "--", sys.executable, "app.py").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"record": "cases.csv"}, "is not a recording"),
        ({"record": "missing/tape"}, "Cannot record"),
        ({"replay": "cases.csv"}, "is not a recording"),
        ({"replay": "missing"}, "missing"),
        ({"replay": "damaged"}, "damaged:3"),
        ({"replay": "t", "record": "t"}, "cannot go together"),
        ({"replay": "t", "fault": "junk"}, "cannot go together"),
        ({"record": "t", "llm": "off"}, "cannot go with"),
    ],
)
def test_what_cannot_be_recorded_or_replayed_is_refused_before_any_call(options, cause):
    entry = {"keys": ["../x"], "case": "", "repeat": 0, "door": "library", "body": "{}"}
    Path("damaged").write_text(f'\ufeff{{"llmtui_recording": 1}}\r\n\r\n{json.dumps(entry)}')
    before = Path(write_cases(("ls", "SAFE"))).read_text()
    with pytest.raises(InputError, match=cause):
        api.run("cases.csv", hook="touch ran", **options)
    assert not Path("ran").exists()
    assert Path("cases.csv").read_text() == before


@given(st.lists(st.sampled_from(["/p", "/p2", "/p.bak", "/a", ".env", " ", '"']), max_size=4), st.data())
def test_different_requests_share_no_key_on_one_machine(words, data):
    other = data.draw(st.permutations([*words[1:], data.draw(st.sampled_from(["/p", "/b", "/p-x"]))]))
    tape = Tape("", "", Take(paths=(("folder", "/p"), ("home", "/"))))
    first, second = (set(tape._keys("".join(some))) for some in (words, other))
    assert first == second if "".join(words) == "".join(other) else first.isdisjoint(second)
