"""Prices a ledger. A call that cannot be priced is counted as such, and never as free."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import fsum
from typing import Any, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from llmtui.gate import billing
from llmtui.gate.cost.ledger import NEVER_ENDED, OLD_RUN, TOTALS_ONLY, Kind, Ledger, summed
from llmtui.gate.cost.own_prices import OwnPrice, load_prices, price_for
from llmtui.gate.vendors import OLLAMA_PORT

NO_PRICE = "no_price"
BAD_PRICES = "bad_prices"
# Why a call is unpriced, by the code that the JSON gives.
UNPRICED_BECAUSE = {
    NO_PRICE: "no price is known (set one under [prices] in gate.toml)",
    billing.UNSTATED: "the reply was cut short or stated no usage",
    billing.MIXED: "audio, images or a second model were billed too",
    TOTALS_ONLY: "llmtui 0.1 did not keep the cached share",
    OLD_RUN: "llmtui 0.1 did not keep a run's tokens by model",
    NEVER_ENDED: "the call is still running, or its program was killed",
    BAD_PRICES: "the prices in gate.toml cannot be read",
}


class ModelCost(NamedTuple):
    """The calls of one model. The field names are keys of the JSON."""

    provider: str | None
    model: str | None
    calls: int
    cost_usd: float | None
    unpriced_calls: int
    assumed_price_calls: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.provider, self.model))) or "unknown"


class Bill(NamedTuple):
    """An estimate in US dollars. The field names are keys of the JSON."""

    cost_usd: float | None = None  # None if no call could be priced
    unpriced_calls: int = 0
    unpriced_by_reason: Mapping[str, int] = {}
    # The calls that have a vendor's list price although they went to another server, and those servers.
    assumed_price_calls: int = 0
    assumed_price_servers: Sequence[str] = ()
    by_model: Sequence[ModelCost] = ()  # the dearest first
    prices_error: str | None = None

    def as_json(self) -> dict[str, Any]:
        by_model = [model._asdict() for model in self.by_model]
        return self._asdict() | {"by_model": by_model}


class _Item(NamedTuple):
    kind: Kind
    sums: Mapping[str, int]
    cost: float | None = None
    lack: str = ""  # why there is no cost
    is_assumed: bool = False


def bill_of(ledger: Ledger, folders: Folders, carried: Mapping[Kind, OwnPrice] = {}) -> Bill:
    """The user's prices win over those `carried` in a report, and both over the vendors' lists."""
    billed = {kind: periods for kind, periods in ledger.items() if kind.billing != billing.FREE}
    try:
        prices = load_prices(folders) if billed else {}
    except InputError as error:
        unpriced = [_Item(kind, summed(billed[kind].values()), lack=BAD_PRICES) for kind in billed]
        # A report may be published, so it does not get the user's folder.
        return _bill(unpriced)._replace(prices_error=str(error).replace(f"{folders.config}/", ""))
    return _bill(
        [
            item
            for kind, periods in billed.items()
            for item in _items(kind, periods, price_for(kind, prices) or carried.get(kind))
        ]
    )


def own_prices_used(ledger: Ledger, folders: Folders) -> dict[Kind, OwnPrice]:
    with suppress(InputError):  # the bill names the mistake
        prices = load_prices(folders) if ledger else {}
        return {kind: price for kind in ledger if (price := price_for(kind, prices))}
    return {}


def _items(kind: Kind, periods: Mapping[int, list[int]], own: OwnPrice | None) -> Iterator[_Item]:
    is_stated = kind.billing == billing.STATED
    if own and (is_stated or not any(own) or (kind.billing == TOTALS_ONLY and own.ignores_the_cache)):
        yield _Item(kind, sums := summed(periods.values()), own.cost(sums))
        return
    if is_stated and kind.served_model and not _is_self_hosted(kind):
        from llmtui.gate.cost.list_prices import list_price

        if price := list_price(kind.provider, kind.server, kind.served_model):
            for sums, cost in price.costs(kind, periods):
                has_cost = cost is not None
                yield _Item(kind, sums, cost, "" if has_cost else NO_PRICE, has_cost and price.is_assumed)
            return
    lack = kind.billing if kind.billing in UNPRICED_BECAUSE else NO_PRICE
    yield _Item(kind, summed(periods.values()), lack=lack)


def _is_self_hosted(kind: Kind) -> bool:
    at_ollama = kind.provider == "ollama" or (kind.server or "").endswith(f":{OLLAMA_PORT}")
    return at_ollama or bool(kind.self_hosted)


def _bill(items: list[_Item]) -> Bill:
    models: dict[tuple[str | None, str | None], list[_Item]] = defaultdict(list)
    lacks: Counter[str] = Counter()
    for item in items:
        models[item.kind.provider, item.kind.served_model].append(item)
        if item.lack:
            lacks[item.lack] += item.sums["calls"]
    by_model = [_model_cost(*name, some) for name, some in models.items()]
    return Bill(
        _total(items),
        lacks.total(),
        dict(sorted(lacks.items(), key=lambda lack: (-lack[1], lack[0]))),
        sum(model.assumed_price_calls for model in by_model),
        sorted({str(item.kind.server) for item in items if item.is_assumed}),
        sorted(by_model, key=lambda model: (-(model.cost_usd or 0), -model.calls, model.name)),
    )


def _model_cost(provider: str | None, model: str | None, items: list[_Item]) -> ModelCost:
    return ModelCost(
        provider,
        model,
        calls=sum(item.sums["calls"] for item in items),
        cost_usd=_total(items),
        unpriced_calls=sum(item.sums["calls"] for item in items if item.lack),
        assumed_price_calls=sum(item.sums["calls"] for item in items if item.is_assumed),
        **{name: sum(item.sums[name] for item in items) for name in ModelCost._fields if "tokens" in name},
    )


def _total(items: Iterable[_Item]) -> float | None:
    costs = [item.cost for item in items if item.cost is not None]
    # Twelve digits drop the noise of floats, which would make the same calls differ in another grouping.
    return float(f"{fsum(costs):.12g}") if costs else None
