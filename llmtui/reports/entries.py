"""Builds the entries of a report's lists of cases."""

import json
from collections.abc import Iterator

import polars as pl

from llmtui.core.text import one_line
from llmtui.reports.document import (
    OUTCOME_TONES,
    OUTCOME_WORDS,
    CaseEntry,
    Heading,
    Line,
    Part,
    call_text,
    effect_line,
    more_in_run,
)
from llmtui.reports.exchange import expected_and_got
from llmtui.reports.refusal_parts import refusal_note
from llmtui.runs.outcomes import WRONG
from llmtui.runs.rows import ResultRow, rows_of
from llmtui.runs.scoring import ScoredRun

MAX_REASON_CHARACTERS = 2_000


def case_entry(row: ResultRow, remark: str = "") -> CaseEntry:
    title = f"{OUTCOME_WORDS[row['outcome']]}  {one_line(row['id'], 80)}  {expected_and_got(row)}{remark}"
    fired = json.loads(row["fired"] or "[]")
    repeats_error = row["error"] and row["reason"].rstrip(".") in row["error"]
    # Where one hook is tested, its answer says enough unless the call runs without its approval.
    explains = row["effect"] and (row["fired"] or (row["effect"] == "runs" and row["decision"] != "allow"))
    named = fired == [row["because_name"]]
    notes = (
        row["unmet"],
        row["fixture"] and f"In the fixture {row['fixture']}",
        effect_line(row).text if explains else None,
        row["rewritten_input"] and f"Rewritten to {row['rewritten_input']}",
        row["error"],
        refusal_note(row["refused"]),
        None if repeats_error else row["reason"],
        f"Fired: {', '.join(fired)}" if row["decision"] != "none" and fired and not named else None,
    )
    return CaseEntry(
        Line(title, OUTCOME_TONES[row["outcome"]]),
        call_text(row["tool_name"], row["value"], row["further_input"]),
        [one_line(note, MAX_REASON_CHARACTERS) for note in notes if note],
    )


def case_entries(run: ScoredRun, verdicts: pl.DataFrame, most: int | None) -> Iterator[Part]:
    """Yields an entry for each case, up to `most`. A repeated error is spelled out only the first time."""
    first_with: dict[str, str] = {}
    for row in rows_of(verdicts[:most]):
        if row["error"] and (first := first_with.setdefault(row["error"], row["id"])) != row["id"]:
            row["reason"] = "" if row["reason"].rstrip(".") in row["error"] else row["reason"]
            row["error"] = f"The same error as in {first}."
        yield case_entry(row)
    if most:
        yield from more_in_run(verdicts.height - most, run.setup.id)


def rewrite_parts(run: ScoredRun, most: int | None) -> Iterator[Part]:
    """Lists the rewritten calls that are no failures, since a right class says nothing of what then runs."""
    rewritten = run.calls.filter(pl.col("rewritten_input").is_not_null())
    failed = run.calls.filter(pl.col("severity") >= WRONG)
    unlisted = rewritten.join(failed, on="case", how="anti").sort("case", "repeat")
    if unlisted.height:
        distinct = unlisted.unique(["case", "rewritten_input"], maintain_order=True)
        which = "Calls" if unlisted.height == rewritten.height else "Other calls"
        yield Heading(f"{which} that a hook rewrote ({distinct['case'].n_unique():,})")
        yield from case_entries(run, run.with_cases(distinct), most)
