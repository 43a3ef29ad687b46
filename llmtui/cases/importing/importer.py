"""Imports logged tool calls as unlabelled cases: each once, most frequent first, with secrets masked."""

import os
import stat
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.cells import spell_count
from llmtui.cases.editing.drafts import draft_of
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.editing.file_version import FileVersion
from llmtui.cases.editing.open_files import is_bundled
from llmtui.cases.editing.row_text import Row, named_cells, rewritten
from llmtui.cases.importing.call_counts import CallCounts
from llmtui.cases.importing.formats.records import Refusal
from llmtui.cases.importing.ledger import Ledger, ledgers_locked
from llmtui.cases.importing.log_files import SUFFIXES
from llmtui.cases.importing.portable import Checkout
from llmtui.cases.importing.selection import REJECTED, Selection
from llmtui.cases.importing.transcripts import TranscriptReader
from llmtui.cases.model import Case
from llmtui.cases.reading.load import files_under, find_files
from llmtui.core.errors import InputError
from llmtui.core.files import is_read_only
from llmtui.core.folders import Folders
from llmtui.core.gc_pause import collector_paused
from llmtui.core.text import plural


class ImportReport(NamedTuple):
    file: str
    files_read: int
    lines: int
    calls: int
    agents: dict[str, int]
    """The calls of each agent."""
    distinct: int
    added: int
    already_known: int
    recounted: int
    """The number of known cases that were seen again, or refused."""
    rejected: int
    """The number of cases that gained the tag `rejected`."""
    deleted: int
    """The number of calls whose cases an earlier import added, and that have been deleted or changed."""
    left_out: int
    """The number of distinct calls past the limit on one import. Importing again adds the next ones."""
    masked: int
    """The number of new cases that held a secret."""
    unusable: dict[str, int]
    notes: list[str]

    def summary(self) -> list[str]:
        """Returns what to tell the user, most important first."""
        agents = ", ".join(f"{name} {count:,}" for name, count in self.agents.items())
        masked = f"Masked secrets in {plural(self.masked, 'case')}. Look for others"
        masked = masked if self.masked else "No secret was recognised. Look for any"
        lines = [
            (True, f"Added {plural(self.added, 'unlabelled case')} to {self.file}."),
            (self.recounted, f"Counted new calls for {plural(self.recounted, 'case')} that you had."),
            (self.rejected, f"Tagged {plural(self.rejected, 'case')} {REJECTED}, for a refusal at a prompt."),
            (self.added, f"{masked} before you commit the file."),
            (
                True,
                f"Read {plural(self.lines, 'line')} in {plural(self.files_read, 'file')}: "
                f"{plural(self.calls, 'call')} ({agents}), {self.distinct:,} different, "
                f"{self.already_known:,} already known.",
            ),
            *((True, f"Could not use {count:,}: {cause}.") for cause, count in self.unusable.items()),
            (self.deleted, f"Left out {plural(self.deleted, 'call')} whose case you deleted or changed."),
            (
                self.left_out,
                f"Left out {plural(self.left_out, 'rarer call')}. Import again to add the next ones.",
            ),
        ]
        return [line for is_told, line in lines if is_told]


def default_target(project_cases: Sequence[Path]) -> Path:
    first = project_cases[0] if project_cases else Path("cases.csv")
    return first / "imported.csv" if first.is_dir() else first


def existing_files(project_cases: Sequence[Path]) -> list[Path]:
    """Returns a project's case files. It may name a file or a folder that no import has filled yet."""
    files = (file for path in project_cases for file in (files_under(path) if path.is_dir() else [path]))
    return [file for file in files if file.is_file()]


