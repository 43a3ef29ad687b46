"""Rewrites valid code that the TypeScript and JavaScript grammars cannot read, and keeps every byte offset.

Only the parser sees the rewritten text. Names are still read from the file as it is.
"""

import re

from tree_sitter import Node

# With no semicolons between generic overloads, the grammar can lose the whole rest of the file.
_COMMENTS = rb"(?:\s*+(?:/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/|//.*+)){0,20}+"
_UNSEPARATED_OVERLOAD = re.compile(
    rb"^(?!.*(?://|=>\n))(.*[\w>\])}]\n%b\s*) <(?=[\w\n])" % _COMMENTS, re.MULTILINE
)
# Keywords in places where they are names, types that are imported in place, and escapes in template types.
_UNREADABLE = re.compile(
    rb"""
    \b(?:using|abstract|accessor|unique|satisfies|declare|override)(?=[ ]*[?!]?[:.(=,;)}\]])
    | \bin(?:\d\w*|(?=\??:))
    | (?<=[ ]as[ ])(?:await|break|case|catch|class|continue|delete|do|else|false|finally|for|function|if|in
                     |let|new|null|return|switch|throw|true|try|void|while|with)(?=\s*[,}])
    | (?<=typeof[ ])import\(["'][^"'\n]*["']\)
    | import\(["'][^"'\n]*["']\)(?=\.[A-Z])
    | \\[\\`]
    """,
    re.VERBOSE,
)
# `export type *`, and the variance of a type parameter.
_UNKNOWN_MODIFIER = re.compile(
    rb"(?<=export )type(?= \*)|(?<=[<\s])(?<!\w )(?:in out|in|out)(?= [A-Z_]\w*(?:[,>]| extends | =))"
)
_LONE_AMPERSAND = re.compile(rb"(?<!&)&(?![&=]|#?\w+;)")


def mended(source: bytes, root: Node, language: str) -> bytes:
    text = _UNREADABLE.sub(lambda found: b"_" * len(found[0]), source)
    text = _UNKNOWN_MODIFIER.sub(lambda found: b" " * len(found[0]), text)
    if language == "typescript":
        for _ in range(2):  # A match takes the start of the next overload, so one pass mends every other one.
            text = _UNSEPARATED_OVERLOAD.sub(rb"\1;<", text)
        return text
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
