"""Turns an entry of a settings file's `hooks` list into a handler that can be started."""

import os
import re
import shlex
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from llmtui.agents import claude
from llmtui.agents.claude_permissions.rules import wildcard_fits
from llmtui.agents.effects import Cause
from llmtui.agents.loaded_settings import Settings, SettingsFile
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line

DEFAULT_TIMEOUT = 600.0
MAX_TIMEOUT = 86_400

_MAIN_KEY = {"command": "command", "http": "url", "mcp_tool": "tool", "prompt": "prompt", "agent": "prompt"}


class Handler(NamedTuple):
    name: str
    file: str
    argv: tuple[str, ...] = ()
    """The command to start. It is empty for an http handler, and for one that is not testable."""
    url: str = ""
    headers: Mapping[str, str] = MappingProxyType({})
    timeout: float = DEFAULT_TIMEOUT
    env: Mapping[str, str] = MappingProxyType({})
    """Variables to add to the agent's own."""
    blocks_on_failure: bool = False
    testable: bool = True
    can_approve: bool = True
    cannot_start: str = ""
    """Why it fails before it is asked, if it does."""

    @property
    def cause(self) -> Cause:
        return Cause("hook", self.name, self.file)


def name_of(entry: Mapping[str, Any]) -> str:
    main = entry[_MAIN_KEY[entry["type"]]]
    if entry["type"] == "command":
        return _shortened(f"{main} {shlex.join(entry.get('args', ()))}".strip(), 120)
    if entry["type"] == "http" and _is_web_address(main):
        # A password or a query may hold a secret, and the name is stored with every result.
        address = urlsplit(main)
        return _shortened(f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}", 120)
    return f'the {entry["type"]} hook "{_shortened(main, 40)}"'


def _shortened(text: str, limit: int) -> str:
    # Mask first, since half a secret would not be recognised.
    return one_line(Masker(os.environ).redact(text), limit)


def why_powerless(entry: Mapping[str, Any], event: str) -> str | None:
    """Returns why a handler cannot change what happens to a call, or None if it can."""
    if entry.get("async") or entry.get("asyncRewake"):
        return "it runs in the background, so it cannot decide anything"
    if entry["type"] in ("prompt", "agent") and event == claude.PERMISSION_REQUEST.event:
        return "Claude Code ignores its answer for this event"
    return None


def why_untestable(entry: Mapping[str, Any]) -> str | None:
    if entry["type"] in ("prompt", "agent"):
        return "Claude Code puts it to a model itself"
    if entry["type"] == "mcp_tool":
        return "it needs an MCP server that Claude Code has connected"
    if entry.get("shell") == "powershell" and "args" not in entry:
        return "it runs in PowerShell"
    if any("${user_config." in word for word in (entry.get("command", ""), *entry.get("args", ()))):
        return "it needs the plugin's user_config values"
    return None


def make_handler(entry: Mapping[str, Any], file: SettingsFile, settings: Settings) -> Handler:
    places = {"CLAUDE_PROJECT_DIR": str(settings.places.project), **file.variables}
    env = {name: value for variables in variables_in(settings) for name, value in variables.items()} | places
    handler = Handler(
        name_of(entry),
        file.name,
        timeout=float(min(entry.get("timeout", DEFAULT_TIMEOUT), MAX_TIMEOUT)),
        env=env,
        blocks_on_failure=entry.get("onFailure") == "block",
    )
    if why_untestable(entry):
        return handler._replace(testable=False, can_approve=entry["type"] not in ("prompt", "agent"))
    if flaw := _why_it_cannot_start(entry, settings):
        return handler._replace(cannot_start=flaw)
    if entry["type"] == "http":
        listed = entry.get("allowedEnvVars", ())
        limit = _pooled(settings, "httpHookAllowedEnvVars")
        allowed = [name for name in listed if limit is None or name in limit]
        values = {name: env.get(name, os.environ.get(name, "")) for name in allowed}
        headers = {name: _expand_header(text, values) for name, text in entry.get("headers", {}).items()}
        return handler._replace(url=entry["url"], headers=headers)
    if "args" not in entry:
        return handler._replace(argv=(*claude.AGENT.shell(), entry["command"]))
    words = (entry["command"], *entry["args"])
    return handler._replace(
        argv=tuple(
            re.sub(r"\$\{(\w+)\}", lambda found: places.get(found[1], found[0]), word) for word in words
        )
    )


def variables_in(settings: Settings) -> list[dict[str, str]]:
    """Returns each file's `env`, weakest first, without what the operating system would refuse."""
    return [
        {
            name: as_text(value)
            for name, value in file.data.get("env", {}).items()
            if _is_plain_text(f"{name}{value}") and name and "=" not in name
        }
        for file in settings.files
    ]


def _why_it_cannot_start(entry: Mapping[str, Any], settings: Settings) -> str | None:
    words = (entry[_MAIN_KEY[entry["type"]]], *entry.get("args", ()), *entry.get("headers", {}).values())
    if not all(map(_is_plain_text, words)):
        return "it holds a character that the system does not accept"
    if entry["type"] != "http":
        return None
    if not _is_web_address(entry["url"]):
        return "its url does not start with http:// or https://"
    allowed = _pooled(settings, "allowedHttpHookUrls")
    if allowed is not None and not any(wildcard_fits(entry["url"], pattern) for pattern in allowed):
        return "allowedHttpHookUrls does not list its url"
    return None


def _pooled(settings: Settings, key: str) -> list[str] | None:
    """Returns the items of every file's list, or None if no file has the key."""
    lists = [file.data[key] for file in settings.files if key in file.data]
    return [item for items in lists for item in items] if lists else None


def _is_plain_text(text: str) -> bool:
    """True if the operating system accepts the text as an argument or a variable."""
    return not re.search("[\0\ud800-\udfff]", text)


def as_text(value: object) -> str:
    """Returns a JSON value as JavaScript would put it into a string."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _expand_header(text: str, values: Mapping[str, str]) -> str:
    expanded = re.sub(
        r"\$\{(\w+)\}|\$([A-Za-z_]\w*)", lambda found: values.get(found[1] or found[2], ""), text
    )
    return re.sub("[\r\n]", "", expanded)


def _is_web_address(url: str) -> bool:
    try:
        address = urlsplit(url)
        return address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        return False
