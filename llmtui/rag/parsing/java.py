"""Walks Java."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    CALL_OF,
    INDEX,
    INSTANCE,
    MODULE,
    NOTHING,
    SHAPE,
    SUPER,
    Expression,
    builtin,
    element,
    has_tag,
    instance,
    own_instance,
    union,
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
    TYPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.walker import Walker, first_child

_BASE_LISTS = ("super_interfaces", "extends_interfaces")


class JavaWalker(Walker):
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

    # Declarations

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
