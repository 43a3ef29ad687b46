"""What the walkers of all languages share. A walker goes through a syntax tree once and records its facts.

A method named `on_KIND` handles the nodes of that kind, and returns the expression that the node stands for.
The children of any other node are visited in turn.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate
from typing import Any

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    INSTANCE,
    MEMBER,
    NOTHING,
    PLAIN,
    SIGNATURE,
    TYPE_VARIABLE,
    Expression,
    cut,
    has_tag,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BARE,
    BINDING,
    DEFINITION,
    EVERYTHING,
    FILE_BLOCK,
    MENTION,
    NO_BLOCK,
    NO_DEFINITION,
    REFERENCE,
    SCOPE,
    TOP,
    TYPE,
    TYPE_NAME,
    Definition,
    Place,
    Uses,
    empty_scopes,
)
from llmtui.rag.parsing.grammars import grammar

_MOST_RETURNS = 8


class Walker:
    def __init__(self, source: bytes, language: str) -> None:
        self.source = source
        self.language = language
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        walker: type = type(self)
        self.handlers = _handlers(walker, language)
        self.uses: Uses = defaultdict(list)
        self.definitions: list[Definition] = []
        self.aliases: dict[str, list[str]] = {}
        self.scopes = empty_scopes()
        self.place: Place = (TOP, FILE_BLOCK, 0)
        self.returns: list[Expression] = []
        """What the function that is being walked returns."""
        self.class_block, self.class_number = NO_BLOCK, NO_DEFINITION
        """The block and the definition of the innermost class."""
        self._texts = _Texts()

    # Visiting

    def visit(self, node: Node | None) -> Expression:
        return self.handlers[node.kind_id](self, node) if node else None

    def field(self, node: Node, name: str) -> Expression:
        child = node.child_by_field_name(name)
        return self.handlers[child.kind_id](self, child) if child else None

    def children(self, node: Node) -> Expression:
        handlers = self.handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)

    def parts(self, node: Node | None) -> list[Expression]:
        handlers = self.handlers
        children = node.named_children if node else ()
        return [handlers[child.kind_id](self, child) for child in children if not child.is_extra]

    def inner(self, node: Node) -> Expression:
        """Handles a node that stands for its last child, as parentheses do."""
        parts = self.parts(node)
        return parts[-1] if parts else None

    def scoped(self, node: Node) -> Expression:
        outer = self.enter(SCOPE)
        self.children(node)
        self.leave(outer)

    def plain(self, node: Node) -> Expression:
        return PLAIN

    def nothing(self, node: Node) -> Expression:
        return NOTHING

    def text(self, node: Node | None) -> str:
        return self._texts[self.source[node.start_byte : node.end_byte]] if node else ""

    # Uses and definitions

    def use(self, node: Node | None, kind: int = REFERENCE, receiver: Expression = BARE) -> str:
        # This runs once for every identifier in the repository, so it does as little as it can.
        if node is None:
            return ""
        start, end = node.byte_range
        name = self._texts[self.source[start:end]]
        self.uses[name] += bisect_right(self.line_starts, start), kind, self.place, receiver
        return name

    def use_as(self, name: str, node: Node, kind: int, receiver: Expression = BARE) -> None:
        """Records a use of `name` on the line of a node that is spelled otherwise."""
        self.uses[name] += bisect_right(self.line_starts, node.start_byte), kind, self.place, receiver

    def quoted_member(self, holder: Expression, node: Node) -> None:
        """Records the member that a string names, as in `getattr(job, "run")`."""
        if node.type == "string" and (name := self.text(node)[1:-1]).isidentifier():
            self.use_as(name, node, MENTION, holder or None)

    def member(self, receiver: Expression, node: Node | None, kind: int = REFERENCE) -> Expression:
        receiver = receiver or None
        return MEMBER, receiver, self.use(node, kind, receiver)

    def named_type(self, node: Node) -> Expression:
        return INSTANCE, self.use(node, TYPE), ()

    def define(self, name: Node | None, whole: Node, kind: str, owner: str | None = None) -> int:
        """Records a definition with the use of its name, and returns its number."""
        self.use(name, DEFINITION)
        return self.add_definition(self.text(name), name or whole, whole, kind, owner)

    def add_definition(self, name: str, start: Node, whole: Node, kind: str, owner: str | None = None) -> int:
        scope = self.place[0]
        if owner is None:
            outer = self.definitions[scope] if scope != TOP else None
            owner = outer.name if outer and outer.kind in ("class", "impl") else ""
        first = bisect_right(self.line_starts, start.start_byte)
        last = max(first, bisect_right(self.line_starts, whole.end_byte - 1))
        self.definitions.append(Definition(name, kind, first, last, scope, owner, []))
        return len(self.definitions) - 1

    # Blocks and bindings

    def enter(self, kind: int, scope: int = NO_DEFINITION, rivals: int = 0) -> Place:
        """Starts a block, which may be that of the definition `scope`. Returns the place to `leave` for."""
        outer, blocks = self.place, self.scopes.blocks
        self.place = (outer[0] if scope == NO_DEFINITION else scope, len(blocks), outer[2])
        blocks.append((outer[1], kind, rivals))
        return outer

    def leave(self, outer: Place) -> None:
        self.place = outer if outer[2] == self.place[2] else (outer[0], outer[1], self.place[2])

    def here(self, expression: Expression) -> Expression:
        """Returns an expression that keeps its meaning outside the current block."""
        return expression if expression in (None, PLAIN, NOTHING) else (AT, self.place, expression)

    def bind(
        self,
        name: Any,
        kind: int,
        value: Expression,
        number: int = NO_DEFINITION,
        block: int | None = None,
        source: Expression = None,
    ) -> None:
        """Binds a name in `block`, by default the current one. `source` names what the variable holds."""
        place = scope, current, moment = self.place
        record = current if block is None else block, place, kind, value, number, source
        self.scopes.bindings.setdefault(name, []).append(record)
        self.place = scope, current, moment + 1
        if name == EVERYTHING:  # so that a query can tell which files may pass on any name
            self.aliases[name] = []
        elif (original := source or (kind == ALIAS and value)) and (old := last_name(original)) not in (
            "",
            name,
        ):
            self.aliases.setdefault(old, []).append(name)

    def bind_local(self, node: Node | None, kind: int, value: Expression) -> None:
        self.bind(self.use(node, BINDING), kind, value)

    def bind_field(self, name: str, target: Node, kind: int, value: Expression, source: Expression) -> None:
        """Binds `self.name` in the class. The first assignment defines it, unless the class body has."""
        block, earlier = self.class_block, self.scopes.bindings.get(name, ())
        number = next((record[4] for record in reversed(earlier) if record[0] == block), None)
        if number is None and self.class_number != NO_DEFINITION:
            place, self.place = self.place, (self.class_number, *self.place[1:])
            number, self.place = self.add_definition(name, target, target, "variable"), place
        self.bind(name, kind, value, NO_DEFINITION if number is None else number, block, source)

    def bind_type_parameter(self, node: Node | None, bound: Expression) -> str:
        name = self.use(node, BINDING)
        self.bind(name, TYPE_NAME, (TYPE_VARIABLE, name, bound))
        return name

    def add_shape(
        self,
        block: int,
        bases: Iterable[Expression] = (),
        type_parameters: Iterable[str] = (),
        number: int = NO_DEFINITION,
        is_interface: bool = False,
    ) -> None:
        """Records that a block holds members. The bases are read at the current place."""
        bases, name = tuple(bases), ""
        if number != NO_DEFINITION:
            name = self.definitions[number].name
            self.definitions[number].bases.extend(last_name(b[1]) for b in bases if has_tag(b, INSTANCE))
        self.scopes.shapes[block] = self.place, bases, tuple(type_parameters), name, is_interface

    def add_signature(
        self,
        place: Place,
        parameters: Iterable[Expression],
        result: Expression,
        type_parameters: Iterable[str] = (),
        is_overload: bool = False,
    ) -> Expression:
        signatures = self.scopes.signatures
        signatures.append((place, tuple(parameters), result, tuple(type_parameters), is_overload))
        return SIGNATURE, len(signatures) - 1

    def returned_by(self, body: Node | None) -> Expression:
        """Visits the statements of a function, and returns what it may return."""
        outer, self.returns = self.returns, []
        if body:
            self.children(body)
        returns, self.returns = self.returns, outer
        return union(*cut(returns, _MOST_RETURNS)) if returns else NOTHING


def first_child(node: Node | None) -> Node | None:
    return node.named_child(0) if node and node.named_child_count else None


@cache
def _handlers(walker: type, language: str) -> list[Callable[[Any, Node], Expression]]:
    """Returns the handler for each number of a kind of node. An error node has the highest possible one."""
    loaded = grammar(language)
    handlers: list[Callable[[Any, Node], Expression]] = [Walker.children] * 0x10000
    for number in range(loaded.node_kind_count):
        if loaded.node_kind_is_named(number):
            handlers[number] = getattr(walker, f"on_{loaded.node_kind_for_id(number)}", Walker.children)
    return handlers


class _Texts(dict[bytes, str]):
    """Decodes each name once. Equal names then share one string, which `marshal` writes once."""

    def __missing__(self, spelling: bytes) -> str:
        text = self[spelling] = spelling.decode(errors="replace")
        return text
