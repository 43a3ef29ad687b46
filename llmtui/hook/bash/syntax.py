"""Parses shell text within limits, and notices where the tree-sitter grammar and bash disagree."""

import re
import time
from functools import cache
from importlib.machinery import PathFinder

from tree_sitter import Language, Node, Parser

from llmtui.hook.bash.expansion import RESERVED
from llmtui.hook.findings import LimitError

MAX_COMMAND_BYTES = 256 * 1024
# The parser's memory grows with the square of a broken pipeline's length, and other malformed input can make
# it very slow.
MAX_PIPES = 2_000
MAX_PARSE_SECONDS = 1
_CHUNK_BYTES = 1024

# The grammar takes these for white space, where bash takes them for part of a word.
_MISREAD = "\0\r\f\v\ufeff" + RESERVED
_HOLDS_TEXT = ("word", "concatenation", "comment", "heredoc_body", "heredoc_content")
_BLANKS = b" \t\n"


@cache
def _language() -> Language:
    # The package's __init__ imports importlib.resources, which takes a fifth of the hook's time and is not
    # needed here. So only its compiled module is loaded.
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("_binding", package.submodule_search_locations)
    module = spec and spec.loader and spec.loader.create_module(spec)
    if not module:
        raise ImportError("tree-sitter-bash is not installed")
    return Language(module.language())


def parse(source: bytes) -> Node:
    if len(source) > MAX_COMMAND_BYTES:
        raise LimitError(f"the command is longer than the limit of {MAX_COMMAND_BYTES // 1024} KB")
    if source.count(b"|") > MAX_PIPES:
        raise LimitError(f"the command has more than the limit of {MAX_PIPES:,} `|` characters")
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    def read(offset: int, _: object) -> bytes:
        end = offset + _CHUNK_BYTES
        while end < len(source) and source[end] & 0xC0 == 0x80:  # keep a character whole
            end += 1
        return source[offset:end] if time.thread_time() < deadline else b""

    root = Parser(_language()).parse(read).root_node
    if time.thread_time() >= deadline:
        raise LimitError(f"the command takes more than the limit of {MAX_PARSE_SECONDS} s to parse")
    return root


def is_misread(text: str, source: bytes, root: Node) -> bool:
    if root.has_error or any(character in text for character in _MISREAD):
        return True
    # An escaped blank between words is skipped by the grammar, and is a word to bash.
    for found in re.finditer(rb"\\[ \t]", source) if b"\\" in source else ():
        node = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if node is None or not (node.type in _HOLDS_TEXT or "string" in node.type):
            return True
    return False


def is_glued(node: Node, source: bytes) -> bool:
    """True if a comment or a reserved word touches its neighbour, which makes it a plain word to bash."""
    start, end = node.start_byte, node.end_byte
    if node.type == "comment":
        before = source[max(0, start - 2) : start]
        return before[-1:] not in _BLANKS + b";&|(" or before.startswith(b"\\")
    opener = node.children[0].type if node.child_count else ""
    if opener not in ("!", "[[", "{"):
        return False
    after = source[start + len(opener) : start + len(opener) + 1]
    return after not in _BLANKS or (opener == "[[" and source[end - 3 : end - 2] not in _BLANKS)
