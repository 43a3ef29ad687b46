"""Keeps a table of passages equal to the files as a query sees them."""

from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import LlmtuiError
from llmtui.rag.envelope import RagError
from llmtui.rag.fulltext.table import FILE_NAME, PassageTable
from llmtui.rag.navigation.view import View
from llmtui.rag.workers import parse_files


class LiveTable:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._table: PassageTable | None = None
        self._written: int | None = None

    def matching(self, view: View) -> PassageTable:
        """Returns the saved table, with changed files read again. Nothing is written. May raise Moved."""
        written = None
        with suppress(OSError):
            written = (self._folder / FILE_NAME).stat().st_ctime_ns
        if self._table is None or written != self._written:
            self._table, self._written = PassageTable(self._folder), written
        table = self._table
        table.keep_only(view.entries)
        if lacking := [(path, one.stamp) for path, one in view.entries.items() if path not in table.files]:
            try:
                parsed = parse_files(view.survey.root, lacking, table.add, lambda _: None)
            except (LlmtuiError, OSError) as error:
                raise RagError("REPO_UNREADABLE", f"The files could not be read: {error}") from error
            for entry in parsed:
                seen = view.entries[entry.path]
                if entry.digest == seen.digest:
                    seen.facts = entry.facts
                else:
                    view.lines(seen)
            table.keep_only(view.entries)
        return table
