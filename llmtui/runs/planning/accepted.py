"""Which runs may become a baseline without being named: only those that passed."""

import re
from collections.abc import Sequence
from contextlib import suppress

from llmtui.core.errors import InputError, StoreError
from llmtui.runs.archive import LATEST_OR_BEFORE, Archive
from llmtui.runs.records import Setup
from llmtui.runs.result import RunResult


def accepted_reference(archive: Archive, reference: str, setup: Setup) -> str:
    """Returns `reference`, but for `latest` the id of the newest run that passed and is like this one."""
    if not re.fullmatch(LATEST_OR_BEFORE, reference):
        return reference
    newest = archive.find(reference)
    for stored in (newest, *archive.runs_before(newest)):
        with suppress(StoreError):
            then = stored.setup
            alike = (
                not then.fault and then.llm_off == setup.llm_off and then.selection in ("", setup.selection)
            )
            if alike and RunResult.of(stored).passed:
                return stored.id
    raise InputError(
        f"--baseline {reference} needs a run that passed with all these cases, and this project has none. "
        f"To accept a run as it is, give its id, as in: --baseline {newest.id}"
    )


def why_baseline_stays(results: Sequence[RunResult], planned: int) -> str | None:
    """Returns why the report of these runs must not replace their baseline's file, or None if it may."""
    if len(results) < planned or not all(result.passed for result in results):
        return "the run did not pass"
    if any(
        result.run.setup.selection and result.comparison and result.comparison.removed for result in results
    ):
        return "the run left out some of its cases"
    return None
