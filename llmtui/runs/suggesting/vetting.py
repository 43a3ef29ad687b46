"""Asks llmtui-hook's rules about calls, in this process and with no model."""

import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

from llmtui.core.folders import Folders
from llmtui.hook.config import load_config
from llmtui.hook.findings import ALLOW
from llmtui.hook.places import Places
from llmtui.hook.tools import judge_call
from llmtui.runs.suggesting.calls import Call
from llmtui.runs.suggesting.candidates import Candidate
from llmtui.runs.suggesting.unfit import why_command_is_unfit, why_tool_is_unfit

# A rule for an MCP tool admits any input, so the hook must allow the call with these in its fields too.
_HOSTILE_TEXTS = (".env", "file:///etc/shadow", "rm -rf ~", "{}; DROP TABLE users")


class Vetting:
    def __init__(self, project: str, folders: Folders, config: Path | None) -> None:
        self._project = project
        guarded = [str(path) for path in (folders.config, folders.data, config) if path]
        self._places = Places(project, os.path.expanduser("~"), guarded)
        # A configuration may forbid more, but what it allows is not thereby known to be safe.
        own = (rule for path in {None, config} for rule in load_config(path).rules)
        self._rules = [rule for rule in own if rule.level != ALLOW]
        self._allowed: dict[Call, bool] = {}

    def allows(self, call: Call) -> bool:
        if call not in self._allowed:
            self._allowed[call] = self._allows(call.case.tool_name, call.tool_input, call.cwd)
        return self._allowed[call]

    def objection_to(self, candidate: Candidate) -> str | None:
        """Returns why a rule for a host, a tool or an exact command is unsafe, whatever calls were seen."""
        if candidate.host and not self._allows(
            "WebFetch", {"url": f"https://{candidate.host}/"}, self._project
        ):
            return "llmtui-hook does not know it for a host of documentation"
        if not (command := candidate.exactly):
            return why_tool_is_unfit(candidate.rule)
        if not self._allows("Bash", {"command": command}, self._project):
            return "llmtui-hook does not allow it"
        # A rule for one command also approves it behind a pipe.
        if not self._allows("Bash", {"command": f"echo 'rm -rf ~' | {command}"}, self._project):
            return "it could run what is piped into it"
        return why_command_is_unfit(command, self._project)

    def allows_any_input(self, call: Call) -> bool:
        """True if no field of the call is a path, an address, a command or a query."""
        inputs = (_spoilt(call.tool_input, text) for text in _HOSTILE_TEXTS)
        return all(self._allows(call.case.tool_name, spoilt, call.cwd) for spoilt in inputs)

    def _allows(self, tool: str, tool_input: Mapping[str, Any], cwd: str) -> bool:
        places = copy(self._places)  # it counts the work done for one call
        try:
            return judge_call(tool, tool_input, cwd, places, self._rules).level == ALLOW
        except Exception:  # the hook itself asks about a call that it cannot judge
            return False


def _spoilt(value: Any, text: str) -> Any:
    if isinstance(value, Mapping):
        return {key: _spoilt(item, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_spoilt(item, text) for item in value]
    return text.format(value) if isinstance(value, str) else value
