import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import IncompleteRead
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.gate.gateway.meter import Meter
from llmtui.gate.gateway.relay import MAX_REQUEST_BYTES
from llmtui.gate.processes.session import Session
from tests.gate.spy import FORMATS, INPUT_TOKENS, OUTPUT_TOKENS, Answer, DeadEnd
from tests.gate.support import ROUTES, ask, begin, configure, counted, everything_under, logged, send, url_of
from tests.support import wait_until

STREAM = {"model": "m", "stream": True}


def endings(session):
    return [(call["outcome"], call["reason"]) for call in session.calls("child")]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_a_reply_is_relayed_byte_for_byte_and_metered(session, variables, spy, route, stream):
    direct, relayed = (ask(each, route, stream=stream) for each in (spy.variables, variables))
    assert (relayed.data, relayed.headers["Content-Type"]) == (direct.data, direct.headers["Content-Type"])
    assert len({(seen.path, seen.body) for seen in spy.requests}) == 1
    (call,) = session.calls("child")
    assert (call["outcome"], call["status"], call["model"]) == ("ok", 200, "m")
    assert (call["input_tokens"], call["output_tokens"]) == (INPUT_TOKENS, OUTPUT_TOKENS)


def test_a_request_keeps_its_method_query_and_headers(variables, spy):
    spy.script(Answer(status=404, headers={"X-Request-Id": "7", "Set-Cookie": "a=b"}))
    headers = {"anthropic-version": "2026-10-21", "x-api-key": "k", "Connection": "x-hop", "x-hop": "1"}
    reply = send(
        f"{variables['ANTHROPIC_BASE_URL']}/v1/files/a%2Fb?x=%20&x=2", headers=headers, method="DELETE"
    )
    assert (reply.status, reply.headers["X-Request-Id"]) == (404, "7")
    assert int(send(variables["OLLAMA_HOST"], method="HEAD").headers["Content-Length"]) > 0
    first, second = spy.requests
    assert (first.method, first.path) == ("DELETE", "/v1/files/a%2Fb?x=%20&x=2")
    assert first.headers["Host"] == urlsplit(spy.url).netloc
    added = {"host", "accept-encoding", "content-length"}
    assert set(map(str.lower, first.headers)) - added == {"anthropic-version", "x-api-key"}
    assert "Cookie" not in second.headers


@pytest.mark.parametrize("size", [10, 3_000_000])
def test_a_compressed_reply_arrives_whole(session, variables, spy, size):
    spy.script(Answer("x" * size, gzip=True))
    reply = ask(variables)
    assert json.loads(reply.data)["choices"][0]["message"]["content"] == "x" * size
    assert "Content-Encoding" not in reply.headers
    assert session.calls("child")[0]["output_tokens"] == OUTPUT_TOKENS


def test_absent_or_absurd_usage_is_unknown(session, variables, spy):
    spy.script(
        Answer(raw=b"{}"),
        Answer(raw=b'{"usage": {"input_tokens": 1e400, "output_tokens": %d}}' % 2**70),
    )
    assert ask(variables).status == ask(variables).status == 200
    assert {(call["input_tokens"], call["output_tokens"]) for call in session.calls("child")} == {
        (None, None)
    }


@pytest.mark.parametrize(("change", "reason"), [("off", "llm_disabled"), ("kill", "kill_switch_active")])
def test_switched_off_every_path_is_refused_in_its_own_shape(variables, spy, switch, change, reason):
    switch.change(change)
    ollama = variables["OLLAMA_HOST"]
    replies = {route: ask(variables, route) for route in ROUTES}
    replies.update(models=send(f"{ollama}/v1/models"), tags=send(f"{ollama}/api/tags"), probe=send(ollama))
    for reply in replies.values():
        assert (reply.status, reply.headers["x-should-retry"]) == (403, "false")
        assert reply.headers["x-llmtui-reason"] == reason
    errors = {route: json.loads(reply.data) for route, reply in replies.items()}
    assert errors["chat"]["error"]["code"] == errors["models"]["error"]["code"] == reason
    assert (errors["messages"]["type"], errors["messages"]["error"]["type"]) == ("error", "permission_error")
    assert reason in errors["ollama"]["error"] and reason in errors["tags"]["error"]
    assert spy.connections == 0


def test_the_limits_and_the_time_budget_refuse_without_inviting_a_retry(store, folders, spy):
    configure(folders, "calls_per_minute = 2\nbreaker_failures = 1\ngateway_timeout_seconds = 0.3")
    spy.answer = Answer(behaviour="hang")
    with Session(store, inherited=spy.variables) as session:
        replies = [ask(session.environment("child"), model=model) for model in "aabc"]
    assert [reply.status for reply in replies] == [504, 503, 504, 429]
    assert all(reply.headers["x-should-retry"] == "false" for reply in replies)
    waits = [int(reply.headers["Retry-After"] or 0) for reply in replies]
    assert waits[0] == waits[2] == 0 < waits[1] <= 30 < waits[3] <= 60
    assert 30_000 < int(replies[3].headers["retry-after-ms"]) < 60_000  # Vercel ignores a whole minute
    assert counted(store, folders).suppressed_by_reason == {
        "timeout": 2,
        "breaker_open": 1,
        "rate_limited": 1,
    }


