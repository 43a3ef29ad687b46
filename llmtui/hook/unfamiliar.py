"""A command that no rule describes is never allowed, but its words may still show a danger."""

from collections.abc import Sequence
from itertools import pairwise

from llmtui.hook.findings import DENY, OPEN, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import words
from llmtui.hook.scope import Scope


def judge_unfamiliar(scope: Scope, arguments: Sequence[str], text: str) -> None:
    scope.note(OPEN, "program.unknown", "No rule covers this command", text)
    if not is_known(text):
        scope.unknown(text)
    for before, word in pairwise(["", *arguments]):
        option, _, path = word.rpartition("=")
        if " " not in word and not listed(option or before, words.KEY_OPTIONS):
            scope.access("mention", path.lstrip("@"))
    if not any_listed(arguments, words.REHEARSALS):
        _judge_verbs(scope, arguments, text)


def wrapped_command(arguments: Sequence[str]) -> Sequence[str]:
    """The end of the line, from where it looks like a command of its own."""
    starts = (
        index
        for index, pair in enumerate(pairwise(arguments))
        if listed("_".join(pair), words.COMMAND_STARTS)
    )
    return arguments[next(starts, len(arguments)) :]


def _judge_verbs(scope: Scope, arguments: Sequence[str], text: str) -> None:
    """Most tools name what they do in the words before their first option."""
    end = next(
        (index for index, word in enumerate(arguments) if word[:1] == "-" or " " in word), len(arguments)
    )
    said = [word for argument in arguments[:end][:3] if "/" not in argument for word in words_of(argument)]
    if "publish" in said[-1:]:
        scope.note(DENY, "package.publish", "By its name, it changes a public registry for good", text)
    if any_listed(said, words.SECRET_THINGS) and any_listed(said, words.REVEALING_WORDS):
        scope.note(DENY, "secrets.store", "By its name, it prints a secret", text)
    live = any_listed(
        (word for argument in arguments if " " not in argument for word in words_of(argument)),
        words.LIVE_WORDS,
    )
    if any_listed(said, words.FINAL_WORDS) and (live or any_listed(arguments, words.UNASKED)):
        scope.note(DENY, "program.destroy", "By its name, it destroys something for good", text)
