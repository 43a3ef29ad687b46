"""One child's share of a recording. Both doors use it, from any process, through a temporary folder."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import combinations
from typing import Any, NamedTuple

RECORDED = "recorded.jsonl"
# A path does not count as the start of a longer name.
_GOES_ON = re.compile(r"[\w-]|\.\w")

Entry = dict[str, Any]
Pairs = tuple[tuple[str, str], ...]


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


class Take(NamedTuple):
    """What llmtui knows of the call in which a hook makes its requests."""

    case: str = ""
    """A digest of the case's id. Two cases may make the same request, and get different replies."""
    repeat: int = 0
    made_up: Pairs = ()
    """The name and value of what is new in each call, such as the id of its session."""
    paths: Pairs = ()
    """The name and value of each folder that differs between checkouts, deepest first."""

    @classmethod
    def here(cls) -> "Take":
        """Returns the take of a program that runs in the current folder."""
        return cls(paths=(("folder", os.getcwd()), ("home", os.path.expanduser("~"))))


class Tape(NamedTuple):
    folder: str
    child: str
    take: Take = Take()

    def as_text(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_text(cls, text: str) -> "Tape":
        folder, child, (case, repeat, *pairs) = json.loads(text)
        made_up, paths = (tuple(map(tuple, some)) for some in pairs)
        return cls(folder, child, Take(case, repeat, made_up, paths))

    def record(self, request: object, reply: Entry) -> None:
        """Keeps a reply under the keys of its request, which is a JSON value and is not kept."""
        from llmtui.gate.replay.replacing import replaced_in

        take = self.take
        stand_ins = {
            spelling: name for name, value in self._own_values for spelling in (value, *_spellings(value))
        }
        entry = {"keys": self._keys(request), "case": take.case, "repeat": take.repeat, **reply}
        entry["body"] = replaced_in(entry["body"], stand_ins)
        # The folder is gone once the command has ended, and a child may outlive it.
        with (
            suppress(FileNotFoundError, NotADirectoryError),
            open(f"{self.folder}/{RECORDED}", "ab", buffering=0) as file,
        ):
            file.write(f"{json.dumps([self.child, entry])}\n".encode())

    def has(self, request: object) -> bool:
        return bool(self._entries(request))

    def reply_to(self, request: object) -> Entry | None:
        """Returns the next recorded reply to this request. The last one also answers any further asking."""
        if not (entries := self._entries(request)):
            return None
        with open(f"{self.folder}/{entries[0]['keys'][0]}.{self.child}", "ab", buffering=0) as turns:
            turns.write(b".")
            entry = entries[min(turns.tell(), len(entries)) - 1]
        for name, value in self._own_values:
            entry["body"] = entry["body"].replace(name, json.dumps(value, ensure_ascii=False)[1:-1])
        return entry

    @property
    def _own_values(self) -> Pairs:
        """What stands in a recorded reply for each of llmtui's own values, which a model may quote."""
        pairs = (*self.take.made_up, *self.take.paths)
        return tuple((f"<llmtui:{name}>", value) for name, value in pairs if value.strip(os.sep))

    def _entries(self, request: object) -> list[Entry]:
        for key in self._keys(request):
            with suppress(FileNotFoundError, NotADirectoryError), open(f"{self.folder}/{key}", "rb") as file:
                if entries := [entry for entry in json.load(file) if entry["repeat"] == self.take.repeat]:
                    own = [entry for entry in entries if entry["case"] == self.take.case]
                    return own or [entry for entry in entries if entry["case"] == entries[0]["case"]]
        return []

    def _keys(self, request: object) -> list[str]:
        """Returns a key for each choice of paths that are replaced, the most literal one first.

        A case may itself name a path, such as /root, that is llmtui's only in some checkouts.
        """
        text = _replaced(json.dumps(request, sort_keys=True), self.take.made_up)
        paths = self.take.paths
        choices = (some for size in range(len(paths) + 1) for some in combinations(paths, size))
        return list(map(digest, dict.fromkeys(_replaced(text, choice) for choice in choices)))


def _replaced(text: str, values: Pairs) -> str:
    for name, value in values:
        for spelling in _spellings(value) if value.strip(os.sep) else ():
            first, *rest = text.split(spelling)
            text = first + "".join(
                (spelling if _GOES_ON.match(part) else f"\0{name}\0") + part for part in rest
            )
    return text


def _spellings(value: str) -> Iterator[str]:
    """Yields a value as it stands in a request's JSON: as text, or inside JSON that a prompt quotes."""
    for in_the_prompt in dict.fromkeys((value, json.dumps(value)[1:-1])):
        yield json.dumps(in_the_prompt)[1:-1]
