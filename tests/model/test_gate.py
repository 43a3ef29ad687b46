"""The gate in front of a real model. Its answers are poor, so only shapes and counts are asserted."""

import json
import sys

import pytest

from llmtui.gate import Gate, Port, provider

pytestmark = [pytest.mark.model, pytest.mark.timeout(600, func_only=True)]

SCRIPT = """if True:
    import sys, anthropic, ollama, openai
    ask = {"model": sys.argv[1], "messages": [{"role": "user", "content": "Say hello."}]}

    def chat(stream):
        usage = {"stream_options": {"include_usage": True}} if stream else {}
        return openai.OpenAI().chat.completions.create(**ask, max_tokens=8, stream=stream, **usage)

    def responses(stream):
        create = openai.OpenAI().responses.create
        return create(model=ask["model"], input="Hi", max_output_tokens=16, stream=stream)

    def messages(stream):
        return anthropic.Anthropic().messages.create(**ask, max_tokens=8, stream=stream)

    def native(stream):
        return ollama.chat(**ask, options={"num_predict": 8}, stream=stream)

    print(chat(False).choices[0].message.content)
    for call in (responses, messages, native):
        call(False)
    for call in (chat, responses, messages, native):
        list(call(True))
"""


def test_an_sdk_gets_an_answer_until_the_switch_is_off(llmtui, ollama_server):
    url = ollama_server.url
    upstreams = [f"--upstream={each}" for each in (f"openai={url}/v1", f"anthropic={url}", f"ollama={url}")]
    command = ("exec", *upstreams, "--", sys.executable, "-c", SCRIPT, ollama_server.models[0])
    keys = {"OPENAI_API_KEY": "unused", "ANTHROPIC_API_KEY": "unused"}
    at_first = ollama_server.requests_seen()
    answered = llmtui(*command, env=keys)
    assert answered.returncode == 0 and answered.stdout.strip() and "8 ok" in answered.stderr, answered.stderr
    events = json.loads(llmtui("counters", "audit", "--format", "json").stdout)["events"]
    tokens = [(row["input_tokens"], row["output_tokens"]) for row in events if row["event"] == "execution"]
    assert len(tokens) == 8 and all(map(all, tokens))
    assert ollama_server.requests_seen() == at_first + 8

    llmtui("llm", "off")
    refused = llmtui(*command, env=keys)
    assert refused.returncode == 1, refused.stderr
    assert "PermissionDeniedError" in refused.stderr
    figures = json.loads(llmtui("counters", "--format", "json").stdout)
    assert (figures["enforcement"], figures["provider_attempt_count_total"]) == ("PASSING", 8)
    assert ollama_server.requests_seen() == at_first + 8


@pytest.mark.parametrize(("name", "path"), [("ollama", ""), ("openai", "/v1")])
def test_the_library_gets_json_that_fits_its_schema(ollama_server, name, path):
    choice = {"type": "string", "enum": ["yes", "no"]}
    schema = {"type": "object", "properties": {"answer": choice}, "required": ["answer"]}
    port = Port("question", lambda prompt: None, "Answer in JSON.", schema, timeout=120, temperature=0)
    gate = Gate([provider(f"{name}/{ollama_server.models[0]}", endpoint=ollama_server.url + path)])
    result = gate.call(port, "Is the sky blue?")
    assert result.from_provider, result.detail
    assert result.value["answer"] in choice["enum"]


def test_the_anthropic_provider_is_understood(ollama_server):
    gate = Gate([provider(f"anthropic/{ollama_server.models[0]}", endpoint=ollama_server.url)])
    result = gate.call(Port("greeting", lambda prompt: None, timeout=120, max_tokens=2), "Tell a long story.")
    assert "cap of 2 tokens" in result.detail


def test_a_model_that_is_not_there_is_explained(ollama_server):
    result = Gate([provider("ollama/absent", endpoint=ollama_server.url)]).call(Port("port", str), "Hi")
    assert "HTTP 404" in result.detail and "model's name" in result.detail
