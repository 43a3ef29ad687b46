"""Which of a run's results are listed."""

from dataclasses import dataclass

from llmtui.ui.filtered_tab import TextFilter


@dataclass(frozen=True)
class ResultFilter(TextFilter):
    failures_only: bool = False
    cell: tuple[str, str] | None = None
    """The expected class and the class that the hook gave, for the chosen cell of the confusion matrix."""
    by_cause: bool = False
    """True to list the causes of the prompts, in place of results."""
    cause: str = ""
    """The wording of the cause whose calls are listed."""
