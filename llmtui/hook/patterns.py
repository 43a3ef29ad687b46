"""The small pattern language of the rules. It compiles nothing, because the hook lives for one call."""

from collections.abc import Iterable
from functools import cache


def fits(text: str, pattern: str) -> bool:
    """Whether all of `text` fits `pattern`, in which `*` stands for any characters."""
    if "*" not in pattern:
        return text == pattern
    first, *middle, last = pattern.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not (text.startswith(first) and text.endswith(last)):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def listed(text: str, patterns: str) -> bool:
    """Whether `text` fits one of the patterns, which spaces or `|` separate."""
    exact, wild = _sorted_out(patterns)
    return text in exact or any(core in text and fits(text, pattern) for core, pattern in wild)


@cache
def _sorted_out(patterns: str) -> tuple[frozenset[str], list[tuple[str, str]]]:
    """All the patterns, and those with a `*` after a piece that any text which fits them holds."""
    each = patterns.replace("|", " ").split()
    return frozenset(each), [(one.strip("*").partition("*")[0], one) for one in each if "*" in one]


def any_listed(texts: Iterable[str], patterns: str) -> bool:
    return any(listed(text, patterns) for text in texts)


def words_of(name: str) -> list[str]:
    """The lower-case words of a name such as `test:unit`, `assembleDebug` or `API_KEY`."""
    letters = []
    for before, letter in zip(" " + name, name, strict=False):
        if letter.isupper() and before.islower():
            letters.append(" ")
        letters.append(letter if letter.isalpha() else " ")
    return "".join(letters).lower().split()
