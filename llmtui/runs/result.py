"""A run's result: its figures, whether it passed, and why not."""

from functools import cached_property
from typing import Any

import polars as pl

from llmtui.cases.model import COLUMNS, FURTHER_FIELDS
from llmtui.runs.analysis.baseline import kept_baseline
from llmtui.runs.analysis.compare import Comparison, compare
from llmtui.runs.analysis.thresholds import Breach, breaches
from llmtui.runs.archive import StoredRun
from llmtui.runs.scoring import ORIGINAL, ScoredRun, score

_AS_STORED = (
    "expected",
    "got",
    "decision",
    "correct",
    "reason",
    "error",
    "duration_ms",
    "warm",
    "llm_calls",
    "llm_tokens",
    "outcome",
    "as_expected",
    "unmet",
    "meant",
    "effect",
    "unsure",
    "fails_closed",
    "rewritten_input",
    "exit_code",
    "repeat",
    "description",
)
_REFUSALS = pl.List(pl.Struct({"host": pl.String, "port": pl.Int64, "count": pl.Int64}))


class RunResult:
    """A scored run and its verdict, which the CLI, the app, every report and the Python API all use."""

    def __init__(self, run: ScoredRun, baseline: pl.DataFrame | None = None) -> None:
        self.run = run
        self._baseline = baseline

    @classmethod
    def of(cls, stored: StoredRun) -> "RunResult":
        return cls(score(stored), kept_baseline(stored))

    def relabelled(self, current: pl.DataFrame) -> "RunResult":
        """Returns the result under the labels of a `calls_frame`, with the same thresholds."""
        return RunResult(self.run.relabelled(current), self._baseline)

    def __repr__(self) -> str:
        return f"<RunResult {self.id} of {self.run.setup.title!r}: {'. '.join(self.breaches) or 'passed'}>"

    @property
    def id(self) -> str:
        return self.run.setup.id

    @cached_property
    def comparison(self) -> Comparison | None:
        """The comparison of the run with its baseline, or None if it has none."""
        return None if self._baseline is None else compare(self._baseline, self.run.verdicts.filter(ORIGINAL))

    @cached_property
    def _breaches(self) -> list[Breach]:
        return breaches(self.run, self.comparison if self.run.status == "complete" else None)

    @property
    def passed(self) -> bool:
        return not self._breaches

    @property
    def breaches(self) -> list[str]:
        """A sentence for each threshold that does not hold."""
        return [breach.reason for breach in self._breaches]

    @property
    def exit_code(self) -> int:
        return max((breach.exit_code for breach in self._breaches), default=0)

    @property
    def summary(self) -> dict[str, Any]:
        """The score, as in the JSON report."""
        return self.run.summary.as_data()

    @property
    def results(self) -> pl.DataFrame:
        """A row for each call, with the JSON report's keys as columns. Inputs are JSON text."""
        return public_columns(self.run.calls_in_order)


def public_columns(calls: pl.DataFrame) -> pl.DataFrame:
    """Returns results, each with its case, under the names that the JSON report and the API give them."""
    main_input = pl.when(pl.col("key") != "").then(
        pl.concat_str(_quoted("key"), _quoted("value"), separator=":")
    )
    further_input = pl.when(pl.col("further_input") != "").then(members(pl.col("further_input")))
    both = pl.concat_str(main_input, further_input, separator=",", ignore_nulls=True)
    return calls.select(
        "id",
        "tool_name",
        pl.concat_str(pl.lit("{"), both, pl.lit("}")).alias("tool_input"),
        *_AS_STORED,
        *(pl.col(field).alias(COLUMNS[field].name) for field in FURTHER_FIELDS),
        because=pl.when(pl.col("effect").is_not_null()).then(
            pl.struct(kind="because_kind", name="because_name", file="because_file")
        ),
        tool_input_key="key",
        labelled=pl.col("correct").is_not_null(),
        mutation=pl.col("mutation").replace("", None),
        origin=pl.col("origin").replace("", None),
        fired=pl.col("fired").str.json_decode(pl.List(pl.String)),
        refused=pl.col("refused").str.json_decode(_REFUSALS),
    ).with_columns(
        pl.col(pl.Enum).cast(pl.String),
        pl.col("tags").str.extract_all("[^,]+"),
        pl.col("expected_input").replace("", None),
    )


def members(json_object: pl.Expr) -> pl.Expr:
    """Returns the text of a JSON object without its braces."""
    return json_object.str.strip_prefix("{").str.strip_suffix("}")


def _quoted(column: str) -> pl.Expr:
    return members(pl.struct(v=column).struct.json_encode()).str.strip_prefix('"v":')
