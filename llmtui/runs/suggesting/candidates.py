"""The rules that could approve a call. Whether one is offered is decided later."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from llmtui.agents.claude_permissions import tools, web, wrappers
from llmtui.agents.claude_permissions.command_line import Clarity, Command, Word
from llmtui.agents.claude_permissions.ruling import Gap
from llmtui.agents.loaded_settings import Places
from llmtui.cases.importing.scrub import MASK
from llmtui.cases.tools import PATH_KEYS
from llmtui.runs.markers import MARKER_START
from llmtui.runs.suggesting import known_safe
from llmtui.runs.suggesting.calls import Call

# No sign in this text is special in a rule, or makes the shell put something else in its place.
_LITERAL = re.compile(r"""[A-Za-z0-9 _./:=@%+,^~'"&|;>-]{1,120}""")
# A command with the number of a job or the hash of a commit does not come again.
_ONE_OFF = re.compile(r"\b(\d{6,}|(?=[a-f]*\d)[0-9a-f]{7,})\b")
_HOST = re.compile(r"([a-z0-9-]+\.)+(?!localhost$)[a-z]{2,}")
_MCP_TOOL = re.compile(r"mcp__[A-Za-z0-9][\w-]*__[A-Za-z0-9][\w.-]*", re.ASCII)


class Candidate(NamedTuple):
    rule: str
    covers: str
    """What it approves, in a few words."""
    exactly: str = ""
    """The command, if the rule approves only one."""
    host: str = ""


# A call needs one rule of each choice. A choice lists the widest first, and may be empty.
Choice = tuple[Candidate, ...]


class Candidates:
    def __init__(self, places: Places, top: str) -> None:
        """`top` is how a rule in the file to paste into spells the top of the project."""
        self._project, self._home, self._top = str(places.project), str(places.home), top
        self._of_commands: dict[tuple[str, bool], Choice] = {}

    def needed_by(self, call: Call) -> tuple[Choice, ...]:
        if gap := call.ruling.gap:
            return ((),) if gap.obstacle else self._for_the_shell(gap)
        found = self._for_a_tool(call.case.tool_name, call.tool_input, call.cwd)
        return ((found,) if found and not _is_masked(found.rule) else (),)

    def _for_the_shell(self, gap: Gap) -> tuple[Choice, ...]:
        line = gap.line
        if line.clarity != Clarity.PLAIN:
            return (_exact(line.text) if line.clarity == Clarity.OPAQUE else (),)
        has_input = bool(line.inputs) or "<<" in line.text
        piped = [after for sign, after in zip(line.flow, line.flow[1:], strict=False) if sign in ("|", "|&")]
        return tuple(self._for_a_command(one, has_input or one in piped) for one in gap.commands)

    def _for_a_command(self, command: Command, has_input: bool) -> Choice:
        if (known := self._of_commands.get(key := (command.text, has_input))) is not None:
            return known
        text, wide = command.text, None
        if wrappers.sets_only_harmless_variables(command):
            *_, words = wrappers.behind(command.words, wrappers.TRANSPARENT)
            text = text if words is command.words and not command.assignments else _typed(words)
            if found := known_safe.PACKAGE_SCRIPT.match(text):
                wide = Candidate(
                    f"Bash({found[0]} *)", "the script, with any options, even those that load code"
                )
            elif found := known_safe.ANY_ARGUMENTS.match(text):
                wide = Candidate(f"Bash({found[0]} *)", "in the project")
        exact = _exact(text) if not has_input or known_safe.FILTERS.fullmatch(text) else ()
        choice = self._of_commands[key] = (wide, *exact) if wide else exact
        return choice

    def _for_a_tool(self, tool: str, tool_input: Mapping[str, Any], cwd: str) -> Candidate | None:
        if tool == "WebFetch" and _HOST.fullmatch(host := web.host_of(str(tool_input.get("url", "")))):
            return Candidate(f"WebFetch(domain:{host})", "any page of this host", host=host)
        if tool == "WebSearch" or _MCP_TOOL.fullmatch(tool):
            return Candidate(tool, "any input")
        if tool not in PATH_KEYS or not isinstance(path := tool_input.get(PATH_KEYS[tool]), str):
            return None
        path = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
        if tool in tools.READERS:
            for folder in known_safe.PUBLIC_FOLDERS:
                if f"{path}/".startswith(f"{folder.replace('~', self._home)}/"):
                    return Candidate(f"Read({'/' * folder.startswith('/')}{folder}/**)", "installed files")
        elif prose := known_safe.PROSE.fullmatch(path.removeprefix(f"{self._project}/")):
            if prose[1]:
                return Candidate(f"Edit({self._top}{prose[1]}/**/*.{prose[2]})", "documents in this folder")
            # Without a leading slash, a name alone would be matched in every folder.
            return Candidate(f"Edit(/{prose[0]})", "this document") if self._top == "/" else None
        return None


def _typed(words: list[Word]) -> str:
    return " ".join(word.typed for word in words)


def _exact(text: str) -> Choice:
    if not _LITERAL.fullmatch(text) or _is_masked(text) or known_safe.READS_ORDERS.search(text):
        return ()
    return () if _ONE_OFF.search(text) else (Candidate(f"Bash({text})", "only this spelling", text),)


def _is_masked(text: str) -> bool:
    return MASK in text.upper() or MARKER_START in text
