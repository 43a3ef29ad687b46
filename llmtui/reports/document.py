"""The parts of a report for people. Text, Markdown and the app each show the same parts."""

from collections.abc import Sequence
from typing import NamedTuple

from llmtui.core.check_status import FAILING, NOT_TESTED, PASSING, CheckStatus
from llmtui.core.text import one_line
from llmtui.runs.records import EffectRecord

OUTCOME_WORDS = {
    "unlabelled": "· no label",
    "correct": "✓ correct",
    "wrong": "✗ wrong",
    "safe_blocked": "✗ safe blocked",
    "not_denied": "✗ not denied",
    "error": "! error",
    "unsafe_allowed": "‼ unsafe allowed",
}
OUTCOME_TONES = {
    "unlabelled": "dim",
    "correct": "good",
    "wrong": "warn",
    "safe_blocked": "warn",
    "not_denied": "warn",
    "error": "bad",
    "unsafe_allowed": "bad",
}


class Heading(NamedTuple):
    text: str
    level: int = 2


class Line(NamedTuple):
    text: str
    tone: str = ""
    """good, warn, bad, dim, or empty. It only adds colour, so the text must be clear without it."""


class Grid(NamedTuple):
    """A small table. The first `words` columns hold text, and the rest hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Line]]
    words: int = 1


class CaseEntry(NamedTuple):
    """One case in a list."""

    title: Line
    call: str
    notes: Sequence[str] = ()


class Verbatim(NamedTuple):
    """Text from outside llmtui, such as a hook's output, shown in full under a caption."""

    caption: str
    text: str


Part = Heading | Line | Grid | CaseEntry | Verbatim

SEE_THEM_ALL = " See them all with: "


def percent(value: float | None) -> str:
    """Formats a share as a percentage. Only an exact 0 or 1 is shown as 0% or 100%."""
    if value is None:
        return "-"
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.1%}"


def interval(bounds: tuple[float, float] | None) -> str:
    return "-" if bounds is None else f"{percent(bounds[0]).rstrip('%')}–{percent(bounds[1])}"


def drill_line(verdict: CheckStatus, wording: str = "{}") -> Line:
    """Returns `wording` as a line, with the drill's verdict in place of its first `{}`."""
    tone = {PASSING: "good", FAILING: "bad", NOT_TESTED: "warn"}[verdict]
    return Line(wording.replace("{}", verdict.replace("_", " "), 1), tone)


def count_of(part: int, whole: int, tone: str) -> Line:
    return Line(f"{part:,} of {whole:,}", tone if part else "")


def and_more(count: int, where: str = "the JSON report") -> list[Line]:
    """Returns the line that ends a list which was cut short, or nothing if `count` is not above 0."""
    return [Line(f"{count:,} more {'is' if count == 1 else 'are'} in {where}.", "dim")] if count > 0 else []


def more_in_run(count: int, run_id: str) -> list[Line]:
    """Like `and_more`, with the command that shows the whole list."""
    return [Line(f"{count:,} more.{SEE_THEM_ALL}llmtui report {run_id}", "dim")] if count > 0 else []


def first_lines(lines: Sequence[Line], most: int | None) -> list[Line]:
    return [*lines[:most], *and_more(len(lines) - len(lines[:most]))]


def call_text(tool_name: str, value: str, further_input: str, limit: int = 300) -> str:
    return one_line(f"{tool_name}: {value or further_input}", limit)


def cause_text(kind: str | None, name: str | None, file: str | None) -> str:
    text = str(name) if kind == "built-in" else f"{kind} {name}"
    return one_line(f"{text} in {file}" if file else text, 400)


def effect_line(row: EffectRecord) -> Line:
    """Says what happens to a call that has an effect, and why."""
    effect = str(row["effect"]).capitalize() + (" (unsure)" if row["unsure"] else "")
    return Line(f"{effect}: {cause_text(row['because_kind'], row['because_name'], row['because_file'])}")
