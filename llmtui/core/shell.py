"""The simple commands of a shell script, found by parsing it. Nothing here runs anything."""

import threading
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

# Claude Code also stops parsing commands at this length.
MAX_SCRIPT_CHARACTERS = 10_000

_DECLARATIONS = frozenset({"declaration_command", "unset_command"})
_EXPANSIONS = frozenset({"command_substitution", "process_substitution", "simple_expansion", "expansion"})


class Word(NamedTuple):
    text: str
    """The word as typed, with its quotes."""
    start: int
    end: int
    """`start` and `end` are offsets into the script's UTF-8 bytes."""


class Script(NamedTuple):
    commands: list[list[Word]]
    """Each command's name and arguments, in source order, with those in substitutions and functions."""
    expands: bool
    """True if the script holds a variable or a substitution."""
    defines_function: bool


class _ForEachThread(threading.local):
    def __init__(self) -> None:
        self.parser = Parser(Language(tree_sitter_bash.language()))


_own = _ForEachThread()


def syntax_tree(source: bytes) -> Node:
    return _own.parser.parse(source).root_node


def parse_script(text: str) -> Script | None:
    """Returns the script's commands, or None if the text is too long or is not a valid script."""
    if len(text) > MAX_SCRIPT_CHARACTERS or "\0" in text:
        return None
    source = text.encode(errors="replace")
    root = syntax_tree(source)
    if root.has_error:
        return None
    commands, kinds, pending = [], set(), [root]
    while pending:
        node = pending.pop()
        kinds.add(kind := node.type)
        if kind == "command":
            parts = node.children_by_field_name("name") + node.children_by_field_name("argument")
            commands.append(_words(parts, source))
        elif kind in _DECLARATIONS:
            commands.append(_words(node.children, source))
        pending += reversed(node.named_children)
    return Script(
        [words for words in commands if words], bool(kinds & _EXPANSIONS), "function_definition" in kinds
    )


def _words(nodes: list[Node], source: bytes) -> list[Word]:
    spans = (node.byte_range for node in nodes)
    return [Word(source[start:end].decode(errors="replace"), start, end) for start, end in spans]
