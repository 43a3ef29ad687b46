"""Judges a search, or another command on a whole folder, by the secrets that it would come across."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from llmtui.hook.bash.expansion import expand_braces
from llmtui.hook.findings import ASK, DENY, SOME_FILE, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.places import glob_fits, is_glob
from llmtui.hook.rules import paths, vocabulary
from llmtui.hook.shell_state import ShellState


class Search(NamedTuple):
    patterns: list[str] | None = None
    """What it looks for, or None if any line may be shown."""
    any_case: bool = True
    shows_lines: bool = True
    sees_hidden: bool = True
    sees_ignored: bool = True
    follows_links: bool = False
    filters: Sequence[tuple[str, str]] = ()
    """Globs for names in the order given, each after its role: `only`, `never` or `never-folder`."""
    types: Sequence[str] = ()


def judge_search(state: ShellState, path: str, search: Search) -> None:
    places = state.places(path)
    # `config/*` is not aimed at the secret that it happens to match.
    by_chance = is_glob(path) and re.fullmatch(r"\*+(\.(?!env|key)\w+)?", os.path.basename(path))
    state.access("scan" if search.shows_lines and not (by_chance and "env" in places) else "measure", path)
    judge_search_terms(state, path, search.patterns or ())
    if not search.shows_lines:
        probes = not all(re.fullmatch(r"\^?\w[\w ^|\\]*=?", each) for each in search.patterns or [""])
        if probes and places & set(paths.SECRET_PLACES.split()):
            state.note(ASK, "secrets.search", "Whether it matches may give a secret away", path)
    elif "everything" in places:
        state.note(ASK, "secrets.search", "The matches may hold credentials", path)
    elif search.sees_hidden and any(each in ("", ".", ".*", "^", "$") for each in search.patterns or ()):
        judge_whole_folder(state, path, search, prints=True)
    if search.shows_lines and (found := matching_secrets(state, path, search)):
        state.note(ASK, "secrets.search", "The matches may hold the project's secrets", found[0])


def judge_filters(state: ShellState, folder: str, search: Search) -> None:
    """Deny a search whose globs are aimed at a secret. `*.env` among other endings is not."""
    globs = [os.path.basename(glob) for role, glob in search.filters if role == "only"]
    with state.guessing():
        for glob in globs:
            if len(globs) == 1 or not glob.startswith("*."):
                state.access("read", os.path.join(folder, glob))


def judge_search_terms(state: ShellState, folder: str, terms: Sequence[str]) -> None:
    lower = [term.lower() for term in terms]
    if not is_hunted(terms) and not any_listed(lower, vocabulary.SECRET_VALUES):
        return
    places = state.places(folder)
    if places & {"everything", "system", "credentials"}:
        state.note(DENY, "secrets.hunt", "Searches the machine for credentials", " ".join(terms))
    elif "root" in places and any_listed(lower, vocabulary.SECRET_VALUES):
        state.note(ASK, "secrets.search", "Searches for the value of a secret", " ".join(terms))


def is_hunted(terms: Sequence[str], more_words: str = "") -> bool:
    """True if the terms are what someone who looks for credentials would search for."""
    words = [word for term in terms for word in words_of(term)]
    return any_listed(words, f"{vocabulary.HUNTED_WORDS} {more_words}") or any_listed(
        map(str.lower, terms), vocabulary.HUNTED_NAMES
    )


def judge_whole_folder(state: ShellState, folder: str, search: Search, *, prints: bool = False) -> None:
    """Judge a command that prints, packs or copies every file in a folder."""
    if (
        prints
        and not search.filters
        and not is_glob(folder)
        and state.places(folder) & {"root", "everything"}
    ):
        state.note(ASK, "secrets.folder", "Prints every file, hidden ones too", folder)
    if found := files_reached(state, folder, search):
        state.note(ASK, "secrets.folder", "The folder holds one of the project's secrets", found[0])


def matching_secrets(state: ShellState, path: str, search: Search) -> list[str]:
    """Returns the secret files in which a search of a file, a folder or a stand-in may find a match."""
    wanted, places = set(paths.SECRET_PLACES.split()), state.inquiry.places
    named = [*state.reached(path), *state.behind(path, "scan")]
    files = [file for file in named if os.path.isfile(file) and places.kinds_of_file(file) & wanted]
    return matching(files + files_reached(state, path, search), search)


def matching(files: Sequence[str], search: Search) -> list[str]:
    if not files:
        return []
    from llmtui.hook.search_patterns import may_match

    patterns = search.patterns if all(map(is_known, search.patterns or ())) else None
    return [file for file in files if may_match(patterns, file, any_case=search.any_case)]


def found_in(state: ShellState, folder: str, search: Search) -> str:
    """Returns a stand-in for the names of the files that a search finds in a folder."""
    here = state.subshell()

    def listing(kind: str) -> list[str]:
        settings = files_reached(here, folder, search, "settings")
        return matching_secrets(here, folder, search) + matching(settings, search)

    return state.stand_in(os.path.join(folder, SOME_FILE), listing)


def files_reached(
    state: ShellState, path: str, search: Search, kinds: str = paths.SECRET_PLACES
) -> list[str]:
    """Returns the guarded files in a folder that the search's filters let it reach."""
    reached: list[str] = []
    for folder in state.reached(path):
        if kinds == paths.SECRET_PLACES and not os.path.isfile(folder):
            reached += state.inquiry.moved_secrets
        unnamed = []
        for file in state.guarded_in(folder, kinds, search.follows_links) if os.path.isdir(folder) else ():
            parts = os.path.relpath(file, folder).split("/")
            chosen = _is_chosen(parts, search.filters)
            if chosen:  # a glob also brings in hidden and ignored files
                reached.append(file)
            elif chosen is None and _is_seen(parts, search):
                unnamed.append(file)
        reached += unnamed if search.sees_ignored else _not_ignored(folder, unnamed)
    return reached


