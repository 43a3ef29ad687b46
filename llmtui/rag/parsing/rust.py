"""Walks Rust."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    CALL_OF,
    CLASS_OF,
    INSTANCE,
    MEMBER,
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
    CALL,
    CLASS,
    EVERYTHING,
    FUNCTION,
    IMPORT,
    KEY,
    MEMBERS,
    REFERENCE,
    SCOPE,
    TYPE,
    TYPE_NAME,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.walker import Walker, first_child

_NAMES = ("identifier", "type_identifier", "field_identifier")
_POINTERS = ("Box", "Rc", "Arc")


class RustWalker(Walker):
    on_identifier = Walker.use
    on_self = Walker.text
    on_type_identifier = Walker.named_type
    on_reference_type = on_reference_expression = on_parenthesized_expression = Walker.inner
    on_dynamic_type = on_abstract_type = on_await_expression = Walker.inner
    on_block = on_if_expression = on_while_expression = Walker.scoped
    on_lifetime = on_label = on_line_comment = on_block_comment = Walker.nothing
    _prefix = ""
    """The name of the type and a dot, directly inside an `impl`."""
    _inline_modules = 0

    # Paths and expressions

    def _path(self, node: Node | None, kind: int = REFERENCE, start: Expression = None) -> Expression:
        """Reads `a::b::c`. In a `use`, `start` is what the path continues."""
        if node is None:
            return start
        form = node.type
        if form in _NAMES:
            return self.member(start, node, kind) if start else self.use(node, kind)
        if form in ("self", "super", "crate"):
            if start and not has_tag(start, MODULE):
                return start if form == "self" else (MEMBER, start, form)
            return MODULE, "self" if form == "super" and self._inline_modules else form
        if form in ("scoped_identifier", "scoped_type_identifier"):
            owner = self._path(node.child_by_field_name("path"), IMPORT if start else REFERENCE, start)
            name = node.child_by_field_name("name")
            return (
                (MEMBER, owner, "super") if name and name.type == "super" else self.member(owner, name, kind)
            )
        if form == "field_expression":
            return self.member(self.field(node, "value"), node.child_by_field_name("field"), kind)
        if form in ("generic_function", "generic_type", "generic_type_with_turbofish"):
            self.field(node, "type_arguments")
            return self._path(first_child(node), kind)
        return self.visit(node)

    on_scoped_identifier = on_field_expression = on_generic_function = _path

    def on_field_identifier(self, node: Node) -> Expression:
        self.use(node, KEY, None)

    def on_scoped_type_identifier(self, node: Node) -> Expression:
        return INSTANCE, self._path(node, TYPE), ()

    def on_generic_type(self, node: Node) -> Expression:
        name = self._path(node.child_by_field_name("type"), TYPE)
        arguments = tuple(self.parts(node.child_by_field_name("type_arguments")))
        return arguments[0] if arguments and name in _POINTERS else (INSTANCE, name, arguments)

    def on_call_expression(self, node: Node) -> Expression:
        function = self._path(node.child_by_field_name("function"), CALL)
        return CALL_OF, function, tuple(self.parts(node.child_by_field_name("arguments"))), ()

    def on_struct_expression(self, node: Node) -> Expression:
        made, body = (
            (INSTANCE, self._path(node.child_by_field_name("name"), TYPE), ()),
            node.named_children[-1],
        )
        for part in body.named_children:
            if key := part.child_by_field_name("field"):
                self.use(key, KEY, made)
                self.field(part, "value")
            else:
                self.visit(part)
        return made

    def on_macro_invocation(self, node: Node) -> Expression:
        self._path(node.child_by_field_name("macro"), CALL)
        self.visit(node.named_children[-1])

    def on_token_tree(self, node: Node) -> Expression:
        """Finds the calls in a macro's arguments by their punctuation: the grammar leaves them as tokens."""
        last: Expression = None
        for child in node.named_children:
            start, end = child.byte_range
            if child.type != "identifier":
                is_path = self.source.startswith(b"::", end)
                last = self._path(child) if is_path else self.visit(child)
                continue
            kind = CALL if self.source.startswith((b"(", b"!("), end) else REFERENCE
            is_member = self.source.endswith((b".", b"::"), 0, start) and not self.source.endswith(
                b"..", 0, start
            )
            last = self.member(last, child, kind) if is_member else self.use(child, kind)

    # Bindings

    def _pattern(self, node: Node | None, value: Expression = None) -> None:
        if node is None:
            return
        if node.type in ("identifier", "shorthand_field_identifier") and not self.text(node)[:1].isupper():
            self.bind_local(node, VARIABLE, value)
        elif node.type.endswith("_pattern"):
            is_same = node.type in ("mut_pattern", "ref_pattern", "reference_pattern")
            for child in node.named_children:
                is_guard = child == node.child_by_field_name("condition")
                self.visit(child) if is_guard else self._pattern(child, value if is_same else None)
        else:
            self.visit(node)

    def on_let_declaration(self, node: Node) -> Expression:
        declared, value = self.field(node, "type"), self.field(node, "value")
        self.field(node, "alternative")
        self._pattern(node.child_by_field_name("pattern"), declared or value)

    on_let_condition = on_let_declaration

    def on_for_expression(self, node: Node) -> Expression:
        is_loop = node.type == "for_expression"
        if is_loop:
            self.field(node, "value")
        outer = self.enter(SCOPE)
        self._pattern(node.child_by_field_name("pattern"))
        self.field(node, "body" if is_loop else "value")
        self.leave(outer)

    on_match_arm = on_for_expression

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

    # Items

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
            self._pattern(parameter.child_by_field_name("pattern") or parameter, (AT, signature, value))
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
        self._inline_modules += is_module
        self.visit(body)
        self._inline_modules -= is_module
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
                path = self._path(part.child_by_field_name("path"), IMPORT, start)
                pending.append((part.child_by_field_name("list"), path))
            elif part and form == "use_wildcard":
                self.bind(EVERYTHING, ALIAS, self._path(first_child(part), IMPORT, start))
            elif part:
                alias = part.child_by_field_name("alias")
                path = self._path(part.child_by_field_name("path") if alias else part, IMPORT, start)
                self.bind(self.use(alias, IMPORT) or last_name(path), ALIAS, path)