@collector_paused()
def import_cases(
    sources: Sequence[Path],
    target: Path,
    beside: Sequence[Path],
    limit: int,
    stop: threading.Event | None = None,
    *,
    project: Path | None = None,
    folders: Folders | None = None,
    exact: bool = False,
) -> ImportReport:
    """Appends at most `limit` calls to `target`. One that is in it or in a file `beside` it is only counted.

    With `exact`, edits of one file stay apart, as do the other calls that would make one case.
    """
    if target.name.lower().endswith(SUFFIXES) or target.is_dir():
        raise InputError(f"{target} cannot take the cases. Name a CSV file.")
    beside = existing_files(beside)
    files, reader = find_files(sources, SUFFIXES), TranscriptReader(stop)
    checkout, ledger_folder = Checkout(project or Path.cwd()), (folders or Folders.locate()).data / "imports"
    with tempfile.TemporaryFile() as spool, ledgers_locked(ledger_folder):
        editor = CaseEditor([*beside, target]) if target.exists() else CaseEditor(beside, new=target)
        counts = CallCounts(spool, reader.unusable, checkout, exact=exact)
        _count(files, reader, counts)
        ledgers = {
            file.path.resolve(): Ledger(ledger_folder, file.path, (row.case.id for row in file.rows))
            for file in editor.open_files
        }
        picked = Selection(editor, checkout, reader.unusable, exact=exact)
        picked.fill(counts, ledgers[target.resolve()], limit)
        added = editor.add_all(map(draft_of, picked.new_cases(ledgers[target.resolve()])), target)
        recounted = _recount(editor, picked, ledgers)
        if added and not target.exists() and not all(_is_public(path, target) for path in files):
            _create_private(target)
        notes = editor.save() if added or recounted else []
        for ledger in ledgers.values():
            ledger.save()
    return ImportReport(
        file=str(target),
        files_read=len(files),
        lines=reader.lines,
        calls=counts.calls.total(),
        agents=dict(counts.calls.most_common()),
        distinct=len(counts),
        added=len(added),
        already_known=len(picked.known),
        recounted=len(recounted),
        rejected=sum(REJECTED in case.tags for case in added)
        + sum(old.tags != new.tags for old, new in recounted),
        deleted=picked.deleted,
        left_out=picked.left_out,
        masked=picked.masked,
        unusable=dict(reader.unusable),
        notes=notes,
    )


def _count(files: Sequence[Path], reader: TranscriptReader, counts: CallCounts) -> None:
    for path in files:
        counts.begin_log(path.name)
        for found in reader.read(path):
            if isinstance(found, Refusal):
                counts.refuse(found)
            else:
                counts.add(found, reader.agent)
    if not counts.calls:
        raise InputError(
            f"Found no tool call in {plural(reader.lines, 'line')} of {plural(len(files), 'file')}. "
            "Expected a log of Claude Code, Codex, Gemini CLI or Copilot CLI, "
            "or JSON objects with tool_name and tool_input."
        )


def _recount(editor: CaseEditor, picked: Selection, ledgers: dict[Path, Ledger]) -> list[tuple[Case, Case]]:
    """Writes new counts into the rows of known cases, and returns each such case before and after."""
    changes: list[tuple[Case, Case]] = []
    for file in editor.open_files:
        if is_bundled(file.path) or is_read_only(file.path):
            continue
        if changed := picked.recounted(file.path, ledgers[file.path.resolve()]):
            changes += ((row.case, changed[row.case.id]) for row in file.rows if row.case.id in changed)
            file.rows = [
                _holding(row, changed[row.case.id]) if row.case.id in changed else row for row in file.rows
            ]
    return changes


def _holding(row: Row, case: Case) -> Row:
    cells = {("seen", 0): spell_count(case.seen)}
    if case.tags != row.case.tags:
        cells["tags", 0] = f"{named_cells(row).get('tags', '')} {REJECTED}".lstrip()
    return rewritten(row, cells)


def _is_public(log: Path, target: Path) -> bool:
    """True if everyone who can reach the target's folder can read the log."""
    folders = set(log.resolve().parents) - set(target.resolve().parents)
    needs = {log: stat.S_IRGRP | stat.S_IROTH, **dict.fromkeys(folders, stat.S_IXGRP | stat.S_IXOTH)}
    return all(path.exists() and path.stat().st_mode & bits == bits for path, bits in needs.items())


def _create_private(target: Path) -> None:
    """Creates the case file with only its header. A save keeps the permissions of a file that exists."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        suppress(FileExistsError),
        open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file,
    ):
        file.write(FileVersion.empty(target).holding([])[1])
