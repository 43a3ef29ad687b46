"""Judges a wrapper, a program that runs another command, by the command that it runs."""

import os
import re

from llmtui.hook.escapes import unescape
from llmtui.hook.findings import ASK, OPEN, UNKNOWN, derived_from
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.find import Judge, judge_find, judge_with
from llmtui.hook.judges.inline_code import judge_sql
from llmtui.hook.judges.outputs import are_files
from llmtui.hook.judges.shell_values import judge_in_new_shell
from llmtui.hook.judges.tasks import judge_script_file, judge_task, judge_use
from llmtui.hook.judges.variables import judge_assignment
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import develop, vocabulary
from llmtui.hook.shell_state import ShellState

# These run their command in the shell itself, where `cd` and `read` have a lasting effect.
_IN_THIS_SHELL = ("eval", "command", "builtin", "time")
_ELSEWHERE = ("ssh", "mosh", "docker", "docker-compose", "kubectl")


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
        return _each(call, state, stdin, judge)
    elif role == "script":
        _script(rest, state, stdin, judge)
    elif role in ("remote", "remote-line"):
        # Changing the system of a server or a container may be the very task.
        with (
            state.at_most(ASK, "write.system create.system chmod.system" * (call.program in _ELSEWHERE)),
            state.guessing(),
        ):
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


def _each(call: Arguments, state: ShellState, stdin: str, judge: Judge) -> str:
    """Judge the command that xargs runs on its input, and return what it would print."""
    given = dict(call.values)
    if "delimiter" in given or call.has("-0 --null"):
        items = (
            stdin.splitlines()
            if are_files(stdin)
            else stdin.split(unescape(given.get("delimiter", "")) or "\0")
        )
        lines = [[item] for item in items if item]
    else:
        if any(sign in stdin for sign in "'\"\\"):  # xargs reads quotes in its own way
            state.unknown(stdin)
        whole = [[line.strip()] for line in stdin.splitlines()]
        lines = whole if "placeholder" in given else [_words_in(line) for line in stdin.splitlines()]
    items = [item for line in lines for item in line] or [UNKNOWN]
    if "placeholder" in given:
        for item in items:
            judge_with(call.trailing, given["placeholder"], item, state, judge)
        return derived_from(stdin)
    batches = [items]
    if "count" in given and lines:  # each item may then be the first, as the script of `sh -c` is
        size = int(given["count"]) if given["count"].isdecimal() else 1
        groups = lines if call.has("-L --max-lines") else [[item] for item in items]
        starts = range(0, len(groups), size or 1)
        batches = [[item for group in groups[start : start + size] for item in group] for start in starts]
    output = "\n".join(judge([*call.trailing, *batch], state, "") for batch in batches)
    return output if are_files(output) else derived_from(stdin, output)


def _words_in(line: str) -> list[str]:
    return ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|(\S+)""", line)]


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
        name = develop.PROGRAM_OF.get(name, name)
        is_python = call.program in ("uvx", "pipx")
        installed = not is_python and any(map(os.path.exists, state.resolve(f"node_modules/.bin/{name}")))
        if not (installed or listed(name, develop.PYTHON_TOOLS if is_python else develop.NODE_TOOLS)):
            state.note(OPEN, "package.unknown", "May download and run a package that is not well known", name)
        judge([name, *arguments], state, stdin)
    elif call.trailing_role == "task-or-tool" and " " in name:
        state.run(" ".join(call.trailing), stdin)
    elif call.trailing_role == "task-or-tool" and (name == "test" or not is_tool):
        judge_task(state, name)
        for argument in arguments:
            judge_use(state, argument)
        with state.guessing():
            judge(call.trailing, state, stdin)
    elif call.trailing_role == "package-task" and name.endswith((".ts", ".tsx", ".js", ".mjs")):
        _script(call.trailing, state, stdin, judge)
    elif call.trailing_role == "package-task" and (
        not is_tool or any_listed(words_of(name), "build serve coverage")
    ):
        judge_task(state, name)
        for argument in arguments:
            judge_use(state, argument)
    elif not is_tool and (call.trailing_role == "module" or name.endswith(".py")):
        path = name if name.endswith(".py") else name.replace(".", "/") + ".py"
        _script([path, *arguments], state, stdin, judge)
    else:
        judge(call.trailing, state, stdin)
