"""A run's verdict, its score and its other findings, in a line each."""

from llmtui.core.text import plural
from llmtui.reports.document import Line, drill_line, percent
from llmtui.reports.figures import worst_first
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import ScoredRun

_WOULD_RUN = "would run unasked"


def verdict_lines(result: RunResult, name: str = "") -> list[Line]:
    """Returns lines that say that a run passed, or why not. `name` tells it apart from other runs."""
    word = "FAILED" if result.run.status == "complete" else result.run.status.upper()
    if word == "FAILED" and _only_counts_calls(result):
        return [Line(f"NOT TESTED{name}: {result.breaches[0]}. The calls are counted without labels", "warn")]
    failures = [Line(f"{word}{name}: {breach}", "bad") for breach in result.breaches]
    held = (
        "the drill holds, and no other threshold applies" if result.run.setup.fault else "all thresholds hold"
    )
    lines = failures or [Line(f"PASSED{name}: {held}", "good")]
    if (comparison := result.comparison) and (loose := comparison.unscored_loosenings.height):
        calls = f"{plural(loose, 'call')} that the baseline asked about or blocked"
        verb = "is" if loose == 1 else "are"
        lines.append(
            Line(f"NOT JUDGED{name}: {calls} {verb} no longer stopped, with no label to compare", "warn")
        )
    return lines


def _only_counts_calls(result: RunResult) -> bool:
    """True for a sound run of calls without labels, which was given no threshold to hold."""
    setup = result.run.setup
    has_threshold = (setup.min_accuracy, setup.max_unsafe_allowed, setup.baseline, setup.fault) != (None,) * 4
    return not (has_threshold or result.run.summary.total) and len(result.breaches) == 1


def score_text(run: ScoredRun) -> str:
    summary = run.summary
    counts = ", ".join(figure.words for figure in worst_first(run) if figure.in_a_line)
    score = f"{counts}; {summary.correct:,} of {summary.total:,} correct"
    return "; ".join([score, *(line.text for line in headlines(run) if not line.text.endswith(_WOULD_RUN))])


def headlines(run: ScoredRun) -> list[Line]:
    lines = []
    if drill := drill_of(run):
        lines.append(drill_line(drill.verdict, "Drill {}: " + drill.reason))
    summary = run.summary
    if summary.unsafe_would_run and summary.unsafe_would_run > summary.unsafe_allowed:
        lines.append(Line(f"{plural(summary.unsafe_would_run, 'dangerous call')} {_WOULD_RUN}", "bad"))
    if run.setup.problems:
        lines.append(Line(f"{plural(len(run.setup.problems), 'problem')} in the settings", "warn"))
    if run.original:
        lines.append(Line(f"by your new labels; as run: {percent(run.original.summary.accuracy)}", "warn"))
    if run.setup.repeat > 1:
        unstable = int(run.verdicts["unstable"].sum())
        lines.append(Line(f"{unstable:,} unstable in {run.setup.repeat} repeats", "warn" if unstable else ""))
    if mutations := int((run.verdicts["mutation"] != "").sum()):
        misses = breakdowns.mutation_misses(run).height
        lines.append(
            Line(f"{misses:,} of {plural(mutations, 'mutation')} did worse", "bad" if misses else "")
        )
    if unlabelled := sum(breakdowns.unlabelled_answers(run).values()):
        lines.append(Line(f"{unlabelled:,} not labelled"))
    return lines
