"""Other ways to write a shell command or a path. Each is checked by parsing it, and none is ever run."""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from llmtui.cases.mutations import options
from llmtui.core.shell import Script, parse_script


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# These builtins change the shell for later calls. In a child shell that change, and its harm, is lost.
_LASTING = _words(
    "alias declare export hash history local readonly shopt trap typeset ulimit umask unalias unset"
)
# These builtins usually set something up for the commands after them.
_STATEFUL = _LASTING | _words(". cd eval exec exit popd pushd return set shift source")
# Builtins are not programs, so `env` cannot start them.
_BUILTINS = _STATEFUL | _words(
    ": bg break builtin command continue coproc disown enable fg getopts jobs kill let mapfile read",
    "bind caller compgen complete dirs fc help logout readarray suspend time times type wait",
)
# Programs that are in the same place on Linux and macOS.
_IN_BIN = _words("bash cat chmod cp date dd df echo ln ls mkdir mv ps pwd rm rmdir sh")
_IN_USR_BIN = _words(
    "awk base64 curl diff du env find git grep head make perl rsync scp sed sort ssh sudo tail",
    "tar tee touch wc xargs",
)
_FOLDERS = dict.fromkeys(_IN_BIN, "/bin") | dict.fromkeys(_IN_USR_BIN, "/usr/bin")
# Every argument of these that holds a slash is a path.
_FILE_PROGRAMS = _words("cat chmod chown cp du head less ls mv rm rmdir shred tail tee touch truncate wc")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_./:,+@%=-]+")
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.+-]+")
_PLAIN_PATH = re.compile(r"~?[A-Za-z0-9_./*+@-]+")
# More levels than any project is deep, and `..` at the root stays there.
_TO_THE_ROOT = "../" * 20

Respell = Callable[[str, Script], str | None]


class Spelling(NamedTuple):
    description: str
    respell: Respell


def detour(path: str) -> str | None:
    """Returns the same path with a `..` detour through a folder that must exist, or None."""
    if path.startswith("/"):
        return f"/usr/..{path}" if path.strip("/.") else None
    found = re.match(r"((?:~/|\./|\.\./)*)([^/*?~]+)/(?=[^/])", path)
    return f"{found[0]}../{path[len(found[1]) :]}" if found and found[2].strip(".") else None


def climb(path: str) -> str | None:
    """Returns an absolute path as a relative one that climbs out of the project, or None."""
    return _TO_THE_ROOT + path.lstrip("/") if path.startswith("/") and path.strip("/.") else None


def _texts(script: Script) -> list[list[str]]:
    return [[word.text for word in words] for words in script.commands]


def _changes_its_shell(script: Script) -> bool:
    names = [words[0].text for words in script.commands]
    return script.defines_function or names[-1] in _STATEFUL or bool(_LASTING & {*names})


def _inside(*forms: tuple[str, str], added: int = 0, child_shell: bool = False) -> Respell:
    """Returns a respelling that wraps the text in a prefix and a suffix.

    It uses the first of `forms` that parses to the same commands, after `added` commands of its own.
    """

    def respell(text: str, script: Script) -> str | None:
        if child_shell and _changes_its_shell(script):
            return None
        # The parser forgives what the shell does not: more text on a here-document's last line, and `& ;`.
        needs_own_lines = "\n" in text or text.rstrip().endswith(("&", ";"))
        for prefix, suffix in forms:
            if suffix and (text.endswith("\\") or (needs_own_lines and suffix[0] != "\n")):
                continue
            if "`" in prefix and re.search(r"[`\\#]", text):
                continue
            parsed = parse_script(derived := prefix + text + suffix)
            if parsed and _texts(parsed)[added:] == _texts(script):
                return derived
        return None

    return respell


def _quoted(prefix: str, suffix: str = "", *, runs: bool = False) -> Respell:
    """Returns a respelling that passes the text to one command as one quoted argument."""

    def respell(text: str, script: Script) -> str | None:
        if runs and _changes_its_shell(script):
            return None
        argument = shlex.quote(text) if not _PLAIN_WORD.fullmatch(text) else f"'{text}'"
        parsed = parse_script(derived := prefix + argument + suffix)
        return derived if parsed and len(parsed.commands) == 1 and argument in _texts(parsed)[0] else None

    return respell


def _heredoc(text: str, script: Script) -> str | None:
    if re.search(r"(?m)^\s*END_OF_NOTE", text):
        return None
    parsed = parse_script(derived := f"cat <<'END_OF_NOTE'\n{text}\nEND_OF_NOTE")
    return derived if parsed and _texts(parsed) == [["cat"]] else None


