"""Reads Java's declarations and imports."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    MODULE,
    NOTHING,
    SHAPE,
    SUPER,
    Expression,
    instance,
    own_instance,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BODY,
    CALL,
    CLASS,
    EVERYTHING,
    FUNCTION,
    IMPORT,
    MEMBERS,
    NO_DEFINITION,
    SCOPE,
    TYPED,
)
from llmtui.rag.parsing.java.values import Values
from llmtui.rag.parsing.walker import first_child

_BASE_LISTS = ("super_interfaces", "extends_interfaces")


class JavaWalker(Values):
    def on_object_creation_expression(self, node: Node) -> Expression:
        written, made = node.child_by_field_name("type"), None
        for child in node.named_children:
            if child == written:
                made = self.on_type_identifier(child, CALL)
            elif child.type == "class_body":
                outer = self.enter(SCOPE)
                self._body(child, [made], [], NO_DEFINITION)
                self.leave(outer)
            else:
                self.visit(child)
        return made

    def _head(self, node: Node) -> list[str]:
        """Reads the annotations and the type parameters of a declaration, and returns the latter's names."""
        names = []
        for child in node.named_children:
            if child.type in ("modifiers", "throws", "permits", "annotation", "marker_annotation"):
                self.visit(child)
            for parameter in child.named_children if child.type == "type_parameters" else ():
                name = next((one for one in parameter.named_children if one.type == "type_identifier"), None)
                others = [self.inner(one) for one in parameter.named_children if one != name]
                names.append(self.bind_type_parameter(name, others[-1] if others else None))
        return names

    def on_method_declaration(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        outer = self.enter(SCOPE, number := self.define(name, node, "function"))
        type_parameters, result, signature = self._head(node), self.field(node, "type"), self.place
        self.enter(BODY)
        types = self.parts(node.child_by_field_name("parameters"))
        self.field(node, "body")
        self.field(node, "value")
        self.leave(outer)
        if "constructor" not in node.type:  # `new Name()` means the class, whichever constructor it takes.
            function = self.add_signature(signature, types, result, type_parameters, is_overload=True)
            self.bind(self.text(name), FUNCTION, function, number)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_class_declaration(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        outer = self.enter(SCOPE, number := self.define(name, node, "class"))
        type_parameters, bases = self._head(node), self.parts(node.child_by_field_name("superclass"))
        for child in node.named_children:
            bases += self.parts(first_child(child)) if child.type in _BASE_LISTS else ()
        block = self._body(node.child_by_field_name("body"), bases, type_parameters, number, node)
        self.leave(outer)
        self.bind(self.text(name), CLASS, (SHAPE, block), number)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _body(
        self,
        body: Node | None,
        bases: list[Expression],
        type_parameters: list[str],
        number: int,
        whole: Node | None = None,
    ) -> int:
        block = len(self.scopes.blocks)
        self.add_shape(block, bases, type_parameters, number)
        self.bind("this", TYPED, own_instance(block))
        self.bind("super", TYPED, (SUPER, (SHAPE, block)))
        outer, saved, self.class_block = self.enter(MEMBERS), self.class_block, block
        if whole:
            self.field(whole, "parameters")
        self.visit(body)
        self.leave(outer)
        self.class_block = saved
        return block

    def on_enum_constant(self, node: Node) -> Expression:
        name, own = node.child_by_field_name("name"), instance(self.class_block)
        self.bind(self.text(name), TYPED, own, self.define(name, node, "variable"))
        self._head(node)
        self.field(node, "arguments")
        if body := node.child_by_field_name("body"):
            outer = self.enter(SCOPE)
            self._body(body, [own], [], NO_DEFINITION)
            self.leave(outer)

    def on_import_declaration(self, node: Node) -> Expression:
        names: list[Node] = []
        pending = node.named_children[::-1]
        while pending:
            part = pending.pop()
            names += [part] * (part.type == "identifier")
            pending += part.named_children[::-1]
        words = [self.text(name) for name in names]
        is_open = node.type == "package_declaration" or node.named_children[-1].type == "asterisk"
        own_parts = (not is_open) + any(child.type == "static" for child in node.children)
        first_class = next((at for at, word in enumerate(words) if word[:1].isupper()), len(words))
        end = max(0, min(first_class, len(words) - own_parts))
        path: Expression = MODULE, "/".join(words[:end])
        for name in names[:end]:
            self.use(name, IMPORT, NOTHING)
        for name in names[end:]:
            path = self.member(path, name, IMPORT)
        self.bind(EVERYTHING if is_open or not words else words[-1], ALIAS, path)

    on_package_declaration = on_import_declaration
