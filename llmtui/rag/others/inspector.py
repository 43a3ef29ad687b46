"""Judges another tool's index by holding its own record of file hashes against the disk."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from llmtui.core import clock
from llmtui.core.errors import InputError, describe
from llmtui.core.text import one_line, plural, storable
from llmtui.rag.listing import Listing
from llmtui.rag.others.codebase_memory import CodebaseMemory
from llmtui.rag.others.codegraph import Codegraph
from llmtui.rag.others.database import parts_of_database, read_database, written_at
from llmtui.rag.others.llmc import Llmc
from llmtui.rag.others.scope import Scope, ScopedWalk
from llmtui.rag.others.status_file import LLMC_STATUS_FILES, judge_by_status, llmc_status_file, marked_state
from llmtui.rag.others.tool import Record, Tool
from llmtui.rag.route import LLMC, Conclusion, Route, commit_remark, count_changes, decide, state_finding
from llmtui.rag.stamps import UNSETTLED, still_hold, take_stamps
from llmtui.rag.status import IndexStatus
from llmtui.rag.survey import Survey

_REMOVED, _UNREADABLE = "removed", "unreadable"


def inspectors_of(root: Path) -> dict[str, "Inspector"]:
    return {tool.name: Inspector(tool, root) for tool in (Llmc(), Codegraph(), CodebaseMemory())}


class Inspector:
    """Judges one tool's index of one repository, reading again only what has changed. For one thread."""

    def __init__(self, tool: Tool, root: Path) -> None:
        self._tool = tool
        self._root = root
        self._record: tuple[Path, list[int], Record] | None = None
        self._listings: dict[Scope, Listing] = {}
        self._hashes: dict[str, tuple[int, str]] = {}
        self._by_status: tuple[Survey, list[int], Route] | None = None

    def finds_index(self) -> bool:
        return bool(self._tool.database(self._root) or self._has_status_file())

    def judge(self, survey: Survey) -> Route:
        tool = self._tool
        try:
            if database := tool.database(self._root):
                return self._judge_by_hashes(database, survey)
            if self._has_status_file():
                return self._judge_by_status(survey)
            problem = f"No index of {tool.title} was found for this repository"
        except (InputError, OSError) as error:
            problem = one_line(describe(error), 500).rstrip(".")
        return decide(tool.name, None, survey, {}, iter([("UNKNOWN", f"{problem}.")]))

    def _has_status_file(self) -> bool:
        return self._tool.name == LLMC and llmc_status_file(self._root) is not None

    def _judge_by_status(self, survey: Survey) -> Route:
        files = self._listed(survey, Record({}))
        stamps = take_stamps(self._root, [*LLMC_STATUS_FILES, *files], follow_links=True)
        last = self._by_status  # git takes far longer than the stamps do
        if not (last and last[0] is survey and still_hold(last[1], stamps)):
            [scope] = self._listings
            last = self._by_status = survey, stamps, judge_by_status(survey, files, scope.fits)
        return last[2]

    def _judge_by_hashes(self, database: Path, survey: Survey) -> Route:
        record = self._read(database)
        if self._has_status_file():
            record = marked_state(self._root, record)
        hashes = self._hash(list(record.hashes))
        unreadable = [path for path, digest in hashes.items() if digest == _UNREADABLE]
        changes = {
            path: _REMOVED if digest == _REMOVED else "changed"
            for path, digest in hashes.items()
            if digest not in (record.hashes[path], _UNREADABLE)
        }
        doubt = ""
        try:
            listed = self._listed(survey, record)
            unreadable += (path for path in listed if path.endswith("/"))
            new = (path for path in listed if path not in hashes)
            changes |= {path: "added" for path in new if os.path.isfile(self._root / path)}
        except InputError as error:
            doubt = f"New files could not be looked for: {one_line(describe(error), 300).rstrip('.')}."
        if unreadable:
            doubt = f"{plural(len(unreadable), 'path')} could not be read, such as {one_line(unreadable[0])}."
        built = clock.iso(int(written_at(database) * clock.SECOND))
        status = IndexStatus(
            storable(str(self._root)), record.state, built, record.commit, "1", record.problem
        )

        def findings() -> Iterator[Conclusion]:
            yield "FRESH", f"{self._shown(database)} has the hashes of {plural(len(hashes), 'file')}."
            yield state_finding(status)
            yield "FRESH", commit_remark(status, survey)
            if changes:
                yield "STALE", f"{count_changes(changes)} since the index was built. {doubt}".strip()
            if doubt:
                yield "UNKNOWN", doubt
            yield "FRESH", f"The index's hashes match the disk: {plural(len(hashes), 'file')} checked."

        return decide(self._tool.name, status, survey, changes, findings())

    def _read(self, database: Path) -> Record:
        stamps = take_stamps(self._root, parts_of_database(database))
        if not (self._record and self._record[0] == database and still_hold(self._record[1], stamps)):
            try:
                record = read_database(database, lambda opened: self._tool.read(opened, self._root))
            except InputError as error:
                raise InputError(f"{self._shown(database)} cannot be used: {error}") from error
            self._record = database, stamps, record
        return self._record[2]

    def _listed(self, survey: Survey, record: Record) -> list[str]:
        """Returns the files that the tool would index now."""
        known, self._listings = self._listings, {}
        for scope in self._tool.scopes(self._root, record):
            git = survey.git if scope.ignore_files else None
            listing = known.get(scope)
            if not (listing and listing.uses_git == bool(git) and listing.holds(self._root)):
                listing = ScopedWalk(self._root, scope).listing(git)
            self._listings[scope] = listing
        return [path for listing in self._listings.values() for path in listing.files]

    def _hash(self, paths: list[str]) -> dict[str, str]:
        known, self._hashes = self._hashes, {}
        # The tools read through links, so it is the target that must not have changed.
        for path, stamp in zip(paths, take_stamps(self._root, paths, follow_links=True), strict=True):
            before, digest = known.get(path, (UNSETTLED, ""))
            if before != stamp or stamp == UNSETTLED or digest == _UNREADABLE:
                digest = self._hash_of(path)
            self._hashes[path] = stamp, digest
        return {path: digest for path, (_, digest) in self._hashes.items()}

    def _hash_of(self, path: str) -> str:
        try:
            # Anything but a file is left unopened: a pipe or a device could be named like one.
            if not stat.S_ISREG(os.stat(f"{self._root}/{path}").st_mode):
                return _REMOVED
            with open(f"{self._root}/{path}", "rb") as file:
                return self._tool.hash(path, file)
        except (FileNotFoundError, NotADirectoryError):
            return _REMOVED
        except OSError:
            return _UNREADABLE

    def _shown(self, database: Path) -> str:
        return one_line(str(database).removeprefix(f"{self._root}/"))
