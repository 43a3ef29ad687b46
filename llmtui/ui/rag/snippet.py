"""Shows an item's line with the lines around it, highlighted."""

import os
from contextlib import suppress
from pathlib import Path

from textual.content import Content
from textual.highlight import highlight

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.core.text import one_line
from llmtui.rag.navigation.items import MAX_SNIPPET_LENGTH
from llmtui.ui.widgets.content import stacked, toned
from llmtui.ui.widgets.table import Row

_LARGEST_FILE = 8 * MB


def snippet_content(root: Path, item: Row, height: int) -> Content:
    first, lines = _lines_around(root / item["file"], item["line"], item["text"], height)
    shown = [one_line(line.expandtabs(4), MAX_SNIPPET_LENGTH) for line in lines]
    indent = min((len(line) - len(line.lstrip()) for line in shown if line.strip()), default=0)
    # A space keeps the highlighter from dropping a blank line at the top.
    code = highlight("\n".join(line[indent:] or " " for line in shown), path=item["file"])
    digits = len(str(first + len(lines)))
    numbered = []
    for number, line in enumerate(code.split("\n", allow_blank=True), first):
        is_hit = number == item["line"]
        gutter = toned(f"{'▶' if is_hit else ' '}{number:{digits}} ", "key" if is_hit else "dim")
        numbered.append(gutter + (line.stylize("on $primary 20%") if is_hit else line))
    return stacked(numbered)


def _lines_around(path: Path, number: int, text: str, height: int) -> tuple[int, list[str]]:
    """Returns the first line number and the lines around a match.

    If the file no longer has that text on that line, or has become a link, only the text is returned.
    """
    with suppress(InputError):
        if os.path.realpath(path) == str(path) and path.is_file():
            lines = read_limited(path, _LARGEST_FILE).decode(errors="replace").split("\n")
            if number <= len(lines) and lines[number - 1].strip("\r\ufeff") == text:
                start = max(0, number - 1 - height // 3)
                return start + 1, [line.rstrip("\r") for line in lines[start : start + max(height, 1)]]
    return number, [text]
