"""The effect that one hook has in a Claude Code with no rules and no other hook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from llmtui.agents.claude_permissions.flow import Flow
from llmtui.agents.claude_permissions.modes import mode_in
from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.effects import Cause, Fate, HookSay
from llmtui.agents.loaded_settings import Places, Settings
from llmtui.agents.protocol import Verdict


class LoneHook:
    def __init__(self, name: str, event: str, project: Path) -> None:
        self._cause, self._event = Cause("hook", name), event
        home, unused = Path.home(), Path()
        self._settings = Settings(Places(project, home, home / ".claude", unused, unused), [], [], [])
        self._policy = Policy(self._settings)

    def fate_of(self, payload: Mapping[str, Any], verdict: Verdict) -> Fate:
        says = {self._event: [HookSay.of(verdict, self._cause)]}
        mode = mode_in(self._settings, payload["permission_mode"])
        flow = Flow(
            self._policy, payload["tool_name"], payload["cwd"], mode, lambda event, _: says.get(event, ())
        )
        return flow.fate_of(payload["tool_input"])
