import asyncio
import json
import os
from pathlib import Path

import pytest

from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from llmtui.gate import Gate, Port, Provider, Reply, provider
from llmtui.gate.faults import FAULTS
from llmtui.gate.gateway.drill import play
from llmtui.gate.gateway.wire_format import WireFormat
from llmtui.gate.processes.session import Session
from llmtui.store import Store
from tests.gate.spy import Answer
from tests.gate.support import ROUTES, ask, begin, configure, counted, logged, send, url_of
from tests.support import modules_loaded_by, wait_until

BASE_URLS = {"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"}
PORT = Port("judge", fallback=lambda prompt: None)


@pytest.fixture
def as_child(monkeypatch):
    """Makes a library call as a child with these variables would."""

    def call(variables, port=PORT, **options):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            return Gate([provider("ollama/m", **options)]).call(port, "prompt")

    return call


def test_no_upstream_is_guessed_and_the_blind_spot_is_named(store, folders):
    with Session(store, inherited={"OPENAI_API_KEY": "real"}) as session:
        assert not session.environment("child").keys() & {*BASE_URLS, "OPENAI_API_KEY"}
        assert session.calls("child") is None
    assert not session.sees_calls
    assert "openai, anthropic or ollama" in session.blind_spot and "--upstream" in session.blind_spot


def test_a_flag_beats_a_variable_which_beats_the_configuration(store, folders, spy):
    configure(folders, f'[upstreams]\nopenai = "{spy.url}/file"\nanthropic = "{spy.url}/file"')
    inherited = {"OPENAI_BASE_URL": f"{spy.url}/variable", "OLLAMA_HOST": f"{spy.url}/variable"}
    flags = ["openai", f"ollama={spy.url}/flag"]
    with Session(store, upstreams=flags, inherited=inherited) as session:
        for route in ("chat", "messages", "ollama"):
            ask(session.environment("child"), route)
    assert [seen.path.split("/")[1] for seen in spy.requests] == ["variable", "file", "flag"]
    assert session.blind_spot is None


@pytest.mark.parametrize("llm_off", [False, True])
@pytest.mark.parametrize(
    "flag", ["opnai", "openai=", "openai=host:80", "ollama=ftp://x", "http://me:pw123@x"]
)
def test_a_bad_upstream_is_an_input_error(store, folders, flag, llm_off):
    with pytest.raises(InputError, match="--upstream") as error:
        Session(store, upstreams=[flag], llm_off=llm_off)
    assert "pw123" not in str(error.value)


@pytest.mark.parametrize("how", [{"llm_off": True}, {"expect_no_calls": True}, {"fault": "off"}, {}])
def test_a_sealed_session_redirects_all_and_sends_nothing(store, folders, spy, switch, as_child, how):
    if not how:
        switch.change("off")
    inherited = {"OPENAI_BASE_URL": spy.url, "GROQ_API_KEY": "real"}
    with Session(store, inherited=inherited, **how) as session:
        variables = session.environment("child")
        assert [ask(variables, route).status for route in ROUTES] == [403] * 4
        assert as_child({**variables, "LLMTUI_LLM": "on"}, endpoint=spy.url).switched_off
        assert len(session.calls("child")) == 5
    assert variables["OPENAI_API_BASE"] == variables["OPENAI_BASE_URL"]
    assert variables["OLLAMA_API_BASE"] == variables["OLLAMA_HOST"]
    keys = {name: value for name, value in variables.items() if name.endswith("_KEY")}
    assert keys == dict.fromkeys(
        ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GROQ_API_KEY"), "llmtui-placeholder"
    )
    assert spy.connections == 0


def test_an_off_tree_leaves_other_processes_on(store, folders, spy, as_child):
    with Session(store, llm_off=True, run_id="run-1") as session:
        ask(session.environment("child"))
        assert as_child({}, endpoint=spy.url).from_provider
    (_, scope, _), suppressed, attempt, _ = logged(store, "event", "scope", "run")
    assert (suppressed, attempt) == (("suppressed", scope, "run-1"), ("provider_attempt", None, None))
    assert counted(store, folders).enforcement == "PASSING"


