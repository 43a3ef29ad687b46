"""Tells build output from other files before they are deleted. A name only suggests it, and git decides."""

import os
from collections.abc import Sequence

from llmtui.hook import repository
from llmtui.hook.guarded_files import files_in
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.places import Places, is_glob
from llmtui.hook.rules import paths as known


def place_for_deleting(places: Places, reached: Sequence[str], named_as_build: bool) -> str:
    """Returns `build` if all that a path reaches can be made again, and otherwise `project`."""
    existing = [path for path in reached if os.path.lexists(path)]
    top = repository.top_of(os.path.dirname(reached[0]))
    if top is None:
        return "build" if named_as_build else "project"
    if existing and repository.tracked(top, [f":(literal){path}" for path in existing]) != []:
        return "project"
    if named_as_build:
        return "build"
    # A pattern such as `out/` covers a path that does not exist only if that is spelled as a folder.
    paths = existing or [reached[0] + "/" * (not is_glob(reached[0]))]
    all_ignored = repository.ignored(top, paths) == set(paths)
    return "build" if all_ignored and not any(_is_kept(places, path, top) for path in paths) else "project"


def _is_kept(places: Places, path: str, top: str) -> bool:
    """True for what is ignored because it is private or large, and not because a build makes it."""
    if any_listed(words_of(os.path.relpath(path, top)), known.KEPT_WORDS):
        return True
    names = [os.path.basename(path), *(entry.name for entry, _ in files_in(places, path))]
    return any(listed(name.lower(), f"{known.KEPT_FILES} {known.SECRET_NAMES}") for name in names)
