"""Real clients get the same through the gateway as without it."""

import json
import subprocess
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pytest

from llmtui.gate.library.schemas import BOUNDS, tightened
from llmtui.gate.processes.session import Session
from tests.gate.spy import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Spy, as_openai
from tests.gate.support import configure, stand_in_for_openai
from tests.real.test_sdks import chat, messages

pytestmark = pytest.mark.real

NODE_SDKS = Path(__file__).parents[2] / ".real" / "sdks"
VERCEL = """
    const { generateText } = await import("ai"), { anthropic } = await import("@ai-sdk/anthropic");
    console.log((await generateText({ model: anthropic("m"), prompt: "hi", maxOutputTokens: 9 })).text);
"""


@pytest.fixture
def spy():
    with Spy() as running:
        yield running


@pytest.fixture
def open_gate(store, spy, monkeypatch):
    """Gives this process the environment of a session's child, and returns a function for its calls."""
    with ExitStack() as sessions:

        def enter():
            session = sessions.enter_context(Session(store, inherited=spy.variables))
            keys = {"OPENAI_API_KEY": "dummy", "ANTHROPIC_API_KEY": "dummy", "LANGSMITH_TRACING": "false"}
            for name, value in {**keys, **session.environment("sdk")}.items():
                monkeypatch.setenv(name, value)
            return lambda: [(call["outcome"], call["output_tokens"]) for call in session.calls("sdk")]

        yield enter


def vercel():
    command = ["node", "--input-type=module", "-e", VERCEL]
    done = subprocess.run(command, cwd=NODE_SDKS, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_vercels_anthropic_provider_finds_the_messages(open_gate, spy):
    open_gate()
    assert (vercel(), spy.requests[0].path) == ("hello there", "/v1/messages")


def test_vercel_waits_for_the_breaker_to_close(open_gate, folders, spy):
    configure(folders, "breaker_failures = 1\nbreaker_seconds = 5")
    calls = open_gate()
    spy.script(Answer(status=500, headers={"retry-after-ms": "1"}))
    assert vercel() == "hello there"
    assert [outcome for outcome, _ in calls()] == ["error", "suppressed", "ok"]


@pytest.mark.parametrize(("sdk", "path"), [(chat, "/v2/chat/completions"), (messages, "/eu/v1/messages")])
@pytest.mark.parametrize("absolute", [False, True])
def test_an_sdk_follows_a_redirect_through_the_gate(open_gate, spy, sdk, path, absolute):
    calls = open_gate()
    spy.script(Answer(status=307, headers={"Location": spy.url * absolute + path}))
    assert "".join(sdk(True)) == "hello there" and "dummy" in str(spy.requests[1].headers)
    assert calls() == [("ok", None), ("ok", OUTPUT_TOKENS)]


def test_langchain_keeps_its_usage_and_the_plain_sdk_its_chunks(open_gate, spy, monkeypatch):
    stand_in_for_openai(monkeypatch, spy)
    spy.answer = as_openai
    calls = open_gate()
    first, *rest = import_module("langchain_openai").ChatOpenAI(model="m").stream("hi")
    usage = sum(rest, first).usage_metadata
    assert (usage["input_tokens"], usage["output_tokens"]) == (INPUT_TOKENS, OUTPUT_TOKENS)
    assert list(chat(True)) == list(chat(True, base_url=f"{spy.url}/v1"))
    assert calls() == [("ok", OUTPUT_TOKENS)] * 2


@pytest.mark.parametrize("encoding", ["br", "zstd"])
def test_a_reply_is_read_however_it_is_compressed(open_gate, spy, encoding):
    zstd = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    compress = import_module("brotli" if encoding == "br" else zstd).compress
    whole = {"choices": [{"message": {"content": "hi"}}], "usage": {"completion_tokens": 1}}
    spy.answer = Answer(raw=compress(json.dumps(whole).encode()), headers={"Content-Encoding": encoding})
    calls = open_gate()
    assert (list(chat(False)), calls()) == (["hi"], [("ok", 1)])


def test_a_schema_is_tightened_as_the_sdks_tighten_it():
    pydantic = import_module("pydantic")
    step = pydantic.create_model("Step", name=(str, ...), note=(str | None, ...))
    plan = pydantic.create_model("Plan", steps=(list[step], ...), last=(step, ...))
    schema = plan.model_json_schema()
    assert tightened(schema, BOUNDS) == (
        import_module("openai.lib._pydantic").to_strict_json_schema(plan),
        True,
    )
    assert tightened(schema).schema == import_module("anthropic").transform_schema(plan)
