"""What all parts of one tool call share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from llmtui.hook.findings import Finding, LimitError
from llmtui.hook.places import Places
from llmtui.hook.rules.schema import Rule

if TYPE_CHECKING:
    from llmtui.hook.shell_state import ShellState

MAX_NESTING = 32
MAX_STEPS = 20_000

# Takes a kind of access. Returns those files behind a stand-in for which that access needs judging.
Listing = Callable[[str], list[str]]


class Inquiry:
    """The findings, the written files and the work budget that all shell states of one tool call share."""

    def __init__(
        self,
        places: Places,
        user_rules: Sequence[Rule],
        interpret: Callable[[str, "ShellState", str], str],
        lifted: Mapping[str, int] | None = None,
    ) -> None:
        self.places, self.user_rules, self.interpret = places, user_rules, interpret
        self.lifted = lifted or {}
        """The level that the user has brought each of these built-in rules down to."""
        self.findings: list[Finding] = []
        self.written: dict[str, str] = {}
        """The content of each file that the command line has written so far."""
        self.moved_secrets: list[str] = []
        """The secrets in folders that the call has moved or linked, which may now be in any folder."""
        self.changed: set[str] = set()
        """Each path that it has written so far, also where the content is not known."""
        self.listings: dict[str, list[Listing]] = {}
        """What lies behind each stand-in that a search for files has printed."""
        self.read_only: set[str] = set()
        self.functions: dict[str, str] = {}
        self.steps = self.depth = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError(f"the call takes more than the limit of {MAX_STEPS:,} steps to analyse")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.spend()
        if self.depth >= MAX_NESTING:
            raise LimitError(f"the command is nested more than the limit of {MAX_NESTING} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
