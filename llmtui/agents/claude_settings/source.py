"""The text of one of Claude Code's JSON files, and the line on which each value stands."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.agents.answers import AGENT_JSON
from llmtui.agents.loaded_settings import Keys, Places, Problem, SettingsFile
from llmtui.core.text import one_line

_TOKEN = re.compile(r"[^\s,:]")


class Source(NamedTuple):
    path: Path
    name: str
    text: str

    def parse(self, outcome: str) -> dict[str, Any] | Problem:
        """Returns the file's object, or else a problem that says what Claude Code then does."""
        line = 0
        try:
            data = AGENT_JSON.decode(self.text if self.text.strip() else "{}")
        except json.JSONDecodeError as error:
            if self.text.startswith("\ufeff") or "\0" in self.text:
                flaw, fix = "is not plain UTF-8", "Save it as UTF-8 without a byte order mark."
            else:
                line, flaw = error.lineno, f"is not valid JSON ({error.msg})"
                fix = 'Mend it: JSON has no comments, no trailing commas and no other quotes than ".'
        except (ValueError, RecursionError):
            flaw, fix = "nests too deeply, or holds a number that JSON cannot hold", "Remove that value."
        else:
            if isinstance(data, dict):
                return data
            flaw, fix = "does not hold a JSON object", "Put its keys between { and }."
        return Problem(self.name, line, "", f"This file {flaw}, so Claude Code {outcome}. {fix}", True)

    def problem(self, keys: Keys, message: str, drops_file: bool = False) -> Problem:
        return Problem(self.name, self._line_of(keys), place_of(keys), message, drops_file)

    def _line_of(self, keys: Keys) -> int:
        """Returns the line of the value under these keys, or of the nearest one around it that exists."""
        position = next_token(self.text, 0)
        for key in keys:
            if (found := members(self.text, position).get(key)) is None:
                break
            position = found
        return self.text.count("\n", 0, position) + 1


@lru_cache(maxsize=32)
def members(text: str, start: int) -> dict[str | int, int]:
    """Returns the position of each value in the object or list that starts here."""
    positions: dict[str | int, int] = {}
    if (opening := text[start : start + 1]) not in ("{", "["):
        return positions
    position = next_token(text, start + 1)
    while text[position] not in "]}":
        key: str | int = len(positions)
        if opening == "{":
            key, position = AGENT_JSON.raw_decode(text, position)
        positions[key] = next_token(text, position)
        position = next_token(text, AGENT_JSON.raw_decode(text, positions[key])[1])
    return positions


def next_token(text: str, position: int) -> int:
    found = _TOKEN.search(text, position)
    return found.start() if found else position


def place_of(keys: Keys) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{one_line(key, 80)}" for key in keys)
    return "".join(steps).removeprefix(".")


def problem_at(file: SettingsFile, keys: Keys, message: str) -> Problem:
    """Returns a problem at these keys of a file's data. Its place counts the skipped entries too."""
    written: Keys = ()
    for key in keys:
        if isinstance(key, int):
            for gone in sorted(int(lost[-1]) for lost in file.written.left_out if lost[:-1] == written):
                key += gone <= key
        written += (key,)
    if written[:1] == ("hooks",):
        written = file.written.hooks_at + written[1:]
    return Source(file.path, file.name, file.written.text).problem(written, message)


def short_name(path: Path, places: Places) -> str:
    if path.is_relative_to(places.project) and places.project != places.home:
        return str(path.relative_to(places.project))
    return f"~/{path.relative_to(places.home)}" if path.is_relative_to(places.home) else str(path)
