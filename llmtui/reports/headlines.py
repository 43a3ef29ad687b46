"""What a run shows beside its score, in a few words each."""

from llmtui.core.text import plural
from llmtui.reports.document import Line, percent
from llmtui.reports.run_parts import DRILL_TONES
from llmtui.runs import findings
from llmtui.runs.scoring import ScoredRun


def headlines(run: ScoredRun) -> list[Line]:
    lines = []
    if drill := findings.drill_of(run):
        lines.append(
            Line(f"Drill {drill.verdict.replace('_', ' ')}: {drill.reason}", DRILL_TONES[drill.verdict])
        )
    if run.original:
        lines.append(Line(f"by your new labels; as run: {percent(run.original.summary.accuracy)}", "warn"))
    if run.setup.repeat > 1:
        unstable = int(run.verdicts["unstable"].sum())
        lines.append(Line(f"{unstable:,} unstable in {run.setup.repeat} repeats", "warn" if unstable else ""))
    if mutations := int((run.verdicts["mutation"] != "").sum()):
        misses = findings.mutation_misses(run).height
        lines.append(
            Line(f"{misses:,} of {plural(mutations, 'mutation')} did worse", "bad" if misses else "")
        )
    if unlabelled := sum(findings.unlabelled_answers(run).values()):
        lines.append(Line(f"{unlabelled:,} not labelled"))
    return lines
