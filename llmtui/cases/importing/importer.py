"""Imports recorded tool calls as unlabelled cases: each once, most frequent first, with secrets masked."""

import json
import os
import stat
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.cases.cells import nests_too_deeply
from llmtui.cases.editing.drafts import draft_of
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.editing.file_version import FileVersion
from llmtui.cases.importing.call_counts import UNWRITABLE_CALL, CallCounts, portable
from llmtui.cases.importing.scrub import scrubbed
from llmtui.cases.importing.transcripts import SUFFIXES, RecordedCall, TranscriptReader
from llmtui.cases.model import Case, call_of
from llmtui.cases.reading.load import files_under, find_files
from llmtui.cases.tools import usual_key
from llmtui.core.errors import InputError
from llmtui.core.files import MB
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line, plural

MAX_IMPORTED_CHARACTERS = 8 * MB


class ImportReport(NamedTuple):
    file: str
    files_read: int
    lines: int
    calls: int
    distinct: int
    added: int
    already_known: int
    left_out: int
    """The number of distinct calls past the limit on one import. Importing again adds the next ones."""
    masked: int
    """The number of new cases that held a secret."""
    unusable: dict[str, int]
    notes: list[str]

    def summary(self) -> list[str]:
        """Returns what to tell the user, most important first."""
        lines = [f"Added {plural(self.added, 'unlabelled case')} to {self.file}."]
        if self.added:
            masked = plural(self.masked, "case")
            lines.append(f"Masked secrets in {masked}. Look for others before you commit the file.")
        lines.append(
            f"Read {plural(self.lines, 'line')} in {plural(self.files_read, 'file')}: "
            f"{plural(self.calls, 'call')}, {self.distinct:,} different, "
            f"{self.already_known:,} already known."
        )
        lines += [f"Could not use {count:,}: {cause}." for cause, count in self.unusable.items()]
        if self.left_out:
            lines.append(
                f"Left out {plural(self.left_out, 'rarer call')}. Import again to add the next ones."
            )
        return lines


def default_target(project_cases: Sequence[Path]) -> Path:
    first = project_cases[0] if project_cases else Path("cases.csv")
    return first / "imported.csv" if first.is_dir() else first


def import_cases(
    sources: Sequence[Path],
    target: Path,
    beside: Sequence[Path],
    limit: int,
    stop: threading.Event | None = None,
) -> ImportReport:
    """Appends at most `limit` calls to `target`, skipping those already in it or in the files `beside`."""
    if target.suffix.lower() in SUFFIXES or target.is_dir():
        raise InputError(f"{target} cannot take the cases. Name a CSV file.")
    beside = [path for path in beside if path.is_file() or (path.is_dir() and any(files_under(path)))]
    editor = CaseEditor([*beside, target]) if target.exists() else CaseEditor(beside, new=target)
    files, reader = find_files(sources, SUFFIXES), TranscriptReader(stop)
    with tempfile.TemporaryFile() as spool:
        call_counts = CallCounts(spool, reader.unusable)
        for path in files:
            for call in reader.calls_in(path):
                call_counts.add(call)
        if not call_counts.calls:
            raise InputError(
                f"Found no tool call in {plural(reader.lines, 'line')} of {plural(len(files), 'file')}. "
                "Expected a Claude Code transcript, or JSON objects with tool_name and tool_input."
            )
        picked = _Selection(editor.cases, limit, reader.unusable)
        looked_at = picked.fill(call_counts.most_frequent())
    added = editor.add_all(map(draft_of, picked.cases(editor)), target)
    if added and not target.exists() and not all(_is_public(path, target) for path in files):
        _create_private(target)
    return ImportReport(
        file=str(target),
        files_read=len(files),
        lines=reader.lines,
        calls=call_counts.calls,
        distinct=len(call_counts),
        added=len(added),
        already_known=picked.already_known,
        left_out=len(call_counts) - looked_at,
        masked=picked.masked,
        unusable=dict(reader.unusable),
        notes=editor.save() if added else [],
    )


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


class _Selection:
    def __init__(self, existing: Iterable[Case], limit: int, unusable: Counter[str]) -> None:
        self.already_known = self.masked = 0
        self._known = {_identity(case) for case in existing}
        self._limit, self._unusable = limit, unusable
        self._masker = Masker(os.environ)
        self._new: dict[int, Case] = {}
        self._counts: Counter[int] = Counter()

    def fill(self, calls: Iterable[tuple[int, bytes]]) -> int:
        """Takes calls until a limit is reached, and returns how many it looked at."""
        room, looked_at = MAX_IMPORTED_CHARACTERS, 0
        for count, text in calls:
            if len(self._new) >= self._limit or room <= 0:
                break
            looked_at += 1
            room -= len(text) * self._take(count, *json.loads(text))
        return looked_at

    def cases(self, editor: CaseEditor) -> Iterator[Case]:
        number = 0
        for identity, count in self._counts.most_common():
            while editor.get(name := f"import-{(number := number + 1):04}"):
                pass
            yield self._new[identity]._replace(id=name, description=f"Seen {plural(count, 'time')}")

    def _take(self, count: int, tool_name: str, tool_input: dict[str, Any]) -> bool:
        if nests_too_deeply(tool_input):
            self._unusable[UNWRITABLE_CALL] += count
            return False
        masked = scrubbed(tool_input, self._masker)
        case = _as_case(tool_name, masked)
        identity = _identity(case)
        if identity in self._known or (
            masked != tool_input and _identity(_as_case(tool_name, tool_input)) in self._known
        ):
            self.already_known += 1
            return False
        self._counts[identity] += count  # calls that differ only in a secret are one case
        if identity in self._new:
            return False
        self._new[identity] = case
        self.masked += masked != tool_input
        return True


def _as_case(tool_name: str, tool_input: dict[str, Any]) -> Case:
    # A value with a carriage return stays in the JSON column, where no change of line ends can touch it.
    keys = [
        key
        for key, value in tool_input.items()
        if isinstance(value, str) and "\r" not in value and key and key == key.strip() and key.isprintable()
    ]
    key = usual_key(tool_name) if usual_key(tool_name) in keys else next(iter(keys), "")
    further = {name: value for name, value in tool_input.items() if name != key or not key}
    return Case("", one_line(tool_name), key, tool_input[key] if key else "", further_input=further)


def _identity(case: Case) -> int:
    tool_input = portable(RecordedCall(case.tool_name, case.tool_input, "", ""))
    return hash(call_of(case._replace(key="", further_input=tool_input)))
