"""Judges LLMC's index by its status file and by git, where its database is not to be found."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import InputError, describe
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode, plural
from llmtui.rag.git import OVERLOOKED, Git, GitError
from llmtui.rag.languages import language_of
from llmtui.rag.others.tool import Record
from llmtui.rag.route import (
    LLMC,
    Conclusion,
    Route,
    because,
    commit_finding,
    count_changes,
    decide,
    is_head,
    state_finding,
)
from llmtui.rag.status import IndexStatus, check_file_mtime_guard
from llmtui.rag.survey import Survey

LLMC_STATUS_FILES = (".llmc/rag_index_status.json", ".llmc/rag/index_status.json")
MAX_STATUS_BYTES = MB


def llmc_status_file(root: Path) -> Path | None:
    """Returns the newer of LLMC's two status files, or None if the repository has neither."""
    written = {}
    for name in LLMC_STATUS_FILES:
        with suppress(OSError):
            written[root / name] = (root / name).lstat().st_mtime_ns
    return max(written, key=written.__getitem__, default=None)


def read_llmc_status(root: Path) -> IndexStatus:
    """Returns the status that LLMC wrote, or raises an InputError that says why it cannot be used."""
    path = llmc_status_file(root)
    if path is None:
        raise InputError("There is no LLMC status file")
    try:
        # A pipe would never end, and a link could lead to any file of the user's.
        if not path.is_file() or not Path(os.path.realpath(path)).is_relative_to(root):
            raise ValueError("it is not a file inside the repository")
        return IndexStatus.from_dict(json.loads(decode(read_limited(path, MAX_STATUS_BYTES), path).text))
    except (InputError, OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path.relative_to(root)} cannot be used: {describe(error)}") from error


def marked_state(root: Path, record: Record) -> Record:
    """Returns the record with the state that the status file gives. Its commit adds nothing to hashes."""
    try:
        status = read_llmc_status(root)
    except InputError:
        return record
    return record._replace(state=status.index_state, problem=status.last_error)


def judge_by_status(survey: Survey, files: list[str], is_indexed: Callable[[str], object]) -> Route:
    """`files` are those that LLMC would index now, and `is_indexed` says so of a path that may be gone."""
    status = read_llmc_status(survey.root)

    def is_source(path: str) -> object:
        return language_of(path) or is_indexed(path)

    def is_newer(path: str) -> bool:
        return not check_file_mtime_guard(survey.root / path, status.last_indexed_at)[0]

    try:
        changes, git_problem = _uncommitted(survey, is_source) if survey.head else {}, ""
    except GitError as error:
        changes, git_problem = {}, str(error)
    # If git was told to overlook a file, only its mtime can show that it changed.
    changes = {
        path: "changed" if change == OVERLOOKED else change
        for path, change in changes.items()
        if change != OVERLOOKED or is_newer(path)
    }
    if survey.git and status.last_indexed_commit and not is_head(status.last_indexed_commit, survey.head):
        changes = survey.git.committed_since(status.last_indexed_commit, is_source) | changes
    rewritten = {} if changes else dict.fromkeys(_written_after_status(survey.root, files), "changed")

    def findings() -> Iterator[Conclusion]:
        yield "FRESH", f"The status file is readable, with schema {status.schema_version}."
        yield state_finding(status)
        if not status.last_indexed_commit:
            yield "UNKNOWN", "No commit is recorded, so there is nothing to compare with."
        if not survey.head:
            yield "UNKNOWN", f"There is no HEAD to compare with{because(survey.git_problem)}."
        yield commit_finding(status, survey)
        if git_problem:
            yield "UNKNOWN", f"The working tree could not be checked{because(git_problem)}."
        if later := {
            path: change for path, change in changes.items() if change == "removed" or is_newer(path)
        }:
            yield "STALE", f"{count_changes(later)} since the index was built."
        if changes:
            yield (
                "UNKNOWN",
                f"{count_changes(changes)} without a commit, which the index may or may not hold.",
            )
        if rewritten:
            written = plural(len(rewritten), "file")
            yield "UNKNOWN", f"{written} changed after the status file, and the index may hold older text."
        yield (
            "FRESH",
            "The commit is HEAD and the tree is clean. Only these were checked, not the index itself.",
        )

    return decide(LLMC, status, survey, changes or rewritten, findings())


def _uncommitted(survey: Survey, is_source: Callable[[str], object]) -> dict[str, str]:
    """Returns what git reports as differing from HEAD, in nested repositories too."""
    everywhere = survey.listing.nested
    changes = survey.git.uncommitted(everywhere, is_source) if survey.git else {}
    for folder in everywhere:
        nested = [other.removeprefix(folder) for other in everywhere]
        inner = Git(survey.root / folder, survey.root / folder).uncommitted(nested, is_source)
        changes |= {folder + path: change for path, change in inner.items()}
    return changes


def _written_after_status(root: Path, files: list[str]) -> Iterator[str]:
    """A clean tree proves nothing after `git stash`, which puts back text that the index may lack."""
    status_written = os.stat(llmc_status_file(root) or root).st_mtime_ns
    for path in files:
        with suppress(OSError):
            found = os.stat(f"{root}/{path}")
            if max(found.st_mtime_ns, found.st_ctime_ns) > status_written:
                yield path
