"""Walks the syntax tree of a command line, and judges every command that would really run.

Each step returns what it would print, so that `echo ... | sh` and `$(...)` are judged by their content.
"""

import os
import re
from collections.abc import Sequence

from tree_sitter import Node

from llmtui.hook.commands import judge_command
from llmtui.hook.findings import DENY, FOREIGN, OPAQUE, UNKNOWN, derived_from, is_known
from llmtui.hook.scope import Scope
from llmtui.hook.streams import REDIRECTS, Streams
from llmtui.hook.syntax import is_glued, is_misread, parse
from llmtui.hook.variables import judge_assignment
from llmtui.hook.words import MAX_EXPANSION, Expander

_SEQUENCES = ("program", "compound_statement", "do_group", "command_substitution", "process_substitution")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "case_statement", "case_item")


def judge_script(text: str, scope: Scope, stdin: str) -> str:
    source = text.encode(errors="replace")
    scope.inquiry.spend(len(source) // 100)
    if FOREIGN in text:
        scope.note(DENY, "shell.foreign-code", "Runs code that is downloaded or decoded on the spot")
    elif not is_known(text):
        scope.unknown(text)
    root = parse(source)
    if is_misread(text, source, root):
        scope.unreadable(text)
    return _Walker(source, root).walk(root, scope, stdin)


class _Walker:
    def __init__(self, source: bytes, root: Node) -> None:
        self._source, self._root = source, root

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode()

    def _expander(self, scope: Scope, stdin: str = UNKNOWN) -> Expander:
        def substitute(position: int) -> tuple[str, int] | None:
            token = self._root.descendant_for_byte_range(position, position + 2)
            node = token.parent if token and token.type in ("$(", "<(", ">(") else None
            if not token or not node or not node.type.endswith("_substitution"):
                return None
            return self.walk(node, scope.subshell(), UNKNOWN if token.type == ">(" else stdin), node.end_byte

        return Expander(self._source, scope, stdin, substitute)

    def walk(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node] = ()) -> str:
        """The grammar hangs a redirection on a whole list or pipeline, so it is handed down to the end."""
        with scope.inquiry.nested():
            if is_glued(node, self._source):
                scope.unreadable(self._text(node))
            if node.type == "redirected_statement":
                own = [child for child in node.children if child.type in REDIRECTS]
                body = node.child_by_field_name("body")
                if body is not None:
                    return self.walk(body, scope, stdin, [*own, *redirects])
                return self._redirected(None, scope, stdin, [*own, *redirects])
            if node.type == "list":
                return self._list(node, scope, stdin, redirects)
            if node.type == "pipeline":
                stages = node.named_children
                for stage in stages:
                    piped = self.walk(
                        stage, scope.subshell(), stdin, redirects if stage == stages[-1] else ()
                    )
                    stdin = stdin if stage.type == "comment" else piped or UNKNOWN
                return stdin
            if node.type == "negated_command":
                mark = scope.mark()
                output = self.walk(node.children[-1], scope, stdin, redirects)
                scope.doubt_since(mark)
                return output
            if node.type in REDIRECTS:
                return self._redirected(None, scope, stdin, [node])
            own = node.children_by_field_name("redirect")
            return self._redirected(node, scope, stdin, [*own, *redirects])

    def _list(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> str:
        parts: list[Node] = []
        while node.type == "list":  # a long chain is a deep tree, but it is not nesting
            node, *rest = node.children
            parts += reversed(rest)
        mark = scope.mark()
        outputs = [self.walk(node, scope, stdin)]
        for part in reversed(parts):
            if part.type == "||":
                if self._text(parts[0]).split()[:1] != ["exit"] or len(parts) > 2:
                    scope.doubt_since(mark)
            elif part.is_named:
                outputs.append(self.walk(part, scope, stdin, redirects if part == parts[0] else ()))
        if any(part.type == "||" for part in parts):
            scope.doubt_since(mark)
        return derived_from(*outputs)

    def _sequence(self, nodes: Sequence[Node], scope: Scope, stdin: str) -> str:
        outputs = []
        for node, after in zip(nodes, [*nodes[1:], None], strict=False):
            if not node.is_named:
                continue
            mark = scope.mark()
            outputs.append(self.walk(node, scope.subshell() if after and after.type == "&" else scope, stdin))
            if node.type not in ("command", "variable_assignment", "declaration_command"):
                scope.doubt_since(mark)
            elif scope.mark()[0] > mark[0] and not all(map(os.path.isdir, scope.folders)):
                scope.doubt_since(mark)  # the next line also runs after a `cd` that failed
        return "".join(outputs) if sum(map(len, outputs)) < MAX_EXPANSION else derived_from(*outputs)

    def _redirected(self, node: Node | None, scope: Scope, stdin: str, redirects: Sequence[Node]) -> str:
        streams = Streams(self._source, self._expander(scope), scope, stdin)
        for redirect in redirects:
            streams.add(redirect, redirect.end_byte)
        if node is not None and node.type in ("command", "test_command") and node.children[0].type != "[[":
            output = self._command(node, scope, streams)
        else:
            if streams.arguments:
                scope.unreadable(" ".join(streams.arguments))
            output = self._statement(node, scope, streams.stdin) if node else ""
        output = streams.deliver(output)
        for following in streams.following:
            mark = scope.mark()
            output = derived_from(self.walk(following, scope, output))
            scope.doubt_since(mark)
        return output

    def _command(self, node: Node, scope: Scope, streams: Streams) -> str:
        expander = self._expander(scope, streams.stdin)
        spans: list[list[int]] = [[]]
        for child in node.children:
            if child.type == "variable_assignment":
                self._assignment(child, scope.subshell(), exported=True)
            if child.type == "variable_assignment" or child.type in REDIRECTS:
                spans.append([])
            else:
                spans[-1] += child.start_byte, child.end_byte
        words = [word for span in spans if span for word in expander.words(span[0], span[-1])]
        return judge_command(words + streams.arguments, scope, streams.stdin)

    def _assignment(self, node: Node, scope: Scope, *, exported: bool) -> None:
        name, operator = node.children[:2]
        value = self._expander(scope).text(operator.end_byte, node.end_byte)
        if not self._text(name).isidentifier():
            scope.unreadable(self._text(node))
            self._expander(scope).text(name.start_byte, name.end_byte, "test")
        value = value if operator.type == "=" else derived_from(value)
        self._set(self._text(name), value, scope, exported=exported)

    def _set(self, name: str, value: str, scope: Scope, *, exported: bool = False) -> None:
        judge_assignment(scope, name, value, exported=exported)
        scope.assign(name, value)

    def _statement(self, node: Node, scope: Scope, stdin: str) -> str:
        kind, children = node.type, node.children
        if kind in _SEQUENCES and not (children and children[0].type == "(("):
            return self._sequence(children, scope, stdin)
        if kind == "subshell":
            return self._sequence(children, scope.subshell(), stdin)
        if kind in _BRANCHES:
            return self._branches(node, scope, stdin)
        if kind in ("for_statement", "while_statement"):
            return self._loop(node, scope, stdin)
        if kind == "variable_assignment":
            self._assignment(node, scope, exported=False)
        elif kind == "variable_assignments":
            self._sequence(children, scope, stdin)
        elif kind in ("declaration_command", "unset_command"):
            return self._declaration(node, scope)
        elif kind == "test_command":
            test = self._expander(scope).text(node.start_byte + 2, node.end_byte - 2, "test")
            judge_command(["test", *test.split()], scope, stdin)
        elif kind != "comment":
            self._unfamiliar(node, scope, stdin)
        return ""

    def _declaration(self, node: Node, scope: Scope) -> str:
        keyword, *rest = node.children
        plain = [child for child in rest if child.type != "variable_assignment"]
        for child in rest:
            if child.type == "variable_assignment":
                self._assignment(child, scope, exported=keyword.type == "export")
        if rest and not plain:
            return ""
        expander = self._expander(scope)
        words = [word for child in plain for word in expander.words(child.start_byte, child.end_byte)]
        for name in words:
            scope.assign(name, derived_from(scope.variables.get(name, "")))
        return judge_command([keyword.type, *words], scope, "")

    def _branches(self, node: Node, scope: Scope, stdin: str) -> str:
        mark, outputs = scope.mark(), []
        values = node.children_by_field_name("value")
        for child in node.named_children:
            if child in values:
                self._expander(scope).text(child.start_byte, child.end_byte)
                continue
            if child.type in _BRANCHES:
                scope.doubt_since(mark)
            outputs.append(self._sequence([child], scope, stdin))
        scope.doubt_since(mark)
        return derived_from(*outputs)

    def _loop(self, node: Node, scope: Scope, stdin: str) -> str:
        variable, listed = node.child_by_field_name("variable"), node.children_by_field_name("value")
        values = self._expander(scope).words(listed[0].start_byte, listed[-1].end_byte) if listed else []
        body = [child for child in node.named_children if child != variable and child not in listed]
        mark, outputs = scope.mark(), []
        # At least two rounds, since the second sees what the first has changed.
        for value in values if len(values) > 1 else (values or [UNKNOWN]) * 2:
            if variable is not None:
                self._set(self._text(variable), value, scope)
            outputs.append(self._sequence(body, scope, stdin))
            scope.doubt_since(mark)
        return derived_from(*outputs)

    def _unfamiliar(self, node: Node, scope: Scope, stdin: str) -> None:
        """Never allowed, but still searched for anything to deny."""
        text = self._text(node)
        if node.type == "function_definition":
            scope.note(OPAQUE, "shell.function", "A function can stand in for any command", text)
            name = self._text(node.child_by_field_name("name") or node)
            scope.inquiry.functions[name] = self._text(node.child_by_field_name("body") or node)
            name = re.escape(name)
            if re.search(rf"(?<![\w-]){name}\s*\|\s*{name}\s*&", text):
                scope.note(DENY, "shell.fork-bomb", "Starts processes without end", text)
        else:
            scope.unreadable(text)
        for child in node.named_children:
            self.walk(child, scope, stdin)
