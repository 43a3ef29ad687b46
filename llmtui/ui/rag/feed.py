"""Follows one repository for the RAG tab, off the app's thread."""

from __future__ import annotations

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.errors import LlmtuiError, describe
from llmtui.rag.build import BuildReport, Progress
from llmtui.rag.envelope import RagResult
from llmtui.rag.history import follow_history
from llmtui.rag.navigation.items import Item
from llmtui.rag.navigation.paging import Options
from llmtui.rag.repository import Repository
from llmtui.rag.route import Route
from llmtui.rag.watch import Watcher
from llmtui.store import Tail
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

MODES = {"search": "Search", "where-used": "Where used", "upstream": "Callers", "downstream": "Callees"}
PAGE_ITEMS = 1_000

_FILTER = re.compile(r"""\s+(path|match|kind):("[^"]+"|[^\s:]\S*)""")


class Question(NamedTuple):
    mode: str = "search"
    text: str = ""
    depth: int = 2
    offset: int = 0

    @property
    def is_lineage(self) -> bool:
        return self.mode in ("upstream", "downstream")


class RagView(NamedTuple):
    routes: Sequence[Route] = ()
    problem: str = ""
    question: Question = Question()
    answer: RagResult[Item] | None = None
    refusal: str = ""
    """Why the question has no answer."""
    history: pl.DataFrame | None = None


class RagFeed:
    def __init__(self, workspace: Workspace, root: Path) -> None:
        self.repository = Repository(root, workspace.folders, workspace.store, via="app")
        self.progress: Progress | None = None
        self.cancel = threading.Event()
        self.look_now = True
        self._store = workspace.store
        self._watcher = Watcher(self.repository)
        self._checks: Tail | None = None
        self._view = RagView()

    def next_view(self, question: Question, *, with_history: bool) -> RagView | None:
        """Returns the next view, or None if nothing has changed. It asks again when the disk has changed."""
        view, forced, self.look_now = self._view, self.look_now, False
        asked = question != view.question
        try:
            routes = self._watcher.poll(force=forced or asked)
            if routes is not None or (view.problem and forced):
                view = view._replace(routes=self._watcher.routes, problem="")
        except (LlmtuiError, OSError) as error:
            self._watcher.routes = []
            view = view._replace(routes=[], problem=describe(error))
        if asked or forced or view.routes != self._view.routes:
            try:
                view = view._replace(question=question, answer=self._ask(question), refusal="")
            except (LlmtuiError, OSError) as error:
                view = view._replace(question=question, answer=None, refusal=describe(error))
        if with_history:
            view = view._replace(history=self._history(view.history))
        changed = forced or any(new is not old for new, old in zip(view, self._view, strict=True))
        self._view = view
        return view if changed else None

    def build(self) -> BuildReport:
        def note(progress: Progress) -> None:
            self.progress = progress

        try:
            return self.repository.build(note, self.cancel)
        finally:
            self.progress, self.look_now = None, True

    def _ask(self, question: Question) -> RagResult[Item] | None:
        if not question.text:
            return None
        text, filters = _FILTER.sub("", question.text), _FILTER.findall(question.text)

        def given(name: str) -> list[str]:
            return [value.strip('"') for key, value in filters if key == name]

        options = Options(
            limit=PAGE_ITEMS,
            offset=question.offset,
            path=given("path"),
            match=given("match"),
            kind=given("kind"),
        )
        if question.is_lineage:
            return self.repository.lineage(text, direction=question.mode, depth=question.depth, **options)
        ask = self.repository.search if question.mode == "search" else self.repository.where_used
        return ask(text, **options)

    def _history(self, so_far: pl.DataFrame | None) -> pl.DataFrame | None:
        """Returns the history with any new rows added, newest first."""
        self._checks = self._checks or follow_history(self._store, self.repository.root)
        if (new := self._checks.read_new()) is None:
            return so_far
        return new.reverse() if so_far is None else new.reverse().vstack(so_far)
