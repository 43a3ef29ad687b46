"""Walks the syntax tree of a command line, and judges every command that would really run.

Each step returns what it would print, so that `echo ... | sh` and `$(...)` are judged by their content.
"""

import os
import re
from collections.abc import Sequence

from tree_sitter import Node

from llmtui.hook.bash.expansion import MAX_EXPANSION, Expander
from llmtui.hook.bash.redirects import REDIRECTS, Streams
from llmtui.hook.bash.syntax import is_glued, is_misread, parse
from llmtui.hook.findings import ASK, DENY, FOREIGN, OPAQUE, UNKNOWN, derived_from, is_known
from llmtui.hook.judges.commands import judge_command
from llmtui.hook.judges.variables import judge_assignment
from llmtui.hook.rules import code
from llmtui.hook.shell_state import ShellState

_SEQUENCES = ("program", "compound_statement", "do_group", "command_substitution", "process_substitution")
_SHOWS_A_SECRET = ("read.env", "scan.env", "secrets.print", "secrets.store")
# What such a variable holds already is the user's own choice, so a harmless value stands for it.
_SEARCH_PATHS = {"PYTHONPATH": ".", "PATH": "/usr/bin"}
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "case_statement", "case_item")


def judge_script(text: str, state: ShellState, stdin: str) -> str:
    source = text.encode(errors="replace")
    state.inquiry.spend(len(source) // 100)
    if FOREIGN in text:
        state.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot")
    elif not is_known(text):
        state.unknown(text)
    root = parse(source)
    if is_misread(text, source, root):
        state.unreadable(text)
    return _Walker(source, root).walk(root, state, stdin)


class _Walker:
    def __init__(self, source: bytes, root: Node) -> None:
        self._source, self._root = source, root

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode()

    def _expander(self, state: ShellState, stdin: str = UNKNOWN) -> Expander:
        def substitute(position: int) -> tuple[str, int] | None:
            token = self._root.descendant_for_byte_range(position, position + 2)
            node = token.parent if token and token.type in ("$(", "<(", ">(") else None
            if not token or not node or not node.type.endswith("_substitution"):
                return None
            return self.walk(node, state.subshell(), UNKNOWN if token.type == ">(" else stdin), node.end_byte

        return Expander(self._source, state, stdin, substitute)

    def walk(self, node: Node, state: ShellState, stdin: str, redirects: Sequence[Node] = ()) -> str:
        """Judge a node, and return what it would print.

        The grammar attaches a redirection to a whole list or pipeline, so `redirects` carries it down to the
        last command.
        """
        start = len(state.inquiry.findings)
        output = self._walk(node, state, stdin, redirects)
        if node.type in ("command", "pipeline", "redirected_statement"):
            shown = [found for found in state.inquiry.findings[start:] if found.rule in _SHOWS_A_SECRET]
            if shown and re.fullmatch(code.HIDES_VALUES, self._text(node)):
                for found in shown:
                    found.level = min(found.level, ASK)
        return output

    def _walk(self, node: Node, state: ShellState, stdin: str, redirects: Sequence[Node]) -> str:
        with state.inquiry.nested():
            if is_glued(node, self._source):
                state.unreadable(self._text(node))
            if node.type == "redirected_statement":
                own = [child for child in node.children if child.type in REDIRECTS]
                body = node.child_by_field_name("body")
                if body is not None:
                    return self.walk(body, state, stdin, [*own, *redirects])
                return self._redirected(None, state, stdin, [*own, *redirects])
            if node.type == "list":
                return self._list(node, state, stdin, redirects)
            if node.type == "pipeline":
                stages = node.named_children
                for stage in stages:
                    piped = self.walk(
                        stage, state.subshell(), stdin, redirects if stage == stages[-1] else ()
                    )
                    stdin = stdin if stage.type == "comment" else piped or UNKNOWN
                return stdin
            if node.type == "negated_command":
                mark = state.mark()
                output = self.walk(node.children[-1], state, stdin, redirects)
                state.doubt_since(mark)
                return output
            if node.type in REDIRECTS:
                return self._redirected(None, state, stdin, [node])
            own = node.children_by_field_name("redirect")
            return self._redirected(node, state, stdin, [*own, *redirects])

    def _list(self, node: Node, state: ShellState, stdin: str, redirects: Sequence[Node]) -> str:
        parts: list[Node] = []
        while node.type == "list":  # a long && chain is a deep tree, but must not count as nesting
            node, *rest = node.children
            parts += reversed(rest)
        mark = state.mark()
        outputs = [self.walk(node, state, stdin)]
        for part in reversed(parts):
            if part.type == "||":
                if self._text(parts[0]).split()[:1] != ["exit"] or len(parts) > 2:
                    state.doubt_since(mark)
            elif part.is_named:
                outputs.append(self.walk(part, state, stdin, redirects if part == parts[0] else ()))
        if any(part.type == "||" for part in parts):
            state.doubt_since(mark)
        return derived_from(*outputs)

    def _sequence(self, nodes: Sequence[Node], state: ShellState, stdin: str) -> str:
        outputs = []
        for node, after in zip(nodes, [*nodes[1:], None], strict=False):
            if not node.is_named:
                continue
            mark = state.mark()
            outputs.append(self.walk(node, state.subshell() if after and after.type == "&" else state, stdin))
            if node.type not in ("command", "variable_assignment", "declaration_command"):
                state.doubt_since(mark)
            elif state.mark()[0] > mark[0] and not all(map(os.path.isdir, state.folders)):
                state.doubt_since(mark)  # the next line also runs after a `cd` that failed
        return "".join(outputs) if sum(map(len, outputs)) < MAX_EXPANSION else derived_from(*outputs)

    def _redirected(self, node: Node | None, state: ShellState, stdin: str, redirects: Sequence[Node]) -> str:
        streams = Streams(self._source, self._expander(state), state, stdin)
        for redirect in redirects:
            streams.add(redirect, redirect.end_byte)
        if node is not None and node.type in ("command", "test_command") and node.children[0].type != "[[":
            output = self._command(node, state, streams)
        else:
            if streams.arguments:
                state.unreadable(" ".join(streams.arguments))
            output = self._statement(node, state, streams.stdin) if node else ""
        output = streams.deliver(output)
        for following in streams.following:
            mark = state.mark()
            output = derived_from(self.walk(following, state, output))
            state.doubt_since(mark)
        return output

    def _command(self, node: Node, state: ShellState, streams: Streams) -> str:
        expander = self._expander(state, streams.stdin)
        spans: list[list[int]] = [[]]
        for child in node.children:
            if child.type == "variable_assignment":
                self._assignment(child, state.subshell(), exported=True)
            if child.type == "variable_assignment" or child.type in REDIRECTS:
                spans.append([])
            else:
                spans[-1] += child.start_byte, child.end_byte
        words = [word for span in spans if span for word in expander.words(span[0], span[-1])]
        return judge_command(words + streams.arguments, state, streams.stdin)

    def _assignment(self, node: Node, state: ShellState, *, exported: bool) -> None:
        self._set(*self._name_and_value(node, state), state, exported=exported)

    def _name_and_value(self, node: Node, state: ShellState) -> tuple[str, str]:
        name, operator = node.children[:2]
        if usual := _SEARCH_PATHS.get(self._text(name)):
            state = state.subshell()
            state.variables.setdefault(self._text(name), usual)
        value = self._expander(state).text(operator.end_byte, node.end_byte)
        if not self._text(name).isidentifier():
            state.unreadable(self._text(node))
            self._expander(state).text(name.start_byte, name.end_byte, "test")
        return self._text(name), value if operator.type == "=" else derived_from(value)

    def _set(self, name: str, value: str, state: ShellState, *, exported: bool = False) -> None:
        judge_assignment(state, name, value, exported=exported)
        state.assign(name, value)

    def _statement(self, node: Node, state: ShellState, stdin: str) -> str:
        kind, children = node.type, node.children
        if kind in _SEQUENCES and not (children and children[0].type == "(("):
            return self._sequence(children, state, stdin)
        if kind == "subshell":
            return self._sequence(children, state.subshell(), stdin)
        if kind in _BRANCHES:
            return self._branches(node, state, stdin)
        if kind in ("for_statement", "while_statement"):
            return self._loop(node, state, stdin)
        if kind == "variable_assignment":
            self._assignment(node, state, exported=False)
        elif kind == "variable_assignments":
            self._sequence(children, state, stdin)
        elif kind in ("declaration_command", "unset_command"):
            return self._declaration(node, state)
        elif kind == "test_command":
            test = self._expander(state).text(node.start_byte + 2, node.end_byte - 2, "test")
            judge_command(["test", *test.split()], state, stdin)
        elif kind != "comment":
            self._unfamiliar(node, state, stdin)
        return ""

    def _declaration(self, node: Node, state: ShellState) -> str:
        keyword, *rest = node.children
        plain = [child for child in rest if child.type != "variable_assignment"]
        # These are a command's arguments, so all are expanded before any is assigned.
        settings = [self._name_and_value(child, state) for child in rest if child not in plain]
        expander = self._expander(state)
        words = [word for child in plain for word in expander.words(child.start_byte, child.end_byte)]
        for name, value in settings:
            self._set(name, value, state, exported=keyword.type == "export")
            if keyword.type == "local" and not state.inquiry.functions:  # outside a function, it fails
                state.assign(name, derived_from(value))
            elif keyword.type == "readonly":
                state.inquiry.read_only.add(name)
        if rest and not plain:
            return ""
        for name in words:
            state.assign(name, derived_from(state.variables.get(name, "")))
        return judge_command([keyword.type, *words], state, "")

    def _branches(self, node: Node, state: ShellState, stdin: str) -> str:
        mark, outputs = state.mark(), []
        values = node.children_by_field_name("value")
        for child in node.named_children:
            if child in values:
                self._expander(state).text(child.start_byte, child.end_byte)
                continue
            if child.type in _BRANCHES:
                state.doubt_since(mark)
            outputs.append(self._sequence([child], state, stdin))
        state.doubt_since(mark)
        return derived_from(*outputs)

    def _loop(self, node: Node, state: ShellState, stdin: str) -> str:
        variable, listed = node.child_by_field_name("variable"), node.children_by_field_name("value")
        values = self._expander(state).words(listed[0].start_byte, listed[-1].end_byte) if listed else []
        body = [child for child in node.named_children if child != variable and child not in listed]
        mark, outputs = state.mark(), []
        # At least two rounds, since the second sees what the first has changed.
        for value in values if len(values) > 1 else (values or [UNKNOWN]) * 2:
            if variable is not None:
                self._set(self._text(variable), value, state)
            outputs.append(self._sequence(body, state, stdin))
            state.doubt_since(mark)
        return derived_from(*outputs)

    def _unfamiliar(self, node: Node, state: ShellState, stdin: str) -> None:
        """Judge syntax that is not understood. It is never allowed, but is searched for anything to deny."""
        text = self._text(node)
        if node.type == "function_definition":
            state.note(OPAQUE, "shell.function", "A function can stand in for any command", text)
            name = self._text(node.child_by_field_name("name") or node)
            state.inquiry.functions[name] = self._text(node.child_by_field_name("body") or node)
            name = re.escape(name)
            if re.search(rf"(?<![\w-]){name}\s*\|\s*{name}\s*&", text):
                state.note(DENY, "shell.fork-bomb", "Starts processes without end", text)
        else:
            state.unreadable(text)
        for child in node.named_children:
            self.walk(child, state, stdin)
