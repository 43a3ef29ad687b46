"""Counts equal calls in bounded memory, however large the input is."""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import IO, NamedTuple

from llmtui.cases.importing.formats.records import Record, RecordedCall, Refusal
from llmtui.cases.importing.portable import Checkout
from llmtui.cases.tools import BOOKKEEPING

MAX_CALL_CHARACTERS = 100_000
MAX_DISTINCT_CALLS = 500_000
MAX_CALLS = 1_000_000

LARGE_CALL = f"a call of more than {MAX_CALL_CHARACTERS:,} characters"
UNWRITABLE_CALL = "a call that nests too deeply or is not text"
UNTALLIED_CALL = f"a call after {MAX_CALLS:,} calls, or after {MAX_DISTINCT_CALLS:,} different ones"

# Calls that agree in these keys are one case, with the rest of the first one's input. No rule sees the rest.
_TELLING_KEYS = {
    **dict.fromkeys(BOOKKEEPING, ()),
    **dict.fromkeys(("Write", "Edit", "MultiEdit"), ("file_path",)),
    **dict.fromkeys(("Agent", "Task"), ("subagent_type", "isolation")),
    "NotebookEdit": ("notebook_path",),
    "WebFetch": ("url",),
    "Skill": ("skill",),
}
_LONGEST_SAMPLE = 2_000
# A refusal follows its call closely, so older calls are forgotten.
_RECENT_CALLS = 10_000
_encode = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


def digest(text: str) -> int:
    """Returns an even 64-bit hash that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) & -2


def identity_of(tool: str, given: Record, cwd: str, *, exact: bool) -> str:
    """Returns a text that is equal for calls that make one case."""
    if not exact and (keys := _TELLING_KEYS.get(tool)) is not None:
        given = {key: given.get(key) for key in keys}
    if len(given) == 1 and isinstance((item := next(iter(given.items())))[1], str):
        return f"{tool}\0{cwd}\0{item[0]}\0{item[1]}"  # encoding would take most of a call's time
    return f"{tool}\0{cwd}\0{_encode(given)}"


class CountedCall(NamedTuple):
    tool: str
    given: Record
    cwd: str
    agent: str
    sightings: list[int]
    """An even number for each time that it was made, and the next odd one if the user refused it then."""
    size: int


class CallCounts:
    """Counts equal calls in memory, and keeps their text in `spool`, an unnamed temporary file."""

    def __init__(self, spool: IO[bytes], unusable: Counter[str], checkout: Checkout, *, exact: bool) -> None:
        self.calls: Counter[str] = Counter()
        """By agent."""
        self._spool, self._unusable, self._checkout, self._exact = spool, unusable, checkout, exact
        self._index_of: dict[int, int] = {}
        self._counts: list[int] = []
        self._offsets = array("Q", [0])
        self._known: set[int] = set()
        # Each sighting names the one before it of the same call, which takes less memory than lists.
        self._sightings, self._earlier, self._latest = array("Q"), array("l"), array("l")
        self._recent: dict[str, list[tuple[int, int]]] = {}
        self._log_name, self._trail = "", 0

    def __len__(self) -> int:
        return len(self._counts)

    def begin_log(self, name: str) -> None:
        self._log_name, self._trail = name, 0
        self._recent.clear()

    def add(self, call: RecordedCall, agent: str) -> None:
        if len(self._recent) > 2 * _RECENT_CALLS:
            self._recent = dict([*self._recent.items()][-_RECENT_CALLS:])
        self._recent[call.call_id] = made = []
        for tool, logged in call.calls:
            try:
                given, cwd = self._checkout.portable(tool, logged, call.start, call.cwd)
                identity = identity_of(tool, given, cwd, exact=self._exact)
                index = self._index_of.get(hash(identity))
                if index is None and (index := self._new(identity, tool, given, cwd, agent)) is None:
                    self.calls[agent] += 1
                    continue
            except (UnicodeError, RecursionError):
                self._unusable[UNWRITABLE_CALL] += 1
                continue
            made.append((index, sighting := self._sighting(call, identity)))
            if self._note(index, sighting):
                self._counts[index] += 1
                self.calls[agent] += 1

    def refuse(self, refusal: Refusal) -> None:
        for index, sighting in self._recent.get(refusal.call_id, ()) if refusal.call_id else ():
            self._note(index, sighting + 1)

    def most_frequent(self) -> Iterator[tuple[int, int]]:
        """Yields each call's index and the hash of its identity. No call may be added afterwards."""
        hashes = array("q", self._index_of)
        self._known.clear()
        self._index_of.clear()
        for index in sorted(range(len(self)), key=self._counts.__getitem__, reverse=True):
            yield index, hashes[index]

    def call_at(self, index: int) -> CountedCall:
        self._spool.seek(self._offsets[index])
        text = self._spool.read(self._offsets[index + 1] - self._offsets[index]).decode()
        tool, given, cwd, agent = json.loads(text)
        return CountedCall(tool, given, cwd, agent, [*self._sightings_of(index)], len(text))

    def _new(self, identity: str, tool: str, given: Record, cwd: str, agent: str) -> int | None:
        if not self._exact and (telling := _TELLING_KEYS.get(tool)) is not None:
            given = {key: value if key in telling else _sample(value) for key, value in given.items()}
        text = _encode([tool, given, cwd, agent]).encode()
        if len(text) > MAX_CALL_CHARACTERS or len(self) >= MAX_DISTINCT_CALLS:
            self._unusable[LARGE_CALL if len(text) > MAX_CALL_CHARACTERS else UNTALLIED_CALL] += 1
            return None
        self._index_of[hash(identity)] = index = len(self._counts)
        self._counts.append(0)
        self._latest.append(-1)
        self._offsets.append(self._offsets[-1] + self._spool.write(text))
        return index

    def _sighting(self, call: RecordedCall, identity: str) -> int:
        """Returns a number that stands for this one time that the call was made, in any import."""
        if call.call_id:
            return digest(call.lasting_id + identity)
        # Without an id, a call is known by all such calls before it, which stay as they are when a log grows.
        self._trail = digest(f"{self._trail}{call.occasion or self._log_name}{identity}")
        while not call.occasion and self._trail in self._known:
            self._trail = digest(str(self._trail))
        return self._trail

    def _note(self, index: int, sighting: int) -> bool:
        """Returns False for a sighting that is known, as when a resumed session repeats its history."""
        if sighting in self._known:
            return False
        if len(self._known) >= MAX_CALLS:
            self._unusable[UNTALLIED_CALL] += 1
            return False
        self._known.add(sighting)
        self._earlier.append(self._latest[index])
        self._latest[index] = len(self._sightings)
        self._sightings.append(sighting)
        return True

    def _sightings_of(self, index: int) -> Iterable[int]:
        position = self._latest[index]
        while position >= 0:
            yield self._sightings[position]
            position = self._earlier[position]


def _sample(value: object) -> object:
    """Cuts a long text after a whole line, since half a secret would not be recognised."""
    if isinstance(value, str) and len(value) > _LONGEST_SAMPLE and "PRIVATE KEY" not in value:
        return value[: value.rfind("\n", 0, _LONGEST_SAMPLE) + 1]
    return value
