import asyncio
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmtui.gate import Gate, GateSettings, Port, Provenance, Provider, ProviderError, Reply, provider
from llmtui.gate.events import event_stream
from tests.gate.spy import Answer, DeadEnd
from tests.gate.support import counted, everything_under, logged
from tests.support import modules_loaded_by, wait_until

TITLE = Port("title", fallback=lambda prompt: "fallback")
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


class Scripted(Provider):
    """Notes each thing that the gate asks of it."""

    def __init__(self, *outcomes, name="scripted", lacks=None):
        self.name, self.outcomes, self.lacks, self.asked = name, list(outcomes), lacks, []

    def missing(self):
        self.asked.append("missing")
        return self.lacks

    def address(self):
        self.asked.append("address")
        return self.name

    def complete(self, request):
        self.asked.append("complete")
        outcome = self.outcomes.pop(0) if self.outcomes else "answer"
        if isinstance(outcome, Exception):
            raise outcome
        return Reply(outcome, 3, 2)


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr("llmtui.gate.library.client.FIRST_RETRY_SECONDS", 0)


def test_an_answer_carries_its_provenance_and_is_counted(store, folders):
    result = Gate([Scripted()]).call(TITLE, "prompt")
    assert result[:3] == ("answer", Provenance("provider", "scripted"), [])
    figures = counted(store, folders)
    assert figures.provider_attempt_count_by_port == {"title": 1}
    assert (figures.input_tokens, figures.output_tokens, figures.fallback_only_count) == (3, 2, 0)
    assert figures.enforcement == "NOT_TESTED"


def test_switched_off_nothing_is_asked_of_a_provider(switch):
    watched = Scripted()
    gate = Gate([watched])
    switch.change("off")
    result = gate.call(TITLE, "prompt")
    assert (result.value, result.reason_codes) == ("fallback", ["llm_disabled", "fallback_only"])
    assert result.provenance == Provenance("fallback", reason="llm_disabled")
    assert result.switched_off and not result.from_provider and result.fault is None
    assert watched.asked == []
    switch.change("on")
    assert gate.call(TITLE, "prompt").from_provider


def test_ten_thousand_concurrent_calls_make_no_attempt_and_are_counted_exactly(switch, spy, store, folders):
    switch.change("off")
    program = f"""if True:
        from llmtui.gate import Gate, Port, provider
        gate = Gate([provider("openai/m", endpoint="{spy.url}")])
        for _ in range(1000):
            assert gate.call(Port("process", str), "prompt").switched_off"""
    children = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(4)]
    watched = Scripted()
    gate = Gate([watched, provider("ollama/m", endpoint=spy.url)])

    async def tasks():
        return await asyncio.gather(*(gate.acall(TITLE, "prompt") for _ in range(3000)))

    with ThreadPoolExecutor(16) as pool:
        threaded = pool.map(lambda _: gate.call(TITLE, "prompt"), range(3000))
        assert all(result.switched_off for result in (*asyncio.run(tasks()), *threaded))
    assert [child.wait() for child in children] == [0] * 4
    figures = counted(store, folders)
    assert (spy.connections, watched.asked, figures.provider_attempt_count_total) == (0, [], 0)
    assert (figures.suppressed_by_llm_toggle_count, figures.fallback_only_count) == (10_000, 10_000)
    assert figures.enforcement == "PASSING"


def test_no_attempt_follows_off_while_the_switch_is_flipped_under_load(switch, store, folders):
    gate, done = Gate([Scripted()]), threading.Event()

    def hammer():
        while not done.is_set():
            gate.call(TITLE, "prompt")

    with ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(hammer) for _ in range(4)]
        for change in ("off", "on", "kill", "revive") * 10:
            switch.change(change)
            time.sleep(0.005)
        done.set()
    assert [worker.result() for worker in workers] == [None] * 4
    figures = counted(store, folders)
    assert figures.provider_attempt_count_total and figures.enforcement == "PASSING"


def test_a_switch_that_moves_during_provider_selection_still_stops_the_call(switch):
    class Slow(Scripted):
        def missing(self):
            switch.change("off")

    slow = Slow()
    assert Gate([slow]).call(TITLE, "prompt").switched_off
    assert "complete" not in slow.asked


def test_the_first_reason_that_applies_is_named(switch):
    flaky = Scripted(ProviderError(), lacks="no key")
    gate = Gate([flaky], settings=GateSettings(calls_per_minute=1, breaker_failures=1))

    def reason():
        return gate.call(TITLE, "prompt").provenance.reason

    switch.change("off")
    switch.change("kill")
    assert reason() == "kill_switch_active"
    switch.change("revive")
    assert reason() == "llm_disabled"
    switch.change("on")
    assert reason() == "no_provider_available"
    flaky.lacks = None
    assert [reason(), reason()] == ["provider_error", "breaker_open"]
    flaky.name = "another"
    assert reason() == "rate_limited"


