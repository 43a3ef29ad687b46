"""A code index that says where each answer came from, and is FRESH only if the disk was just checked.

`Repository` is the way in: it judges, builds and queries the indexes of one folder. A live view
polls it through a `Watcher`, and reads what was recorded with `llmtui.rag.history`.
"""

from llmtui.rag.build import BuildReport, Cancelled, Progress
from llmtui.rag.envelope import (
    ERROR_CODES,
    FreshnessState,
    RagResult,
    RagToolMeta,
    error_result,
    fallback_result,
    ok_result,
)
from llmtui.rag.git import find_root
from llmtui.rag.navigation.items import Item, Location, in_tree_order
from llmtui.rag.repository import Repository, compute_route
from llmtui.rag.route import Route, Step
from llmtui.rag.status import IndexStatus, check_file_mtime_guard
from llmtui.rag.watch import Watcher

__all__ = [
    "ERROR_CODES",
    "BuildReport",
    "Cancelled",
    "FreshnessState",
    "IndexStatus",
    "Item",
    "Location",
    "Progress",
    "RagResult",
    "RagToolMeta",
    "Repository",
    "Route",
    "Step",
    "Watcher",
    "check_file_mtime_guard",
    "compute_route",
    "error_result",
    "fallback_result",
    "find_root",
    "in_tree_order",
    "ok_result",
]
