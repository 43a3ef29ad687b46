"""Judges one argument by its role: what the program does with it."""

import os
from collections.abc import Callable, Sequence

from llmtui.hook import addresses, copies, languages, tasks
from llmtui.hook.arguments import Arguments
from llmtui.hook.findings import DENY, OPEN, PRIVATE, UNKNOWN, is_known
from llmtui.hook.outputs import are_files
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import words
from llmtui.hook.rules.places import ACCESS
from llmtui.hook.scope import Scope
from llmtui.hook.searches import judge_matches, judge_search_terms, secret_files
from llmtui.hook.variables import is_secret_name, judge_assignment


def judge_value(scope: Scope, role: str, value: str, call: Arguments) -> None:
    if role in _OF_A_CALL:
        _OF_A_CALL[role](scope, value, call)
    elif role in _ALONE:
        _ALONE[role](scope, value)
    elif role in ACCESS:
        if value != "-":
            scope.access(role, value)
    elif role not in ("text", "pattern", "placeholder"):
        raise ValueError(f"rule {call.rule.id} names the unknown role {role}")


def _ref(scope: Scope, value: str) -> None:
    """A branch. The same git commands take a file, and then discard its changes."""
    extension = os.path.splitext(value)[1][1:]
    looks_like_file = extension.isalpha() or value.endswith("/") or is_glob(value) or value[:1] in ".:"
    if looks_like_file or not is_known(value) or any(map(os.path.lexists, scope.resolve(value))):
        scope.note(OPEN, "git.discard-file", "May discard the changes to a file", value)


def _revision(scope: Scope, value: str) -> None:
    """A commit or a file whose content git shows, as in `HEAD:.env`."""
    scope.access(
        "read",
        value.rpartition(":")[2].replace("...", "-").replace("..", "-" if "../" not in value else ".."),
    )


def _stage(scope: Scope, value: str) -> None:
    with scope.guessing(OPEN):
        scope.access("read", value)


def _go_package(scope: Scope, value: str) -> None:
    """What `go run` runs. A name that starts with a host may be downloaded."""
    if "." in value.partition("/")[0].strip(".") and "/" in value:
        tasks.judge_package(scope, value)
    scope.access("run", value)


def _pytest_plugin(scope: Scope, value: str) -> None:
    if not value.startswith("no:"):
        _extra(scope, value)


def _extra(scope: Scope, value: str) -> None:
    scope.note(OPEN, "program.argument", "An argument takes this beyond routine use", value)


def _source(scope: Scope, value: str) -> None:
    """A git remote or branch, as opposed to an address."""
    if ":" in value or value.startswith(("/", ".", "~")) or not is_known(value):
        scope.note(OPEN, "git.source", "Fetches from somewhere other than a remote of the project", value)


def _show(scope: Scope, value: str) -> None:
    if PRIVATE in value:
        scope.note(DENY, "secrets.print", "Prints the value of a secret")


def _variable(scope: Scope, name: str) -> None:
    if is_secret_name(name):
        _show(scope, PRIVATE)
    elif not listed(name, f"{words.PLAIN_VARIABLES} {words.HARMLESS_SETTINGS} HOME PWD"):
        scope.note(OPEN, "variable.print", "The variable may hold a secret", name)


def _input(scope: Scope, name: str) -> None:
    judge_assignment(scope, name, UNKNOWN, exported=not name.isidentifier())
    line = (scope.content("/dev/stdin") or "").strip()
    scope.assign(name, line if are_files(line) and "\n" not in line else UNKNOWN)


def _test(scope: Scope, value: str) -> None:
    if "$(" in value or "`" in value:  # bash evaluates array subscripts, also in quotes
        scope.unreadable(value)


def _folder(scope: Scope, value: str) -> None:
    scope.access("list", value)
    if value == "-":
        value = scope.visited[-1] if scope.visited and len(scope.folders) == 1 else UNKNOWN
    scope.enter(UNKNOWN if is_glob(value) and scope.places(value) != {"project"} else value)


