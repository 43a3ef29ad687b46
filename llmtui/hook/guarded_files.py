"""Finds the secrets and the settings in a folder, which a command on the whole folder would come across."""

import os
from collections.abc import Iterator

from llmtui.hook.findings import LimitError
from llmtui.hook.patterns import listed
from llmtui.hook.places import Places
from llmtui.hook.rules import paths as known

MAX_FOLDER_ENTRIES = 500_000
# How far below a hidden folder a file can be guarded by its path, as `.config/gh/hosts.yml` is.
_GUARDED_DEPTH = 2


def files_in(places: Places, top: str, follow_links: bool = False) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Yields each entry at any depth, and whether it lies just below a hidden folder.

    Of installed dependencies and of `.git`, only the top level is looked at.
    """
    pending, seen = [(top, _GUARDED_DEPTH * ("/." in top))], {top}
    while pending:
        folder, watched = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            continue  # the command cannot read it either
        places.walked += len(entries)
        if places.walked > MAX_FOLDER_ENTRIES:
            raise LimitError(f"the folders hold more than the limit of {MAX_FOLDER_ENTRIES:,} files")
        descends = folder == top or not listed(os.path.basename(folder), known.INSTALLED_FOLDERS)
        for entry in entries:
            yield entry, watched > 0
            is_link = follow_links and entry.is_symlink()
            if descends and (os.path.isdir(entry) if is_link else entry.is_dir(follow_symlinks=False)):
                real = os.path.realpath(entry) if is_link else entry.path
                if real not in seen:
                    seen.add(real)
                    pending.append((real, _GUARDED_DEPTH if entry.name[0] == "." else watched - 1))


def guarded_in(places: Places, folder: str, kinds: str, follow_links: bool = False) -> list[str]:
    """Returns the files in a folder whose place is one of `kinds`."""
    if (folder, follow_links) not in places.guarded_files:
        names = f"{known.SECRET_NAMES} {known.MAY_HOLD_SECRETS} id_*"
        places.guarded_files[folder, follow_links] = [
            (entry.path, places.kinds_of_file(entry.path))
            for entry, watched in files_in(places, folder, follow_links)
            if watched or entry.name[0] == "." or entry.is_symlink() or listed(entry.name.lower(), names)
            if os.path.isfile(entry) and (follow_links or not entry.is_symlink())
        ]
    wanted = set(kinds.split())
    return [path for path, found in places.guarded_files[folder, follow_links] if found & wanted]
