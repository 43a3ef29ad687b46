"""Money: what each door logs for it, and that the counters' sums equal each call priced alone."""

import json
import random
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from genai_prices.types import TieredPrices, TimeOfDateConstraint

from llmtui.core import clock
from llmtui.gate import Gate, Port, Provider, Reply, provider
from llmtui.gate.cost.bill import bill_of
from llmtui.gate.cost.ledger import DAY, HALF_HOUR, SIZE_STEPS, ledger_of
from llmtui.gate.cost.wording import dollars
from llmtui.gate.counting.counters import CounterView
from llmtui.gate.events import event_stream
from tests.gate.spy import Answer, DeadEnd
from tests.gate.support import ask, configure, counted, logged, prune, send, url_of, write
from tests.support import modules_loaded_by, wait_until

PORT = Port("p", fallback=str)
SONNET = "claude-sonnet-4-5"
CACHED = {
    "input_tokens": 100,
    "cache_read_input_tokens": 9000,
    "cache_creation_input_tokens": 1000,
    "cache_creation": {"ephemeral_1h_input_tokens": 400},
    "output_tokens": 50,
}
CACHED_COST = (100 * 3 + 9000 * 0.3 + 600 * 3.75 + 400 * 6 + 50 * 15) / 1e6
CHAT = {
    "prompt_tokens": 1000,
    "prompt_tokens_details": {"cached_tokens": 800, "audio_tokens": 0},
    "completion_tokens": 100,
    "completion_tokens_details": {"reasoning_tokens": 60},
}
CHAT_COST = (200 * 0.15 + 800 * 0.075 + 100 * 0.6) / 1e6
MINI = {"provider": "openai", "model": "gpt-4o-mini", "server": "api.openai.com"}
STATED = {"billing": "stated", "input_tokens": 1_000_000, "output_tokens": 0}


def chat(**more):
    choices = [{"message": {"content": "hi"}, "finish_reason": "stop"}]
    reply = {"model": "gpt-4o-mini-2024-07-18", "choices": choices, "usage": CHAT, **more}
    return Answer(raw=json.dumps(reply).encode())


def message(**usage):
    return Answer(raw=json.dumps({"model": SONNET, "content": [], "usage": CACHED | usage}).encode())


def stream(*events):
    raw = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
    return Answer(raw=raw, headers={"Content-Type": "text/event-stream"})


def bill(store, scope="lifetime"):
    # The gateway may log the end of a call just after its client has the reply.
    wait_until(lambda: "never_ended" not in counted(store, store.folders).bill.unpriced_by_reason)
    return counted(store, store.folders, scope).bill


def log_calls(store, *calls):
    write(store, *({**call, "event": kind} for call in calls for kind in ("provider_attempt", "execution")))


@pytest.mark.parametrize("door", ["gateway", "library", "both"])
def test_both_doors_keep_the_replys_model_and_its_tokens_apart(store, spy, variables, door):
    spy.script(chat(), message())
    if door == "gateway":
        ask(variables, model="alias")
        ask(variables, "messages", model="alias")
    else:
        urls = variables if door == "both" else spy.variables
        for name in ("openai", "anthropic"):
            Gate([provider(f"{name}/alias", endpoint=urls[f"{name.upper()}_BASE_URL"])]).call(PORT, "x")
    found = bill(store)
    assert [tuple(model) for model in found.by_model] == [
        ("anthropic", SONNET, 1, pytest.approx(CACHED_COST), 0, 1, 10_100, 50, 9000, 1000, 0),
        ("openai", "gpt-4o-mini-2024-07-18", 1, pytest.approx(CHAT_COST), 0, 1, 1000, 100, 800, 0, 60),
    ]
    assert found.assumed_price_servers == [spy.url.removeprefix("http://")]


def test_streams_cost_what_whole_replies_do(store, spy, variables):
    usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 800}, "output_tokens": 100}
    spy.script(
        stream({"model": "gpt-4o-mini", "choices": [{"finish_reason": "stop"}], "usage": CHAT}),
        stream({"type": "response.completed", "response": {"model": "gpt-4o-mini", "usage": usage}}),
        stream(
            {"type": "message_start", "message": {"model": SONNET, "usage": CACHED | {"output_tokens": 1}}},
            {"type": "message_delta", "usage": {"output_tokens": 50}},
            {"type": "message_stop"},
        ),
    )
    for route in ("chat", "responses", "messages"):
        ask(variables, route, stream=True)
    assert bill(store)[:2] == (pytest.approx(2 * CHAT_COST + CACHED_COST), 0)


