"""A search is harmless or not by what it looks for, and where."""

import os
from collections.abc import Sequence

from llmtui.hook.findings import DENY, OPEN
from llmtui.hook.patterns import any_listed
from llmtui.hook.rules import words
from llmtui.hook.scope import Scope


def judge_search_terms(scope: Scope, folder: str, terms: Sequence[str]) -> None:
    terms = [term.lower() for term in terms]
    if not any_listed(terms, words.HUNTED):
        return
    places = scope.places(folder)
    if places & {"everything", "system", "credentials"}:
        scope.note(DENY, "secrets.hunt", "Searches the machine for credentials", " ".join(terms))
    elif "root" in places:
        has_secrets = any(map(os.path.exists, scope.resolve(os.path.join(folder, ".env"))))
        if has_secrets or any_listed(terms, words.SECRET_VALUES):
            scope.note(OPEN, "secrets.search", "The matches may hold the project's secrets", " ".join(terms))
