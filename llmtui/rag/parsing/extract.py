"""Extracts definitions, bindings and uses from source text, for the index and for files read live."""

import sys
from contextlib import suppress
from importlib import import_module

from tree_sitter import Node

from llmtui.rag.parsing.facts import Facts, Outline, empty_scopes, pack
from llmtui.rag.parsing.trees import MAX_NESTING, parse
from llmtui.rag.parsing.walker import Walker

_SCRIPT = "script.statements", "ScriptWalker"
_WALKERS = {
    "python": ("python.statements", "PythonWalker"),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": ("go.statements", "GoWalker"),
    "rust": ("rust.statements", "RustWalker"),
    "java": ("java.statements", "JavaWalker"),
}
_FRAMES_PER_LEVEL = 6


def extract(text: str, language: str) -> Facts:
    source = text.encode(errors="replace")
    root = parse(source, language)
    # What a grammar makes of broken code can have any shape, and `marshal` refuses the very deepest nesting.
    with suppress(IndexError, ValueError):
        if root is not None:
            return _walk_at_any_depth(root, source, language)
    return pack({}, Outline([], {}), empty_scopes(), is_exact=False)


def _walk_at_any_depth(root: Node, source: bytes, language: str) -> Facts:
    try:
        return _walk(root, source, language)
    except RecursionError:  # Few files nest this deeply, so the limit is raised only for them.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _FRAMES_PER_LEVEL * MAX_NESTING)
        try:
            return _walk(root, source, language)
        finally:
            sys.setrecursionlimit(limit)


def _walk(root: Node, source: bytes, language: str) -> Facts:
    module, name = _WALKERS[language]
    walker: Walker = getattr(import_module(f"llmtui.rag.parsing.{module}"), name)(source, language)
    walker.visit(root)
    walker.uses.pop("", None)  # A grammar makes up an empty name where one is missing.
    outline = Outline(walker.definitions, walker.aliases)
    return pack(dict(walker.uses), outline, walker.scopes, is_exact=not root.has_error)
