"""Loads the tree-sitter grammar of a language."""

from functools import cache
from importlib import import_module

from tree_sitter import Language

# The package and the function of each grammar that does not follow the usual pattern.
_UNUSUAL = {"typescript": ("typescript", "language_typescript"), "tsx": ("typescript", "language_tsx")}


@cache
def grammar(language: str) -> Language:
    package, function = _UNUSUAL.get(language, (language, "language"))
    return Language(getattr(import_module(f"tree_sitter_{package}"), function)())