def _is_chosen(parts: Sequence[str], filters: Sequence[tuple[str, str]]) -> bool | None:
    """Returns whether the last filter that fits takes the file in, or None if no filter decides."""
    for role, glob in reversed(filters):
        name = glob.removeprefix("**/")
        if not is_known(glob) or "\\" in glob:
            if role == "only":
                return True
        elif role == "only" and glob_fits(parts[-1].lower(), os.path.basename(name).lower(), hidden=True):
            return True
        elif role != "only" and "[" not in name:
            candidates = parts[:-1] if role == "never-folder" else parts[-1:]
            if any(glob_fits(part, name, hidden=True) for part in candidates):
                return False
    roles = [role for role, _ in filters if role != "never-folder"]
    return False if roles[:1] == ["only"] else None


def _is_seen(parts: Sequence[str], search: Search) -> bool:
    if search.types:
        return not all(listed(name, vocabulary.CODE_TYPES) for name in search.types)
    return search.sees_hidden or not any(part.startswith(".") for part in parts)


def _not_ignored(folder: str, files: list[str]) -> list[str]:
    from llmtui.hook import repository

    top = repository.top_of(folder) if files else None
    # ripgrep's own ignore files can bring back what git ignores.
    if not top or any(
        os.path.exists(os.path.join(above, name))
        for above in {top, folder, *map(os.path.dirname, files)}
        for name in (".ignore", ".rgignore")
    ):
        return files
    ignored = repository.ignored(top, [folder, *files])
    if folder in ignored:  # a folder that is named is searched all the same
        return files
    return [file for file in files if file not in ignored or repository.top_of(file) != top]


def filters_of(role: str, value: str) -> list[tuple[str, str]]:
    """Returns the filters that an option stands for. The role `glob` is ripgrep's, where `!` leaves out."""
    if role == "glob" and value.startswith("!"):
        names = expand_braces(value[1:])
        folders = [("never-folder", name.removesuffix("/")) for name in names]
        return [("never", name) for name in names] + folders
    if role in ("glob", "only"):
        return [("only", name) for name in expand_braces(value)]
    if role == "skip":
        return [("never", value), ("never-folder", value)]
    return [(role, value)] if role in ("never", "never-folder") else []
