"""Reads Python's assignments, with type aliases and `__all__`."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    INSTANCE,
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
    EXPORT,
    FILE_BLOCK,
    KEY,
    SCOPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.python.values import Values, parameter_name
from llmtui.rag.parsing.walker import first_child

_ALIAS_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*|_?[A-Z]\w*T")


class Assignments(Values):
    is_enum = False

    def on_assignment(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        hint = node.child_by_field_name("type")
        declared = self.annotation(hint) if hint else None
        form = last_name(declared[1]) if declared and has_tag(declared, INSTANCE) else ""
        is_outside_functions = self.names_block in (FILE_BLOCK, self.class_block)
        if right and is_outside_functions and (special := self._special_value(left, right, form)):
            self.assign(left, special, VARIABLE, node)
            return special
        value = self.visit(right)
        if hint is None or form in ("Final", "ClassVar"):
            if right and right.type in ("list", "set") and value:
                value = items([*value[1:], None])  # What is added later may be of any type.
            self.assign(left, value, VARIABLE, node)
            return value
        self.assign(left, declared, TYPED, node)
        if value and not is_outside_functions and left and left.type == "identifier":
            self.bind(self.text(left), VARIABLE, value, block=self.names_block)
        return value

    def _special_value(self, left: Node | None, right: Node, form: str) -> Expression:
        """Visits and returns a type alias, a type variable or `__all__`. Returns None for anything else."""
        name = self.text(left)
        if name == "__all__":
            return self._exports(right)
        if form == "TypeAlias" or (
            right.type in ("subscript", "binary_operator") and _ALIAS_NAME.fullmatch(name)
        ):
            return self.add_signature(self.place, (), self.annotation(right))
        function, listed = right.child_by_field_name("function"), right.child_by_field_name("arguments")
        if listed and self.text(function).endswith("TypeVar"):
            self.callee(function)
            bounds = []
            for argument in listed.named_children[1:]:
                key = self.use(argument.child_by_field_name("name"), KEY, None)
                found = self.annotation(argument.child_by_field_name("value") if key else argument)
                bounds += [found] * (key in ("", "bound"))
            return TYPE_VARIABLE, name, union(*bounds) if bounds else None
        if self.names_block == self.class_block and self.is_enum and right.type != "identifier":
            self.visit(right)
            return instance(self.class_block)
        return None

    def _exports(self, node: Node | None) -> Expression:
        if node and node.type == "string":
            self.use_as(self.text(node).strip("\"'"), node, EXPORT)
        elif node and node.type in ("list", "tuple", "binary_operator", "expression_list"):
            for child in node.named_children:
                self._exports(child)
        else:
            self.visit(node)
        return builtin("list")

    def on_augmented_assignment(self, node: Node) -> Expression:
        is_exports = self.field(node, "left") == "__all__"
        (self._exports if is_exports else self.visit)(node.child_by_field_name("right"))

    def on_type_alias_statement(self, node: Node) -> Expression:
        left = node.child_by_field_name("left")
        name, generic = left and parameter_name(left), left and first_child(left)
        outer = self.enter(SCOPE)
        names = self.type_parameters(generic.named_children[-1] if generic and generic != name else None)
        value = self.add_signature(self.place, (), self.field(node, "right"), names)
        self.leave(outer)
        self.assign(name, value, VARIABLE, node)

    def on_global_statement(self, node: Node) -> Expression:
        if self.names_block != FILE_BLOCK:
            self.outer_names |= {self.text(name) for name in node.named_children}
        self.children(node)

    on_nonlocal_statement = on_global_statement
