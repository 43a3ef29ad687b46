"""Reads Go's types and their declarations."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    INSTANCE,
    PLAIN,
    SELF,
    SHAPE,
    TYPE_VARIABLE,
    Expression,
    builtin,
    has_tag,
    instance,
    items,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    BODY,
    CLASS,
    FUNCTION,
    MEMBERS,
    NO_DEFINITION,
    SCOPE,
    TYPE,
    TYPED,
)
from llmtui.rag.parsing.walker import Walker

_PLAIN_TYPES = frozenset({"string", "int", "int64", "uint", "uint64", "float64", "bool", "byte", "rune"})


class Types(Walker):
    on_pointer_type = on_parenthesized_type = Walker.inner

    def on_type_identifier(self, node: Node) -> Expression:
        name = self.use(node, TYPE)
        return PLAIN if name in _PLAIN_TYPES else (INSTANCE, name, ())

    def on_qualified_type(self, node: Node, kind: int = TYPE) -> Expression:
        package = self.use(node.child_by_field_name("package"))
        return INSTANCE, self.member(package, node.child_by_field_name("name"), kind), ()

    def on_generic_type(self, node: Node) -> Expression:
        named, arguments = self.field(node, "type"), self.parts(node.child_by_field_name("type_arguments"))
        return (INSTANCE, named[1], tuple(arguments)) if has_tag(named, INSTANCE) else None

    def on_type_elem(self, node: Node) -> Expression:
        return union(*self.parts(node))

    on_type_constraint = on_type_elem

    def on_slice_type(self, node: Node) -> Expression:
        return builtin("Map", PLAIN, self.inner(node))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> Expression:
        return builtin("Map", self.field(node, "key"), self.field(node, "value"))

    def on_channel_type(self, node: Node) -> Expression:
        return builtin("Map", value := self.inner(node), value)

    def on_struct_type(self, node: Node) -> Expression:
        return instance(self._shape(node, NO_DEFINITION, []))

    on_interface_type = on_struct_type

    def on_type_spec(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        number = self.define(name, node, "class")
        outer = self.enter(SCOPE, number)
        type_parameters, written = self.type_parameters(node), node.child_by_field_name("type")
        if node.type == "type_alias":
            value = self.add_signature(self.place, (), self.visit(written), type_parameters)
        else:
            value = SHAPE, self._shape(written, number, type_parameters)
        self.leave(outer)
        self.bind(self.text(name), CLASS, value, number)

    on_type_alias = on_type_spec

    def _shape(self, node: Node | None, number: int, type_parameters: list[str]) -> int:
        """Reads the members of a type, and returns their block. Embedded types are its bases."""
        outer, form = self.enter(MEMBERS), node and node.type
        block, bases = self.place[1], []
        if node and form == "struct_type":
            for field in node.named_children[-1].named_children if node.named_children else ():
                bases += self._struct_field(field, number != NO_DEFINITION)
        elif node and form == "interface_type":
            for member in node.named_children:
                if name := member.type == "method_elem" and member.child_by_field_name("name"):
                    defined = self.define(name, member, "function")
                    self.bind(self.text(name), FUNCTION, self.function(member, defined), defined)
                elif not member.is_extra:
                    bases.append(self.visit(member))
        else:
            bases.append(self.visit(node))
        self.leave(outer)
        self.add_shape(block, bases, type_parameters, number, form == "interface_type")
        return block

    def _struct_field(self, node: Node, is_named: bool) -> list[Expression]:
        value, names = self.field(node, "type"), node.children_by_field_name("name")
        for name in names:
            number = self.define(name, node, "variable", None if is_named else "")
            self.bind(self.text(name), TYPED, value, number)
        if names or not has_tag(value, INSTANCE):
            return []
        self.bind(last_name(value[1]), TYPED, value)
        return [value]

    def type_parameters(self, node: Node) -> list[str]:
        listed = node.child_by_field_name("type_parameters")
        names: list[str] = []
        for declaration in listed.named_children if listed else ():
            bound = self.field(declaration, "type")
            names += (self.bind_type_parameter(n, bound) for n in declaration.children_by_field_name("name"))
        return names

    def function(self, node: Node, number: int = NO_DEFINITION) -> Expression:
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node)
        receivers, parameters, results = (
            self._parameters(node.child_by_field_name(field))
            for field in ("receiver", "parameters", "result")
        )
        signature = self.place
        self.enter(BODY)
        for name, value in receivers + parameters + results:
            if name:
                self.bind_local(name, TYPED, value and (AT, signature, value))
        self.returned_by(node.child_by_field_name("body"))
        self.leave(outer)
        result = results[0][1] if len(results) == 1 else items([value for _, value in results])
        return self.add_signature(signature, (value for _, value in parameters), result, type_parameters)

    on_function_type = on_func_literal = function

    def _parameters(self, node: Node | None) -> list[tuple[Node | None, Expression]]:
        if node is None or node.type != "parameter_list":
            return [(None, self.visit(node))] if node else []
        is_receiver = node.parent is not None and node == node.parent.child_by_field_name("receiver")
        found: list[tuple[Node | None, Expression]] = []
        for declaration in (child for child in node.named_children if not child.is_extra):
            value = self.field(declaration, "type")
            if is_receiver and has_tag(value, INSTANCE):
                value = TYPE_VARIABLE, SELF, (INSTANCE, value[1], ())
            elif declaration.type == "variadic_parameter_declaration":
                value = builtin("Map", PLAIN, value)
            found += [(name, value) for name in declaration.children_by_field_name("name")] or [(None, value)]
        return found
