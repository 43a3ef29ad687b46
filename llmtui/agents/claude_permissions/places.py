"""The paths that Claude Code treats apart from any rule."""

import os
import re
from collections.abc import Iterable

from llmtui.agents.loaded_settings import Places

_PROTECTED_FOLDER = re.compile(
    r"/(\.git|\.config/git|\.vscode|\.idea|\.husky|\.cargo|\.devcontainer|\.yarn|\.mvn|\.claude(?!/worktrees/))(/|$)"
)
_PROTECTED_FILES = frozenset(
    """
    .gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile
    .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs
    .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml
    lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties
    maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json .claude.json
    """.split()
)


def protected_part(path: str) -> str:
    """Returns the file or folder for which no allow rule and no hook can approve a write here, if any."""
    path = path.lower()
    if folder := _PROTECTED_FOLDER.search(path):
        return f"{folder[1]}/"
    return name if (name := path.rpartition("/")[2]) in _PROTECTED_FILES else ""


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class AgentFolders:
    """The project, the additional folders, and the agent's own folders."""

    def __init__(self, places: Places, additional: Iterable[str]) -> None:
        self.home, self.project = os.fspath(places.home), os.fspath(places.project)
        working = [self.project, *(self.absolute(folder, self.project) for folder in additional)]
        self._working = list(dict.fromkeys([*working, *map(os.path.realpath, working)]))
        name = re.sub(r"[^A-Za-z0-9]", "-", self.project)
        self._written = [f"{places.user}/projects/{name}/memory", f"{self.project}/.claude/agent-memory"]
        self._read = [
            *self._written,
            f"{places.user}/projects/{name}",
            f"{places.user}/tasks",
            f"{places.user}/teams",
        ]
        self._of_a_session = re.compile(rf"{re.escape(str(places.user))}/plans/|(/private)?/tmp/claude-\d+/")

    def absolute(self, path: str, cwd: str) -> str:
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        return "/" + os.path.normpath(os.path.join(cwd, path)).lstrip("/")

    def is_working(self, path: str) -> bool:
        return any(is_inside(path, folder) for folder in self._working)

    def is_the_agents(self, path: str, *, writing: bool) -> bool:
        """True for the agent's memory and its records of this project."""
        return any(is_inside(path, folder) for folder in (self._written if writing else self._read))

    def may_be_the_agents(self, path: str) -> bool:
        """True where each session has a plan or a scratch folder of its own, whose name cannot be known."""
        return bool(self._of_a_session.match(path))

    def is_critical(self, path: str, cwd: str) -> bool:
        """True if removing this folder always prompts, even when permissions are bypassed."""
        return path.count("/") == 1 or any(is_inside(kept, path) for kept in (self.home, self.project, cwd))
