"""Where llmtui keeps its configuration and its data, which the hook guards."""

import os
import sys


def config_and_data() -> tuple[str, str]:
    """Returns what `Folders.locate` would. The usual case skips its imports, which are slow."""
    home = os.environ.get("HOME", "")
    is_moved = any(os.environ.get(name) for name in ("LLMTUI_HOME", "LLMTUI_FOLDERS"))
    if is_moved or not os.path.isabs(home) or sys.platform not in ("linux", "darwin"):
        from llmtui.core.folders import Folders

        folders = Folders.locate()
        return str(folders.config), str(folders.data)
    return _folder("XDG_CONFIG_HOME", home, ".config"), _folder("XDG_DATA_HOME", home, ".local/share")


def users_file() -> str:
    return os.path.join(config_and_data()[0], "hook.toml")


def _folder(variable: str, home: str, on_linux: str) -> str:
    usual = os.path.join(home, "Library/Application Support" if sys.platform == "darwin" else on_linux)
    chosen = os.environ.get(variable, "")
    return os.path.join(chosen if os.path.isabs(chosen) else usual, "llmtui")
