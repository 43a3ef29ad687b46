"""Judges one argument by its role: what the program does with it."""

import os
from collections.abc import Callable, Sequence

from llmtui.hook.findings import DENY, OPEN, PRIVATE, UNKNOWN, is_known
from llmtui.hook.judges import addresses, copies, inline_code, tasks
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.outputs import are_files
from llmtui.hook.judges.searches import judge_matches, judge_search_terms, secret_files
from llmtui.hook.judges.variables import is_secret_name, judge_assignment
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import vocabulary
from llmtui.hook.rules.paths import ACCESS
from llmtui.hook.shell_state import ShellState


def judge_value(state: ShellState, role: str, value: str, call: Arguments) -> None:
    if role in _OF_A_CALL:
        _OF_A_CALL[role](state, value, call)
    elif role in _ALONE:
        _ALONE[role](state, value)
    elif role in ACCESS:
        if value != "-":
            state.access(role, value)
    elif role not in ("text", "pattern", "placeholder"):
        raise ValueError(f"rule {call.rule.id} names the unknown role {role}")


def _ref(state: ShellState, value: str) -> None:
    """Judge a git branch. The same commands also take a file, and then discard its changes."""
    extension = os.path.splitext(value)[1][1:]
    looks_like_file = extension.isalpha() or value.endswith("/") or is_glob(value) or value[:1] in ".:"
    if looks_like_file or not is_known(value) or any(map(os.path.lexists, state.resolve(value))):
        state.note(OPEN, "git.discard-file", "May discard the changes to a file", value)


def _revision(state: ShellState, value: str) -> None:
    """Judge a commit or a file whose content git shows, as in `HEAD:.env`."""
    state.access(
        "read",
        value.rpartition(":")[2].replace("...", "-").replace("..", "-" if "../" not in value else ".."),
    )


def _stage(state: ShellState, value: str) -> None:
    with state.guessing(OPEN):
        state.access("read", value)


def _go_package(state: ShellState, value: str) -> None:
    """Judge the package that `go run` runs. A name that starts with a host may be downloaded."""
    if "." in value.partition("/")[0].strip(".") and "/" in value:
        tasks.judge_package(state, value)
    state.access("run", value)


def _pytest_plugin(state: ShellState, value: str) -> None:
    if not value.startswith("no:"):
        _extra(state, value)


def _extra(state: ShellState, value: str) -> None:
    state.note(OPEN, "program.argument", "An argument takes this beyond routine use", value)


def _source(state: ShellState, value: str) -> None:
    """Judge where git fetches from. A remote or a branch is routine, and an address or a path is not."""
    if ":" in value or value.startswith(("/", ".", "~")) or not is_known(value):
        state.note(OPEN, "git.source", "Fetches from somewhere other than a remote of the project", value)


def _show(state: ShellState, value: str) -> None:
    if PRIVATE in value:
        state.note(DENY, "secrets.print", "Prints the value of a secret")


def _variable(state: ShellState, name: str) -> None:
    if is_secret_name(name):
        _show(state, PRIVATE)
    elif not listed(name, f"{vocabulary.PLAIN_VARIABLES} {vocabulary.HARMLESS_SETTINGS} HOME PWD"):
        state.note(OPEN, "variable.print", "The variable may hold a secret", name)


def _input(state: ShellState, name: str) -> None:
    judge_assignment(state, name, UNKNOWN, exported=not name.isidentifier())
    line = (state.content("/dev/stdin") or "").strip()
    state.assign(name, line if are_files(line) and "\n" not in line else UNKNOWN)


def _test(state: ShellState, value: str) -> None:
    if "$(" in value or "`" in value:  # bash evaluates array subscripts, also in quotes
        state.unreadable(value)


def _folder(state: ShellState, value: str) -> None:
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


def _hidden_command(state: ShellState, value: str) -> None:
    """Judge an option or a setting whose value the program may run as a command."""
    state.note(OPEN, "program.runs", "An option can make the program run a command", value)
    with state.guessing():
        for command in {value.lstrip("!"), value.partition("=")[2].lstrip("!")}:
            state.subshell().run(command)


