"""Judges the setting of a variable. Many variables can make another program run a command."""

import os

from llmtui.core.secret_words import strength_of, tokens_in
from llmtui.hook.findings import DENY, NUMBER, OPEN, is_known
from llmtui.hook.judges.addresses import judge_host
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import paths, vocabulary
from llmtui.hook.rules import variables as known
from llmtui.hook.shell_state import ShellState


def is_secret_name(name: str) -> bool:
    if any_listed(words_of(name), known.PUBLIC_WORDS):
        return False
    return bool(strength_of(name)) or listed(name.upper(), known.SECRET_VARIABLES)


def judge_assignment(state: ShellState, name: str, value: str, *, exported: bool) -> None:
    text = f"{name}={value}"
    if listed(text, known.HOSTILE_SETTINGS):
        state.note(DENY, "variable.hijack", "Injects code into other programs, or hides what is run", text)
    elif (
        name == "PATH" and all(_holds_installed_tools(state, folder) for folder in value.split(":"))
    ) or not (
        exported or listed(name.upper(), f"{known.STEERING} {known.ADDRESSES} {known.HARMLESS_SETTINGS}")
    ):
        return
    elif role := _role_of(name, value):
        if not is_known(value):
            state.unknown(text)
        elif any_listed(words_of(value), vocabulary.LIVE_WORDS) and name != "NODE_ENV":
            state.note(OPEN, "variable.live", "Points at a live system", text)
        if role == "address":
            _judge_address(state, value)
        elif role != "text":
            for part in value.split(":"):
                state.access(role, part)
    elif exported or listed(name.upper(), f"{known.STEERING} {known.ADDRESSES}"):
        state.note(OPEN, "variable.unknown", "The variable may change what a program does", text)
        if " " in value or "$(" in value:
            with state.guessing():
                state.subshell().run(value)


def _holds_installed_tools(state: ShellState, folder: str) -> bool:
    home = state.inquiry.places.home
    plain = "~" + folder.removeprefix(home) if folder.startswith(f"{home}/") else folder
    usual = listed(plain, f"{vocabulary.SYSTEM_PROGRAM_FOLDERS} {known.TOOL_FOLDERS}")
    return usual and is_known(folder) and ".." not in folder and not any(sign in folder for sign in " ;&|`$")


def _role_of(name: str, value: str) -> str | None:
    """Returns how to judge the value of a variable that runs nothing, or None for any other variable."""
    if (name, value) in known.HARMLESS_PHRASES:
        return "text"
    # A Makefile or a package's script may paste the value into a command line.
    if any(sign in value for sign in " \t\n;&|<>`$()"):
        return None
    words = words_of(name)
    if listed(name, known.CACHE_FOLDERS):
        return "output"
    if listed(f"{name}={value}", known.HARMLESS_VALUES):
        return "use"
    if any_listed(words, known.COMMAND_WORDS):
        return None
    if listed(name, known.HARMLESS_SETTINGS) and not any_listed(words[-1:], "url uri host"):
        return "use"
    if listed(name.upper(), known.STEERING) or any_listed(words, known.GUARD_WORDS):
        return None
    if listed(name.upper(), known.ADDRESSES):
        return "address"
    if is_secret_name(name):  # a made-up password, for a test or a local database
        return None if any(tokens_in(value)) else "use"
    if any_listed(words, vocabulary.RISKY_VERBS):
        return None
    if value.replace(".", "").replace(NUMBER, "0").isdigit() or listed(value.lower() or "0", known.SWITCHES):
        return None if any_listed(words, vocabulary.LIVE_WORDS) else "text"
    return "use" if any_listed(words[-1:], known.DESCRIBING_WORDS) else None


def _judge_address(state: ShellState, value: str) -> None:
    scheme, _, rest = value.partition(":")
    if not listed(scheme, "sqlite sqlite3 sqlite+* file duckdb"):
        judge_host(state, value)
        return
    path = rest.removeprefix("//").partition("?")[0]
    # After three slashes, SQLAlchemy reads a relative path and other libraries an absolute one.
    first = "/" + path[1:].partition("/")[0]
    is_absolute = (
        first == "/" or os.path.lexists(first) or listed(first.lower(), f"{paths.SYSTEM} {paths.TOPS}")
    )
    relative = rest.startswith("///") and scheme != "file" and (first == "/." or not is_absolute)
    state.access("open", path[1:] if relative else path)
