"""Judges one command, given as the words that the program would receive."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from llmtui.hook.arguments import Arguments
from llmtui.hook.findings import ALLOW, DENY, FOREIGN, OPEN, PRIVATE, UNKNOWN, derived_from, is_known
from llmtui.hook.options import judge_options
from llmtui.hook.outputs import output_of
from llmtui.hook.patterns import any_listed, listed
from llmtui.hook.places import is_glob
from llmtui.hook.roles import judge_in_new_shell, judge_value
from llmtui.hook.rules import cloud, develop, files, git, network, system, words
from llmtui.hook.rules.schema import Rule
from llmtui.hook.scope import Scope
from llmtui.hook.tasks import judge_script_file
from llmtui.hook.unfamiliar import judge_unfamiliar, wrapped_command
from llmtui.hook.wrappers import judge_wrapped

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


def judge_command(command: Sequence[str], scope: Scope, stdin: str) -> str:
    """Returns what the command would print."""
    if not command:
        return ""
    with scope.inquiry.nested():
        scope.inquiry.spend(len(command) // 10)
        text, start = " ".join(command), len(scope.inquiry.findings)
        if (body := scope.inquiry.functions.get(command[0])) is not None:
            judge_in_new_shell(scope, body, stdin, command)
        program = _program(command, scope)
        output = _judge(program, _with_dashes(program, command[1:]), scope, stdin, text)
        for rule in scope.inquiry.user_rules:
            name = rule.command.partition(" ")[0]
            # A deny rule for `terraform` also covers ./terraform, but an allow rule must name the path.
            if listed(command[0], name) or (rule.level == DENY and listed(program, name)):
                parsed = Arguments(rule, program, command[1:])
                if parsed.fits() and not (
                    parsed.has(rule.unless) or any_listed(parsed.operands, rule.unless)
                ):
                    if rule.level == ALLOW and not is_known(text):
                        scope.unknown(text)
                    scope.settle(rule, text, start)
        return output


def _program(command: Sequence[str], scope: Scope) -> str:
    """The name that the rules know the program by."""
    first = command[0]
    folder, name = os.path.split(first)
    if FOREIGN in first:
        scope.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot")
    elif not is_known(first):
        scope.unknown(" ".join(command))
    elif is_glob(name) and name != "[":
        scope.unknown(first)
    elif folder:
        own = listed(f"/{os.path.normpath(first)}", words.PROJECT_PROGRAMS) and scope.content(first) is None
        if own:
            scope.access("run", folder)  # the program itself is often a link to an installed one
        elif not listed(folder, words.SYSTEM_PROGRAM_FOLDERS):
            judge_script_file(scope, command)
            with scope.guessing():  # it may well be the program that its name says
                judge_command([name, *command[1:]], scope.subshell(), "")
            return "./script"
    unversioned = name.rstrip("0123456789.-")
    if listed(unversioned, words.VERSIONED_PROGRAMS):
        name = unversioned
    return "mkfs" if name.startswith(("mkfs.", "newfs")) else words.SAME_PROGRAM.get(name, name)


def _with_dashes(program: str, arguments: Sequence[str]) -> Sequence[str]:
    if program == "tar" and arguments and arguments[0].isalpha():
        return [f"-{arguments[0]}", *arguments[1:]]
    if program == "cargo" and arguments and arguments[0].startswith("+"):
        return arguments[1:]
    return arguments


def _judge(program: str, arguments: Sequence[str], scope: Scope, stdin: str, text: str) -> str:
    if program == "./script":
        return derived_from(stdin)
    rules = _rules_about(program)
    if _only_asks_about_itself(program, arguments, bool(rules)):
        scope.note(ALLOW, "program.about", "Prints a version or help", text)
        return UNKNOWN
    for parsed in _fitting([rule for rule in rules if rule.level == DENY], program, arguments):
        if not parsed.has(f"{parsed.rule.unless} --help"):
            scope.note(DENY, parsed.rule.id, parsed.rule.why, text)
    described = next(_fitting([rule for rule in rules if rule.level != DENY], program, arguments), None)
    if described is None:
        judge_unfamiliar(scope, arguments, text)
        with scope.guessing():  # it may be a wrapper
            judge_command(wrapped_command(arguments), scope.subshell(), stdin)
        return derived_from(stdin, *arguments)
    return _judge_described(described, scope, stdin, text)


def _judge_described(described: Arguments, scope: Scope, stdin: str, text: str) -> str:
    rule, program = described.rule, described.program
    scope.note(rule.level, rule.id, rule.why, text)
    judge_options(described, scope, text)
    values = described.with_roles()
    scope.write("/dev/stdin", stdin)
    if rule.operands == "folder":
        values = values or [("folder", "~")]
    elif any(role == "folder" for role, _ in values):
        scope = scope.subshell()
    elif rule.operands == "pattern scan" and len(values) == 1 and not stdin:
        values.append(("scan", "."))
    for role, value in values:
        judge_value(scope, role, value, described)
    if here := "use" if program == "git" or rule in develop.RULES else rule.here:
        judge_value(scope, here, ".", described)
    if rule.stdin == "program":
        inline = any(role in ("code", "read") for role, _ in values)
        if not inline and described.trailing[:1] in ([], ["-"]):
            judge_value(scope, "code", stdin or UNKNOWN, described)
    elif rule.stdin and stdin:
        judge_value(scope, rule.stdin, stdin, described)
    if rule.operands.endswith("command") and not (described.trailing or rule.prints):
        scope.note(OPEN, rule.id, "The command that it would run is not given", text)
    if described.trailing_role not in ("", "words"):
        return judge_wrapped(described, scope, stdin, judge_command)
    for word in described.trailing:
        judge_value(scope, "show", word, described)
    if (
        PRIVATE in stdin
        and program in ("grep", "rg")
        and any_listed(map(str.lower, described.words), words.HUNTED_VARIABLES)
    ):
        scope.note(DENY, "secrets.print", "Picks the secrets out of the environment", text)
    return output_of(described, scope, stdin)


def _only_asks_about_itself(program: str, arguments: Sequence[str], has_rules: bool) -> bool:
    if len(arguments) != 1 or not (has_rules or listed(program, words.TOOLCHAINS)):
        return False
    short = listed(program, words.TOOLCHAINS) and arguments[0] in ("-v", "-V", "-version", "version")
    return short or arguments[0] in ("--version", "--help")
