import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.gate.gateway.stream_usage import with_usage_folded
from llmtui.gate.usage import Usage
from tests.gate.spy import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Seen, as_openai
from tests.gate.support import ask, send, stand_in_for_openai, url_of

CACHE = {"cache_read_input_tokens": 9000, "cache_creation_input_tokens": 1000}
TURN = {"input_tokens": 23_000, "output_tokens": 1000}
COMPACTION = {"type": "compaction", "input_tokens": 180_000, "output_tokens": 3500}
CHAT = {"prompt_tokens": 32, "completion_tokens": 6}
REASONING = {"completion_tokens_details": {"reasoning_tokens": 89}}


def tokens(session):
    return [(call["input_tokens"], call["output_tokens"]) for call in session.calls("child")]


def reply(**fields):
    return Answer(raw=json.dumps(fields).encode())


@pytest.mark.parametrize(
    ("stated", "true"),
    [
        ({"input_tokens": 10, "output_tokens": 5, **CACHE}, (10_010, 5)),
        ({"prompt_tokens": 10_010, "completion_tokens": 5, "total_tokens": 10_015, **CACHE}, (10_010, 5)),
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 10_015, **CACHE}, (10_010, 5)),
        ({"input_tokens": 10_010, "input_tokens_details": {"cached_tokens": 9000}, **CACHE}, (10_010, None)),
        ({**CHAT, "input_tokens": 0, "output_tokens": 0}, (32, 6)),
        ({**CHAT, "total_tokens": 127, **REASONING}, (32, 95)),
        ({**CHAT, "total_tokens": 127}, (32, 95)),
        ({**CHAT, **REASONING}, (32, 95)),
        ({**CHAT, "completion_tokens": 95, "total_tokens": 127, **REASONING}, (32, 95)),
        ({**CHAT, "total_tokens": 0}, (32, 6)),
        ({"prompt_tokens": 8, "total_tokens": 8}, (8, None)),
        ({**TURN, "iterations": [COMPACTION, {"type": "message", **TURN}]}, (203_000, 4500)),
        ({**TURN, "iterations": [{**COMPACTION, **CACHE}, None]}, (213_000, 4500)),
        ({**TURN, "iterations": [{"type": "message", **TURN}]}, (23_000, 1000)),
        ({**TURN, "iterations": [{"type": "advisor_message", **TURN}]}, (46_000, 2000)),
    ],
)
def test_each_token_is_counted_once(stated, true):
    usage = Usage()
    for _ in range(2):  # a stream may state its counts again
        usage.read({"usage": stated})
    assert (usage.input_tokens, usage.output_tokens) == true


def test_a_reply_that_only_mentions_tokens_spends_none(session, variables, spy):
    spy.answer = reply(id="r1", usage=TURN, input_tokens=50_000)
    openai = variables["OPENAI_BASE_URL"]
    send(f"{openai}/responses", {})
    for path in ("/responses/r1", "/chat/completions/r1", "/batches/b1"):
        send(openai + path)
    for path in ("/responses/input_tokens", "/responses/r1/cancel", "/chat/completions/r1"):
        send(openai + path, {})
    send(url_of(variables, "messages") + "/count_tokens?beta=true", {})
    send(f"{openai}/responses/compact", {})
    assert tokens(session) == [(23_000, 1000), *[(None, None)] * 7, (23_000, 1000)]


def test_a_background_response_is_counted_when_it_is_first_fetched_whole(session, variables, spy):
    waiting = reply(id="r1", status="in_progress", usage={"input_tokens": 0, "output_tokens": 0})
    spy.script(reply(id="r1", status="queued", usage=None), waiting)
    spy.answer = reply(id="r1", status="completed", usage=TURN)
    ask(variables, "responses", background=True)
    for _ in range(3):
        send(url_of(variables, "responses") + "/r1")
    assert tokens(session) == [(None, None), (None, None), (23_000, 1000), (None, None)]


def test_the_output_of_a_cut_stream_is_unknown(session, variables, spy):
    running = b'data: {"usage": {"prompt_tokens": 11, "completion_tokens": 3}}\n\n'
    spy.script(
        Answer(behaviour="end-in-stream"), Answer(raw=running, headers={"Content-Type": "text/event-stream"})
    )
    ask(variables, "messages", stream=True)
    ask(variables, stream=True)
    assert tokens(session) == [(INPUT_TOKENS, None)] * 2


def chunks_of(data):
    return [json.loads(line[5:]) for line in data.splitlines() if line.startswith(b"data: {")]


def test_openai_is_asked_for_a_streams_usage_and_no_chunk_is_added(session, variables, spy, monkeypatch):
    stand_in_for_openai(monkeypatch, spy)
    spy.answer = as_openai
    direct, relayed = (
        chunks_of(ask(each, stream=True, top_p=0.5).data) for each in (spy.variables, variables)
    )
    assert relayed[-1].pop("usage")["completion_tokens"] == OUTPUT_TOKENS and relayed == direct
    assert spy.requests[1].json == {**spy.requests[0].json, "stream_options": {"include_usage": True}}
    for wanted in (True, False):
        options = {"stream": True, "stream_options": {"include_usage": wanted}}
        assert ask(variables, **options).data == ask(spy.variables, **options).data
    assert tokens(session) == [(INPUT_TOKENS, OUTPUT_TOKENS)] * 2 + [(None, None)]


@given(st.integers(1, 200))
async def test_folding_does_not_depend_on_how_the_stream_is_cut_up(size):
    whole = as_openai(Seen("POST", "", {}, b'{"stream_options": {"include_usage": true}}')).raw

    async def pieces():
        for start in range(0, len(whole), size):
            yield whole[start : start + size]

    folded = b"".join([piece async for piece in with_usage_folded(pieces())])
    first, last, counts = chunks_of(whole)
    assert chunks_of(folded) == [first, {**last, "usage": counts["usage"]}] and folded.endswith(b"[DONE]\n\n")
