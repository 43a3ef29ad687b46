"""Decodes a user's files, and makes untrusted text safe to show."""

import re
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import InputError

_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# Controls other than tab and newline, and the marks that reorder or break a line.
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]"
_LONE_SURROGATE = r"[\ud800-\udfff]"


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool


class NotTextError(InputError):
    """Names the line of the first byte that is not UTF-8."""

    def __init__(self, data: bytes, path: Path) -> None:
        stray = re.search(f"{_LONE_SURROGATE}|$", text := data.decode(errors="surrogateescape"))
        assert stray
        self.line = len(f"{text[: stray.start()]}.".encode().splitlines())
        self.complaint = (
            f"the byte 0x{stray[0].encode(errors='surrogateescape').hex()} is not UTF-8, and the file is not "
            "plainly UTF-16 or Windows-1252 either. Type that character again. Save it as UTF-8."
        )
        super().__init__(f"{path}:{self.line}: {self.complaint}")


def decode(data: bytes, path: Path) -> Decoded:
    """Decode a file that was saved as UTF-8, UTF-16 or Windows-1252. A mix of them is refused."""
    from charset_normalizer import from_bytes

    # The detector's defaults would reject shell commands as noise, and obey a "coding=" that is only data.
    found = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    best = next((match for match in found if "utf_8" in match.could_be_from_charset), found.best())
    # Windows-1252 accepts nearly any bytes, and would garble each UTF-8 character among them.
    if best is None or (best.encoding == "cp1252" and not data.decode(errors="ignore").isascii()):
        raise NotTextError(data, path)
    return Decoded(str(best), best.encoding, best.bom)


def printable(text: str) -> str:
    """Returns text that is safe for a terminal: colour codes are dropped, and other controls are escaped."""
    if text.isprintable():
        return text
    text = re.sub(_COLOUR_CODE, "", text).replace("\r\n", "\n")
    return re.sub(f"{CONTROL}|{_LONE_SURROGATE}", lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int = 200) -> str:
    """Returns printable text on a single line of at most `limit` characters."""
    if len(text) <= limit and text.isprintable():
        return text
    line = printable(text[: limit * 4]).strip("\n").replace("\n", "⏎").replace("\t", " ")
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """Returns valid Unicode for JSON output, by escaping the undecodable bytes that a file name may hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, choices: list[str]) -> str:
    """Returns a sentence that suggests the closest choice to an unknown word, or else lists them all."""
    from difflib import get_close_matches

    close = get_close_matches(word, choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."
