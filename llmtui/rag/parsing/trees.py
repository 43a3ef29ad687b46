"""Makes a syntax tree in bounded time and memory. The limits are counts, so the result is repeatable."""

import re
from itertools import islice

from tree_sitter import Language, Node, Parser

from llmtui.core.files import MB
from llmtui.rag.parsing.grammars import grammar
from llmtui.rag.parsing.script.mending import errors_in, mended

# A file past a limit is matched as words: its tree would take gigabytes, or hours.
MAX_TOKENS = 400_000
MAX_NESTING = 1_000
MAX_READ_BYTES = 64 * MB  # counts rereading: a grammar reads to the end for each unclosed comment
_SMALL_BYTES = 32_000  # read in one piece, since even the worst such file takes only seconds
_CHUNK_BYTES = 4_096
_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")


def parse(source: bytes, language: str) -> Node | None:
    """Returns the root of the syntax tree, or None if the file is past a limit."""
    loaded = grammar(language)
    root = _parse(source, loaded)
    if not root or not root.has_error or language not in ("javascript", "typescript", "tsx"):
        return root
    text = mended(source, root, language)
    other = _parse(text, loaded) if text != source else None
    return other if other and _damage(other) <= _damage(root) else root


def _damage(root: Node) -> int:
    return sum(1 + error.end_byte - error.start_byte for error in errors_in(root))


def _parse(source: bytes, language: Language) -> Node | None:
    if len(source) > MAX_TOKENS and any(islice(_TOKEN.finditer(source), MAX_TOKENS, None)):
        return None
    reader = _Reader(source)
    root = Parser(language).parse(source if len(source) < _SMALL_BYTES else reader).root_node
    reader.is_counting = False  # `node.text` uses the reader too, and must not count
    return None if reader.allowance < 0 or _is_too_deep(root) else root


class _Reader:
    """Hands out a text in chunks, and ends it early once MAX_READ_BYTES have been asked for."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.allowance = MAX_READ_BYTES
        self.is_counting = True

    def __call__(self, position: int, _: object) -> bytes:
        self.allowance -= _CHUNK_BYTES * self.is_counting
        return self._source[position : position + _CHUNK_BYTES] if self.allowance >= 0 else b""


def _is_too_deep(root: Node) -> bool:
    level = [root]
    for room in range(MAX_NESTING, 0, -1):
        # Only a node with that many descendants can reach so far down.
        level = [child for node in level if node.descendant_count > room for child in node.named_children]
        if not level:
            return False
    return True
