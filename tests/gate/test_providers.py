import json
import ssl

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from llmtui.core.errors import InputError
from llmtui.gate import Gate, Port, provider
from llmtui.gate.library import transport
from llmtui.gate.network import proxy_for
from llmtui.gate.processes.session import Session
from llmtui.gate.vendors import Endpoint
from tests.gate.spy import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Spy
from tests.gate.support import ask, logged

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "additionalProperties": False}
PORT = Port("port", fallback=lambda prompt: None, system="Be brief.", temperature=0)


def call(model, port=PORT, **options):
    return Gate([provider(model, **options)]).call(port, "prompt")


@pytest.mark.parametrize(
    ("name", "path", "key_header", "schema_in"),
    [
        ("openai", "/v1/chat/completions", "Authorization", "response_format.json_schema.schema"),
        ("anthropic", "/v1/messages", "x-api-key", "output_config.format.schema"),
        ("ollama", "/api/chat", "Authorization", "format"),
    ],
)
def test_each_provider_speaks_its_format(spy, store, monkeypatch, name, path, key_header, schema_in):
    for variable, value in {**spy.variables, f"{name.upper()}_API_KEY": "the-key"}.items():
        monkeypatch.setenv(variable, value)
    spy.answer = Answer('{"n": 1}')
    assert call(f"{name}/org/model:1b", PORT._replace(schema=SCHEMA)).value == {"n": 1}
    (seen,) = spy.requests
    assert (seen.path, seen.json["model"]) == (path, "org/model:1b")
    assert seen.headers[key_header].endswith("the-key") and "x-llmtui-receipt" not in seen.headers
    assert b"Be brief." in seen.body and (b"temperature" in seen.body) == (name != "anthropic")
    found = seen.json
    for key in schema_in.split("."):
        found = found[key]
    assert found == SCHEMA
    assert logged(store, "input_tokens", "output_tokens")[-1] == (INPUT_TOKENS, OUTPUT_TOKENS)


@pytest.mark.parametrize("name", ["openai", "anthropic", "openrouter"])
def test_a_hosted_provider_without_a_key_is_not_ready(name):
    assert provider(f"{name}/m").missing() == f"{name.upper()}_API_KEY is not set"


@pytest.mark.parametrize("model", ["llama3", "ollama/", "olama/x", ""])
def test_a_bad_model_is_an_input_error(model):
    with pytest.raises(InputError, match=r"PROVIDER/NAME|Did you mean ollama"):
        provider(model)


@pytest.mark.parametrize("name", ["openai", "anthropic", "ollama"])
def test_a_reply_in_another_shape_is_nonsense(spy, name):
    for raw in (b"<html>", b"[]", b'{"choices": [], "content": 1, "message": {"content": null}}', b"\xff"):
        spy.script(Answer(raw=raw))
        assert call(f"{name}/m", endpoint=spy.url).provenance.reason == "invalid_reply"


def test_a_reply_that_hit_the_token_cap_is_not_passed_off_as_whole(spy):
    spy.script(
        Answer(raw=json.dumps({"message": {"content": "SAFE, unless"}, "done_reason": "length"}).encode())
    )
    assert "cap of 1024 tokens" in call("ollama/m", endpoint=spy.url).detail


def test_an_oversized_reply_is_refused(spy):
    spy.script(Answer("x" * 9_000_000))
    assert "over 8 MB" in call("ollama/m", endpoint=spy.url).detail


def test_a_redirect_is_not_followed(spy):
    spy.script(Answer(status=302, headers={"Location": f"{spy.url}/elsewhere"}))
    assert call("ollama/m", endpoint=spy.url).provenance.reason == "provider_error"
    assert len(spy.requests) == 1


def test_both_doors_use_the_proxy_but_not_for_this_machine(spy, store, folders, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", spy.url.replace("//", "//user:word@"))
    with Spy() as local:
        flags = ["openai=http://models.invalid/v1", f"ollama={local.url}"]
        with Session(store, upstreams=flags) as session:
            variables = session.environment("child")
            assert (ask(variables).status, ask(variables, "ollama").status) == (200, 200)
        assert variables["NO_PROXY"] == variables["no_proxy"] == "127.0.0.1"
        assert call("openai/m", endpoint="http://models.invalid/v1").from_provider
        assert call("ollama/m", endpoint=local.url).from_provider
    assert [seen.path for seen in spy.requests] == ["http://models.invalid/v1/chat/completions"] * 2
    assert all(seen.headers["Proxy-Authorization"] for seen in spy.requests)


@pytest.mark.parametrize(
    ("host", "exempt"),
    [("10.1.2.3:8000", True), ("[fd00::7]", True), ("a.corp.invalid", True), ("192.0.2.1", False)],
)
def test_no_proxy_takes_ranges_of_addresses(monkeypatch, host, exempt):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.invalid")
    monkeypatch.setenv("NO_PROXY", "corp.invalid, 10.0.0.1/8,fd00::/8,/,")
    assert (proxy_for(Endpoint.parse("openai", f"http://{host}", "")) is None) == exempt


def test_a_vendors_key_goes_to_another_company_only_when_named(spy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", spy.url)
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    call("openai/m", endpoint="http://other.invalid/v1")
    call("openai/m", endpoint="http://other.invalid/v1", api_key_env="OPENAI_API_KEY")
    assert [seen.headers["Authorization"] for seen in spy.requests] == [None, "Bearer for-openai"]


def test_both_doors_verify_tls_and_trust_the_users_ca(store, folders, project, monkeypatch):
    authority, certificate = trustme.CA(), project / "certificate.pem"
    authority.cert_pem.write_to_path(certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)

    def through_both_doors():
        transport._tls_context.cache_clear()  # as in a new process
        with Session(store, inherited=spy.variables) as session:
            return ask(session.environment("child")), call("ollama/m", endpoint=spy.url)

    with Spy(tls=tls) as spy:
        reply, result = through_both_doors()
        assert b"not trusted" in reply.data and "not trusted" in result.detail and not spy.requests
        (project / "empty.pem").touch()
        monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(project / "empty.pem"))
        monkeypatch.setenv("CURL_CA_BUNDLE", __file__)
        for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            with monkeypatch.context() as patch:
                patch.setenv(variable, str(certificate))
                reply, result = through_both_doors()
            assert reply.status == 200 and result.from_provider


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("0.0.0.0", "http://0.0.0.0:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("box:5000/path/", "http://box:5000/path"),
        ("https://box", "https://box"),
        ("[::1]", "http://[::1]:11434"),
        (" http://me:secret@BOX:80/?a=b ", "http://box:80?a=b"),
    ],
)
def test_ollama_hosts_are_read_as_its_sdk_reads_them(text, url):
    assert Endpoint.parse("ollama", text, "OLLAMA_HOST").url("") == url


@given(st.lists(st.sampled_from([*":/[]@?#% \n.é0a", "http://", "99999", "hunter2"])).map("".join))
def test_any_url_is_parsed_or_refused_without_being_repeated(text):
    try:
        assert Endpoint.parse("ollama", text, "It").origin.startswith("http://")
    except InputError as error:
        assert "hunter2" not in str(error)


def test_https_is_tunnelled_so_the_proxy_sees_no_key(spy, store, folders, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", spy.url)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://models.invalid/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    spy.answer = Answer(status=403)
    assert call("openai/m").provenance.reason == "provider_unreachable"
    with Session(store) as session:
        assert ask(session.environment("child")).status == 502
    sent = [(seen.method, seen.path, seen.headers["Authorization"]) for seen in spy.requests]
    assert sent == [("CONNECT", "models.invalid:443", None)] * 2
