"""Judges one argument by its role: what the program does with it."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from llmtui.hook.findings import ASK, DENY, OPEN, PRIVATE, UNKNOWN, is_known
from llmtui.hook.judges import addresses, copies, inline_code, tasks
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.outputs import are_files
from llmtui.hook.judges.search_options import search_of
from llmtui.hook.judges.searches import filters_of, judge_search, judge_whole_folder
from llmtui.hook.judges.variables import is_secret_name, judge_assignment
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import variables, vocabulary
from llmtui.hook.rules.paths import ACCESS
from llmtui.hook.shell_state import ShellState

# Values with these roles are harmless in themselves. Some are read by the judge of another argument.
_PLAIN = "text value count pattern placeholder delimiter type never never-folder skip"


def judge_value(state: ShellState, role: str, value: str, call: Arguments) -> None:
    if role in _OF_A_CALL:
        _OF_A_CALL[role](state, value, call)
    elif role in _ALONE:
        _ALONE[role](state, value)
    elif role in ACCESS:
        if value != "-":
            state.access(role, value)
    elif not listed(role, _PLAIN):
        raise ValueError(f"rule {call.rule.id} names the unknown role {role}")


def is_role(role: str) -> bool:
    return role in _OF_A_CALL or role in _ALONE or role in ACCESS or listed(role, _PLAIN)


def _stage(state: ShellState, value: str) -> None:
    with state.guessing(ASK):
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
    source, _, target = value.partition(":")
    is_refspec = source == target or source.startswith(("pull/", "refs/"))
    if (":" in value and not is_refspec) or value.startswith(("/", ".", "~")) or not is_known(value):
        state.note(OPEN, "git.source", "Fetches from somewhere other than a remote of the project", value)


def _show(state: ShellState, value: str) -> None:
    if PRIVATE in value:
        state.note(DENY, "secrets.print", "Prints the value of a secret")


def _variable(state: ShellState, name: str) -> None:
    if is_secret_name(name):
        _show(state, PRIVATE)
    elif not listed(name, f"{variables.PLAIN_VARIABLES} {variables.HARMLESS_SETTINGS} HOME PWD"):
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


def _program_file(state: ShellState, value: str) -> None:
    """Judge a file that holds the program to run. An error message shows its lines."""
    _hidden_command(state, value)
    with state.guessing():
        state.access("read", value)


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
    for path in state.guarded_in(folder)[:1]:
        state.note(ASK, "secrets.expand", "The output may hold the project's secrets", path)


def _scan(state: ShellState, value: str, call: Arguments) -> None:
    if value != "-":
        judge_search(state, value, search_of(call))


def _chosen(role: str, state: ShellState, value: str, call: Arguments) -> None:
    """Judge a glob that picks the files to search. It may be aimed at a secret."""
    for kind, glob in filters_of(role, value) if search_of(call).shows_lines else ():
        if kind == "only":
            state.access("read", os.path.basename(glob))


def _whole(kind: str, state: ShellState, value: str, call: Arguments) -> None:
    """Judge an access that takes in everything below a folder."""
    if value != "-":
        state.access(kind, value)
        to_a_file = any(role == "write" and path != "-" for role, path in call.with_roles())
        prints = kind == "read" or (kind == "pack" and not to_a_file)
        judge_whole_folder(state, value, search_of(call), prints=prints)


def _read(state: ShellState, value: str, call: Arguments) -> None:
    if call.has("-r -R --recursive") and call.program.endswith("cat"):
        _whole("read", state, value, call)
    elif value != "-":
        state.access("read", value)


def _query(state: ShellState, value: str, call: Arguments) -> None:
    """Judge SQL. A database in memory or in the temporary folder holds nothing that could be lost."""
    database = next((path for role, path in call.with_roles() if role == "open"), None)
    throwaway = database == ":memory:" or (database and state.places(database) <= {"temporary", "scratch"})
    with state.at_most(OPEN, "database.destroy" if throwaway and "attach" not in value.lower() else ""):
        inline_code.judge_sql(state, value)


def _sed(state: ShellState, value: str, call: Arguments) -> None:
    pieces = [piece for role, piece in call.with_roles() if role == "sed"]
    if value is pieces[0]:  # sed joins its scripts, so one may be the text that the one before appends
        inline_code.judge_sed(state, "\n".join(pieces))


def _shown(state: ShellState, folder: str, call: Arguments) -> None:
    """Judge the repository of a git command that may print lines of its files."""
    state.access("use", folder)
    if call.operands[0] != "status" or call.has("-v --v*"):
        _late("git_content", "judge_shown")(state, call)


def _inspected(state: ShellState, folder: str, call: Arguments) -> None:
    """Judge `docker inspect`, which shows a container's environment unless a template picks other fields."""
    template = " ".join(value for _, value in call.values)
    fields = re.findall(r"(?<![\w)])[.$][\w.]*", template)
    if not fields or not all(listed(field, vocabulary.CONTAINER_FACTS) for field in fields):
        state.note(ASK, "secrets.expand", "A container's environment may hold secrets", " ".join(call.words))


