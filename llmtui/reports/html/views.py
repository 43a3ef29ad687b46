"""What the page of a run or of a comparison holds, as values that the templates lay out."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from llmtui.agents.effects import EFFECTS
from llmtui.core.text import plural
from llmtui.reports.comparison import (
    Compared,
    against_baseline,
    baseline_parts,
    comparison_title,
    conclusion_lines,
    not_compared_parts,
)
from llmtui.reports.document import Grid, Heading, Line, Part, interval, percent
from llmtui.reports.figures import worst_first
from llmtui.reports.finding_parts import NO_TAG, finding_parts, tag_grid
from llmtui.reports.headlines import verdict_lines
from llmtui.reports.html.charts import Histogram, Slice, Stack, latency_chart
from llmtui.reports.html.lists import (
    REGRESSED,
    Listing,
    change_listing,
    outcome_caption,
    result_listing,
)
from llmtui.reports.run_parts import (
    about_parts,
    blind_spot_parts,
    class_grid,
    confusion_grid,
    cost_rows,
    drill_parts,
    warning_parts,
)
from llmtui.reports.seal_parts import seal_parts
from llmtui.reports.settings_parts import problem_parts, untested_parts
from llmtui.reports.side_by_side import figures_grid
from llmtui.runs.analysis.breakdowns import unsure_count
from llmtui.runs.analysis.changes import KINDS
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.analysis.tags import tag_scores
from llmtui.runs.outcomes import OUTCOMES
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import ScoredRun

_MOST_LISTED = 50
_MOST_OF_A_BASELINE = 10
_MOST_BARS = 500
_TONES = {"now_runs": "warn", "no_longer_stopped": "warn", "now_fails": "bad", "rewritten": "warn"}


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


def run_view(result: RunResult, most_items: int) -> View:
    run = result.run
    comparison, is_drill = against_baseline(result), bool(run.setup.fault)
    listing = result_listing(run, set(comparison.regressions["id"]) if comparison else set(), most_items)
    first = chain[Part](
        [Heading("Drill"), *drill_parts(run, _MOST_LISTED)] if is_drill else (),
        problem_parts(run.setup),
        warning_parts(run),
        baseline_parts(comparison, _MOST_OF_A_BASELINE),
    )
    classes: list[Part] = (
        [Heading("Classes"), confusion_grid(run), class_grid(run)] if run.summary.total else []
    )
    cost: list[Part] = (
        [Heading("Time and LLM calls"), Grid(("", ""), rows, 2)] if (rows := cost_rows(run)) else []
    )
    last = chain[Part](
        cost,
        blind_spot_parts(run),
        seal_parts(run, _MOST_LISTED),
        () if is_drill else chain[Part](classes, finding_parts(run, _MOST_LISTED)),
        untested_parts(run.setup, None),
    )
    return View(
        title=run.setup.title,
        about=list(about_parts(run)),
        verdict=verdict_lines(result),
        tiles=[] if is_drill else [*_regressed(comparison, listing), *_tiles(run, listing)],
        first=sections_of(first),
        stacks=[] if is_drill else _stacks(run, listing),
        bars=[] if is_drill else list(_bars(run, listing)),
        listing=listing,
        last=sections_of(last),
        latency=latency_chart(run),
    )


def _regressed(comparison: Comparison | None, listing: Listing) -> Iterator[Tile]:
    if comparison and (count := comparison.regressions.height):
        yield Tile(
            REGRESSED, f"{count:,}", f"of {comparison.compared:,}", "bad", listing.pick("Show", REGRESSED)
        )


def _tiles(run: ScoredRun, listing: Listing) -> Iterator[Tile]:
    for figure in worst_first(run):
        remark = ", ".join(filter(None, (f"of {figure.whole:,}", figure.remark)))
        pick = listing.pick("Show", figure.name)
        yield Tile(figure.name, f"{figure.number:,}", remark, figure.tone if figure.number else "", pick)
    if rewritten := run.verdicts["rewritten_input"].count():
        yield Tile("Rewritten", f"{rewritten:,}", "by a hook", "warn", listing.pick("Show", "Rewritten"))
    summary = run.summary
    if summary.total:
        remark = f"{summary.correct:,} of {summary.total:,}; 95% interval {interval(summary.accuracy_ci)}"
        yield Tile("Accuracy", percent(summary.accuracy), remark)
    elif summary.effects:
        calls = f"of {plural(sum(summary.effects.values()), 'call')}"
        for effect, caption in zip(EFFECTS, ("Run unasked", "Prompt", "Blocked"), strict=True):
            yield Tile(caption, f"{summary.effects[effect]:,}", calls, pick=listing.pick("Effect", effect))


def _effects(title: str, run: ScoredRun, listing: Listing | None = None) -> list[Stack]:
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


def _stacks(run: ScoredRun, listing: Listing) -> list[Stack]:
    counts = dict(run.scored["outcome"].value_counts().iter_rows())
    outcomes = (
        Slice(caption, counts.get(outcome, 0), outcome, listing.pick("Show", caption))
        for outcome in reversed(OUTCOMES)
        for caption in [outcome_caption(outcome)]
    )
    return [
        *_effects("What happens to the calls", run, listing),
        *Stack.of("Outcomes of the scored cases", outcomes),
    ]


def _bars(run: ScoredRun, listing: Listing) -> Iterator[Bars]:
    if scores := tag_scores(run):
        shown = scores[:_MOST_BARS]
        grid = tag_grid(shown)
        picks = [listing.pick("Tag", score.tag or NO_TAG) for score in shown]
        shares = [score.accuracy for score in shown]
        yield Bars("Score by tag, worst first", grid, shares, picks, "correct", len(scores) - len(shown))
    if causes := prompt_causes(run):
        top, total = causes[:_MOST_BARS], sum(cause.prompts for cause in causes)
        rows = [(cause.wording, f"{len(cause.case_ids):,}", f"{cause.prompts:,}") for cause in top]
        picks = [listing.pick("Prompted by", cause.wording) for cause in top]
        shares = [cause.prompts / (causes[0].prompts or 1) for cause in top]
        grid = Grid(("Cause", "Cases", "Prompts"), rows)
        yield Bars(f"Prompts by cause ({total:,})", grid, shares, picks, "prompts", len(causes) - len(top))


def comparison_view(compared: Compared) -> View:
    before, after, comparison = compared.before.run, compared.after.run, compared.comparison
    listing = change_listing(comparison)
    counts = comparison.changed.group_by("change", maintain_order=True).agg("seen")
    tiles = [
        Tile(KINDS[kind], f"{len(seen):,}", f"seen {plural(sum(seen), 'time')}", _TONES.get(kind, ""), pick)
        for kind, seen in counts.iter_rows()
        for pick in [listing.pick("Show", KINDS[kind])]
    ]
    if comparison.compared:
        cases, worse, better = (
            f"of {plural(comparison.compared, 'case')}",
            comparison.regressions,
            comparison.fixed,
        )
        regressed = Tile(
            "Regressed",
            f"{worse.height:,}",
            cases,
            "bad" * bool(worse.height),
            listing.pick("Score", "Regressed"),
        )
        fixed = Tile(
            "Fixed", f"{better.height:,}", cases, "good" * bool(better.height), listing.pick("Score", "Fixed")
        )
        tiles = [regressed, *tiles, fixed] if worse.height else [*tiles, regressed, fixed]
    sides = (("Before", compared.before), ("After", compared.after))
    last = chain[Part](
        [Heading("Side by side"), figures_grid([before, after], ["Before", "After"])],
        *(verdict_lines(result, f" ({side.lower()})") for side, result in sides),
        not_compared_parts(comparison, _MOST_LISTED),
    )
    return View(
        title=comparison_title(before, after),
        about=[
            Line(f"{side}: {result.run.setup.title} · {line.text}", "dim")
            for side, result in sides
            if isinstance(line := next(about_parts(result.run)), Line)
        ],
        verdict=conclusion_lines(before, after, comparison),
        tiles=tiles,
        first=[],
        stacks=[*_effects("Before", before), *_effects("After", after)],
        bars=[],
        listing=listing,
        last=sections_of(last),
    )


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
