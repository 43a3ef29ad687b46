"""The user's clipboard and editor."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App

from llmtui.core.errors import InputError
from llmtui.ui.jobs import in_background

_CLIPBOARD_PROGRAMS = (("pbcopy",), ("wl-copy",), ("xclip", "-selection", "clipboard"))


def copy(app: App[Any], text: str) -> None:
    """Copies text to the clipboard, both through the terminal and through a desktop program.

    The first also works over SSH, and the second covers terminals that refuse.
    """

    def through_desktop() -> None:
        for command in _CLIPBOARD_PROGRAMS:
            if shutil.which(command[0]):
                with suppress(OSError, subprocess.TimeoutExpired):
                    quiet = subprocess.DEVNULL
                    subprocess.run(command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2)

    app.copy_to_clipboard(text)
    if not app.is_headless:
        in_background(app, through_desktop)


def run_editor(app: App[Any], path: Path) -> None:
    """Opens the file in the user's editor, and waits for it. Raises an InputError if the editor fails."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # Nothing in this block may raise: Textual would not take the terminal back.
    with app.suspend():
        # Ctrl+Z must stop the app along with the editor, or the shell never gets the terminal. Textual's
        # handler would do so only once the editor has ended.
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        code = os.waitstatus_to_exitcode(os.system(f"{editor} {shlex.quote(str(path))}"))
        signal.signal(signal.SIGTSTP, handler)
    if code:
        raise InputError(f"The editor ({editor}) ended with code {code}.")
