"""Judges the options that a command's rule does not describe: each must be known to be safe."""

from llmtui.hook.findings import ASK, OPEN, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.tasks import judge_use
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import safe_options as known
from llmtui.hook.shell_state import ShellState

# Operand roles that run a command. Before one, an option that may take a value hides which word is the
# command.
_RUNS_AN_OPERAND = "command tool task-or-tool fetched-tool each line first-line script"


def judge_options(call: Arguments, state: ShellState, text: str) -> None:
    rule = call.rule
    if call.has(rule.unless) or call.abbreviates(rule.unless):
        state.note(OPEN, rule.id, "An argument takes this beyond routine use", text)
    harmless = rule.options == "*" and not rule.unless and "=" not in rule.takes
    if not harmless and any(not is_known(word[:1]) for word in call.operands):
        state.unknown(text)  # an operand with an unknown start could be an option
    if harmless and rule.operands in ("text", "test", "list", "words"):
        return
    for option in dict.fromkeys(call.options):
        if not is_known(option):
            state.unknown(text)
        elif not _is_safe(option, call):
            state.note(
                OPEN, "program.option", "The option is not known to be safe", f"{call.program} {option}"
            )
        _judge_its_value(option, call, state)


def _judge_its_value(option: str, call: Arguments, state: ShellState) -> None:
    name, equals, value = option.partition("=")
    if listed(name, known.OUTPUT_OPTIONS):
        for path in [value] if equals else call.following(option):
            state.access("output", path.rpartition(":")[2])
    elif equals and listed(name, known.NAME_OPTIONS):
        return
    elif equals:
        judge_use(state, value)
    elif not option.startswith("--") and ("/" in option or ".." in option):
        judge_use(state, option[2:])
    elif not option.startswith("--") and "." in option:  # a file's name may be attached to any of the letters
        with state.guessing(ASK):
            state.access("read", option[option.index(".") :])


def _is_safe(option: str, call: Arguments) -> bool:
    name, equals, _ = option.partition("=")
    if listed(name, known.RISKY_OPTIONS):
        return False
    if listed(name, call.rule.options) or name.startswith("--no-"):
        return True
    if name.startswith("--"):
        return bool(equals or not any_listed(call.rule.operands.split(), _RUNS_AN_OPERAND)) and _is_plain(
            name
        )
    short = call.entries_of(known.SHORT_OPTIONS)
    if listed(option, short) or listed(name, short):
        return True
    if listed(call.program, known.WORD_OPTION_PROGRAMS):
        return _is_plain(name.removeprefix("-D")) or name == "-q"
    letters = "".join(entry for entry in short.split() if not entry.startswith("-"))
    return all(letter in f"{letters}qv0123456789%" for letter in option[1:])


def _is_plain(name: str) -> bool:
    """True if the name of an option is made of harmless words."""
    return all(any_listed(_stems(word), known.OPTION_WORDS) for word in words_of(name))


def _stems(word: str) -> list[str]:
    return [word, word.removeprefix("no"), *(word.removesuffix(ending) for ending in ("s", "ed", "ing"))]
