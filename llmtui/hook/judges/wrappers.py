"""Judges a wrapper, a program that runs another command, by the command that it runs."""

import os

from llmtui.hook.findings import OPEN, UNKNOWN, derived_from
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.find import Judge, judge_find, judge_with
from llmtui.hook.judges.inline_code import judge_sql
from llmtui.hook.judges.roles import judge_in_new_shell
from llmtui.hook.judges.tasks import judge_script_file, judge_task, judge_use
from llmtui.hook.judges.variables import judge_assignment
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import develop, vocabulary
from llmtui.hook.shell_state import ShellState

# These run their command in the shell itself, where `cd` and `read` have a lasting effect.
_IN_THIS_SHELL = ("eval", "command", "builtin", "time")


def judge_wrapped(call: Arguments, state: ShellState, stdin: str, judge: Judge) -> str:
    """Judge the trailing words of `call`, and return what they would print."""
    role, rest = call.trailing_role, call.trailing
    state = state if call.program in _IN_THIS_SHELL else state.subshell()
    if role == "find":
        return judge_find(rest, state, judge)
    if role == "line":
        return state.run(" ".join(rest), stdin)
    if role == "command":
        return _command(rest, state, stdin, judge)
    if role == "first-line":
        judge_in_new_shell(state, rest[0], stdin, rest[1:])
    elif role == "query":
        judge_sql(state, " ".join(rest))
    elif role == "each":
        _each(call, state, stdin, judge)
    elif role == "script":
        _script(rest, state, stdin, judge)
    elif role in ("remote", "remote-line"):
        with state.guessing():
            state.run(" ".join(rest), stdin) if role == "remote-line" else judge(rest, state, stdin)
    else:
        _project_tool(call, state, stdin, judge)
    return derived_from(stdin)


def _command(command: list[str], state: ShellState, stdin: str, judge: Judge) -> str:
    count = next((index for index, word in enumerate(command) if "=" not in word), len(command))
    for setting in command[:count]:
        name, _, value = setting.partition("=")
        judge_assignment(state, name, value, exported=True)
    return judge(command[count:] or ["env"], state, stdin)


def _each(call: Arguments, state: ShellState, stdin: str, judge: Judge) -> None:
    """Judge the command that xargs runs on its input."""
    if any(sign in stdin for sign in "'\"\\"):  # xargs reads quotes in its own way
        state.unknown(stdin)
    placeholder = next((value for role, value in call.values if role == "placeholder"), "")
    if placeholder:
        for line in stdin.splitlines() or [UNKNOWN]:
            judge_with(call.trailing, placeholder, line.strip(), state, judge)
    else:
        judge([*call.trailing, *(stdin.split() or [UNKNOWN])], state, "")


def _script(command: list[str], state: ShellState, stdin: str, judge: Judge) -> None:
    if command[0] == "-":
        return
    if listed(f"/{command[0]}", vocabulary.PROJECT_PROGRAMS) and state.content(command[0]) is None:
        state.access("run", command[0])
        judge([os.path.basename(command[0]), *command[1:]], state, stdin)
    else:
        judge_script_file(state, command)


def _project_tool(call: Arguments, state: ShellState, stdin: str, judge: Judge) -> None:
    """Judge NAME in `npx NAME`, `python -m NAME` or `yarn NAME`: a tool, or a project's task or script."""
    name, *arguments = call.trailing
    is_tool = name in develop.PROGRAMS
    if call.trailing_role == "fetched-tool":
        # In another language's registry, anyone may have published a package of the same name.
        name = name.removesuffix("@latest")
        if not listed(name, develop.PYTHON_TOOLS if call.program in ("uvx", "pipx") else develop.NODE_TOOLS):
            state.note(OPEN, "package.unknown", "May download and run a package that is not well known", name)
        judge([name, *arguments], state, stdin)
    elif call.trailing_role == "package-task" and (not is_tool or any_listed(words_of(name), "build serve")):
        judge_task(state, name)
        for argument in arguments:
            judge_use(state, argument)
    elif not is_tool and (call.trailing_role == "module" or name.endswith(".py")):
        path = name if name.endswith(".py") else name.replace(".", "/") + ".py"
        _script([path, *arguments], state, stdin, judge)
    else:
        judge(call.trailing, state, stdin)