def test_only_a_holder_of_a_token_is_served(session, variables, spy, store):
    url, stale = url_of(variables), url_of(session.environment("ended"))
    session.calls("ended")
    token = urlsplit(url).path.split("/")[2]
    wrong = [url.replace(token, "0" * 32), url.replace(f"/llmtui/{token}/openai", ""), stale]
    climbing = [url.replace("/chat", f"/{dots}/chat") for dots in ("..", "%2e%2E")]
    assert [send(each, {}).status for each in wrong + climbing] == [403] * 5
    assert urlsplit(url).hostname == "127.0.0.1" and not spy.connections and not logged(store, "event")


def test_a_provider_that_was_not_named_is_not_relayed(store, folders, spy):
    with Session(store, upstreams=[f"ollama={spy.url}"]) as session:
        host = session.environment("child")["OLLAMA_HOST"]
        reply = send(host.replace("/ollama", "/anthropic/v1/messages"), {})
    assert reply.status == 403 and b"--upstream anthropic" in reply.data and not spy.connections


@pytest.mark.parametrize("behaviour", ["hang", "hang-in-stream"])
def test_a_client_that_leaves_closes_the_upstream_call(session, variables, spy, behaviour):
    spy.answer = Answer(behaviour=behaviour)
    connection = begin(url_of(variables), STREAM)
    wait_until(lambda: spy.requests)
    connection.close()
    wait_until(lambda: spy.requests[0].client_left)
    assert endings(session) == [("abandoned", "client_left")]


def test_off_ends_a_call_that_has_no_answer_yet(session, variables, spy, switch):
    spy.answer = Answer(behaviour="hang")
    connection = begin(url_of(variables), STREAM)
    wait_until(lambda: spy.requests)
    switch.change("kill")
    assert connection.getresponse().status == 403
    wait_until(lambda: spy.requests[0].client_left)
    assert endings(session) == [("cut", "kill_switch_active")]


@pytest.mark.parametrize("route", ROUTES)
def test_off_ends_a_stream_with_an_error_and_no_clean_end(variables, spy, switch, store, folders, route):
    spy.answer = Answer(behaviour="hang-in-stream")
    reply = begin(url_of(variables, route), STREAM).getresponse()
    while b"hello there" not in reply.readline():
        pass
    switch.change("off")
    with pytest.raises(IncompleteRead) as cut:
        reply.read()
    assert "llm_disabled" in str(json.loads(cut.value.partial.strip().rpartition(b"data:")[2])["error"])
    wait_until(lambda: spy.requests[0].client_left)
    assert counted(store, folders).enforcement == "NOT_TESTED"


def test_an_upstream_that_breaks_off_is_never_counted_as_ok(session, variables, spy):
    spy.script(Answer(behaviour="drop-in-stream"), Answer(behaviour="end-in-stream"), Answer(status=529))
    with pytest.raises(IncompleteRead):
        ask(variables, stream=True)
    assert [ask(variables, stream=True).status for _ in range(2)] == [200, 529]
    assert endings(session) == [
        ("error", why) for why in ("provider_unreachable", "invalid_reply", "provider_error")
    ]


SSE = {"Content-Type": "text/event-stream"}
DONE = b"\n\ndata: [DONE]\n\n"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(raw=b'{"error": {"code": 502}}'), "provider_error"),
        (Answer(raw=b'{"error": null}'), None),
        (Answer(raw=b"<html>Log in</html>"), "invalid_reply"),
        (Answer(raw=b'data: {"error": {"code": 500}}' + DONE, headers=SSE), "provider_error"),
        (
            Answer(raw=b'data: [{"finish_reason": "error"}]' + DONE, headers=SSE),
            "provider_error",
        ),
        (Answer(raw=b'data: {"choices": [{"finish_reason": ""}]}\n\n', headers=SSE), "invalid_reply"),
        (Answer(raw=b'data: {"arguments": {"error": "x"}}' + DONE, headers=SSE), None),
        (Answer(raw=b"data: {}" + DONE), None),
        (Answer(raw=b'data: {"type": "response.failed"}' + DONE, headers=SSE), "provider_error"),
        (Answer(raw=b'data: {"type": "response.failed"}\n\n', headers=SSE), "provider_error"),
        (Answer(raw=b'data: {"id": "c1", "error": {"code": 500}}' + DONE, headers=SSE), "provider_error"),
        (Answer(raw=b'event: error\ndata: {"message": "no"}' + DONE, headers=SSE), "provider_error"),
        (Answer(raw=b'{"choices": [{"finish_reason": "error"}]}'), "provider_error"),
        (Answer("x" * 5_000_000), None),
    ],
)
def test_a_failure_under_status_200_is_never_counted_as_ok(session, variables, spy, answer, reason):
    spy.script(answer)
    assert ask(variables).status == 200
    assert endings(session) == [("error" if reason else "ok", reason)]


