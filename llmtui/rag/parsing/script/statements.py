"""Reads the statements of JavaScript and TypeScript."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AWAIT,
    INSTANCE,
    MEMBER,
    NOTHING,
    PLAIN,
    SHAPE,
    Expression,
    can_narrow,
    element,
    has_tag,
    last_name,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    ASSIGNED,
    CLASS,
    EXPORTS_BLOCK,
    FIELD,
    FILE_BLOCK,
    FUNCTION,
    GLOBAL,
    NO_BLOCK,
    SCOPE,
    TYPED,
    VARIABLE,
    WHOLE_MODULE,
)
from llmtui.rag.parsing.script.functions import FUNCTION_VALUES, held
from llmtui.rag.parsing.script.modules import EXPORTS, Modules
from llmtui.rag.parsing.walker import Walker, first_child

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")


class ScriptWalker(Modules):
    on_statement_block = on_for_statement = Walker.scoped
    _namespace_block = FILE_BLOCK

    # Declarations

    def on_function_declaration(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        number = self.define(name, node, "function", "")
        self.declare(self.text(name), FUNCTION, self.function(node, number), number)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_variable_declaration(self, node: Node) -> Expression:
        for child in node.named_children:
            self.on_variable_declarator(child, self.var_block)

    def on_variable_declarator(self, node: Node, block: int | None = None) -> Expression:
        name, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.field(node, "type")
        kind, form = TYPED if declared else VARIABLE, self._form_of(name, initial)
        if not form:
            value = self.expecting(initial, declared) if initial else NOTHING
            return self.pattern(name, kind, declared or value, block)
        number = self.define(name, node, form, "")
        if initial and initial.type in FUNCTION_VALUES:
            function = self.named_function(initial, number, declared)
            return self.declare(self.text(name), FUNCTION, declared or function, number, block)
        # What the initialiser calls counts as called by the definition.
        outer, self.place = self.place, (number, *self.place[1:])
        value = self.expecting(initial, declared) if initial else NOTHING
        self.leave(outer)
        self.declare(self.text(name), kind, declared or value, number, block, held(value))
        return None

    def _form_of(self, name: Node | None, initial: Node | None) -> str:
        """Returns the kind of definition that a variable is, or "" if it is a local variable or an import."""
        if name is None or name.type != "identifier":
            return ""
        start = initial.start_byte if initial else name.start_byte
        if self.source.startswith((b"require(", b"await import("), start):
            return ""
        is_callback = self.source.startswith((b"useCallback(", b"React.useCallback("), start)
        if is_callback or (initial and initial.type in FUNCTION_VALUES):
            return "function"
        return "value" if self.place[1] == self._namespace_block else ""

    def on_enum_declaration(self, node: Node) -> Expression:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        number = self.define(name, node, "class")
        outer = self.enter(SCOPE, number)
        self.add_shape(block := self.place[1], number=number)
        for member in body.named_children if body else ():
            key = member.child_by_field_name("name") or member
            if key.type == "property_identifier":
                self.bind(self.text(key), VARIABLE, PLAIN, self.define(key, member, "variable"))
            self.field(member, "value")
        self.leave(outer)
        self.declare(self.text(name), CLASS, (SHAPE, block), number)

    def on_internal_module(self, node: Node) -> Expression:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or name.type != "identifier":
            return self.children(node)
        number = self.define(name, node, "class")
        outer, saved = self.enter(SCOPE, number), self._namespace_block
        block = self._namespace_block = self.place[1]
        self.add_shape(block, number=number)
        self.returned_by(body)
        self.leave(outer)
        self._namespace_block = saved
        self.declare(self.text(name), CLASS, (SHAPE, block), number)
        return None

    on_module = on_internal_module

    def on_ambient_declaration(self, node: Node) -> Expression:
        body = first_child(node)
        if body is None or body.type != "statement_block":
            return self.children(node)
        outer, saved = self.enter(SCOPE), self._namespace_block  # `declare global { }`
        block = self._namespace_block = self.place[1]
        self.children(body)
        for name, records in list(self.scopes.bindings.items()):
            if records[-1][0] == block:
                self.bind(GLOBAL + name, ALIAS, name, block=FILE_BLOCK)
        self.leave(outer)
        self._namespace_block = saved
        return None

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        target = self.visit(left)
        if left is None or right is None:
            return None
        holder, name = (target[1], target[2]) if has_tag(target, MEMBER) else (None, "")
        is_at_top = self.place[1] == FILE_BLOCK
        if name and right.type in FUNCTION_VALUES:
            return self._assigned_function(node, holder, name)
        if is_at_top and name and (target in EXPORTS or holder in EXPORTS):
            return self.export_value(name if holder in EXPORTS else WHOLE_MODULE, right)
        value = self.expecting(right, target)
        if type(target) is str:
            self.bind(target, ASSIGNED, value, block=NO_BLOCK)
        elif holder == "this" and self.class_block != NO_BLOCK and self.language == "javascript":
            self.bind_field(name, left, FIELD, value, held(value))
        elif is_at_top and type(holder) is str:
            self.bind(f"{holder}.{name}", VARIABLE, value, source=held(value))
        elif self.language == "javascript" and can_narrow(target):
            self.bind(target, ASSIGNED, value, block=NO_BLOCK)
        return value

    def _assigned_function(self, node: Node, holder: Expression, name: str) -> Expression:
        """Reads `holder.name = function () {}`."""
        left, right = node.named_children[0], node.named_children[-1]
        if (MEMBER, holder, name) in EXPORTS:
            return self.export_value(WHOLE_MODULE, right)
        owner = last_name(holder[1]) if last_name(holder) == "prototype" and has_tag(holder, MEMBER) else ""
        number = self.add_definition(name, left.named_children[-1], node, "property", owner)
        this = owner and (INSTANCE, holder[1], ())
        function = self.named_function(right, number, (MEMBER, holder, name), this or None)
        if holder in EXPORTS:
            self.bind(name, FUNCTION, function, number, EXPORTS_BLOCK)
        elif holder == "this" and self.class_block != NO_BLOCK:
            self.bind(name, FIELD, function, number, self.class_block)
        elif self.place[1] == FILE_BLOCK and (owner or type(holder) is str):
            self.bind(f"{owner or holder}.{name}", FUNCTION, function, number)
        return function

    # Control flow

    def on_if_statement(self, node: Node) -> Expression:
        test, last = self.field(node, "condition"), node.child_by_field_name("consequence")
        self.visit_assuming(test, True, last)
        self.visit_assuming(test, False, node.child_by_field_name("alternative"))
        if last and _leaves(last):
            self.assume(test, False)

    def on_switch_statement(self, node: Node) -> Expression:
        field, body = self.field(node, "value"), node.child_by_field_name("body")
        constants: list[str] = []
        for case in body.named_children if body else ():
            label, statements = case.child_by_field_name("value"), case.children_by_field_name("body")
            constants += [] if case.is_extra else [self.constant(label, self.visit(label))]
            outer = self.enter(SCOPE)
            self.assume(self.tag_test(field, constants), True)
            for child in case.named_children:
                if child != label:
                    self.visit(child)
            self.leave(outer)
            # A case that does not leave runs on into the next.
            constants = [] if statements and _leaves(statements[-1]) else constants

    def on_while_statement(self, node: Node) -> Expression:
        self.visit_assuming(self.field(node, "condition"), True, node.child_by_field_name("body"))

    def on_for_in_statement(self, node: Node) -> Expression:
        collection, left = self.field(node, "right"), node.child_by_field_name("left")
        outer = self.enter(SCOPE)
        if node.child_by_field_name("kind"):
            is_of = self.text(node.child_by_field_name("operator")) == "of"
            self.pattern(left, VARIABLE, (AWAIT, element(collection)) if is_of else PLAIN)
        else:
            self.visit(left)
        self.field(node, "body")
        self.leave(outer)

    def on_catch_clause(self, node: Node) -> Expression:
        outer = self.enter(SCOPE)
        self.pattern(node.child_by_field_name("parameter"), VARIABLE, self.field(node, "type"))
        self.field(node, "body")
        self.leave(outer)

    def on_return_statement(self, node: Node) -> Expression:
        values = [
            self.expecting(child, self.wanted_result) for child in node.named_children if not child.is_extra
        ]
        self.returns.append(self.here(values[0]) if values else NOTHING)


def _leaves(statement: Node) -> bool:
    if statement.type == "statement_block" and statement.named_child_count:
        statement = statement.named_children[-1]
    return statement.type in _EXITS
