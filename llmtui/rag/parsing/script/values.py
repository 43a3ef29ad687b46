"""Reads the expressions of JavaScript and TypeScript."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    APPLY,
    ARGUMENT,
    AWAIT,
    CALL_OF,
    INSTANCE,
    MEMBER,
    MODULE,
    PLAIN,
    TAGGED,
    Expression,
    builtin,
    called,
    dotted,
    has_tag,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    BINDING,
    CALL,
    DEFAULT,
    KEY,
    MENTION,
    NO_DEFINITION,
    REFERENCE,
    TYPE,
)
from llmtui.rag.parsing.script.classes import Classes
from llmtui.rag.parsing.script.functions import FUNCTION_VALUES
from llmtui.rag.parsing.walker import Walker, first_child

_GUARD = re.compile(r"[$_]?(is|has)[A-Z]")
_LOADERS = ("lazy", "dynamic", "loadable", "defineAsyncComponent")
_SPIES = ("spyOn", "spy", "stub")
_TAKES_EXPECTED = frozenset({*FUNCTION_VALUES, "object", "array"})


class Values(Classes):
    on_identifier = Walker.use
    on_this = on_super = Walker.text
    on_string = on_number = on_true = on_false = on_regex = on_comment = on_jsx_text = Walker.plain
    on_null = on_undefined = Walker.nothing
    on_parenthesized_expression = on_non_null_expression = on_sequence_expression = Walker.inner
    on_jsx_expression = Walker.inner
    _lazy_export: Expression = None

    def on_property_identifier(self, node: Node) -> Expression:
        self.use(node, KEY, None)

    on_private_property_identifier = on_property_identifier
    on_shorthand_property_identifier = on_shorthand_property_identifier_pattern = Walker.use

    def expecting(self, node: Node | None, expected: Expression) -> Expression:
        while (
            node
            and node.type in ("parenthesized_expression", "jsx_expression")
            and node.named_child_count == 1
        ):
            node = first_child(node)
        if node and expected and node.type in _TAKES_EXPECTED:
            return self.handlers[node.kind_id](self, node, expected)  # type: ignore[call-arg]
        return self.visit(node)

    def on_arrow_function(self, node: Node, expected: Expression = None) -> Expression:
        name = node.child_by_field_name("name")
        return self.function(node, self.define(name, node, "function") if name else NO_DEFINITION, expected)

    on_function_expression = on_generator_function = on_arrow_function

    def named_function(
        self, node: Node, number: int, expected: Expression, this: Expression = None
    ) -> Expression:
        """Reads a function that is the value of the definition `number`."""
        self.use(node.child_by_field_name("name"), BINDING)
        return self.function(node, number, expected, this)

    def on_member_expression(self, node: Node, kind: int = REFERENCE) -> Expression:
        holder, name = self.field(node, "object"), node.child_by_field_name("property")
        if (module := _promised_module(holder)) and self.text(name) not in ("then", "catch", "finally"):
            return INSTANCE, self.member(module, name, TYPE), ()  # the type `import("a").Name`
        return self.member(holder, name, kind)

    on_nested_identifier = on_member_expression

    def on_subscript_expression(self, node: Node, kind: int = REFERENCE) -> Expression:
        holder, key = self.field(node, "object"), node.child_by_field_name("index")
        self.visit(key)
        return self.indexed(holder, key, kind)

    def callee(self, node: Node | None, kind: int = CALL) -> Expression:
        match node and node.type:
            case "identifier":
                return self.use(node, kind)
            case "member_expression" | "nested_identifier" if node:
                return self.on_member_expression(node, kind)
            case "subscript_expression" if node:
                return self.on_subscript_expression(node, kind)
            case "call_expression" if node:
                if has_tag(value := self.visit(node), MODULE):  # `require("a")()`
                    self.use_as(DEFAULT, node, kind, value)
                return value
            case "non_null_expression" | "parenthesized_expression" if node and node.named_child_count == 1:
                return self.callee(first_child(node))
            case "super" if node:
                self.use_as("constructor", node, CALL, "super")
        return self.visit(node)

    def on_decorator(self, node: Node) -> Expression:
        for child in node.named_children:
            self.callee(child)

    def on_call_expression(self, node: Node) -> Expression:
        target = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        listed, given = node.child_by_field_name("arguments"), node.child_by_field_name("type_arguments")
        operators = []
        # The grammar reads `await f<T>()` and `!f<T>()` as if the operator came before the call.
        while (
            given and target and target.type in ("await_expression", "unary_expression", "binary_expression")
        ):
            self.field(target, "left")
            operators.append(self.text(target.child(0)))
            target = target.named_children[-1]
        if (
            target
            and listed
            and self.text(target) in ("require", "import")
            and (module := self._module(listed))
        ):
            return module if target.type != "import" else builtin("Promise", module)
        function = self.callee(target)
        type_arguments = tuple(self.parts(given))
        arguments: list[Expression] = []
        self._lazy_export = None
        for argument in listed.named_children if listed else ():
            if argument.type in _TAKES_EXPECTED and function:
                call = CALL_OF, function, tuple(arguments), type_arguments
                arguments.append(self.expecting(argument, (ARGUMENT, call, len(arguments))))
            elif not argument.is_extra:
                arguments.append(self.visit(argument))
        if listed and len(arguments) > 1 and last_name(function) in _SPIES:
            self.quoted_member(arguments[0], listed.named_children[1])
        value: Expression = CALL_OF, function, tuple(arguments), type_arguments
        if arguments and last_name(function) in _LOADERS:
            value = self._lazy_export or (AWAIT, called(arguments[0]))
        elif arguments and _GUARD.match(last_name(function)):
            value = self.type_test(arguments[0], (APPLY, value, "__guarded__"))
        for operator in reversed(operators):
            value = (
                (AWAIT, value) if operator == "await" else self.negated(value) if operator == "!" else None
            )
        return value

    on_new_expression = on_call_expression

    def _module(self, arguments: Node) -> Expression:
        first = next((child for child in arguments.named_children if not child.is_extra), None)
        if first is None or first.type not in ("string", "template_string") or "${" in self.text(first):
            return None
        module = MODULE, self.text(first)[1:-1]
        call = arguments.parent
        # What is given `() => import("a")` most likely takes the default export from it.
        if call and call.parent and call.parent.type == "arrow_function":
            self.use_as(DEFAULT, first, MENTION, module)
            self._lazy_export = MEMBER, module, DEFAULT
        return module

    def on_await_expression(self, node: Node) -> Expression:
        value = self.inner(node)
        return _promised_module(value) or (AWAIT, value)

    def on_as_expression(self, node: Node) -> Expression:
        value, *types = (child for child in node.named_children if not child.is_extra)
        wanted = self.visit(types[0]) if types else None
        found = self.expecting(value, wanted)
        return wanted if types and node.type == "as_expression" else found

    on_satisfies_expression = on_as_expression

    def on_instantiation_expression(self, node: Node) -> Expression:
        return self.parts(node)[0]

    def on_type_assertion(self, node: Node) -> Expression:
        wanted = self.parts(first_child(node))
        self.visit(node.named_children[-1])
        return wanted[0] if wanted else None

    def on_unary_expression(self, node: Node) -> Expression:
        value = self.field(node, "argument")
        return self.negated(value) if self.source.startswith(b"!", node.start_byte) else PLAIN

    def on_binary_expression(self, node: Node) -> Expression:
        operator = self.text(node.child_by_field_name("operator"))
        if operator in ("&&", "||", "??"):
            return self.logical(node, operator == "&&")
        left, right = self.field(node, "left"), self.field(node, "right")
        if operator in ("===", "==", "!==", "!="):
            test = self.tag_test(left, [self.constant(node.child_by_field_name("right"), right)])
            return self.negated(test) if "!" in operator else test
        return self.type_test(left, (INSTANCE, right, ())) if operator == "instanceof" else PLAIN

    def constant(self, node: Node | None, value: Expression) -> str:
        """Returns the text of a literal or of `Kind.A`, or "" for any other value."""
        if node and node.type in ("string", "number", "true", "false"):
            return self.text(node).strip("'\"")
        return dotted(value) if has_tag(value, MEMBER) and dotted(value)[0].isupper() else ""

    def tag_test(self, field: Expression, constants: list[str]) -> Expression:
        """Returns the test that `shape.kind` is one of the constants."""
        if not has_tag(field, MEMBER) or not all(constants):
            return PLAIN
        return self.type_test(field[1], (TAGGED, field[2], tuple(constants)))

    def on_ternary_expression(self, node: Node) -> Expression:
        test = self.field(node, "condition")
        first = self.visit_assuming(test, True, node.child_by_field_name("consequence"))
        return union(first, self.visit_assuming(test, False, node.child_by_field_name("alternative")))


def _promised_module(value: Expression) -> Expression:
    """Returns the module of `import("a")`, or None for any other value."""
    return value[2][0] if has_tag(value, INSTANCE) and value[2] and has_tag(value[2][0], MODULE) else None
