"""Turns an entry of a settings file's `hooks` list into a handler that can be started."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from llmtui.agents import claude
from llmtui.agents.answers import Shape, misfit
from llmtui.agents.claude_settings.hook_set import DEFAULT_TIMEOUT, Handler
from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line

MAX_TIMEOUT = 86_400

_MAIN_KEY = {"command": "command", "http": "url", "mcp_tool": "tool", "prompt": "prompt", "agent": "prompt"}
_SHAPE: Shape = {
    "type": tuple(_MAIN_KEY),
    **dict.fromkeys([*_MAIN_KEY.values(), "if", "onFailure"], str),
    "args": list,
    "headers": dict,
    "allowedEnvVars": list,
    "shell": ("bash", "powershell"),
    "async": bool,
    "asyncRewake": bool,
}


def check_entry(entry: Any) -> None:
    if not isinstance(entry, dict) or "type" not in entry:
        raise InputError('a handler must be an object like {"type": "command", "command": "./guard.sh"}')
    if complaint := misfit(entry, _SHAPE):
        raise InputError(complaint)
    if not entry.get(key := _MAIN_KEY[entry["type"]], "").strip():
        raise InputError(f'a handler of type {entry["type"]} needs "{key}"')
    texts = [
        entry[key],
        *entry.get("args", ()),
        *entry.get("allowedEnvVars", ()),
        *entry.get("headers", {}).values(),
    ]
    if not all(map(is_plain_text, texts)):
        raise InputError(f"{key}, args, headers and allowedEnvVars must hold text only")
    timeout = entry.get("timeout", DEFAULT_TIMEOUT)
    if type(timeout) not in (int, float) or not timeout > 0:
        raise InputError("timeout must be a number of seconds above 0, without quotes")
    if entry["type"] == "http" and not _is_web_address(entry["url"]):
        raise InputError("url must be an address that starts with http:// or https://")


def is_plain_text(value: object) -> bool:
    """True if the value is a string that the operating system accepts as an argument or a variable."""
    return isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)


def name_of(entry: Mapping[str, Any]) -> str:
    main = entry[_MAIN_KEY[entry["type"]]]
    if entry["type"] == "command":
        return _shortened(f"{main} {shlex.join(entry.get('args', ()))}".strip(), 120)
    if entry["type"] == "http":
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


def make_handler(entry: Mapping[str, Any], settings: Mapping[str, Any], places: Mapping[str, str]) -> Handler:
    """Builds a handler. `places` holds the CLAUDE_ variables for the project's and plugin's folders."""
    env = {**{name: as_text(value) for name, value in settings.get("env", {}).items()}, **places}
    handler = Handler(
        name_of(entry),
        timeout=float(min(entry.get("timeout", DEFAULT_TIMEOUT), MAX_TIMEOUT)),
        env=env,
        blocks_on_failure=entry.get("onFailure") == "block",
    )
    if why_untestable(entry):
        return handler._replace(testable=False)
    if entry["type"] == "http":
        listed = entry.get("allowedEnvVars", ())
        allowed = [name for name in listed if name in settings.get("httpHookAllowedEnvVars", listed)]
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
