"""Backslash escapes, as bash and printf read them."""

import re

from llmtui.hook.findings import UNKNOWN


def unescape(text: str) -> str:
    """Returns the text with the backslash escapes of `$'...'` and printf resolved."""

    def character(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567":
            return chr(int(code, 8) & 0x7F)
        if len(code) > 1:
            return chr(number) if (number := int(code[1:], 16)) < 0x80 else UNKNOWN
        return {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}.get(code, UNKNOWN)

    return re.sub(r"(?s)\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|[0-7]{1,3}|.)", character, text)
