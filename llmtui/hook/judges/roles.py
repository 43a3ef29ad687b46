"""Judges one argument by its role: what the program does with it."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module

from llmtui.hook.findings import ASK, DENY, OPEN, is_known
from llmtui.hook.judges import addresses, copies, inline_code, reading, shell_values, tasks
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.patterns import listed
from llmtui.hook.rules import vocabulary
from llmtui.hook.rules.paths import ACCESS
from llmtui.hook.shell_state import ShellState

# Values with these roles are harmless in themselves. Some are read by the judge of another argument.
_PLAIN = "text value count pattern placeholder delimiter type glob only never never-folder skip"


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


def _source(state: ShellState, value: str, call: Arguments) -> None:
    """Judge where git fetches from. A remote or a branch is routine, and an address or a path is not."""
    source, _, target = value.partition(":")
    follows_a_remote = value is not call.operands[len(call.subcommand)]
    is_refspec = follows_a_remote and (source == target or source.startswith(("pull/", "refs/")))
    if (":" in value and not is_refspec) or value.startswith(("/", ".", "~")) or not is_known(value):
        state.note(OPEN, "git.source", "Fetches from somewhere other than a remote of the project", value)


def _git_setting(state: ShellState, value: str) -> None:
    if value.lower().startswith("core.hookspath="):
        state.note(DENY, "git.hijack", "Makes git skip its hooks, or run others", value)
    if (
        not listed(value.partition("=")[0].lower(), vocabulary.HARMLESS_GIT_SETTINGS)
        and value != "core.pager=cat"
    ):
        shell_values.judge_hidden_command(state, value)


def _mount(state: ShellState, value: str) -> None:
    fields = dict(field.partition("=")[::2] for field in value.split(","))
    state.access("mount", fields.get("source") or fields.get("src") or value.partition(":")[0])


def _dd(state: ShellState, value: str) -> None:
    name, _, path = value.partition("=")
    if name in ("if", "of"):
        state.access("read" if name == "if" else "write", path)


def _code(state: ShellState, value: str, call: Arguments) -> None:
    (inline_code.judge_python if call.program == "python" else inline_code.judge_code)(state, value)


def _query(state: ShellState, value: str, call: Arguments) -> None:
    """Judge SQL. A database in memory or in the temporary folder holds nothing that could be lost."""
    database = next((path for role, path in call.with_roles() if role == "open"), None)
    throwaway = database == ":memory:" or (database and state.places(database) <= {"temporary", "scratch"})
    with state.at_most(OPEN, "database.destroy" if throwaway and "attach" not in value.lower() else ""):
        inline_code.judge_sql(state, value)


def _sed(state: ShellState, value: str, call: Arguments) -> None:
    pieces = call.with_role("sed")
    if value is pieces[0]:  # sed joins its scripts, so one may be the text that the one before appends
        inline_code.judge_sed(state, "\n".join(pieces))


def _shown(state: ShellState, folder: str, call: Arguments) -> None:
    """Judge the repository of a git command that may print lines of its files."""
    state.access("use", folder)
    if call.operands[0] != "status" or call.has("-v --v*"):
        _late("git_content", "judge_shown")(state, call)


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
    if not re.fullmatch(r"(?: *(?:-s|-w|-X[ =]'?[\w./-]+=[^\s']*+'?))*+", value):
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
    "stage": _stage,
    "expanded": reading.judge_expanded,
    "extra": _extra,
    "folder": shell_values.judge_folder,
    "git-setting": _git_setting,
    "host": addresses.judge_host,
    "input": shell_values.judge_input,
    "mount": _mount,
    "package": tasks.judge_package,
    "patch": copies.judge_patch,
    "program-file": shell_values.judge_program_file,
    "pytest-plugin": _pytest_plugin,
    "listen": addresses.judge_listen,
    "go-package": _go_package,
    "jq": inline_code.judge_jq,
    "runs": shell_values.judge_hidden_command,
    "send": addresses.judge_send,
    "shell": shell_values.judge_in_new_shell,
    "show": shell_values.judge_shown,
    "sourced": shell_values.judge_sourced,
    "substitution": inline_code.judge_substitution,
    "task": tasks.judge_task,
    "test": shell_values.judge_test,
    "upload": addresses.judge_upload,
    "use": tasks.judge_use,
    "variable": shell_values.judge_printed_variable,
}
_OF_A_CALL: dict[str, Callable[[ShellState, str, Arguments], None]] = {
    "code": _code,
    "compare": partial(reading.judge_whole, "read"),
    "copy": partial(reading.judge_whole, "copy"),
    "inspected": reading.judge_inspected,
    "mode": _late("modes", "judge_mode"),
    "mode-of": _late("modes", "judge_target"),
    "pack": partial(reading.judge_whole, "pack"),
    "read": reading.judge_read,
    "ref": _late("git_content", "judge_ref"),
    "revision": _late("git_content", "judge_revision"),
    "sed": _sed,
    "shown": _shown,
    "source": _source,
    "sql": _query,
    "into": copies.judge_into,
    "scan": reading.judge_scan,
    "transfer": copies.judge_transfer,
    "write": copies.judge_write,
}
