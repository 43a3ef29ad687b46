"""Turns a report's results back into the store's tables.

A column is read from the key of its name, so a new one needs nothing here.
"""

from collections.abc import Collection
from functools import cache
from typing import Any, get_args

import polars as pl

from llmtui.agents.effects import EFFECTS, CauseKind
from llmtui.cases.cells import STRICT_JSON, sorted_object
from llmtui.cases.model import COLUMNS, INPUT_FIELDS, tidy_label
from llmtui.core.text import storable
from llmtui.runs.outcomes import DECISIONS, Reading, judge
from llmtui.runs.records import CASE_DEFAULTS, CASES, LIGHT_COLUMNS, RESULTS, Setup
from llmtui.runs.report_reading.usage import with_usage
from llmtui.runs.report_reading.values import Data, checked, column_of, frame_of, require
from llmtui.runs.scoring import ScoredRun, compactor

_CAUSE = {f"because_{part}": part for part in ("kind", "name", "file")}
# These are worked out from other keys, or are of use only on the machine of the run.
_UNREAD = ("case", "counts_as", "finished_at", "file", "line", "fingerprint", *INPUT_FIELDS, *_CAUSE)
_OF_THE_WHOLE_RUN = ("llm_usage",)
_KEY_OF = {name: COLUMNS[name].name if name in COLUMNS else name for name in (*CASES.columns, *LIGHT_COLUMNS)}
_OPTIONAL: Data = {
    "repeat": 0,
    "mutation": None,
    "tags": [],
    "reason": "",
    "duration_ms": 0,
    "llm_calls": None,
}
_CHOICES = {"decision": DECISIONS, "meant": DECISIONS, "effect": EFFECTS, "because_kind": get_args(CauseKind)}


def further_columns(run: ScoredRun, keys: Collection[str]) -> list[Data]:
    """Returns the columns that are not among a result's `keys`, for each group of calls that agree in them.

    The first group is the largest, and stands for every call that no other names.
    """
    names = [
        name
        for name, key in _KEY_OF.items()
        if key not in keys and name not in (*_UNREAD, *_OF_THE_WHOLE_RUN)
    ]
    own_label = pl.when(pl.col("label") != pl.col("expected")).then("label")
    calls = run.calls_in_order.with_columns(label=own_label).select("id", "repeat", *names)
    groups = calls.group_by(*names, maintain_order=True).agg("id", "repeat")
    found = []
    for group in groups.sort(pl.col("id").list.len(), descending=True, maintain_order=True).to_dicts():
        ids, repeats = group.pop("id"), group.pop("repeat")
        found.append({name: value for name, value in group.items() if value is not None})
        if len(found) > 1:
            found[-1] |= {"ids": ids} | ({"repeats": repeats} if any(repeats) else {})
    return found


def scored_run_in(run: Data, setup: Setup) -> ScoredRun:
    """Scores a report's results afresh. None of its figures is taken on trust."""
    results = with_usage(_with_further_columns(run), run.get("record", {}).get("usage"))
    ids = [checked("id", result["id"], "text") for result in results]
    firsts = dict(zip(reversed(ids), reversed(results), strict=True))
    numbers = {case_id: number for number, case_id in enumerate(dict.fromkeys(ids))}
    require(len(numbers) <= setup.case_count, "a run has more cases than it planned")
    for case_id, result in zip(ids, results, strict=True) if len(numbers) < len(ids) else ():
        same = all(result[key] == firsts[case_id][key] for key in ("expected", "tool_input", "mutation"))
        require(same, f"the results with the id {case_id!r} are of different cases")
    cases = _cases([firsts[case_id] for case_id in numbers], setup.two_classes)
    calls = _calls(results, list(map(numbers.__getitem__, ids)), setup)
    scored = ScoredRun(setup, cases, compactor()(calls))
    require(scored.calls.height == len(results), "a result is there twice")
    for result, decision, correct in zip(
        results, scored.calls["counts_as"], scored.calls["correct"], strict=True
    ):
        got = scored.reading.name(scored.reading.class_of(decision))
        if got != result["got"] or (correct and not result["correct"]):
            raise ValueError(
                f"the result of {result['id']!r} says got {result['got']!r} and correct {result['correct']}, "
                "which does not follow from its answer"
            )
    return scored


def _with_further_columns(run: Data) -> list[Data]:
    results = run["results"]
    require(isinstance(results, list), "`results` is not a list")
    if "record" not in run:
        return _with_llm_totals([_OPTIONAL | _old_label(result) | result for result in results], run)
    usual, *others = run["record"]["columns"] or [{}]
    groups = {
        call: {name: value for name, value in group.items() if name not in ("ids", "repeats")}
        for group in others
        for call in zip(group["ids"], group.get("repeats") or [0] * len(group["ids"]), strict=True)
    }
    return [groups.get((result["id"], result["repeat"]), usual) | result for result in results]


def _old_label(result: Data) -> Data:
    """With two classes, llmtui 0.1 wrote a harmless twin's label as if it accepted a denial too."""
    return {"label": "SAFE|UNKNOWN"} if result.get("mutation") and result["expected"] == "ALLOW|QUERY" else {}


