"""The official SDKs, through the gateway, against a spy upstream."""

import json
import sys
from importlib import import_module

import pytest

from llmtui.gate.faults import ANSWERS
from llmtui.gate.processes.session import Session
from llmtui.gate.switch import Switch
from tests.gate.spy import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Spy
from tests.gate.support import configure

pytestmark = pytest.mark.real

MESSAGES = [{"role": "user", "content": "hi"}]


# Each yields the pieces of the model's text.
def chat(stream, **options):
    client = import_module("openai").OpenAI(**options)
    reply = client.chat.completions.create(model="m", messages=MESSAGES, stream=stream)
    if stream:
        yield from (chunk.choices[0].delta.content or "" for chunk in reply)
    else:
        yield reply.choices[0].message.content


def responses(stream, **options):
    reply = import_module("openai").OpenAI(**options).responses.create(model="m", input="hi", stream=stream)
    if stream:
        yield from (event.delta for event in reply if event.type == "response.output_text.delta")
    else:
        yield reply.output_text


def messages(stream, **options):
    client = import_module("anthropic").Anthropic(**options)
    if stream:
        with client.messages.stream(model="m", messages=MESSAGES, max_tokens=9) as reply:
            yield from reply.text_stream
    else:
        yield client.messages.create(model="m", messages=MESSAGES, max_tokens=9).content[0].text


def ollama(stream, **options):
    reply = import_module("ollama").Client(**options).chat("m", MESSAGES, stream=stream)
    yield from (part.message.content for part in (reply if stream else [reply]))


every_sdk = pytest.mark.parametrize("sdk", [chat, responses, messages, ollama])
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture
def spy():
    with Spy() as running:
        yield running


@pytest.fixture
def behind_the_gate(store, folders, spy, monkeypatch):
    """Gives this process the environment of a session's child, and returns a function for its calls."""
    sessions = []

    def enter(**how):
        session = Session(store, inherited=spy.variables, **how).__enter__()
        sessions.append(session)
        keys = {"OPENAI_API_KEY": "the-key", "ANTHROPIC_API_KEY": "the-key"}
        for name, value in {**keys, **session.environment("sdk")}.items():
            monkeypatch.setenv(name, value)
        return lambda: session.calls("sdk")

    yield enter
    for session in sessions:
        session.__exit__()


def status_of(sdk, stream=False):
    with pytest.raises(Exception, match="llmtui") as failure:
        list(sdk(stream))
    return failure.value.status_code


@every_sdk
@streamed_or_not
def test_an_answer_is_relayed_and_metered(behind_the_gate, spy, sdk, stream):
    calls = behind_the_gate()
    assert "".join(sdk(stream)) == "hello there"
    (call,) = calls()
    assert (call["outcome"], call["input_tokens"], call["output_tokens"]) == (
        "ok",
        INPUT_TOKENS,
        OUTPUT_TOKENS,
    )
    assert sdk is ollama or "the-key" in str(spy.requests[0].headers)


@every_sdk
@streamed_or_not
def test_off_fails_at_once_with_no_retry(behind_the_gate, spy, sdk, stream):
    calls = behind_the_gate(llm_off=True)
    assert (status_of(sdk, stream), len(calls()), spy.connections) == (403, 1, 0)


@every_sdk
def test_a_limit_fails_at_once_with_no_retry(behind_the_gate, folders, spy, sdk):
    configure(folders, "calls_per_minute = 1")
    calls = behind_the_gate()
    list(sdk(False))
    assert (status_of(sdk), len(calls()), len(spy.requests)) == (429, 2, 1)


@every_sdk
def test_off_raises_in_a_stream(behind_the_gate, folders, spy, sdk):
    behind_the_gate()
    spy.answer = Answer(behaviour="hang-in-stream")
    pieces = sdk(True)
    assert next(pieces) == "hello there"
    Switch(folders).change("off")
    with pytest.raises(Exception, match="switched off"):
        list(pieces)
    assert len(spy.requests) == 1


@every_sdk
@streamed_or_not
@pytest.mark.parametrize("fault", ANSWERS)
def test_a_drills_answer_is_read_as_a_models(behind_the_gate, sdk, stream, fault):
    behind_the_gate(fault=fault)
    assert "".join(sdk(stream)) == ANSWERS[fault]


def test_the_responses_stream_helper_reads_a_drills_answer(behind_the_gate):
    behind_the_gate(fault="junk")
    with import_module("openai").OpenAI().responses.stream(model="m", input="hi") as stream:
        assert stream.get_final_response().output_text == ANSWERS["junk"]


@every_sdk
@pytest.mark.parametrize(("fault", "status"), [("error", 500), ("rate-limit", 429)])
def test_a_drills_error_meets_the_sdks_own_retries(behind_the_gate, sdk, fault, status):
    calls = behind_the_gate(fault=fault)
    assert (status_of(sdk), len(calls())) == (status, 1 if sdk is ollama else 3)


@every_sdk
def test_a_timeout_drill_meets_the_sdks_own_timeout(behind_the_gate, sdk):
    behind_the_gate(fault="timeout")
    with pytest.raises(Exception, match="timed out"):
        list(sdk(False, timeout=0.2, **({} if sdk is ollama else {"max_retries": 0})))


def test_a_script_with_no_key_is_caught_listing_models(llmtui):
    script = """if True:
        import contextlib, anthropic, ollama, openai
        for look in (openai.OpenAI().models.list, anthropic.Anthropic().models.list, ollama.list):
            with contextlib.suppress(Exception):
                look()"""
    done = llmtui("exec", "--expect-no-calls", "--", sys.executable, "-c", script)
    assert done.returncode == 1, done.stderr
    assert "3 LLM calls through the gate" in done.stderr
    assert json.loads(llmtui("counters", "--format", "json").stdout)["enforcement"] == "PASSING"
