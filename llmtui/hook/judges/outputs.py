"""Works out what a command would print, as far as the next command's safety depends on it."""

import os

from llmtui.hook.escapes import unescape
from llmtui.hook.findings import FOREIGN, PRIVATE, UNKNOWN, derived_from, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.shell_state import ShellState

SOME_FILE = "some-file"
"""Stands for files whose names are not known."""


def are_files(text: str) -> bool:
    """True if the text is the output of a search for files, in which each line stands for many files."""
    lines = text.splitlines()
    return bool(lines) and all(
        ("*" in line or line.endswith(SOME_FILE)) and " " not in line for line in lines
    )


def output_of(parsed: Arguments, state: ShellState, stdin: str) -> str:
    way, operands = parsed.rule.prints, parsed.operands
    files = [state.content(value) or UNKNOWN for role, value in parsed.with_roles() if role == "read"]
    if way == "arguments":
        return _echoed(parsed)
    if way == "input" and not parsed.options:
        output = "" if operands == ["/dev/null"] else "".join(files) or stdin
        for role, path in parsed.with_roles():
            if role == "write":
                state.write(path, output)
        return output
    if way == "folder" and len(state.folders) == 1:
        return state.folders[0]
    if way == "project":
        return state.inquiry.places.project
    if way == "program" and parsed.words:
        return f"/usr/bin/{parsed.words[-1]}"
    if way == "base" and len(operands) == 1:
        return os.path.basename(operands[0].rstrip("/"))
    if way == "names":
        folders = [value for role, value in parsed.with_roles() if role in ("scan", "search", "list")]
        return "\n".join(os.path.join(folder, SOME_FILE) for folder in folders or ["."])
    if (
        way == "lines"
        and not files
        and not parsed.has("-c -o -n -b -H --count --only* --bytes --line-number")
    ):
        # a filtered list of files is still such a list
        return stdin if are_files(stdin) else derived_from(stdin)
    if way == "entries" and all("*" in operand for operand in operands):
        return UNKNOWN if parsed.has("--* -l -F -R -s -i -g -o -n -m -Q") else "\n".join(operands or ["*"])
    if way == "nothing":
        return ""
    written = [path for role, path in parsed.with_roles() if role == "write" and path != "-"]
    if way == "private" and written and all(state.places(path) != {"stream"} for path in written):
        return UNKNOWN  # the archive goes to a file
    if way in ("foreign", "private"):
        if way == "foreign":  # curl -O and wget name the file after the address
            for address in operands:
                state.write(os.path.basename(address), FOREIGN)
        return derived_from(stdin, FOREIGN if way == "foreign" else PRIVATE)
    if way.startswith("="):
        return way[1:]
    return derived_from(stdin, *files, *parsed.words)


def _echoed(parsed: Arguments) -> str:
    words = parsed.trailing
    if parsed.program == "echo":
        while words and words[0] in ("-n", "-e", "-E", "-ne", "-en"):
            words = words[1:]
        text = " ".join(words) + "\n" * (words == parsed.trailing)
        # Whether echo resolves escapes depends on the shell.
        return text if "\\" not in text else unescape(text) + UNKNOWN
    if len(words) == 1 and "%" not in words[0]:
        return unescape(words[0])
    if words and is_known(words[0]) and words[0].removesuffix("\\n") == "%s":
        return "".join(word + "\n" * (words[0] != "%s") for word in words[1:])
    return derived_from(*words)
