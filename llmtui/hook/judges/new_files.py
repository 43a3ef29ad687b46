"""Judges running the project's code after the same call has changed it.

The project is trusted as it stands, and not with whatever one call writes and runs at once.
"""

import os
import re

from llmtui.hook.findings import ASK, FOREIGN, OPEN
from llmtui.hook.patterns import listed
from llmtui.hook.rules import code, paths
from llmtui.hook.shell_state import ShellState


def judge_changed_code(state: ShellState, named: list[str]) -> None:
    """Judge the files written so far, now that a development tool starts. It was told to run `named`."""
    inquiry = state.inquiry
    run_by_name = [path for name in named for path in state.resolve(name)]
    for path in sorted(inquiry.changed):
        name, content = os.path.basename(path).lower(), inquiry.written.get(path, "")
        acts = FOREIGN in content or re.search(code.ACTIVE_CODE, content)
        if listed(name, paths.RECIPES) or path in run_by_name:
            state.note(ASK if acts else OPEN, "task.new", "The same call writes what the task runs", path)
        elif acts and listed(name, code.CODE_FILES):
            state.note(OPEN, "task.new-code", "The same call writes code that runs commands or deletes", path)
