"""Every rule of the built-in hook, with a way to take it out. Only this file knows how rules are stored."""

import ast
import inspect
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import llmtui.hook
from llmtui.hook.findings import ALLOW, ASK, DENY, OPEN
from llmtui.hook.inquiry import Inquiry
from llmtui.hook.judges import commands
from llmtui.hook.places import Places
from llmtui.hook.rules import cloud, code, develop, files, git, network, paths, system, tool_names
from llmtui.hook.shell_state import ShellState

PLACES = list(paths.PLACE_NAMES)
KINDS_OF_ACCESS = list(paths.ACCESS)
# The stand-in for the path that `mktemp` prints.
MADE_BY_MKTEMP = next(rule.prints.removeprefix("=") for rule in files.RULES if rule.command == "mktemp")


class Entry(NamedTuple):
    id: str
    """The heading that its examples stand under."""
    description: str
    table: str
    """The file of examples that it belongs in."""
    taken_out: Callable[[], AbstractContextManager]


def all_rules():
    return [*_command_rules(), *_code_rules(), *_tool_rules(), *_findings()]


def _command_rules():
    modules = (files, system, git, develop, network, cloud)
    tables = {rule: module.__name__.rpartition(".")[2] for module in modules for rule in module.RULES}
    for rule in commands.RULES:
        description = f"the rule on `{rule.command}`" + f" when `{rule.when}`" * bool(rule.when)
        yield Entry(rule.id, description, tables.get(rule, "findings"), partial(_without_command_rule, rule))


@contextmanager
def _without_command_rule(rule):
    commands._rules_about.cache_clear()
    try:
        with _without_row(commands, "RULES", rule):
            yield
    finally:
        commands._rules_about.cache_clear()


def _without_row(module, table, row):
    return patch.object(module, table, tuple(other for other in getattr(module, table) if other is not row))


def _code_rules():
    for row in code.HOSTILE_CODE:
        yield Entry(row[0], "a row of HOSTILE_CODE", "code", partial(_without_row, code, "HOSTILE_CODE", row))
    for row in code.FILE_ACCESS:
        taken_out = partial(_without_row, code, "FILE_ACCESS", row)
        yield Entry(f"code that may {row[0]}", "a row of FILE_ACCESS", "code", taken_out)


def _tool_rules():
    for tool in tool_names.FILE_TOOLS:
        others = {name: use for name, use in tool_names.FILE_TOOLS.items() if name != tool}
        taken_out = partial(patch.object, tool_names, "FILE_TOOLS", others)
        yield Entry(tool, "a row of FILE_TOOLS", "tool_names", taken_out)


def _findings():
    """Each call of `note` in the hook's source that spells out a rule id."""
    for path in sorted(Path(llmtui.hook.__file__).parent.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Attribute(attr="note"), args=[_, ast.Constant(value=rule_id), *_]):
                    taken_out = partial(_without_note, path, range(node.lineno, node.end_lineno + 1))
                    yield Entry(rule_id, f"the finding at {path.name}:{node.lineno}", "findings", taken_out)


def _without_note(path, lines):
    note = ShellState.note

    def note_unless_from_there(state, level, *details):
        caller = inspect.currentframe().f_back
        if not (caller.f_lineno in lines and path.samefile(caller.f_code.co_filename)):
            note(state, level, *details)
        elif level == ALLOW:
            # An earlier finding may allow the call as well, so leaving this one out would show nothing.
            note(state, OPEN, *details)

    return patch.object(ShellState, "note", note_unless_from_there)


def verdict_on_access(kind, path):
    """The action and the rule id for one way of touching a path, whichever program does it."""
    inquiry = Inquiry(Places(os.getcwd(), os.environ["HOME"]), (), None)
    ShellState(inquiry, [os.getcwd()], {}).access(kind, path)
    [found] = inquiry.findings
    action = {ALLOW: "allow", ASK: "ask", DENY: "deny"}.get(found.level, "open")
    return f"{action} {found.rule}"
