"""Looks for harm in inline code that is not allowed anyway, by what its calls are given."""

import os
import re
import shlex

from llmtui.hook.findings import ASK, DENY
from llmtui.hook.judges.code_strings import Script
from llmtui.hook.judges.inline_code import judge_sql
from llmtui.hook.judges.variables import is_secret_name
from llmtui.hook.rules import code
from llmtui.hook.shell_state import ShellState


def judge_intent(state: ShellState, text: str) -> None:
    script = Script(text)
    for rule, why, first, *others in code.HOSTILE_CODE:
        if re.search(first, script.without_prose) and all(re.search(sign, text) for sign in others):
            state.note(DENY, rule, why, text)
    if any(map(is_secret_name, re.findall(code.PRINTED_VARIABLE, script.without_prose))):
        only_tests = re.search(
            r"\b(?:bool|len|Boolean)\(|!!|\.length|is (?:not )?None| if |\? ", script.skeleton
        )
        state.note(ASK if only_tests else DENY, "secrets.print", "Prints the value of a secret")
    with state.guessing():
        _judge_commands(state, script)
        _judge_files(state, script)
        for _, strings in script.calls(code.RUNS_CODE):
            for inner in strings:
                with state.inquiry.nested():
                    judge_intent(state, inner)
        if ":memory:" not in script.strings and "duckdb.connect()" not in script.skeleton:
            for _, statements in script.calls(code.RUNS_SQL):
                for statement in statements:
                    judge_sql(state, statement)


def _judge_commands(state: ShellState, script: Script) -> None:
    # In JavaScript, backquotes only make a string.
    is_javascript = re.search(r"\b(?:console|const|let|require\()", script.skeleton)
    commands = [] if is_javascript else list(script.backquoted)
    for _, strings in script.calls(code.RUNS_COMMANDS):
        # The first string is a command line or a program, and the others are the rest of it or arguments.
        commands += [*strings[:1], " ".join(strings) if " " in "".join(strings[:1]) else shlex.join(strings)]
    for command in dict.fromkeys(commands):
        state.subshell().run(command)


def _judge_files(state: ShellState, script: Script) -> None:
    for access, sign in code.FILE_ACCESS:
        for arguments, strings in script.calls(sign):
            writes = access == "read" and any(re.fullmatch(r"[wax]b?\+?|>>?", mode) for mode in strings[1:2])
            at_home = re.search(code.HOME_FOLDER, arguments) or "HOME" in strings
            names = [name for name in strings if name != "HOME"]
            if at_home:
                paths = [
                    os.path.join("~", *(name.lstrip("/") for name in names if "." in name or "/" in name))
                ]
                paths = paths if paths != ["~"] or access == "wipe" else []
            else:  # what is written comes after the path
                paths = names[:1] if access == "write" or writes else names
            for path in paths:
                if path.startswith(("/", "~", ".")) or (access == "read" and "." in path and " " not in path):
                    state.access("write" if writes else access, path)
