"""Decides whether an index may be trusted, and keeps each step of the decision."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from llmtui.core.clock import SECOND
from llmtui.core.errors import InputError
from llmtui.core.text import one_line, plural
from llmtui.rag.envelope import FreshnessState
from llmtui.rag.git import GitError
from llmtui.rag.history import storable
from llmtui.rag.languages import language_of
from llmtui.rag.status import IndexStatus, check_file_mtime_guard, read_llmc_status, seconds_at
from llmtui.rag.survey import Survey

OWN, LLMC = "llmtui", "llmc"
CHECKS = ("Status", "State", "Commit", "Files")
_SHORTEST_ABBREVIATION = 4  # git's own minimum


class Step(NamedTuple):
    check: str
    """One of CHECKS."""
    passed: bool | None
    """None if an earlier step had already decided."""
    detail: str


@dataclass(frozen=True)
class Route:
    """The verdict on one index."""

    index: str
    """Which index: llmtui or llmc."""
    freshness_state: FreshnessState
    reason: str
    status: IndexStatus | None
    head: str | None
    changes: Mapping[str, str]
    """Each changed source file, in order of path, as added, changed or removed."""
    steps: tuple[Step, ...]

    @property
    def use_rag(self) -> bool:
        return self.freshness_state == "FRESH"

    @property
    def changed_files(self) -> list[str]:
        return list(self.changes)

    @property
    def indexed_commit(self) -> str | None:
        return self.status.last_indexed_commit if self.status else None

    @property
    def indexed_at(self) -> int | None:
        """In the units of `core.clock`, whose `ago` gives the age of the index."""
        return int(seconds_at(self.status.last_indexed_at) * SECOND) if self.status else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "use_rag": self.use_rag,
            "freshness_state": self.freshness_state,
            "status": self.status and self.status.to_dict(),
            "index": self.index,
            "reason": storable(self.reason),
            "changed_files": [storable(path) for path in self.changes],
        }


# What one of CHECKS found. FRESH lets the next check go ahead.
_Finding = tuple[FreshnessState, str]


def judge_own(survey: Survey, *, building: bool) -> Route:
    status = survey.index.status if survey.index else None

    def findings() -> Iterator[_Finding]:
        if status is None:
            remedy = "one is being built" if building else "run `llmtui rag index`"
            yield "UNKNOWN", f"{survey.index_problem}: {remedy}."
            return
        yield "FRESH", "The index is whole, and was built by this version."
        commit = _commit_finding(status, survey) if status.last_indexed_commit else None
        # Until it is swapped in, a new build takes nothing away from an index that is still right.
        behind = survey.changes or (commit and commit[0] != "FRESH")
        yield _state_finding(replace(status, index_state="rebuilding") if building and behind else status)
        yield commit or ("FRESH", "No commit is recorded, so the files alone decide.")
        if survey.changes:
            yield "STALE", f"{_count(survey.changes)} since the index was built."
        yield "FRESH", f"The index matches the disk: {plural(len(survey.stamps), 'source file')} checked."

    route = _decide(OWN, status, survey, survey.changes, findings())
    if status and not route.use_rag:
        return replace(route, status=replace(status, index_state="rebuilding" if building else "stale"))
    return route


def judge_llmc(survey: Survey) -> Route:
    try:
        status = read_llmc_status(survey.root)
    except InputError as error:
        return _decide(LLMC, None, survey, {}, iter([("UNKNOWN", f"{str(error).rstrip('.')}.")]))
    try:
        changes, git_problem = survey.uncommitted if survey.head else {}, ""
    except GitError as error:
        changes, git_problem = {}, str(error)
    if survey.git and status.last_indexed_commit and not _is_head(status.last_indexed_commit, survey.head):
        committed = survey.git.committed_since(status.last_indexed_commit)
        changes = {path: change for path, change in committed.items() if language_of(path)} | changes

    def findings() -> Iterator[_Finding]:
        yield "FRESH", f"The status file is readable, with schema {status.schema_version}."
        yield _state_finding(status)
        if not status.last_indexed_commit:
            yield "UNKNOWN", "No commit is recorded, so there is nothing to compare with."
        if not survey.head:
            yield "UNKNOWN", f"There is no HEAD to compare with{_because(survey.git_problem)}."
        yield _commit_finding(status, survey)
        if git_problem:
            yield "UNKNOWN", f"The working tree could not be checked{_because(git_problem)}."
        if later := {
            path: change
            for path, change in changes.items()
            if change == "removed"
            or not check_file_mtime_guard(survey.root / path, status.last_indexed_at)[0]
        }:
            yield "STALE", f"{_count(later)} since the index was built."
        if changes:
            yield "UNKNOWN", f"{_count(changes)} without a commit, which the index may or may not hold."
        yield (
            "FRESH",
            "The commit is HEAD and the tree is clean. Only these were checked, not the index itself.",
        )

    return _decide(LLMC, status, survey, changes, findings())


def _decide(
    index: str,
    status: IndexStatus | None,
    survey: Survey,
    changes: Mapping[str, str],
    findings: Iterator[_Finding],
) -> Route:
    """The first finding that is not FRESH decides."""
    steps: list[Step] = []
    for check, (state, detail) in zip(CHECKS, findings, strict=False):
        steps.append(Step(check, state == "FRESH", detail))
        if state != "FRESH":
            break
    steps += (Step(check, None, "Not reached.") for check in CHECKS[len(steps) :])
    return Route(index, state, detail, status, survey.head, dict(sorted(changes.items())), tuple(steps))


def _state_finding(status: IndexStatus) -> _Finding:
    if status.index_state == "rebuilding":
        return "UNKNOWN", "The index is being rebuilt."
    if status.index_state == "fresh":
        return "FRESH", "The last build finished."
    return "STALE", f"The index is marked {status.index_state}{_because(status.last_error)}."


def _commit_finding(status: IndexStatus, survey: Survey) -> _Finding:
    commit = status.last_indexed_commit or ""
    if _is_head(commit, survey.head):
        return "FRESH", f"The indexed commit {short(commit)} is HEAD."
    now = (
        f"HEAD is {short(survey.head)}" if survey.head else f"there is no HEAD{_because(survey.git_problem)}"
    )
    return "STALE", f"The index was built at commit {short(commit)}, and {now}."


def _is_head(commit: str, head: str | None) -> bool:
    return head is not None and len(commit) >= _SHORTEST_ABBREVIATION and head.startswith(commit.lower())


def short(commit: str | None) -> str:
    """A commit as it is shown to people."""
    return one_line(commit[:10]) if commit else "none"


def _because(cause: str | None) -> str:
    return f" ({one_line(cause)})" if cause else ""


def _count(changes: Mapping[str, str]) -> str:
    counts = sorted(Counter(changes.values()).items())
    return ", ".join(f"{plural(count, 'source file')} {change}" for change, count in counts)
