"""Sums of tokens that can still be priced exactly: only calls that must have the same price are added up."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

from llmtui.core.clock import SECOND
from llmtui.gate import billing
from llmtui.gate.gateway.wire_format import PROBE_PORTS

if TYPE_CHECKING:
    import polars as pl

# The sizes of input above which some bundled price changes. A test holds them against genai-prices.
SIZE_STEPS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
_SIZE_BOUNDS = (-1, *SIZE_STEPS, 1 << 62)
HALF_HOUR = 1800 * SECOND
DAY = 48 * HALF_HOUR
# The one vendor whose prices change within a day.
_PRICED_BY_THE_HOUR = "deepseek"
# The `billing` of a call that llmtui 0.1 logged with its tokens, but without their cached share.
TOTALS_ONLY = "totals_only"
# And that of an attempt with no execution.
NEVER_ENDED = "never_ended"
# And that of a call in a run of llmtui 0.1.
OLD_RUN = "old_run"

_OF_THE_ENDING = ("outcome", "reason", "status", "port")
COLUMNS = ("time", "provider", "model", *_OF_THE_ENDING, *billing.TERMS, *billing.COUNTS)
SUMS = ("calls", *billing.COUNTS)


class Kind(NamedTuple):
    """All that a call's price depends on, apart from its time."""

    provider: str | None = None
    model: str | None = None  # as it was asked for
    billing: str = billing.UNSTATED
    reply_model: str | None = None
    server: str | None = None
    self_hosted: bool | None = None
    service_tier: str | None = None
    least_input: int = 0
    most_input: int = 0
    period: int = DAY

    @property
    def served_model(self) -> str | None:
        return self.reply_model or self.model


# For each kind of call, and for the start of each period, the numbers that `SUMS` names.
Ledger = Mapping[Kind, Mapping[int, list[int]]]


def ledger_of(calls: Iterable[Mapping[str, Any]]) -> Ledger:
    """Sums calls, each with the `COLUMNS` of its last event."""
    return joined(_entry(call, [1, *(call.get(name) or 0 for name in billing.COUNTS)]) for call in calls)


def ledger_of_frame(executions: pl.DataFrame) -> Ledger:
    """Does the same for many events at once. One call of each group stands for the others."""
    import polars as pl

    alike = executions.group_by(
        *("provider", "model", *billing.TERMS, "outcome", "reason", "status"),
        is_probe=pl.col("port").is_in(PROBE_PORTS),
        half_hour=pl.col("time") // HALF_HOUR,
        size=pl.sum_horizontal(pl.col("input_tokens") > step for step in SIZE_STEPS),
        has_input=pl.col("input_tokens").is_null(),
        has_output=pl.col("output_tokens").is_null(),
    )
    groups = alike.agg(
        pl.col("time", "port", "input_tokens", "output_tokens").first(),
        pl.len().alias("calls_sum"),
        pl.col(billing.COUNTS).sum().name.suffix("_sum"),
    )
    return joined(_entry(row, [row[f"{name}_sum"] for name in SUMS]) for row in groups.to_dicts())


def of_unknown_calls(count: int, how: str) -> Ledger:
    return {Kind(billing=how): {0: [count] + [0] * len(billing.COUNTS)}} if count > 0 else {}


def joined(ledgers: Iterable[Ledger]) -> Ledger:
    total: dict[Kind, dict[int, list[int]]] = {}
    for ledger in ledgers:
        for kind, periods in ledger.items():
            if (known := total.get(kind)) is None:
                total[kind] = dict(periods)
                continue
            for start, sums in periods.items():
                known[start] = list(map(add, known[start], sums)) if start in known else sums
    return total


def summed(rows: Iterable[list[int]]) -> dict[str, int]:
    return dict(zip(SUMS, map(sum, zip(*rows, strict=True)), strict=True))


def as_data(ledger: Ledger) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in kind._asdict().items() if value is not None}
        | {"starts": list(periods), "sums": list(periods.values())}
        for kind, periods in ledger.items()
    ]


def from_data(entries: Iterable[Mapping[str, Any]]) -> Ledger:
    return joined({kind_in(each): dict(zip(each["starts"], each["sums"], strict=True))} for each in entries)


def kind_in(entry: Mapping[str, Any]) -> Kind:
    return Kind(**{name: entry[name] for name in Kind._fields if name in entry})


def _entry(call: Mapping[str, Any], sums: list[int]) -> Ledger:
    how = call.get("billing") or _billing_without_a_record(call)
    if how == billing.FREE:
        return {Kind(billing=how): {0: sums}}
    kind = kind_in(
        {name: call.get(name) for name in ("provider", "model", *billing.TERMS)} | {"billing": how}
    )
    if how != billing.STATED:  # no price that depends on size or time is ever applied to these
        return {kind: {0: sums}}
    size = bisect_left(SIZE_STEPS, call.get("input_tokens") or 0)
    by_the_hour = _PRICED_BY_THE_HOUR in f"{kind.provider} {kind.server} {kind.served_model}".lower()
    period = HALF_HOUR if by_the_hour else DAY
    kind = kind._replace(least_input=_SIZE_BOUNDS[size] + 1, most_input=_SIZE_BOUNDS[size + 1], period=period)
    return {kind: {(call.get("time") or 0) // period * period: sums}}


def _billing_without_a_record(call: Mapping[str, Any]) -> str:
    """Judges a call that was refused, that never ended, or that llmtui 0.1 logged."""
    if call.get("outcome") in ("suppressed", "fault", "replayed") or call.get("port") in PROBE_PORTS:
        return billing.FREE
    how = billing.billing_of(call)
    return TOTALS_ONLY if how == billing.STATED else how
