"""Reads back the tokens and prices from which a report's money was worked out."""

import json
from typing import Any, get_type_hints

from llmtui.gate.cost import ledger
from llmtui.gate.cost.own_prices import OwnPrice
from llmtui.runs.report_reading.values import Data, checked, column_of, require
from llmtui.store import Table

_KINDS = Table.of("usage", get_type_hints(ledger.Kind)).columns
_LAST_MOMENT = 253_402_300_799 * 1_000_000  # the end of the year 9999


def with_usage(results: list[Data], usage: Any) -> list[Data]:
    """The report has the usage of the whole run, so the first result stands for all of it."""
    if usage is None:  # a report of llmtui 0.1
        return [result | {"llm_usage": None} for result in results]
    require(isinstance(usage, list), "`usage` is not a list")
    whole = json.dumps(list(map(_checked_entry, usage)))
    return [result | {"llm_usage": "[]" if number else whole} for number, result in enumerate(results)]


def _checked_entry(entry: Data) -> Data:
    found = {name: checked(name, entry[name], _KINDS[name]) for name in ledger.Kind._fields if name in entry}
    starts = column_of("starts", entry["starts"], "time")
    require(all(0 <= start <= _LAST_MOMENT for start in starts), "`starts` is out of range")
    require(0 < len(starts) == len(entry["sums"]), "`starts` and `sums` do not fit")
    for row in entry["sums"]:
        sums = dict(zip(ledger.SUMS, column_of("sums", row, "int"), strict=True))
        cached = sums["cache_read_tokens"] + sums["cache_write_tokens"]
        parts_fit = (
            cached <= sums["input_tokens"]
            and sums["cache_write_1h_tokens"] <= sums["cache_write_tokens"]
            and sums["reasoning_tokens"] <= sums["output_tokens"]
        )
        require(min(row) >= 0 and parts_fit, "`sums` is out of range")
    if "price" in entry:
        found["price"] = OwnPrice.parse(entry["price"], "a `price`")._asdict()
    return found | {"starts": starts, "sums": entry["sums"]}
