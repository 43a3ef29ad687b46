"""Which of a run's results are listed."""

from dataclasses import dataclass

from llmtui.ui.filtered_tab import TextFilter


@dataclass(frozen=True)
class ResultFilter(TextFilter):
    failures_only: bool = False
    cell: tuple[str, str] | None = None
    """The expected class and the class that the hook gave, for the chosen cell of the confusion matrix."""

    @property
    def title(self) -> str:
        if self.cell:
            return f"Expected {self.cell[0]}, got {self.cell[1]}"
        return "Failures, most dangerous first" if self.failures_only else "Results"
