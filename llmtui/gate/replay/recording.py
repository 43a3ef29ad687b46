"""The file of `--record` and `--replay`: a heading, and then a line of JSON for each reply."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from llmtui.core.errors import InputError, describe
from llmtui.core.files import MB, check_replaceable, read_limited, write_atomic
from llmtui.core.secret_positions import MARKER
from llmtui.core.secrets import Masker
from llmtui.core.text import decode
from llmtui.gate.replay.replacing import replaced_in
from llmtui.gate.replay.tape import RECORDED, Entry

MAX_RECORDING_BYTES = 256 * MB
_HEADING = {"llmtui_recording": 1}
_OPENING = r'\s*\{\s*"llmtui_recording"'
_KINDS: dict[str, dict[str, type]] = {
    "gateway": {"status": int, "content_type": str, "body": str},
    "library": {"body": str},
}


def read_recording(path: Path) -> list[Entry]:
    lines = re.split(r"\r\n?|\n", decode(read_limited(path, MAX_RECORDING_BYTES), path).text)
    entries: list[Any] = []
    for number, line in ((number, line) for number, line in enumerate(lines, 1) if line.strip()):
        entry = _decoded(line)
        if not entries and entry != _HEADING:
            break
        if entry != _HEADING and not _is_sound(entry):
            raise InputError(
                f"{path}:{number}: this is not a recorded reply. Delete the line, or record again."
            )
        entries.append(entry)
    if not entries:
        raise InputError(f"{path} is not a recording that this llmtui can read. Make one with --record.")
    return [entry for entry in entries if entry != _HEADING]


def _decoded(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _is_sound(entry: object) -> bool:
    if not isinstance(entry, dict) or not (own := _KINDS.get(str(entry.get("door")))):
        return False
    kinds = {"keys": list, "case": str, "repeat": int, **own}
    if not all(type(entry.get(name)) is kind for name, kind in kinds.items()):
        return False
    if entry["door"] == "library" and not isinstance(_decoded(entry["body"]), dict):
        return False
    # A key becomes a file's name, and a content type a header.
    has_keys = bool(entry["keys"]) and all(re.fullmatch(r"[0-9a-f]{24}", str(key)) for key in entry["keys"])
    return has_keys and 200 <= entry.get("status", 200) < 300 and entry.get("content_type", "").isprintable()


def check_recordable(path: Path) -> None:
    """Refuses a file that new replies could not be added to, before any is paid for."""
    try:
        check_replaceable(path, "a recording", _OPENING)
        _write(path, _earlier(path))
    except OSError as error:
        raise InputError(f"Cannot record: {describe(error)}") from error


def unpack(entries: list[Entry], folder: Path, masker: Masker) -> None:
    """Writes a file for each key, so that a hook reads only the replies to its own request."""
    by_key = defaultdict(list)
    for entry in entries:
        for marker in set(re.findall(f"({MARKER})", entry["body"])):
            with suppress(InputError):  # its variable is not set here
                secret = json.dumps(masker.unmask(marker[0]), ensure_ascii=False)[1:-1]
                entry["body"] = entry["body"].replace(marker[0], secret)
        for key in entry["keys"]:
            by_key[key].append(entry)
    for key, some in by_key.items():
        (folder / key).write_text(json.dumps(some))


def add_recorded(folder: Path, path: Path, masker: Masker) -> int:
    """Adds the replies that were left in `folder` to a recording, and returns their number.

    They replace earlier ones to the same request in the same call. Those of other requests stay.
    """
    latest: dict[object, tuple[str, list[Entry]]] = {}
    with suppress(FileNotFoundError), (folder / RECORDED).open() as lines:
        for line in lines:
            with suppress(ValueError):  # the child was killed in mid-line
                child, entry = json.loads(line)
                entry["body"] = replaced_in(entry["body"], dict(masker.markers))
                if latest.get(place := _place_of(entry), ("",))[0] != child:
                    latest[place] = (child, [])
                latest[place][1].append(entry)
    new = [entry for _, entries in latest.values() for entry in entries]
    _write(path, [entry for entry in _earlier(path) if _place_of(entry) not in latest] + new)
    return len(new)


def _place_of(entry: Entry) -> tuple[str, int, str]:
    # The last key has every path replaced, so it is the same in each checkout.
    return entry["case"], entry["repeat"], entry["keys"][-1]


def _earlier(path: Path) -> list[Entry]:
    return read_recording(path) if path.is_file() and path.stat().st_size else []


def _write(path: Path, entries: list[Entry]) -> None:
    lines = map(json.dumps, [_HEADING, *sorted(entries, key=_place_of)])
    write_atomic(path, "".join(f"{line}\n" for line in lines).encode())
