"""Reads Java's types, expressions and variables."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    CALL_OF,
    INDEX,
    INSTANCE,
    Expression,
    builtin,
    element,
    has_tag,
    union,
)
from llmtui.rag.parsing.facts import (
    CALL,
    SCOPE,
    TYPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.walker import Walker


class Values(Walker):
    on_identifier = Walker.use
    on_this = on_super = Walker.text
    on_parenthesized_expression = on_superclass = on_annotated_type = on_wildcard = Walker.inner
    on_block = on_for_statement = on_catch_clause = on_try_with_resources_statement = Walker.scoped
    on_string_literal = Walker.plain

    # Types and expressions

    def on_type_identifier(self, node: Node, kind: int = TYPE) -> Expression:
        parts = [child for child in node.named_children if not child.is_extra]
        if node.type == "type_identifier":
            name = self.use(node, kind)
            return None if name == "var" else (INSTANCE, name, ())
        if node.type == "generic_type":
            named = self.on_type_identifier(parts[0], kind)
            return named and (INSTANCE, named[1], tuple(self.parts(parts[-1])))
        if node.type != "scoped_type_identifier":
            return self.visit(node)
        owner = next(self.visit(part) for part in parts[:-1])
        return INSTANCE, self.member(owner[1] if has_tag(owner, INSTANCE) else None, parts[-1], kind), ()

    on_generic_type = on_scoped_type_identifier = on_type_identifier

    def on_array_type(self, node: Node) -> Expression:
        return builtin("List", self.field(node, "element"))

    def on_array_access(self, node: Node) -> Expression:
        return INDEX, self.parts(node)[0], None

    def on_catch_type(self, node: Node) -> Expression:
        return union(*self.parts(node))

    def on_cast_expression(self, node: Node) -> Expression:
        return self.parts(node)[0]

    def on_field_access(self, node: Node) -> Expression:
        return self.member(self.field(node, "object"), node.child_by_field_name("field"))

    def on_method_invocation(self, node: Node) -> Expression:
        name, owner = node.child_by_field_name("name"), node.child_by_field_name("object")
        function = self.member(self.visit(owner), name, CALL) if owner else self.use(name, CALL)
        type_arguments = tuple(self.parts(node.child_by_field_name("type_arguments")))
        return CALL_OF, function, tuple(self.parts(node.child_by_field_name("arguments"))), type_arguments

    def on_method_reference(self, node: Node) -> Expression:
        first, last = node.named_children[0], node.named_children[-1]
        if first == last:  # `Name::new`
            return self.use(first, CALL) if first.type == "identifier" else self.visit(first)
        return self.member(next(self.visit(part) for part in node.named_children[:-1]), last, CALL)

    # Variables

    def on_field_declaration(self, node: Node) -> Expression:
        written, declared = node.child_by_field_name("type"), None
        for child in node.named_children:
            if child == written:
                declared = self.visit(child)
            elif child.type != "variable_declarator":
                self.visit(child)
            elif node.type == "local_variable_declaration":
                value = self.field(child, "value")
                self.bind_local(child.child_by_field_name("name"), VARIABLE, declared or value)
            else:
                self.field(child, "value")
                name = child.child_by_field_name("name")
                self.bind(self.text(name), TYPED, declared, self.define(name, child, "variable"))

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_formal_parameter(self, node: Node) -> Expression:
        """Reads anything that declares one local variable after its type, and returns the type."""
        name, declared = node.child_by_field_name("name"), None
        for child in node.named_children:
            if child.type == "variable_declarator":
                name, declared = child.child_by_field_name("name"), builtin("List", declared)
            elif child != name:
                value = self.visit(child)
                declared = value if child == node.child_by_field_name("right") else declared or value
        self.bind_local(name, TYPED, declared)
        return declared

    on_spread_parameter = on_catch_formal_parameter = on_resource = on_formal_parameter
    on_instanceof_expression = on_formal_parameter

    def on_enhanced_for_statement(self, node: Node) -> Expression:
        declared, collection = self.field(node, "type"), self.field(node, "value")
        outer = self.enter(SCOPE)
        self.bind_local(node.child_by_field_name("name"), VARIABLE, declared or element(collection))
        self.field(node, "body")
        self.leave(outer)

    def on_lambda_expression(self, node: Node) -> Expression:
        outer, listed = self.enter(SCOPE), node.child_by_field_name("parameters")
        for parameter in (listed.named_children or [listed]) if listed else ():
            self.bind_local(parameter, TYPED, None) if parameter.type == "identifier" else self.visit(
                parameter
            )
        self.field(node, "body")
        self.leave(outer)
