"""What a report says of the seal around a run's hooks."""

import json
from collections import Counter
from collections.abc import Iterator

import polars as pl

from llmtui.core.text import one_line
from llmtui.gate.events import ALL_CONNECTIONS
from llmtui.gate.seal.allowances import Place
from llmtui.gate.seal.refusals import Refusal, all_was_seen, named, refusals_of
from llmtui.reports.document import Heading, Line, Part, more_in_run
from llmtui.reports.refusal_parts import advice_parts
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import coverage_of


def refused_in(calls: pl.DataFrame) -> list[Refusal]:
    """Returns the refused connections of these calls, added up."""
    counts: Counter[Place] = Counter()
    for text, times in calls["refused"].drop_nulls().value_counts().iter_rows():
        for each in json.loads(text):
            counts[Place(each["host"], each["port"])] += each["count"] * times
    return refusals_of(counts)


def seal_parts(run: ScoredRun, most: int | None) -> Iterator[Part]:
    """Yields nothing for a run whose hooks were not meant to be sealed."""
    if not run.calls["sealed"].count():
        return
    if coverage_of(run.calls) == ALL_CONNECTIONS:
        yield Line(all_was_seen((*run.setup.allowed, *run.setup.unix_sockets)), "dim")
    else:
        why = run.setup.unsealed or "some calls were made without the seal"
        yield Line(f"Coverage: gate_only. A hook's direct call may have gone out: {why}.", "warn")
    tried = run.calls.filter(pl.col("refused").is_not_null())
    if tried.is_empty():
        return
    yield Heading("Refused connections", 2)
    yield Line(f"Refused {named(refusals := refused_in(tried))}.", "warn")
    cases = run.with_cases(tried.unique("case", keep="first", maintain_order=True).sort("case"))
    for case_id, stored in cases[:most].select("id", "refused").iter_rows():
        yield Line(f"{one_line(case_id, 80)}: {named(json.loads(stored))}")
    if most:
        yield from more_in_run(cases.height - most, run.setup.id)
    yield from advice_parts(refusals)
