"""Where the gateway sends a request, and where it lets a redirect lead."""

from urllib.parse import urljoin

import pytest

from llmtui.gate.processes.session import Session
from tests.gate.spy import OUTPUT_TOKENS, Answer
from tests.gate.support import ask, send, url_of


@pytest.mark.parametrize(
    ("base", "asked", "sent"),
    [
        ("", "/messages", "/v1/messages"),
        ("", "/files/f1", "/v1/files/f1"),
        ("", "/v1/messages", "/v1/messages"),
        ("", "/api/hello", "/api/hello"),
        ("/v1", "/messages", "/v1/messages"),
        ("/proxy", "/messages", "/proxy/messages"),
    ],
)
def test_anthropics_version_is_added_where_the_client_would_have(store, spy, base, asked, sent):
    with Session(store, upstreams=[f"anthropic={spy.url}{base}"]) as session:
        send(session.environment("child")["ANTHROPIC_BASE_URL"] + asked, {})
    assert spy.requests[0].path == sent


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("{}/v1/eu/chat/completions?a=%2F", "/v1/eu/chat/completions?a=%2F"),
        ("/v2/chat/completions", "/v2/chat/completions"),
        ("../../v3/chat/completions", "/v3/chat/completions"),
    ],
)
def test_a_redirect_on_the_same_server_stays_in_the_gate(session, variables, spy, switch, location, path):
    spy.script(Answer(status=307, headers={"Location": location.format(spy.url)}))
    moved = ask(variables)
    again = urljoin(url_of(variables), moved.headers["Location"])
    assert (moved.status, send(again, {"model": "m"}).status, spy.requests[1].path) == (307, 200, path)
    switch.change("off")
    assert send(again, {"model": "m"}).status == 403
    endings = [(call["outcome"], call["output_tokens"]) for call in session.calls("child")]
    assert endings == [("ok", None), ("ok", OUTPUT_TOKENS), ("suppressed", None)]


def test_a_redirect_to_another_server_is_passed_on_and_flagged(session, variables, spy):
    spy.script(Answer(status=308, headers={"Location": "https://other.invalid/v1"}))
    assert ask(variables).headers["Location"] == "https://other.invalid/v1"
    assert [(call["outcome"], call["reason"]) for call in session.calls("child")] == [
        ("error", "redirected_away")
    ]
