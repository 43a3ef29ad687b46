"""What the page of a comparison holds."""

from itertools import chain

from llmtui.core.text import plural
from llmtui.reports.comparison import (
    Compared,
    comparison_title,
    conclusion_lines,
    not_compared_parts,
)
from llmtui.reports.document import Heading, Line, Part
from llmtui.reports.headlines import verdict_lines
from llmtui.reports.html.lists import (
    change_listing,
)
from llmtui.reports.html.views import MOST_LISTED, Tile, View, effects_chart, sections_of
from llmtui.reports.run_parts import (
    about_parts,
)
from llmtui.reports.side_by_side import figures_grid
from llmtui.runs.analysis.changes import KINDS

_TONES = {"now_runs": "warn", "no_longer_stopped": "warn", "now_fails": "bad", "rewritten": "warn"}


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
        not_compared_parts(comparison, MOST_LISTED),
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
        stacks=[*effects_chart("Before", before), *effects_chart("After", after)],
        bars=[],
        listing=listing,
        last=sections_of(last),
    )
