"""Starts the process that seals and summarises the event log, so that no reader meets a long backlog."""

import os
import sys
from contextlib import suppress

from llmtui.core.folders import Folders


def start_upkeep(folders: Folders) -> None:
    """Start it and return at once. It is a process, so that the caller neither loads Polars nor waits."""
    import subprocess

    # In a frozen or embedded program, `sys.executable` is that program. The next reader does the work then.
    if not os.path.basename(sys.executable or "").startswith("python"):
        return
    with suppress(OSError):
        # The shell ends at once, so the caller is left with no child to wait for.
        subprocess.run(
            ["/bin/sh", "-c", '"$0" -P -m llmtui.gate.counting &', sys.executable],
            env={**os.environ, **folders.variables()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
