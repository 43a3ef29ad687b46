"""Which project a folder belongs to, and which runs belong to each project."""

import hashlib
import os
import re
import stat
import subprocess
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from llmtui.core.files import write_atomic

PROJECT_FILE = "llmtui.toml"
_MARKS = (PROJECT_FILE, ".git")
_LINE = r"(?m)^(\S+) ([0-9a-f]{16})$"


def _upwards(folder: Path) -> list[Path]:
    """Returns a real folder and its parents, short of those that hold many projects: home, /tmp and /."""
    found, home = [folder], Path(os.path.realpath(os.path.expanduser("~")))
    for parent in folder.parents:
        with suppress(OSError):
            if home.is_relative_to(parent) or parent.stat().st_mode & stat.S_ISVTX:
                break
        found.append(parent)
    return found


def _is_marked(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _MARKS)


def project_of(folder: str | Path) -> Path:
    """Returns the nearest folder upwards with an `llmtui.toml` or a `.git`, or else the folder itself."""
    real = Path(os.path.realpath(folder))
    return next(filter(_is_marked, _upwards(real)), real)


def commit_of(folder: Path) -> str | None:
    """Returns the start of the id of the commit that is checked out, or None outside a repository."""
    with suppress(OSError, subprocess.SubprocessError):
        asked = ["git", "rev-parse", "--short", "--verify", "HEAD"]
        return subprocess.run(asked, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()
    return None


def key_of(project: Path) -> str:
    """Returns a name for a project that stays the same whatever is masked in its path."""
    return hashlib.blake2b(os.fsencode(project), digest_size=8).hexdigest()


def keys_for(folder: Path, in_use: Collection[str]) -> set[str]:
    """Returns the keys of the runs that are seen from a folder."""
    folders = _upwards(Path(os.path.realpath(folder)))
    keys = list(map(key_of, folders))
    for depth, each in enumerate(folders):
        if _is_marked(each):
            # The folders on the way may have runs from before the project was marked.
            return set(keys[: depth + 1])
    return set([key for key in keys if key in in_use][:1])


class ProjectIndex:
    """A file with the project's key for each run, so that no run of another project has to be opened.

    It repeats what the runs' set-ups say, and is brought in line with them whenever it differs.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, name: str, key: str) -> None:
        with (
            suppress(OSError),
            open(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as file,
        ):
            file.write(f"{name} {key}\n")

    def keys_of(self, names: Sequence[str], look_up: Callable[[str], str | None]) -> dict[str, str]:
        """Returns the key of each run whose project can be told, in the order of `names`."""
        known = {}
        with suppress(OSError):
            known = dict(re.findall(_LINE, self._path.read_text(errors="replace")))
        keys = {name: key for name in names if (key := known.get(name) or look_up(name))}
        if keys != known:
            with suppress(OSError):
                write_atomic(
                    self._path,
                    "".join(f"{name} {key}\n" for name, key in keys.items()).encode(),
                    private=True,
                )
        return keys
