"""Lists the files that another tool would index."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from llmtui.rag.git import Git
from llmtui.rag.ignoring import PlainSieve, Sieve, compile_rules, git_sieve
from llmtui.rag.listing import Walk


class Scope(NamedTuple):
    """Another tool's rules for what it indexes. They take the place of llmtui's own."""

    wanted: str
    """A regular expression that is found in the path of each file to list."""
    left_out: str = "(?!)"
    """One that is found in each path to leave out. A folder's path ends with a slash."""
    rules: tuple[str, ...] = ()
    """What else to leave out, written as in an ignore file."""
    only: tuple[str, ...] = ()
    """If given, a file must also fit one of these rules."""
    ignore_files: bool = True
    """Whether what git ignores is left out."""
    ignores_tracked: bool = False
    """Whether that holds for tracked files too."""
    enters_worktrees: bool = False
    follows_links: bool = True

    def fits(self, path: str) -> bool:
        """True if the two expressions keep the path, which need not exist."""
        return bool(re.search(self.wanted, path)) and not re.search(self.left_out, path)


class ScopedWalk(Walk):
    skips_environments = False

    def __init__(self, root: Path, scope: Scope) -> None:
        super().__init__(root)
        self._scope = scope
        self._wanted, self._left_out = re.compile(scope.wanted), re.compile(scope.left_out)
        self._rules, self._only = (compile_rules("\n".join(rules)) for rules in (scope.rules, scope.only))

    def _wants(self, path: str, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink() and not self._scope.follows_links:
            return False
        return bool(self._wanted.search(path)) and (not self._scope.only or self._only.match_file(path))

    def _sieve(self, top: str, git: Git | None) -> Sieve:
        scope = self._scope
        usual: Sieve = PlainSieve(self.root) if scope.ignore_files else list
        if git:
            usual = git_sieve(git, top, spares_tracked=not scope.ignores_tracked)
        return lambda paths: usual(
            [path for path in paths if not (self._left_out.search(path) or self._rules.match_file(path))]
        )

    def _enter_repository(self, folder: str) -> bool:
        is_plain = self._scope.enters_worktrees or not self._scope.ignore_files
        return not is_plain and super()._enter_repository(folder)
