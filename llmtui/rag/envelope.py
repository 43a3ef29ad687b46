"""The envelope around every answer: `meta` says where the `items` came from.

The format is that of LLMC, another code indexer, and envelope.schema.json describes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from llmtui.core.errors import InputError
from llmtui.rag.status import IndexStatus

FreshnessState = Literal["FRESH", "STALE", "UNKNOWN"]
ToolStatus = Literal["OK", "FALLBACK", "ERROR"]
Source = Literal["RAG_GRAPH", "LOCAL_FALLBACK", "NONE"]
T = TypeVar("T")

ERROR_CODES = {
    "INVALID_QUERY": "The query is empty or too long, or an option is out of range.",
    "REPO_NOT_FOUND": "The repository is not a folder.",
    "REPO_UNREADABLE": "The repository's files cannot be listed.",
    "REPO_TOO_LARGE": "The repository has more source files and folders than the limit.",
}


class RagError(InputError):
    """A failure that a query reports as an ERROR envelope, under one of ERROR_CODES."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class RagToolMeta:
    status: ToolStatus = "OK"
    error_code: str | None = None
    message: str | None = None
    source: Source = "RAG_GRAPH"
    freshness_state: FreshnessState = "UNKNOWN"
    index_status: IndexStatus | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "index_status": self.index_status and self.index_status.to_dict()}


@dataclass(frozen=True)
class RagResult(Generic[T]):
    meta: RagToolMeta
    items: Sequence[T] = ()
    total: int | None = field(default=None, compare=False)
    """How many items a query has on all its pages. The format has no key for it, so `message` says it."""

    def to_dict(self) -> dict[str, Any]:
        return {"meta": self.meta.to_dict(), "items": [_serialised(item) for item in self.items]}


def _serialised(item: Any) -> Any:
    if hasattr(item, "to_dict"):
        return item.to_dict()
    return item._asdict() if hasattr(item, "_asdict") else item


def ok_result(
    items: Sequence[T],
    *,
    source: Source = "RAG_GRAPH",
    freshness_state: FreshnessState = "FRESH",
    message: str | None = None,
    index_status: IndexStatus | None = None,
) -> RagResult[T]:
    return RagResult(RagToolMeta("OK", None, message, source, freshness_state, index_status), items)


def fallback_result(
    items: Sequence[T],
    *,
    freshness_state: FreshnessState = "STALE",
    message: str | None = None,
    index_status: IndexStatus | None = None,
) -> RagResult[T]:
    meta = RagToolMeta("FALLBACK", None, message, "LOCAL_FALLBACK", freshness_state, index_status)
    return RagResult(meta, items)


def error_result(
    *,
    error_code: str,
    message: str,
    freshness_state: FreshnessState = "UNKNOWN",
    index_status: IndexStatus | None = None,
) -> RagResult[Any]:
    return RagResult(RagToolMeta("ERROR", error_code, message, "NONE", freshness_state, index_status))
