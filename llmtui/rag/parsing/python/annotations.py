"""Reads Python's annotations."""

from bisect import bisect_right

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    CLASS_OF,
    INSTANCE,
    ITEMS,
    NOTHING,
    PLAIN,
    Expression,
    builtin,
    has_tag,
    items,
    last_name,
    own_instance,
    union,
)
from llmtui.rag.parsing.facts import NO_BLOCK
from llmtui.rag.parsing.narrowing import Narrowing
from llmtui.rag.parsing.trees import parse
from llmtui.rag.parsing.walker import first_child

_PLAIN_TYPES = frozenset({"str", "int", "float", "bool", "bytes"})
# `Optional[A]` and the like have the members of A.
_TRANSPARENT = frozenset({"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar"})
_LONGEST_QUOTED_TYPE = 500


class Annotations(Narrowing):
    def annotation(self, node: Node | None) -> Expression:
        if node is None:
            return None
        match node.type:
            case "identifier" | "attribute":
                name = self.visit(node)
                if last_name(name) == "Self" and self.class_block != NO_BLOCK:
                    return own_instance(self.class_block)
                return PLAIN if last_name(name) in _PLAIN_TYPES else (INSTANCE, name, ())
            case "type" | "parenthesized_expression" | "union_type" | "binary_operator" | "tuple":
                return union(*self._annotations(node.named_children))
            case "generic_type":
                return self._generic(node.named_children[0], node.named_children[-1].named_children)
            case "subscript":
                return self._generic(node.named_children[0], node.named_children[1:])
            case "member_type":
                [owner, *_] = self._annotations(node.named_children[:-1]) or [None]
                receiver = owner[1] if has_tag(owner, INSTANCE) else None
                return INSTANCE, self.member(receiver, node.named_children[-1]), ()
            case "list":
                return items(self._annotations(node.named_children))
            case "string":
                return self._quoted(node)
            case "none":
                return NOTHING
        self.visit(node)
        return None

    on_type = annotation

    def type_parameters(self, node: Node | None) -> list[str]:
        """Binds the `T` and `U` of `[T, U: Bound]`."""
        names = []
        for parameter in node.named_children if node else ():
            name, bound = parameter, None
            while name.named_children:
                if name.type == "constrained_type":
                    bound = self.annotation(name.named_children[-1])
                name = name.named_children[0]
            if name.type == "identifier":
                names.append(self.bind_type_parameter(name, bound))
        return names

    def _annotations(self, nodes: list[Node]) -> list[Expression]:
        return [self.annotation(node) for node in nodes if not node.is_extra]

    def _generic(self, name_node: Node, nodes: list[Node]) -> Expression:
        name = self.visit(name_node)
        word = last_name(name)
        # The rest of these are values, whose strings are no types.
        typed = 0 if word == "Literal" else 1 if word == "Annotated" else len(nodes)
        arguments = self._annotations(nodes[:typed])
        for node in nodes[typed:]:
            self.children(node) if node.type == "type" else self.visit(node)
        if not arguments:
            return PLAIN
        if word in _TRANSPARENT or word == "Union":
            return union(*arguments)
        if word in ("type", "Type"):
            return CLASS_OF, arguments[0]
        if word in ("tuple", "Tuple"):
            return builtin("list", arguments[0]) if self.text(nodes[-1]) == "..." else items(arguments)
        if word == "Callable":
            parameters = arguments[0][1:] if has_tag(arguments[0], ITEMS) else ()
            return self.add_signature(self.place, parameters, arguments[-1])
        return INSTANCE, name, tuple(arguments)

    def _quoted(self, node: Node) -> Expression:
        parts = node.named_children
        if len(parts) != 3 or parts[1].type != "string_content":
            return self.children(node)
        quoted = b"(%s)" % self.source[parts[1].start_byte : parts[1].end_byte]
        root = parse(quoted, self.language) if len(quoted) < _LONGEST_QUOTED_TYPE else None
        if root is None or root.has_error or root.named_child_count != 1:
            return None
        source, line_starts = self.source, self.line_starts
        # Every position in the quoted text then counts as being on the line of the string.
        self.source, self.line_starts = quoted, [0] * bisect_right(line_starts, node.start_byte)
        found = self.annotation(first_child(root.named_children[0]))
        self.source, self.line_starts = source, line_starts
        return found
