"""Where an installation keeps its files."""

import os
from pathlib import Path
from typing import NamedTuple

HOME_VARIABLE = "LLMTUI_HOME"


class Folders(NamedTuple):
    data: Path
    config: Path
    cache: Path

    @classmethod
    def under(cls, home: Path) -> "Folders":
        return cls(home / "data", home / "config", home / "cache")

    @classmethod
    def locate(cls) -> "Folders":
        """The folders under LLMTUI_HOME, or else the platform's. Nothing is created."""
        if home := os.environ.get(HOME_VARIABLE):
            return cls.under(Path(home).expanduser().absolute())
        from platformdirs import PlatformDirs

        platform = PlatformDirs("llmtui", appauthor=False)
        return cls(platform.user_data_path, platform.user_config_path, platform.user_cache_path)
