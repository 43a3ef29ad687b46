"""The RAG tab: how fresh a repository's index is, and answers that say where they came from."""

import json
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from llmtui.core.errors import InputError
from llmtui.core.text import plural, printable
from llmtui.rag.build import BuildReport, Progress
from llmtui.rag.git import find_root
from llmtui.rag.navigation.symbol_pages import MAX_DEPTH
from llmtui.rag.route import OWN, Route
from llmtui.reports.document import Line
from llmtui.ui.jobs import Poller, in_background, show_error
from llmtui.ui.keys import key
from llmtui.ui.rag import lists
from llmtui.ui.rag.feed import MODES, PAGE_ITEMS, Question, RagFeed, RagView
from llmtui.ui.rag.route_panel import RoutePanel, changes_content, indexes_content
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import joined, parts_content, progress_bar, toned
from llmtui.ui.widgets.detail import Detail
from llmtui.ui.widgets.dialogs import Prompt, Reader
from llmtui.ui.widgets.form import text_field
from llmtui.ui.widgets.table import Row, RowTable
from llmtui.ui.workspace import Workspace

_LONGEST_ENVELOPE = 30_000


class RagTab(Tab):
    ABOUT = (
        "FRESH means that the disk was just checked against the index. Answers are right in every state: "
        "changed files are read live, and the badge says so."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "type", "Type a query", footer="Query"),
        key("Q", "mode('search')", "Search for it"),
        key("at", "mode('where-used')", "Show where that name is used", footer="Where used"),
        key("B", "mode('upstream')", "Show its callers, as a tree", footer="Callers"),
        key("V", "mode('downstream')", "Show what it calls, as a tree"),
        key("plus", "depth(1)", "Make the tree one level deeper"),
        key("minus", "depth(-1)", "Make the tree one level shallower"),
        key("greater_than_sign", "page(1)", "Show the next page of a long answer"),
        key("less_than_sign", "page(-1)", "Show the page before"),
        key("v", "envelope", "View the raw envelope of the answer"),
        key("b", "index", "Build the index, or bring it up to date", footer="Index"),
        key("x", "stop", "Stop indexing"),
        key("r", "check", "Check the disk now"),
        key("M", "list('changes')", "List the changed files"),
        key("h", "list('history')", "List past checks and queries", footer="History"),
        key("J", "other_index", "Show the next index, where other tools have built one too"),
        key("o", "open", "Choose another repository"),
        Binding("escape", "list('answer')", show=False),
    ]

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.feed = RagFeed(workspace, find_root(workspace.project))
        self.view = RagView()
        self.question = Question()
        self.table, self.detail = RowTable((), "key"), Detail()
        self._listing = "answer"
        self._shown_index = OWN
        self._building = False
        self._checked = False
        self._repository_line, self._mode_label = Static(classes="line"), Static()
        self._input = text_field("query", "", "press / to type")
        self._indexes, self._panel = Static(id="indexes"), RoutePanel()
        self._changes = Static(id="changes", classes="pane panel")

    def compose(self) -> ComposeResult:
        yield self._repository_line
        yield self._indexes
        yield Horizontal(self._panel, self._changes, id="routes")
        yield Horizontal(self._mode_label, self._input, id="query-line")
        yield Container(self.table, self.detail, classes="split")

    def on_mount(self) -> None:
        self._poller = Poller(self, self._poll, self._show, 0.5, wanted=lambda: self.display)
        self._progress_timer = self.set_interval(0.1, self._show_repository, pause=True)
        self.set_interval(10, self._show_routes)  # keeps the index's age up to date
        self.workspace.stoppers.append(self.action_stop)
        self._show_repository()
        self._ask(self.question)

    def enter(self) -> None:
        super().enter()
        self.action_check()

    def leave(self) -> None:
        # Clear the verdicts, or they would say FRESH on return, before the disk has been checked again.
        self._checked = False
        self._show_routes()
        self._show_list(from_the_top=False)

    @property
    def is_behind(self) -> bool:
        return self.question != self.view.question

    def _poll(self) -> tuple[RagFeed, RagView] | None:
        feed = self.feed
        view = feed.next_view(self.question, with_history=self._listing == "history")
        return None if view is None else (feed, view)

    def _show(self, news: tuple[RagFeed, RagView]) -> None:
        if news[0] is self.feed:
            before, self.view = self.view, news[1]
            self._checked = self.display
            self._show_routes()
            self._show_list(from_the_top=before.question != self.view.question)

    def _show_repository(self) -> None:
        line = joined(
            Line("Repository ", "dim"), Line(self.workspace.name_of(self.feed.repository.root), "strong")
        )
        if self._building:
            phase, done, total = self.feed.progress or Progress("scanning")
            line = joined(progress_bar(done, total), f" {phase}", Line(" · x stops", "dim"))
        self._repository_line.update(line, layout=False)

    def _show_routes(self) -> None:
        routes = self.view.routes if self._checked else []
        self.set_class(len(routes) > 1, "-several-indexes")
        if not routes:
            self._panel.show_problem(self.view.problem or "Checking…")
            self._changes.border_title = "Changed files"
            self._changes.update("", layout=False)
            return
        shown, *others = self._routes_in_turn()
        self._indexes.update(indexes_content(routes, shown))
        self._panel.show(shown, others[0] if others else shown)
        self._changes.border_title = f"Changed files · {len(shown.changes):,}"
        self._changes.update(changes_content(shown, 6), layout=False)

    def _routes_in_turn(self) -> list[Route]:
        """Returns the verdicts, starting with the index that is shown."""
        routes = self.view.routes
        first = next((number for number, route in enumerate(routes) if route.index == self._shown_index), 0)
        return [*routes[first:], *routes[:first]]

    def _show_list(self, *, from_the_top: bool) -> None:
        view, table = self.view, self.table
        if self._listing == "history":
            listing = lists.of_history(view.history)
            from_the_top |= table.cursor == 0  # a cursor at the top stays on the newest row
        elif self._listing == "changes":
            listing = lists.of_changes(self._routes_in_turn())
        else:
            listing = lists.of_answer(view, checked=self._checked)
        table.columns, table.border_title, table.border_subtitle = (
            listing.columns,
            listing.title,
            listing.remark,
        )
        table.show(listing.rows, listing.empty, cursor=0 if from_the_top else None)
        self.set_class(not table.row_count or self._listing == "changes", "-blank")

    def on_row_table_highlighted(self) -> None:
        row = self.table.current
        self.detail.set_class(self._listing == "history", "-prose")
        if row and "operation" in row:
            self.detail.show_parts(row["operation"], lists.check_parts(row))
        elif row and "line" in row:
            # The detail has no size while it is hidden. In a wide terminal it is as tall as the list.
            beside = self.table if self.screen.has_class("-wide") else self.detail
            height = max(beside.size.height, 3)

            def show(content: Content) -> None:
                if self.table.current == row:
                    self.detail.show(" · ".join(filter(None, (row["file"], row["container"]))), content)

            self._with_snippet(row, height, show)

    def _with_snippet(self, row: Row, height: int, then: Callable[[Content], object]) -> None:
        def snippet() -> Content:
            from llmtui.ui.rag.snippet import snippet_content

            return snippet_content(self.feed.repository.root, row, height)

        in_background(self, snippet, then)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.feed.look_now = True
        self._ask(self.question._replace(text=event.value.strip()))

    def _ask(self, question: Question, offset: int = 0) -> None:
        self.question = question._replace(offset=offset)
        depth = f", {plural(question.depth, 'level')}" if question.is_lineage else ""
        self._mode_label.update(toned(f"{MODES[question.mode]}{depth}", "key"))
        self.action_list("answer")

    def action_type(self) -> None:
        self.screen.set_focus(self._input)
        self._input.select_all()

    def action_mode(self, mode: str) -> None:
        self._ask(self.question._replace(mode=mode))
        if not self.question.text:
            self.action_type()

    def action_depth(self, step: int) -> None:
        self._ask(self.question._replace(depth=max(1, min(self.question.depth + step, MAX_DEPTH))))

    def action_page(self, step: int) -> None:
        offset = self.question.offset + step * PAGE_ITEMS
        if self.view.answer and 0 <= offset < (self.view.answer.total or 0):
            self._ask(self.question, offset)

    def action_list(self, listing: str) -> None:
        """Show a list. If that list is already shown, go back to the answer."""
        before = self._listing
        self._listing = "answer" if listing == before else listing
        self.screen.set_focus(self.table)
        self._show_list(from_the_top=self._listing != before)
        self._poller.poke()

    def action_envelope(self) -> None:
        from textual.highlight import highlight

        if self.view.answer is None:
            raise InputError("There is no answer yet. Press / to ask.")
        text = json.dumps(self.view.answer.to_dict(), indent=2, ensure_ascii=False)
        content = highlight(printable(text[:_LONGEST_ENVELOPE]), language="json")
        if len(text) > _LONGEST_ENVELOPE:
            content += "\n… `llmtui rag` with --format json prints it whole."
        self.app.push_screen(Reader("Envelope", content))

    def action_open_row(self) -> None:
        row = self.table.current
        if row and "operation" in row:
            self.app.push_screen(
                Reader(row["operation"], parts_content(lists.check_parts(row), self.size.width))
            )
        elif row and "line" in row:
            self._with_snippet(
                row, self.size.height - 4, lambda code: self.app.push_screen(Reader(row["file"], code))
            )

    def action_check(self) -> None:
        self.feed.look_now = True
        self._poller.poke()

    def action_index(self) -> None:
        def ended(outcome: BuildReport | Exception) -> None:
            self._building = False
            self._progress_timer.pause()
            self._show_repository()
            self._poller.poke()
            if isinstance(outcome, Exception):
                show_error(self.app, outcome)
            else:
                self.notify(outcome.summary(), timeout=3)

        if not self._building:
            self._building = True
            self.feed.cancel.clear()
            self._progress_timer.resume()
            in_background(self, self.feed.build, ended, failed=ended)

    def action_stop(self) -> None:
        self.feed.cancel.set()

    def action_other_index(self) -> None:
        if len(self.view.routes) < 2:
            raise InputError("No other tool's index was found for this repository.")
        self._shown_index = self._routes_in_turn()[1].index
        self._show_routes()
        self._show_list(from_the_top=False)

    def action_open(self) -> None:
        def open_folder(name: str) -> None:
            if not (root := self.workspace.path_of(name)).is_dir():
                raise InputError(f"{root} is not a folder.")
            self.action_stop()
            self.feed, self.view = RagFeed(self.workspace, root), RagView()
            self._show_repository()
            self._show_routes()
            self.action_list("answer")

        Prompt("Choose a repository", "A git repository, or any folder of code").ask(self.app, open_folder)
