"""A bill in words. Each form of a sum says which calls it leaves out."""

from collections.abc import Iterator
from math import floor, log10

from llmtui.core.text import one_line, plural
from llmtui.gate.cost.bill import UNPRICED_BECAUSE, Bill, ModelCost

_MOST_SERVERS = 3


def dollars(amount: float) -> str:
    """Shows cents, or for a small amount two digits that are not zero."""
    if not amount:
        return "$0"
    whole, _, fraction = f"{amount:,.{max(2, 1 - floor(log10(amount)))}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def brief_cost(part: Bill | ModelCost, assumed: str = " (assumed price)") -> str:
    """Returns a sum for a cell whose caption calls it an estimate."""
    unpriced = part.unpriced_calls and f"{part.unpriced_calls:,} unpriced"
    amount = part.cost_usd is not None and dollars(part.cost_usd) + assumed * bool(part.assumed_price_calls)
    return " + ".join(text for text in (amount, unpriced) if text)


def cost_text(bill: Bill) -> str:
    """Returns the total, or nothing if no call can have cost anything. Show `caveats` with it."""
    unpriced = plural(bill.unpriced_calls, "unpriced call")
    if bill.cost_usd is None:
        return f"unknown: {unpriced}" if bill.unpriced_calls else ""
    return f"an estimated {dollars(bill.cost_usd)}" + (f", plus {unpriced}" if bill.unpriced_calls else "")


def model_text(model: ModelCost) -> str:
    def share(count: int, what: str) -> str:
        return f"{count:,} {what}" if count else ""

    def tokens(count: int, way: str, *shares: str) -> str:
        return share(count, way) + (f" ({', '.join(filter(None, shares))})" if any(shares) else "")

    cache = share(model.cache_read_tokens, "cached"), share(model.cache_write_tokens, "written to the cache")
    facts = (
        brief_cost(model),
        plural(model.calls, "call"),
        tokens(model.input_tokens, "tokens in", *cache),
        tokens(model.output_tokens, "out", share(model.reasoning_tokens, "reasoning")),
    )
    return f"{one_line(model.name, 80)}: {', '.join(filter(None, facts))}"


def model_lines(bill: Bill, most: int) -> list[str]:
    rest = len(bill.by_model) - most
    return [*map(model_text, bill.by_model[:most]), *([f"and {rest:,} more, in the JSON"] * (rest > 0))]


def caveats(bill: Bill) -> Iterator[str]:
    """Yields a sentence on each reason why the total may be off."""
    for reason, count in bill.unpriced_by_reason.items():
        yield f"{plural(count, 'call')} unpriced: {UNPRICED_BECAUSE[reason]}."
    if bill.prices_error:
        yield one_line(bill.prices_error, 600)
    if servers := bill.assumed_price_servers:
        named = ", ".join(servers[:_MOST_SERVERS]) + (" and others" if servers[_MOST_SERVERS:] else "")
        yield (
            f"The vendor's price is assumed for {plural(bill.assumed_price_calls, 'call')} "
            f"to {one_line(named)}, which may charge otherwise."
        )
