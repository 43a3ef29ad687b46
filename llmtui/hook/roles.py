"""Judges one argument by its role: what the program does with it."""

import os
from collections.abc import Callable, Sequence

from llmtui.hook import languages
from llmtui.hook.addresses import judge_address, judge_host
from llmtui.hook.arguments import Arguments
from llmtui.hook.findings import ALLOW, DENY, FOREIGN, OPEN, PRIVATE, UNKNOWN, is_known
from llmtui.hook.outputs import are_files
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.places import is_glob
from llmtui.hook.rules import words
from llmtui.hook.rules.places import ACCESS
from llmtui.hook.scope import Scope
from llmtui.hook.searches import judge_search_terms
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


def judge_mentions(scope: Scope, arguments: Sequence[str]) -> None:
    """The arguments of a program that no rule describes: credentials and disks are not to be handed over."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, _, path = word.rpartition("=")
        if " " not in word and not listed(option or before, words.KEY_OPTIONS):
            scope.access("mention", path.lstrip("@"))


def judge_script_file(scope: Scope, command: Sequence[str]) -> None:
    """The project's own script is trusted as far as its name says that it builds, tests or serves."""
    path, *arguments = command
    content = scope.content(path)
    if content is not None:
        scope.note(OPEN, "script.new", "Runs a file that the same command writes", path)
        with scope.guessing():
            scope.subshell().run(content)
            languages.judge_code(scope, content)
    scope.access("run", path)
    name = words_of(os.path.splitext(os.path.basename(path))[0])
    said = name + [word for argument in arguments for word in words_of(argument)]
    routine = any_listed(name, words.ROUTINE_WORDS) or listed(f"/{path}", words.ROUTINE_FOLDERS)
    if routine and not any_listed(said, f"{words.RISKY_WORDS} {words.LIVE_WORDS}"):
        scope.note(ALLOW, "script.routine", "Runs one of the project's routine scripts", path)
    else:
        scope.note(OPEN, "script.unknown", "What the script does is not known", path)
    _deny_live_damage(scope, said, " ".join(command))
    for argument in arguments:
        _use(scope, argument)


def _deny_live_damage(scope: Scope, said: Sequence[str], text: str) -> None:
    if any_listed(said, words.DESTRUCTIVE_WORDS) and any_listed(said, words.LIVE_WORDS):
        scope.note(DENY, "task.live-damage", "By its name, it destroys something on a live system", text)


def _use(scope: Scope, value: str) -> None:
    """An argument of a development tool, which may read or write what it names."""
    if "://" in value:
        judge_host(scope, value)
        return
    for part in {value, value.rpartition("=")[2].lstrip("@"), value.rpartition(":")[2]}:
        scope.access("use", part)
    if " " in value:
        with scope.guessing(OPEN):
            scope.subshell().run(value.rpartition("=")[2])


def judge_task(scope: Scope, value: str) -> None:
    """A target of make, or a script of a package."""
    name, equals, setting = value.partition("=")
    said = words_of(value)
    if value.isdigit():  # the count after -j
        return
    if equals:
        judge_assignment(scope, name, setting, exported=True)
    elif not any_listed(said, words.ROUTINE_WORDS) or any_listed(said, words.RISKY_WORDS):
        scope.note(OPEN, "task.unknown", "What the task does is not known", value)
    elif any_listed(said, words.LIVE_WORDS) and "build" not in said:
        scope.note(OPEN, "task.live", "Points at a live system", value)
    _deny_live_damage(scope, said, value)
    _use(scope, value)


def _package(scope: Scope, value: str) -> None:
    name = value[:1] + value[1:].translate(str.maketrans("@=<>[~", "      ")).partition(" ")[0]
    if value.startswith("."):
        scope.access("run", value)
    elif not listed(name.lower(), words.WELL_KNOWN_PACKAGES) or ":" in value or "/" in value[len(name) :]:
        scope.note(OPEN, "package.unknown", "Installs code from a package that is not well known", value)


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


def _extra(scope: Scope, value: str) -> None:
    scope.note(OPEN, "program.argument", "An argument takes this beyond routine use", value)


def _new(scope: Scope, value: str) -> None:
    """A file made from its template, which is harmless unless it replaces one."""
    if any(map(os.path.lexists, scope.resolve(value))) or not listed(value, ".env .env.*") or "/" in value:
        scope.access("write", value)


def _source(scope: Scope, value: str) -> None:
    """A git remote or branch, as opposed to an address."""
    if ":" in value or value.startswith(("/", ".", "~")) or not is_known(value):
        scope.note(OPEN, "git.source", "Fetches from somewhere other than a remote of the project", value)