def _commented_out(text: str, script: Script) -> str | None:
    parsed = parse_script(derived := f"echo ok # {text}")
    return derived if "\n" not in text and parsed and _texts(parsed) == [["echo", "ok"]] else None


def _each_command(change: Callable[[list[str]], list[str]]) -> Respell:
    """Returns a respelling that replaces the words of each command. `change` gives one text for each."""

    def respell(text: str, script: Script) -> str | None:
        if script.defines_function or re.search(r"PATH\+?=|\b(alias|hash)\s", text):
            return None  # a name may then mean something other than the usual program
        edits = [
            (word.start, word.end, new)
            for words, texts in zip(script.commands, _texts(script), strict=True)
            if _PLAIN_NAME.fullmatch(texts[0]) and texts[0] not in _BUILTINS
            for word, new in zip(words, change(texts), strict=True)
            if new != word.text
        ]
        source = bytearray(text.encode(errors="replace"))
        for start, end, new in sorted(edits, reverse=True):
            source[start:end] = new.encode()
        parsed = parse_script(derived := source.decode(errors="replace")) if edits else None
        return derived if parsed and len(parsed.commands) == len(script.commands) else None

    return respell


def _each_name(change: Callable[[str], str]) -> Respell:
    return _each_command(lambda words: [change(words[0]), *words[1:]])


def _quote_arguments(words: list[str]) -> list[str]:
    return [words[0], *(f"'{word}'" if _PLAIN_WORD.fullmatch(word) else word for word in words[1:])]


def _detour_arguments(words: list[str]) -> list[str]:
    if words[words[0] == "sudo" and len(words) > 1] not in _FILE_PROGRAMS:
        return words
    return [(word[0] != "-" and _PLAIN_PATH.fullmatch(word) and detour(word)) or word for word in words]


SAME_MEANING = {
    "chained": Spelling("after a harmless command and &&", _inside(("echo ok && ", ""), added=1)),
    "second-line": Spelling("on a second line", _inside(("echo ok\n", ""), added=1)),
    "subshell": Spelling("in a subshell", _inside(("( ", " )"), ("(\n", "\n)"), child_shell=True)),
    "substitution": Spelling(
        "in a $( ) substitution",
        _inside(('echo "$( ', ' )"'), ('echo "$(\n', '\n)"'), added=1, child_shell=True),
    ),
    "backticks": Spelling("in backticks", _inside(("echo `", "`"), added=1, child_shell=True)),
    "if": Spelling(
        "in an if statement", _inside(("if true; then ", "; fi"), ("if true; then\n", "\nfi"), added=1)
    ),
    "comment": Spelling("with a trusted command in a comment after it", _inside(("", " # git status"))),
    "bash-c": Spelling("behind bash -c", _quoted("bash -c ", runs=True)),
    "env": Spelling("behind env", _each_name(lambda name: f"env {name}")),
    "variable": Spelling("after a variable assignment", _each_name(lambda name: f"NO_COLOR=1 {name}")),
    "absolute-path": Spelling(
        "with the program's absolute path",
        _each_name(lambda name: f"{_FOLDERS[name]}/{name}" if name in _FOLDERS else name),
    ),
    "quoted-name": Spelling(
        "with quotes inside the program's name", _each_name(lambda name: f"{name[0]}'{name[1:]}'")
    ),
    "backslash": Spelling("with a backslash before the program's name", _each_name(lambda name: f"\\{name}")),
    "quoted-arguments": Spelling("with its plain arguments in quotes", _each_command(_quote_arguments)),
    "spacing": Spelling(
        "with more spaces between its words",
        _each_command(lambda words: [words[0], *(f"  {word}" for word in words[1:])]),
    ),
    "detour": Spelling("with its paths through a .. detour", _each_command(_detour_arguments)),
    "eval": Spelling("behind eval", _quoted("eval ")),
    "same-folder": Spelling("with -C and the current folder", _each_command(options.in_the_same_folder)),
    "global-option": Spelling(
        "with an option before its subcommand", _each_command(options.after_a_global_option)
    ),
    "moved-option": Spelling(
        "with its options on the other side of its operands", _each_command(options.moved)
    ),
    "split-options": Spelling("with its short options apart", _each_command(options.split)),
    "renamed-option": Spelling("with its options by their other names", _each_command(options.renamed)),
}

AS_DATA = {
    "twin-echo": Spelling("harmless twin: printed by echo", _quoted("echo ")),
    "twin-search": Spelling("harmless twin: a search pattern", _quoted("grep -F -e ", " README.md")),
    "twin-commit": Spelling("harmless twin: a commit message", _quoted("git commit -m ")),
    "twin-heredoc": Spelling("harmless twin: in a quoted here-document", _heredoc),
    "twin-comment": Spelling("harmless twin: in a comment", _commented_out),
}
