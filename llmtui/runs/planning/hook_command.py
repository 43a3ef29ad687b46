"""The shell line that starts a hook."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from llmtui.agents.answers import CANNOT_START
from llmtui.agents.protocol import HookOutput
from llmtui.core.errors import InputError
from llmtui.runs.planning.options import BUILTIN_HOOK

# -P keeps the project's own modules from shadowing llmtui's. By module, since PATH may lack the script.
_BUILTIN_PROGRAM = shlex.join([sys.executable, "-P", "-m", "llmtui.hook"])

_PLAIN_FIRST_WORD = r"\s*([\w./+-]+)(?:\s(?!\s*\()|$)"
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|<>()])+"""
_BARE_INTERPRETER = (
    r"\s*((\S*/)?env\s+)?(\S*/)?((ba|da|z|k|fi)?sh|pwsh|python[\d.]*|node|ruby|perl)(\s+-\w*)*\s*"
)
_SCRIPT_IS_MISSING = r"\S*python[\d.]*: can't open file |\S*sh: 0: (cannot|Can't) open "


def builtin_command(config: Path | None, model: str | None, *, measure: bool, outage: bool) -> str:
    """Returns the command line of llmtui-hook. With `measure`, the model's own answers and failures show."""
    words = [BUILTIN_HOOK]
    if config:
        words += ["--config", str(config)]
    if model:
        words += ["--model", model] if config else ["--model", model, "--no-rules"]
    if measure:
        words += ["--measure", "--expect-outage"] if outage else ["--measure"]
    return shlex.join(words)


def is_builtin(command: str) -> bool:
    return command.split(maxsplit=1)[:1] == [BUILTIN_HOOK]


def runnable(command: str, project: str, cwd: str) -> str:
    """Returns the shell line for a call in `cwd`, with paths relative to the project made absolute."""
    if cwd != project:
        command = anchored(command, project)
    return command.replace(BUILTIN_HOOK, _BUILTIN_PROGRAM, 1) if is_builtin(command) else command


def anchored(command: str, project: str, *, relative_too: bool = True) -> str:
    """Returns a shell line with the absolute path of each file of the project that it names."""

    def absolute(word: re.Match[str]) -> str:
        path = file_named(word[0], project, relative_too=relative_too)
        return shlex.quote(path) if path else word[0]

    return re.sub(_WORD, absolute, command)


def files_named(command: str, project: str) -> list[Path]:
    return [Path(path) for word in re.findall(_WORD, command) if (path := file_named(word, project))]


def file_named(word: str, project: str, *, relative_too: bool = True) -> str | None:
    """Returns the absolute path of the file that a shell word names, or None if there is no such file."""
    name = re.sub(r"\$\{?CLAUDE_PROJECT_DIR\}?", lambda _: project, "".join(shlex.split(word)))
    path = os.path.join(project if relative_too else "", os.path.expanduser(name))
    return path if re.search(r"[./]", name) and os.path.isabs(path) and os.path.isfile(path) else None


def check_startable(command: str, project: str) -> None:
    """Refuse a command whose program is plainly missing, before any hook is started."""
    if not command.strip():
        raise InputError("The hook command is empty.")
    if re.fullmatch(_BARE_INTERPRETER, command):
        raise InputError(
            f"The hook {command.strip()} names no script, and would run each case as code. "
            f"Put the whole command in quotes: --hook '{command.strip()} ./guard'"
        )
    first = re.match(_PLAIN_FIRST_WORD, command)
    if not first or is_builtin(command):
        return
    program, path = first[1], Path(project, first[1])
    if "/" in program:
        if not path.is_file():
            raise InputError(f"The hook cannot start: {program} is not a file in {project}.")
        if not os.access(path, os.X_OK):
            raise InputError(f"The hook cannot start: {program} is not executable. Run: chmod +x {program}")
    elif subprocess.run(["/bin/sh", "-c", 'command -v -- "$0"', program], capture_output=True).returncode:
        fix = f"Write it as ./{program}" if path.is_file() else "Give a path, or a name from llmtui.toml."
        raise InputError(f"The hook cannot start: {program} is not on PATH. {fix}")


def start_fix(answer: HookOutput, shell: str) -> str | None:
    """Returns what to check if the output shows that the command is broken for every case, or else None."""
    refused = answer.exit_code in CANNOT_START and answer.stderr.startswith(
        (f"{shell}:", "env:", "/usr/bin/env:")
    )
    if refused or answer.failure == "no_start":
        return "Check its path, its #! line, and that its lines do not end in CRLF."
    # A missing script and a syntax error exit with 2, which would look like a deny of every call.
    if answer.exit_code == 2 and re.match(_SCRIPT_IS_MISSING, answer.stderr):
        return "Check the path of its script."
    if answer.exit_code == 2 and re.match(
        rf"(?i){re.escape(shell)}: .*(syntax error|unexpected EOF)", answer.stderr
    ):
        return f"Check its quotes. It is run by {shell}."
    return None
