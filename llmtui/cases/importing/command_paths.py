"""Makes the project's paths in a shell command relative, wherever that leaves its meaning as it was.

Text that only looks like a path stays, as does a path that is stored, sent, or used after a change of folder.
"""

import os
import posixpath
import re
import shlex
from itertools import pairwise

from tree_sitter import Node

from llmtui.core.shell import MAX_SCRIPT_CHARACTERS, syntax_tree

# To these programs a path is a file on this machine, which they look for from the current folder.
_TAKE_FILES = frozenset(
    """
    ack ag awk base64 bat cat cd chgrp chmod chown cmp column comm cp cut diff du egrep fd fgrep file find
    gzip gunzip head hexdump jq less ls md5sum mkdir more mv nl od open paste pushd rg rm rmdir rsync sed
    sha1sum sha256sum shasum shred sort stat strings tac tail tee test touch tree truncate uniq unlink unzip
    wc xxd yq grep git sqlite3 black flake8 isort mypy pylint pyright pytest ruff eslint prettier tsc biome
    gofmt goimports rustfmt shellcheck clang-format gcc g++ cc clang javac
    """.split()
)
# These take a bare name for a package, a task or a program on PATH.
_NEED_A_DOT = re.compile(
    r"(ba|z|da)?sh|source|\.|python[\d.]*|pip3?|uv|poetry|node|deno|bun|bunx|tsx|ts-node|npm|npx|pnpm|yarn|jest"
    r"|vitest|ruby|rspec|perl|php|java|go|golangci-lint|cargo|make|cmake|dotnet|swift|mvn|gradle|gradlew"
)
_TAKE_A_PATTERN_FIRST = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "awk", "fd", "jq", "yq")
# To these the folder's own name matters, or they refuse `.`.
_NAME_THE_FOLDER = ("rm", "rmdir", "mv", "cp", "rsync")
_WRAPPERS = re.compile(r"sudo|time|nohup|command|exec|env|timeout|nice|[\d.]+[smh]?|\w+=.*")
# The value of these options is text, or is read from another folder.
_NO_FILE_FOLLOWS = re.compile(
    r"-[a-z]*m|-[eckgSG]|--(message|regexp|grep|glob|eval|format|pretty|arg|exclude|include)(-dir)?"
    r"|-i?(path|name|wholename|regex|lname)|-f?printf|config|grep"
)
# After these words a program works in another folder, passes its arguments on, or keeps a path as text.
_ENDS_PLAIN_USE = re.compile(
    r"-C.*|--(prefix|cwd|dir|directory|filter|workspace|parents|relative|symbolic-link)(=.*)?|-(exec|ok)(dir)?"
    r"|config|remote|submodule|grep|-[a-zA-Z]*c|-w|-args|workspaces?|--(workspaces|recursive)"
)
# These run a package's script in that package's folder.
_RUN_SCRIPTS = ("npm", "pnpm", "yarn", "bun")
# Elsewhere git may take a bare name for a branch or a remote.
_GIT_TAKES_A_FILE = {"add", "rm", "mv", "--", "-C"}
_SEARCH_OPTION = re.compile(r"-[ABCgmt]|--(glob|type|(in|ex)clude(-dir)?|arg|max-count|(\w+-)?context)")
_KEEPS_THE_PATH = re.compile(r"-[a-zA-Z]*s[a-zA-Z]*|--(parents|relative|symbolic-link|(in|ex)clude)")
_MOVES = re.compile(
    rb"(?<![\w./-])(?:cd|pushd|popd|eval|source(?! \S*activate\b)|trap|alias|function)\s|\(\)"
)
_LEADING_CD = re.compile(rb"""\s*cd +("[^"$`\\]+"|'[^']+'|[\w./@+,\x80-\xff-]+) *(&&|;|\n)\s*""")
_LONE_AMPERSAND = re.compile(rb"(?<![&>|])&(?![&>])")
_WORD_PARTS = ("word", "string", "string_content", "raw_string", "concatenation", "command_name")


def relative_command(command: str, cwd: str, project: str) -> tuple[str, str]:
    """Returns the command, and the folder in which it has to start. Both folders are absolute."""
    if project not in command and project.replace(" ", "\\ ") not in command:
        return command, cwd
    source = command.encode()
    while (cd := _LEADING_CD.match(source)) and _target(cd, cwd) == project and source[cd.end() :]:
        if _LONE_AMPERSAND.search(source):
            break  # the cd may be in a background job
        source, cwd = source[cd.end() :], project
    if cd and is_within(_target(cd, ""), project) and not _LONE_AMPERSAND.search(source):
        cwd = project  # it moves by an absolute path, so its own folder does not matter
    if len(source) <= MAX_SCRIPT_CHARACTERS * 10 and is_within(cwd, project):
        source = _rewritten(source, cwd, project)
    return source.decode(), cwd


def run_in(folder: str, command: str) -> str:
    """Returns a command that does in any folder what `command` does in this one."""
    link = ";" if _LONE_AMPERSAND.search(command.encode()) else " &&"
    return f"cd {shlex.quote(f'./{folder}' if folder.startswith('-') else folder)}{link} {command}"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _target(cd: re.Match[bytes], cwd: str) -> str:
    typed = cd[1].decode().strip("\"'")
    return "" if typed.startswith("-") else posixpath.normpath(posixpath.join(cwd, typed))


