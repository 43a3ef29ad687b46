"""llmtui-hook's entry in the text of a settings file: how it is written, recognised and removed."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from llmtui.agents.answers import AGENT_JSON
from llmtui.agents.claude_settings.installing.json_edits import with_value, without_value
from llmtui.agents.loaded_settings import Keys
from llmtui.core.shell import syntax_tree

PROGRAM = "llmtui-hook"

_EVENT = "PreToolUse"
# Exit code 2 blocks a call, also in versions of Claude Code that do not know `onFailure`.
_OR_BLOCK = " || exit 2"
_LAUNCHER = re.compile(r"env|exec|command|uvx?|pipx|poetry|pdm|python[\d.]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_KEPT_KEYS = ("timeout", "statusMessage")


class Entry(NamedTuple):
    keys: Keys
    handler: Mapping[str, Any]
    sees_every_call: bool
    variables: list[str]
    options: list[str]
    """The variables and the options are words of the shell, as they were typed."""


def entries_in(data: Any) -> list[Entry]:
    """Returns the handlers that do nothing but start llmtui-hook."""
    entries = []
    for keys, group, handler in _handlers(data):
        if parts := _parts(_words(handler)):
            sees_every_call = keys[1] == _EVENT and group.get("matcher", "") in ("", "*", ".*")
            entries.append(Entry(keys, handler, sees_every_call, *parts))
    return entries


def wrapped_in(data: Any) -> list[Keys]:
    """Returns the places of the longer commands that name llmtui-hook, which are the user's own work."""
    plain = [entry.keys for entry in entries_in(data)]
    naming = re.compile(rf"(?<![\w.-]){PROGRAM}(?![\w./-])")
    return [
        keys
        for keys, _, handler in _handlers(data)
        if keys not in plain and naming.search(str(handler.get("command")))
    ]


def installed(text: str, program: str) -> str:
    """Returns the text with one entry, which keeps the options of an older one."""
    entries = entries_in(AGENT_JSON.decode(text))
    kept = next((entry for entry in entries if entry.sees_every_call), None)
    older = next((entry for entry in entries if entry.options or entry.variables), kept) or next(
        iter(entries), None
    )
    words = [*older.variables, shlex.quote(program), *older.options] if older else [shlex.quote(program)]
    handler = {"type": "command", "command": " ".join(words) + _OR_BLOCK, "onFailure": "block"}
    handler |= {key: older.handler[key] for key in _KEPT_KEYS if older and key in older.handler}
    if kept and kept.handler != handler:
        text = with_value(text, kept.keys, handler)
    elif not kept:
        text = _with_group(text, {"matcher": "*", "hooks": [handler]})
    return _without([entry for entry in entries if entry is not kept], text)


def uninstalled(text: str) -> str:
    return _without(entries_in(AGENT_JSON.decode(text)), text)


def _with_group(text: str, group: dict[str, Any]) -> str:
    if not (hooks := AGENT_JSON.decode(text).get("hooks")):
        return with_value(text, ("hooks",), {_EVENT: [group]})
    if not hooks.get(_EVENT):
        return with_value(text, ("hooks", _EVENT), [group])
    return with_value(text, ("hooks", _EVENT, len(hooks[_EVENT])), group)


def _without(entries: list[Entry], text: str) -> str:
    """Removes each entry, with the group, the event and the `hooks` that hold nothing else."""
    for entry in reversed(entries):
        _, event, index, _, _ = entry.keys
        hooks = AGENT_JSON.decode(text)["hooks"]
        around = {5: hooks[event][index]["hooks"], 3: hooks[event], 2: hooks}
        depth = next((depth for depth, holder in around.items() if len(holder) > 1), 1)
        text = without_value(text, entry.keys[:depth])
    return text


def _handlers(data: Any) -> Iterator[tuple[Keys, Mapping[str, Any], Mapping[str, Any]]]:
    def objects(items: object) -> list[tuple[int, dict[str, Any]]]:
        listed = enumerate(items if isinstance(items, list) else ())
        return [(index, item) for index, item in listed if isinstance(item, dict)]

    for event, groups in hooks.items() if isinstance(hooks := data.get("hooks"), dict) else ():
        for index, group in objects(groups):
            for place, handler in objects(group.get("hooks")):
                yield ("hooks", event, index, "hooks", place), group, handler


def _words(handler: Mapping[str, Any]) -> list[str]:
    """Returns the words of a handler that is one simple command, and else none."""
    if not isinstance(handler.get("command"), str):
        return []
    if isinstance(arguments := handler.get("args"), list):
        # Claude Code fills this one variable in itself, which the shell has to do from now on.
        quoted = (shlex.quote(str(word)) for word in (handler["command"], *arguments))
        return [word.replace("${CLAUDE_PROJECT_DIR}", "'\"$CLAUDE_PROJECT_DIR\"'") for word in quoted]
    source = re.sub(r"\|\| *exit +2\s*$", "", handler["command"]).encode(errors="replace")
    root = syntax_tree(source)
    if root.has_error or [node.type for node in root.children] != ["command"]:
        return []
    return [source[node.start_byte : node.end_byte].decode() for node in root.children[0].children]


def _parts(words: list[str]) -> tuple[list[str], list[str]] | None:
    """Returns the variables before llmtui-hook and the options after it, if these words start it."""
    names = [posixpath.basename(re.sub("[\"']", "", word)) for word in words]
    for place, name in enumerate(names):
        if name == PROGRAM or names[max(0, place - 1) : place + 1] == ["-m", "llmtui.hook"]:
            if _ASSIGNMENT.fullmatch(words[place]):
                continue
            first = next(index for index, word in enumerate(words) if not _ASSIGNMENT.fullmatch(word))
            if first == place or _LAUNCHER.fullmatch(names[first]):
                return list(filter(_ASSIGNMENT.fullmatch, words[:place])), words[place + 1 :]
    return None
