"""Reads arrays, objects and JSX, whose parts take their types from where they are used."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    ARGUMENT,
    CALL_OF,
    INDEX,
    MEMBER,
    Expression,
    builtin,
    element,
    instance,
    items,
    union,
)
from llmtui.rag.parsing.facts import (
    ECHO,
    FUNCTION,
    KEY,
    MEMBERS,
    NO_DEFINITION,
    VARIABLE,
)
from llmtui.rag.parsing.script.classes import as_accessed
from llmtui.rag.parsing.script.functions import FUNCTION_VALUES, held
from llmtui.rag.parsing.script.values import Values


class Literals(Values):
    def on_spread_element(self, node: Node) -> Expression:
        return element(self.inner(node))

    def on_array(self, node: Node, expected: Expression = None) -> Expression:
        each = expected and (INDEX, expected, None)
        nodes = [child for child in node.named_children if not child.is_extra]
        parts = items([self.expecting(child, each) for child in nodes])
        is_spread = any(child.type == "spread_element" for child in nodes)
        return builtin("Array", union(*parts[1:])) if is_spread else parts

    def on_object(self, node: Node, expected: Expression = None) -> Expression:
        # The values are read outside the block of the members, so that each sees what the object does.
        outer = self.enter(MEMBERS)
        block, spread = self.place[1], []
        self.leave(outer)
        for part in node.named_children:
            if part.type == "spread_element":
                spread.append(self.inner(part))
            elif part.type == "shorthand_property_identifier":
                if expected:
                    self.use(part, KEY, expected)
                self.bind(name := self.use(part), VARIABLE, name, block=block, source=name)
            elif part.type in ("pair", "method_definition"):
                self.entry(part, block, expected)
            else:
                self.visit(part)
        self.add_shape(block, reversed(spread))
        return instance(block)

    def entry(self, node: Node, block: int, expected: Expression) -> None:
        key = node.child_by_field_name("key") or node.child_by_field_name("name")
        value = node.child_by_field_name("value") or node
        is_named = key is not None and key.type == "property_identifier"
        name = self.use(key, KEY, expected) if is_named else self.text(key).strip("'\"")
        if not is_named:
            self.visit(key)
        wanted = expected and (MEMBER, expected, name)
        if value.type not in (*FUNCTION_VALUES, "method_definition"):
            found = self.expecting(value, wanted) if value != node else None
            self.bind(name, VARIABLE, found, block=block, source=held(found))
            return
        number = self.add_definition(name, key, node, "property", "") if key and is_named else NO_DEFINITION
        this = self.here(expected) or instance(block)
        if value == node:
            found = as_accessed(
                self.function(node, number, wanted, this), [part.type for part in node.children]
            )
        else:
            found = self.named_function(value, number, wanted, this)
        self.bind(name, FUNCTION, found, number, block)

    def on_jsx_opening_element(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        component = self.callee(name) if self._is_component(name) else None
        props = component and (ARGUMENT, (CALL_OF, component, (), ()), 0)
        self.field(node, "type_arguments")
        for attribute in node.children_by_field_name("attribute"):
            parts = attribute.named_children
            if attribute.type != "jsx_attribute" or not parts:
                self.visit(attribute)
                continue
            key = self.use(parts[0], KEY, props)
            for value in parts[1:]:
                self.expecting(value, props and (MEMBER, props, key))

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> Expression:
        if self._is_component(name := node.child_by_field_name("name")):
            self.callee(name, ECHO)

    def _is_component(self, name: Node | None) -> bool:
        """False for `<form>`, which is an HTML element whatever variables there are."""
        return name is not None and not (name.type == "identifier" and self.text(name)[:1].islower())
