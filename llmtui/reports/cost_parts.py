"""A run's money, for people."""

from llmtui.gate.cost.wording import caveats, cost_text, model_lines
from llmtui.reports.document import Line
from llmtui.runs.analysis.cost import cost_of
from llmtui.runs.scoring import ScoredRun

_MOST_MODELS = 5


def money_rows(run: ScoredRun) -> list[list[str | Line]]:
    """Returns captions and texts: the total, its caveats, and each model. A run with no LLM call has none."""
    bill = cost_of(run)
    if not bill.by_model:
        return [["Cost", why]] if (why := why_free(run)) else []
    rows: list[list[str | Line]] = [["Cost", cost_text(bill)]]
    rows += [["", Line(caveat, "warn")] for caveat in caveats(bill)]
    models = model_lines(bill, _MOST_MODELS)
    return rows + [["" if number else "By model", line] for number, line in enumerate(models)]


def why_free(run: ScoredRun) -> str | None:
    """Says why a run whose bill is empty spent nothing on its LLM calls, if it made any."""
    if not run.calls["llm_calls"].sum():
        return None
    return "none: replayed" if run.setup.replay else "none: no call was billable"