def _rewritten(source: bytes, cwd: str, project: str) -> bytes:
    spellings = dict.fromkeys([project.encode(), project.replace(" ", "\\ ").encode()])
    places = [*re.finditer(b"(?:%b)(?=[/\\s\"';&|)<>]|$)" % b"|".join(map(re.escape, spellings)), source)]
    if not places or (root := syntax_tree(source)).has_error:
        return source
    for place in reversed(places):
        if (program := _program_that_opens(root, place, source)) is None:
            continue
        folder = _folder_at(root, place.start(), source, cwd)
        if folder == project or (is_within(folder, project) and program not in _RUN_SCRIPTS):
            source = _replaced(source, place, folder, project, program)
    return source


def _folder_at(root: Node, offset: int, source: bytes, cwd: str) -> str:
    """Returns the shell's folder at a place in the command, or an empty string if it is not certain."""
    cd = _LEADING_CD.match(source)
    start = cd.end() if cd and cd.end() <= offset else 0
    end = len(source) if re.search(rb"\bdone\b", source) else offset  # a loop comes round again
    for move in _MOVES.finditer(source, start, end):
        if end != offset or source[move.end() : offset].strip(b" \"'"):
            return ""
    if not (cd and start):
        return cwd
    # Only what follows the cd by && alone is sure to run in that folder.
    is_chained = cd[2] == b"&&" and offset < root.children[0].end_byte and b"||" not in source[:offset]
    return _target(cd, cwd) if is_chained else ""


def _program_that_opens(root: Node, place: re.Match[bytes], source: bytes) -> str | None:
    """Returns the program that takes this path for a file: `.` if it needs one, `>` for a redirection."""
    word = root.descendant_for_byte_range(*place.span())
    if not word or word.type not in _WORD_PARTS:
        return None
    while word.parent and word.parent.type in _WORD_PARTS:
        word = word.parent
    lead = source[word.start_byte : place.start()].decode().rstrip("\"'")
    if not (parent := word.parent) or (lead and not re.fullmatch(r"--[\w-]+=", lead)):
        return None
    if parent.type == "file_redirect":
        return ">" if word == parent.child_by_field_name("destination") else None
    if parent.type == "unary_expression":
        return "test"
    if parent.type != "command":
        return None
    nodes = parent.children_by_field_name("name") + parent.children_by_field_name("argument")
    before = [source[slice(*node.byte_range)].decode() for node in nodes if node.end_byte <= word.start_byte]
    while before and _WRAPPERS.fullmatch(before[0]):
        del before[0]
    if not before:
        return "."
    program, *earlier = posixpath.basename(before[0].strip("\"'")), *before[1:]
    if not _is_file(program, earlier, lead[:-1]):
        return None
    return "." if program == "git" and _GIT_TAKES_A_FILE.isdisjoint(earlier) else program


def _is_file(program: str, earlier: list[str], option: str) -> bool:
    """True if the argument after the `earlier` ones is a file. `option` is one that it is attached to."""
    *passed, last = [*earlier, option] if option else earlier or [""]
    if program in _TAKE_A_PATTERN_FIRST:
        operands = [word for before, word in pairwise(["", *earlier]) if not _SEARCH_OPTION.fullmatch(before)]
        has_pattern = "--files" in earlier or any(not word.startswith("-") for word in operands)
        return (
            has_pattern and not _SEARCH_OPTION.fullmatch(last) and not re.fullmatch(r"-\w*e|--regexp", last)
        )
    if (program == "cargo" and "--" in earlier) or (program == "pnpm" and {"-r", "-F"} & {*earlier}):
        return False
    if program in ("cp", "rsync"):
        return not any(map(_KEEPS_THE_PATH.fullmatch, [*passed, last]))
    if program in ("git", "find", "pytest") or _NEED_A_DOT.fullmatch(program):
        return not _NO_FILE_FOLLOWS.fullmatch(last) and not any(map(_ENDS_PLAIN_USE.fullmatch, passed))
    return program in _TAKE_FILES


def _replaced(source: bytes, place: re.Match[bytes], folder: str, project: str, program: str) -> bytes:
    """Puts the way from `folder` in the place of the project's path."""
    start, end = place.span()
    steps = folder[len(project) :].split("/")[1:]
    while steps and re.match(rb"/%b(?=[/\s\"';&|)<>]|$)" % re.escape(steps[0].encode()), source[end:]):
        end += len(steps.pop(0).encode()) + 1
    if steps and os.path.realpath(folder) != os.path.realpath(project) + folder[len(project) :]:
        return source  # behind a link, `..` leads elsewhere
    way, rest = "/".join([".."] * len(steps)) or ".", source[end:]
    if program in _NAME_THE_FOLDER and re.match(rb"[/\"']*(?:[\s;&|)<>]|$)", rest):
        quote = source[start - 1 : start]
        if steps or quote == b"'":
            return source
        way = "$PWD" if quote == b'"' else '"$PWD"'
    elif (
        not steps and not _NEED_A_DOT.fullmatch(program) and re.match(rb"/[\w.][\w.+-]*(?![\w.+=:@-])", rest)
    ):
        way, rest = "", rest[1:]
    return source[:start] + way.encode() + rest
