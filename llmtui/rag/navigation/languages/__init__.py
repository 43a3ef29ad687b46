"""One object for each language, which knows its rules for modules and scopes."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from llmtui.rag.navigation.languages.base import Language
from llmtui.rag.navigation.settings import Settings

if TYPE_CHECKING:
    from llmtui.rag.navigation.inference.evaluator import Evaluator

__all__ = ["Language", "Languages"]

_CLASSES = {"python": "Python", "javascript": "JavaScript", "go": "Go", "rust": "Rust", "java": "Java"}


class Languages(dict[str | None, Language]):
    """Makes the object of a language when it is first asked for."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.settings = Settings(evaluator.view.survey.root)

    def __missing__(self, family: str | None) -> Language:
        kind = (
            getattr(import_module(f"{__name__}.{family}"), _CLASSES[family])
            if family in _CLASSES
            else Language
        )
        self[family] = kind(family, self._evaluator, self.settings)
        return self[family]
