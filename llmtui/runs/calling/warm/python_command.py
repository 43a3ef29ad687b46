"""Tells whether a command starts a Python program, and how to start its interpreter alone."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_PYTHON = re.compile(r"(python|pypy)[\d.]*t?")
# These change how Python runs a program, and not which one.
_PLAIN_FLAGS = re.compile(r"-[bBEIOPqsSu]+|-[XW].+")
# pip and uv write this second line where the interpreter's path does not fit a #! line.
_LONG_SHEBANG = re.compile(r"""#!/bin/sh\n'''exec' (.+) "\$0" "\$@"\n""")
# These run the words that follow them, in an environment of their own.
_RUNNERS = ("uv", "poetry", "pdm", "pipenv")
_CHOOSES_PYTHON = ("-p", "--python")
_START_BYTES = 4096


class PythonCommand(NamedTuple):
    interpreter: tuple[str, ...]
    """The words that a script's path can follow."""
    script: str
    module: str
    arguments: tuple[str, ...]


def python_command(argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> PythonCommand | None:
    """Returns None for a program that is not known to be Python's."""
    words = list(argv)
    if not _PYTHON.fullmatch(name := os.path.basename(words[0])) and name not in (*_RUNNERS, "env"):
        path = words[0] if "/" in words[0] else shutil.which(words[0], path=env.get("PATH")) or ""
        words = [*_interpreter_of(os.path.join(cwd, path)), path, *words[1:]]
    if os.path.basename(words[0]) == "env":
        words = words[2:] if words[1:2] == ["-S"] else words[1:]
    names = list(map(os.path.basename, words))
    if names[1:2] == ["run"] and names[0] in _RUNNERS:
        for place, name in enumerate(names):
            if _PYTHON.fullmatch(name) and words[place - 1] not in _CHOOSES_PYTHON:
                return _after_python(words[: place + 1], words[place + 1 :], cwd)
            if names[0] == "uv" and (name.endswith(".py") or words[place - 1] in ("--script", "-s")):
                return _uv_script(words[:place], words[place:], cwd, env)
    return _after_python(words[:1], words[1:], cwd) if names and _PYTHON.fullmatch(names[0]) else None


def _start_of(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read(_START_BYTES)
    except OSError:
        return ""


def _interpreter_of(path: str) -> list[str]:
    start = _start_of(path)
    if long := _LONG_SHEBANG.match(start):
        return shlex.split(long[1])
    return start[2:].partition("\n")[0].split() if start.startswith("#!") else []


def _after_python(interpreter: list[str], rest: list[str], cwd: str) -> PythonCommand | None:
    while rest and (taken := 2 if rest[0] in ("-X", "-W") else bool(_PLAIN_FLAGS.fullmatch(rest[0]))):
        interpreter, rest = interpreter + rest[:taken], rest[taken:]
    if rest[1:] and rest[0] == "-m":
        return PythonCommand(tuple(interpreter), "", rest[1], tuple(rest[2:]))
    if rest and not rest[0].startswith("-") and os.path.isfile(os.path.join(cwd, rest[0])):
        return PythonCommand(tuple(interpreter), rest[0], "", tuple(rest[1:]))
    return None


def _uv_script(uv: list[str], rest: list[str], cwd: str, env: Mapping[str, str]) -> PythonCommand | None:
    uv = [word for word in uv if word not in ("--script", "-s")]
    while rest[1:] and rest[0].startswith("-"):
        uv, rest = [*uv, rest[0]], rest[1:]
    # A script that lists its own dependencies has an environment of its own, which its first call has made.
    if re.search(r"(?m)^# /// script$", _start_of(os.path.join(cwd, rest[0]))):
        asked = [uv[0], "python", "find", "--offline", "--script", rest[0]]
        found = subprocess.run(asked, cwd=cwd, env=env, capture_output=True, text=True)
        if found.returncode:
            return None
        pairs = zip(["", *uv], uv, strict=False)
        uv = [word for before, word in pairs if {before, word.partition("=")[0]}.isdisjoint(_CHOOSES_PYTHON)]
        uv += ["--no-project", "--python", found.stdout.strip()]
    return _after_python([*uv, "python"], rest, cwd)
