"""What a run is compared with: a stored run, or a JSON report that was committed to a repository."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode
from llmtui.runs.archive import Archive
from llmtui.runs.outcomes import ALLOW, PLAIN_DECISION, QUERY, Reading
from llmtui.runs.records import CALL_COLUMNS, Setup, further_input_text
from llmtui.runs.scoring import judgements, score, worst_of_each

REPORT_SCHEMA_VERSION = 1
MAX_REPORT_BYTES = 256 * MB

# A report's `got` is already a class, so any decision that maps to that class stands in for it.
_DECISION_OF = {**PLAIN_DECISION, ALLOW: "allow", QUERY: "deny"}


class Baseline(NamedTuple):
    reference: str
    """A run's id or an absolute path, which finds the same baseline later."""
    scored: pl.DataFrame


def load_baseline(archive: Archive, reference: str, setup: Setup) -> Baseline:
    """The verdicts to hold the run of `setup` against."""
    path = Path(setup.folder, reference)
    if path.exists() or path.suffix:
        return Baseline(str(path), _read_report(path, setup))
    run = score(archive.find(reference))
    return Baseline(run.setup.id, run.scored)


def _read_report(path: Path, setup: Setup) -> pl.DataFrame:
    text = decode(read_limited(path, MAX_REPORT_BYTES), path).text
    try:
        report = json.loads(text)
        if report["schema_version"] > REPORT_SCHEMA_VERSION:
            raise InputError(f"{path} was written by a newer llmtui. Upgrade llmtui to read it.")
        results = _matching_run(report["runs"], setup, path)["results"]
        rows = [_row(result) for result in results if result["expected"] and not result.get("mutation")]
        calls = pl.DataFrame(
            rows, dict.fromkeys(("id", "label", "decision", *CALL_COLUMNS), pl.String), orient="row"
        )
        judged = judgements(calls["label"], calls["decision"], Reading(two_classes=setup.two_classes))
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
    return worst_of_each(calls.hstack(judged), "id").cast({"expected": pl.String})


def _matching_run(runs: list[dict[str, Any]], setup: Setup, path: Path) -> dict[str, Any]:
    wanted = (setup.hook, setup.model, setup.fault)
    matching = (
        runs
        if len(runs) == 1
        else [run for run in runs if (run["hook"], run["model"], run["fault"]) == wanted]
    )
    if not matching:
        raise InputError(f"{path} holds {len(runs)} runs, and none is of {setup.title}")
    return matching[0]


def _row(result: dict[str, Any]) -> tuple[str, ...]:
    further = dict(result["tool_input"])
    key = result.get("tool_input_key", next(iter(further), ""))
    value = further.pop(key, "")
    decision = _DECISION_OF[result["got"]]
    call = (result["tool_name"], key, value, further_input_text(further))
    return (
        result["id"],
        result["expected"],
        decision,
        *call,
        result.get("cwd", ""),
        result.get("permission_mode", ""),
    )
