"""Turns code and questions into the same lower-case terms."""

import re

_PART = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_ENGLISH = """
    a about an and any are as at be been being but by can could did do does each for from had has have how i
    if in into is it its may me my of on or our should so some such than that the their them then there these
    they this those to was we were what when where whether which who whose why will with would you your
"""
_KEYWORDS = "self def const let var func fn pub return else elif none null nil true false"
STOP_WORDS = frozenset(f"{_ENGLISH} {_KEYWORDS}".split())
_LONGEST_WORD = 80  # longer ones are encoded data

# Bytes outside ASCII stay, since they may be letters.
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 10 else 32 for byte in range(256))


def parts_of(text: str) -> list[str]:
    """Returns the lower-case parts of a name: `parseHTTPHeader_v2` gives parse, http, header, v and 2."""
    return [part.casefold() for part in _PART.findall(text)]


def terms_of(text: str) -> list[str]:
    """Returns the parts that are worth looking up."""
    return [part for part in parts_of(text) if len(part) > 1 and part not in STOP_WORDS]


def words_by_line(text: str) -> list[bytes]:
    """Returns each line with spaces in the place of signs."""
    return text.encode(errors="replace").translate(_SEPARATORS).split(b"\n")


def distinct(lines: list[bytes]) -> set[bytes]:
    """Returns the words of these lines once each. Repeating a variable adds no meaning."""
    return set(b" ".join(lines).split())


class Terms(dict[bytes, str]):
    """Remembers each word's terms, since code repeats its words and splitting one is slow."""

    def __missing__(self, word: bytes) -> str:
        terms = self[word] = " ".join(terms_of(word.decode())) if len(word) <= _LONGEST_WORD else ""
        return terms

    def of_words(self, words: set[bytes]) -> str:
        return " ".join(filter(None, map(self.__getitem__, words)))
