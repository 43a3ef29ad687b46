"""What a run's LLM calls cost. Only tokens are stored, so a new price applies to past runs too."""

import json
from typing import Any

import polars as pl

from llmtui.core.folders import Folders
from llmtui.gate.cost import ledger
from llmtui.gate.cost.bill import Bill, bill_of, own_prices_used
from llmtui.gate.cost.own_prices import OwnPrice
from llmtui.runs.scoring import ScoredRun


def cost_of(run: ScoredRun) -> Bill:
    usage, carried = _usage_of(run)
    return bill_of(usage, Folders.locate(), carried)


def usage_record(run: ScoredRun) -> list[dict[str, Any]]:
    """Returns a run's usage for its JSON report, with each of the user's prices that its cost rests on."""
    usage, carried = _usage_of(run)
    prices = {**carried, **own_prices_used(usage, Folders.locate())}
    # Sorted, since the calls of a run end in any order.
    usage = {kind: dict(sorted(usage[kind].items())) for kind in sorted(usage, key=repr)}
    return [
        entry | ({"price": prices[kind]._asdict()} if kind in prices else {})
        for kind, entry in zip(usage, ledger.as_data(usage), strict=True)
    ]


def _usage_of(run: ScoredRun) -> tuple[ledger.Ledger, dict[ledger.Kind, OwnPrice]]:
    """Returns the usage, and the prices that came with it if the run was read from a report."""
    setup, calls = run.setup, run.calls
    texts = [*calls["llm_usage"].drop_nulls(), setup.llm_further_usage or "[]"]
    entries = [entry for text in texts for entry in json.loads(text)]
    carried = {ledger.kind_in(entry): OwnPrice(**entry["price"]) for entry in entries if "price" in entry}
    usage = ledger.from_data(entries)
    if setup.fault or setup.replay or setup.llm_off:
        return usage, carried
    without_usage = pl.col("llm_calls").filter(pl.col("llm_usage").is_null()).sum()
    older = ledger.of_unknown_calls(calls.select(without_usage).item(), ledger.OLD_RUN)
    return ledger.joined((usage, older)), carried
