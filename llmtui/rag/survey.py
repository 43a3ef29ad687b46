"""Compares the files on disk with llmtui's own index, reading only those that may have changed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from llmtui.core.errors import InputError, describe
from llmtui.rag.entries import Entry, read_content
from llmtui.rag.envelope import RagError
from llmtui.rag.git import Git, GitError
from llmtui.rag.index_file import Index, IndexFile
from llmtui.rag.listing import Listing, Walk
from llmtui.rag.stamps import UNSETTLED, still_hold, take_stamps


@dataclass
class Survey:
    """A snapshot of the source files on disk, together with the index at that moment."""

    root: Path
    git: Git | None
    head: str | None
    git_problem: str
    listing: Listing
    stamps: list[int]
    index: Index | None
    index_problem: str
    """Why there is no index."""
    known: dict[str, Entry] = field(repr=False)
    """The latest entry read for each path, handed on from one survey to the next."""

    def entry(self, path: str, stamp: int) -> Entry:
        """Returns a file's entry, which may be unparsed. The file is read only if its stamp has changed."""
        known = self.known.get(path)
        if known and known.stamp == stamp != UNSETTLED and known.skipped != "unreadable":
            return known
        content = read_content(self.root, path)
        indexed = self.index and self.index.entries.get(path)
        same = next((old for old in (indexed, known) if old and old.digest == content.digest), None)
        entry = self.known[path] = replace(same, stamp=stamp) if same else Entry.of(path, stamp, content)
        return entry

    @cached_property
    def files(self) -> dict[str, int]:
        return dict(zip(self.listing.files, self.stamps, strict=True))

    @cached_property
    def changes(self) -> dict[str, str]:
        """Each file that differs from the index, as added, changed or removed."""
        if self.index is None:
            return {}
        indexed = self.index.entries
        changes = dict.fromkeys(indexed.keys() - self.files.keys(), "removed")
        for path, stamp in self.files.items():
            if path not in indexed:
                changes[path] = "added"
            elif self.entry(path, stamp).digest != indexed[path].digest:
                changes[path] = "changed"
        return changes


def not_found(root: Path) -> RagError:
    return RagError("REPO_NOT_FOUND", f"{root} is not a folder.")


class Surveyor:
    """Takes surveys of one repository, reusing the last one's work. For one thread at a time."""

    def __init__(self, root: Path, index_file: IndexFile) -> None:
        self._root = root
        self._index_file = index_file
        self._index_identity: object = "not loaded"
        self._index: Index | None = None
        self._index_problem = ""
        self._known: dict[str, Entry] = {}
        self._last: Survey | None = None

    def survey(self) -> Survey:
        """Returns a survey of the disk. If nothing has changed, it is the same object as last time."""
        try:
            return self._survey()
        except (FileNotFoundError, NotADirectoryError) as error:
            raise not_found(self._root) from error
        except OSError as error:
            raise RagError("REPO_UNREADABLE", f"Cannot list the files: {describe(error)}") from error

    def forget(self, paths: list[str]) -> None:
        """Make the next survey read these files again, whatever their stamps say."""
        self._last = None
        for path in paths:
            self._known.pop(path, None)

    def _survey(self) -> Survey:
        root, last = self._root, self._last
        reloaded = self._load_index()
        try:
            git = Git.around(root)
            head, git_problem = git.head() if git else None, ""
        except GitError as error:
            git, head, git_problem = None, None, str(error)
        listing = last.listing if last else self._index.listing if self._index else None
        if listing is None or listing.uses_git != (git is not None) or not listing.holds(root):
            listing = Walk(root).listing(git)
        stamps = take_stamps(root, listing.files)
        same_files = last and listing is last.listing and still_hold(last.stamps, stamps)
        if last and same_files and not reloaded and (head, git_problem) == (last.head, last.git_problem):
            return last
        self._last = Survey(
            root, git, head, git_problem, listing, stamps, self._index, self._index_problem, self._known
        )
        return self._last

    def _load_index(self) -> bool:
        identity = self._index_file.identity()
        if identity == self._index_identity:
            return False
        self._index_identity = identity
        try:
            self._index, self._index_problem = self._index_file.load(), ""
            self._known = dict(self._index.entries)
        except InputError as error:
            self._index, self._index_problem = None, str(error)
        return True
