"""Collects the files that load, the problems, and every path that was looked at."""

import os
from pathlib import Path
from typing import Any, get_args

from llmtui.agents.claude_settings.source import Source, short_name
from llmtui.agents.claude_settings.validity import WHOLE_FILE, Flaw
from llmtui.agents.loaded_settings import Level, Places, Problem, Settings, SettingsFile
from llmtui.core.files import read_limited
from llmtui.core.toml import MAX_SETTINGS_BYTES


class Reader:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.files: list[SettingsFile] = []
        self.problems: list[Problem] = []
        self.paths: list[Path] = []

    def exists(self, path: Path) -> bool:
        self.paths.append(path)
        return os.path.isfile(path)

    def read(
        self,
        path: Path,
        *,
        encoding: str = "utf-8-sig",
        limit: int = MAX_SETTINGS_BYTES,
        if_broken: str = "ignores all of it",
    ) -> tuple[Source, dict[str, Any] | None]:
        """Returns the file, and its object if it holds one."""
        self.paths.append(path)
        text = read_limited(path, limit).decode(encoding, errors="replace")
        source = Source(path, short_name(path, self.places), text)
        if isinstance(data := source.parse(if_broken), Problem):
            self.problems.append(data)
            return source, None
        return source, data

    def note(self, source: Source, flaws: list[Flaw]) -> bool:
        """Records the flaws. Returns True if the file loads in spite of them."""
        self.problems += [source.problem(flaw.keys, flaw.message, flaw.costs == WHOLE_FILE) for flaw in flaws]
        return all(flaw.costs != WHOLE_FILE for flaw in flaws)

    def settings(self) -> Settings:
        files = sorted(self.files, key=lambda file: get_args(Level).index(file.level))
        return Settings(
            self.places, files, list(dict.fromkeys(self.problems)), list(dict.fromkeys(self.paths))
        )
