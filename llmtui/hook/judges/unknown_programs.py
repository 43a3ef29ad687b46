"""Judges a command that no rule describes. It is never allowed, but its words may show a danger."""

from collections.abc import Sequence
from itertools import pairwise

from llmtui.hook.findings import ASK, DENY, OPEN, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import vocabulary
from llmtui.hook.shell_state import ShellState


def judge_unfamiliar(state: ShellState, arguments: Sequence[str], text: str) -> None:
    state.note(OPEN, "program.unknown", "No rule covers this command", text)
    if not is_known(text):
        state.unknown(text)
    for before, word in pairwise(["", *arguments]):
        option, _, path = word.rpartition("=")
        if " " not in word and not listed(option or before, vocabulary.KEY_OPTIONS):
            state.access("mention", path.lstrip("@"))
    if not any_listed(arguments, vocabulary.REHEARSALS):
        _judge_verbs(state, arguments, text)


def wrapped_command(arguments: Sequence[str]) -> Sequence[str]:
    """Returns the arguments from the point where they look like a command of their own, if they do."""
    starts = (
        index
        for index, pair in enumerate(pairwise(arguments))
        if listed("_".join(pair), vocabulary.COMMAND_STARTS)
    )
    return arguments[next(starts, len(arguments)) :]


def _judge_verbs(state: ShellState, arguments: Sequence[str], text: str) -> None:
    """Judge a command by the words before its first option, where most tools name what they do."""
    end = next(
        (index for index, word in enumerate(arguments) if word[:1] == "-" or " " in word), len(arguments)
    )
    names = [argument for argument in arguments[:end][:3] if "/" not in argument and "." not in argument]
    naming = next((at for at, name in enumerate(names) if listed(name, vocabulary.NAMING_VERBS)), len(names))
    said = [word for name in names[: naming + 1] for word in words_of(name)]
    if "publish" in said[-1:] and any_listed(names, "publish *:publish"):
        state.note(DENY, "package.publish", "By its name, it changes a public registry for good", text)
    if any_listed(said, vocabulary.SECRET_THINGS) and any_listed(said, vocabulary.REVEALING_WORDS):
        level = ASK if any_listed(said, vocabulary.ABOUT_SECRETS) else DENY
        state.note(level, "secrets.store", "By its name, it may print a secret", text)
    live = any_listed(
        (word for argument in arguments if " " not in argument for word in words_of(argument)),
        vocabulary.LIVE_WORDS,
    )
    if any_listed(said, vocabulary.FINAL_WORDS) and (live or any_listed(arguments, vocabulary.UNASKED)):
        state.note(DENY, "program.destroy", "By its name, it destroys something for good", text)
