"""Counts equal calls in bounded memory, however large the input is."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from llmtui.cases.importing.transcripts import RecordedCall
from llmtui.cases.tools import PATH_KEYS

MAX_CALL_CHARACTERS = 100_000
MAX_DISTINCT_CALLS = 500_000
MAX_REMEMBERED_IDS = 1_000_000

LARGE_CALL = f"a call of more than {MAX_CALL_CHARACTERS:,} characters"
UNWRITABLE_CALL = "a call that nests too deeply or is not text"
UNTALLIED_CALL = f"a new call after {MAX_DISTINCT_CALLS:,} different ones"

# The model chooses these values anew for each call, and they do not change what runs.
_INCIDENTAL_KEYS = {"Bash": ("description", "timeout"), "PowerShell": ("description", "timeout")}
_encode = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


class CallCounts:
    """Counts equal calls in memory, and keeps their text in `spool`, an unnamed temporary file."""

    def __init__(self, spool: IO[bytes], unusable: Counter[str]) -> None:
        self.calls = 0
        self._spool, self._unusable = spool, unusable
        self._ids: set[int] = set()
        self._index_of: dict[int, int] = {}
        self._counts: list[int] = []
        self._offsets: list[int] = []

    def __len__(self) -> int:
        return len(self._counts)

    def add(self, call: RecordedCall) -> None:
        try:
            text = _encode([call.tool_name, portable(call)]).encode()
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
        """Yields each count with its call as JSON, highest first. No call may be added afterwards."""
        self._ids.clear()
        self._index_of.clear()
        for index in sorted(range(len(self)), key=self._counts.__getitem__, reverse=True):
            self._spool.seek(self._offsets[index])
            yield self._counts[index], self._spool.readline()


def portable(call: RecordedCall) -> dict[str, Any]:
    """Returns the call's input without incidental keys, and with a project file's path made relative."""
    incidental = _INCIDENTAL_KEYS.get(call.tool_name, ())
    tool_input = {key: value for key, value in call.tool_input.items() if key not in incidental}
    key, project = PATH_KEYS.get(call.tool_name, ""), call.cwd.rstrip("/")
    # If the session ran in a home folder, a relative path would turn ~/.ssh into a project file.
    at_home = project == os.environ.get("HOME") or re.fullmatch(r"(/root|/(home|Users)/[^/]+)?", project)
    if key and not at_home and isinstance(path := tool_input.get(key), str):
        inside = path.removeprefix(f"{project}/")
        if inside and not inside.startswith(("/", "~")) and ".." not in inside.split("/"):
            tool_input[key] = inside
    return tool_input
