"""Applies ignore rules, through git where it can be asked."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.rag.git import Git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
# These folders are left out when there is no git to say what belongs to the project.
_NOT_THE_PROJECT = ("node_modules", "__pycache__", ".hg", ".svn", ".tox", ".venv")

# Takes paths, with a slash after each folder, and gives back those that are not ignored.
Sieve = Callable[[list[str]], list[str]]


def read_rules(path: Path) -> str:
    with suppress(InputError, OSError):
        if path.is_file() and not path.is_symlink():
            return os.fsdecode(read_limited(path, MB)).removeprefix("\ufeff")
    return ""


def git_sieve(git: Git, top: str, *, spares_tracked: bool = True) -> Sieve:
    """Returns a sieve that asks git. As in git, a tracked file is kept whatever the ignore files say."""
    tracked = {top + path for path in git.tracked()} if spares_tracked else set()
    parents = tracked
    while parents := {path.rpartition("/")[0] for path in parents} - {""} - tracked:
        tracked |= parents

    def sieve(paths: list[str]) -> list[str]:
        others = {path: bare[len(top) :] for path in paths if (bare := path.rstrip("/")) not in tracked}
        ignored = git.ignored(list(others.values())) if others else set()
        return [path for path in paths if others.get(path) not in ignored]

    return sieve


class PlainSieve:
    """Applies ignore files where there is no git to ask."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._rules: dict[str, list[tuple[str, GitIgnoreSpec]]] = {}

    def __call__(self, paths: list[str]) -> list[str]:
        return [path for path in paths if not self._ignores(path)]

    def _ignores(self, path: str) -> bool:
        folder, name = _split(path)
        for base, spec in self._rules_in(folder):
            if (verdict := spec.check_file(path[len(base) :]).include) is not None:
                return verdict
        return name in _NOT_THE_PROJECT

    def _rules_in(self, folder: str) -> "list[tuple[str, GitIgnoreSpec]]":
        """Returns the ignore rules that apply in a folder, nearest first."""
        if folder not in self._rules:
            rules = self._rules_in(_split(folder)[0]) if folder else []
            if os.path.lexists(path := f"{self._root}/{folder}{IGNORE_FILE}"):
                rules = [(folder, compile_rules(read_rules(Path(path)))), *rules]
            self._rules[folder] = rules
        return self._rules[folder]


def _split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rstrip("/").rpartition("/")
    return folder + slash, name


def compile_rules(rules: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in rules.splitlines():
        with suppress(ValueError, re.error):  # git passes over a line that it cannot read
            # To pathspec, `a/**` also matches the folder `a/`, and then no `!` rule could re-include a file
            # in it.
            patterns += GitIgnoreSpec.from_lines([re.sub(r"/\*\*$", "/**/*", line)]).patterns
    return GitIgnoreSpec(patterns)
