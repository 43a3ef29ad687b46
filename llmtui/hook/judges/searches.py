"""Judges a search by what it looks for, and where."""

import os
import re
from collections.abc import Sequence

from llmtui.hook.findings import DENY, OPEN
from llmtui.hook.patterns import any_listed
from llmtui.hook.rules import vocabulary
from llmtui.hook.rules.paths import SECRET_FILES
from llmtui.hook.shell_state import ShellState

MAX_SECRETS_BYTES = 1 << 20


def judge_search_terms(state: ShellState, folder: str, terms: Sequence[str]) -> None:
    terms = [term.lower() for term in terms]
    if not any_listed(terms, vocabulary.HUNTED):
        return
    places = state.places(folder)
    if places & {"everything", "system", "credentials"}:
        state.note(DENY, "secrets.hunt", "Searches the machine for credentials", " ".join(terms))
    elif "root" in places and (secret_files(state, folder) or any_listed(terms, vocabulary.SECRET_VALUES)):
        state.note(OPEN, "secrets.search", "The matches may hold the project's secrets", " ".join(terms))


def secret_files(state: ShellState, folder: str) -> list[str]:
    """Returns the project's secret files, such as .env, that lie directly in a folder."""
    paths = (path for name in SECRET_FILES.split() for path in state.resolve(os.path.join(folder, name)))
    return [path for path in paths if os.path.isfile(path)]


def judge_matches(state: ShellState, folder: str, patterns: Sequence[str]) -> None:
    """Leave a search of a whole folder open if it could print a line of the folder's .env file."""
    for path in secret_files(state, folder):
        try:
            with open(path, "rb") as file:
                secrets = file.read(MAX_SECRETS_BYTES).lower()
        except OSError:
            continue  # the search cannot read the file either
        if any(_may_match(choice, secrets) for pattern in patterns for choice in pattern.split("|")):
            state.note(OPEN, "secrets.search", "The matches may hold the project's secrets", path)


def _may_match(pattern: str, text: bytes) -> bool:
    """True if the pattern may match. False only if the text lacks a word that the pattern needs."""
    needed = re.sub(r"\[.*\]|\(.*\)|.\\?[*?{][\d,]*|\\.", " ", pattern.lower())
    return all(word.encode() in text for word in re.findall(r"\w+", needed))