def test_the_breaker_outlives_a_gate_lets_one_trial_through_and_closes(monkeypatch):
    def reason(*outcomes):
        return Gate([Scripted(*outcomes)]).call(TITLE, "prompt").provenance.reason

    def advance(seconds):
        moment = time.time_ns() // 1000 + seconds * 1_000_000
        monkeypatch.setattr("llmtui.core.clock.now", lambda: moment)

    assert [reason(OSError()) for _ in range(6)] == ["provider_error"] * 5 + ["breaker_open"]
    advance(31)
    assert [reason(OSError()), reason()] == ["provider_error", "breaker_open"]
    advance(62)
    assert [reason(), reason(OSError()), reason()] == [None, "provider_error", None]


def test_the_rate_limit_outlives_a_gate_and_lifts_after_a_minute(monkeypatch):
    def answered():
        return Gate([Scripted()], settings=GateSettings(calls_per_minute=2)).call(TITLE, "p").from_provider

    assert [answered() for _ in range(3)] == [True, True, False]
    monkeypatch.setattr("llmtui.core.clock.now", lambda: time.time_ns() // 1000 + 60_000_000)
    assert answered()


def test_damaged_limit_files_are_forgotten(folders):
    gate = Gate([Scripted(OSError())], settings=GateSettings(calls_per_minute=1, breaker_failures=1))
    gate.call(TITLE, "prompt")
    for path in (folders.data / "guards").iterdir():
        path.write_bytes(b"not the state of a limit")
    assert gate.call(TITLE, "prompt").from_provider


def test_retries_move_on_to_the_next_provider_and_each_is_an_attempt(store, folders):
    gate = Gate([Scripted(OSError(), name="first"), Scripted("prose", name="second")])
    result = gate.call(TITLE._replace(retries=1), "prompt")
    assert (result.value, result.provenance.provider) == ("prose", "second")
    assert counted(store, folders).provider_attempt_count_by_provider == {"first": 1, "second": 1}


@pytest.mark.parametrize(("status", "attempts"), [(401, 1), (404, 1), (429, 3), (500, 3)])
def test_only_failures_that_may_pass_are_retried(spy, status, attempts):
    spy.answer = Answer(status=status)
    result = Gate([provider("ollama/m", endpoint=spy.url)]).call(TITLE._replace(retries=2), "prompt")
    assert result.reason_codes == ["provider_error", "fallback_after_attempt"]
    assert len(spy.requests) == attempts and f"HTTP {status}" in result.detail


@pytest.mark.parametrize("text", ["prose", "", '{"n": "one"}', "[]", '{"n": -1}', "[" * 100_000])
def test_nonsense_falls_back_and_leaves_the_breaker_closed(text):
    def positive(value):
        if value["n"] < 0:
            raise ValueError
        return value["n"]

    gate = Gate([Scripted(text, '{"n": 4}')], settings=GateSettings(breaker_failures=1))
    port = TITLE._replace(schema=SCHEMA, parse=positive)
    assert gate.call(port, "prompt").provenance.reason == "invalid_reply"
    assert gate.call(port, "prompt").value == 4


@pytest.mark.parametrize("figure", ["11", 1.5, float("nan"), object(), 2**70])
def test_a_providers_odd_figures_are_unknown_and_do_not_damage_the_log(store, figure):
    class Odd(Provider):
        def complete(self, request):
            return Reply("answer", figure, 2, figure)

    assert Gate([Odd()]).call(TITLE, "prompt").from_provider
    assert logged(store, "status", "input_tokens", "output_tokens")[1:] == [(None, None, 2)]
    assert not store.damaged


def test_a_reply_with_no_text_is_not_an_answer():
    result = Gate([Scripted(None)]).call(TITLE, "prompt")
    assert (result.value, result.provenance.reason) == ("fallback", "invalid_reply")


def test_a_broken_schema_is_not_blamed_on_the_reply():
    result = Gate([Scripted("{}")]).call(TITLE._replace(schema={"type": "objct"}), "prompt")
    assert "the port's schema cannot be used" in result.detail


def test_down_is_told_apart():
    with DeadEnd() as url:
        result = Gate([provider("ollama/m", endpoint=url)]).call(TITLE, "prompt")
    assert result.provenance == Provenance("fallback", "ollama", "m", "provider_unreachable")
    assert "Connection refused" in result.detail


def test_a_slow_call_times_out_and_is_hung_up_on(spy, store, folders):
    spy.answer = Answer(behaviour="hang")
    result = Gate([provider("ollama/m", endpoint=spy.url)]).call(TITLE._replace(timeout=0.2), "prompt")
    assert result.reason_codes == ["timeout", "fallback_after_attempt"]
    wait_until(lambda: all(seen.client_left for seen in spy.requests))
    figures = counted(store, folders)
    assert (figures.suppressed_by_reason, figures.fallback_only_count) == ({"timeout": 1}, 0)


def test_off_ends_a_call_in_flight(spy, switch, store):
    spy.answer = Answer(behaviour="hang")
    with ThreadPoolExecutor() as pool:
        call = pool.submit(
            Gate([provider("openai/m", endpoint=spy.url)]).call, TITLE._replace(retries=2), "p"
        )
        wait_until(lambda: spy.requests)
        switch.change("off")
        assert call.result().reason_codes == ["llm_disabled", "fallback_after_attempt"]
    wait_until(lambda: spy.requests[0].client_left)
    assert logged(store, "outcome")[-1] == ("cut",)


async def test_async_calls_overlap_and_cancelling_one_hangs_up(spy, store):
    spy.script(Answer(behaviour="hang"))
    gate = Gate([provider("anthropic/m", endpoint=spy.url)])
    hanging = asyncio.create_task(gate.acall(TITLE, "prompt"))
    await asyncio.to_thread(wait_until, lambda: spy.requests)
    assert (await gate.acall(TITLE, "prompt")).value == "hello there"
    hanging.cancel()
    await asyncio.wait([hanging])
    wait_until(lambda: spy.requests[0].client_left)
    assert logged(store, "outcome")[-1] == ("abandoned",)


async def test_an_async_fallback_is_awaited():
    async def fallback(prompt):
        return prompt.upper()

    assert (await Gate().acall(Port("shout", fallback), "hi")).value == "HI"


def test_an_attempt_is_in_the_log_before_it_is_sent(store):
    class Looks(Provider):
        def complete(self, request):
            return Reply(logged(store, "event")[-1][0])

    assert Gate([Looks()]).call(TITLE, "prompt").value == "provider_attempt"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_an_attempt_that_cannot_be_recorded_is_not_sent(store, switch):
    folder = event_stream(store).folder
    folder.mkdir(parents=True)
    (folder / "000001.jsonl").symlink_to("/dev/full")
    watched = Scripted()
    assert Gate([watched]).call(TITLE, "prompt").reason_codes == ["store_unavailable", "fallback_only"]
    assert "complete" not in watched.asked
    assert "could not be logged" in switch.change("off")
    assert Gate([watched]).call(TITLE, "prompt").switched_off


def test_no_prompt_reply_key_or_url_secret_is_kept(spy, folders, store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "MARKER-key\nsecond line")
    spy.script(Answer("MARKER reply"), Answer("MARKER error", status=400))
    url = spy.url.replace("//", "//user:MARKER@") + "/MARKER?key=MARKER"
    providers = [*[provider("ollama/m", endpoint=url)] * 2, provider("openai/m", endpoint=url)]
    results = [
        Gate([each]).call(TITLE, "MARKER \ud800") for each in (*providers, Scripted(KeyError("MARKER")))
    ]
    assert results[0].from_provider and "MARKER" not in repr(results[1:])
    assert b"MARKER" not in everything_under(folders.data)
    assert len(set(logged(store, "input_hash"))) == 1


def test_the_hash_is_keyed_by_installation(store, folders):
    Gate().call(TITLE, "prompt")
    Gate().call(TITLE, "another prompt")
    assert (folders.data / "audit.key").stat().st_mode & 0o077 == 0
    (folders.data / "audit.key").unlink()
    Gate().call(TITLE, "prompt")
    assert len(set(logged(store, "input_hash"))) == 3


def test_a_suppressed_call_loads_nothing_heavy(switch):
    switch.change("off")
    code = "from llmtui.gate import *\nGate([provider('ollama/m')]).call(Port('p', str), 'prompt')"
    heavy = {"polars", "aiohttp", "textual", "rich", "click", "asyncio", "ssl", "http", "jsonschema"}
    assert not modules_loaded_by(code) & heavy


@pytest.mark.parametrize("fault", ["", "junk"])
def test_a_parser_that_trips_over_a_reply_has_rejected_it(monkeypatch, fault):
    monkeypatch.setenv("LLMTUI_FAULT", fault)
    result = Gate([Scripted()]).call(TITLE._replace(parse={}.__getitem__), "prompt")
    assert result.provenance.reason == "invalid_reply"


def test_a_provider_that_outlives_the_event_loop_is_dropped_quietly(caplog):
    release, threads = threading.Event(), []

    class Stuck(Provider):
        def complete(self, request):
            threads.append(threading.current_thread())
            release.wait()
            return Reply("too late")

    result = asyncio.run(Gate([Stuck()]).acall(TITLE._replace(timeout=0.01, retries=1), "prompt"))
    release.set()
    wait_until(lambda: len(threads) == 2 and not any(thread.is_alive() for thread in threads))
    assert result.provenance.reason == "timeout" and not caplog.records
