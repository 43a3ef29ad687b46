"""Lists a repository's source files, and tells cheaply whether an earlier list still holds."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import InputError
from llmtui.rag.envelope import RagError
from llmtui.rag.git import Git
from llmtui.rag.ignoring import IGNORE_FILE, PlainSieve, Sieve, git_sieve, read_rules
from llmtui.rag.languages import language_of
from llmtui.rag.stamps import still_hold, take_stamps

MAX_PATHS = 500_000


class Listing(NamedTuple):
    files: list[str]
    """The source files, sorted. Links and unreadable folders are here too, to be counted as skipped."""
    scripts: list[str]
    """Notebooks and files with no suffix, which may hold code but are not indexed."""
    nested: list[str]
    """Submodules and other repositories inside this one."""
    uses_git: bool
    witnesses: list[str]
    """The folders and ignore-rule files to watch: `files` can change only if one of these does."""
    stamps: list[int]

    def holds(self, root: Path) -> bool:
        return still_hold(self.stamps, take_stamps(root, self.witnesses))


class Walk:
    """One pass over a repository, by llmtui's own rules."""

    skips_environments = True

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[str] = []
        self.scripts: list[str] = []
        self._seen_scripts: set[str] = set()  # ignored ones too
        self.nested: list[str] = []
        self.witnesses: list[str] = []

    def listing(self, git: Git | None) -> Listing:
        began = time.time_ns()
        self._descend("", git)
        stamps = take_stamps(self.root, self.witnesses, read_at=began)
        sources, scripts = sorted(self.files), sorted(self.scripts)
        return Listing(sources, scripts, self.nested, git is not None, self.witnesses, stamps)

    def _descend(self, top: str, git: Git | None) -> None:
        """Walk a level at a time, so that git is asked once for each level."""
        sieve = self._sieve(top, git)
        self.witnesses += git.rule_files() if git else ()
        level = [top]
        while level:
            kept = sieve([path for folder in level for path in self._children(folder, top, git)])
            level = [path for path in kept if path[-1] == "/"]
            self.files += (path for path in kept if path[-1] != "/" and path not in self._seen_scripts)
            self.scripts += (path for path in kept if path in self._seen_scripts)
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
        if "pyvenv.cfg" in entries and folder and not git and self.skips_environments:
            return []
        if IGNORE_FILE in entries:
            self.witnesses.append(folder + IGNORE_FILE)
        return [
            f"{folder}{name}/" if is_folder else folder + name
            for name, entry in entries.items()
            if (is_folder := entry.is_dir(follow_symlinks=False)) or self._wants(folder + name, entry)
        ]

    def _wants(self, path: str, entry: os.DirEntry[str]) -> bool:
        if language_of(path) or (entry.is_symlink() and os.path.isdir(entry)):
            return True
        if is_script := "." not in entry.name or path.endswith(".ipynb"):
            self._seen_scripts.add(path)
        return is_script

    def _sieve(self, top: str, git: Git | None) -> Sieve:
        return git_sieve(git, top) if git else PlainSieve(self.root)

    def _enter_repository(self, folder: str) -> bool:
        """Walk a nested repository by its own rules. False if git cannot read it."""
        path = self.root / folder
        # Whether this is a repository can change with no change to the folder, as by `git worktree prune`.
        pointer = read_rules(path / ".git").removeprefix("gitdir:").partition("\0")[0].strip()
        own = os.path.join(folder, pointer or ".git")
        self.witnesses += (
            f"{folder}.git" if pointer else f"{own}/objects/info",
            f"{own}/HEAD",
            f"{own}/commondir",
        )
        if pointer and os.path.exists(self.root / own / "commondir"):
            return True  # another checkout of the same code, which has an index of its own
        git = Git(path, path)
        try:
            git.head()
        except InputError:
            return False
        self.nested.append(folder)
        self._descend(folder, git)
        return True
