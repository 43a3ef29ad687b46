"""Judges running the project's code after the same call has changed it.

The project is trusted as it stands, and not with whatever one call writes and runs at once.
"""

import os
import re

from llmtui.hook.findings import ASK, FOREIGN, OPEN, SOME_FILE, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.patterns import listed
from llmtui.hook.rules import code, paths
from llmtui.hook.shell_state import ShellState


def note_unnamed_files(state: ShellState, call: Arguments, stdin: str) -> None:
    """Record that an archive, a pull request or an unseen patch may replace any file, a Makefile too."""
    unpacks = call.rule.id in ("files.unpack", "files.patch", "git.patch") and not (stdin and is_known(stdin))
    if not unpacks and (call.rule.id, call.operands[1:2]) != ("github.read", ["checkout"]):
        return
    if call.has("--check --dry-run") or call.operands[:1] == ["format-patch"]:
        return
    for target in [value for role, value in call.values if role == "write"] or ["."]:
        if not state.places(target) <= {"temporary", "all-temporary", "scratch"}:
            state.inquiry.changed.update(state.resolve(os.path.join(target, SOME_FILE)))


def judge_changed_code(state: ShellState, named: list[str]) -> None:
    """Judge the files written so far, now that a development tool starts. It was told to run `named`."""
    inquiry = state.inquiry
    run_by_name = [path for name in named for path in state.resolve(name)]
    for path in sorted(inquiry.changed):
        name, content = os.path.basename(path).lower(), inquiry.written.get(path, "")
        acts = FOREIGN in content or re.search(code.ACTIVE_CODE, content)
        if listed(name, paths.RECIPES) or path in run_by_name or name == SOME_FILE:
            state.note(ASK if acts else OPEN, "task.new", "The same call writes what the task runs", path)
        elif acts and listed(name, code.CODE_FILES):
            state.note(OPEN, "task.new-code", "The same call writes code that runs commands or deletes", path)
