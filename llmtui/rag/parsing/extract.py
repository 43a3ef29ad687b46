"""Extracts definitions, imports and uses from source text, for the index and for files read live."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from tree_sitter import Node, QueryCursor

from llmtui.rag.parsing.facts import (
    BINDING,
    CALL,
    DEFINITION,
    IMPORT,
    REFERENCE,
    TOP,
    UNKNOWN_OBJECT,
    Definition,
    Facts,
    Import,
    Outline,
    Uses,
    pack,
)
from llmtui.rag.parsing.grammars import grammar
from llmtui.rag.parsing.imports import READERS, text_of
from llmtui.rag.parsing.trees import parse

# Where a name is captured in two ways, the later one here counts.
_DEFINITION_KINDS = ("variable", "value", "function", "property", "class", "module", "impl")
_DOTS = (b".", b"::", b"?.", b"!.")
_LONGEST_QUALIFIER = 200


def extract(text: str, language: str) -> Facts:
    source = text.encode(errors="replace")
    root = parse(source, language)
    if root is None:
        return pack({}, Outline([], [], []), is_exact=False)
    file = _File(source, defaultdict(list, QueryCursor(grammar(language)[1]).captures(root)))
    imports = [found for node in file.in_order("import") for found in READERS[language](node)]
    imports += (Import("default", "", text_of(node)) for node in file.in_order("export"))
    definitions = file.definitions()
    outline = Outline(definitions, imports, list(file.hints(definitions, language)))
    return pack(file.uses(), outline, is_exact=not root.has_error)


class _File:
    """The query captures of one file. Positions are byte offsets, and a name is known by its start."""

    def __init__(self, source: bytes, captures: dict[str, list[Node]]) -> None:
        self._source = source
        self._captures = captures
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self._names = sorted([node.byte_range for node in captures["name"]])
        self._members = {node.start_byte for node in captures["member"]}
        self._kinds = {node.start_byte: BINDING for node in captures["binding"]}
        self._kinds |= {node.start_byte: CALL for node in captures["call"]}
        self._kinds |= {start: IMPORT for start, _ in self._names_in("import")}
        self._read_macro_arguments()
        # `_scopes[i]` is the scope from the position `_borders[i]` up to the next border.
        self._borders = [0]
        self._scopes = [TOP]

    def in_order(self, capture: str) -> list[Node]:
        return sorted(self._captures[capture], key=lambda node: node.start_byte)

    def definitions(self) -> list[Definition]:
        """Returns the definitions. It also records the scopes, so call it before `hints` and `uses`."""
        found: list[Definition] = []
        receivers = {node.parent: text_of(node) for node in self._captures["receiver"]}
        around: list[tuple[int, int]] = []  # the end and the number of each open definition
        for start, end, name, kind, whole in sorted(self._definition_nodes(), key=lambda d: (d[0], -d[1])):
            self._close_scopes(around, start)
            scope = around[-1][1] if around else TOP
            outer = found[scope] if around else None
            if kind == "variable" and outer and outer.kind == "function":
                self._kinds[name.start_byte] = BINDING
                continue
            receiver, owner = _receiver(receivers[whole]) if whole in receivers else ("", "")
            owner = outer.name if outer and outer.kind in ("class", "impl") else owner
            if kind != "impl":
                self._kinds[name.start_byte] = DEFINITION
            if kind != "variable":
                around.append((end, len(found)))
                self._borders.append(start)
                self._scopes.append(len(found))
            lines = self._line_at(name.start_byte), self._line_at(end - 1)
            title = (
                self._type_name(name).rpartition(".")[2] if kind == "impl" else self._text(*name.byte_range)
            )
            found.append(Definition(title, kind, *lines, scope, owner, receiver, []))
        self._close_scopes(around, len(self._source))
        for node in self.in_order("base"):
            if (scope := self._scope_at(node.start_byte)) != TOP:
                found[scope].bases.append(self._type_name(node))
        return found

    def hints(self, definitions: list[Definition], language: str) -> Iterator[tuple[int, str, str]]:
        """Yields the scope, name and type of each typed variable. Only in Java does the type come first."""
        for node in self._captures["hint"]:
            start, end = node.byte_range
            hint, is_call = self._type_name(node), self._source.startswith(b"(", end)
            if is_call and hint.rpartition(".")[2].islower():  # a function, whose result could be anything
                continue
            at = bisect_left(self._names, (end if language == "java" else start,)) - (language != "java")
            for first, last in self._names[at : at + 1]:
                name, scope = self._text(first, last), self._scope_at(first)
                holder = definitions[scope] if scope != TOP else None
                if holder and holder.kind == "value" and holder.name == name:
                    yield holder.scope, name, hint
                # After `name = Field()` in a class, `self.name` is seldom a Field.
                elif not (is_call and holder and holder.kind == "class"):
                    yield scope, name, hint

    def uses(self) -> Uses:
        # This loop runs once for every identifier in the repository, so it does as little as it can.
        source, members, kind_at, line_starts = (
            self._source,
            self._members,
            self._kinds.get,
            self._line_starts,
        )
        borders, scopes = [*self._borders[1:], len(source) + 1], self._scopes
        found: dict[bytes, list[object]] = defaultdict(list)
        line = region = previous_end = 0
        name = qualifier = b""
        texts = _Texts()
        for start, end in self._names:
            while start >= line_starts[line]:
                line += 1
            while start >= borders[region]:
                region += 1
            if start not in members:
                qualifier = b""
            elif source[previous_end:start].strip() in _DOTS and len(qualifier) < _LONGEST_QUALIFIER:
                qualifier = qualifier + b"." + name if qualifier else name
            elif name == b"super" and source[previous_end:start] == b"().":
                qualifier = name
            else:
                qualifier = _UNKNOWN
            name, previous_end = source[start:end], end
            found[name] += line, kind_at(start, REFERENCE), scopes[region], texts[qualifier]
        return {texts[name]: fields for name, fields in found.items() if name}

    def _definition_nodes(self) -> Iterator[tuple[int, int, Node, str, Node]]:
        named = {node.start_byte: (node, kind) for kind in _DEFINITION_KINDS for node in self._captures[kind]}
        for start, (name, kind) in sorted(named.items()):
            whole = name.parent
            if whole and start in self._members:  # as in `exports.name = function () {}`
                whole = whole.parent
            if whole and name.end_byte > start and self._kinds.get(start) != IMPORT:
                yield *whole.byte_range, name, kind, whole

    def _close_scopes(self, around: list[tuple[int, int]], position: int) -> None:
        while around and around[-1][0] <= position:
            self._borders.append(around.pop()[0])
            self._scopes.append(around[-1][1] if around else TOP)

    def _read_macro_arguments(self) -> None:
        """Mark the calls in Rust macro arguments by their punctuation: the grammar leaves them as tokens."""
        for start, end in self._names_in("tokens"):
            if self._source.startswith((b"(", b"!("), end):
                self._kinds[start] = CALL
            if self._source.endswith(_DOTS, 0, start) and not self._source.endswith(b"..", 0, start):
                self._members.add(start)

    def _names_in(self, capture: str) -> Iterator[tuple[int, int]]:
        reached = 0
        for node in self.in_order(capture):
            start, end = node.byte_range
            if start >= reached:
                yield from self._names[bisect_left(self._names, (start,)) : bisect_left(self._names, (end,))]
                reached = end

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _type_name(self, node: Node) -> str:
        """Returns the dotted name of a type: `&a::Name<T>` gives `a.Name`."""
        plain = self._text(*node.byte_range).partition("<")[0].partition("[")[0]
        return plain.replace("::", ".").rpartition(" ")[2].lstrip("&*")

    def _scope_at(self, position: int) -> int:
        return self._scopes[bisect_right(self._borders, position) - 1]

    def _line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)


_UNKNOWN = UNKNOWN_OBJECT.encode()


class _Texts(dict[bytes, str]):
    """Decodes each name once. Equal names then share one string, which `marshal` writes once."""

    def __missing__(self, spelling: bytes) -> str:
        text = self[spelling] = spelling.decode(errors="replace")
        return text


def _receiver(text: str) -> tuple[str, str]:
    """Returns the variable and the type of a Go receiver, such as `(s *Server[T])`."""
    words = ["", "", *re.findall(r"\w+", text.partition("[")[0])]
    return words[-2], words[-1]