def judge_in_new_shell(scope: Scope, value: str, stdin: str = UNKNOWN, arguments: Sequence[str] = ()) -> None:
    inner = scope.subshell()
    # A new shell sees only what was exported, so no other value can be counted on.
    for name in scope.variables.keys() - {"HOME", "IFS"}:
        inner.variables[name] = UNKNOWN
    inner.variables.update({str(number): word for number, word in enumerate(arguments[:10])})
    inner.run(value, stdin)


def _hidden_command(scope: Scope, value: str) -> None:
    """An option or a setting whose value the program may run."""
    scope.note(OPEN, "program.runs", "An option can make the program run a command", value)
    with scope.guessing():
        for command in {value.lstrip("!"), value.partition("=")[2].lstrip("!")}:
            scope.subshell().run(command)


def _git_setting(scope: Scope, value: str) -> None:
    if value.lower().startswith("core.hookspath="):
        scope.note(DENY, "git.hijack", "Makes git skip its hooks, or run others", value)
    if not listed(value.partition("=")[0].lower(), words.HARMLESS_GIT_SETTINGS) and value != "core.pager=cat":
        _hidden_command(scope, value)


def _mount(scope: Scope, value: str) -> None:
    fields = dict(field.partition("=")[::2] for field in value.split(","))
    scope.access("mount", fields.get("source") or fields.get("src") or value.partition(":")[0])


def _dd(scope: Scope, value: str) -> None:
    name, _, path = value.partition("=")
    if name in ("if", "of"):
        scope.access("read" if name == "if" else "write", path)


def _sourced(scope: Scope, value: str) -> None:
    if listed(f"/{value}", words.ACTIVATION_SCRIPTS) and scope.content(value) is None:
        scope.access("run", value)
        return
    scope.note(OPEN, "script.sourced", "The file can change the shell in any way", value)
    with scope.guessing():
        scope.run(scope.content(value) or "")


def _code(scope: Scope, value: str, call: Arguments) -> None:
    (languages.judge_python if call.program == "python" else languages.judge_code)(scope, value)


def _expanded(scope: Scope, folder: str) -> None:
    """A folder whose .env file is filled into what is printed."""
    for path in secret_files(scope, folder):
        scope.note(OPEN, "secrets.expand", "The output may hold the project's secrets", path)


def _scan(scope: Scope, value: str, call: Arguments) -> None:
    scope.access("scan", value)
    judge_search_terms(scope, value, call.words)
    sees_hidden = call.program == "grep" or call.has("-u --hidden --unrestricted")
    if sees_hidden and not call.has("-l -L -c -q --include --files-with-matches"):
        patterns = [text for role, text in call.with_roles() if role == "pattern"]
        judge_matches(scope, value, [""] if call.has("-v -f --invert-match") else patterns)


_ALONE: dict[str, Callable[[Scope, str], None]] = {
    "address": addresses.judge_address,
    "awk": languages.judge_awk,
    "binary": lambda scope, path: scope.access("write", path),  # built from the project, so it may be run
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
    "jq": languages.judge_jq,
    "revision": _revision,
    "runs": _hidden_command,
    "sed": languages.judge_sed,
    "send": addresses.judge_send,
    "shell": judge_in_new_shell,
    "show": _show,
    "sourced": _sourced,
    "sql": languages.judge_sql,
    "substitution": languages.judge_substitution,
    "task": tasks.judge_task,
    "test": _test,
    "upload": addresses.judge_upload,
    "use": tasks.judge_use,
    "variable": _variable,
}
_OF_A_CALL: dict[str, Callable[[Scope, str, Arguments], None]] = {
    "code": _code,
    "into": copies.judge_into,
    "scan": _scan,
    "transfer": copies.judge_transfer,
    "write": copies.judge_write,
}
