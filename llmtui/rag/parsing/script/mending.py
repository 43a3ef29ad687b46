"""Rewrites valid code that the TypeScript and JavaScript grammars cannot read, and keeps every byte offset.

Only the parser sees the rewritten text. Names are still read from the file as it is.
"""

import re

from tree_sitter import Node

# With no semicolons between generic overloads, the grammar can lose the whole rest of the file.
_UNSEPARATED_OVERLOAD = re.compile(
    rb"^(?!.*(?://|=>\n))(.*[\w>\])}]\n(?:\s*+(?:/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/|//.*+)){0,20}+\s*) <(?=[\w\n])",
    re.MULTILINE,
)
# Words that are keywords only in some places, where they are names.
_SOFT_KEYWORD = re.compile(
    rb"\b(?:(?:using|abstract|accessor|unique|satisfies|declare|override)(?=[ ]*[?!]?[:.(=,;)}\]])|in\d\w*|in(?=\??:))"
)
_IMPORTED_TYPE = re.compile(
    rb"""(?<=typeof )import\(["'][^"'\n]*["']\)|import\(["'][^"'\n]*["']\)(?=\.[A-Z])"""
)
# `export type *`, and the variance of a type parameter.
_UNKNOWN_MODIFIER = re.compile(
    rb"(?<=export )type(?= \*)|(?:(?<=<)|(?<=, )|(?<=  ))(?:in out|in|out)(?= [A-Z_]\w*(?:[,>]| extends | =))"
)
_LONE_AMPERSAND = re.compile(rb"(?<!&)&(?![&=]|#?\w+;)")


def mended(source: bytes, root: Node, language: str) -> bytes:
    text = _SOFT_KEYWORD.sub(lambda found: b"_" + found[0][1:], source)
    text = _IMPORTED_TYPE.sub(lambda found: b"_" * len(found[0]), text)
    text = _UNKNOWN_MODIFIER.sub(lambda found: b" " * len(found[0]), text)
    if language == "typescript":
        return _UNSEPARATED_OVERLOAD.sub(rb"\1;<", text)
    # In the text of JSX, the grammar takes every ampersand for the start of an entity.
    starts = {error.start_byte for error in errors_in(root)}
    return _LONE_AMPERSAND.sub(lambda found: b"|" if found.start() in starts else b"&", text)


def errors_in(root: Node) -> list[Node]:
    pending, errors = [root], []
    while pending:
        node = pending.pop()
        errors += [node] * (node.is_error or node.is_missing)
        pending += (child for child in node.children if child.has_error)
    return errors
