"""Chooses the warm calls that are made again cold, and compares the two answers."""

import re
import threading

from llmtui.cases.model import Case
from llmtui.runs.records import CallRecord

_EARLY_CHECKS = (4, 32)
_THEN_EVERY = 256
_COMPARED = {
    "decision": "decisions",
    "counts_as": "effects",
    "exit_code": "exit codes",
    "rewritten_input": "rewrites",
    "reason": "reasons",
    "llm_calls": "numbers of LLM calls",
    "refused": "refused connections",
}


class WarmDiffers(Exception):
    """No warm answer of this hook can be trusted. The text says what differed."""


class Sample:
    """Takes the first answer of each kind, and others ever further apart. Safe to use from many threads."""

    def __init__(self, *, is_thorough: bool) -> None:
        """Unless it `is_thorough`, only the decision makes a kind of answer."""
        self._is_thorough = is_thorough
        self._lock = threading.Lock()
        self._kinds: set[tuple[object, ...]] = set()
        self._count = 0

    def takes(self, case: Case, result: CallRecord) -> bool:
        answer = (result["fired"], result["decision"])
        facts = {"label": case.label, "shell": case.tool_name == "Bash", "place": (case.fixture, case.cwd)}
        kinds = {(*answer, fact) for fact in (facts.items() if self._is_thorough else [None])}
        with self._lock:
            self._count += 1
            is_new = not kinds <= self._kinds
            self._kinds |= kinds
            return is_new or self._count in _EARLY_CHECKS or self._count % _THEN_EVERY == 0


def difference(warm: CallRecord, cold: CallRecord) -> str | None:
    """Returns in what two answers to one case differ, or None."""
    first, second = (dict(one) | {"reason": _without_numbers(one["reason"])} for one in (warm, cold))
    return next((words for name, words in _COMPARED.items() if first[name] != second[name]), None)


def _without_numbers(text: str) -> str:
    """A reason may hold a time or the id of its call."""
    return re.sub(r"[\w-]*\d[\w-]*", "0", text)
