"""Where an installation keeps its files."""

import os
from pathlib import Path
from typing import NamedTuple

HOME_VARIABLE = "LLMTUI_HOME"
# Passes the three folders to child processes, one on each line, when LLMTUI_HOME cannot describe them.
FOLDERS_VARIABLE = "LLMTUI_FOLDERS"


class Folders(NamedTuple):
    data: Path
    config: Path
    cache: Path

    @classmethod
    def under(cls, home: Path) -> "Folders":
        return cls(home / "data", home / "config", home / "cache")

    @classmethod
    def locate(cls) -> "Folders":
        """Returns the folders that the environment names, or else the platform's. Nothing is created."""
        if home := os.environ.get(HOME_VARIABLE):
            return cls.under(Path(home).expanduser().absolute())
        if len(inherited := os.environ.get(FOLDERS_VARIABLE, "").split("\n")) == len(cls._fields):
            return cls(*map(Path, inherited))
        from platformdirs import PlatformDirs

        platform = PlatformDirs("llmtui", appauthor=False)
        return cls(platform.user_data_path, platform.user_config_path, platform.user_cache_path)

    def variables(self) -> dict[str, str]:
        """Returns the variables that make a child process use these folders, whatever its HOME and cwd."""
        if self == self.under(self.data.parent):
            return {HOME_VARIABLE: str(self.data.parent.absolute())}
        return {HOME_VARIABLE: "", FOLDERS_VARIABLE: "\n".join(str(path.absolute()) for path in self)}
