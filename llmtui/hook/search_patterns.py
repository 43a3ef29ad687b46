"""Tells whether a search may match in a file, without running a regular expression that came from outside."""

import re

MAX_SEARCHED_BYTES = 1 << 20
MAX_PATTERN = 2_000

_NEVER = "\0"
_BRACKETS = r"\[\^?\]?(?:\[[:.=][^]]*\]|[^][\\]|\\[^]])*\]"
# Escapes that spell a character by its code or its name, and the flag that makes blanks meaningless.
_UNREADABLE = r"\\[^\WbBdDsSwWAzZtnr]|\(\?[a-zA-Z^-]*x|\(\?[#(]|\(\*"
# The operators of an extended pattern, as a basic one spells them.
_FROM_BASIC = {f"\\{sign}": sign for sign in "(){}|?+"} | dict.fromkeys("(){}|?+", ".")


def may_match(patterns: list[str] | None, path: str, *, any_case: bool) -> bool:
    """False only if the file lacks some text that each pattern needs. None stands for any pattern."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_SEARCHED_BYTES + 1)
    except OSError:
        return False  # the search cannot read the file either
    if patterns is None or len(data) > MAX_SEARCHED_BYTES:
        return bool(data)
    text = data.replace(b"\0", b"").decode("latin-1")  # without its NULs, UTF-16 reads as ASCII does
    for pattern in "\n".join(patterns).split("\n"):
        if len(pattern) > MAX_PATTERN or re.search(_UNREADABLE, pattern.replace("\\\\", "")):
            return True
        folded = any_case or "(?" in pattern
        pattern, searched = (pattern.lower(), text.lower()) if folded else (pattern, text)
        if pattern in searched or any(_may_match(each, searched) for each in _readings(pattern)):
            return bool(data)
    return False


def _readings(pattern: str) -> list[str]:
    """Returns the pattern as an extended and as a basic one, with `.` for each escape and each class."""
    plain = re.sub(rf"\\.|{_BRACKETS}", lambda found: found[0] if found[0] in _FROM_BASIC else ".", pattern)
    if "[" in plain or "]" in plain:  # the dialects disagree on where such a class ends
        return [""]
    basic = re.sub(r"\\.|.", lambda found: _FROM_BASIC.get(found[0], found[0]), plain)
    return [re.sub(r"\\.", ".", plain), basic]


def _may_match(pattern: str, text: str) -> bool:
    def settle(group: re.Match[str]) -> str:
        inside = group[1].removeprefix("?:")
        return "." if inside.startswith("?") or _has_a_choice(inside, text) else _NEVER

    count = 1
    while count:
        pattern, count = re.subn(r"\(([^()]*)\)", settle, pattern)
    return _has_a_choice(pattern, text)


def _has_a_choice(pattern: str, text: str) -> bool:
    needed = re.sub(r"(?:^|[^|])\+*(?:[*?]|\{[\d, ]*\})+", ".", pattern)
    return any(
        all(piece in text for piece in re.split(r"[.^$+(){}]|[^\0-~]", choice))
        for choice in needed.split("|")
    )
