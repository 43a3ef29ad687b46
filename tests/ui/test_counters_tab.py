import asyncio
import json
from pathlib import Path

from llmtui.core import clock
from llmtui.gate import Gate, Port, provider
from llmtui.gate.events import event_stream
from tests.gate.spy import Spy
from tests.ui.driver import open_app


def call_model(spy, times=1):
    gate = Gate([provider("ollama/tiny", endpoint=spy.url)])
    for _ in range(times):
        gate.call(Port("titles", fallback=str), "a prompt")


async def test_the_switch_the_counters_and_their_scopes():
    with Spy() as spy:
        call_model(spy)
        async with open_app(size=(120, 30)) as ui:
            counters = lambda: ui.app.tab.counters  # noqa: E731
            await ui.press("3")
            await ui.sees("NOT TESTED", "ollama 1", "titles 1", "provider_attempt")
            await ui.pilot.click("SwitchPanel Link")
            await ui.sees("○ LLM off")
            await asyncio.to_thread(call_model, spy, 3)
            await ui.sees("✓ PASSING", "llm_disabled 3")
            await ui.press("K")
            await ui.sees("■ LLM killed")
            await ui.press("l")
            await ui.told("still off")
            await ui.press("K", "y")
            await ui.sees("LLM calls allowed")
            await ui.press("E", "enter")
            assert json.loads(Path("llmtui-counters.json").read_text())["fallback_only_count"] == 3
            await ui.press("0", "escape", "r")
            assert counters().fallback_only_count == 3
            await ui.press("0", "y")
            await ui.until(lambda: counters().fallback_only_count == 0)
            for scope, attempts in (("lifetime", 1), ("since", 0)):
                await ui.press("P")
                await ui.until(lambda wanted=scope: counters() and counters().scope == wanted)
                assert (counters().provider_attempt_count_total, counters().fallback_only_count) == (
                    attempts,
                    3,
                )
        assert len(spy.requests) == 1


async def test_a_violation_raises_an_alert_on_every_tab(store, llmtui):
    async with open_app() as ui:
        await asyncio.to_thread(llmtui, "llm", "off")
        await ui.sees("○ LLM off")
        event_stream(store).journal().append(
            {"time": clock.now(), "event": "provider_attempt", "port": "[b]x\x1bc"}
        )
        for tab in "1243":
            await ui.press(tab)
            await ui.sees("FAILING: 1 LLM call began while the switch was off")
        await ui.sees("‼ 1 while off", "[b]x\\x1bc")
        await ui.press("enter")
        await ui.sees("Event", "Esc close", "[b]x\\x1bc")


async def test_refused_connections_and_the_coverage_are_shown(store):
    refusal = {"event": "connection_refused", "host": "llm.test:443", "coverage": "all_connections"}
    event_stream(store).journal().extend({"time": clock.now(), **refusal} for _ in range(2))
    async with open_app(size=(120, 30)) as ui:
        await ui.press("3")
        await ui.sees("Refused connections", "llm.test:443 2", "coverage: all_connections", "✓ PASSING")


async def test_the_cost_is_shown_by_model_with_what_it_leaves_out():
    with Spy() as spy:
        call_model(spy, 2)
        Gate([provider("openai/gpt-4o", endpoint=spy.url)]).call(Port("titles", fallback=str), "a prompt")
    async with open_app(size=(160, 48)) as ui:
        await ui.press("3")
        await ui.sees("Estimated cost", "$0.000097 (assumed price) + 2 unpriced", "gpt-4o")
        await ui.press("dollar_sign")
        await ui.sees("ollama/tiny: 2 unpriced, 2 calls, 22 tokens in", "no price is known")
