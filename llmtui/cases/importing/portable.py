"""Rewrites a recorded call so that it means the same in any checkout of its project."""

import os
import posixpath
import re
import subprocess
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from llmtui.cases.importing.command_paths import is_within, relative_command, run_in
from llmtui.cases.importing.formats.records import Record
from llmtui.cases.importing.project_logs import is_no_project, is_part_of, spellings_of
from llmtui.cases.tools import PATH_KEYS, SHELLS

# The model chooses these values anew for each call, and they do not change what runs or what is read.
_INCIDENTAL_KEYS = {
    **dict.fromkeys(("Bash", "PowerShell"), ("description", "timeout")),
    "Monitor": ("description", "timeout_ms"),
    "Read": ("offset", "limit"),
    "Grep": ("head_limit", "offset", "context", "-n", "-A", "-B", "-C"),
}
_WORKTREE = r".*/\.claude/worktrees/[^/]+"


class Checkout:
    """The project into which calls are imported."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spellings = [spelling for spelling in spellings_of(folder) if not is_no_project(spelling)]
        self.folders = lru_cache(maxsize=4_096)(self._folders)
        self._command = lru_cache(maxsize=4_096)(self._portable_command)

    def portable(self, tool: str, given: Record, start: str, cwd: str) -> tuple[Record, str]:
        """Returns the call's input, and its `cwd` as a case. `start` is where its session started."""
        if incidental := _INCIDENTAL_KEYS.get(tool):
            given = {key: value for key, value in given.items() if key not in incidental}
        project, cwd = self.folders(start, cwd)
        if tool in SHELLS and isinstance(command := given.get("command"), str):
            given["command"], folder = self._command(command, project, cwd)
            return given, folder
        if not (key := PATH_KEYS.get(tool)):
            return given, ""
        path = given.get(key, "")
        if tool == "Glob" and not path and str(given.get("pattern")).startswith("/"):
            key, path = "pattern", given["pattern"]
        if not isinstance(path, str):
            return given, ""
        if cwd != project and not path.startswith(("/", "~")):
            path = posixpath.join(cwd, path) if path else cwd
        if path := _relative(path, project):
            given = given | {key: path}
        return given, ""

    def _folders(self, start: str, cwd: str) -> tuple[str, str]:
        """Returns the call's project and its folder, tidied. A log that names none is taken as ours."""
        if not start.startswith("/"):
            start, cwd = "".join(self._spellings[:1]) or "/", "" if "\\" in cwd else cwd
        start = posixpath.normpath(start)
        cwd = posixpath.normpath(posixpath.join(start, cwd))
        if worktree := re.match(_WORKTREE, cwd):
            return worktree[0], cwd
        start = cwd if is_within(start, cwd) and not is_no_project(cwd) else start
        inner = cwd if is_no_project(start) else start
        return next((own for own in self._spellings if is_part_of(inner, own)), start), cwd

    def _portable_command(self, command: str, project: str, cwd: str) -> tuple[str, str]:
        if not is_no_project(project):
            command, cwd = relative_command(command, cwd, project)
        if cwd == project:
            return command, ""
        folder = _relative(cwd, project)
        # A run refuses a case whose folder is missing, so only one that every checkout has is named.
        return (command, folder) if self._is_lasting(folder) else (run_in(folder, command), "")

    def _is_lasting(self, folder: str) -> bool:
        is_tracked = self._tracked_folders is None or folder in self._tracked_folders
        is_plain = folder == folder.strip() and not folder.startswith(("/", "~")) and not is_formula(folder)
        return is_tracked and is_plain and os.path.isdir(self._folder / folder)

    @cached_property
    def _tracked_folders(self) -> frozenset[str] | None:
        """None if git does not know the project."""
        command = ["git", "ls-tree", "-r", "-d", "-z", "--name-only", "HEAD"]
        with suppress(OSError, subprocess.CalledProcessError):
            listed = subprocess.run(command, cwd=self._folder, capture_output=True, check=True).stdout
            return frozenset(os.fsdecode(listed).split("\0"))
        return None


def is_formula(text: str) -> bool:
    """True for a text that a spreadsheet would compute if it stood alone in a cell."""
    return text.lstrip().startswith(("=", "+", "-", "@"))


@lru_cache(maxsize=4_096)
def _relative(path: str, project: str) -> str:
    if not is_within(path, project) or is_no_project(project):
        return path
    inside = path[len(project) :].lstrip("/") or "."
    return f"./{inside}" if inside.startswith("~") else inside
