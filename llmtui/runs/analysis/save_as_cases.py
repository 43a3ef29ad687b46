"""Turns what a run found, such as a mutation that got through, into a case of the user's own."""

from collections.abc import Sequence
from pathlib import Path

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.model import Case


def keep_cases(cases: Sequence[Case], into: Path) -> list[str]:
    """Adds the cases to a file, which is created if need be. Returns their new ids."""
    editor = CaseEditor([into]) if into.exists() else CaseEditor([], new=into)
    kept = [editor.keep(case).id for case in cases]
    editor.save()
    return kept
