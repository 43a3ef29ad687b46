"""Judges the small programs that a command line carries: sed, awk, SQL and inline code."""

import os
import re

from llmtui.hook.findings import ALLOW, ASK, DENY, FOREIGN, OPEN, UNKNOWN, is_known
from llmtui.hook.patterns import listed
from llmtui.hook.rules import code, paths
from llmtui.hook.shell_state import ShellState

# Longer text is not matched against the patterns, and so never allowed.
MAX_PROGRAM = 20_000


def _readable(state: ShellState, text: str) -> bool:
    if not is_known(text) or len(text) > MAX_PROGRAM:
        state.unknown(text)
    return len(text) <= MAX_PROGRAM


def judge_content(state: ShellState, path: str, text: str) -> None:
    """Judge text that is written to a file."""
    name = os.path.basename(path).lower()
    if not listed(name, code.FILES_THAT_QUOTE) and any(sign in text for sign in code.SUSPECT_CONTENT):
        # In source code, such text is more often a message or a test's data.
        is_run = "." not in name[1:] or listed(name, f"{paths.RECIPES} *.sh *.bash *.zsh *.y*ml")
        state.note(ASK if is_run else OPEN, "write.suspect", "The new text may do harm once it runs", path)


def judge_sed(state: ShellState, script: str) -> None:
    # To print some lines is the usual script, and compiling the pattern would add a tenth to its time.
    if not _readable(state, script) or not script.strip("0123456789,$p"):
        return
    position, plain = 0, re.compile(code.PLAIN_SED_COMMAND)
    while found := plain.match(script, position):
        position = found.end()
    if script[position:].strip("; \n"):
        state.note(OPEN, "sed.script", "The sed script may write a file or run a command", script)
        with state.guessing():
            for command in re.findall(r"(?:^|[\d$;/])e (.+)", script):
                state.subshell().run(command)
            for path in re.findall(r"[wW] (\S+)$", script):
                state.access("write", path)
            for path in re.findall(r"[rR] *(\S+)$", script):
                state.access("read", path)


def judge_awk(state: ShellState, program: str) -> None:
    if not _readable(state, program):
        return
    # Strings and patterns are only text. Any other slash, or a comment, could hide where one begins.
    bare = re.sub(code.AWK_TEXT, " ", program)
    if re.search(code.ACTIVE_AWK, program if "/" in bare or "#" in bare else bare):
        state.note(OPEN, "awk.program", "The awk program may write a file or run a command", program)
        judge_code(state, program)


def judge_code(state: ShellState, text: str) -> None:
    """Judge code in any scripting language. It is allowed only if it is made of a few harmless words."""
    if FOREIGN in text:
        state.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot")
    if not _readable(state, text):
        return
    names = set(
        re.findall(
            r"[^\W\d]\w*|[`$\\#/%\[<>|]", re.sub(r"(?<!\w)(?:'[\w .,:!-]*'|\"[\w .,:!-]*\")", "", text)
        )
    )
    if names <= set(code.HARMLESS_NAMES.split()) or re.fullmatch(code.HARMLESS_IDIOMS, text):
        state.note(ALLOW, "code.trivial", "The code only reads and prints", text)
        for path in re.findall(r"(?:open|require|readFileSync)\(['\"]([^'\"]*)", text):
            state.access("read", path)
        return
    from llmtui.hook.judges.hostile_code import judge_intent

    state.note(OPEN, "code.inline", "Inline code can do anything", text)
    judge_intent(state, text)


def judge_sql(state: ShellState, text: str) -> None:
    """Judge SQL, or the commands of Redis and MongoDB."""
    if not _readable(state, text):
        return
    with state.guessing():
        for command in re.findall(code.SHELL_ESCAPE, text):
            state.subshell().run(command)
        for path in re.findall(code.FILE_IN_QUERY, text):
            state.access("read", path)
    bare = re.sub(r"(?s)'[^']*'|--[^\n]*|/\*(?!!).*?\*/", " ", text).lower()
    for statement in filter(None, map(str.strip, bare.split(";"))):
        functions = re.findall(r"(\w+)\s*\(", statement)
        if re.search(code.DESTRUCTIVE_QUERY, statement):
            state.note(DENY, "database.destroy", "Destroys data or opens up a database", text)
        elif (
            re.match(code.READING_QUERY, statement)
            and not re.search(code.NOT_ONLY_READING, statement)
            and all(listed(name, code.SQL_FUNCTIONS) for name in functions)
            and not re.search(code.DIALECT_QUOTING, text)
        ):
            state.note(ALLOW, "database.read", "The query only reads", text)
        else:
            state.note(OPEN, "database.change", "The query may change data or reveal secrets", text)


def judge_jq(state: ShellState, program: str) -> None:
    if re.search(code.ACTIVE_JQ, program):
        state.note(ASK, "jq.program", "The filter may read the environment or other files", program)


def judge_python(state: ShellState, text: str) -> None:
    from llmtui.hook.judges.python_code import files_opened_by

    opened = files_opened_by(text) if _readable(state, text) and is_known(text) else None
    if opened is None:
        judge_code(state, text)
        return
    state.note(ALLOW, "code.trivial", "The code only calculates, prints and opens files by name", text)
    for access, path in opened:
        state.access(access, path)
        if access == "write":
            judge_content(state, path, text)
            state.write(path, UNKNOWN + text)


def judge_substitution(state: ShellState, text: str) -> None:
    """Judge Perl code. A plain `s/old/new/` is harmless, and anything else is judged as inline code."""
    if not (_readable(state, text) and re.fullmatch(code.PLAIN_PERL_SUBSTITUTION, text)):
        judge_code(state, text)
