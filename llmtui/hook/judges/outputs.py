"""Works out what a command would print, as far as the next command's safety depends on it."""

import os
import re
from collections.abc import Callable

from llmtui.hook.escapes import unescape
from llmtui.hook.findings import FOREIGN, NUMBER, PRIVATE, SOME_FILE, UNKNOWN, derived_from, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.search_options import search_of
from llmtui.hook.judges.searches import Search, found_in
from llmtui.hook.shell_state import ShellState


def are_files(text: str) -> bool:
    """True if the text is the output of a search for files, in which each line stands for many files."""
    lines = text.splitlines()
    return bool(lines) and all(("*" in line or SOME_FILE in line) and " " not in line for line in lines)


def output_of(call: Arguments, state: ShellState, stdin: str) -> str:
    way = call.rule.prints
    if way.startswith("="):
        return way[1:]
    output = WAYS[way](call, state, stdin) if way else None
    return derived_from(stdin, *_files_read(call, state), *call.words) if output is None else output


def _files_read(call: Arguments, state: ShellState) -> list[str]:
    return [state.content(path) or UNKNOWN for path in call.with_role("read", "scan")]


def _echoed(call: Arguments, state: ShellState, stdin: str) -> str:
    words = call.trailing
    if call.program == "echo":
        while words and words[0] in ("-n", "-e", "-E", "-ne", "-en"):
            words = words[1:]
        text = " ".join(words) + "\n" * (words == call.trailing)
        # Whether echo resolves escapes depends on the shell.
        return text if "\\" not in text else unescape(text) + UNKNOWN
    if len(words) == 1 and "%" not in words[0]:
        return unescape(words[0])
    if words and is_known(words[0]) and words[0] in ("%s", "%s\\n", "%s\\0"):
        return "".join(word + unescape(words[0][2:]) for word in words[1:])
    return derived_from(*words)


def _input(call: Arguments, state: ShellState, stdin: str) -> str | None:
    if call.options:
        return None
    output = "" if call.operands == ["/dev/null"] else "".join(_files_read(call, state)) or stdin
    for path in call.with_role("write"):
        state.write(path, output)
    return output


def _names(call: Arguments, state: ShellState, stdin: str) -> str:
    if call.program == "git":
        from llmtui.hook.judges.git_content import listed_by_git

        return listed_by_git(state, call)
    search = (
        search_of(call) if call.program != "fd" else Search(sees_hidden=call.has("-H -u --hidden --unr*"))
    )
    paths = call.with_role("scan", "search") or ["."]
    return "\n".join(
        path if path in state.inquiry.listings else found_in(state, path, search) for path in paths
    )


def _lines(call: Arguments, state: ShellState, stdin: str) -> str | None:
    if call.with_role("read", "scan") or call.has("-c -o -n -b -H -r -R -A -B -C --*"):
        return None
    return stdin if are_files(stdin) else derived_from(stdin)  # a filtered list of files is still such a list


def _entries(call: Arguments, state: ShellState, stdin: str) -> str | None:
    if not all("*" in operand for operand in call.operands):
        return None
    plain = all(re.fullmatch(r"-[1dtrS]+", option) for option in call.options)
    return "\n".join(call.operands or ["*"]) if plain else UNKNOWN


def _private(call: Arguments, state: ShellState, stdin: str) -> str:
    written = [path for path in call.with_role("write") if path != "-"]
    if written and all(state.places(path) != {"stream"} for path in written):
        return UNKNOWN  # the archive goes to a file
    return derived_from(stdin, PRIVATE)


def _foreign(call: Arguments, state: ShellState, stdin: str) -> str:
    for address in call.operands:  # curl -O and wget name the file after the address
        state.write(os.path.basename(address), FOREIGN)
    return derived_from(stdin, FOREIGN)


def _number(call: Arguments, state: ShellState, stdin: str) -> str | None:
    if call.program == "date":
        is_number = bool(re.fullmatch(r"\+(?:%[YmdHMSsFTN][-_:T]?)+", " ".join(call.words)))
    elif call.program == "seq":
        bounds = [int(word) for word in ["1", *call.words][-2:] if word.isdecimal() and len(word) < 10]
        is_number = len(bounds) == 2 >= len(call.words) and bounds[0] <= bounds[1]
    else:  # macOS's wc puts blanks before its count
        return f" {NUMBER}" if list(call.words) in (["-l"], ["-c"], ["-w"]) else None
    return NUMBER if is_number else None


# Each way returns None where it cannot tell more than that the output comes from the command's input.
WAYS: dict[str, Callable[[Arguments, ShellState, str], str | None]] = {
    "arguments": _echoed,
    "base": lambda call, *_: os.path.basename(call.words[0].rstrip("/")) if len(call.words) == 1 else None,
    "entries": _entries,
    "folder": lambda _, state, __: state.folders[0] if len(state.folders) == 1 else None,
    "foreign": _foreign,
    "input": _input,
    "lines": _lines,
    "names": _names,
    "nothing": lambda *_: "",
    "number": _number,
    "private": _private,
    "program": lambda call, *_: f"/usr/bin/{call.words[-1]}" if call.words else None,
    "project": lambda _, state, __: state.inquiry.places.project,
}
