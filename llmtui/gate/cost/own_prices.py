"""The prices that a user sets in gate.toml."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from llmtui.core.toml import check_table, read_toml
from llmtui.gate.cost.ledger import Kind
from llmtui.gate.settings import LARGEST_NUMBER, settings_path


class OwnPrice(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    @classmethod
    def parse(cls, table: object, where: str) -> "OwnPrice":
        if isinstance(table, dict) and any(isinstance(value, dict) for value in table.values()):
            raise InputError(f"{where}: put a model's name in quotes if it has a dot")
        given = check_table(table, dict.fromkeys(cls._fields, float), where)
        if not given.keys() >= {"input", "output"}:
            raise InputError(f"{where}: give both input and output, in dollars for a million tokens")
        for key, value in given.items():
            if not 0 <= value <= LARGEST_NUMBER:
                raise InputError(f"{where}: {key} must be from 0 to {LARGEST_NUMBER:,}")
        write = given.get("cache_write", given["input"])
        return cls(**{"cache_read": given["input"], "cache_write": write, "cache_write_1h": write} | given)

    @property
    def ignores_the_cache(self) -> bool:
        return self.input == self.cache_read == self.cache_write == self.cache_write_1h

    def cost(self, sums: Mapping[str, int]) -> float:
        read, written = sums["cache_read_tokens"], sums["cache_write_tokens"]
        for_an_hour = sums["cache_write_1h_tokens"]
        fresh = sums["input_tokens"] - read - written
        tokens = (fresh, sums["output_tokens"], read, written - for_an_hour, for_an_hour)
        return sum(count * price for count, price in zip(tokens, self, strict=True)) / 1e6


def load_prices(folders: Folders) -> dict[str, OwnPrice]:
    """Returns the prices by the name or pattern of their model, or raises an InputError."""
    path = settings_path(folders)
    prices = read_toml(path).get("prices", {}) if path.exists() else {}
    if not isinstance(prices, dict):
        raise InputError(f"{path}: prices must be a table")
    return {
        name.strip().lower(): OwnPrice.parse(table, f"{path}, price of {name!r}")
        for name, table in prices.items()
    }


def price_for(kind: Kind, prices: Mapping[str, OwnPrice]) -> OwnPrice | None:
    """Returns the price under the call's fullest name, or else under the longest pattern that fits."""
    if not (kind.provider or kind.served_model):  # not even `*` can say what an unknown call cost
        return None
    names = [
        f"{prefix}{model}".lower()
        for prefix in (*(f"{owner}/" for owner in (kind.server, kind.provider) if owner), "")
        for model in (kind.served_model or "", kind.model or kind.served_model or "")
    ]
    patterns = sorted((key for key in prices if "*" in key), key=len, reverse=True)
    fitting = (
        pattern
        for pattern in patterns
        if any(re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), name) for name in names)
    )
    return next((prices[key] for key in (*names, *fitting) if key in prices), None)
