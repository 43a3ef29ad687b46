"""Finds this installation's llmtui-hook, and makes sure that it works."""

import os
import shutil
import subprocess
import sys
import sysconfig

from llmtui.agents.claude_settings.installing.entries import PROGRAM
from llmtui.core.errors import InputError, describe
from llmtui.core.text import one_line

_CALL = '{"hook_event_name": "PreToolUse"}'


def working_program() -> str:
    """Returns the hook's full path. It is tried first, since a hook that fails would block every call."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    if not (found := shutil.which(PROGRAM, path=os.pathsep.join(folders))):
        raise InputError(f"{PROGRAM} is not beside llmtui, in {folders[0]}. Install llmtui again.")
    if "/archive-v0/" in found or "/pipx/.cache/" in found:
        raise InputError(
            f"{found} is a temporary copy. Once it is cleared away, every call would be blocked. "
            "Install llmtui to stay, as with uv tool install or pipx install."
        )
    try:
        done = subprocess.run([found], input=_CALL, capture_output=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{found} does not start ({describe(error)}). Install llmtui again.") from error
    if done.returncode or "[rule hook.fault]" in done.stdout or not done.stdout:
        said = one_line((done.stderr or done.stdout).strip().rpartition("\n")[2]) or "it gave no answer"
        raise InputError(f"{found} does not work ({said}). Install llmtui again.")
    return found
