"""The vendors' list prices that genai-prices bundles. Importing this module loads them all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache, lru_cache, partial

from genai_prices.data import providers
from genai_prices.types import (
    ModelInfo,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
    TimeOfDateConstraint,
    Usage,
)

from llmtui.core.clock import SECOND
from llmtui.gate.cost.ledger import DAY, Kind, summed

_THEIR_NAMES = {"reasoning_tokens": "output_reasoning_tokens"}


class ListPrice:
    def __init__(self, model: ModelInfo, *, has_variants: bool, is_assumed: bool) -> None:
        self.model = model
        self.has_variants = has_variants  # False where a reseller's list only points to the maker's
        self.is_assumed = is_assumed  # the server was not the vendor's, and may charge otherwise
        dated = model.prices if isinstance(model.prices, list) else []
        conditions = [each.constraint for each in dated]
        conditions += [each.constraint for each in model.price_variants or ()]
        changes = list({repr(condition): condition for condition in conditions if condition}.values())
        self._by_the_hour = any(isinstance(change, TimeOfDateConstraint) for change in changes)
        # Cached, since the calls of each size ask about the same periods.
        self._in_force = cache(partial(_in_force, changes))

    def costs(
        self, kind: Kind, periods: Mapping[int, list[int]]
    ) -> Iterator[tuple[dict[str, int], float | None]]:
        """Yields the sums and the cost of each group of periods with one price. None is no known price."""
        if self._by_the_hour and kind.period == DAY:
            yield summed(periods.values()), None
            return
        alike: dict[tuple[bool, ...], list[int]] = defaultdict(list)
        for start in periods:
            alike[self._in_force(start)].append(start)
        tier = kind.service_tier if self.has_variants else None
        context = {"service_tier": tier, "speed": tier} if tier else None
        for starts in alike.values():
            sums = summed(map(periods.__getitem__, starts))
            price = self.model.get_prices(_moment(starts[0]), context)
            # An empty price stands both for a free model and for one that is not billed by the token.
            by_the_token = price.input_mtok is not None or self.model.id.endswith(":free")
            yield sums, _cost(price, kind, sums) if by_the_token else None


@lru_cache(maxsize=1024)
def list_price(provider: str | None, server: str | None, model: str) -> ListPrice | None:
    """The server says whose prices apply. Only for an unknown one does the provider's name."""
    at_the_server = [
        each for each in providers if server and re.match(each.api_pattern, f"https://{server}/")
    ]
    for vendor in at_the_server or [each for each in providers if each.id == provider]:
        if (found := vendor.find_model(model, all_providers=providers)) and found.prices:
            is_its_own = any(found is each for each in vendor.models)
            return ListPrice(found, has_variants=is_its_own, is_assumed=bool(server) and not at_the_server)
    return None


def _moment(start: int) -> datetime:
    return datetime.fromtimestamp(start // SECOND, UTC)


def _in_force(changes: list[StartDateConstraint | TimeOfDateConstraint], start: int) -> tuple[bool, ...]:
    moment = _moment(start)
    return tuple(change.active(moment) for change in changes)


def _cost(price: ModelPrice, kind: Kind, sums: Mapping[str, int]) -> float | None:
    # genai-prices would choose the tier by the sum of the inputs, so it is chosen here, by each call's.
    flat = _for_size(price, kind.least_input)
    if flat != _for_size(price, kind.most_input):
        return None
    usage = Usage(**{_THEIR_NAMES.get(name, name): count for name, count in sums.items() if name != "calls"})
    # A fee for each request is in every total once.
    fee = flat.calc_price(Usage())["total_price"] if flat.requests_kcount else 0
    return float(flat.calc_price(usage)["total_price"] + fee * (sums["calls"] - 1))


def _for_size(price: ModelPrice, size: int) -> ModelPrice:
    return ModelPrice(
        **{
            unit: next((tier.price for tier in reversed(rate.tiers) if size > tier.start), rate.base)
            if isinstance(rate, TieredPrices)
            else rate
            for unit, rate in vars(price).items()
        }
    )
