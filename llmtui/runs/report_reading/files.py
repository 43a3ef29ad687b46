"""Opens a report's file, and picks among its runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import NamedTuple

import polars as pl

from llmtui.cases.cells import STRICT_JSON
from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.core.gc_pause import collector_paused
from llmtui.core.text import decode, one_line
from llmtui.runs.markers import could_be_same
from llmtui.runs.records import Setup
from llmtui.runs.report_reading.results import scored_run_in
from llmtui.runs.report_reading.setups import setup_in
from llmtui.runs.report_reading.values import Data, checked, require
from llmtui.runs.scoring import ScoredRun

REPORT_SCHEMA_VERSION = 1
MAX_REPORT_BYTES = 256 * MB
_MOST_NAMED = 20


class ReportedRun(NamedTuple):
    """An entry of a report's `runs`."""

    path: Path
    setup: Setup
    data: Data

    def scored(self) -> ScoredRun:
        with reading(self.path):
            return scored_run_in(self.data, self.setup)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a misshapen report raises into an InputError that names the file."""
    try:
        with collector_paused():
            yield
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        InputError,
        pl.exceptions.PolarsError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        cause = f"it is not valid JSON ({cause})" if isinstance(error, JSONDecodeError) else cause
        raise InputError(
            f"{path} is not an llmtui JSON report, or is damaged: {one_line(cause, 300)}. "
            "Write one with: llmtui report RUN -o FILE.json"
        ) from error


def runs_in(reference: Path) -> list[ReportedRun]:
    """Returns a report's runs, or with `FILE#ID` the one whose id starts so."""
    name, mark, wanted = reference.name.rpartition("#")
    path, wanted = (
        (reference.parent / name, wanted) if mark and not os.path.exists(reference) else (reference, "")
    )
    text = decode(read_limited(path, MAX_REPORT_BYTES), path).text
    with reading(path):
        report = STRICT_JSON.decode(text)
        require(isinstance(report, dict), "it is not a JSON object")
        is_newer = checked("schema_version", report["schema_version"], "int") > REPORT_SCHEMA_VERSION
        runs = (
            [] if is_newer else [ReportedRun(path, setup_in(run), run) for run in map(_whole, report["runs"])]
        )
        require(runs or is_newer, "it holds no run")
    if is_newer:
        raise InputError(f"{path} was written by a newer llmtui. Upgrade llmtui to read it.")
    chosen = [run for run in runs if run.setup.id.startswith(wanted)]
    if not chosen:
        raise InputError(f"{path} holds no run whose id starts with {wanted!r}. {_choices(runs)}")
    return chosen


def _whole(run: Data) -> Data:
    """Fills in the keys of a run that its results do not depend on, which a script may have dropped."""
    usual = {"agent": "claude", "event": "PreToolUse", "silence": "unknown", "ask": "unknown", "repeat": 1}
    unknown = dict.fromkeys(("fault", "drill", "original_summary"))
    empty = {"handlers": {}, "warnings": [], "summary": {}, "llm": {}, "started_at": "1970-01-01T00:00:00Z"}
    return {**usual, **unknown, **empty, "status": "complete", "planned_calls": len(run["results"]), **run}


def one_of(runs: list[ReportedRun], like: Setup | None = None) -> ReportedRun:
    """Returns the only run, or else the only one with the hook, model and fault of `like`."""
    if len(runs) == 1:
        return runs[0]
    if len(fitting := runs_like(runs, like) if like else []) == 1:
        return fitting[0]
    lack = f", {len(fitting) or 'none'} of them of {like.title}" if like else ""
    raise InputError(f"{runs[0].path} holds {len(runs)} runs{lack}. {_choices(runs)}")


def runs_like(runs: list[ReportedRun], like: Setup) -> list[ReportedRun]:
    fitting = [run for run in runs if _is_like(run.setup, like)]
    return [run for run in fitting if run.setup.title == like.title] or fitting


def _is_like(setup: Setup, other: Setup) -> bool:
    same_model = could_be_same(setup.model or "", other.model or "")
    return same_model and could_be_same(setup.hook, other.hook) and setup.fault == other.fault


def _choices(runs: list[ReportedRun]) -> str:
    lines = (f"\n  {run.path.name}#{run.setup.id}  {one_line(run.setup.title)}" for run in runs[:_MOST_NAMED])
    return "Name one:" + "".join(lines)
