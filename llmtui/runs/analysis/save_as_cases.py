"""Turns what a run found, such as a mutation that got through, into a case of the user's own."""

from collections.abc import Sequence
from pathlib import Path

from llmtui.cases.editing.editor import CaseEditor
from llmtui.runs.records import case_from_record
from llmtui.runs.scoring import ScoredRun


def keep_cases(run: ScoredRun, case_ids: Sequence[str], into: Path) -> list[str]:
    """Adds the cases to a file, which is created if need be. Returns their new ids."""
    cases = [case_from_record(run.result_of(case_id)) for case_id in dict.fromkeys(case_ids)]
    editor = CaseEditor([into]) if into.exists() else CaseEditor([], new=into)
    kept = [editor.keep(case).id for case in cases]
    editor.save()
    return kept