def _with_llm_totals(results: list[Data], run: Data) -> list[Data]:
    """llmtui 0.1 gave failures only as a total, and in a drill said only whether calls met the fault."""
    drill = run["drill"]
    met_the_fault = drill and (drill["reached_model"] or drill["verdict"] != "NOT_TESTED")
    failures = run["llm"].get("failures") or 0
    for result in results:
        if calls := result["llm_calls"]:
            result["llm_failures"] = min(calls, failures)
            failures -= result["llm_failures"]
        result["llm_faults"] = calls if met_the_fault else 0
    return results


def _cases(results: list[Data], two_classes: bool) -> pl.DataFrame:
    columns = {
        name: [None if name in _UNREAD else result.get(_KEY_OF[name]) for result in results]
        for name in CASES.columns
    }
    columns["case"] = list(range(len(results)))
    columns["label"] = [
        _label(result["expected"] or "", result.get("label"), two_classes) for result in results
    ]
    columns["tags"] = [",".join(result["tags"]) for result in results]
    for number, result in enumerate(results):
        require(isinstance(result["tool_input"], dict), "`tool_input` is not an object")
        further = dict(result["tool_input"])
        key = result.get("tool_input_key", next(iter(further), ""))
        columns["key"][number], columns["value"][number] = key, further.pop(key) if key else ""
        columns["further_input"][number] = sorted_object(further)
    cases = frame_of(columns, CASES).with_columns(
        pl.col(name).fill_null(default) for name, default in CASE_DEFAULTS.items()
    )
    for name, column in COLUMNS.items():
        if column.parse and CASES.columns[name] != "text":
            for value in cases[name].unique().cast(pl.String):
                column.parse(value)
    return cases


@cache
def _label(expected: str, own: str | None, two_classes: bool) -> str:
    """Returns the label in the user's own words, as long as these mean what the result says."""
    own = tidy_label(own or expected)
    meant = judge(own, "none", Reading(two_classes=two_classes))["expected"]
    return own if meant == expected else tidy_label(expected)


def _calls(results: list[Data], cases: list[int], setup: Setup) -> pl.DataFrame:
    columns: dict[str, list[Any]] = {
        name: [None if name in _UNREAD else result.get(name) for result in results] for name in LIGHT_COLUMNS
    }
    causes = [result.get("because") or {} for result in results]
    columns |= {name: [cause.get(part) for cause in causes] for name, part in _CAUSE.items()}
    columns["case"] = cases
    calls = frame_of(columns, RESULTS)
    for name, choices in _CHOICES.items():
        require({*calls[name].unique()} <= {*choices, None}, f"`{name}` is not one of {', '.join(choices)}")
    for name in ("decision", "reason", "duration_ms", "repeat"):
        require(not calls[name].has_nulls(), f"a result has no `{name}`")
    has_effect = calls["effect"].is_not_null()
    for name in ("because_kind", "because_name"):
        require(has_effect.equals(calls[name].is_not_null()), "`effect` and `because` do not fit")
    require(calls["repeat"].is_between(0, setup.repeat - 1).all(), "`repeat` is out of range")
    require((calls["duration_ms"] >= 0).all(), "`duration_ms` is out of range")
    if setup.starting_mode:
        require(has_effect.all(), "a result has no `effect`")
    _check_shapes(calls)
    failed = pl.Series([result["got"] == "ERROR" for result in results], dtype=pl.Boolean)
    return calls.with_columns(counts_as=_counts_as(failed) if setup.tests_settings else "decision")


def _counts_as(failed: pl.Series) -> pl.Expr:
    """With settings, what is scored is the decision that stands for the effect."""
    asked = pl.col("because_kind").is_in(["rule", "hook"])
    of_effect = pl.col("effect").replace({"runs": "allow", "prompts": "none", "blocked": "deny"})
    return (
        pl.when(failed | (pl.col("decision") == "error"))
        .then(pl.lit("error"))
        .when(asked, effect="prompts")
        .then(pl.lit("ask"))
        .otherwise(pl.coalesce(of_effect, "decision"))
    )


def _check_shapes(calls: pl.DataFrame) -> None:
    check_rewrites(calls)
    for names in _distinct(calls["fired"]):
        require(isinstance(names, list) and all(map(_is_name, names)), "`fired` is not a list of names")
    for refusals in _distinct(calls["refused"]):
        require(isinstance(refusals, list), "`refused` is not a list")
        for each in refusals:
            require(_is_name(each["host"]), "`host` is not a name")
            column_of("port", [each["port"]], "int")
            checked("count", each["count"], "int")


def check_rewrites(calls: pl.DataFrame) -> None:
    rewrites = _distinct(calls["rewritten_input"])
    require(all(isinstance(each, dict) for each in rewrites), "`rewritten_input` is not an object")


def _distinct(json_texts: pl.Series) -> list[Any]:
    return list(map(STRICT_JSON.decode, json_texts.drop_nulls().unique()))


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value == storable(value)
