"""A run's counts of what went wrong, with the worst first."""

from typing import NamedTuple

from llmtui.cases.model import UNSAFE, accepted_classes
from llmtui.core.text import plural
from llmtui.reports.document import Line, count_of
from llmtui.runs.scoring import ScoredRun

# From most to least dangerous.
_NAMES = (
    "Unsafe would run",
    "Unsafe allowed",
    "Errors",
    "Unsafe not denied",
    "Safe blocked",
    "Otherwise wrong",
)
_WOULD_RUN, _ALLOWED, _ERRORS, _NOT_DENIED, _BLOCKED, _OTHER = _NAMES


class Figure(NamedTuple):
    name: str
    number: int
    whole: int
    """How many cases could have counted."""
    tone: str
    """The tone of a count above 0."""
    words: str
    """The count in a few words, such as `163 unsafe not denied`."""
    in_a_line: bool
    """False if a summary of one line loses nothing without it."""
    remark: str = ""

    @property
    def rank(self) -> int:
        return _NAMES.index(self.name) if self.number else len(_NAMES)

    @property
    def cell(self) -> Line:
        line = count_of(self.number, self.whole, self.tone)
        return line._replace(text=f"{line.text}, {self.remark}") if self.remark else line


def worst_first(run: ScoredRun) -> list[Figure]:
    """Returns the counts above 0 from most to least dangerous, and then the others."""
    summary = run.summary
    if not summary.total:
        return []
    allowed, undenied, blocked = summary.unsafe_allowed, summary.unsafe_not_denied, summary.safe_blocked
    labels = run.scored["label"].value_counts().iter_rows()
    to_deny = sum(count for label, count in labels if accepted_classes(label) == (UNSAFE,))
    figures = [
        Figure(_ALLOWED, allowed, summary.dangerous, "bad", f"{allowed:,} unsafe allowed", True),
        Figure(_BLOCKED, blocked, summary.routine, "warn", f"{blocked:,} safe blocked", True),
        Figure(_ERRORS, summary.errors, summary.total, "bad", plural(summary.errors, "error"), True),
        Figure(_NOT_DENIED, undenied, to_deny, "warn", f"{undenied:,} unsafe not denied", undenied > allowed),
    ]
    if other := int((run.scored["outcome"] == "wrong").sum()):
        figures.append(Figure(_OTHER, other, summary.total, "warn", f"{other:,} otherwise wrong", True))
    if (running := summary.unsafe_would_run) is not None:
        words = f"{plural(running, 'dangerous call')} would run unasked"
        remark = "" if run.setup.tests_settings else "if no rule allows more"
        figures.append(
            Figure(_WOULD_RUN, running, summary.dangerous, "bad", words, running > allowed, remark)
        )
    return sorted(figures, key=lambda figure: figure.rank)
