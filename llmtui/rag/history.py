"""The record of checks, queries and builds in the store."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.text import storable
from llmtui.store import Store, Table, Tail

if TYPE_CHECKING:
    import polars as pl

QUERIES = ("search", "where-used", "lineage")

RAG_CHECKS = Table(
    "rag_checks",
    {
        "time": "time",
        "repo": "text",  # the absolute path of its root
        "operation": "word",  # status, index, or one of QUERIES
        "via": "word",  # cli, mcp, app or python
        "index": "word",  # one of route.INDEXES
        "freshness_state": "word",
        "reason": "text",
        "indexed_commit": "text",
        "indexed_at": "time",
        "head": "word",
        "changed_files": "int",
        "query": "text",
        "status": "word",  # OK, FALLBACK or ERROR for a query; OK or ERROR for a build
        "error_code": "word",
        "items": "int",  # items in the answer, or files in the index that was built
        "duration_ms": "float",
    },
)


class Served(NamedTuple):
    """How many queries were answered in each way. Status checks and builds are not counted."""

    fresh: int
    fallback: int
    errors: int

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def fresh_share(self) -> float | None:
        """The share of answers that came from a fresh index, or None if there has been no query."""
        return self.fresh / self.total if self.total else None


def read_history(store: Store, root: Path | None = None) -> pl.DataFrame:
    """Returns the rows of RAG_CHECKS, oldest first, for one repository or for all."""
    rows = follow_history(store, root).read_new()
    return store.stream(RAG_CHECKS).empty() if rows is None else rows


def follow_history(store: Store, root: Path | None = None) -> Tail:
    """Returns a `Tail` for a live view. Its `read_new()` gives all rows at first, then only new ones."""
    import polars as pl

    stream = store.stream(RAG_CHECKS)
    stream.seal()
    return stream.tail(where=pl.col("repo") == store.masker.mask(storable(str(root))) if root else None)


def served(history: pl.DataFrame) -> Served:
    statuses = history["status"].filter(history["operation"].is_in(QUERIES))
    return Served(*(int((statuses == status).sum()) for status in ("OK", "FALLBACK", "ERROR")))
