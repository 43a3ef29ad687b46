"""Finds a project's logs where each agent keeps them. Only the start of a log is read."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from llmtui.cases.importing.log_files import (
    SUFFIXES,
    first_folder,
    gemini_folder,
    gemini_hash,
    gemini_hash_in,
)

# Claude Code cuts a longer folder name, and adds a hash.
_LONGEST_CLAUDE_NAME = 200
_NO_PROJECT = re.compile(
    r"/?|/(etc|usr|var|opt|bin|sbin|lib|dev|proc|sys|boot|tmp|private|System|Library)(/tmp)?"
    r"|(/root|(/var|/mnt/\w)?/(home|Users)(/[^/]+)?)(/\.[^/]+)?"
)


def log_folders() -> dict[str, Path]:
    """Returns the folder under which each agent keeps its logs."""

    def home(variable: str, usual: str = "") -> Path:
        return Path(os.environ.get(variable) or Path.home() / usual)

    return {
        "Claude Code": home("CLAUDE_CONFIG_DIR", ".claude") / "projects",
        "Codex": home("CODEX_HOME", ".codex"),
        "Gemini CLI": home("GEMINI_CLI_HOME") / ".gemini" / "tmp",
        "Copilot CLI": home("COPILOT_HOME", ".copilot") / "session-state",
    }


def project_logs(folder: Path) -> list[Path]:
    """Returns the logs of the sessions that started in `folder` or in a part of it."""
    spellings = spellings_of(folder)
    claude, codex, gemini, copilot = log_folders().values()

    @cache
    def is_ours(start: str) -> bool:
        return any(is_part_of(start, project) for project in spellings)

    # Different folders can share one of Claude Code's names, so each log is asked too.
    names = tuple(_claude_name(project) for project in spellings)
    candidates = [
        *(log for entry in _entries(claude) if entry.name.startswith(names) for log in _logs_under(entry)),
        *_logs_under(codex / "sessions"),
        *_logs_under(codex / "archived_sessions"),
        *(entry if entry.suffix == ".jsonl" else entry / "events.jsonl" for entry in _entries(copilot)),
    ]
    logs = [log for log in candidates if log.suffix != ".json" and is_ours(first_folder(log))]
    hashes = set(map(gemini_hash, spellings))
    for entry in _entries(gemini):
        chats, named = _logs_under(entry / "chats"), gemini_folder(entry / "chats" / "log")
        if entry.name in hashes or is_ours(named):
            logs += chats
        elif not named:
            logs += (log for log in chats if gemini_hash_in(log) in hashes)
    return logs


def spellings_of(folder: Path) -> list[str]:
    """Returns the absolute paths by which an agent may know a folder: with its links, and without."""
    real, typed = os.path.realpath(folder), os.environ.get("PWD", "")
    through_links = [typed] if os.path.isabs(typed) and os.path.realpath(typed) == real else []
    return list(dict.fromkeys([real, os.path.abspath(folder), *through_links]))


def is_part_of(folder: str, project: str) -> bool:
    """True for the project and its subfolders, but not for a repository of its own inside it."""
    if not folder.startswith(f"{project}/") or is_no_project(project):
        return folder == project
    between = (up for up in (Path(folder), *Path(folder).parents) if len(str(up)) > len(project))
    return not any(os.path.isdir(up / ".git") for up in between)


def is_no_project(folder: str) -> bool:
    """True for a home or a system folder. Taken for a project, it would make ~/.ssh a project file."""
    return folder == os.environ.get("HOME") or bool(_NO_PROJECT.fullmatch(folder))


def _claude_name(folder: str) -> str:
    # JavaScript counts a character outside the basic plane twice.
    name = re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)
    return name[:_LONGEST_CLAUDE_NAME]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _logs_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        paths = (Path(parent, name) for name in sorted(names) if name.endswith(SUFFIXES))
        yield from filter(os.path.isfile, paths)
