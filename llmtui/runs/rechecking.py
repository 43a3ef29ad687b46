"""Holds a run's stored answers against expectations that were edited after it."""

import json
import os

import polars as pl

from llmtui.agents.protocol import Scene
from llmtui.cases.model import EXPECTATION_FIELDS
from llmtui.runs.expectations import unmet_expectations
from llmtui.runs.pairing import IDENTITY, paired
from llmtui.runs.records import case_from_record


def rechecked(
    cases: pl.DataFrame, results: pl.DataFrame, current: pl.DataFrame, folder: str
) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """Returns the cases and results under the expectations of `current`, or None if none has changed."""
    has_any = pl.any_horizontal(pl.col(EXPECTATION_FIELDS) != "").any()
    if not (cases.select(has_any).item() or current.select(has_any).item()):
        return None
    differing = current.join(cases, on=["id", *EXPECTATION_FIELDS], how="anti")
    pairs = paired(cases, differing.select(*IDENTITY, *EXPECTATION_FIELDS)).filter("same_call")
    edited = pairs.filter(
        pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in EXPECTATION_FIELDS)
    ).with_columns(pl.col(f"{name}_right").alias(name) for name in EXPECTATION_FIELDS)
    if edited.is_empty():
        return None
    by_number = {row["case"]: case_from_record(row) for row in edited.iter_rows(named=True)}
    places = results["case"].is_in(list(by_number)).arg_true()
    sentences: list[str | None] = []
    for number, decision, reason, rewritten in results[
        places, ["case", "decision", "reason", "rewritten_input"]
    ].rows():
        case = by_number[number]
        cwd = os.path.join("<fixture>" if case.fixture else folder, case.cwd)
        scene = Scene("", cwd, os.path.expanduser("~"), "", "", "")
        unmet = unmet_expectations(case, scene, decision, reason or "", json.loads(rewritten or "null"))
        sentences.append(" ".join(unmet) if case.has_expectations else None)
    found = pl.Series(sentences, dtype=pl.String)
    return cases.update(edited.select("case", *EXPECTATION_FIELDS), on="case"), results.with_columns(
        results["as_expected"].clone().scatter(places, found == ""),
        results["unmet"].cast(pl.String).scatter(places, found.replace("", None)),
    )
