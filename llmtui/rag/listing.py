"""Lists a repository's source files, and tells cheaply whether an earlier list still holds."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.rag.envelope import RagError
from llmtui.rag.git import Git
from llmtui.rag.languages import language_of
from llmtui.rag.stamps import still_hold, take_stamps

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_PATHS = 500_000
IGNORE_FILE = ".gitignore"
# These folders are left out when there is no git to say what belongs to the project.
_NOT_THE_PROJECT = ("node_modules", "__pycache__", ".hg", ".svn", ".tox", ".venv")

# Takes paths, with a slash after each folder, and gives back those that are not ignored.
Sieve = Callable[[list[str]], list[str]]


class Listing(NamedTuple):
    files: list[str]
    """The source files, sorted. Links and unreadable folders are here too, to be counted as skipped."""
    nested: list[str]
    """Submodules and other repositories inside this one."""
    uses_git: bool
    witnesses: list[str]
    """The folders and ignore-rule files to watch: `files` can change only if one of these does."""
    stamps: list[int]

    def holds(self, root: Path) -> bool:
        return still_hold(self.stamps, take_stamps(root, self.witnesses))


def list_sources(root: Path, git: Git | None) -> Listing:
    began = time.time_ns()
    walk = _Walk(root)
    walk.descend("", git)
    stamps = take_stamps(root, walk.witnesses, read_at=began)
    return Listing(sorted(walk.files), walk.nested, git is not None, walk.witnesses, stamps)


class _Walk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[str] = []
        self.nested: list[str] = []
        self.witnesses: list[str] = []

    def descend(self, top: str, git: Git | None) -> None:
        """Walk a level at a time, so that git is asked once for each level."""
        sieve = _git_sieve(git, top) if git else _PlainSieve(self.root)
        self.witnesses += git.rule_files() if git else ()
        level = [top]
        while level:
            kept = sieve([path for folder in level for path in self._children(folder, top, git)])
            level = [path for path in kept if path[-1] == "/"]
            self.files += (path for path in kept if path[-1] != "/")
            if len(self.files) + len(self.witnesses) + len(level) > MAX_PATHS:
                raise RagError(
                    "REPO_TOO_LARGE",
                    f"{self.root} has more than {MAX_PATHS:,} source files and folders. "
                    f"Choose a folder inside it, or list what to leave out in {IGNORE_FILE}.",
                )

    def _children(self, folder: str, top: str, git: Git | None) -> list[str]:
        try:
            with os.scandir(f"{self.root}/{folder}") as found:
                entries = {entry.name: entry for entry in found}
        except OSError as error:
            if not folder:
                raise
            self.witnesses.append(folder)
            self.files += [folder] if isinstance(error, PermissionError) else []
            return []
        self.witnesses.append(folder or ".")
        if entries.pop(".git", None) and folder != top and self._enter_repository(folder):
            return []
        if "pyvenv.cfg" in entries and folder and not git:
            return []
        if IGNORE_FILE in entries:
            self.witnesses.append(folder + IGNORE_FILE)
        return [
            f"{folder}{name}/" if is_folder else folder + name
            for name, entry in entries.items()
            if (is_folder := entry.is_dir(follow_symlinks=False))
            or language_of(name)
            or (entry.is_symlink() and os.path.isdir(entry))
        ]

    def _enter_repository(self, folder: str) -> bool:
        """Walk a nested repository by its own rules. False if git cannot read it."""
        path = self.root / folder
        if _is_linked_worktree(path):
            return True  # another checkout of the same code, which has an index of its own
        git = Git(path, path)
        try:
            git.head()
        except InputError:
            return False
        self.nested.append(folder)
        self.descend(folder, git)
        return True


def _is_linked_worktree(path: Path) -> bool:
    pointer = _read_rules(path / ".git").removeprefix("gitdir:").strip()
    return bool(pointer) and os.path.exists(path / pointer / "commondir")


def _read_rules(path: Path) -> str:
    with suppress(InputError, OSError):
        if path.is_file() and not path.is_symlink():
            return os.fsdecode(read_limited(path, MB)).removeprefix("\ufeff")
    return ""


def _git_sieve(git: Git, top: str) -> Sieve:
    """Returns a sieve that asks git. As in git, a tracked file is kept whatever the ignore files say."""
    tracked = {top + path for path in git.tracked()}
    parents = tracked
    while parents := {path.rpartition("/")[0] for path in parents} - {""} - tracked:
        tracked |= parents

    def sieve(paths: list[str]) -> list[str]:
        others = {path: bare[len(top) :] for path in paths if (bare := path.rstrip("/")) not in tracked}
        ignored = git.ignored(list(others.values())) if others else set()
        return [path for path in paths if others.get(path) not in ignored]

    return sieve


class _PlainSieve:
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
                rules = [(folder, _compile(_read_rules(Path(path)))), *rules]
            self._rules[folder] = rules
        return self._rules[folder]


def _split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rstrip("/").rpartition("/")
    return folder + slash, name


def _compile(rules: str) -> "GitIgnoreSpec":
    import re

    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in rules.splitlines():
        with suppress(ValueError, re.error):  # git passes over a line that it cannot read
            # To pathspec, `a/**` also matches the folder `a/`, and then no `!` rule could re-include a file
            # in it.
            patterns += GitIgnoreSpec.from_lines([re.sub(r"/\*\*$", "/**/*", line)]).patterns
    return GitIgnoreSpec(patterns)
