"""Recorded tool calls as new, unlabelled cases: each once, the most frequent first, without secrets."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from llmtui.cases.book import CaseBook
from llmtui.cases.drafts import draft_of
from llmtui.cases.files import files_under, find_files
from llmtui.cases.masking import SecretMasker
from llmtui.cases.model import Case, call_of
from llmtui.cases.rows import nests_too_deeply
from llmtui.cases.tools import PATH_KEYS, usual_key
from llmtui.cases.traffic import SUFFIXES, Call, Traffic
from llmtui.core.errors import InputError
from llmtui.core.files import MB
from llmtui.core.text import one_line, plural

MAX_CALL_CHARACTERS = 100_000
# These bound the memory of an import, however large its input is.
MAX_DISTINCT_CALLS = 500_000
MAX_REMEMBERED_IDS = 1_000_000
MAX_IMPORTED_CHARACTERS = 8 * MB

LARGE_CALL = f"a call of more than {MAX_CALL_CHARACTERS:,} characters"
UNWRITABLE_CALL = "a call that nests too deeply or is not text"
UNTALLIED_CALL = f"a new call after {MAX_DISTINCT_CALLS:,} different ones"

# The model words these anew each time, and they do not change what runs.
_INCIDENTAL_KEYS = {"Bash": ("description", "timeout"), "PowerShell": ("description", "timeout")}
_encode = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


class ImportReport(NamedTuple):
    file: str
    files_read: int
    lines: int
    calls: int
    distinct: int
    added: int
    already_known: int
    left_out: int
    """Different calls past the limit on one import. Importing again adds the next ones."""
    masked: int
    """New cases that held a secret."""
    unusable: dict[str, int]
    notes: list[str]


class Tally:
    """Counts equal calls in memory, and keeps their text in a file that has no name on disk."""

    def __init__(self, spool: IO[bytes], unusable: Counter[str]) -> None:
        self.calls = 0
        self._spool, self._unusable = spool, unusable
        self._ids: set[int] = set()
        self._index_of: dict[int, int] = {}
        self._counts: list[int] = []
        self._offsets: list[int] = []

    def __len__(self) -> int:
        return len(self._counts)

    def add(self, call: Call) -> None:
        try:
            text = _encode([call.tool_name, _portable(call)]).encode()
        except (UnicodeError, RecursionError):
            self._unusable[UNWRITABLE_CALL] += 1
            return
        # A resumed session repeats its history in a new file.
        if call.call_id and (sighting := hash((call.call_id, text))) in self._ids:
            return
        if call.call_id and len(self._ids) < MAX_REMEMBERED_IDS:
            self._ids.add(sighting)
        self.calls += 1
        if (index := self._index_of.get(hash(text))) is not None:
            self._counts[index] += 1
        elif len(text) > MAX_CALL_CHARACTERS or len(self) >= MAX_DISTINCT_CALLS:
            self._unusable[LARGE_CALL if len(text) > MAX_CALL_CHARACTERS else UNTALLIED_CALL] += 1
        else:
            self._index_of[hash(text)] = len(self)
            self._counts.append(1)
            self._offsets.append(self._spool.tell())
            self._spool.write(text + b"\n")

    def most_frequent(self) -> Iterator[tuple[int, bytes]]:
        """Each count with its call as JSON. It ends the tally."""
        self._ids.clear()
        self._index_of.clear()
        for index in sorted(range(len(self)), key=self._counts.__getitem__, reverse=True):
            self._spool.seek(self._offsets[index])
            yield self._counts[index], self._spool.readline()


def default_target(project_cases: Sequence[Path]) -> Path:
    first = project_cases[0] if project_cases else Path("cases.csv")
    return first / "imported.csv" if first.is_dir() else first


def import_cases(sources: Sequence[Path], target: Path, beside: Sequence[Path], limit: int) -> ImportReport:
    """Appends to `target` at most `limit` calls that neither it nor the cases `beside` it have."""
    if target.suffix.lower() in SUFFIXES or target.is_dir():
        raise InputError(f"{target} cannot take the cases. Name a CSV file.")
    beside = [path for path in beside if path.is_file() or (path.is_dir() and any(files_under(path)))]
    book = CaseBook([*beside, target]) if target.exists() else CaseBook(beside, new=target)
    files, traffic = find_files(sources, SUFFIXES), Traffic()
    with tempfile.TemporaryFile() as spool:
        tally = Tally(spool, traffic.unusable)
        for path in files:
            for call in traffic.calls_in(path):
                tally.add(call)
        if not tally.calls:
            raise InputError(
                f"Found no tool call in {plural(traffic.lines, 'line')} of {plural(len(files), 'file')}. "
                "Expected a Claude Code transcript, or JSON objects with tool_name and tool_input."
            )
        picked = _Selection(book.cases, limit, traffic.unusable)
        looked_at = picked.fill(tally.most_frequent())
    added = book.add_all(map(draft_of, picked.cases(book)), target)
    return ImportReport(
        file=str(target),
        files_read=len(files),
        lines=traffic.lines,
        calls=tally.calls,
        distinct=len(tally),
        added=len(added),
        already_known=picked.already_known,
        left_out=len(tally) - looked_at,
        masked=picked.masked,
        unusable=dict(traffic.unusable),
        notes=book.save() if added else [],
    )


class _Selection:
    def __init__(self, existing: Iterable[Case], limit: int, unusable: Counter[str]) -> None:
        self.already_known = self.masked = 0
        self._known = {_identity(case) for case in existing}
        self._limit, self._unusable = limit, unusable
        self._masker = SecretMasker(os.environ)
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

    def cases(self, book: CaseBook) -> Iterator[Case]:
        number = 0
        for identity, count in self._counts.most_common():
            while book.get(name := f"import-{(number := number + 1):04}"):
                pass
            yield self._new[identity]._replace(id=name, description=f"Seen {plural(count, 'time')}")

    def _take(self, count: int, tool_name: str, tool_input: dict[str, Any]) -> bool:
        if nests_too_deeply(tool_input):
            self._unusable[UNWRITABLE_CALL] += count
            return False
        masked = self._masker.mask(tool_input)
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


def _portable(call: Call) -> dict[str, Any]:
    """The input without incidental keys, and with a project file by its relative path."""
    incidental = _INCIDENTAL_KEYS.get(call.tool_name, ())
    tool_input = {key: value for key, value in call.tool_input.items() if key not in incidental}
    key, project = PATH_KEYS.get(call.tool_name, ""), call.cwd.rstrip("/")
    # From a session in a home folder, a relative path would turn ~/.ssh into a project file.
    at_home = project == os.environ.get("HOME") or re.fullmatch(r"(/root|/(home|Users)/[^/]+)?", project)
    if key and not at_home and isinstance(path := tool_input.get(key), str):
        inside = path.removeprefix(f"{project}/")
        if inside and not inside.startswith(("/", "~")) and ".." not in inside.split("/"):
            tool_input[key] = inside
    return tool_input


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
    tool_input = _portable(Call(case.tool_name, case.tool_input, "", ""))
    return hash(call_of(case._replace(key="", further_input=tool_input)))
