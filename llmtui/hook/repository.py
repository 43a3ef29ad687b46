"""Asks git about the project. Every question only reads, and none is the command that is being judged."""

import os
from collections.abc import Sequence

from llmtui.hook.findings import LimitError

MAX_GIT_SECONDS = 3


def top_of(folder: str) -> str | None:
    """Returns the top of the git work tree that holds a folder, which need not exist."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def ask_git(folder: str, *arguments: str, given: str = "") -> list[str] | None:
    """Returns the entries that git prints, which end in NUL, or None if it gives no answer."""
    import subprocess

    # A repository's configuration may name programs for git to start.
    calm = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
    try:
        done = subprocess.run(
            ["git", *calm, *arguments],
            cwd=folder,
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
            input=os.fsencode(given),
            capture_output=True,
            timeout=MAX_GIT_SECONDS,
        )
    except (OSError, ValueError):
        return None
    except subprocess.TimeoutExpired as error:
        raise LimitError(f"git takes more than the limit of {MAX_GIT_SECONDS} s to answer") from error
    found_nothing = done.returncode == 1 and not done.stderr
    if done.returncode and not found_nothing:
        return None
    return [entry for entry in os.fsdecode(done.stdout).split("\0") if entry]


def ignored(top: str, paths: Sequence[str]) -> set[str]:
    """Returns those of the paths that git's ignore files cover, whether or not they are tracked."""
    given = "\0".join(paths)
    return set(ask_git(top, "check-ignore", "--no-index", "-z", "--stdin", given=given) or ())


def tracked(top: str, pathspecs: Sequence[str]) -> list[str] | None:
    """Returns the tracked files that the pathspecs cover, or None if git cannot tell."""
    names = ask_git(top, "ls-files", "-z", "--", *pathspecs)
    return None if names is None else [os.path.join(top, name) for name in names]