def test_tiers_searches_and_embeddings_have_their_own_prices(store, spy, variables):
    embedded = {"model": "text-embedding-3-small", "usage": {"prompt_tokens": 1000, "total_tokens": 1000}}
    spy.script(
        chat(service_tier="priority"),
        message(server_tool_use={"web_search_requests": 2}),
        Answer(raw=json.dumps(embedded).encode()),
    )
    ask(variables)
    ask(variables, "messages")
    send(variables["OPENAI_BASE_URL"] + "/embeddings", {})
    costs = [model.cost_usd for model in bill(store).by_model]
    assert costs == pytest.approx([CACHED_COST + 0.02, (200 * 0.25 + 800 * 0.125 + 100) / 1e6, 0.00002])


def test_anthropics_fast_mode_costs_more(store, spy, variables):
    model = next(
        model.id
        for vendor in providers
        for model in vendor.models
        if vendor.id == "anthropic" and "'speed'" in repr(model.price_variants)
    )
    usage = {"input_tokens": 1000, "output_tokens": 100}
    reply = {"model": model, "usage": usage | {"speed": "fast", "service_tier": "standard"}}
    spy.answer = Answer(raw=json.dumps(reply).encode())
    ask(variables, "messages")
    fast, usual = (
        float(calc_price(Usage(**usage), model, provider_id="anthropic", price_context=context).total_price)
        for context in ({"speed": "fast"}, None)
    )
    assert bill(store).cost_usd == pytest.approx(fast) and fast > usual


@pytest.mark.parametrize(
    ("route", "answer", "reason"),
    [
        ("chat", chat(model="my-own-model"), "no_price"),
        ("chat", chat(system_fingerprint="fp_ollama"), "no_price"),
        ("chat", chat(timings={}), "no_price"),
        ("ollama", Answer(), "no_price"),
        ("chat", chat(usage=None), "unstated"),
        ("chat", Answer(status=504), "unstated"),
        ("messages", Answer(behaviour="end-in-stream"), "unstated"),
        ("chat", chat(usage=CHAT | {"completion_tokens_details": {"audio_tokens": 5}}), "mixed"),
        ("messages", message(iterations=[{"type": "advisor_message", "model": "claude-opus-4-6"}]), "mixed"),
    ],
)
def test_a_call_that_cannot_be_priced_is_not_free(store, spy, variables, route, answer, reason):
    spy.answer = answer
    ask(variables, route, model="gpt-4o-mini", stream=bool(answer.behaviour))
    assert bill(store)[:3] == (None, 1, {reason: 1})


def test_a_call_that_no_model_worked_on_is_not_unpriced(store, spy, variables, switch):
    spy.script(Answer(status=401), Answer(status=500))
    for _ in range(2):
        ask(variables, model="gpt-4o-mini")
    send(variables["OPENAI_BASE_URL"] + "/models")
    send(url_of(variables, "messages") + "/count_tokens", {"model": SONNET})
    with DeadEnd() as url:
        Gate([provider("openai/gpt-4o-mini", endpoint=url)]).call(PORT, "x")
    switch.change("off", store)
    ask(variables, model="gpt-4o-mini")
    assert bill(store)[:2] == (None, 0) and len(logged(store, "event")) == 12


def test_an_attempt_that_never_ended_is_unpriced(store):
    log_calls(store, MINI | STATED)
    write(store, {"event": "provider_attempt", **MINI})
    assert counted(store, store.folders).bill[:3] == (0.15, 1, {"never_ended": 1})


def test_a_custom_provider_can_state_its_cache(store):
    class Own(Provider):
        name, model = "openai", "alias"

        def complete(self, request):
            return Reply("hi", 1000, 100, cache_read_tokens=800, reply_model="gpt-4o-mini")

    Gate([Own()]).call(PORT, "x")
    assert bill(store).cost_usd == pytest.approx(CHAT_COST)


