"""A JSON file of Claude Code's, read as it reads one, and the line on which each value stands."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.agents.answers import AGENT_JSON
from llmtui.agents.claude_settings.model import Keys, Places, Problem
from llmtui.core.files import read_limited
from llmtui.core.text import one_line
from llmtui.core.toml import MAX_SETTINGS_BYTES

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class Source(NamedTuple):
    path: Path
    name: str
    text: str

    @classmethod
    def read(cls, path: Path, places: Places) -> "Source":
        text = read_limited(path, MAX_SETTINGS_BYTES).decode("utf-8-sig", errors="replace")
        return cls(path, short_name(path, places), text)

    def parse(self) -> dict[str, Any] | Problem:
        """Returns the file's object, or the reason why Claude Code drops the file."""
        line = 0
        try:
            data = AGENT_JSON.decode((self.text.strip() and self.text) or "{}")
        except json.JSONDecodeError as error:
            line, flaw = error.lineno, f"is not valid JSON ({error.msg})"
            fix = 'Mend it: JSON has no comments, no trailing commas and no other quotes than ".'
            if "\0" in self.text:
                line, flaw, fix = 0, "is not saved as UTF-8", "Save it as UTF-8."
        except (ValueError, RecursionError):
            flaw, fix = "nests too deeply, or holds a number that JSON cannot hold", "Remove that value."
        else:
            if isinstance(data, dict):
                return data
            flaw, fix = "does not hold a JSON object", "Put its keys between { and }."
        return Problem(
            self.name, line, "", f"This file {flaw}, so Claude Code ignores all of it. {fix}", True
        )

    def problem(self, keys: Keys, message: str, drops_file: bool = False) -> Problem:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{one_line(key, 80)}" for key in keys)
        return Problem(self.name, self._line_of(keys), place.removeprefix("."), message, drops_file)

    def _line_of(self, keys: Keys) -> int:
        """Returns the line of the value under these keys, or of the nearest one around it that exists."""
        position = self._skip(0)
        for key in keys:
            # Of two equal keys the last one counts.
            if (found := dict(self._members(position)).get(key)) is None:
                break
            position = found
        return self.text.count("\n", 0, position) + 1

    def _members(self, start: int) -> Iterator[tuple[str | int, int]]:
        """Yields the key and the position of each value in the object or list that starts here."""
        if (opening := self.text[start : start + 1]) not in ("{", "["):
            return
        position, count = self._skip(start + 1), 0
        while self.text[position] not in "]}":
            key: str | int = count
            if opening == "{":
                key, position = AGENT_JSON.raw_decode(self.text, position)
                position = self._skip(position)
            yield key, position
            position, count = self._skip(AGENT_JSON.raw_decode(self.text, position)[1]), count + 1

    def _skip(self, position: int) -> int:
        found = _BETWEEN_VALUES.match(self.text, position)
        return found.end() if found else position


def short_name(path: Path, places: Places) -> str:
    if path.is_relative_to(places.project) and not path.is_relative_to(places.user):
        return str(path.relative_to(places.project))
    return f"~/{path.relative_to(places.home)}" if path.is_relative_to(places.home) else str(path)