def test_nothing_secret_is_kept_or_shown(store, folders, spy, capfd, caplog):
    with DeadEnd() as dead:
        secret_urls = [url.replace("//", "//me:MARKER@") + "/MARKER?key=MARKER" for url in (spy.url, dead)]
        flags = [f"openai={secret_urls[0]}", f"ollama={secret_urls[1]}"]
        spy.answer = Answer("MARKER")
        with Session(store, upstreams=flags) as session:
            variables = session.environment("child")
            body = {"model": "m", "messages": [{"content": "MARKER", "model": "MARKER"}]}
            assert send(url_of(variables) + "?k=MARKER", body, {"Authorization": "MARKER"}).status == 200
            assert send(variables["OPENAI_BASE_URL"] + "/MARKER").status == 200
            down = ask(variables, "ollama")
            with socket.create_connection(("127.0.0.1", urlsplit(url_of(variables)).port)) as raw:
                raw.sendall(b"GET / HTTP/1.1\r\nMARKER is no header\r\n\r\n")
                assert b" 400 " in raw.recv(100)
            shown = repr((session.calls("child"), variables, down.data, capfd.readouterr(), caplog.text))
    assert down.status == 502 and "Connection refused" in shown
    assert spy.requests[0].path == "/MARKER/chat/completions?key=MARKER&k=MARKER"
    assert spy.requests[0].headers.get_all("Authorization") == ["Basic bWU6TUFSS0VS"]
    assert "MARKER" not in shown and b"MARKER" not in everything_under(folders.data)


def test_a_body_past_the_limit_is_refused_unread(session, variables, spy):
    assert send(url_of(variables), b"", {"Content-Length": str(MAX_REQUEST_BYTES + 1)}).status == 413
    endless = (b"x" * (1 << 20) for _ in range((MAX_REQUEST_BYTES >> 20) + 1))
    assert send(url_of(variables), endless).status == 413
    assert endings(session) == [("suppressed", "request_too_large")] * 2 and not spy.connections


def test_a_large_or_odd_body_is_relayed_untouched(session, variables, spy, store):
    spy.answer = Answer(raw=b"{}")
    bodies = [b"x" * 9_000_000, b"[" * 100_000, b"\xff", b'{"model": 5}', b'{"model": "\\ud800\\u001b"}']
    assert {send(url_of(variables), body).status for body in bodies} == {200}
    assert [seen.body for seen in spy.requests] == bodies
    assert not any(seen.headers["Content-Type"] for seen in spy.requests)
    wait_until(lambda: len(logged(store, "model")) == 2 * len(bodies))
    assert not store.damaged


def test_a_long_header_is_relayed_both_ways(variables, spy):
    token = "t" * 30_000
    spy.script(Answer(headers={"X-Long": token}))
    assert send(url_of(variables), {}, {"Authorization": token}).headers["X-Long"] == token
    assert spy.requests[0].headers["Authorization"] == token


def test_a_forged_receipt_does_not_hide_a_call(variables, store, folders):
    for receipt in ("abc.def", ".", "\xe9"):
        send(url_of(variables), {}, {"x-llmtui-receipt": receipt})
    assert counted(store, folders).provider_attempt_count_total == 3


def test_concurrent_callers_each_get_their_own_calls(session, store, folders):
    def child(number):
        for _ in range(number % 3):
            ask(session.environment(str(number)), model=f"m{number}")
        return [call["model"] for call in session.calls(str(number))]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(child, range(90))) == [[f"m{number}"] * (number % 3) for number in range(90)]
    assert counted(store, folders).provider_attempt_count_total == 90


@given(st.sampled_from(list(FORMATS)), st.integers(1, 90), st.text())
def test_metering_does_not_depend_on_chunks_or_on_what_the_model_says(path, size, text):
    _, events = FORMATS[path](text + '\ndata: [DONE]\n"done":true,"output_tokens":9', "m")
    meter = Meter(streamed=True)
    for event in map(str.encode, events):
        assert not meter.saw_the_end
        for start in range(0, len(event), size):
            meter.feed(event[start : start + size])
    assert meter.saw_the_end
    assert (meter.usage.input_tokens, meter.usage.output_tokens) == (INPUT_TOKENS, OUTPUT_TOKENS)


@given(
    st.booleans(),
    st.lists(
        st.binary(max_size=4) | st.sampled_from([b'{"usage":', b'{"input_tokens":', b"}", b"\n", b"-1"])
    ),
)
def test_no_reply_upsets_the_meter(streamed, chunks):
    meter = Meter(streamed=streamed)
    for chunk in chunks:
        meter.feed(chunk)
    meter.finish()
    assert (meter.usage.input_tokens or 0) >= 0
