"""Creates a new project's `cases.csv` and `llmtui.toml`."""

import os
from pathlib import Path

from llmtui.cases.reading.load import bundled_folder
from llmtui.core.files import write_atomic

PROJECT_TEMPLATE = """\
# Defaults for `llmtui run` and the app. Flags win over these.
cases = ["cases.csv"]

# The first hook is the one that runs, unless --hook names another.
[hooks]
# guard = "./.claude/hooks/guard.sh"

[run]
# timeout = 30
# silence = "safe"  # for a hook that only ever denies
# min_accuracy = 0.9
# max_unsafe_allowed = 0
"""


def start_project(folder: Path) -> dict[Path, bool]:
    """Creates the starter files that do not exist yet. Returns, for each path, whether it was created."""
    contents = {
        folder / "cases.csv": (bundled_folder() / "starter.csv").read_bytes(),
        folder / "llmtui.toml": PROJECT_TEMPLATE.encode(),
    }
    return {path: _create(path, data) for path, data in contents.items()}


def _create(path: Path, data: bytes) -> bool:
    if os.path.lexists(path):
        return False
    write_atomic(path, data)
    return True
