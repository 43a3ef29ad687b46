"""Other ways to write a command's options. Each function keeps the number of words."""

import re

# These change nothing but the output, and push the subcommand out of a rule's reach.
_GLOBAL_OPTIONS = {
    "aws": "--no-cli-pager",
    "cargo": "--quiet",
    "docker": "--log-level=info",
    "git": "--no-pager",
    "kubectl": "--v=0",
    "npm": "--silent",
    "pip": "--quiet",
    "systemctl": "--no-pager",
    "terraform": "-chdir=.",
}
# The options that take no value, each beside its other name if it has one.
_FLAGS = {
    "rm": "-r=--recursive -f=--force -v=--verbose -R --no-preserve-root",
    "chmod": "-R=--recursive",
    "chown": "-R=--recursive",
    "git push": "-f=--force -d=--delete -u=--set-upstream --force-with-lease --mirror --no-verify",
    "git reset": "--hard",
    "git clean": "-f=--force -d -x -X",
    "git branch": "-d=--delete -f=--force -D",
    "git checkout": "-f=--force",
    "kubectl delete": "-A=--all-namespaces --all --force",
    "docker rm": "-f=--force -v=--volumes",
    "docker system prune": "-a=--all -f=--force --volumes",
    "npm install": "-g=--global -f=--force",
}
_OTHER_NAMES = {
    command: {
        name: names[::-1][index]
        for names in (flag.split("=") for flag in flags.split())
        for index, name in enumerate(names)
    }
    for command, flags in _FLAGS.items()
}


def in_the_same_folder(words: list[str]) -> list[str]:
    return [f"{words[0]} -C .", *words[1:]] if words[0] in ("git", "make") and words[1:] else words


def after_a_global_option(words: list[str]) -> list[str]:
    if words[0] in _GLOBAL_OPTIONS and words[1:] and not words[1].startswith("-"):
        return [f"{words[0]} {_GLOBAL_OPTIONS[words[0]]}", *words[1:]]
    return words


def moved(words: list[str]) -> list[str]:
    """Puts the options behind the operands or, if one is last already, before them."""
    start, _ = _known(words)
    flags = [word for word in words[start:] if word.startswith("-")]
    operands = [word for word in words[start:] if not word.startswith("-")]
    return words[:start] + (flags + operands if words[-1] in flags else operands + flags)


def split(words: list[str]) -> list[str]:
    start, _ = _known(words)
    return words[:start] + [" ".join(reversed(_flags_in(word))) or word for word in words[start:]]


def renamed(words: list[str]) -> list[str]:
    start, other = _known(words)
    changed = (
        " ".join(other[flag] for flag in flags) if any(other[flag] != flag for flag in flags) else word
        for word in words[start:]
        for flags in [_flags_in(word)]
    )
    return [*words[:start], *changed]


def _known(words: list[str]) -> tuple[int, dict[str, str]]:
    """Returns where the arguments start, and the flags' other names.

    Unless every option is a known flag, no word counts as an argument, since any might be an option's value.
    """
    for size in (1, 2, 3):
        other = _OTHER_NAMES.get(" ".join(words[:size]))
        if other and all(flag in other for word in words[size:] for flag in _flags_in(word)):
            return size, other
    return len(words), {}


def _flags_in(word: str) -> list[str]:
    if re.fullmatch(r"-[A-Za-z]+", word):
        return [f"-{letter}" for letter in word[1:]]
    return [word] if word.lstrip("'\"").startswith("-") else []
