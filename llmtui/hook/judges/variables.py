"""Judges the setting of a variable. Many variables can make another program run a command."""

from llmtui.core.secret_words import strength_of
from llmtui.hook.findings import DENY, OPEN, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import vocabulary
from llmtui.hook.shell_state import ShellState


def is_secret_name(name: str) -> bool:
    return bool(strength_of(name)) or listed(name.upper(), vocabulary.SECRET_VARIABLES)


def _is_harmless(name: str, value: str) -> bool:
    # A Makefile or a package's script may paste the value into a command line.
    plain = not any(sign in value for sign in " \t\n;&|<>`$()")
    by_name = listed(name, vocabulary.HARMLESS_SETTINGS) and not any_listed(
        words_of(name), vocabulary.COMMAND_WORDS
    )
    return plain and (by_name or listed(f"{name}={value}", vocabulary.HARMLESS_VALUES))


def judge_assignment(state: ShellState, name: str, value: str, *, exported: bool) -> None:
    text = f"{name}={value}"
    if listed(text, vocabulary.HOSTILE_SETTINGS):
        state.note(DENY, "variable.hijack", "Injects code into other programs, or hides what is run", text)
    elif _is_harmless(name, value):
        if not is_known(value):
            state.unknown(text)
        elif any_listed(words_of(value), vocabulary.LIVE_WORDS) and name != "NODE_ENV":
            state.note(OPEN, "variable.live", "Points at a live system", text)
        for part in value.split(":"):
            state.access("use", part)
    elif exported or listed(name.upper(), vocabulary.STEERING_VARIABLES):
        state.note(OPEN, "variable.unknown", "The variable may change what a program does", text)
        if " " in value or "$(" in value:
            with state.guessing():
                state.subshell().run(value)
