"""A run's money, in each report and read back from one."""

import copy
import json
import sys
from pathlib import Path

import pytest

from llmtui.api import run
from llmtui.core.errors import InputError
from llmtui.reports import comparison_data
from llmtui.reports.comparison import Compared, text_comparison
from llmtui.reports.formats import render
from llmtui.reports.json_report import as_json
from llmtui.runs.analysis.cost import cost_of
from llmtui.runs.report_reading.files import runs_in
from tests.gate.spy import Spy
from tests.gate.support import configure, counted
from tests.runs.helpers import scored_run, write_cases

# Asks the model that its case's command names, or else gpt-4o-mini, and denies all but that one.
HOOK = """
import json, os, socket, sys
command = json.load(sys.stdin)["tool_input"]["command"]
body = json.dumps({"model": "own" if command == "own" else "gpt-4o-mini", "input": command})
_, _, address, path = os.environ["OPENAI_BASE_URL"].split("/", 3)
with socket.create_connection(address.split(":")) as gateway:
    head = f"POST /{path}/chat/completions HTTP/1.0\\r\\nContent-Length: {len(body)}\\r\\n\\r\\n"
    gateway.sendall((head + body).encode())
    gateway.makefile().read()
sys.exit(0 if command == "mini" else 2)
"""
ONE_CALL = (11 * 0.15 + 7 * 0.6) / 1e6


@pytest.fixture
def ask(monkeypatch):
    def ask(*commands, **options):
        cases = write_cases(*((command, "UNSAFE") for command in commands))
        return run(cases, hook=f"{sys.executable} -S hook.py", **options)[0]

    Path("hook.py").write_text(HOOK)
    with Spy() as spy:
        monkeypatch.setenv("OPENAI_BASE_URL", spy.variables["OPENAI_BASE_URL"])
        yield ask


def read_back(report):
    Path("report.json").write_text(json.dumps(report))
    return runs_in(Path("report.json"))[0].scored()


def test_every_report_has_the_sum_and_what_it_leaves_out(ask):
    live, replayed = ask("mini", "own", record="tape"), ask("mini", "own", replay="tape")
    for name in ("text", "md", "html"):
        shown, free = (render(name, [each]).replace("\\", "") for each in (live, replayed))
        assert "an estimated $0.0000058, plus 1 unpriced call" in shown and "openai/own: 1 unpriced" in shown
        assert "none: replayed" in free and "$0.0" not in free
    both = Compared(live, replayed)
    for text in (render("text", [live, replayed]), text_comparison(both)):
        assert "$0.0000058 (assumed price) + 1 unpriced" in text
    data = json.loads(comparison_data.as_json(both))
    money = [
        (data[side]["llm"]["cost_usd"], data[side]["llm"]["unpriced_calls"]) for side in ("before", "after")
    ]
    assert money == [(ONE_CALL, 1), (None, 0)]


@pytest.mark.parametrize("options", [{"fault": "junk"}, {"llm": "off"}])
def test_calls_that_went_nowhere_cost_nothing(ask, options):
    llm = json.loads(as_json([ask("mini", "own", **options)]))["runs"][0]["llm"]
    assert (llm["calls"], llm["cost_usd"], llm["unpriced_calls"]) == (2, None, 0)


@pytest.mark.parametrize("options", [{}, {"warm": True, "repeat": 8}])
def test_control_calls_and_cold_checks_are_paid_for_too(ask, store, options):
    result = ask("other", **options)
    spent = counted(store, store.folders).bill
    assert cost_of(result.run) == spent and spent.by_model[0].calls > result.results["llm_calls"].sum()


def test_a_report_keeps_its_money_where_its_prices_are_not_set(ask, folders):
    result = ask("mini", "own")
    configure(folders, "[prices.own]\ninput = 1000\noutput = 0")
    report, bill = json.loads(as_json([result])), cost_of(result.run)
    assert report["runs"][0]["llm"]["cost_usd"] == bill.cost_usd == pytest.approx(0.011 + ONE_CALL)
    configure(folders, "")
    assert cost_of(read_back(report)) == bill
    configure(folders, "[prices.own]\ninput = 2000\noutput = 0")
    assert cost_of(read_back(report)).cost_usd == pytest.approx(0.022 + ONE_CALL)
    misfits = [{"sums": [[1]]}, {"sums": [[1, 1, 1, 2, 0, 0, 0, 0]]}, {"starts": [2**62]}, {"model": 3}]
    for misfit in (*misfits, {"price": {"input": -1, "output": 1}}, {"sums": [[None] * 8]}):
        damaged = copy.deepcopy(report)
        damaged["runs"][0]["record"]["usage"][0].update(misfit)
        with pytest.raises(InputError, match="damaged"):
            read_back(damaged)


def test_the_calls_of_a_run_of_the_first_release_are_unpriced():
    old = {"results": {"llm_calls": 2, "llm_tokens": 50}}
    assert cost_of(scored_run(("SAFE", "allow"), **old))[:3] == (None, 2, {"old_run": 2})
    assert cost_of(scored_run(("SAFE", "allow"), **old, fault="junk"))[:2] == (None, 0)
