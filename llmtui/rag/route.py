"""The steps that decide whether an index may be trusted, and the verdict on llmtui's own."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from llmtui.core.clock import SECOND
from llmtui.core.text import one_line, plural, storable
from llmtui.rag.envelope import FreshnessState
from llmtui.rag.status import IndexStatus, seconds_at
from llmtui.rag.survey import Survey

INDEXES = OWN, LLMC, CODEGRAPH, CODEBASE_MEMORY = "llmtui", "llmc", "codegraph", "codebase-memory"
CHECKS = ("Status", "State", "Commit", "Files")
_SHORTEST_ABBREVIATION = 4  # git's own minimum


class Step(NamedTuple):
    check: str
    """One of CHECKS."""
    passed: bool | None
    """Whether the check passed, or None if an earlier step had already decided."""
    detail: str


@dataclass(frozen=True)
class Route:
    """The verdict on one index: whether queries may use it, and the steps that led there."""

    index: str
    """One of INDEXES."""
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
        """When the index was built, in microseconds since the epoch as in `core.clock`."""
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
Conclusion = tuple[FreshnessState, str]


def judge_own(survey: Survey, *, building: bool) -> Route:
    status = survey.index.status if survey.index else None

    def findings() -> Iterator[Conclusion]:
        if status is None:
            remedy = "one is being built" if building else "run `llmtui rag index`"
            yield "UNKNOWN", f"{survey.index_problem}: {remedy}."
            return
        yield "FRESH", "The index is whole, and was built by this version."
        # A build in progress does not count against an index that still matches the disk.
        yield state_finding(
            replace(status, index_state="rebuilding") if building and survey.changes else status
        )
        yield "FRESH", commit_remark(status, survey)
        if survey.changes:
            yield "STALE", f"{count_changes(survey.changes)} since the index was built."
        yield "FRESH", f"The index matches the disk: {plural(len(survey.stamps), 'source file')} checked."

    route = decide(OWN, status, survey, survey.changes, findings())
    if status and not route.use_rag:
        return replace(route, status=replace(status, index_state="rebuilding" if building else "stale"))
    return route


def decide(
    index: str,
    status: IndexStatus | None,
    survey: Survey,
    changes: Mapping[str, str],
    findings: Iterator[Conclusion],
) -> Route:
    """Returns the route for the findings, one for each of CHECKS. The first that is not FRESH decides."""
    steps: list[Step] = []
    for check, (state, detail) in zip(CHECKS, findings, strict=False):
        steps.append(Step(check, state == "FRESH", detail))
        if state != "FRESH":
            break
    steps += (Step(check, None, "Not reached.") for check in CHECKS[len(steps) :])
    return Route(index, state, detail, status, survey.head, dict(sorted(changes.items())), tuple(steps))


def state_finding(status: IndexStatus) -> Conclusion:
    if status.index_state == "rebuilding":
        return "UNKNOWN", "The index is being rebuilt."
    if status.index_state == "fresh":
        return "FRESH", "The last build finished."
    return "STALE", f"The index is marked {status.index_state}{because(status.last_error)}."


def commit_remark(status: IndexStatus, survey: Survey) -> str:
    """For an index with a hash of each file, the commit decides nothing."""
    if not status.last_indexed_commit:
        return "No commit is recorded, so the files alone decide."
    if is_head(status.last_indexed_commit, survey.head):
        return commit_finding(status, survey)[1]
    return f"HEAD has moved from {short(status.last_indexed_commit)}, so the files alone decide."


def commit_finding(status: IndexStatus, survey: Survey) -> Conclusion:
    commit = status.last_indexed_commit or ""
    if is_head(commit, survey.head):
        return "FRESH", f"The indexed commit {short(commit)} is HEAD."
    now = f"HEAD is {short(survey.head)}" if survey.head else f"there is no HEAD{because(survey.git_problem)}"
    return "STALE", f"The index was built at commit {short(commit)}, and {now}."


def is_head(commit: str, head: str | None) -> bool:
    return head is not None and len(commit) >= _SHORTEST_ABBREVIATION and head.startswith(commit.lower())


def short(commit: str | None) -> str:
    """Returns a commit's hash, shortened for display."""
    return one_line(commit[:10]) if commit else "none"


def because(cause: str | None) -> str:
    return f" ({one_line(cause)})" if cause else ""


def count_changes(changes: Mapping[str, str]) -> str:
    counts = sorted(Counter(changes.values()).items())
    return ", ".join(f"{plural(count, 'source file')} {change}" for change, count in counts)
