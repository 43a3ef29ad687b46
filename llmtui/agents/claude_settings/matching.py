"""Which calls a Claude Code hook sees: its group's `matcher`, and its own `if` rule."""

import os
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from llmtui.cases.tools import PATH_KEYS
from llmtui.core.errors import InputError

Payload = Mapping[str, Any]
Test = Callable[[Payload], bool]

# Group 1 matches syntax that JavaScript reads differently: flags, named and atomic groups, comments,
# possessive repeats and anchors. The rest skips over escapes and character classes.
_PYTHON_ONLY = r"(\(\?(?:[aiLmsux]+\)|[P>#(])|[*+?}]\+|\{,|\\[AZ])|\\.|\[(?:\\.|[^\]\\])*\]"
_OTHER_NAME = {"Agent": "Task", "Task": "Agent"}
_MAIN_KEYS = ("command", "file_path", "path", "notebook_path", "url")


def matcher_test(matcher: str) -> Test:
    if matcher in ("", "*"):
        return lambda payload: True
    if re.fullmatch(r"[A-Za-z0-9_\- ,|]+", matcher):
        names = {name.strip() for name in re.split("[,|]", matcher)}
        return lambda payload: not names.isdisjoint(_names_of(payload))
    try:
        pattern = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher), re.ASCII)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"the matcher {matcher!r} is not a regular expression: {error}") from error
    for found in re.finditer(_PYTHON_ONLY, matcher):
        if found[1]:
            raise InputError(
                f"the matcher {matcher!r} uses {found[1]}, which JavaScript does not read that way"
            )
    return lambda payload: any(map(pattern.search, _names_of(payload)))


def rule_test(rule: str, anchor: Path) -> Test:
    """Returns a test for one permission rule. A path with one leading slash is relative to `anchor`."""
    if not rule:
        return lambda payload: True
    if not (parts := re.fullmatch(r"([\w*.:-]+)(?:\((.*)\))?", rule.strip(), re.DOTALL)):
        raise InputError(f'"if" must be one permission rule, such as "Bash(git *)", not {rule!r}')
    tool, specifier = parts.groups()
    whole_server = tool.startswith("mcp__") and tool.count("__") == 1
    tools = [tool, f"{tool}__*"] if whole_server else [tool]

    def test(payload: Payload) -> bool:
        if not any(_glob(name, pattern) for name in _names_of(payload) for pattern in tools):
            return False
        return specifier in (None, "", "*") or _input_matches(specifier, payload, anchor)

    return test


def as_text(value: object) -> str:
    """Returns a JSON value as JavaScript would put it into a string."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _names_of(payload: Payload) -> list[str]:
    name = payload["tool_name"]
    return [name, _OTHER_NAME[name]] if name in _OTHER_NAME else [name]


def _glob(text: str, pattern: str) -> bool:
    """True if the text matches the pattern, in which only `*` is special."""
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def _input_matches(specifier: str, payload: Payload, anchor: Path) -> bool:
    tool, tool_input = payload["tool_name"], payload["tool_input"]
    key, colon, wanted = (part.strip() for part in specifier.partition(":"))
    if colon and key in tool_input and key not in _MAIN_KEYS:
        return _glob(as_text(tool_input[key]), wanted)
    if tool in ("Bash", "PowerShell"):
        return _command_matches(specifier, str(tool_input.get("command", "")), tool)
    if tool in PATH_KEYS:
        return _path_matches(specifier, str(tool_input.get(PATH_KEYS[tool], "")), payload["cwd"], anchor)
    if tool == "WebFetch":
        return key == "domain" and _domain_matches(wanted, str(tool_input.get("url", "")))
    return tool in _OTHER_NAME and tool_input.get("subagent_type") == specifier


def _command_matches(pattern: str, command: str, tool: str) -> bool:
    from llmtui.core.shell import parse_script

    if pattern.endswith(":*"):
        pattern = f"{pattern[:-2]} *"
    if tool == "PowerShell":
        pattern, texts = pattern.lower(), [part.strip() for part in re.split(r"[|;&\n]", command.lower())]
    else:
        script = parse_script(command)
        # The filter is best effort: where it cannot be sure, the hook runs.
        if script is None or (script.expands and " " in pattern.removesuffix(" *")):
            return True
        if any(re.search("[$`]", words[0].text) for words in script.commands):
            return True
        texts = [" ".join(word.text for word in words) for words in script.commands]
    return any(_glob(text, pattern) or _glob(text, pattern.removesuffix(" *")) for text in texts)


def _path_matches(pattern: str, path: str, cwd: str, anchor: Path) -> bool:
    from pathspec import GitIgnoreSpec

    roots = {"//": "/", "~/": str(Path.home()), "/": str(anchor), "./": cwd, "": cwd}
    prefix = next(prefix for prefix in roots if pattern.startswith(prefix))
    file = PurePosixPath(os.path.normpath(os.path.join(cwd, path)))
    if not file.is_relative_to(roots[prefix]):
        return False
    line = pattern.removeprefix(prefix)
    try:
        spec = GitIgnoreSpec.from_lines([line if prefix in ("", "./") else f"/{line}"])
    except (ValueError, re.error):
        return False
    return spec.match_file(str(file.relative_to(roots[prefix])))


def _domain_matches(pattern: str, url: str) -> bool:
    try:
        labels = (urlsplit(url).hostname or "").rstrip(".").split(".")
    except ValueError:
        return True
    wanted = pattern.lower().rstrip(".").split(".")
    if wanted[0] == "*":  # only a leading wildcard matches across dots
        wanted = ["*"] * (len(labels) - len(wanted)) + wanted
    return len(labels) == len(wanted) and all(map(_glob, labels, wanted))
