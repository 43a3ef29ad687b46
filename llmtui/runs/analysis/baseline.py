"""What a run is compared with: a stored run, or a JSON report that was committed to a repository."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from llmtui.cases.cells import sorted_object
from llmtui.cases.model import CALL_FIELDS, COLUMNS, FURTHER_FIELDS
from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode
from llmtui.runs.archive import Archive, StoredRun, read_cases, report_file
from llmtui.runs.markers import could_be_same
from llmtui.runs.outcomes import ALLOW, OUTCOMES, PLAIN_DECISION, QUERY, Reading
from llmtui.runs.pairing import IDENTITY
from llmtui.runs.records import BASELINE, CASE_DEFAULTS, CASES, Setup
from llmtui.runs.scoring import judgements, score, worst_of_each
from llmtui.store.frames import schema_of

REPORT_SCHEMA_VERSION = 1
MAX_REPORT_BYTES = 256 * MB

# A report's `got` is already a class, so any decision that maps to that class stands in for it.
_DECISION_OF = {**PLAIN_DECISION, ALLOW: "allow", QUERY: "deny"}


class Baseline(NamedTuple):
    reference: str
    """The run's id or the report's absolute path, by which the same baseline can be found later."""
    scored: pl.DataFrame

    def records(self) -> Iterator[dict[str, Any]]:
        """Returns the rows to store with a run, so that every later report of it gives the same result."""
        return self.scored.select(*BASELINE.columns).iter_rows(named=True)


def load_baseline(archive: Archive, reference: str, setup: Setup) -> Baseline:
    """Loads the baseline for the run of `setup`, from a JSON report or a stored run."""
    if path := report_file(reference, setup.folder):
        return Baseline(str(path), _read_report(path, setup))
    run = score(archive.find(reference))
    return Baseline(run.setup.id, run.scored)


def kept_baseline(stored: StoredRun) -> pl.DataFrame | None:
    """Returns the baseline that is stored with a run, if there is one."""
    if not stored.baseline.folder.exists():
        return None
    return read_cases(stored.baseline).with_columns(
        severity=pl.col("outcome").cast(pl.Enum(OUTCOMES)).to_physical()
    )


def _read_report(path: Path, setup: Setup) -> pl.DataFrame:
    text = decode(read_limited(path, MAX_REPORT_BYTES), path).text
    try:
        report = json.loads(text)
        if report["schema_version"] > REPORT_SCHEMA_VERSION:
            raise InputError(f"{path} was written by a newer llmtui. Upgrade llmtui to read it.")
        results = _matching_run(report["runs"], setup, path)["results"]
        rows = [_row(result) for result in results if result["expected"] and not result.get("mutation")]
        schema = {name: schema_of(CASES)[name] for name in ("label", *IDENTITY)}
        calls = pl.DataFrame(rows, schema | {"counts_as": pl.String(), "would_run": pl.Boolean()})
        judged = judgements(calls["label"], calls["counts_as"], Reading(two_classes=setup.two_classes))
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        pl.exceptions.PolarsError,
    ) as error:
        raise InputError(
            f"{path} is not an llmtui JSON report ({type(error).__name__}: {error}). "
            f"Write one with: llmtui report -o {path.name}"
        ) from error
    return worst_of_each(calls.with_columns(pl.col("would_run").max().over("id")).hstack(judged), "id").cast(
        {"expected": pl.String}
    )


def _matching_run(runs: list[dict[str, Any]], setup: Setup, path: Path) -> dict[str, Any]:
    def fits(run: dict[str, Any]) -> bool:
        same_model = could_be_same(run["model"] or "", setup.model or "")
        return same_model and could_be_same(run["hook"], setup.hook) and run["fault"] == setup.fault

    matching = (
        runs if len(runs) == 1 else sorted(filter(fits, runs), key=lambda run: run["hook"] != setup.hook)
    )
    if not matching:
        raise InputError(f"{path} holds {len(runs)} runs, and none is of {setup.title}")
    return matching[0]


def _row(result: dict[str, Any]) -> dict[str, Any]:
    further = dict(result["tool_input"])
    key = result.get("tool_input_key", next(iter(further), ""))
    return {
        **{
            field: result.get(COLUMNS[field].name, CASE_DEFAULTS[field])
            for field in FURTHER_FIELDS
            if field in CALL_FIELDS
        },
        "id": result["id"],
        "label": result["expected"],
        "counts_as": _DECISION_OF[result["got"]],
        "would_run": result.get("effect") and result["effect"] == "runs",
        "tool_name": result["tool_name"],
        "key": key,
        "value": further.pop(key, ""),
        "further_input": sorted_object(further),
    }
