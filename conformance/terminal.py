"""Plays a user at an agent's terminal. It works only inside the sandbox."""

import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.sandbox import require_sandbox

_LONGEST_SECONDS = 90


def at_terminal(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    answers: Mapping[str, str],
    ending: str,
) -> None:
    """Runs a command until its screen matches `ending`, and types the keys of each pattern that it shows."""
    require_sandbox()

    def tmux(*arguments: str) -> str:
        env = {**variables, "LANG": "C.UTF-8"}
        return subprocess.run(
            ["tmux", "-L", "agent", *arguments], cwd=folder, env=env, capture_output=True, text=True
        ).stdout

    tmux("new-session", "-d", "-x", "140", "-y", "50", "sh", "-c", '"$@"; sleep 600', "sh", *command)
    deadline, before, screen = time.monotonic() + _LONGEST_SECONDS, "", ""
    try:
        while not re.search(ending, screen):
            time.sleep(0.7)
            screen = tmux("capture-pane", "-p")
            if time.monotonic() > deadline:
                raise RuntimeError(f"The agent did not get through its calls:\n{screen}")
            # A dialog ignores keys in its first moments, so it has to be seen twice.
            shown = next((pattern for pattern in answers if re.search(pattern, screen)), "")
            if shown and shown == before:
                tmux("send-keys", *answers[shown].split())
                shown = ""
            before = shown
        time.sleep(2)  # the log is written after the screen
    finally:
        tmux("kill-server")
