"""The small pattern language of the rules. It compiles nothing, since each process judges only one call."""

from collections.abc import Iterable
from functools import cache

from llmtui.core.secret_words import words_of as words_of


def fits(text: str, pattern: str) -> bool:
    """True if all of `text` fits `pattern`, in which `*` stands for any characters."""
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
    """True if `text` fits one of the patterns, which are separated by spaces or `|`."""
    exact, wild = _sorted_out(patterns)
    return text in exact or any(core in text and fits(text, pattern) for core, pattern in wild)


@cache
def _sorted_out(patterns: str) -> tuple[frozenset[str], list[tuple[str, str]]]:
    """Returns all the patterns as a set, and a list of those with a `*`.

    Each one in the list is paired with a literal piece that every match must contain, as a quick first test.
    """
    each = patterns.replace("|", " ").split()
    return frozenset(each), [(one.strip("*").partition("*")[0], one) for one in each if "*" in one]


def any_listed(texts: Iterable[str], patterns: str) -> bool:
    return any(listed(text, patterns) for text in texts)
