"""What a run is compared with: a stored run, or a JSON report that was committed to a repository."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from llmtui.cases.model import tidy_label
from llmtui.runs.archive import Archive, report_file
from llmtui.runs.outcomes import OUTCOMES
from llmtui.runs.pairing import with_ids_of
from llmtui.runs.records import BASELINE, CASE_DEFAULTS, Setup
from llmtui.runs.report_reading.files import one_of, runs_in, runs_like
from llmtui.runs.report_reading.results import check_rewrites
from llmtui.runs.report_reading.values import Data, frame_of, require
from llmtui.runs.scoring import ORIGINAL, ScoredRun, score
from llmtui.runs.stored_run import StoredRun, read_cases
from llmtui.store.frames import schema_of

_REPORTED = [name for name in BASELINE.columns if name != "fingerprint"]


class Baseline(NamedTuple):
    reference: str
    """The run's id or the report's absolute path, by which the same baseline can be found later."""
    scored: pl.DataFrame
    """The verdict of each of its original cases, labelled or not."""

    def records(self) -> Iterator[dict[str, Any]]:
        """Returns the rows to store with a run, so that every later report of it gives the same result."""
        return self.scored.select(*BASELINE.columns).iter_rows(named=True)


def load_baseline(archive: Archive, reference: str, setup: Setup) -> Baseline:
    """Loads the baseline for the run of `setup`, from a JSON report or a stored run."""
    if path := report_file(reference, setup.folder):
        runs = runs_in(path)
        reported = one_of(runs_like(runs, setup)[:1] or runs, setup)
        return Baseline(str(path), reported.scored().verdicts.filter(ORIGINAL))
    run = score(archive.find(reference))
    return Baseline(run.setup.id, run.verdicts.filter(ORIGINAL))


def kept_baseline(stored: StoredRun) -> pl.DataFrame | None:
    """Returns the baseline that is stored with a run, if there is one."""
    return read_cases(stored.baseline) if stored.baseline.folder.exists() else None


def baseline_record(baseline: pl.DataFrame, run: ScoredRun) -> Data:
    """Returns only how a baseline differs from the run, which is enough for a report to restore it."""
    own = _as_kept(run.verdicts.filter(ORIGINAL))
    theirs = _as_kept(with_ids_of(run.cases, baseline))
    differing = theirs.join(own, on=_REPORTED, how="anti", nulls_equal=True, maintain_order="left")
    now = {row["id"]: row for row in own.join(differing, on="id", how="semi").iter_rows(named=True)}

    def difference(row: Data) -> Data:
        if row["id"] not in now:
            return {name: row[name] for name in ("id", "expected", "outcome")}
        return {name: value for name, value in row.items() if name == "id" or value != now[row["id"]][name]}

    return {
        "lacks": own.join(theirs, on="id", how="anti", maintain_order="left")["id"].to_list(),
        "differs": list(map(difference, differing.iter_rows(named=True))),
    }


def restored_baseline(record: Data, run: ScoredRun) -> pl.DataFrame:
    """Returns the baseline of a `baseline_record`."""
    own = _as_kept(run.verdicts.filter(ORIGINAL))
    differs = {row["id"]: row for row in record["differs"]}
    is_listed = pl.col("id").is_in(list(differs))
    now = {row["id"]: row for row in own.filter(is_listed).iter_rows(named=True)}
    rows = [now.get(case_id, CASE_DEFAULTS) | row for case_id, row in differs.items()]
    listed = frame_of({name: [row.get(name) for row in rows] for name in _REPORTED}, BASELINE)
    require({*listed["outcome"]} <= {*OUTCOMES}, "the baseline has an unknown `outcome`")
    check_rewrites(listed)
    for label in listed["expected"].drop_nulls().unique():
        tidy_label(label)
    same = own.filter(~is_listed, ~pl.col("id").is_in(pl.Series(record["lacks"], dtype=pl.String).implode()))
    return pl.concat([same, listed]).with_columns(fingerprint=pl.lit(None, pl.String))


def _as_kept(verdicts: pl.DataFrame) -> pl.DataFrame:
    schema = schema_of(BASELINE)
    return verdicts.select(pl.col(name).cast(schema[name]) for name in _REPORTED)
