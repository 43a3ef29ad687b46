"""Collects the files that load, the problems, and every path that was looked at."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from llmtui.agents.claude_settings.model import Keys, Level, Places, Problem, Settings, SettingsFile
from llmtui.agents.claude_settings.schema import Schema
from llmtui.agents.claude_settings.source import Source
from llmtui.agents.claude_settings.validity import sift


class Reader:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.files: list[SettingsFile] = []
        self.problems: list[Problem] = []
        self.paths: list[Path] = []

    def exists(self, path: Path) -> bool:
        self.paths.append(path)
        return path.is_file()

    def read(self, path: Path) -> tuple[Source, dict[str, Any] | None]:
        self.paths.append(path)
        source = Source.read(path, self.places)
        if isinstance(data := source.parse(), Problem):
            self.problems.append(data)
            return source, None
        return source, data

    def add(
        self,
        source: Source,
        data: Any,
        schema: Schema,
        level: Level,
        variables: Mapping[str, str],
        at: Keys = (),
    ) -> None:
        kept, problems = sift(source, data, schema, at)
        self.problems += problems
        if kept is not None:
            anchor = self.places.user if level == "user" else self.places.project
            self.files.append(SettingsFile(source.path, source.name, level, kept, anchor, variables))

    def settings(self) -> Settings:
        order = ["plugin", "user", "project", "local", "managed"]
        files = sorted(self.files, key=lambda file: order.index(file.level))
        return Settings(self.places, files, self.problems, list(dict.fromkeys(self.paths)))