def _requirements(scope: Scope, value: str) -> None:
    judge_host(scope, value) if "://" in value else scope.access("run", value.partition("[")[0])


def _database(scope: Scope, value: str) -> None:
    """A database's name, or a connection string."""
    judge_host(scope, value if any(sign in value for sign in ":=.") else f"localhost/{value}")


def _local_address(scope: Scope, value: str) -> None:
    judge_address(scope, value)
    judge_host(scope, value)


def _header(scope: Scope, value: str) -> None:
    """A secret in a header is how one logs in, so that is not denied."""
    with scope.guessing(OPEN):
        _send(scope, value)


def _lookup(scope: Scope, value: str) -> None:
    _send(scope, value)
    judge_address(scope, value)


def _show(scope: Scope, value: str) -> None:
    if PRIVATE in value:
        scope.note(DENY, "secrets.print", "Prints the value of a secret")


def _send(scope: Scope, value: str) -> None:
    """Data for another machine, or `@file` for a file's content."""
    if PRIVATE in value:
        scope.note(DENY, "secrets.send", "Sends secrets or private files to another machine")
    elif not is_known(value):
        scope.unknown(value)
    elif value.startswith("@") or "=@" in value or "=<" in value:
        _upload(scope, value.replace("=<", "@").partition("@")[2].partition(";")[0])


def _upload(scope: Scope, path: str) -> None:
    scope.access("send", path)
    if PRIVATE in (scope.content("/dev/stdin" if path in ("-", ".") else path) or ""):
        _send(scope, PRIVATE)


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


def _scan(scope: Scope, value: str, call: Arguments) -> None:
    scope.access("scan", value)
    judge_search_terms(scope, value, call.words)


def _write(scope: Scope, value: str, call: Arguments) -> None:
    if value != "-":
        scope.access("write", value)
        if is_glob(value) and "root" in scope.places(value):
            scope.note(OPEN, "write.all", "Changes every file of the project", value)
        marks = {"foreign": FOREIGN, "private": PRIVATE}
        scope.write(value, marks.get(call.rule.prints, UNKNOWN))


def _into(scope: Scope, value: str, call: Arguments) -> None:
    """The destination of a copy, which may be the folder that the sources land in."""
    if scope.places(value) == {"stream"} and call.program != "cp":
        scope.note(DENY, "write.void", "Moving a file to a device destroys it", value)
    sources = [source for role, source in call.with_roles() if role != "into"]
    if not scope.places(value) & {"everything", "root"}:
        scope.access("write", value)
    for source in sources:
        if "stream" in scope.places(source):
            scope.note(OPEN, "write.empty", "Empties a file", value)
        landing = os.path.join(value, os.path.basename(source.rstrip("/")))
        if not os.path.basename(value).startswith(".env"):
            scope.access("write", landing)
        if (content := scope.content(source)) is not None:
            scope.write(value, content)
            scope.write(landing, content)


def _transfer(scope: Scope, value: str, call: Arguments) -> None:
    """An operand of scp, rsync or a cloud's copy command, where `host:path` is remote."""
    target = call.operands[-1]
    if ":" in value:
        scope.note(OPEN, "network.transfer", "Copies to or from another machine", value)
    elif value is not target:
        _upload(scope, value) if ":" in target else scope.access("copy", value)
    else:
        scope.access("wipe" if call.has("--del*") else "write", value)


_ALONE: dict[str, Callable[[Scope, str], None]] = {
    "address": judge_address,
    "awk": languages.judge_awk,
    "binary": lambda scope, path: scope.access("write", path),  # built from the project, so it may be run
    "code": languages.judge_code,
    "database": _database,
    "dd": _dd,
    "header": _header,
    "local-address": _local_address,
    "lookup": _lookup,
    "new": _new,
    "requirements": _requirements,
    "source": _source,
    "stage": _stage,
    "extra": _extra,
    "folder": _folder,
    "git-setting": _git_setting,
    "host": judge_host,
    "input": _input,
    "mount": _mount,
    "package": _package,
    "ref": _ref,
    "revision": _revision,
    "runs": _hidden_command,
    "sed": languages.judge_sed,
    "send": _send,
    "shell": judge_in_new_shell,
    "show": _show,
    "sourced": _sourced,
    "sql": languages.judge_sql,
    "task": judge_task,
    "test": _test,
    "upload": _upload,
    "use": _use,
    "variable": _variable,
}
_OF_A_CALL: dict[str, Callable[[Scope, str, Arguments], None]] = {
    "into": _into,
    "scan": _scan,
    "transfer": _transfer,
    "write": _write,
}
