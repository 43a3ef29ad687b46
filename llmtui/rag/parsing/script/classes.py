"""Reads classes, interfaces and object types."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    INSTANCE,
    NOTHING,
    SHAPE,
    SUPER,
    Expression,
    called,
    instance,
    own_instance,
)
from llmtui.rag.parsing.facts import (
    BINDING,
    CLASS,
    FUNCTION,
    MEMBERS,
    NO_DEFINITION,
    SCOPE,
    STATIC,
    TYPE_NAME,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.script.functions import FUNCTION_VALUES, held
from llmtui.rag.parsing.script.types import Types

_NAMES_OF_MEMBERS = ("property_identifier", "private_property_identifier")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")


class Classes(Types):
    def on_object_type(self, node: Node) -> Expression:
        outer = self.enter(MEMBERS)
        self.add_shape(block := self.place[1], is_interface=True)
        self._members(node, self._alias_name if node.parent in self._alias_parts else None)
        self.leave(outer)
        return instance(block)

    _alias_name = ""
    _alias_parts: tuple[Node | None, ...] = ()
    """The nodes whose object types hold the members of the type alias that is being walked."""

    def on_type_alias_declaration(self, node: Node) -> Expression:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        number = self.define(name, node, "variable")
        self._alias_name, self._alias_parts = self.text(name), (node, value)
        outer = self.enter(SCOPE)
        names = self.type_parameters(node)
        alias = self.add_signature(self.place, (), self.visit(value), names)
        self.leave(outer)
        self._alias_parts = ()
        self.declare(self.text(name), TYPE_NAME, alias, number)

    def on_class(self, node: Node) -> Expression:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_interface = node.type == "interface_declaration"
        number = self.define(name, node, "class") if name else NO_DEFINITION
        saved = self.class_block, self.class_number
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node)
        bases = []
        for child in node.named_children:
            if child.type == "extends_type_clause":
                bases += self.parts(child)
            elif child.type == "class_heritage":
                bases += self._extended(child)
            elif child.type == "decorator":
                self.visit(child)
        block = len(self.scopes.blocks)
        is_open = is_interface or node.type == "abstract_class_declaration"  # which a class may implement
        self.add_shape(block, bases, type_parameters, number, is_open)
        if node.type == "class" and name:
            self.bind(self.text(name), CLASS, (SHAPE, block), number)
        if not is_interface:
            self.bind("this", TYPED, own_instance(block))
            self.bind("super", TYPED, (SUPER, (SHAPE, block)))
        self.enter(MEMBERS)
        self.class_block, self.class_number = block, number
        self._members(body, self.text(name))
        self.leave(outer)
        self.class_block, self.class_number = saved
        if node.type != "class":
            self.declare(self.text(name), TYPE_NAME if is_interface else CLASS, (SHAPE, block), number)
        return SHAPE, block

    on_class_declaration = on_abstract_class_declaration = on_interface_declaration = on_class

    def _extended(self, heritage: Node) -> list[Expression]:
        bases = []
        for clause in heritage.named_children:
            if clause.type == "extends_clause":
                arguments = self.parts(clause.child_by_field_name("type_arguments"))
                bases.append((INSTANCE, self.field(clause, "value"), tuple(arguments)))
            elif base := self.visit(clause):
                bases.append((INSTANCE, base, ()))
        return bases

    def _members(self, body: Node | None, owner: str | None) -> None:
        """Reads the members of a class or a type. Fields are definitions only if the type has an `owner`."""
        for node in body.named_children if body else ():
            kind = node.type
            if kind in _METHODS or kind in _FIELDS:
                self._member(node, owner)
            elif kind in ("call_signature", "construct_signature"):
                self.bind("__call__", FUNCTION, self.function(node))
            elif kind == "index_signature":
                outer = self.enter(SCOPE)
                value = self.add_signature(self.place, (), self.here(self.inner(node)))
                self.leave(outer)
                self.bind("__getitem__", FUNCTION, value)
            else:
                self.visit(node)

    def on_mapped_type_clause(self, node: Node) -> Expression:
        self.field(node, "type")
        self.bind_type_parameter(node.child_by_field_name("name"), None)
        self.field(node, "alias")

    def _member(self, node: Node, owner: str | None) -> None:
        name = node.child_by_field_name("name") or node.child_by_field_name("property")
        marks = [child.type for child in node.children]
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        is_method, initial, number = node.type in _METHODS, node.child_by_field_name("value"), NO_DEFINITION
        is_function = is_method or (initial is not None and initial.type in FUNCTION_VALUES)
        if name is None or name.type not in _NAMES_OF_MEMBERS:
            self.visit(name)
        elif is_method or owner is not None:
            kind = "function" if is_function else "value" if initial else "variable"
            number = self.define(name, node, kind, owner or ("" if owner is None else None))
        else:
            self.use(name, BINDING, NOTHING)
        is_static, block = "static" in marks, self.class_block
        bound = STATIC * is_static + self.text(name).strip("'\"")
        if is_method:
            this = (SHAPE, block) if is_static else own_instance(block)
            value = self.function(node, number, this=this if node.type == "method_definition" else None)
            self.bind(bound, FUNCTION, as_accessed(value, marks), number)
            return
        declared = self.field(node, "type")
        outer = self.enter(SCOPE, number) if initial else self.place
        if is_static and initial:
            self.bind("this", TYPED, (SHAPE, block))
        value = self.expecting(initial, declared)
        source, value = held(value), self.here(value)
        self.leave(outer)
        if initial and initial.type == "string" and "readonly" in marks:
            value = self.on_literal_type(initial)
        self.bind(bound, TYPED if declared else VARIABLE, declared or value, number, source=source)


def as_accessed(function: Expression, marks: list[str]) -> Expression:
    """Returns what reading a method gives, which for a getter is its result."""
    return called(function) if "get" in marks else NOTHING if "set" in marks else function
