"""The values that the templates lay out."""

from collections.abc import Iterable
from typing import NamedTuple

from llmtui.agents.effects import EFFECTS
from llmtui.core.text import plural
from llmtui.reports.document import Grid, Heading, Line, Part
from llmtui.reports.html.charts import Histogram, Slice, Stack
from llmtui.reports.html.lists import (
    Listing,
)
from llmtui.runs.analysis.breakdowns import unsure_count
from llmtui.runs.scoring import ScoredRun

MOST_LISTED = 50


class Tile(NamedTuple):
    caption: str
    figure: str
    remark: str
    tone: str = ""
    pick: str = ""


class Bars(NamedTuple):
    """A table whose rows each have a bar, and a choice of the list's filter."""

    title: str
    grid: Grid
    shares: list[float]
    picks: list[str]
    colour: str
    left_out: int


class Section(NamedTuple):
    title: str
    parts: list[Part]


class View(NamedTuple):
    title: str
    about: list[Part]
    verdict: list[Line]
    tiles: list[Tile]
    first: list[Section]
    """What is to be read before the charts."""
    stacks: list[Stack]
    bars: list[Bars]
    listing: Listing
    last: list[Section]
    latency: Histogram | None = None


def effects_chart(title: str, run: ScoredRun, listing: Listing | None = None) -> list[Stack]:
    if not (effects := run.summary.effects):
        return []
    slices = (
        Slice(effect.capitalize(), effects[effect], effect, listing.pick("Effect", effect) if listing else "")
        for effect in EFFECTS
    )
    remarks = ["With this hook and no rules."] * (not run.setup.tests_settings)
    remarks += ["Each call counts as often as it was seen."] * bool((run.cases["seen"] > 1).any())
    remarks += [f"{plural(unsure, 'case')} unsure."] if (unsure := unsure_count(run)) else []
    return Stack.of(title, slices, " ".join(remarks))


def sections_of(parts: Iterable[Part]) -> list[Section]:
    """Groups a report's parts under their headings."""
    sections: list[Section] = []
    for part in parts:
        if isinstance(part, Heading):
            sections.append(Section(part.text, []))
        elif sections:
            sections[-1].parts.append(part)
        else:
            sections.append(Section("", [part]))
    return sections
