"""One folder of code: the verdicts on its indexes, the building of llmtui's own, and the three queries."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from llmtui.core import clock
from llmtui.core.errors import InputError, LlmtuiError, StoreError
from llmtui.core.folders import Folders
from llmtui.core.gc_pause import collector_paused
from llmtui.core.text import storable, suggestion
from llmtui.rag.build import BuildReport, Progress, build_index, count_skipped
from llmtui.rag.entries import Entry
from llmtui.rag.envelope import RagError, RagResult, error_result, fallback_result, ok_result
from llmtui.rag.history import RAG_CHECKS
from llmtui.rag.index_file import IndexFile
from llmtui.rag.navigation.items import Item
from llmtui.rag.navigation.paging import Options, Page, Selection
from llmtui.rag.navigation.symbol_pages import lineage_page, uses_page
from llmtui.rag.navigation.view import Moved, View
from llmtui.rag.route import INDEXES, LLMC, OWN, Route, judge_own
from llmtui.rag.survey import Survey, Surveyor, not_found
from llmtui.store import Store

if TYPE_CHECKING:
    from llmtui.rag.fulltext.live import LiveTable
    from llmtui.rag.fulltext.table import PassageTable
    from llmtui.rag.others.inspector import Inspector

MAX_QUERY_LENGTH = 1_000


def compute_route(
    repo_root: Path | str, index: str | None = None, *, folders: Folders | None = None
) -> Route:
    """Returns the verdict on `index`: by default LLMC's if its status file exists, or else llmtui's."""
    return Repository(repo_root, folders or Folders.locate()).route(index)


class Repository:
    """A folder of code to index and query. Reuse the object: later calls redo only what has changed.

    Creating one reads nothing. Every method looks at the disk, blocks, and may be called from any thread.
    With a `store`, each call is recorded in it as coming `via` that front end.
    """

    def __init__(
        self, root: Path | str, folders: Folders, store: Store | None = None, *, via: str = "python"
    ) -> None:
        self.root = Path(os.path.realpath(os.path.expanduser(root)))
        self.index_file = IndexFile(folders.cache, self.root)
        self.history_problem: str | None = None
        """Why the last call could not be recorded, or None. The call still gives its answer."""
        self._journal = store.stream(RAG_CHECKS).journal() if store else None
        self._redact = store.masker.redact if store else str
        self._via = via
        self._lock = threading.RLock()
        self._surveyor = Surveyor(self.root, self.index_file)
        self._view: View | None = None
        self._live_table: LiveTable | None = None

    def route(self, index: str | None = None, *, record: bool = True) -> Route:
        """Returns the verdict on one index, chosen as in `compute_route`. A bad folder raises LlmtuiError."""
        if index not in (None, *INDEXES):
            raise InputError(f"There is no index named {index!r}. {suggestion(str(index), list(INDEXES))}")
        return self._routes([index or self.default_index()], record)[0]

    def default_index(self) -> str:
        from llmtui.rag.others.status_file import llmc_status_file

        return LLMC if llmc_status_file(self.root) else OWN

    def routes(self, *, record: bool = True) -> list[Route]:
        """Returns the verdict on llmtui's own index, then on each other tool's that is found."""
        found = [name for name, inspector in self._inspectors.items() if inspector.finds_index()]
        return self._routes([OWN, *found], record)

    def build(
        self,
        on_progress: Callable[[Progress], object] = lambda _: None,
        cancel: threading.Event | None = None,
    ) -> BuildReport:
        """Bring llmtui's own index up to date. Queries go on meanwhile.

        `on_progress` is called often, in the calling thread. Setting `cancel` raises Cancelled within a
        moment; any other failure is an LlmtuiError. Either way the old index stays and no child is left.
        """
        began = time.perf_counter()
        try:
            if not self.root.is_dir():
                raise not_found(self.root)
            report = build_index(self.index_file, self._reusable, on_progress, cancel or threading.Event())
        except LlmtuiError as error:
            self.record("index", None, began, status="ERROR", reason=str(error))
            raise
        built = {"indexed_commit": report.status.last_indexed_commit, "items": report.files}
        self.record("index", None, began, status="OK", reason=report.summary(), **built)
        return report

    def search(self, query: str, **options: Unpack[Options]) -> RagResult[Item]:
        """Find the definitions and lines that fit a name, a piece of code or a question, best first.

        Like the other queries it reports failure as an ERROR envelope.
        """
        from llmtui.rag.navigation.search import search

        def ask(view: View, selection: Selection) -> Page:
            return search(view, query.strip(), selection, lambda: self._passages(view))

        return self._answer("search", query, options, ask)

    def where_used(self, symbol: str, **options: Unpack[Options]) -> RagResult[Item]:
        """Find each line that defines, imports, calls or mentions the symbol, definitions first."""
        return self._answer("where-used", symbol, options, partial(uses_page, symbol.strip()))

    def lineage(
        self, symbol: str, *, direction: str = "upstream", depth: int = 1, **options: Unpack[Options]
    ) -> RagResult[Item]:
        """Find the calls of `symbol` (upstream) or by it (downstream). `Item.parent` links them as a tree."""
        return self._answer(
            "lineage", symbol, options, partial(lineage_page, symbol.strip(), direction, depth)
        )

    def record(
        self, operation: str, route: Route | None, began: float | None = None, **facts: object
    ) -> None:
        """Add a row to the history. The other methods do so themselves."""
        if self._journal is None:
            return
        row = {"time": clock.now(), "repo": str(self.root), "operation": operation, "via": self._via, **facts}
        row["index"] = route.index if route else OWN
        row["duration_ms"] = began and round((time.perf_counter() - began) * 1000, 3)
        if route:
            names = ("freshness_state", "reason", "indexed_commit", "indexed_at", "head")
            row |= {name: getattr(route, name) for name in names} | {"changed_files": len(route.changes)}
        try:
            self._journal.append({key: storable(v) if isinstance(v, str) else v for key, v in row.items()})
            self.history_problem = None
        except StoreError as error:
            self.history_problem = str(error)

    @cached_property
    def _inspectors(self) -> dict[str, Inspector]:
        from llmtui.rag.others.inspector import inspectors_of

        return inspectors_of(self.root)

    def _routes(self, indexes: list[str], record: bool) -> list[Route]:
        began = time.perf_counter()
        with self._lock:
            survey = self._surveyor.survey()
            routes = [
                self._judge_own(survey) if index == OWN else self._inspectors[index].judge(survey)
                for index in indexes
            ]
        for route in routes if record else ():
            self.record("status", route, began)
        return routes

    def _judge_own(self, survey: Survey) -> Route:
        return judge_own(survey, building=self.index_file.is_being_built())

    def _reusable(self) -> tuple[Survey, dict[str, Entry]]:
        with self._lock:
            survey = self._surveyor.survey()
            changes = survey.changes
            unchanged = [file for file in survey.files.items() if survey.index and file[0] not in changes]
            entries = (survey.entry(path, stamp) for path, stamp in unchanged)
            return survey, {entry.path: entry for entry in entries if not entry.needs_parsing}

    def _passages(self, view: View) -> PassageTable:
        from llmtui.rag.fulltext.live import LiveTable

        self._live_table = self._live_table or LiveTable(self.index_file.folder)
        return self._live_table.matching(view)

    def _answer(
        self, operation: str, query: str, options: Options, ask: Callable[[View, Selection], Page]
    ) -> RagResult[Item]:
        began, route = time.perf_counter(), None
        try:
            if not query.strip() or len(query) > MAX_QUERY_LENGTH:
                raise RagError("INVALID_QUERY", f"Give a query of 1 to {MAX_QUERY_LENGTH:,} characters.")
            selection = Selection.of(self.root, **options)
            # Facts are millions of small objects that hold no cycles.
            with self._lock, collector_paused():
                route, result = self._ask_disk(lambda view: ask(view, selection))
        except RagError as error:
            result = error_result(error_code=error.code, message=storable(str(error)))
        meta = result.meta
        facts = {"status": meta.status, "error_code": meta.error_code, "items": len(result.items)}
        query = self._redact(query[:MAX_QUERY_LENGTH])
        self.record(operation, route, began, query=query, reason=meta.message, **facts)
        return result

    def _ask_disk(self, ask: Callable[[View], Page]) -> tuple[Route, RagResult[Item]]:
        survey = self._surveyor.survey()
        route = self._judge_own(survey)
        if self._view is None or self._view.survey is not survey:
            self._view = View(survey)
        view, found = self._view, None
        try:
            while found is None:
                # After Moved the view holds the file as it was just read, so each file restarts the query
                # only once.
                with suppress(Moved):
                    found = ask(view)
        finally:
            view.begin_query()
        if view.moved:
            self._surveyor.forget(view.moved)
            if route.use_rag and route.status:
                reason, status = "Files changed during the query.", replace(route.status, index_state="stale")
                route = replace(route, freshness_state="STALE", reason=reason, status=status)
        notes = [] if route.use_rag else [route.reason, "The answer is from the files as they are now."]
        notes += [*found.notes, count_skipped(view.skipped)]
        if survey.git_problem:
            notes.append(f"Only .gitignore files decided what is source, since {survey.git_problem}.")
        message = storable(" ".join(filter(None, notes))) or None
        if route.use_rag:
            result = ok_result(found.items, message=message, index_status=route.status)
        else:
            result = fallback_result(
                found.items, freshness_state=route.freshness_state, message=message, index_status=route.status
            )
        return route, replace(result, total=found.total)