def test_the_server_says_whose_price_applies(store):
    groq = {"provider": "openai", "server": "api.groq.com"}
    log_calls(store, MINI | STATED, MINI | groq | STATED, groq | STATED | {"model": "llama-3.1-8b-instant"})
    llama = calc_price(Usage(input_tokens=1_000_000), "llama-3.1-8b-instant", provider_id="groq").total_price
    assert bill(store)[:4] == (pytest.approx(0.15 + float(llama)), 1, {"no_price": 1}, 0)


MODELS = [
    ("openai", "api.openai.com", "gpt-5.4"),
    ("openai", "api.openai.com", "o3"),
    ("anthropic", "api.anthropic.com", "claude-opus-4-6"),
    ("openai", "api.deepseek.com", "deepseek-chat"),
    ("openai", "api.deepseek.com", "deepseek-v4-pro"),
    ("openai", "api.perplexity.ai", "sonar"),
    ("openai", "api.x.ai", "grok-4.3"),
]
CHANGES = [(2025, 6, 10), (2025, 9, 5), (2026, 3, 13), (2026, 8, 17), (2026, 10, 12)]


def random_call(chance):
    name, server, model = chance.choice(MODELS)
    change = int(datetime(*chance.choice(CHANGES), tzinfo=UTC).timestamp()) * clock.SECOND
    size = chance.choice([1000, 1000, 199_999, 200_000, 272_000]) + chance.randint(-1, 1)
    written, output = chance.randrange(size // 2), chance.randrange(5000)
    tokens = {
        "input_tokens": size,
        "output_tokens": output,
        "cache_read_tokens": chance.randrange(size // 2),
        "cache_write_tokens": written,
        "cache_write_1h_tokens": chance.randint(0, written),
    }
    time = change + chance.randint(-48, 48) * HALF_HOUR - chance.randrange(2)
    tier = chance.choice([None, "flex"])
    alone = calc_price(
        Usage(**tokens),
        model,
        provider_api_url=f"https://{server}",
        genai_request_timestamp=datetime.fromtimestamp(time // clock.SECOND, UTC),
        price_context=tier and {"service_tier": tier},
    )
    facts = {"provider": name, "server": server, "model": model, "service_tier": tier, "time": time}
    return {**facts, "billing": "stated", **tokens}, float(alone.total_price)


@pytest.mark.parametrize("seed", range(2))
def test_sums_equal_each_call_priced_alone_through_resets_and_prunes(store, folders, seed):
    chance = random.Random(seed)
    parts = [[random_call(chance) for _ in range(150)] for _ in range(3)]
    for number, part in enumerate(parts):
        if number == 2:
            CounterView(store).reset()
        log_calls(store, *(call for call, _ in part))
        bill(store)
        event_stream(store).seal(finished=True)
    calls, costs = zip(*parts[0], *parts[1], *parts[2], strict=True)
    whole = bill(store)
    assert whole[:2] == (pytest.approx(sum(costs), rel=1e-10), 0)
    assert bill_of(ledger_of(calls), folders).cost_usd == pytest.approx(sum(costs), rel=1e-10)
    prune(store, clock.now() + DAY)
    assert not logged(store, "event") and bill(store) == whole
    assert bill(store, "since_reset").cost_usd == pytest.approx(sum(costs[300:]), rel=1e-10)


def test_the_ledger_parts_calls_wherever_a_bundled_price_changes():
    for vendor in providers:
        for model in vendor.models:
            dated = model.prices if isinstance(model.prices, list) else []
            conditional = [*dated, *(model.price_variants or ())]
            for price in [each.prices for each in conditional] + [model.prices] * (not dated):
                tiered = (rate for rate in vars(price).values() if isinstance(rate, TieredPrices))
                assert {tier.start for rate in tiered for tier in rate.tiers} <= set(SIZE_STEPS)
            for hours in (each.constraint for each in conditional):
                if isinstance(hours, TimeOfDateConstraint):
                    assert vendor.id == "deepseek"
                    assert {hours.start_time.minute, hours.end_time.minute} <= {0, 30}


def test_own_prices_win_and_apply_to_pruned_calls(store, folders):
    cached = {"cache_read_tokens": 500_000, "output_tokens": 1_000_000}
    local = {"provider": "ollama", "model": "tiny:1.5b", "billing": "unstated"}
    log_calls(store, MINI | STATED | cached | {"reply_model": "gpt-4o-mini-2024-07-18"}, local)
    prune(store, clock.now() + DAY)
    prices = '[prices]\n"*" = {input = 9, output = 9}\n"ollama/*" = {input = 0, output = 0}\n'
    for name in ("GPT-4o-mini", "openai/gpt-4o-mini-2024-07-18", "api.openai.com/*"):
        configure(folders, f'{prices}"{name}" = {{input = 2, output = 10, cache_read = 1}}')
        assert bill(store)[:2] == (11.5, 0)


def test_an_event_of_the_first_release_is_priced_only_where_the_cache_makes_no_difference(store, folders):
    old = {"provider": "openai", "model": "gpt-4o-mini", "status": 200}
    probe, refused = old | {"port": "gateway/models"}, old | {"status": 429}
    log_calls(store, old | {"input_tokens": 1_000_000, "output_tokens": 0}, probe, refused)
    assert bill(store)[:3] == (None, 1, {"totals_only": 1})
    configure(folders, "[prices.gpt-4o-mini]\ninput = 2\noutput = 3\ncache_read = 1")
    assert bill(store)[:2] == (None, 1)
    configure(folders, "[prices.gpt-4o-mini]\ninput = 2\noutput = 3")
    assert bill(store)[:2] == (2, 0)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[prices.gpt-4.1]\ninput = 1\noutput = 1", "in quotes"),
        ("[prices.m]\ninput = 1", "both input and output"),
        ("[prices.m]\ninput = 1\noutput = nan", "output must be from 0"),
        ("[prices.m]\ninput = '$1'\noutput = 1", "input must be a number"),
        ("[prices.m]\ninput = 1\nouput = 1", "unknown key 'ouput'"),
        ("prices = 3", "must be a table"),
    ],
)
def test_a_mistake_in_a_price_is_named_and_stops_no_call(store, folders, spy, text, complaint):
    configure(folders, text)
    assert Gate([provider("openai/gpt-4o-mini", endpoint=spy.url)]).call(PORT, "x").from_provider
    found = bill(store)
    assert found[:2] == (None, 1) and complaint in found.prices_error


def test_prices_are_loaded_only_when_there_is_something_to_look_up(store, spy):
    count = "import sys; sys.argv[1:] = ['counters']\nfrom llmtui.cli.main import main; main()"
    call = f"from llmtui.gate import *; Gate([provider('ollama/m', endpoint='{spy.url}')])"
    loaded = modules_loaded_by(f"{call}.call(Port('p', str), 'x')")
    assert not {"genai_prices", "llmtui.gate.cost"} & set(loaded)
    assert bill(store).unpriced_calls == 1 and "genai_prices" not in modules_loaded_by(count)


def test_exec_and_the_counters_say_what_their_sum_leaves_out(llmtui, spy, project):
    spy.script(chat(), chat(model="own"))
    post = "u.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', b'{}').read()"
    program = ["--", sys.executable, "-c", f"import os, urllib.request as u; {post}; {post}"]
    done = llmtui("exec", "--record", "tape", "--report", "r.json", *program, env=spy.variables)
    for text in (done.stderr, llmtui("counters").stdout):
        assert "an estimated $0.00015, plus 1 unpriced call" in text
        assert "The vendor's price is assumed for 1 call to 127.0.0.1:" in text
        assert "1,000 tokens in (800 cached), 100 out (60 reasoning)" in text
    assert "Cost" not in llmtui("exec", "--replay", "tape", *program).stderr
    assert "Cost" not in llmtui("exec", "--fault", "junk", *program).stderr
    for text in ((project / "r.json").read_text(), llmtui("counters", "export").stdout):
        assert (json.loads(text)["cost_usd"], json.loads(text)["unpriced_calls"]) == (0.00015, 1)


def test_small_amounts_are_readable():
    amounts = [0, 0.0004, 0.00000585, 0.0996, 0.012, 0.5, 1234.567]
    shown = ["$0", "$0.0004", "$0.0000058", "$0.10", "$0.012", "$0.50", "$1,234.57"]
    assert list(map(dollars, amounts)) == shown
