"""Reads Rust's paths, expressions and patterns."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    CALL_OF,
    INSTANCE,
    MEMBER,
    MODULE,
    Expression,
    has_tag,
)
from llmtui.rag.parsing.facts import (
    CALL,
    IMPORT,
    KEY,
    REFERENCE,
    SCOPE,
    TYPE,
    VARIABLE,
)
from llmtui.rag.parsing.walker import Walker, first_child

_NAMES = ("identifier", "type_identifier", "field_identifier")
_POINTERS = ("Box", "Rc", "Arc")


class Values(Walker):
    on_identifier = Walker.use
    on_self = Walker.text
    on_type_identifier = Walker.named_type
    on_reference_type = on_reference_expression = on_parenthesized_expression = Walker.inner
    on_dynamic_type = on_abstract_type = on_await_expression = Walker.inner
    on_block = on_if_expression = on_while_expression = Walker.scoped
    on_lifetime = on_label = on_line_comment = on_block_comment = Walker.nothing
    inline_modules = 0

    def path(self, node: Node | None, kind: int = REFERENCE, start: Expression = None) -> Expression:
        """Reads `a::b::c`. In a `use`, `start` is what the path continues."""
        if node is None:
            return start
        form = node.type
        if form in _NAMES:
            return self.member(start, node, kind) if start else self.use(node, kind)
        if form in ("self", "super", "crate"):
            if start and not has_tag(start, MODULE):
                return start if form == "self" else (MEMBER, start, form)
            return MODULE, "self" if form == "super" and self.inline_modules else form
        if form in ("scoped_identifier", "scoped_type_identifier"):
            owner = self.path(node.child_by_field_name("path"), IMPORT if start else REFERENCE, start)
            name = node.child_by_field_name("name")
            return (
                (MEMBER, owner, "super") if name and name.type == "super" else self.member(owner, name, kind)
            )
        if form == "field_expression":
            return self.member(self.field(node, "value"), node.child_by_field_name("field"), kind)
        if form in ("generic_function", "generic_type", "generic_type_with_turbofish"):
            self.field(node, "type_arguments")
            return self.path(first_child(node), kind)
        return self.visit(node)

    on_scoped_identifier = on_field_expression = on_generic_function = path

    def on_field_identifier(self, node: Node) -> Expression:
        self.use(node, KEY, None)

    def on_scoped_type_identifier(self, node: Node) -> Expression:
        return INSTANCE, self.path(node, TYPE), ()

    def on_generic_type(self, node: Node) -> Expression:
        name = self.path(node.child_by_field_name("type"), TYPE)
        arguments = tuple(self.parts(node.child_by_field_name("type_arguments")))
        return arguments[0] if arguments and name in _POINTERS else (INSTANCE, name, arguments)

    def on_call_expression(self, node: Node) -> Expression:
        function = self.path(node.child_by_field_name("function"), CALL)
        return CALL_OF, function, tuple(self.parts(node.child_by_field_name("arguments"))), ()

    def on_struct_expression(self, node: Node) -> Expression:
        made, body = (
            (INSTANCE, self.path(node.child_by_field_name("name"), TYPE), ()),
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
        self.path(node.child_by_field_name("macro"), CALL)
        self.visit(node.named_children[-1])

    def on_token_tree(self, node: Node) -> Expression:
        """Finds the calls in a macro's arguments by their punctuation: the grammar leaves them as tokens."""
        last: Expression = None
        for child in node.named_children:
            start, end = child.byte_range
            if child.type != "identifier":
                is_path = self.source.startswith(b"::", end)
                last = self.path(child) if is_path else self.visit(child)
                continue
            kind = CALL if self.source.startswith((b"(", b"!("), end) else REFERENCE
            is_member = self.source.endswith((b".", b"::"), 0, start) and not self.source.endswith(
                b"..", 0, start
            )
            last = self.member(last, child, kind) if is_member else self.use(child, kind)

    def pattern(self, node: Node | None, value: Expression = None) -> None:
        if node is None:
            return
        if node.type in ("identifier", "shorthand_field_identifier") and not self.text(node)[:1].isupper():
            self.bind_local(node, VARIABLE, value)
        elif node.type.endswith("_pattern"):
            is_same = node.type in ("mut_pattern", "ref_pattern", "reference_pattern")
            for child in node.named_children:
                is_guard = child == node.child_by_field_name("condition")
                self.visit(child) if is_guard else self.pattern(child, value if is_same else None)
        else:
            self.visit(node)

    def on_let_declaration(self, node: Node) -> Expression:
        declared, value = self.field(node, "type"), self.field(node, "value")
        self.field(node, "alternative")
        self.pattern(node.child_by_field_name("pattern"), declared or value)

    on_let_condition = on_let_declaration

    def on_for_expression(self, node: Node) -> Expression:
        is_loop = node.type == "for_expression"
        if is_loop:
            self.field(node, "value")
        outer = self.enter(SCOPE)
        self.pattern(node.child_by_field_name("pattern"))
        self.field(node, "body" if is_loop else "value")
        self.leave(outer)

    on_match_arm = on_for_expression
