import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.core import clock
from llmtui.core.folders import Folders
from llmtui.gate import Gate, Port, provider
from llmtui.gate.counting.counters import AUDIT_ROWS, CounterView
from llmtui.gate.events import event_stream
from llmtui.gate.processes.session import Session
from llmtui.gate.switch import Switch
from llmtui.store import Store
from tests.gate.support import counted, prune, write

PORT = Port("port", str)


@pytest.fixture
def view(store, folders):
    return CounterView(store)


def test_an_empty_store_is_not_tested_and_has_no_figures(view, folders):
    assert not view.refresh()
    figures = view.counters()
    assert (figures.enforcement, figures.input_tokens, figures.latency_ms["p95"]) == (
        "NOT_TESTED",
        None,
        None,
    )
    assert view.audit().is_empty() and view.timeline(steps=3).attempts == [0, 0, 0]
    assert not folders.data.exists()


def test_an_attempt_that_slips_past_the_switch_is_failing(switch, spy, view, monkeypatch):
    switch.change("off")
    gate = Gate([provider("ollama/m", endpoint=spy.url)])
    gate.call(PORT, "prompt")
    assert view.refresh() and view.counters().enforcement == "PASSING"
    monkeypatch.setattr(Switch, "refusal", lambda *_: None)
    assert gate.call(PORT, "prompt").from_provider
    assert view.refresh()
    assert (view.counters().enforcement, view.counters().attempts_while_off_count) == ("FAILING", 1)


def test_an_attempt_that_slips_past_an_off_tree_is_failing(store, folders, spy, monkeypatch):
    with Session(store, llm_off=True) as session:
        for name, value in session.environment("child").items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(Switch, "refusal", lambda *_: None)
        Gate([provider("ollama/m", endpoint=spy.url)]).call(PORT, "prompt")
    assert counted(store, folders).enforcement == "FAILING"


STEPS = ["on", "off", "kill", "revive", "attempt", "attempt", "refused", "reset", "seal", "look", "prune"]


@given(steps=st.lists(st.sampled_from(STEPS), max_size=14))
def test_a_live_view_agrees_with_a_plain_replay(tmp_path_factory, steps):
    folders = Folders.under(tmp_path_factory.mktemp("replay"))
    store = Store(folders)
    view, stopped = CounterView(store), set()
    tallies = {"lifetime": [], "since_reset": []}
    for step in steps:
        if step in ("attempt", "refused"):
            write(
                store,
                {
                    "event": "provider_attempt" if step == "attempt" else "suppressed",
                    "reason": "llm_disabled",
                },
            )
            for tally in tallies.values():
                tally.append("violation" if step == "attempt" and stopped else step)
        elif step == "reset":
            view.reset()
            tallies["since_reset"].clear()
        elif step == "seal":
            event_stream(store).seal(finished=True)
        elif step == "prune":
            prune(store, clock.now())
        elif step == "look":
            view.refresh()
        else:
            view.switch.change(step)
            stopped = (stopped | {step} if step in ("off", "kill") else stopped) - {
                {"on": "off", "revive": "kill"}.get(step)
            }
    view.refresh()
    for scope, tally in tallies.items():
        figures = view.counters(scope)
        verdict = "FAILING" if "violation" in tally else "PASSING" if "refused" in tally else "NOT_TESTED"
        assert (figures.enforcement, figures.attempts_while_off_count) == (verdict, tally.count("violation"))
        assert figures.provider_attempt_count_total == len(tally) - tally.count("refused")


def test_breakdowns_tokens_latency_and_scopes(store, view):
    attempt = {"event": "provider_attempt", "port": "p"}
    write(store, {**attempt, "provider": "a", "time": 5}, *[{**attempt, "provider": "b", "time": 10}] * 2)
    write(
        store,
        *(
            {"event": "execution", "outcome": "ok", "duration_ms": n, "input_tokens": 2}
            for n in range(1, 101)
        ),
    )
    write(store, *({"event": "suppressed", "reason": why, "time": 7} for why in ("timeout", "breaker_open")))
    view.refresh()
    figures = view.counters("lifetime")
    assert list(figures.provider_attempt_count_by_provider.items()) == [("b", 2), ("a", 1)]
    assert (figures.input_tokens, figures.output_tokens) == (200, None)
    assert figures.latency_ms == {"p50": 50, "p95": 95, "max": 100}
    assert (figures.last_attempt_timestamp, figures.last_suppression_reason) == (10, "breaker_open")
    assert view.counters(10).provider_attempt_count_by_provider == {"b": 2}


def test_the_timeline_places_each_call(store, view):
    start = clock.now() - 400 * clock.SECOND
    write(
        store, {"event": "provider_attempt", "time": start}, {"event": "suppressed"}, {"event": "suppressed"}
    )
    view.refresh()
    timeline = view.timeline("lifetime", steps=4)
    assert (timeline.start, timeline.attempts, timeline.suppressed) == (start, [1, 0, 0, 0], [0, 0, 0, 2])


def test_the_audit_shows_the_latest_thousand_and_follows_new_ones(store, view):
    write(store, *({"event": "execution", "status": number} for number in range(1500)))
    view.reset()
    view.refresh()
    assert view.audit()["status"].to_list() == [None, *range(1499, 1500 - AUDIT_ROWS, -1)]
    write(store, {"event": "execution", "status": 9999, "time": 1})  # the clock was set back
    view.refresh()
    assert (len(view.audit()), view.audit()["status"][0]) == (AUDIT_ROWS, 9999)


@pytest.mark.parametrize("damage", ["line", "sealed line", "sealed file"])
def test_unreadable_events_are_never_passing(store, folders, switch, damage):
    switch.change("off")
    Gate().call(PORT, "prompt")
    stream = event_stream(store)
    if damage != "sealed file":
        with (stream.folder / "000001.jsonl").open("a") as journal:
            journal.write('{"time":1,"event":"provider_att\n')
    if damage != "line":
        stream.seal(finished=True)
    if damage == "sealed file":
        (stream.folder / "000001.parquet").write_bytes(b"PAR1 damaged")
    Gate().call(PORT, "prompt")
    figures = counted(store, folders)
    assert figures.enforcement == "NOT_TESTED" and "000001" in figures.enforcement_detail
    CounterView(store).reset()
    Gate().call(PORT, "prompt")
    assert counted(store, folders).enforcement == "PASSING"
    assert counted(store, folders, "lifetime").enforcement == "NOT_TESTED"


def test_many_different_durations_are_rounded_up_by_under_one_percent(store, view):
    for first in (0, 6_000):
        write(
            store, *({"event": "execution", "duration_ms": 1000 + n / 8} for n in range(first, first + 6_000))
        )
        view.refresh()
    assert view.counters().latency_ms == {"p50": 1750, "p95": 2430, "max": 2499.875}


def test_a_period_from_a_moment_knows_the_switch_and_what_was_pruned(store, view):
    write(store, {"event": "switch", "position": "off", "time": 1})
    event_stream(store).seal(finished=True)
    write(store, {"event": "provider_attempt", "time": 20})
    write(store, *({"event": "suppressed", "reason": "llm_disabled", "time": time} for time in (30, 40)))
    view.refresh()
    assert [view.counters(moment).enforcement for moment in (10, 25)] == ["FAILING", "PASSING"]
    prune(store, 35)
    view.refresh()
    assert [view.counters(moment).enforcement for moment in (10, 36)] == ["NOT_TESTED", "PASSING"]


def test_refresh_says_whether_anything_changed(view, switch):
    switch.change("off")
    assert (view.refresh(), view.refresh(), view.state.enabled) == (True, False, False)