def _git_setting(state: ShellState, value: str) -> None:
    if value.lower().startswith("core.hookspath="):
        state.note(DENY, "git.hijack", "Makes git skip its hooks, or run others", value)
    if (
        not listed(value.partition("=")[0].lower(), vocabulary.HARMLESS_GIT_SETTINGS)
        and value != "core.pager=cat"
    ):
        _hidden_command(state, value)


def _mount(state: ShellState, value: str) -> None:
    fields = dict(field.partition("=")[::2] for field in value.split(","))
    state.access("mount", fields.get("source") or fields.get("src") or value.partition(":")[0])


def _dd(state: ShellState, value: str) -> None:
    name, _, path = value.partition("=")
    if name in ("if", "of"):
        state.access("read" if name == "if" else "write", path)


def _sourced(state: ShellState, value: str) -> None:
    if listed(f"/{value}", vocabulary.ACTIVATION_SCRIPTS) and state.content(value) is None:
        state.access("run", value)
        return
    state.note(OPEN, "script.sourced", "The file can change the shell in any way", value)
    with state.guessing():
        state.run(state.content(value) or "")


def _code(state: ShellState, value: str, call: Arguments) -> None:
    (inline_code.judge_python if call.program == "python" else inline_code.judge_code)(state, value)


def _expanded(state: ShellState, folder: str) -> None:
    """Judge a folder whose .env values the program substitutes into its output."""
    for path in secret_files(state, folder):
        state.note(OPEN, "secrets.expand", "The output may hold the project's secrets", path)


def _scan(state: ShellState, value: str, call: Arguments) -> None:
    state.access("scan", value)
    judge_search_terms(state, value, call.words)
    sees_hidden = call.program == "grep" or call.has("-u --hidden --unrestricted")
    if sees_hidden and not call.has("-l -L -c -q --include --files-with-matches"):
        patterns = [text for role, text in call.with_roles() if role == "pattern"]
        judge_matches(state, value, [""] if call.has("-v -f --invert-match") else patterns)


_ALONE: dict[str, Callable[[ShellState, str], None]] = {
    "address": addresses.judge_address,
    "awk": inline_code.judge_awk,
    "binary": lambda state, path: state.access("write", path),  # built from the project, so it may be run
    "database": addresses.judge_database,
    "dd": _dd,
    "header": addresses.judge_header,
    "local-address": addresses.judge_local_address,
    "lookup": addresses.judge_lookup,
    "new": copies.judge_new,
    "requirements": tasks.judge_requirements,
    "source": _source,
    "stage": _stage,
    "expanded": _expanded,
    "extra": _extra,
    "folder": _folder,
    "git-setting": _git_setting,
    "host": addresses.judge_host,
    "input": _input,
    "mount": _mount,
    "package": tasks.judge_package,
    "patch": copies.judge_patch,
    "program-file": _hidden_command,
    "pytest-plugin": _pytest_plugin,
    "ref": _ref,
    "listen": addresses.judge_listen,
    "go-package": _go_package,
    "jq": inline_code.judge_jq,
    "revision": _revision,
    "runs": _hidden_command,
    "sed": inline_code.judge_sed,
    "send": addresses.judge_send,
    "shell": judge_in_new_shell,
    "show": _show,
    "sourced": _sourced,
    "sql": inline_code.judge_sql,
    "substitution": inline_code.judge_substitution,
    "task": tasks.judge_task,
    "test": _test,
    "upload": addresses.judge_upload,
    "use": tasks.judge_use,
    "variable": _variable,
}
_OF_A_CALL: dict[str, Callable[[ShellState, str, Arguments], None]] = {
    "code": _code,
    "into": copies.judge_into,
    "scan": _scan,
    "transfer": copies.judge_transfer,
    "write": copies.judge_write,
}
