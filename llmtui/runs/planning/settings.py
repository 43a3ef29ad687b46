"""Loads the settings that a run tests, and notes in its set-up what was found."""

import hashlib
import json
import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from llmtui.agents.claude_permissions.modes import mode_in
from llmtui.agents.claude_settings.check import problems_in
from llmtui.agents.claude_settings.handlers import variables_in
from llmtui.agents.claude_settings.loading import load_settings, places_for
from llmtui.agents.claude_settings.wiring import Wiring, wiring_of
from llmtui.agents.loaded_settings import Settings
from llmtui.core.folders import Folders
from llmtui.core.secrets import Masker
from llmtui.runs.records import Setup


def with_settings(setup: Setup, masker: Masker, folders: Folders) -> tuple[Setup, Wiring, Masker]:
    """Returns the completed set-up, the hooks, and a masker that also knows the hooks' secrets."""
    paths = None if setup.installed else list(map(Path, setup.settings))
    wiring = wiring_of(settings := load_settings(paths, places_for(Path(setup.folder), folders.cache)))
    masker = masker.including(*variables_in(settings))
    for handler in wiring.handlers:
        masker = masker.including(handler.headers, " ".join([*handler.argv, handler.url]))
    problems = problems_in(settings)
    untested = (f"Not tested: {masker.redact(name)}" for name in wiring.untestable)
    setup = setup._replace(
        starting_mode=mode_in(settings, setup.mode).name,
        settings_digest=_digest(settings),
        loaded_files=tuple(dict.fromkeys(file.name for file in settings.files)),
        dropped_files=tuple(dict.fromkeys(problem.file for problem in problems if problem.drops_file)),
        problems=tuple(masker.redact(str(problem)) for problem in problems),
        handlers=tuple(masker.redact(handler.name) for handler in wiring.handlers),
        untested_events=tuple(wiring.other_events),
        notes=tuple(dict.fromkeys([*setup.notes, *untested, *_note_on_a_folder_above(setup, settings)])),
        # Without a hook there is nothing to wait for, and threads would only slow each other down.
        jobs=setup.jobs if wiring.handlers else 1,
    )
    return setup, wiring, masker


def _digest(settings: Settings) -> str:
    content = json.dumps([(file.level, file.data) for file in settings.files], default=dict)
    return hashlib.sha256(content.encode()).hexdigest()


def _note_on_a_folder_above(setup: Setup, settings: Settings) -> Iterator[str]:
    project, home = settings.places.project, settings.places.home
    if setup.installed and not (project / ".claude").is_dir():
        for folder in takewhile(lambda above: above != home, project.parents):
            if os.path.isfile(folder / ".claude/settings.json"):
                yield f"Claude Code does not load the settings of {folder} here. Run llmtui there."
                return
