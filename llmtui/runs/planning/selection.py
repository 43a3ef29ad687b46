"""Which cases a run takes from its files."""

import hashlib
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.runs.archive import StoredRun
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.restoring import Restorer

if TYPE_CHECKING:
    from llmtui.runs.scoring import ScoredRun

_MOST_SUGGESTIONS = 20


def failed_ids(run: "ScoredRun", restorer: Restorer) -> set[str]:
    """Returns the real ids of the cases that failed in a run, or that had a mutation that failed."""
    import polars as pl

    from llmtui.runs.analysis.breakdowns import FAILED
    from llmtui.runs.scoring import ORIGINAL

    failed = run.verdicts.filter(FAILED)
    return set(
        map(restorer.case_text, failed.select(pl.when(ORIGINAL).then("id").otherwise("origin")).to_series())
    )


def select(cases: Sequence[Case], options: RunOptions, failed: StoredRun | None, seed: int) -> list[Case]:
    """Returns the cases that pass every filter given, in file order."""
    chosen = list(cases)
    if ids := set(options.id):
        _check_known("id", ids, {case.id for case in cases})
        chosen = [case for case in chosen if case.id in ids]
    if tags := {tag.casefold() for tag in options.tag}:
        _check_known("tag", tags, {tag.casefold() for case in cases for tag in case.tags})
        chosen = [case for case in chosen if not tags.isdisjoint(map(str.casefold, case.tags))]
    if failed:
        from llmtui.runs.scoring import score

        if not (wrong := failed_ids(score(failed), Restorer(failed.setup, failed.store, options.hook))):
            raise InputError(f"No case failed in run {failed.id}, so there is nothing to run again.")
        chosen = [case for case in chosen if case.id in wrong]
    if not chosen:
        raise InputError("No case passes all of the filters." if cases else "There are no cases to run.")
    if options.sample and options.sample < len(chosen):
        drawn = random.Random(seed).sample(range(len(chosen)), options.sample)
        chosen = [chosen[number] for number in sorted(drawn)]
    return chosen


def selection_of(options: RunOptions, seed: int) -> str:
    """Returns a word that is equal for runs with the same filters, and empty for a run with none."""
    filters = (
        sorted(options.id),
        sorted(options.tag),
        options.failed,
        options.sample and (options.sample, seed),
    )
    return hashlib.blake2b(ascii(filters).encode(), digest_size=4).hexdigest() if any(filters) else ""


def _check_known(kind: str, wanted: set[str], known: set[str]) -> None:
    if unknown := sorted(wanted - known):
        hint = suggestion(unknown[0], sorted(known)) if 0 < len(known) <= _MOST_SUGGESTIONS else ""
        raise InputError(f"No case has the {kind} {', '.join(unknown)}. {hint}".strip())
