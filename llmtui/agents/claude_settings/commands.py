"""What can keep a hook's command from starting. The command is only parsed, never run."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from llmtui.agents.claude_settings.hook_schema import GUARD_EVENTS
from llmtui.core.text import one_line

_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|bun|deno|tsx|ts-node|ruby|perl|php|source|\.")
_LAUNCHERS = frozenset(["env", "exec", "nohup", "uv", "npx", "bunx", "pnpm", "poetry", "run"])
_SCRIPT_NAME = re.compile(r"[^\s]*\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)")
# After these options comes code or a module, or the script's path starts elsewhere.
_NO_SCRIPT = re.compile(r"-[a-z]*[cemp]|--(eval|print|directory|cwd|dir|prefix|filter|module)(=.*)?|-C")
_BUILT_IN = frozenset(
    [
        ".",
        ":",
        "[",
        "alias",
        "break",
        "cd",
        "command",
        "continue",
        "echo",
        "eval",
        "exec",
        "exit",
        "export",
        "false",
        "hash",
        "kill",
        "printf",
        "pwd",
        "read",
        "return",
        "set",
        "shift",
        "source",
        "test",
        "time",
        "trap",
        "true",
        "type",
        "ulimit",
        "umask",
        "unset",
        "wait",
    ]
)
_PIECE = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^'"\\]+)""", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-[^{}]*)?\})")
# These fire before the agent has moved.
_AT_THE_START = ("SessionStart", "Setup")


def flaws_in_command(handler: Mapping[str, Any], event: str, variables: Mapping[str, str]) -> Iterator[str]:
    """`variables` holds those whose values are known: CLAUDE_PROJECT_DIR, HOME, PATH and a plugin's."""
    from llmtui.core.shell import parse_script

    if "args" in handler:
        words = (handler["command"], *handler["args"])
        known = {name: value for name, value in variables.items() if name.startswith("CLAUDE_")}
        filled = [re.sub(r"\$\{(\w+)\}", lambda found: known.get(found[1], found[0]), word) for word in words]
        commands = [[None if "${" in word else word for word in filled]]
    elif handler.get("shell") != "powershell" and (script := parse_script(handler["command"])):
        texts = [[word.text for word in command] for command in script.commands]
        yield from _unquoted([text for command in texts for text in command], variables)
        commands = [[_value_of(text, variables) for text in command] for command in texts]
    else:
        return
    # A command that first looks for its script expects that it may be missing.
    is_optional = bool(re.search(r"(\[|\btest) +(! +)?-[efxrsd] ", handler["command"]))
    has_moved = False
    for command in commands:
        if command[0] in ("cd", "pushd"):
            has_moved = True
        for path, is_program in _scripts_in(command):
            if os.path.isabs(path) or not has_moved:
                yield from _flaws_in_script(path, is_program, is_optional, event, variables)
    if event in GUARD_EVENTS and len(commands) == 1 and "PATH=" not in handler["command"]:
        yield from _not_on_path(commands[0][0], variables["PATH"])


def _unquoted(words: list[str], variables: Mapping[str, str]) -> Iterator[str]:
    for word in words:
        if "$(" in word or re.match(r"\w+=", word):
            continue
        for piece in _PIECE.finditer(word):
            for found in _VARIABLE.finditer(piece[4] or ""):
                name = found[1] or found[2]
                if name == "CLAUDE_PROJECT_DIR" or (
                    name == "CLAUDE_PLUGIN_ROOT" and " " in variables.get(name, "")
                ):
                    yield (
                        f"${name} is not in quotes, so the hook fails in a folder with a space in its path. "
                        f'Write \\"${name}\\".'
                    )


def _value_of(word: str, variables: Mapping[str, str]) -> str | None:
    """Returns what the shell makes of a word, or None if that cannot be known."""
    word = re.sub(r"^~(?=/)", "${HOME}", word)
    value = ""
    for piece in _PIECE.finditer(word):
        text = piece[2] or piece[4] or ""
        is_known = all((found[1] or found[2]) in variables for found in _VARIABLE.finditer(text))
        if not is_known or re.search(r"[$`\\]" if piece[2] else r"[$`*?{\[~]", _VARIABLE.sub("", text)):
            return None
        value += piece[1] or piece[3] or _VARIABLE.sub(lambda found: variables[found[1] or found[2]], text)
    return value


def _scripts_in(command: list[str | None]) -> Iterator[tuple[str, bool]]:
    """Yields the path of the program and of the script that it reads, and which of the two each is."""
    takes_script = False
    for position, word in enumerate(command):
        if word is None or _NO_SCRIPT.fullmatch(word):
            return
        name = os.path.basename(word)
        is_runner = bool(_INTERPRETER.fullmatch(name)) or name in _LAUNCHERS
        if position == 0 and "/" in word:
            yield word, True
        elif takes_script and _SCRIPT_NAME.fullmatch(name) and "://" not in word and word[0] != "-":
            yield word, command[position - 1] in ("env", "exec", "nohup")
            return
        if not (is_runner or word.startswith("-") or re.match(r"\w+=", word)):
            return
        takes_script = True


def _flaws_in_script(
    path: str, is_program: bool, is_optional: bool, event: str, variables: Mapping[str, str]
) -> Iterator[str]:
    project = variables["CLAUDE_PROJECT_DIR"]
    file = os.path.join(project, path)
    shown = one_line(path.removeprefix(f"{project}/"))
    if not os.path.isfile(file):
        if not is_optional:
            yield f"{shown} does not exist, so the hook fails each time. Mend the path, or remove the hook."
    elif is_program and not os.access(file, os.X_OK):
        yield f"{shown} is not executable, so the hook never runs. Run: chmod +x {shown}"
    if not os.path.isabs(path) and event not in _AT_THE_START:
        work = "guarding" if event in GUARD_EVENTS else "working"
        anchor = "CLAUDE_PLUGIN_ROOT" if "CLAUDE_PLUGIN_ROOT" in variables else "CLAUDE_PROJECT_DIR"
        yield (
            f"{shown} is a relative path, so the hook stops {work} once the agent runs cd. "
            f'Start it with ${{{anchor}}}/, in quotes unless the hook has "args".'
        )


def _not_on_path(program: str | None, search_path: str) -> Iterator[str]:
    if (
        program
        and "/" not in program
        and program not in _BUILT_IN
        and not shutil.which(program, path=search_path)
    ):
        yield f"{one_line(program)} is not on PATH, so the hook guards nothing. Install it, or give its path."
