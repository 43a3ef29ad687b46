"""Reads Go's statements and expressions."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    APPLY,
    CALL_OF,
    INDEX,
    INSTANCE,
    MODULE,
    NOTHING,
    Expression,
    has_tag,
    last_name,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BINDING,
    CALL,
    EVERYTHING,
    FILE_BLOCK,
    FUNCTION,
    IMPORT,
    KEY,
    PACKAGE,
    REFERENCE,
    SCOPE,
    TYPED,
    UNNAMED_IMPORT,
    VARIABLE,
)
from llmtui.rag.parsing.go.types import Types
from llmtui.rag.parsing.walker import Walker, first_child


class GoWalker(Types):
    on_identifier = Walker.use
    on_interpreted_string_literal = on_raw_string_literal = on_int_literal = on_comment = Walker.plain
    on_parenthesized_expression = on_literal_element = on_variadic_argument = Walker.inner
    on_block = on_if_statement = on_for_statement = on_expression_switch_statement = Walker.scoped
    on_expression_case = on_default_case = on_communication_case = Walker.scoped

    # Declarations

    def on_package_clause(self, node: Node) -> Expression:
        self.bind(PACKAGE, VARIABLE, self.text(first_child(node)))

    def on_import_spec(self, node: Node) -> Expression:
        module = MODULE, self.text(node.child_by_field_name("path"))[1:-1]
        name = node.child_by_field_name("name")
        if name is None:  # The imported package's own clause says what it is called.
            self.bind(UNNAMED_IMPORT, ALIAS, module)
        else:
            self.bind(EVERYTHING if name.type == "dot" else self.use(name, IMPORT), ALIAS, module)

    def on_function_declaration(self, node: Node) -> Expression:
        name, receiver = node.child_by_field_name("name"), self.text(node.child_by_field_name("receiver"))
        owner = ["", *re.findall(r"\w+", receiver.partition("[")[0])][-1]
        number = self.define(name, node, "function", owner)
        bound = f"{owner}.{self.text(name)}" if owner else self.text(name)
        self.bind(bound, FUNCTION, self.function(node, number), number)

    on_method_declaration = on_function_declaration

    _constant_type: Expression = None

    def on_var_spec(self, node: Node) -> Expression:
        declared, initial = self.field(node, "type"), node.child_by_field_name("value")
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if node.type == "const_spec":  # A constant with no value repeats the one above it.
            declared = self._constant_type = declared if initial else self._constant_type
        for name, value in zip(names, self._values(initial, len(names)), strict=False):
            source = value if last_name(value) else None
            if self.place[1] == FILE_BLOCK:
                number = self.define(name, node, "variable")
                self.bind(self.text(name), VARIABLE, declared or value, number, source=source)
            else:
                self.bind(self.use(name, BINDING), VARIABLE, declared or value, source=source)

    on_const_spec = on_var_spec

    def on_short_var_declaration(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        names = left.named_children if left else []
        if not any(child.type == ":=" for child in node.children):
            return self.children(node)
        if node.type == "range_clause":
            collection = self.visit(right)
            values = [(APPLY, collection, "key"), (INDEX, collection, None)]
        else:
            values = self._values(right, len(names))
        # No name may be read with the value that an earlier name on the same line has just been given.
        values = [self.here(value) if len(names) > 1 else value for value in values]
        for name, value in zip(names, values, strict=False):
            self.bind(self.use(name, BINDING), VARIABLE, value, source=value if last_name(value) else None)
        return None

    on_range_clause = on_receive_statement = on_short_var_declaration

    def _values(self, node: Node | None, count: int) -> list[Expression]:
        values = self.parts(node) if node and node.type == "expression_list" else [self.visit(node)]
        if count > 1 == len(values) and has_tag(values[0], CALL_OF):
            return [(INDEX, values[0], position) for position in range(count)]
        return values + [None] * count

    def on_type_switch_statement(self, node: Node) -> Expression:
        outer, alias = self.enter(SCOPE), node.child_by_field_name("alias")
        self.field(node, "initializer")
        value = self.here(self.field(node, "value"))
        name = self.use(alias and first_child(alias), BINDING, NOTHING)
        for case in (child for child in node.named_children if child.type.endswith("_case")):
            inner, written = self.enter(SCOPE), case.children_by_field_name("type")
            types = [self.visit(one) for one in written if one.is_named]
            self.bind(name, TYPED, types[0] if len(types) == 1 else value)
            for child in case.named_children:
                if child not in written:
                    self.visit(child)
            self.leave(inner)
        self.leave(outer)

    # Expressions

    def on_selector_expression(self, node: Node, kind: int = REFERENCE) -> Expression:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"), kind)

    def _callee(self, node: Node | None) -> Expression:
        match node and node.type:
            case "identifier" | "type_identifier":
                return self.use(node, CALL)
            case "selector_expression" if node:
                return self.on_selector_expression(node, CALL)
            case "qualified_type" if node:
                return self.on_qualified_type(node, CALL)[1]
            case "index_expression" if node:
                self.field(node, "index")
                return self._callee(node.child_by_field_name("operand"))
        return self.visit(node)

    def on_call_expression(self, node: Node) -> Expression:
        function = self._callee(node.child_by_field_name("function"))
        type_arguments = self.parts(node.child_by_field_name("type_arguments"))
        arguments = self.parts(node.child_by_field_name("arguments"))
        if arguments and function in ("new", "make", "append"):
            is_type = function != "append" and last_name(arguments[0])
            return (INSTANCE, arguments[0], ()) if is_type else arguments[0]
        return CALL_OF, function, tuple(arguments), tuple(type_arguments)

    def on_type_conversion_expression(self, node: Node) -> Expression:
        written, operand = node.child_by_field_name("type"), self.field(node, "operand")
        if written is None or written.type != "generic_type":
            return self.visit(written)
        function = self._callee(written.child_by_field_name("type"))  # The grammar cannot tell `f[T](x)`.
        return CALL_OF, function, (operand,), tuple(self.parts(written.child_by_field_name("type_arguments")))

    def on_type_assertion_expression(self, node: Node) -> Expression:
        return self.inner(node)

    def on_index_expression(self, node: Node) -> Expression:
        return INDEX, self.parts(node)[0], None

    def on_slice_expression(self, node: Node) -> Expression:
        return self.parts(node)[0]

    def on_binary_expression(self, node: Node) -> Expression:
        return self.parts(node)[0]

    def on_unary_expression(self, node: Node) -> Expression:
        value = self.field(node, "operand")
        return (INDEX, value, None) if self.source.startswith(b"<-", node.start_byte) else value

    def on_composite_literal(self, node: Node) -> Expression:
        made = self.field(node, "type")
        self._literal(node.child_by_field_name("body"), made)
        return made

    def _literal(self, node: Node | None, made: Expression) -> None:
        if node and node.type == "literal_element" and node.named_child_count == 1:
            node = first_child(node)
        if node is None or node.type != "literal_value":
            return self.visit(node)  # type: ignore[no-any-return]
        for part in node.named_children:
            key = part.child_by_field_name("key")
            if key and (name := first_child(key)) and name.type == "identifier":
                self.use(name, KEY, made)
            else:
                self._literal(key, (APPLY, made, "key"))
            self._literal(part.child_by_field_name("value") if key else part, (INDEX, made, None))
        return None
