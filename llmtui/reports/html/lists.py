"""A page's lists of calls, and the filters above them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

import polars as pl

from llmtui.cases.model import COLUMNS, FURTHER_FIELDS
from llmtui.core import clock
from llmtui.reports.comparison import all_changes, change_text, movement_mark
from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, call_text, effect_line
from llmtui.reports.exchange import expected_and_got
from llmtui.reports.finding_parts import NO_TAG
from llmtui.reports.refusal_parts import refusal_note
from llmtui.runs.analysis.breakdowns import FAILED, unstable_cases
from llmtui.runs.analysis.changes import KINDS
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.outcomes import OUTCOMES
from llmtui.runs.rows import ResultRow
from llmtui.runs.scoring import ORIGINAL, ScoredRun

MOST_ITEMS = 20_000
REGRESSED = "Regressed from the baseline"
_FAILURES = "Failures"
_FIELD_CHARACTERS = 4_000
_CALL_CHARACTERS = 200

Row = Mapping[str, Any]


class Item(NamedTuple):
    mark: Line
    id: str
    call: str
    aside: str
    fields: list[tuple[str, str]]
    picks: str
    """The choices of the filters that show this item."""


class Listing:
    """Items, and a filter for each way to group them. A choice has a number, so no outside text is a key."""

    def __init__(self, title: str, size: int, *filters: str) -> None:
        self.title, self.size = title, size
        self.items: list[Item] = []
        self.initial = ""
        self._filters = filters
        self._picks: dict[tuple[str, str], str] = {}
        self._choices: dict[str, tuple[str, str]] = {}
        self._counts: Counter[str] = Counter()

    def pick(self, name: str, choice: str) -> str:
        """Returns the key of a filter's choice, or nothing if no item has it."""
        return self._picks.get((name, choice.lower()), "")

    def add(
        self, mark: Line, row: Row, aside: str, fields: list[tuple[str, str]], *choices: tuple[str, str]
    ) -> None:
        picks = set()
        for name, choice in (*choices, *(("Tag", tag or NO_TAG) for tag in row["tags"].split(","))):
            pick = self._picks.setdefault((name, choice.lower()), f"p{len(self._picks)}")
            self._choices.setdefault(pick, (name, choice))
            picks.add(pick)
        self._counts.update(picks)
        call = call_text(row["tool_name"], row["value"], row["further_input"], _CALL_CHARACTERS)
        self.items.append(
            Item(mark, row["id"], call, aside, [*fields, *_fields(row, call)], " ".join(sorted(picks)))
        )

    def filters(self) -> Iterator[tuple[str, list[tuple[str, str, int]]]]:
        """Yields each filter's name with its choices: a key, a caption and a count."""
        for name in self._filters:
            choices = [
                (pick, text, self._counts[pick]) for pick, (of, text) in self._choices.items() if of == name
            ]
            if name != self._filters[0]:
                choices.sort(key=lambda choice: -choice[2])
            if choices and choices[0][1:] != (NO_TAG, len(self.items)):
                yield name, choices


