"""Judges one command, given as the words that the program would receive."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from llmtui.hook.findings import ALLOW, ASK, DENY, FOREIGN, OPEN, PRIVATE, UNKNOWN, derived_from, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.new_files import judge_changed_code, note_unnamed_files
from llmtui.hook.judges.options import judge_options
from llmtui.hook.judges.outputs import output_of
from llmtui.hook.judges.roles import judge_value
from llmtui.hook.judges.searches import is_hunted
from llmtui.hook.judges.shell_values import judge_in_new_shell
from llmtui.hook.judges.tasks import judge_script_file
from llmtui.hook.judges.unknown_programs import judge_unfamiliar, wrapped_command
from llmtui.hook.judges.wrappers import judge_wrapped
from llmtui.hook.patterns import any_listed, listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import cloud, develop, files, git, network, system, vocabulary
from llmtui.hook.rules.schema import Rule
from llmtui.hook.shell_state import ShellState

RULES = (*files.RULES, *system.RULES, *git.RULES, *develop.RULES, *network.RULES, *cloud.RULES)


@cache
def _rules_about(program: str) -> list[Rule]:
    return [
        rule for rule in RULES if program in rule.command and program in rule.command.split()[0].split("|")
    ]


def _fitting(rules: Sequence[Rule], program: str, arguments: Sequence[str]) -> Iterator[Arguments]:
    for rule in rules:
        named = all(any_listed(arguments, word) for word in rule.command.split()[1:2])
        if named and (parsed := Arguments(rule, program, arguments)).fits():
            yield parsed


def judge_command(command: Sequence[str], state: ShellState, stdin: str) -> str:
    """Judge a command, and return what it would print."""
    if not command:
        return ""
    with state.inquiry.nested():
        state.inquiry.spend(len(command) // 10)
        text, start = " ".join(command), len(state.inquiry.findings)
        if (body := state.inquiry.functions.get(command[0])) is not None:
            judge_in_new_shell(state, body, stdin, command)
        program = _program(command, state)
        program, arguments = _respelled(program, list(command[1:]))
        output = _judge(program, arguments, state, stdin, text)
        for rule in state.inquiry.user_rules:
            name = rule.command.partition(" ")[0]
            # A deny rule for `terraform` also covers ./terraform, but an allow rule must name the path.
            if listed(command[0], name) or (rule.level == DENY and listed(program, name)):
                spellings = [command[1:], arguments] if rule.level == DENY else [command[1:]]
                if any(_fits_own(rule, program, words) for words in spellings):
                    if rule.level == ALLOW and not is_known(text):
                        state.unknown(text)
                    state.settle(rule, text, start)
        return output


def _fits_own(rule: Rule, program: str, words: Sequence[str]) -> bool:
    parsed = Arguments(rule, program, words, as_typed=True)
    return parsed.fits() and not (parsed.has(rule.unless) or any_listed(parsed.operands, rule.unless))


def _program(command: Sequence[str], state: ShellState) -> str:
    """Judge how the program is named, and return the name that the rules know it by."""
    first = command[0]
    folder, name = os.path.split(first)
    if FOREIGN in first:
        state.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot")
    elif not is_known(first):
        state.unknown(" ".join(command))
    elif is_glob(name) and name != "[":
        state.unknown(first)
    elif folder:
        own = (
            listed(f"/{os.path.normpath(first)}", vocabulary.PROJECT_PROGRAMS)
            and state.content(first) is None
        )
        if own:
            state.access("run", folder)  # judge the folder: the program is often a link to an installed one
        elif not listed(folder, vocabulary.SYSTEM_PROGRAM_FOLDERS):
            judge_script_file(state, command)
            with state.guessing():  # it may well be the program that its name says
                judge_command([name, *command[1:]], state.subshell(), "")
            return "./script"
    unversioned = name.rstrip("0123456789.-")
    if listed(unversioned, vocabulary.VERSIONED_PROGRAMS):
        name = unversioned
    return "mkfs" if name.startswith(("mkfs.", "newfs")) else vocabulary.SAME_PROGRAM.get(name, name)


def _respelled(program: str, arguments: list[str]) -> tuple[str, list[str]]:
    """Returns the command in the one spelling that the rules know."""
    first = arguments[0] if arguments else ""
    if program.startswith("git-"):
        program, arguments = "git", [program.removeprefix("git-"), *arguments]
    if program == "git" and "config" in arguments:  # git ignores the case of a key
        return program, [
            word.lower() if "." in word[1:] and "/" not in word[:2] else word for word in arguments
        ]
    if program == "kubectl":  # and kubectl that of a kind
        return program, [
            word.lower() if word[:1].isupper() and "=" not in word else word for word in arguments
        ]
    if program == "tar" and first.isalpha():
        return program, [f"-{first}", *arguments[1:]]
    if program == "env" and first == "-":
        return program, ["-i", *arguments[1:]]
    if program == "cargo" and first.startswith("+"):
        return program, arguments[1:]
    if program == "strings":  # it takes further arguments from @FILE, and echoes those that it cannot open
        return program, [word.removeprefix("@") for word in arguments]
    return program, arguments


def _judge(program: str, arguments: Sequence[str], state: ShellState, stdin: str, text: str) -> str:
    if program == "./script":
        return derived_from(stdin)
    rules = _rules_about(program)
    if _only_asks_about_itself(program, arguments, bool(rules)):
        state.note(ALLOW, "program.about", "Prints a version or help", text)
        return UNKNOWN
    described = next(_fitting([rule for rule in rules if rule.level < ASK], program, arguments), None)
    previews = False
    for parsed in _fitting([rule for rule in rules if rule.level >= ASK], program, arguments):
        if parsed.has(f"{parsed.rule.unless} --help" + " -help" * (program == "terraform")):
            continue
        if not parsed.is_preview() or parsed.rule.id.startswith("secrets."):
            state.note(parsed.rule.level, parsed.rule.id, parsed.rule.why, text)
        elif not (described and "--dry-run" in described.rule.when):
            previews = True
            state.note(OPEN, "program.preview", "Only says what it would do", text)
    if described is None and previews:
        return UNKNOWN
    if described is None:
        judge_unfamiliar(state, arguments, text)
        with state.guessing():
            # It may be a wrapper of another command, or a name that macOS and Windows take for another.
            judge_command(wrapped_command(arguments), state.subshell(), stdin)
            if (plain := program.lower().removesuffix(".exe")) != program:
                judge_command([plain, *arguments], state.subshell(), stdin)
        return derived_from(stdin, *arguments)
    return _judge_described(described, state, stdin, text)


def _judge_described(described: Arguments, state: ShellState, stdin: str, text: str) -> str:
    rule, program = described.rule, described.program
    state.note(rule.level, rule.id, rule.why, text)
    judge_options(described, state, text)
    values = described.with_roles()
    state.write("/dev/stdin", stdin)
    if rule.operands == "folder":
        values = values or [("folder", "~")]
    elif any(role == "folder" for role, _ in values):
        state = state.subshell()
    elif rule.operands == "pattern scan" and not any(role == "scan" for role, _ in values):
        recursive = program == "grep" and described.has("-r -R -d --rec* --der* --dir*")
        values += [("scan", ".")] * (recursive or (program != "grep" and not stdin))
    if rule.here == "use" and program != "git":
        judge_changed_code(state, [value for role, value in values if role == "run"])
    for role, value in values:
        judge_value(state, role, value, described)
    note_unnamed_files(state, described, stdin)
    if rule.here:
        judge_value(state, rule.here, ".", described)
    if rule.stdin == "program":
        inline = any(role in ("code", "read") for role, _ in values)
        if not inline and described.trailing[:1] in ([], ["-"]):
            judge_value(state, "code", stdin or UNKNOWN, described)
    elif rule.stdin and stdin:
        judge_value(state, rule.stdin, stdin, described)
    if rule.operands.endswith("command") and not (described.trailing or rule.prints):
        state.note(OPEN, rule.id, "The command that it would run is not given", text)
    if described.trailing_role not in ("", "words"):
        return judge_wrapped(described, state, stdin, judge_command)
    for word in described.trailing:
        judge_value(state, "show", word, described)
    if PRIVATE in stdin and program in ("grep", "rg") and is_hunted(described.words, "key keys aws auth"):
        state.note(DENY, "secrets.print", "Picks the secrets out of the environment", text)
    return output_of(described, state, stdin)


def _only_asks_about_itself(program: str, arguments: Sequence[str], has_rules: bool) -> bool:
    if (
        len(arguments) in (2, 3)
        and arguments[-1] == "--help"
        and listed(program, vocabulary.HELPFUL_PROGRAMS)
    ):
        return arguments[0].isalpha() and (len(arguments) == 2 or program in ("gh", "aws", "kubectl"))
    if len(arguments) != 1 or not (has_rules or listed(program, vocabulary.TOOLCHAINS)):
        return False
    short = listed(program, vocabulary.TOOLCHAINS) and arguments[0] in ("-v", "-V", "-version", "version")
    return short or arguments[0] in ("--version", "--help")
