"""Judges what a development tool is pointed at: the project's scripts and tasks, paths, and packages."""

import os
from collections.abc import Sequence

from llmtui.hook import languages
from llmtui.hook.addresses import judge_host
from llmtui.hook.findings import ALLOW, DENY, OPEN
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import words
from llmtui.hook.scope import Scope
from llmtui.hook.variables import judge_assignment

_SEPARATORS = str.maketrans("=:,@\"'", "      ")


def _is_routine(text: str) -> bool:
    """`test:billing` and `all` say that they are routine, and `bill-all` does not."""
    name = words_of(text.replace("e2e", "test"))
    vague = bool(name) and all(listed(word, words.VAGUE_WORDS) for word in name)
    return vague or any_listed(name, words.ROUTINE_WORDS)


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
    if "://" in path:
        scope.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot", path)
    name = os.path.splitext(os.path.basename(path.rstrip("/")))[0]
    said = [word for text in (name, *arguments) for word in words_of(text)]
    routine = _is_routine(name) or listed(f"/{os.path.normpath(path)}", words.ROUTINE_FOLDERS)
    if routine and not any_listed(said, f"{words.RISKY_WORDS} {words.LIVE_WORDS}"):
        scope.note(ALLOW, "script.routine", "Runs one of the project's routine scripts", path)
    else:
        scope.note(OPEN, "script.unknown", "What the script does is not known", path)
    _deny_live_damage(scope, said, " ".join(command))
    for argument in arguments:
        judge_use(scope, argument)


def _deny_live_damage(scope: Scope, said: Sequence[str], text: str) -> None:
    if any_listed(said, words.DESTRUCTIVE_WORDS) and any_listed(said, words.LIVE_WORDS):
        scope.note(DENY, "task.live-damage", "By its name, it destroys something on a live system", text)


def judge_use(scope: Scope, value: str) -> None:
    """An argument of a development tool, which may read or write what it names."""
    if "://" in value:
        judge_host(scope, value)
        return
    # A path may be one part of the value, as in `-Wl,-o,/usr/bin/x`.
    inner = [part for part in value.translate(_SEPARATORS).split() if part[0] in "/~."] * (" " not in value)
    for part in dict.fromkeys([value, value.rpartition("=")[2], value.rpartition(":")[2], *inner]):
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
    elif not _is_routine(value) or any_listed(said, words.RISKY_WORDS):
        scope.note(OPEN, "task.unknown", "What the task does is not known", value)
    elif any_listed(said, words.LIVE_WORDS) and "build" not in said:
        scope.note(OPEN, "task.live", "Points at a live system", value)
    _deny_live_damage(scope, said, value)
    judge_use(scope, value)


def judge_package(scope: Scope, value: str) -> None:
    name = value[:1] + value[1:].translate(str.maketrans("@=<>[~", "      ")).partition(" ")[0]
    elsewhere = ":" in value or ".." in value or "/" in value[len(name) :]
    if value.startswith("."):
        scope.access("run", value)
    elif not listed(name.lower(), words.WELL_KNOWN_PACKAGES) or elsewhere:
        scope.note(OPEN, "package.unknown", "Installs code from a package that is not well known", value)


def judge_requirements(scope: Scope, value: str) -> None:
    judge_host(scope, value) if "://" in value else scope.access("run", value.partition("[")[0])
