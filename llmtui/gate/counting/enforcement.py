"""Judges whether any call went out while the switch was off.

The verdict comes from the event log alone, and shares no logic with the checkpoint that it checks.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.check_status import FAILING, NOT_TESTED, PASSING, CheckStatus
from llmtui.core.text import plural
from llmtui.gate import events, reasons

if TYPE_CHECKING:
    import polars as pl


class Trace(NamedTuple):
    """What a stretch of events says about the switch. The log's order decides, since a clock can be set."""

    violations: int = 0  # attempts that began while the switch was off
    undecided: int = 0  # attempts before the stretch names a position, which only earlier events can judge
    position: str | None = None  # the last position of the shared switch that it names

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Trace:
        is_attempt = rows["event"] == events.PROVIDER_ATTEMPT
        # This is null for an attempt outside a switched-off process tree, until a position is named.
        was_off = ((rows["position"] != "on").forward_fill() | rows["scope"].is_not_null()).filter(is_attempt)
        positions = rows["position"].drop_nulls()
        return cls(int(was_off.sum()), was_off.null_count(), positions[-1] if len(positions) else None)

    def then(self, later: Trace) -> Trace:
        carried = 0 if self.position in (None, "on", LOST.position) else later.undecided
        return Trace(
            self.violations + carried + later.violations,
            self.undecided + (later.undecided if self.position is None else 0),
            later.position or self.position,
        )


# Stands for events that are lost. The switch may have moved in them, so what follows is not held against it.
LOST = Trace(position="unknown")


class Gap(NamedTuple):
    """A place where the log cannot be trusted, from this segment up to segment `last`."""

    path: Path
    last: int
    cause: str  # completes a sentence that starts with the file's name


def status_of(
    violations: int, suppressed: Mapping[str, int], gaps: Sequence[Gap], connections: int, coverage: str
) -> tuple[CheckStatus, str]:
    """Returns the enforcement verdict, and its explanation. `connections` counts the refused ones."""
    refused = sum(suppressed.get(reason, 0) for reason in reasons.SWITCHED_OFF)
    if violations:
        return FAILING, f"{plural(violations, 'attempt')} through the gate began while the switch was off."
    if gaps:
        more = f", and {plural(len(gaps) - 1, 'more gap')}" if len(gaps) > 1 else ""
        named = f"{gaps[0].path.name} {gaps[0].cause}{more}"
        return NOT_TESTED, f"Some events cannot be read ({named}), so an attempt may be hidden."
    if refused or connections:
        stopped = " and ".join(
            plural(n, noun) for n, noun in ((refused, "call"), (connections, "connection")) if n
        )
        if coverage == events.ALL_CONNECTIONS:
            return (
                PASSING,
                f"The gate refused {stopped} while it was off, and none went out.",
            )
        return (
            PASSING,
            f"The gate refused {stopped} while it was off. Calls that bypass it are not seen.",
        )
    return NOT_TESTED, "No call reached the gate while it was off."
