"""The library against servers that refuse a field, a schema or the moment."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from llmtui.gate import Gate, Port, provider
from llmtui.gate.library.schemas import BOUNDS, tightened
from tests.gate.spy import INPUT_TOKENS, Answer, Spy
from tests.gate.support import logged, stand_in_for_openai
from tests.support import wait_until

PORT = Port("port", fallback=lambda prompt: None, temperature=0)
NUMBER = {"type": "integer", "minimum": 1}
RECORD = {"type": "object", "properties": {"n": NUMBER}, "required": ["n"]}


def answer(status=200, **fields):
    return Answer(status=status, raw=json.dumps(fields).encode())


def call(spy, port=PORT, name="openai"):
    return Gate([provider(f"{name}/m", endpoint=spy.url)]).call(port, "prompt")


def as_gpt_5(seen):
    for field, code in (("max_tokens", "unsupported_parameter"), ("temperature", "unsupported_value")):
        if field in seen.json:
            return answer(400, error={"message": "Unsupported.", "param": field, "code": code})
    return Answer()


def test_a_refused_field_is_reworded_once_and_each_request_is_an_attempt(spy, store):
    spy.answer = as_gpt_5
    gate = Gate([provider("openai/m", endpoint=spy.url)])
    assert gate.call(PORT, "prompt").from_provider and gate.call(PORT, "prompt").from_provider
    assert [status for (status,) in logged(store, "status") if status] == [400, 400, 200, 200]
    assert len(spy.requests) == 4 and spy.requests[-1].json["max_completion_tokens"] == 1024


def test_the_caps_new_name_goes_only_to_openai_and_is_taken_back_if_refused(spy, monkeypatch):
    call(spy)
    stand_in_for_openai(monkeypatch, spy)
    problem = {"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"], "input": "temperature"}
    spy.script(answer(422, message={"detail": [problem]}, param=None))
    assert call(spy).from_provider
    caps = [[key for key in seen.json if key.startswith("max_")] for seen in spy.requests]
    assert caps == [["max_tokens"], ["max_completion_tokens"], ["max_tokens"]]


def test_a_server_that_refuses_every_wording_is_given_up_on(spy):
    spy.answer = answer(400, error="temperature, max_tokens and max_completion_tokens are not supported")
    assert "about max_completion_tokens" in call(spy).detail and len(spy.requests) == 3


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, {"error": {"code": "invalid_value", "param": "max_tokens"}}, "invalid_value, about max_tokens"),
        (400, {"error": {"code": "a SECRET", "param": "messages[0].SECRET"}}, "about messages"),
        (429, {"error": {"message": "SECRET", "code": "insufficient_quota"}}, "insufficient_quota"),
        (400, {"type": "error", "error": {"message": "SECRET credit balance"}}, "check the account's credit"),
        (422, {"detail": [{"type": "missing", "loc": ["body", "model"]}]}, "missing, about model"),
        (200, {"type": "error", "error": {"type": "overloaded_error"}}, "overloaded_error"),
    ],
)
def test_an_error_names_its_cause_and_quotes_nothing(spy, status, body, cause):
    spy.answer = answer(status, **body)
    result = call(spy)
    assert result.detail.endswith(f"(HTTP {status} from {spy.url}, {cause})")
    assert result.provenance.reason == "provider_error" and len(spy.requests) == 1


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("anthropic", {"content": [], "stop_reason": "refusal"}, "refused"),
        ("anthropic", {"content": [], "stop_reason": "max_tokens"}, "cap of 1024"),
        ("anthropic", {"content": [], "stop_reason": "model_context_window_exceeded"}, "context is full"),
        ("anthropic", {"content": [], "stop_reason": "pause_turn"}, "end of its turn"),
        ("openai", {"choices": [{"message": {"content": None, "refusal": "No."}}]}, "refused"),
        ("openai", {"choices": [{"message": {}, "finish_reason": "content_filter"}]}, "content filter"),
    ],
)
def test_an_early_stop_is_explained_and_its_tokens_count(spy, store, name, body, cause):
    spy.answer = answer(**body, usage={"input_tokens": INPUT_TOKENS})
    assert cause in call(spy, name=name).detail
    assert logged(store, "reason", "input_tokens")[-1] == ("invalid_reply", INPUT_TOKENS)


def test_every_object_is_closed_and_other_constraints_are_described():
    schema = {
        "type": "object",
        "properties": {
            "minimum": {"type": "array", "items": {"oneOf": [RECORD, {"type": "null"}]}},
            "other": {"$ref": "#/$defs/Other", "description": "More"},
        },
        "required": ["minimum", "other"],
        "$defs": {"Other": RECORD},
    }
    before = json.dumps(schema)
    described = {"type": "integer", "description": '{"minimum": 1}'}
    for bounds, number in ((BOUNDS, NUMBER), (frozenset(), described)):
        tight, strict = tightened(schema, bounds)
        closed = {**RECORD, "properties": {"n": number}, "additionalProperties": False}
        assert tight["$defs"]["Other"] == tight["properties"]["minimum"]["items"]["anyOf"][0] == closed
        assert tight["properties"]["other"] == {"anyOf": [{"$ref": "#/$defs/Other"}], "description": "More"}
        assert strict and tight["additionalProperties"] is False and json.dumps(schema) == before


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_the_tightened_schema_is_sent_and_the_original_judges(spy, name):
    spy.answer = Answer('{"n": 0}')
    assert call(spy, PORT._replace(schema=RECORD), name).provenance.reason == "invalid_reply"
    assert b'"additionalProperties": false' in spy.requests[0].body


def test_an_optional_property_stays_optional(spy):
    call(spy, PORT._replace(schema={**RECORD, "required": []}))
    sent = spy.requests[0].json["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]["required"]) == (False, [])


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        {**RECORD, "additionalProperties": NUMBER},
        {"allOf": [RECORD, {"required": ["n"]}]},
        {"type": "object", "properties": {"n": {}}},
    ],
)
def test_a_schema_that_cannot_be_closed_is_sent_whole(spy, schema):
    spy.answer = Answer('{"n": 1}')
    for name in ("openai", "anthropic"):
        assert call(spy, PORT._replace(schema=schema), name).value == {"n": 1}
    openai, anthropic = (seen.json for seen in spy.requests)
    assert openai["response_format"]["json_schema"] == {"name": "reply", "strict": False, "schema": schema}
    assert "output_config" not in anthropic and json.dumps(schema) in anthropic["system"]


@pytest.mark.parametrize(("name", "field"), [("openai", "response_format"), ("anthropic", "output_config")])
def test_a_schema_that_the_server_refuses_moves_to_the_prompt(spy, name, field):
    spy.script(Answer(f"{field}.schema: too deep", status=400), Answer('{"n": 1}'))
    assert call(spy, PORT._replace(schema=RECORD), name).value == {"n": 1}
    assert field not in spy.requests[1].json and b"must fit this schema" in spy.requests[1].body


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300", "Retry-After": "99"}])
def test_a_retry_waits_as_long_as_it_was_asked_to(spy, monkeypatch, header):
    monkeypatch.setattr("llmtui.gate.library.client.FIRST_RETRY_SECONDS", 0)
    arrivals = []

    def busy(_):
        arrivals.append(time.monotonic())
        return Answer(status=429, headers=header) if arrivals[-1] - arrivals[0] < 0.3 else Answer()

    spy.answer = busy
    assert call(spy, PORT._replace(retries=1)).from_provider


@pytest.mark.parametrize("wait", ["3600", "inf", formatdate(2**32, usegmt=True)])
def test_a_wait_beyond_the_timeout_leaves_the_call_to_others(spy, monkeypatch, wait):
    monkeypatch.setattr("llmtui.gate.library.client.FIRST_RETRY_SECONDS", 0)
    spy.answer = Answer(status=503, headers={"Retry-After": wait})
    port = PORT._replace(retries=2)
    assert "try again in" in call(spy, port).detail
    with Spy() as other:
        other.script(Answer(status=500))
        gate = Gate([provider("openai/m", endpoint=each.url) for each in (spy, other)])
        assert gate.call(port, "prompt").from_provider
    assert len(spy.requests) == 2


def test_off_ends_a_wait(spy, switch, store):
    spy.answer = Answer(status=429, headers={"Retry-After": "600"})
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(call, spy, PORT._replace(retries=1, timeout=1000))
        wait_until(lambda: (429,) in logged(store, "status"))
        switch.change("off")
        assert waiting.result().switched_off
