"""Reads Rust's declarations and imports."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    CLASS_OF,
    INSTANCE,
    MODULE,
    SELF,
    SHAPE,
    TYPE_VARIABLE,
    Expression,
    has_tag,
    instance,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BODY,
    CLASS,
    EVERYTHING,
    FUNCTION,
    IMPORT,
    MEMBERS,
    SCOPE,
    TYPE_NAME,
    TYPED,
)
from llmtui.rag.parsing.rust.values import Values
from llmtui.rag.parsing.walker import first_child


class RustWalker(Values):
    _prefix = ""
    """The name of the type and a dot, directly inside an `impl`."""

    def _type_parameters(self, node: Node) -> list[str]:
        listed, names = node.child_by_field_name("type_parameters"), []
        for parameter in listed.named_children if listed else ():
            if parameter.type == "type_parameter":
                bounds = self.parts(parameter.child_by_field_name("bounds"))
                bound = union(*bounds, self.field(parameter, "default_type"))
                names.append(self.bind_type_parameter(parameter.child_by_field_name("name"), bound))
            else:
                self.visit(parameter)
        for clause in node.named_children:
            if clause.type == "where_clause":
                self.visit(clause)
        return names

    def on_function_item(self, node: Node) -> Expression:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("parameters")
        number = self.define(name, node, "function") if name else -1
        outer, prefix, self._prefix = self.enter(SCOPE, number), self._prefix, ""
        type_parameters = self._type_parameters(node)
        nodes = [one for one in (listed.named_children if listed else ()) if one.type != "self_parameter"]
        types = [self.field(parameter, "type") for parameter in nodes]
        result, signature = self.field(node, "return_type"), self.place
        self.enter(BODY)
        for parameter, value in zip(nodes, types, strict=True):
            self.pattern(parameter.child_by_field_name("pattern") or parameter, (AT, signature, value))
        self.field(node, "body")
        self.leave(outer)
        self._prefix = prefix
        function = self.add_signature(signature, types, result, type_parameters)
        if name:
            self.bind(prefix + self.text(name), FUNCTION, function, number)
        return function

    on_function_signature_item = on_closure_expression = on_function_item

    def on_macro_definition(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        outer = self.enter(SCOPE, number := self.define(name, node, "function"))
        for rule in node.named_children[1:]:
            self.visit(rule)
        self.leave(outer)
        self.bind(self.text(name), FUNCTION, None, number)

    def on_struct_item(self, node: Node) -> Expression:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_module = node.type == "mod_item"
        if is_module and body is None:
            return self.bind(self.use(name, IMPORT), ALIAS, (MODULE, f"self/{self.text(name)}"))
        number = self.define(name, node, "module" if is_module else "class")
        outer = self.enter(SCOPE, number)
        type_parameters, bases = self._type_parameters(node), self.parts(node.child_by_field_name("bounds"))
        block = len(self.scopes.blocks)
        self.add_shape(block, bases, type_parameters, number, node.type == "trait_item")
        if not is_module:
            self._bind_self(instance(block))
        self.enter(SCOPE if is_module else MEMBERS)
        self.inline_modules += is_module
        self.visit(body)
        self.inline_modules -= is_module
        self.leave(outer)
        self.bind(self.text(name), CLASS, (SHAPE, block), number)
        return None

    on_enum_item = on_union_item = on_trait_item = on_mod_item = on_struct_item

    def _bind_self(self, own: Expression) -> None:
        self.bind("Self", TYPE_NAME, (CLASS_OF, (TYPE_VARIABLE, SELF, own)))
        self.bind("self", TYPED, (TYPE_VARIABLE, SELF, own))

    def on_impl_item(self, node: Node) -> Expression:
        written = node.child_by_field_name("type")
        name = self.text(written).partition("<")[0].rpartition("::")[2].rpartition(" ")[2].lstrip("&*")
        number = self.add_definition(name, written or node, node, "impl")
        outer = self.enter(SCOPE, number)
        self._type_parameters(node)
        if has_tag(trait := self.field(node, "trait"), INSTANCE):
            self.definitions[number].bases.append(last_name(trait[1]))
        self._bind_self(self.visit(written))
        prefix, self._prefix = self._prefix, f"{name}."
        self.field(node, "body")
        self._prefix = prefix
        self.leave(outer)

    def on_const_item(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        number = self.define(name, node, "variable")
        declared, is_type = self.field(node, "type"), node.type == "type_item"
        for part in ("type_parameters", "value", "body"):
            self.field(node, part)
        kind = TYPE_NAME if is_type else CLASS if node.type == "enum_variant" else TYPED
        self.bind(self._prefix + self.text(name), kind, (CLASS_OF, declared) if is_type else declared, number)

    on_static_item = on_type_item = on_enum_variant = on_field_declaration = on_const_item

    def on_use_declaration(self, node: Node) -> Expression:
        pending: list[tuple[Node | None, Expression]] = [
            (node.child_by_field_name("argument"), (MODULE, "self"))
        ]
        for part, start in pending:
            form = part and part.type
            if part and form == "use_list":
                pending += ((child, start) for child in part.named_children if not child.is_extra)
            elif part and form == "scoped_use_list":
                path = self.path(part.child_by_field_name("path"), IMPORT, start)
                pending.append((part.child_by_field_name("list"), path))
            elif part and form == "use_wildcard":
                self.bind(EVERYTHING, ALIAS, self.path(first_child(part), IMPORT, start))
            elif part:
                alias = part.child_by_field_name("alias")
                path = self.path(part.child_by_field_name("path") if alias else part, IMPORT, start)
                self.bind(self.use(alias, IMPORT) or last_name(path), ALIAS, path)
