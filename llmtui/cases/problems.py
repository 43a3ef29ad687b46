"""What is wrong with a case file, with its place and its fix."""

from collections.abc import Sequence
from typing import NamedTuple

from llmtui.core.errors import InputError

# With this many problems the file is probably not a case file, so reading on would only delay the error.
MAX_PROBLEMS = 1_000


class Problem(NamedTuple):
    file: str
    line: int
    """The line number, or 0 if the problem concerns the whole file."""
    message: str
    column: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else self.message


class CaseFileError(InputError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = list(problems)
        count = f"{len(problems):,}{' or more' if len(problems) >= MAX_PROBLEMS else ''}"
        heading = [f"{count} problems in the cases:"] if len(problems) > 1 else []
        super().__init__("\n  ".join([*heading, *map(str, problems)]))
