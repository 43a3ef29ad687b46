"""Judges the freshness of an index built by LLMC, another code indexer.

The verdict comes from LLMC's status file and from git. Both are only read.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import InputError, describe
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode
from llmtui.rag.git import OVERLOOKED, GitError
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


def judge_llmc(survey: Survey) -> Route:
    try:
        status = read_llmc_status(survey.root)
    except InputError as error:
        return decide(LLMC, None, survey, {}, iter([("UNKNOWN", f"{str(error).rstrip('.')}.")]))

    def is_newer(path: str) -> bool:
        return not check_file_mtime_guard(survey.root / path, status.last_indexed_at)[0]

    try:
        changes, git_problem = survey.uncommitted if survey.head else {}, ""
    except GitError as error:
        changes, git_problem = {}, str(error)
    # If git was told to overlook a file, only its mtime can show that it changed.
    changes = {
        path: "changed" if change == OVERLOOKED else change
        for path, change in changes.items()
        if change != OVERLOOKED or is_newer(path)
    }
    if survey.git and status.last_indexed_commit and not is_head(status.last_indexed_commit, survey.head):
        changes = survey.git.committed_since(status.last_indexed_commit) | changes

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
        yield (
            "FRESH",
            "The commit is HEAD and the tree is clean. Only these were checked, not the index itself.",
        )

    return decide(LLMC, status, survey, changes, findings())