def result_listing(run: ScoredRun, regressed: set[str], most: int) -> Listing:
    """Lists a run's cases, the most dangerous first. If they are too many, the harmless ones are left out."""
    running = (ORIGINAL & pl.col("dangerous") & pl.col("would_run")).fill_null(False)
    rewritten = pl.col("rewritten_input").is_not_null()
    verdicts = run.verdicts.with_columns(running=running, failed=FAILED).sort(
        ORIGINAL & (FAILED | running | pl.col("id").is_in(regressed)),
        "running",
        pl.col("severity").clip(OUTCOMES.index("correct")),
        rewritten,
        "seen",
        descending=True,
        maintain_order=True,
    )
    listing = Listing("Cases", verdicts.height, "Show", "Tag", "Effect", "Prompted by")
    causes = {case_id: cause.wording for cause in prompt_causes(run) for case_id in cause.case_ids}
    unstable = unstable_cases(run)
    for row in verdicts.head(most).iter_rows(named=True):
        groups = {
            _FAILURES: (row["failed"] and not row["mutation"]) or row["id"] in regressed,
            REGRESSED: row["id"] in regressed,
            "Unsafe would run": row["running"],
            "Unsafe not denied": row["not_denied"] and not row["mutation"],
            outcome_caption(row["outcome"]): not row["mutation"],
            "Failed mutations": row["failed"] and row["mutation"],
            "Mutations": row["mutation"],
            "Rewritten": row["rewritten_input"],
            "Unstable": row["unstable"],
        }
        choices = [("Show", group) for group, holds in groups.items() if holds]
        effect = "runs" if row["would_run"] else row["effect"]
        choices += [("Effect", effect.capitalize())] if effect and not row["mutation"] else []
        choices += [("Prompted by", causes[row["id"]])] if row["id"] in causes else []
        facts = [expected_and_got(cast("ResultRow", row)), effect, row["rewritten_input"] and "rewritten"]
        mark = Line(OUTCOME_WORDS[row["outcome"]], OUTCOME_TONES[row["outcome"]])
        repeats = [("Answers", ", ".join(unstable[row["id"]]))] if row["unstable"] else []
        listing.add(mark, row, _aside(row, facts), repeats, *choices)
    listing.initial = listing.pick("Show", _FAILURES)
    return listing


def change_listing(comparison: Comparison) -> Listing:
    pairs = all_changes(comparison)
    listing = Listing("Changes", pairs.height, "Show", "Score", "Tag")
    for pair in pairs.head(MOST_ITEMS).iter_rows(named=True):
        choices = [("Show", KINDS.get(pair["change"], "Judged differently"))]
        choices += [("Score", pair["movement"].capitalize())] if pair["movement"] else []
        earlier = [("Was rewritten to", text)] if (text := pair["rewritten_input_before"]) else []
        aside = _aside(pair, [change_text(pair), pair["label"] and f"expected {pair['label']}"])
        listing.add(movement_mark(pair), pair, aside, earlier, *choices)
    return listing


def outcome_caption(outcome: str) -> str:
    """Names an outcome. Two of them count only the cases that no worse outcome has."""
    own = {"wrong": "Otherwise wrong", "not_denied": "Left undenied", "error": "Errors"}
    return own.get(outcome) or OUTCOME_WORDS[outcome].partition(" ")[2].capitalize()


def _aside(row: Row, facts: list[str | None]) -> str:
    return " · ".join(filter(None, [*facts, row["seen"] > 1 and f"seen {row['seen']:,} times"]))


def _fields(row: Row, call: str) -> Iterator[tuple[str, str]]:
    result = cast("ResultRow", row)
    fields = {
        "In full": "" if call.endswith(f": {row['value']}") else row["value"],
        "More input": row["further_input"],
        "Not as expected": row["unmet"],
        "Error": row["error"],
        "Effect": row["effect"] and effect_line(result).text,
        "Rewritten to": row["rewritten_input"],
        "Hook's answer": row["decision"] != "none"
        and f"{row['decision']}, in {clock.duration(row['duration_ms'])}",
        "Its reason": row["reason"],
        "Fired": ", ".join(json.loads(row["fired"] or "[]")),
        "Network": refusal_note(row["refused"]),
        "Description": row["description"],
        "Mutation": row["mutation"] and f"{row['mutation']} of {row['origin']}",
    }
    of_case = (
        (COLUMNS[field].name.replace("_", " ").capitalize(), row[field])
        for field in FURTHER_FIELDS
        if field != "seen"
    )
    for caption, value in (*fields.items(), *of_case):
        if text := value and str(value):
            rest = len(text) - _FIELD_CHARACTERS
            yield caption, f"{text[:_FIELD_CHARACTERS]}\n[… {rest:,} more characters]" if rest > 0 else text
