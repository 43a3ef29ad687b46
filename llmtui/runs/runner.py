"""Runs and judges planned runs. The CLI, the app and the Python API all do so through `run`."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Event
from typing import TYPE_CHECKING

from llmtui.runs.archive import Archive
from llmtui.runs.calling.execution import Execution, Observer
from llmtui.runs.planning.plan import PlannedRun

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult


def run(
    planned: Sequence[PlannedRun],
    archive: Archive,
    observer: Observer | None = None,
    cancelled: Event | None = None,
) -> list[RunResult]:
    """Carries out planned runs in turn, and returns the result of each one that was started.

    Setting `cancelled`, from any thread or a signal handler, ends the calls in flight and starts no more.
    """
    execution = Execution(archive, observer or Observer(), cancelled or Event())
    stored = [execution.carry_out(each) for each in planned if not execution.cancelled.is_set()]

    # These load Polars, which the first hook call should not wait for.
    from llmtui.runs.analysis.overview import Overviews
    from llmtui.runs.result import RunResult

    results = [RunResult.of(each) for each in stored]
    for result in results:
        Overviews(archive.store.folders).remember(result.run)
    return results
