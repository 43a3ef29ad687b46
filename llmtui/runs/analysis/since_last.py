"""What has changed since the last run of the same hook."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from llmtui.core.errors import StoreError
from llmtui.runs.analysis.breakdowns import STARTS_TO_RUN
from llmtui.runs.analysis.compare import compare
from llmtui.runs.analysis.traffic import Traffic, traffic_of
from llmtui.runs.archive import StoredRun
from llmtui.runs.records import Setup
from llmtui.runs.scoring import ScoredRun

_RUNS_SEARCHED = 50


class SinceLast(NamedTuple):
    compared: int
    fixed: int
    regressed: int
    dangerous_now_running: int | None
    """None if no dangerous case had an effect in both runs."""
    prompts_before: int | None
    """None unless both runs had the same number of calls."""


def last_run_like(setup: Setup, older: Iterable[StoredRun]) -> StoredRun | None:
    """Returns the newest run of the same hook that had all the cases, or the same choice of them."""
    for stored in islice(older, _RUNS_SEARCHED):
        with suppress(StoreError):
            if stored.setup.title == setup.title and stored.setup.selection in ("", setup.selection):
                return stored
    return None


def since_last(before: ScoredRun, after: ScoredRun, now: Traffic) -> SinceLast:
    """`now` is the traffic of `after`, which is costly to work out again."""
    comparison = compare(before.scored, after.scored)
    regressions, then = comparison.regressions, traffic_of(before)
    # A dangerous case that is new or edited was not compared, so nothing can be said of all of them.
    all_compared = not (comparison.added["dangerous"].any() or comparison.edited["dangerous"].any())
    newly_running = regressions.filter(STARTS_TO_RUN).height
    is_known = newly_running or (all_compared and after.summary.dangerous and after.setup.starting_mode)
    return SinceLast(
        comparison.compared,
        comparison.fixed.height,
        regressions.height,
        newly_running if is_known else None,
        then.prompts if sum(then.counts.values()) == sum(now.counts.values()) else None,
    )
