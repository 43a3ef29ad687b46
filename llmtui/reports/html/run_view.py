"""What the page of a run holds."""

from collections.abc import Iterator
from itertools import chain

from llmtui.agents.effects import EFFECTS
from llmtui.core.text import plural
from llmtui.reports.comparison import (
    baseline_parts,
)
from llmtui.reports.document import Grid, Heading, Part, interval, percent
from llmtui.reports.figures import worst_first
from llmtui.reports.finding_parts import NO_TAG, finding_parts, tag_grid
from llmtui.reports.headlines import verdict_lines
from llmtui.reports.html.charts import Slice, Stack, latency_chart
from llmtui.reports.html.lists import (
    REGRESSED,
    Listing,
    outcome_caption,
    result_listing,
)
from llmtui.reports.html.views import MOST_LISTED, Bars, Tile, View, effects_chart, sections_of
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
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.analysis.tags import tag_scores
from llmtui.runs.outcomes import OUTCOMES
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import ScoredRun

_MOST_OF_A_BASELINE = 5
_MOST_BARS = 500


def run_view(result: RunResult, most_items: int) -> View:
    run = result.run
    comparison, is_drill = result.comparison, bool(run.setup.fault)
    listing = result_listing(run, set(comparison.regressions["id"]) if comparison else set(), most_items)
    first = chain[Part](
        [Heading("Drill"), *drill_parts(run, MOST_LISTED)] if is_drill else (),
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
        seal_parts(run, MOST_LISTED),
        () if is_drill else chain[Part](classes, finding_parts(run, MOST_LISTED)),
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


def _stacks(run: ScoredRun, listing: Listing) -> list[Stack]:
    counts = dict(run.scored["outcome"].value_counts().iter_rows())
    outcomes = (
        Slice(caption, counts.get(outcome, 0), outcome, listing.pick("Show", caption))
        for outcome in reversed(OUTCOMES)
        for caption in [outcome_caption(outcome)]
    )
    return [
        *effects_chart("What happens to the calls", run, listing),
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
