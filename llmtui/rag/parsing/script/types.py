"""Reads TypeScript's types."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AWAIT,
    CLASS_OF,
    INDEX,
    INSTANCE,
    LITERAL,
    MEMBER,
    MODULE,
    NOTHING,
    PARAMETER,
    PLAIN,
    Expression,
    builtin,
    called,
    has_tag,
    instance,
    items,
    own_instance,
    union,
)
from llmtui.rag.parsing.facts import (
    ECHO,
    MEMBERS,
    NO_DEFINITION,
    SCOPE,
    TYPE,
)
from llmtui.rag.parsing.script.functions import Functions
from llmtui.rag.parsing.walker import Walker, first_child

_IMPORT_CALL = re.compile(r"""import\(["']([^"']*)["']\)""")
# These have the members of their first argument, or some of them.
_TRANSPARENT = frozenset("Partial Required Readonly NonNullable Pick Omit Exclude Extract NoInfer".split())


class Types(Functions):
    on_type_identifier = Walker.named_type
    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = Walker.inner
    on_constraint = on_default_type = on_type_predicate_annotation = Walker.inner
    on_opting_type_annotation = on_omitting_type_annotation = on_adding_type_annotation = Walker.inner
    on_required_parameter = on_optional_parameter = Walker.inner
    on_function_type = Functions.function

    def on_predefined_type(self, node: Node) -> Expression:
        word = self.text(node)
        return (
            None if word in ("any", "unknown", "object") else NOTHING if word in ("void", "never") else PLAIN
        )

    def on_literal_type(self, node: Node) -> Expression:
        return NOTHING if self.inner(node) is NOTHING else (LITERAL, self.text(node).strip("'\""))

    def on_this_type(self, node: Node) -> Expression:
        return own_instance(self.class_block) if self.class_number != NO_DEFINITION else None

    def on_nested_type_identifier(self, node: Node) -> Expression:
        holder = self._in_type(node.child_by_field_name("module"))
        return INSTANCE, self.member(holder, node.child_by_field_name("name"), TYPE), ()

    def on_type_query(self, node: Node) -> Expression:
        return self._in_type(node.named_children[-1]) if node.named_children else None

    def _in_type(self, node: Node | None) -> Expression:
        """Reads `a.b` within a type, where it may start with `import("a")`."""
        if node and node.type in ("member_expression", "nested_identifier"):
            # Here the grammar's fields give the parts of the innermost member.
            return self.member(self._in_type(node.named_children[0]), node.named_children[-1], ECHO)
        if found := _IMPORT_CALL.fullmatch(self.text(node)):
            return MODULE, found[1]
        return self.use(node, ECHO) if node and node.type == "identifier" else self.visit(node)

    def on_generic_type(self, node: Node) -> Expression:
        named = self.field(node, "name")
        arguments = self.parts(node.child_by_field_name("type_arguments"))
        if not arguments or not has_tag(named, INSTANCE):
            return named
        first = arguments[0]
        match named[1]:
            case "ReturnType" | "InstanceType":
                return called(first)
            case "Awaited":
                return AWAIT, first
            case "Parameters":
                return items([(PARAMETER, first, position) for position in range(3)])
            case str(word) if word in _TRANSPARENT:
                return first
        return INSTANCE, named[1], tuple(arguments)

    def on_union_type(self, node: Node) -> Expression:
        return union(*self.parts(node))

    def on_conditional_type(self, node: Node) -> Expression:
        outer = self.enter(SCOPE)
        either = self.here(union(*self.parts(node)[2:]))
        self.leave(outer)
        return either

    def on_infer_type(self, node: Node) -> Expression:
        self.bind_type_parameter(first_child(node), None)
        for constraint in node.named_children[1:]:
            self.visit(constraint)

    def on_intersection_type(self, node: Node) -> Expression:
        parts = self.parts(node)
        outer = self.enter(MEMBERS)
        self.add_shape(block := self.place[1], parts, is_interface=True)
        self.leave(outer)
        return instance(block)

    def on_array_type(self, node: Node) -> Expression:
        return builtin("Array", self.inner(node))

    def on_tuple_type(self, node: Node) -> Expression:
        return items(self.parts(node))

    def on_lookup_type(self, node: Node) -> Expression:
        return self.indexed(self.parts(node)[0], node.named_children[-1], ECHO)

    def indexed(self, holder: Expression, key: Node | None, kind: int) -> Expression:
        written = self.text(key) if key and key.type in ("literal_type", "string", "number") else ""
        if key and written.startswith(("'", '"')):
            self.use_as(written[1:-1], key, kind, holder)
            return MEMBER, holder, written[1:-1]
        return INDEX, holder, int(written) if len(written) == 1 and written.isdecimal() else None

    def on_constructor_type(self, node: Node) -> Expression:
        return CLASS_OF, called(self.function(node))

    def on_type_predicate(self, node: Node) -> Expression:
        return builtin("TypeGuard", self.inner(node))
