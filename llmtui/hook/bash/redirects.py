"""Redirections and here-documents: what a command reads, and where its output goes."""

import os
import re

from tree_sitter import Node

from llmtui.hook.bash.expansion import Expander
from llmtui.hook.findings import ASK, OPEN, UNKNOWN, derived_from
from llmtui.hook.judges.inline_code import judge_content
from llmtui.hook.shell_state import ShellState

_DELIMITER = rb"""\\?[\w.-]+|'[\w.-]+'|"[\w.-]+\""""
REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class Streams:
    """The redirections of one command."""

    def __init__(self, source: bytes, expander: Expander, state: ShellState, stdin: str) -> None:
        self._source, self._expander, self._state = source, expander, state
        self.stdin = stdin
        self.arguments: list[str] = []
        """Words after a redirection, which belong to the command."""
        self.following: list[Node] = []
        """The commands after a here-document's opening on the same line. The grammar nests them in it."""
        self._files: list[tuple[str, str]] = []

    def add(self, node: Node, end: int) -> None:
        operator = next((child for child in node.children if not child.is_named), node)
        if operator.type in ("<<", "<<-"):
            self._heredoc(node, strip_tabs=operator.type == "<<-")
            return
        descriptor = self._source[node.start_byte : operator.start_byte].strip()
        if operator.type == "<<<":
            self.stdin = self._expander.text(node.children[-1].start_byte, end)
            return
        words = self._expander.words(operator.end_byte, end)
        if operator.type.endswith("-") or not words:
            self.arguments += words
            return
        target, *rest = words
        self.arguments += rest
        if operator.type.endswith("&") and (target.isdigit() or target == "-"):
            self._files += [("", "/dev/stderr")] if descriptor in (b"", b"1") else []
        elif operator.type.startswith("<"):
            self._state.access("read", target)
            self.stdin = "" if target == "/dev/null" else self._state.content(target) or UNKNOWN
        else:
            self._state.access("write", target)
            self._files.append((operator.type if descriptor in (b"", b"1") else "2>", target))

    def deliver(self, output: str) -> str:
        """Judge writing `output` to the redirected files, and return what still reaches a pipe."""
        for operator, path in self._files:
            if self._state.places(path) == {"stream"}:
                continue
            if operator in (">", ">|") and not output.strip() and "project" in self._state.places(path):
                exists = any(map(os.path.exists, self._state.resolve(path)))
                self._state.note(ASK if exists else OPEN, "write.empty", "Empties a file", path)
            judge_content(self._state, path, output)
            self._state.write(path, (self._state.content(path) or "") * (">>" in operator) + output)
        is_diverted = any(operator != "2>" for operator, _ in self._files)
        return derived_from(output) if is_diverted else output

    def _heredoc(self, node: Node, *, strip_tabs: bool) -> None:
        parts = {child.type: child for child in node.children}
        start = self._body_start(node, parts.get("heredoc_body", node).start_byte)
        first_line = [child for child in node.named_children if child.start_byte < start - 1]
        arguments = [child for child in node.children_by_field_name("argument") if child in first_line]
        if arguments:
            self.arguments += self._expander.words(arguments[0].start_byte, arguments[-1].end_byte)
        for child in first_line:
            if child.type in REDIRECTS:
                self.add(child, min(child.end_byte, start - 1))
            elif not child.type.startswith(("heredoc_", "file_descriptor")) and child not in arguments:
                self.following.append(child)
        if not {"heredoc_start", "heredoc_body", "heredoc_end"} <= parts.keys():
            self._state.unreadable("a here-document")
            return
        opening, end = parts["heredoc_start"], parts["heredoc_end"]
        spelled = self._source[opening.start_byte : opening.end_byte]
        delimiter = spelled.translate(None, b"'\"\\")
        start = self._source.rfind(b"\n", 0, start) + 1
        text = self._source[start : end.end_byte]
        joined = text.replace(b"\\\n", b"") if spelled == delimiter else text
        lines = [line.lstrip(b"\t") if strip_tabs else line for line in joined.split(b"\n")]
        # The grammar also ends the document at a line that merely resembles the delimiter.
        alone = self._source[end.end_byte : end.end_byte + 1] in b"\n"
        if (
            not alone
            or lines[-1] != delimiter
            or delimiter in lines[:-1]
            or not re.fullmatch(_DELIMITER, spelled)
            # the grammar gives a second document the first one's text
            or b"<<" in self._source[opening.end_byte : start]
        ):
            self._state.unreadable("a here-document")
        if spelled == delimiter:
            self.stdin = self._expander.text(start, end.start_byte, "heredoc")
        else:
            self.stdin = self._source[start : end.start_byte].decode()

    def _body_start(self, node: Node, claimed: int) -> int:
        """Returns the offset at which a here-document's body really starts.

        The grammar mistakes a first line that starts with a backslash for more of the command.
        """
        at = self._source.find(b"\n\\", node.start_byte, claimed)
        word = node.descendant_for_byte_range(at, at + 2) if at >= 0 else None
        on_first_line = b"\n" not in self._source[node.start_byte : at]
        return at + 1 if word and on_first_line and word.type == "word" and word.start_byte == at else claimed