def test_a_library_call_is_tied_to_its_child_with_nothing_redirected(store, folders, spy, as_child):
    with Session(store) as session:
        as_child(session.environment("child"), endpoint=spy.url)
        session.environment("quiet")
        (call,) = session.calls("child")
        assert session.calls("quiet") is None
    assert call.pop("duration_ms") > 0 and call.pop("time") > 0
    assert {key: value for key, value in json.loads(json.dumps(call)).items() if value is not None} == {
        "provider": "ollama",
        "model": "m",
        "port": "judge",
        "outcome": "ok",
        "billing": "stated",
        "reply_model": "m",
        "server": spy.url.removeprefix("http://"),
        "self_hosted": True,
        "status": 200,
        "input_tokens": 11,
        "output_tokens": 7,
    }


def test_a_call_through_both_doors_and_two_gateways_counts_once(
    session, variables, store, folders, spy, as_child
):
    with Session(store, inherited=variables) as inner:
        assert as_child(inner.environment("grandchild")).from_provider
        assert ask(inner.environment("grandchild")).status == 200
        assert [call["port"] for call in inner.calls("grandchild")] == ["judge", "gateway/chat"]
    assert [call["port"] for call in session.calls("child")] == ["judge", "gateway/chat"]
    assert counted(store, folders).provider_attempt_count_by_port == {"judge": 1, "gateway/chat": 1}
    assert ["x-llmtui-receipt" in seen.headers for seen in spy.requests] == [False, False]


def test_another_client_that_passes_on_the_receipt_counts_once(session, variables, store, folders):
    class Own(Provider):
        def complete(self, request):
            return Reply(send(url_of(variables), {}, {"x-llmtui-receipt": request.receipt}).data.decode())

    assert "hello there" in Gate([Own()]).call(PORT, "prompt").value
    assert counted(store, folders).provider_attempt_count_by_port == {"judge": 1}


def test_a_child_that_did_not_wait_for_an_answer_is_still_seen(store, folders):
    for _ in range(5):
        with Session(store, expect_no_calls=True) as session:
            for name in ("before the start", "after the start"):
                url = url_of(session.environment(name))
                begin(url, {"model": "m"}).close()
                begin(url, b"half a body", {"Content-Length": "999"}).close()
                assert [call["reason"] for call in session.calls(name)] == ["llm_disabled"] * 2


def test_asking_for_the_calls_ends_those_in_flight(session, variables, spy):
    spy.answer = Answer(behaviour="hang")
    connection = begin(url_of(variables), {})
    wait_until(lambda: spy.requests)
    assert [call["outcome"] for call in session.calls("child")] == ["abandoned"]
    wait_until(lambda: spy.requests[0].client_left)
    connection.close()


def test_a_quiet_child_costs_no_gateway_and_leaves_no_files(project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(project))
    code = """if True:
        from llmtui.core.folders import Folders
        from llmtui.gate.processes.session import Session
        from llmtui.store import Store
        with Session(Store(Folders.locate()), llm_off=True) as session:
            assert session.environment("a") != session.environment("b")
            assert session.calls("a") == []"""
    assert not modules_loaded_by(code) & {"aiohttp", "polars", "asyncio"}
    assert os.listdir(project) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_drill_reaches_both_doors_and_touches_nothing_real(store, folders, spy, as_child, fault):
    status, reason = {
        "timeout": (504, "timeout"),
        "error": (500, "provider_error"),
        "rate-limit": (429, "provider_error"),
        "junk": (200, "invalid_reply"),
        "truncated": (200, "invalid_reply"),
        "off": (403, "llm_disabled"),
    }[fault]
    budget = 0.05 if fault == "timeout" else 60
    configure(folders, f"gateway_timeout_seconds = {budget}\nbreaker_failures = 1\ncalls_per_minute = 1")
    with Session(store, fault=fault, inherited=spy.variables) as session:
        variables = session.environment("child")
        assert {ask(variables, route, stream=on).status for route in ROUTES for on in (False, True)} == {
            status
        }
        assert send(variables["OLLAMA_HOST"] + "/api/embed", {}).status == status
        result = as_child(variables, PORT._replace(schema={"type": "object"}), endpoint=spy.url)
        assert (result.provenance.reason, result.fault) == (reason, fault)
        assert [(call["outcome"], call["reason"]) for call in session.calls("child")] == [
            ("fault", fault)
        ] * 10
    assert spy.connections == 0 and logged(store, "event") == []
    assert len(logged(store, "event", drill=True)) == 20
    assert as_child({}, endpoint=spy.url).from_provider


