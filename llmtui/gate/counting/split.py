"""What is known of a stretch of the log, split at its last reset."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, Self, TypeVar

from llmtui.gate import events

if TYPE_CHECKING:
    import polars as pl


class Joinable(Protocol):
    def then(self, later: Self) -> Self: ...


Part = TypeVar("Part", bound=Joinable)


class Split(NamedTuple, Generic[Part]):
    """`before` covers the events before the last reset, and `after` the rest. With no reset it is None."""

    before: Part
    after: Part | None = None

    def whole(self) -> Part:
        return self.before if self.after is None else self.before.then(self.after)

    def since_reset(self) -> Part:
        return self.before if self.after is None else self.after

    def then(self, later: Split[Part]) -> Split[Part]:
        if later.after is not None:
            return Split(self.whole().then(later.before), later.after)
        if self.after is not None:
            return Split(self.before, self.after.then(later.before))
        return Split(self.before.then(later.before))


def split(rows: pl.DataFrame, describe: Callable[[pl.DataFrame], Part]) -> Split[Part]:
    resets = (rows["event"] == events.RESET).arg_true()
    if resets.is_empty():
        return Split(describe(rows))
    return Split(describe(rows.head(resets[-1])), describe(rows.slice(resets[-1])))
