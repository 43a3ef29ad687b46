"""Reads the functions of JavaScript and TypeScript, and the patterns that bind their names."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    AWAIT,
    CALL_OF,
    INDEX,
    MEMBER,
    MODULE,
    NOTHING,
    PARAMETER,
    Expression,
    builtin,
    called,
    has_tag,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BINDING,
    BODY,
    DEFAULT,
    EXPORTS_BLOCK,
    FILE_BLOCK,
    FUNCTION,
    IMPORT,
    NO_BLOCK,
    NO_DEFINITION,
    REFERENCE,
    SCOPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.narrowing import Narrowing
from llmtui.rag.parsing.walker import first_child

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
# Calls that give back a function which calls their first argument.
_WRAPPERS = frozenset({"memo", "forwardRef", "observer", "useCallback", "cache", "debounce", "throttle"})
_FIELD_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


class Functions(Narrowing):
    var_block = FILE_BLOCK
    """The block in which `var` binds its names."""
    is_exporting = False
    wanted_result: Expression = None
    """The type that the function that is being walked has to return."""

    def expecting(self, node: Node | None, expected: Expression) -> Expression:
        """Visits a value. A function or an object that is written in place takes types from `expected`."""
        raise NotImplementedError

    def declare(
        self,
        name: str,
        kind: int,
        value: Expression,
        number: int = NO_DEFINITION,
        block: int | None = None,
        source: Expression = None,
    ) -> None:
        """Binds a name, and exports it if it follows `export` at the top of the file."""
        self.bind(name, kind, value, number, block, source)
        if kind == ALIAS and has_tag(value, MODULE):  # `module.exports` may be a single function
            self.aliases.setdefault(DEFAULT, []).append(name)
        if self.is_exporting and self.place[1] == FILE_BLOCK:
            self.bind(name, ALIAS, name, block=EXPORTS_BLOCK)

    def pattern(self, node: Node | None, kind: int, value: Expression, block: int | None = None) -> None:
        """Binds the names of a parameter or a variable, which may take `value` apart."""
        if node is None:
            return
        match node.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                name, number = self.text(node), NO_DEFINITION
                is_import = is_imported(value)
                if self.place[1] == FILE_BLOCK and not is_import:
                    number = self.define(node, node.parent or node, "variable")
                else:
                    self.use(node, IMPORT if is_import else BINDING)
                self.declare(name, ALIAS if is_import else kind, value, number, block, held(value))
            case "object_pattern":
                for part in node.named_children:
                    self._property(part, value, block)
            case "array_pattern":
                position = 0
                for part in node.children:
                    position += part.type == ","
                    if part.is_named and not part.is_extra:
                        is_rest = part.type == "rest_pattern"
                        self.pattern(part, VARIABLE, value if is_rest else (INDEX, value, position), block)
            case "assignment_pattern":
                default = self.field(node, "right")
                self.pattern(node.child_by_field_name("left"), kind, value or union(default, None), block)
            case "rest_pattern":
                self.pattern(first_child(node), kind, value, block)
            case "this":
                self.bind("this", kind, value)
            case _:
                self.visit(node)

    def _property(self, node: Node, whole: Expression, block: int | None) -> None:
        if node.type == "object_assignment_pattern":
            self.field(node, "right")
            node = node.child_by_field_name("left") or node
        key, target = node, node
        if node.type == "pair_pattern":
            key, target = node.child_by_field_name("key") or node, node.child_by_field_name("value") or node
        if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            whole = self.member(whole, key, IMPORT if is_imported(whole) else REFERENCE)
        elif key != target:
            self.visit(key)
            whole = None
        self.pattern(target, VARIABLE, whole, block)

    def type_parameters(self, node: Node) -> list[str]:
        listed, names = node.child_by_field_name("type_parameters"), []
        for parameter in listed.named_children if listed else ():
            constraint, default = self.field(parameter, "constraint"), self.field(parameter, "value")
            if name := parameter.child_by_field_name("name"):
                names.append(self.bind_type_parameter(name, constraint or default))
        return names

    def function(
        self, node: Node, number: int = NO_DEFINITION, expected: Expression = None, this: Expression = None
    ) -> Expression:
        """Reads anything that has parameters. `this` is what that word means inside it."""
        expected = self.here(expected)
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node)
        parameters = self._parameters(node)
        declared = self.field(node, "return_type") or self.field(node, "type")
        signature, body = self.place, node.child_by_field_name("body")
        saved = self.var_block, self.wanted_result
        self.enter(BODY)
        self.var_block = self.place[1]
        self.wanted_result = (AT, signature, declared) if declared else expected and called(expected)
        if body and node.type != "arrow_function":
            self.bind("this", TYPED, this)
        if node.type == "function_expression" and (name := node.child_by_field_name("name")):
            self.bind(self.text(name), FUNCTION, None, number)
        types = self._bind_parameters(parameters, signature, expected)
        if body is None or body.type == "statement_block":
            returned = self.returned_by(body) if body else None
        else:
            returned = self.here(self.expecting(body, self.wanted_result))
        self.leave(outer)
        self.var_block, self.wanted_result = saved
        if body and not declared and any(child.type == "async" for child in node.children):
            returned = builtin("Promise", (AWAIT, returned))
        if returned is NOTHING and node.type.startswith("generator"):
            returned = None
        return self.add_signature(signature, types, declared or returned, type_parameters, body is None)

    def _parameters(self, node: Node) -> list[tuple[Node, Node, Expression]]:
        """Returns each parameter with its pattern and its declared type."""
        if only := node.child_by_field_name("parameter"):
            return [(only, only, None)]
        listed = node.child_by_field_name("parameters")
        found = []
        for parameter in listed.named_children if listed else ():
            for decorator in parameter.children_by_field_name("decorator"):
                self.visit(decorator)
            if not parameter.is_extra:
                pattern = parameter.child_by_field_name("pattern") or parameter
                found.append((parameter, pattern, self.field(parameter, "type")))
        return found

    def _bind_parameters(
        self,
        parameters: list[tuple[Node, Node, Expression]],
        signature: tuple[int, ...],
        expected: Expression,
    ) -> list[Expression]:
        types: list[Expression] = []
        for parameter, pattern, declared in parameters:
            value = (AT, signature, declared) if declared else expected and (PARAMETER, expected, len(types))
            default = self.expecting(parameter.child_by_field_name("value"), value)
            is_field = pattern.start_byte != parameter.start_byte and self.class_block != NO_BLOCK
            if is_field and any(child.type in _FIELD_MARKS for child in parameter.children):
                self.bind_field(self.text(pattern), pattern, TYPED, value or default, None)
            self.pattern(pattern, TYPED, value or (default and union(default, None)))
            if pattern.type != "this":
                types.append(
                    declared and (INDEX, declared, None) if pattern.type == "rest_pattern" else declared
                )
        return types


def is_imported(value: Expression) -> bool:
    """True for `require("a")`, `await import("a")` and their members."""
    while has_tag(value, MEMBER):
        value = value[1]
    return has_tag(value, MODULE)


def held(value: Expression) -> Expression:
    """Returns the name of what a variable holds, also through `memo(f)` or `f.bind(this)`."""
    while has_tag(value, CALL_OF):
        word = last_name(value[1])
        if word == "bind" and has_tag(value[1], MEMBER):
            value = value[1][1]
        else:
            value = value[2][0] if word in _WRAPPERS and value[2] else None
    return value if last_name(value) else None
