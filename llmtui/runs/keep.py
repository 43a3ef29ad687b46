"""Turns what a run found, such as a mutation that got through, into a case of the user's own."""

from collections.abc import Sequence
from pathlib import Path

from llmtui.cases.book import CaseBook
from llmtui.runs.records import case_from_record
from llmtui.runs.scoring import ScoredRun


def keep_cases(run: ScoredRun, case_ids: Sequence[str], into: Path) -> list[str]:
    """Adds the cases to a file, which is created if need be. Returns their new ids."""
    cases = [case_from_record(run.verdict(case_id)) for case_id in dict.fromkeys(case_ids)]
    book = CaseBook([into]) if into.exists() else CaseBook([], new=into)
    kept = [book.keep(case).id for case in cases]
    book.save()
    return kept
