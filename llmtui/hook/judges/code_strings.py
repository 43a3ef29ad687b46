"""Tells the strings in a script from its code, and finds those that a call is given.

A string that is only printed, searched for or compared is text, whatever it says.
"""

import re
from collections.abc import Iterator
from itertools import islice

from llmtui.hook.escapes import unescape

_STRING_OR_COMMENT = (
    r"(?s)(?<![^\s;])(?:#|//) [^\n]*"
    r"|(?P<prefix>\b[fFrRbB]{1,2})?(?P<quote>'''|\"\"\"|['\"`])(?P<text>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)"
)
# How far an argument list, or the expression before a method, is followed.
_MAX_SPAN = 400
_MAX_CALLS = 100


class Script:
    def __init__(self, text: str) -> None:
        self.strings: list[str] = []
        self.backquoted: list[str] = []
        self.skeleton = re.sub(_STRING_OR_COMMENT, self._numbered, text)
        """The code without comments, and with `"0"`, `"1"` and so on in place of its strings."""
        self.without_prose = re.sub(_STRING_OR_COMMENT, _unless_prose, text)
        """The code with those of its strings that are single words, or that have code in them."""

    def _numbered(self, found: re.Match[str]) -> str:
        if not found["quote"]:
            return ""
        self.strings.append(re.sub(r"\\[n\\'\"]", lambda escape: unescape(escape[0]), found["text"]))
        self.backquoted += [found["text"]] * (found["quote"] == "`")
        return f'"{len(self.strings) - 1}"'

    def calls(self, pattern: str) -> Iterator[tuple[str, list[str]]]:
        """Yields for each call that matches the code of its arguments, and the strings that reach it."""
        for found in islice(re.finditer(pattern, self.skeleton), _MAX_CALLS):
            before = self.skeleton[max(0, found.start() - _MAX_SPAN) : found.start()]
            # In `Path("a").unlink()`, what the method acts on comes first.
            receiver = (
                re.search(r"(?:\w*\((?:[^()]|\([^()]*\))*\)|\w+)\.$", before) if before[-1:] == "." else None
            )
            is_path = receiver and not re.match(r"require|__import__", receiver[0])
            code = (receiver[0] if receiver and is_path else "") + found[0] + self._arguments(found.end())
            for name in dict.fromkeys(re.findall(r"(?<![.\w])[A-Za-z_]\w*\b(?![(=])", code)):
                values = re.findall(rf"\b{name} *(?:=|\bin\b|\bof\b) *([^;\n]*)", self.skeleton)
                code += "".join(
                    f" {value}" for value in values if not re.match(r"require|open|\w+\.read", value)
                )
            numbers = [int(number) for number in re.findall(r'(?<!require\()"(\d{1,6})"', code)]
            yield (
                code,
                [self.strings[number] for number in numbers[:_MAX_CALLS] if number < len(self.strings)],
            )

    def _arguments(self, start: int) -> str:
        rest, depth = self.skeleton[start : start + _MAX_SPAN], 0
        for index, character in enumerate(rest):
            depth += (character in "([") - (character in ")]")
            if depth < 0 or (depth == 0 and character in ");\n}"):
                return rest[: index + 1]
        return rest


def _unless_prose(found: re.Match[str]) -> str:
    text = found["text"] or ""
    has_code = "${" in text or "#{" in text or ("{" in text and "f" in (found["prefix"] or "").lower())
    return found[0] if found["quote"] and (has_code or " " not in text or text.startswith("/")) else '""'