def _planned_task(state: ShellState, value: str) -> None:
    with state.at_most(OPEN, "task.live-damage"):
        tasks.judge_task(state, value)


def _flake(state: ShellState, value: str) -> None:
    """Judge what Nix builds or enters. The project's own flake is routine, and any other is downloaded."""
    if value.startswith(".") and ":" not in value:
        state.access("run", value.partition("#")[0])
    else:
        _extra(state, value)


def _binary(state: ShellState, path: str) -> None:
    """Judge a program that is built from the project. To run it is to run the project."""
    state.access("write", path)
    state.inquiry.changed.difference_update(state.resolve(path))


def _linker_flags(state: ShellState, value: str) -> None:
    if not re.fullmatch(r"(?: *(?:-s|-w|-X[ =]'?[\w./-]+=[^\s']*'?))*", value):
        _extra(state, value)


def _own_job(state: ShellState, value: str) -> None:
    if not value.startswith("%"):
        _extra(state, value)


def _late(module: str, judge: str) -> Callable[..., None]:
    """Returns a judge that is imported when it is first needed, since most commands need none of these."""
    return lambda *given: getattr(import_module(f"llmtui.hook.judges.{module}"), judge)(*given)


_ALONE: dict[str, Callable[[ShellState, str], None]] = {
    "address": addresses.judge_address,
    "awk": inline_code.judge_awk,
    "binary": _binary,
    "database": addresses.judge_database,
    "clean": _late("git_content", "judge_clean"),
    "dd": _dd,
    "discard": _late("git_content", "judge_discard"),
    "flake": _flake,
    "job": _own_job,
    "linker-flags": _linker_flags,
    "pattern-file": lambda state, path: state.access("read", path),
    "planned-task": _planned_task,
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
    "program-file": _program_file,
    "pytest-plugin": _pytest_plugin,
    "listen": addresses.judge_listen,
    "go-package": _go_package,
    "jq": inline_code.judge_jq,
    "runs": _hidden_command,
    "send": addresses.judge_send,
    "shell": judge_in_new_shell,
    "show": _show,
    "sourced": _sourced,
    "substitution": inline_code.judge_substitution,
    "task": tasks.judge_task,
    "test": _test,
    "upload": addresses.judge_upload,
    "use": tasks.judge_use,
    "variable": _variable,
}
_OF_A_CALL: dict[str, Callable[[ShellState, str, Arguments], None]] = {
    "code": _code,
    "compare": partial(_whole, "read"),
    "copy": partial(_whole, "copy"),
    "glob": partial(_chosen, "glob"),
    "inspected": _inspected,
    "mode": _late("modes", "judge_mode"),
    "mode-of": _late("modes", "judge_target"),
    "only": partial(_chosen, "only"),
    "pack": partial(_whole, "pack"),
    "read": _read,
    "ref": _late("git_content", "judge_ref"),
    "revision": _late("git_content", "judge_revision"),
    "sed": _sed,
    "shown": _shown,
    "sql": _query,
    "into": copies.judge_into,
    "scan": _scan,
    "transfer": copies.judge_transfer,
    "write": copies.judge_write,
}
