"""Judges what a development tool is pointed at: the project's scripts and tasks, paths, and packages."""

import os
from collections.abc import Sequence
from itertools import groupby

from llmtui.hook.findings import ALLOW, ASK, DENY, FOREIGN, NUMBER, OPEN
from llmtui.hook.judges import inline_code
from llmtui.hook.judges.addresses import judge_host
from llmtui.hook.judges.new_files import judge_changed_code
from llmtui.hook.judges.variables import judge_assignment
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import vocabulary
from llmtui.hook.shell_state import ShellState

_SEPARATORS = str.maketrans("=:,@\"'", "      ")


def _is_routine(text: str) -> bool:
    """True if a task's name sounds routine: `test:billing` and `all` do, and `test-and-bill` does not."""
    name = words_of(text.replace("e2e", "test"))
    if name[:1] == ["test"] and name[1:2] != ["and"]:  # the rest says what is tested
        return True
    if any(any_listed(name, verbs) and any_listed(name, things) for verbs, things in vocabulary.RISKY_PAIRS):
        return False
    steps = [list(step) for is_and, step in groupby(name, "and".__eq__) if not is_and]
    return bool(steps) and all(map(_is_routine_step, steps))


def _is_routine_step(words: Sequence[str]) -> bool:
    if "release" in words:  # this is a kind of build, or else it publishes
        return any_listed(words, vocabulary.BUILD_WORDS)
    vague = all(listed(word, vocabulary.VAGUE_WORDS) for word in words)
    return vague or any_listed(words, vocabulary.ROUTINE_WORDS)


def judge_script_file(state: ShellState, command: Sequence[str]) -> None:
    """Judge a script. A project's script is allowed if its name says that it builds, tests or serves."""
    path, *arguments = command
    content = state.content(path)
    if content is not None:
        state.note(OPEN, "script.new", "Runs a file that the same command writes", path)
        with state.guessing():
            if FOREIGN in content or not listed(path, "*.py *.js *.mjs *.cjs *.ts *.rb *.pl *.php"):
                state.subshell().run(content)
            inline_code.judge_code(state, content)
    judge_changed_code(state, [path] * (content is None))
    state.access("run", path)
    if "://" in path:
        state.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot", path)
    name = os.path.splitext(os.path.basename(path.rstrip("/")))[0]
    said = [word for text in (name, *arguments) for word in words_of(text)]
    routine = _is_routine(name) or listed(f"/{os.path.normpath(path)}", vocabulary.ROUTINE_FOLDERS)
    # A program that the project has built is judged by its subcommand.
    asks = arguments[:1] and listed(
        arguments[0], "--help --version help version build test lint check validate"
    )
    routine |= bool(asks) and "." not in os.path.basename(path)
    if routine and not any_listed(said, f"{vocabulary.RISKY_WORDS} {vocabulary.LIVE_WORDS}"):
        state.note(ALLOW, "script.routine", "Runs one of the project's routine scripts", path)
    else:
        state.note(OPEN, "script.unknown", "What the script does is not known", path)
    _deny_live_damage(state, said, " ".join(command))
    for argument in arguments:
        judge_use(state, argument)


def _deny_live_damage(state: ShellState, said: Sequence[str], text: str) -> None:
    if any_listed(said, vocabulary.DESTRUCTIVE_WORDS) and any_listed(said, vocabulary.LIVE_WORDS):
        # `test:reset-password:staging` only says what is tested.
        level = ASK if any_listed(said[:1], "test* check* lint build") else DENY
        state.note(level, "task.live-damage", "By its name, it destroys something on a live system", text)


def judge_use(state: ShellState, value: str) -> None:
    """Judge an argument of a development tool, which may read or write what it names."""
    if "://" in value:
        judge_host(state, value)
        return
    # A path may be one part of the value, as in `-Wl,-o,/usr/bin/x`.
    inner = [part for part in value.translate(_SEPARATORS).split() if part[0] in "/~."] * (" " not in value)
    for part in dict.fromkeys([value, value.rpartition("=")[2], value.rpartition(":")[2], *inner]):
        state.access("use", part)
    if " " in value:
        with state.guessing(ASK):
            state.subshell().run(value.rpartition("=")[2])


def judge_task(state: ShellState, value: str) -> None:
    """Judge a target of make, or a script of a package."""
    name, equals, setting = value.partition("=")
    said = words_of(value)
    if value.isdigit() or value == NUMBER:  # the count after -j
        return
    if equals:
        judge_assignment(state, name, setting, exported=True)
    elif value.endswith((".ts", ".js")):
        judge_script_file(state, [value])
    elif not _is_routine(value) or any_listed(said, vocabulary.RISKY_WORDS):
        state.note(OPEN, "task.unknown", "What the task does is not known", value)
    elif any_listed(said, vocabulary.LIVE_WORDS) and "build" not in said:
        state.note(OPEN, "task.live", "Points at a live system", value)
    _deny_live_damage(state, said, value)
    judge_use(state, value)


def judge_package(state: ShellState, value: str) -> None:
    name = value[:1] + value[1:].translate(str.maketrans("@=<>[~", "      ")).partition(" ")[0]
    elsewhere = ":" in value or ".." in value or "/" in value[len(name) :]
    if value.startswith("."):
        state.access("run", value)
    elif not listed(name.lower(), vocabulary.WELL_KNOWN_PACKAGES) or elsewhere:
        state.note(OPEN, "package.unknown", "Installs code from a package that is not well known", value)


def judge_requirements(state: ShellState, value: str) -> None:
    judge_host(state, value) if "://" in value else state.access("run", value.partition("[")[0])
