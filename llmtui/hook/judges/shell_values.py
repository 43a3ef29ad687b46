"""Judges the arguments that change the shell, print its variables, or are run by one."""

from collections.abc import Sequence

from llmtui.hook.findings import DENY, OPEN, PRIVATE, UNKNOWN
from llmtui.hook.judges.outputs import are_files
from llmtui.hook.judges.variables import is_secret_name, judge_assignment
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import variables, vocabulary
from llmtui.hook.shell_state import ShellState


def judge_shown(state: ShellState, value: str) -> None:
    if PRIVATE in value:
        state.note(DENY, "secrets.print", "Prints the value of a secret")


def judge_printed_variable(state: ShellState, name: str) -> None:
    if is_secret_name(name):
        judge_shown(state, PRIVATE)
    elif not listed(name, f"{variables.PLAIN_VARIABLES} {variables.HARMLESS_SETTINGS} HOME PWD"):
        state.note(OPEN, "variable.print", "The variable may hold a secret", name)


def judge_input(state: ShellState, name: str) -> None:
    judge_assignment(state, name, UNKNOWN, exported=not name.isidentifier())
    line = (state.content("/dev/stdin") or "").strip()
    state.assign(name, line if are_files(line) and "\n" not in line else UNKNOWN)


def judge_test(state: ShellState, value: str) -> None:
    if "$(" in value or "`" in value:  # bash evaluates array subscripts, also in quotes
        state.unreadable(value)


def judge_folder(state: ShellState, value: str) -> None:
    state.access("list", value)
    if value == "-":
        value = state.visited[-1] if state.visited and len(state.folders) == 1 else UNKNOWN
    state.enter(UNKNOWN if is_glob(value) and state.places(value) != {"project"} else value)


def judge_in_new_shell(
    state: ShellState, value: str, stdin: str = UNKNOWN, arguments: Sequence[str] = ()
) -> None:
    inner = state.subshell()
    # A new shell sees only what was exported, so no other value can be counted on.
    for name in state.variables.keys() - {"HOME", "IFS"}:
        inner.variables[name] = UNKNOWN
    inner.variables.update({str(number): word for number, word in enumerate(arguments[:10])})
    inner.run(value, stdin)


def judge_program_file(state: ShellState, value: str) -> None:
    """Judge a file that holds the program to run. An error message shows its lines."""
    judge_hidden_command(state, value)
    with state.guessing():
        state.access("read", value)


def judge_hidden_command(state: ShellState, value: str) -> None:
    """Judge an option or a setting whose value the program may run as a command."""
    state.note(OPEN, "program.runs", "An option can make the program run a command", value)
    with state.guessing():
        for command in {value.lstrip("!"), value.partition("=")[2].lstrip("!")}:
            state.subshell().run(command)


def judge_sourced(state: ShellState, value: str) -> None:
    if listed(f"/{value}", vocabulary.ACTIVATION_SCRIPTS) and state.content(value) is None:
        state.access("run", value)
        return
    state.note(OPEN, "script.sourced", "The file can change the shell in any way", value)
    with state.guessing():
        state.run(state.content(value) or "")