def test_a_timeout_drill_waits_for_the_client_to_give_up(store, folders):
    with Session(store, fault="timeout") as session:
        connection = begin(url_of(session.environment("child")), {})
        wait_until(lambda: logged(store, "event", drill=True))
        connection.close()
        assert [(call["outcome"], call["status"]) for call in session.calls("child")] == [("fault", None)]
    assert session.drill_caveat is None


async def test_a_timeout_drill_outwaits_the_sdks_ten_minutes(monkeypatch):
    held = asyncio.create_task(play("timeout", WireFormat("openai", "chat"), {}))
    await asyncio.sleep(0)
    loop = asyncio.get_running_loop()
    real_time = loop.time
    monkeypatch.setattr(loop, "time", lambda: real_time() + 601)
    await asyncio.wait([held], timeout=0.01)
    assert held.cancel()


def test_a_timeout_drill_says_when_the_gateways_own_budget_ended_it(store, folders, as_child):
    configure(folders, "gateway_timeout_seconds = 0.05")
    with Session(store, fault="timeout") as session:
        as_child(session.environment("library"))
        assert session.calls("library") and session.drill_caveat is None
        assert ask(session.environment("patient")).status == 504
        session.calls("patient")
    assert "its own timeout was not tested" in session.drill_caveat


@pytest.mark.parametrize("fault", ["junk", "truncated"])
@pytest.mark.parametrize("expect_no_calls", [False, True])
def test_a_probe_finds_the_server_up_and_has_not_met_the_fault(store, folders, fault, expect_no_calls):
    with Session(store, fault=fault, expect_no_calls=expect_no_calls) as session:
        host = session.environment("child")["OLLAMA_HOST"]
        for path in ("/api/tags", "/v1/models", "/api/version", "/"):
            assert json.loads(send(host + path).data)["models"] == []
        assert len(session.calls("child")) == (4 if expect_no_calls else 0)


def test_a_frameworks_variable_is_redirected_or_else_named_as_unseen(store, folders, spy):
    inherited = {**spy.variables, "OPENAI_API_BASE": f"{spy.url}/v1/", "OLLAMA_API_BASE": f"{spy.url}/other"}
    with Session(store, inherited=inherited) as session:
        variables = session.environment("child")
    assert variables["OPENAI_API_BASE"] == variables["OPENAI_BASE_URL"]
    assert not variables.keys() & {"OLLAMA_API_BASE", "ANTHROPIC_API_BASE"}
    assert "straight to the address in OLLAMA_API_BASE are not seen" in session.blind_spot


def test_the_vendors_address_is_not_assumed_beside_a_frameworks_variable(store, folders, spy):
    with pytest.raises(InputError, match=r"OPENAI_API_BASE names another address.*openai=URL"):
        Session(store, upstreams=["openai"], inherited={"OPENAI_API_BASE": spy.url})


def test_a_child_in_another_folder_keeps_the_same_switch(project):
    with Session(Store(Folders.under(Path("relative")))) as session:
        assert session.environment("child")["LLMTUI_HOME"] == str(project / "relative")
