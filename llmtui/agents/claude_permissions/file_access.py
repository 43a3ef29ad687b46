"""Whether a path may be read or written, by the Read and Edit rules and by where it is."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from llmtui.agents.claude_permissions.path_patterns import PathPatterns
from llmtui.agents.claude_permissions.places import AgentFolders, protected_part
from llmtui.agents.claude_permissions.rules import RULE_KINDS, Rule, RuleKind
from llmtui.agents.claude_permissions.ruling import OWN_FILE, Ruling


class Access(NamedTuple):
    """What is known of one path, for reading or for writing it. A link is judged together with its target."""

    rules: dict[RuleKind, list[Rule]]
    working: bool
    """True if it is in the project, or in one of the additional folders."""
    protected: str
    """The name that makes it a protected path, or nothing."""
    own: Ruling | None
    """For a file of the agent's own, which needs no approval."""


class FileAccess:
    def __init__(self, rules: Sequence[Rule], folders: AgentFolders, matched: set[Rule]) -> None:
        self.folders = folders
        self._matched = matched
        self._patterns = {
            (tool, kind): PathPatterns(
                (rule for rule in rules if (rule.tool, rule.kind) == (tool, kind) and rule.specifier),
                folders.home,
            )
            for tool in ("Read", "Edit")
            for kind in RULE_KINDS
        }
        self.of = lru_cache(maxsize=20_000)(self._access)
        self._real_folder = lru_cache(maxsize=20_000)(os.path.realpath)

    def _real(self, path: str) -> str:
        """Follows links. Many files share a folder, whose own links are followed only once."""
        folder, _, name = path.rpartition("/")
        try:
            path = os.path.join(self._real_folder(folder or "/"), name)
            return os.path.realpath(path) if os.path.islink(path) else path
        except ValueError:  # no file has a NUL in its name
            return path

    def _access(self, tool: str, path: str, cwd: str) -> Access:
        """`tool` is Read or Edit, and `path` is absolute."""
        spellings = list(dict.fromkeys([path, self._real(path)]))
        rules = {}
        for kind in RULE_KINDS:
            found = [self._patterns[tool, kind].matching(spelling, cwd) for spelling in spellings]
            # A deny or ask rule needs to match one spelling, and allow rules must match them all.
            rules[kind] = (
                [] if kind == "allow" and not all(found) else [rule for some in found for rule in some]
            )
            self._matched.update(rules[kind])
        folders, own = self.folders, None
        if folders.is_the_agents(path, writing=tool == "Edit") or folders.may_be_the_agents(path):
            own = Ruling("allow", OWN_FILE, unsure=folders.may_be_the_agents(path))
        # A project inside a protected folder is not protected as a whole.
        inner = [spelling.removeprefix(folders.project) for spelling in spellings]
        return Access(rules, all(map(folders.is_working, spellings)), max(map(protected_part, inner)), own)
