"""Reads one source file into an `Entry`, for the index and for files that are read live."""

import hashlib
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.files import MB
from llmtui.core.text import decode
from llmtui.rag.languages import TEXT, language_of
from llmtui.rag.parsing.facts import NO_FACTS, Facts

MAX_SOURCE_BYTES = 4 * MB

_SEPARATORS = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))


class Content(NamedTuple):
    digest: bytes
    skipped: str = ""
    """Why the file is left out: "binary", "too large", "link" or "unreadable"."""
    text: str = ""


@dataclass(slots=True)
class Entry:
    path: str
    stamp: int
    digest: bytes
    skipped: str
    words: str
    """The file's distinct words, separated by spaces, so that a query can skip files that lack a word."""
    facts: Facts = NO_FACTS

    @classmethod
    def of(cls, path: str, stamp: int, content: Content) -> "Entry":
        return cls(path, stamp, content.digest, content.skipped, f" {' '.join(words_in(content.text))} ")

    @classmethod
    def from_fields(cls, fields: tuple[Any, ...]) -> "Entry":
        path, stamp, digest, skipped, words, facts = fields
        return cls(path, stamp, digest, skipped, words, Facts._make(facts))

    def fields(self) -> tuple[Any, ...]:
        """Returns the fields as a tuple that `marshal` can write."""
        return self.path, self.stamp, self.digest, self.skipped, self.words, tuple(self.facts)

    @property
    def needs_parsing(self) -> bool:
        return not self.facts.outline and not self.skipped and language_of(self.path) != TEXT

    def parse(self, text: str) -> None:
        from llmtui.rag.parsing.extract import extract

        self.facts = extract(text, language_of(self.path) or TEXT)


def words_in(text: str) -> set[str]:
    if text.isascii():  # twice as quick as the pattern
        return set(text.encode().translate(_SEPARATORS).decode().split())
    return set(re.findall(r"\w+", text))


def read_content(root: Path, path: str) -> Content:
    try:
        # O_NONBLOCK, because a pipe can be named like a source file.
        descriptor = os.open(f"{root}/{path}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            found = os.fstat(descriptor)
            if not stat.S_ISREG(found.st_mode):
                return _skipped("unreadable")
            if found.st_size > MAX_SOURCE_BYTES:
                return _skipped("too large")
            with open(descriptor, "rb", closefd=False) as file:
                data = file.read(found.st_size)
        finally:
            os.close(descriptor)
    except OSError:
        return _skipped("link" if os.path.islink(f"{root}/{path}") else "unreadable")
    text = _text_of(data, path)
    if "\0" in text:
        return _skipped("binary")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Content(hashlib.sha256(data).digest()[:16], "", text)


def _text_of(data: bytes, path: str) -> str:
    with suppress(UnicodeDecodeError):  # spares nearly every file the cost of detection
        return data.decode("utf-8-sig")
    with suppress(InputError):
        return decode(data, Path(path)).text
    return data.decode(errors="replace")  # in other encodings, identifiers are still ASCII


def _skipped(cause: str) -> Content:
    return Content(cause.encode(), cause)
