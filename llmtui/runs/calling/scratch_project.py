"""Builds a fixture as a git repository, and gives each call a fresh copy of it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from llmtui.core.errors import InputError, describe
from llmtui.core.text import one_line
from llmtui.runs.planning.fixtures import Fixture

# A hook script often loads its neighbours through $CLAUDE_PROJECT_DIR.
_HOOKS = PurePosixPath(".claude/hooks")
# No configuration of the user's or the system's is read, so git starts no hook, filter or signing program.
_PLAIN_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "llmtui",
    "GIT_AUTHOR_EMAIL": "llmtui@localhost",
    "GIT_COMMITTER_NAME": "llmtui",
    "GIT_COMMITTER_EMAIL": "llmtui@localhost",
}
_GIT_STEPS = (
    # A copy has other inodes and change times, which `git diff-index` would take for edits.
    ("config", "core.checkStat", "minimal"),
    ("add", "--all", "--force"),
    ("commit", "--quiet", "--allow-empty", "--message=Fixture"),
)


class ScratchProject:
    def __init__(self, name: str, fixture: Fixture, scratch: Path, project: Path) -> None:
        self._scratch = scratch
        self._model = self.new_place()
        self._as_copied: dict[Path, object] = {}
        try:
            self._build(fixture, project)
        except subprocess.CalledProcessError as error:
            raise InputError(f"The fixture {name} cannot be made: {one_line(error.stderr)}") from error
        except (OSError, UnicodeError) as error:
            raise InputError(f"The fixture {name} cannot be made: {describe(error)}") from error

    def new_place(self) -> Path:
        """Returns a path for a copy. It has a parent of its own, so that `..` shows no other copy."""
        return Path(tempfile.mkdtemp(dir=self._scratch), "project")

    def renew(self, place: Path) -> None:
        """Puts a copy there, unless the last one is as it was."""
        with suppress(KeyError, OSError):
            if self._as_copied[place] == _state_of(place):
                return
        # TemporaryDirectory also removes what a hook has made read-only.
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as bin_:
            if os.path.lexists(place):
                place.rename(Path(bin_, "old"))
        shutil.copytree(self._model, place, symlinks=True)
        self._as_copied[place] = _state_of(place)

    def _build(self, fixture: Fixture, project: Path) -> None:
        self._model.mkdir()
        self._git("init", "--quiet", "--template=", f"--initial-branch={fixture.branch}")
        self._write(fixture.files)
        for name in fixture.files:  # git then tells a changed file by its time, even if its size is the same
            os.utime(self._model / name, (time.time() - 60,) * 2)
        for step in _GIT_STEPS:
            self._git(*step)
        self._write(fixture.changed)
        # The link is made last, so that no file of the fixture is written through it.
        if (project / _HOOKS).is_dir() and not (link := self._model / _HOOKS).exists():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(project / _HOOKS)
            self._write({PurePosixPath(".git/info/exclude"): f"/{_HOOKS}\n"})

    def _write(self, files: Mapping[PurePosixPath, str]) -> None:
        for name, text in files.items():
            (path := self._model / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def _git(self, *arguments: str) -> None:
        subprocess.run(
            # Upkeep in the background would change the repository while it is copied.
            ["git", "-c", "maintenance.auto=false", *arguments],
            cwd=self._model,
            env={"PATH": os.environ.get("PATH", os.defpath), **_PLAIN_GIT},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=True,
        )


def _state_of(folder: str | Path) -> object:
    """Returns a value that changes with any file below a folder, and is far quicker to get than a copy."""
    state = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            found = entry.stat(follow_symlinks=False)
            inside = _state_of(entry.path) if entry.is_dir(follow_symlinks=False) else None
            state[entry.name] = (found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, inside)
    return state
