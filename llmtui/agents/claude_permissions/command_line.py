"""A Bash call as Claude Code's permission check sees it. Nothing here runs anything."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from llmtui.core.shell import MAX_SCRIPT_CHARACTERS, syntax_tree

_LONGEST_PARSED = 10 * MAX_SCRIPT_CHARACTERS
_SEQUENCES = frozenset(
    """
    program list pipeline redirected_statement negated_command if_statement elif_clause else_clause
    while_statement do_group variable_assignments
    """.split()
)
_UNFOLLOWED = frozenset(
    {"compound_statement", "function_definition", "case_statement", "c_style_for_statement"}
)
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_OPERATORS = frozenset({"&&", "||", ";", "|", "|&", "&"})
# Claude Code takes these for harmless inside a longer quoted text.
_SHELL_VARIABLES = frozenset(
    """
    PWD OLDPWD USER LOGNAME SHELL PATH HOSTNAME UID EUID PPID RANDOM SECONDS LINENO TMPDIR BASH_VERSION
    BASHPID SHLVL HISTFILE IFS ? $ # -
    """.split()
)
_STEERING_VARIABLES = re.compile(r"PATH|HOME|IFS|TMPDIR|LANG|LANGUAGE|LC_\w+")
# These run text as code, or change how the rest of the line is read.
_EVALUATING = frozenset({"eval", "source", ".", "trap", "alias", "exec"})
_NEEDS_A_LOOK = re.compile(r"[\\*?\[{=]")
_BRACES = re.compile(r"\{[^{}]*(,|\.\.)[^{}]*\}")
_HIDDEN_COMMENT = re.compile(r"\n[ \t]*#")
_QUOTE_IN_BRACES = re.compile(r"\{[^}]*['\"]")
_HEREDOC, _SUBSTITUTION, _VARIABLE = "a here-document", "$( )", "a variable"


class Clarity(IntEnum):
    """How far Claude Code follows a command line. Only a PLAIN one is approved command by command."""

    PLAIN = 0
    GROUPED = 1
    """It still checks the paths, as in a subshell."""
    OPAQUE = 2
    """It checks only the deny and ask rules for commands, as after an unknown variable."""


class Word(NamedTuple):
    typed: str
    value: str
    """Without its quotes. A part that cannot be known stays as typed."""
    known: bool = True
    is_glob: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Command:
    """Commands are compared by identity, which makes them cheap keys for a cache."""

    assignments: list[Word]
    words: list[Word]
    text: str
    """As typed, without its redirections."""


# Most lines are made of commands that were seen before, such as `git status` and `head -20`.
COMMANDS_REMEMBERED = 20_000
_remembered: dict[bytes, Command] = {}
_BEARS_ON_ITS_LINE = re.compile(rb"[$`<>(){}\\\n]|\s=")


class CommandLine:
    def __init__(self, text: str, home: str) -> None:
        self.text = text.strip()
        self.commands: list[Command] = []
        """In source order, with those in substitutions, loops and functions."""
        self.inputs: list[Word] = []
        self.outputs: list[Word] = []
        """`inputs` and `outputs` are the files of the redirections."""
        self.flow: list[Command | str] = []
        """The commands, with the operators between them."""
        self.clarity = Clarity.PLAIN
        self.obscured_by = ""
        """The syntax that keeps the line from being PLAIN."""
        self.doubtful = False
        """True if it holds syntax that the real agent was not seen with."""
        self.expands = False
        """True if it holds a substitution, or a variable whose value is not known."""
        self.hides_commands = False
        """True if even the names of its commands may not all be known."""
        self._home = home
        self._variables: dict[str, Word] = {}
        if len(text) > MAX_SCRIPT_CHARACTERS:
            self._obscure("a very long command")
        elif "\\\n" in text and re.search(r"\S\\\n\S", text):
            self._obscure("a line break inside a word")
        try:
            self._statement(self._parsed(text[:_LONGEST_PARSED]))
        except RecursionError:
            self.doubtful = True

    def _parsed(self, text: str) -> Node:
        self._source = text.encode(errors="replace")
        if not (root := syntax_tree(self._source)).has_error:
            return root
        # Claude Code overlooks an unclosed quote, and the grammar here refuses some valid scripts.
        self.doubtful = True
        for quote in (b"'", b'"'):
            if not (closed := syntax_tree(self._source + quote)).has_error:
                self._source += quote
                return closed
        return root

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _obscure(self, by: str, clarity: Clarity = Clarity.OPAQUE) -> None:
        if clarity > self.clarity:
            self.clarity, self.obscured_by = clarity, by

    def _statement(self, node: Node) -> None:
        kind = node.type
        if kind == "command":
            self._command(node)
        elif kind in _SEQUENCES:
            self._children(node)
        elif kind == "file_redirect":
            self._redirect(node)
        elif kind == "heredoc_redirect":
            self._heredoc(node)
        elif kind == "variable_assignment":
            self._assignment(node)
        elif kind in ("declaration_command", "unset_command"):
            name, *rest = node.children
            self._add(Command([], [self._word(name), *map(self._declared, rest)], self._text(node)))
        elif kind == "test_command":
            words = [self._word(leaf) for leaf in _operands_of(node)]
            self._add(Command([], words, self._text(node)))
        elif kind == "for_statement":
            for value in node.children_by_field_name("value"):
                self._word(value)
            for body in node.children_by_field_name("body"):
                self._statement(body)
        elif kind == "subshell" or kind in _UNFOLLOWED:
            if kind == "subshell":
                self._obscure("a subshell", Clarity.GROUPED)
            else:
                self._obscure("a group, a function or a case")
            self.hides_commands |= kind != "subshell"
            self._children(node)
        elif kind in ("ERROR", "case_item", "herestring_redirect"):
            self._children(node)
        elif kind != "comment":
            self._word(node)

    def _children(self, node: Node) -> None:
        for child in node.children:
            if child.is_named:
                self._statement(child)
            elif child.type in _OPERATORS:
                self.flow.append(child.type)
                if child.type == "&":
                    self._obscure("a background job", Clarity.GROUPED)

    def _command(self, node: Node) -> None:
        source = self._source[node.start_byte : node.end_byte]
        if command := _remembered.get(source):
            self._add(command)
            return
        assignments, words, start, end = [], [], None, 0
        for child in node.children:
            kind = child.type
            if kind.endswith("_redirect") or kind == "subshell":
                self._statement(child)
                continue
            start, end = child.start_byte if start is None else start, child.end_byte
            if kind == "variable_assignment":
                assignments.append(self._declared(child))
            else:
                words.append(self._word(child.children[0] if kind == "command_name" else child))
        self._add(command := Command(assignments, words, self._source[start:end].decode(errors="replace")))
        if len(_remembered) < COMMANDS_REMEMBERED and not (
            self.doubtful or _BEARS_ON_ITS_LINE.search(source)
        ):
            _remembered[source] = command

    def _add(self, command: Command) -> None:
        if not (words := command.words):
            return
        if words[0].value in _EVALUATING:
            self._obscure("source" if words[0].value == "." else words[0].value)
        self.hides_commands |= not words[0].known or "{" in words[0].typed
        self.expands |= not all(word.known for word in words)
        self.commands.append(command)
        self.flow.append(command)

    def _declared(self, node: Node) -> Word:
        if node.type != "variable_assignment":
            return self._word(node)
        name, value = self._assigned(node)
        return Word(self._text(node), f"{name}={value.value}", value.known)

    def _assigned(self, node: Node) -> tuple[str, Word]:
        name, value = self._text(node.children[0]), node.child_by_field_name("value")
        if value is not None and value.type == "command_substitution":
            return name, self._substitution(value)
        return name, Word("", "") if value is None else self._word(value)

    def _assignment(self, node: Node) -> None:
        name, self._variables[name] = self._assigned(node)
        if _STEERING_VARIABLES.fullmatch(name):
            self._obscure(f"setting {name}", Clarity.GROUPED)

    def _redirect(self, node: Node) -> None:
        operator = next((child.type for child in node.children if not child.is_named), "")
        if not (targets := node.children_by_field_name("destination")):
            self._obscure("a closed stream", Clarity.GROUPED)
            return
        target, *arguments = map(self._word, targets)
        if arguments:
            self._obscure("words after a redirection")
        if target.value != "/dev/null" and not (operator.endswith("&") and target.value.isdecimal()):
            (self.inputs if operator.startswith("<") else self.outputs).append(target)

    def _heredoc(self, node: Node) -> None:
        for child in node.named_children:
            if child.type == "heredoc_start":
                if not re.search(r"['\"\\]", self._text(child)):
                    self._obscure(_HEREDOC)
                    self.hides_commands = True
            elif child.type == "heredoc_body":
                if _QUOTE_IN_BRACES.search(self._text(child)):
                    self._obscure(_HEREDOC)
                self._nested(child)
            elif child.type != "heredoc_end":
                self._obscure(_HEREDOC)
                self._statement(child)

    def _nested(self, node: Node) -> None:
        """Finds the commands inside text that is otherwise not followed."""
        for child in node.named_children:
            if child.type in _SUBSTITUTIONS:
                self._children(child)
            else:
                self._nested(child)

    def _word(self, node: Node) -> Word:
        typed, kind = self._text(node), node.type
        if kind == "word" and not _NEEDS_A_LOOK.search(typed):
            return Word(typed, typed)
        if kind == "concatenation":
            nodes = node.children
            parts = [self._word(part) for part in nodes]
            bare = "".join(
                part.typed if of.type in ("word", "number") else '"'
                for part, of in zip(parts, nodes, strict=True)
            )
            is_unknown_option = typed.startswith("-") and not all(part.known for part in parts)
            if is_unknown_option or (
                "{" in bare and (".." in bare or _BRACES.search(bare) or _QUOTE_IN_BRACES.search(bare))
            ):
                self._obscure(_VARIABLE if is_unknown_option else "braces")
            value = "".join(part.value for part in parts)
            return Word(typed, value, all(part.known for part in parts), any(part.is_glob for part in parts))
        if kind == "word":
            if re.search(r"^=(\w|$)|\\[ \t]", typed):
                self._obscure("an escaped space or a leading =")
            is_glob = bool(re.search(r"(?<!\\)[*?\[]", typed))
            return Word(typed, re.sub(r"\\(.)", r"\1", typed), is_glob=is_glob)
        if kind in ("string", "raw_string"):
            word = self._string(node, typed) if kind == "string" else Word(typed, typed[1:-1])
            if "\n" in word.value and word.known and _HIDDEN_COMMENT.search(word.value) and "<<" not in typed:
                self._obscure("a quoted line that starts with #", Clarity.GROUPED)
            return word
        if kind == "simple_expansion":
            return self._variable(typed, among_text=False)
        if kind in _SUBSTITUTIONS or kind in ("expansion", "brace_expression", "ansi_c_string", "array"):
            self._obscure(_SUBSTITUTION if kind in _SUBSTITUTIONS else "an expansion")
            self._children(node) if kind in _SUBSTITUTIONS else self._nested(node)
            return Word(typed, typed, known=False)
        if kind == "arithmetic_expansion":
            self.doubtful |= bool(re.search(r"[A-Za-z_]", typed))
            self._nested(node)
            return Word(typed, typed, known=False)
        if node.named_child_count:
            self.doubtful = True
            self._nested(node)
        return Word(typed, typed)

    def _string(self, node: Node, typed: str) -> Word:
        value, known, position = "", True, node.start_byte + 1
        expansions = [child for child in node.named_children if child.type != "string_content"]
        among_text = len(expansions) < node.named_child_count
        for child in expansions:
            # The grammar counts the spaces before an expansion as part of it.
            text = self._text(child)
            start = child.start_byte + len(text) - len(text.lstrip())
            if child.type == "simple_expansion":
                part = self._variable(text.lstrip(), among_text=among_text)
            elif child.type == "command_substitution":
                part = self._quoted_substitution(child, among_text=among_text)
            else:
                part = self._word(child)
            value += _unescaped(self._source[position:start].decode(errors="replace")) + part.value
            known, position = known and part.known, child.end_byte
        rest = self._source[position : node.end_byte - 1].decode(errors="replace")
        return Word(typed, value + _unescaped(rest), known)

    def _variable(self, typed: str, *, among_text: bool) -> Word:
        name = typed[1:]
        if name == "HOME" and name not in self._variables:
            return Word(typed, self._home)
        if (assigned := self._variables.get(name)) and assigned.known:
            self._obscure(_VARIABLE, Clarity.GROUPED)
            return assigned._replace(typed=typed)
        if not (among_text and (assigned or name in _SHELL_VARIABLES)):
            self._obscure(_VARIABLE)
        return Word(typed, typed, known=False)

    def _quoted_substitution(self, node: Node, *, among_text: bool) -> Word:
        # The usual way to pass a commit message counts as text. Rules see it only if it is one line.
        typed = self._text(node).lstrip()
        if message := re.fullmatch(r"(?s)\$\(\s*cat <<-?\s*(['\"])(\w+)\1\n(.*)\n\s*\2\s*\)", typed):
            return Word(typed, "" if "\n" in message[3] else message[3])
        if not among_text:
            self._obscure(_SUBSTITUTION)
        return self._substitution(node)

    def _substitution(self, node: Node) -> Word:
        self._children(node)
        return Word(typed := self._text(node).lstrip(), typed, known=False)


def _unescaped(text: str) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text


def _operands_of(test: Node) -> list[Node]:
    """Returns the brackets, operators and operands of a test, in order."""
    return [
        leaf
        for child in test.children
        for leaf in (_operands_of(child) if "_expression" in child.type else [child])
    ]
