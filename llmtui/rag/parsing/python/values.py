"""Reads Python's expressions, and the targets that they are assigned to."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    APPLY,
    ARGUMENT,
    AWAIT,
    CALL_OF,
    INDEX,
    MEMBER,
    MODULE,
    PARAMETER,
    PLAIN,
    SHAPE,
    SUPER,
    Expression,
    builtin,
    called,
    can_narrow,
    element,
    has_tag,
    items,
    last_name,
    union,
)
from llmtui.rag.parsing.facts import (
    ASSIGNED,
    BINDING,
    BODY,
    CALL,
    FIELD,
    FILE_BLOCK,
    KEY,
    MENTION,
    NO_BLOCK,
    REFERENCE,
    SCOPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.python.annotations import Annotations
from llmtui.rag.parsing.walker import Walker

_DOTTED_STRING = re.compile(rb"""["']([A-Za-z_]\w*(?:\.\w+)+)["']""")
_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
_OPERATORS = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "|": "__or__",
    "&": "__and__",
}
_WRAPPERS = frozenset({"partial", "partialmethod", "staticmethod", "classmethod", "property", "cache"})
_REFLECTING = frozenset({"getattr", "hasattr", "setattr", "delattr", "object", "spy"})  # `patch.object`
_GUARD = re.compile(r"_?is_")


class Values(Annotations):
    names_block = FILE_BLOCK
    """The block of the function, class or file in which an assignment binds its name."""
    outer_names: frozenset[str] = frozenset()
    """The names that the function declares global or nonlocal."""
    self_name = ""

    on_identifier = Walker.use
    on_integer = on_float = on_true = on_false = on_comment = Walker.plain
    on_none = Walker.nothing
    on_parenthesized_expression = Walker.inner

    # The next handlers see most of a repository's nodes, so they make as few objects as they can.

    def on_string(self, node: Node) -> Expression:
        start = node.start_byte
        if self.source[start] not in b"\"'":
            self.children(node)
        elif found := _DOTTED_STRING.fullmatch(self.source, start, node.end_byte):  # as in `patch("a.Job")`
            module, _, name = found[1].decode().rpartition(".")
            self.use_as(name, node, MENTION, (MODULE, module.replace(".", "/")))
        return PLAIN

    def on_expression_statement(self, node: Node) -> Expression:
        if node.child_count == 1 and (child := node.child(0)):
            self.handlers[child.kind_id](self, child)
        else:
            self.children(node)

    def on_attribute(self, node: Node, kind: int = REFERENCE) -> Expression:
        holder = node.child(0)
        receiver = (holder and self.handlers[holder.kind_id](self, holder)) or None
        return MEMBER, receiver, self.use(node.child(node.child_count - 1), kind, receiver)

    def callee(self, node: Node | None) -> Expression:
        kind = node and node.type
        if kind == "identifier":
            return self.use(node, CALL)
        return self.on_attribute(node, CALL) if node and kind == "attribute" else self.visit(node)

    def on_call(self, node: Node) -> Expression:
        function = self.callee(node.child(0))
        listed, word = node.child(node.child_count - 1), last_name(function)
        if listed is None or listed.type != "argument_list":
            return CALL_OF, function, (self.visit(listed),), ()
        nodes = listed.named_children
        if word == "cast" and len(nodes) == 2:
            self.visit(nodes[1])
            return self.annotation(nodes[0])
        if word == "isinstance" and len(nodes) == 2:
            return self.type_test(self.visit(nodes[0]), self.annotation(nodes[1]))
        arguments: list[Expression] = []
        for argument in nodes:
            kind = argument.type
            if kind == "keyword_argument":
                self.use(argument.child(0), KEY, function or None)
                value = argument.child(argument.child_count - 1)
                if word in ("sorted", "min", "max") and value and value.type == "lambda":
                    self.on_lambda(value, (ARGUMENT, (CALL_OF, function, tuple(arguments), ()), 1))
                else:
                    self.visit(value)
            elif kind == "lambda":
                expected = ARGUMENT, (CALL_OF, function, tuple(arguments), ()), len(arguments)
                arguments.append(self.on_lambda(argument, expected))
            elif kind != "comment":
                arguments.append(self.handlers[argument.kind_id](self, argument))
        if word in _REFLECTING and len(arguments) > 1:
            self.quoted_member(arguments[0], nodes[1])
        if word == "defaultdict" and arguments:
            return builtin("dict", None, called(arguments[0]))
        if word == "super" and self.class_block != NO_BLOCK:
            return SUPER, arguments[0] if arguments else (SHAPE, self.class_block)
        call = CALL_OF, function, tuple(arguments), ()
        if len(arguments) == 1 and _GUARD.match(word):
            return self.type_test(arguments[0], (APPLY, call, "__guarded__"))
        return call

    def on_keyword_argument(self, node: Node) -> Expression:
        self.use(node.child_by_field_name("name"), KEY, None)
        self.field(node, "value")

    def on_subscript(self, node: Node) -> Expression:
        holder, key = self.parts(node)[0], node.child_by_field_name("subscript")
        if key and key.type == "slice":
            return holder
        position = self.text(key) if key and key.type == "integer" else ""
        return INDEX, holder, int(position) if len(position) == 1 else None

    def on_await(self, node: Node) -> Expression:
        return AWAIT, self.inner(node)

    def on_list(self, node: Node) -> Expression:
        return items(self.parts(node))

    on_tuple = on_set = on_expression_list = on_list

    def on_list_splat(self, node: Node) -> Expression:
        return element(self.inner(node))

    def on_pair(self, node: Node) -> Expression:
        return items(self.parts(node))

    def on_dictionary(self, node: Node) -> Expression:
        first = next(filter(None, self.parts(node)), None)
        # The other values, and those that are added later, may be of any type.
        return builtin("dict", first and (INDEX, first, 0), first and union((INDEX, first, 1), None))

    def on_binary_operator(self, node: Node) -> Expression:
        left, _ = self.field(node, "left"), self.field(node, "right")
        operator = node.child_by_field_name("operator")
        method = _OPERATORS.get(operator.type) if operator else None
        return left if left is PLAIN else method and left and (APPLY, left, method)

    def on_boolean_operator(self, node: Node) -> Expression:
        return self.logical(node, self.text(node.child_by_field_name("operator")) == "and")

    def on_not_operator(self, node: Node) -> Expression:
        return self.negated(self.inner(node))

    def on_conditional_expression(self, node: Node) -> Expression:
        parts = [child for child in node.named_children if not child.is_extra]
        if len(parts) != 3:
            return self.children(node)
        test = self.visit(parts[1])
        return union(self.visit_assuming(test, True, parts[0]), self.visit_assuming(test, False, parts[2]))

    def on_named_expression(self, node: Node) -> Expression:
        self.assign(name := node.child_by_field_name("name"), self.field(node, "value"))
        return self.text(name)

    def on_list_comprehension(self, node: Node) -> Expression:
        outer, names_block, body = self.enter(SCOPE), self.names_block, node.child_by_field_name("body")
        own_block = self.place[1]
        for clause in node.named_children:
            if clause.type == "for_in_clause":
                collections = [self.visit(right) for right in clause.children_by_field_name("right")]
                self.names_block = own_block
                self.assign(
                    clause.child_by_field_name("left"), element(collections[0] if collections else None)
                )
                self.names_block = names_block
            elif clause != body:
                self.assume(self.inner(clause), True)
        value = self.here(self.visit(body))
        self.leave(outer)
        if node.type == "dictionary_comprehension":
            return builtin("dict", (INDEX, value, 0), (INDEX, value, 1))
        return builtin("list", value)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_lambda(self, node: Node, expected: Expression = None) -> Expression:
        names = []
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else ():
            self.field(parameter, "value")
            names.append(parameter_name(parameter))
        expected = self.here(expected)
        outer = self.enter(BODY)
        for position, name in enumerate(names):
            self.bind_local(name, VARIABLE, expected and (PARAMETER, expected, position))
        result = self.here(self.field(node, "body"))
        self.leave(outer)
        return self.add_signature(outer, (), result)

    def assign(
        self, target: Node | None, value: Expression, kind: int = VARIABLE, whole: Node | None = None
    ) -> None:
        """Binds the names in `target`. With `whole`, those outside a function become definitions."""
        if target is None:
            return
        form = target.type
        source = _held(value) if kind == VARIABLE else None
        if form == "identifier":
            name, scope = self.text(target), self.place[0]
            if name in self.outer_names:
                self.bind(self.use(target), ASSIGNED, value, block=NO_BLOCK)
            elif whole and (self.names_block == FILE_BLOCK or scope == self.class_number):
                self.bind(name, kind, value, self.define(target, whole, "variable"), self.names_block, source)
            else:
                self.bind(self.use(target, BINDING), kind, value, block=self.names_block, source=source)
        elif form in _SEQUENCES:
            for position, part in enumerate(target.named_children):
                self.assign(part, value and (INDEX, value, position), VARIABLE, whole)
        elif form in ("list_splat_pattern", "list_splat", "as_pattern_target", "parenthesized_expression"):
            for part in target.named_children:
                self.assign(part, None if "splat" in form else value, kind, whole)
        elif has_tag(written := self.visit(target), MEMBER) and written[1] == self.self_name:
            self.bind_field(written[2], target, TYPED if kind == TYPED else FIELD, value, source)
        elif can_narrow(written):
            self.bind(written, ASSIGNED, value, block=NO_BLOCK)


def parameter_name(node: Node) -> Node | None:
    while node.type != "identifier":
        if not node.named_children:
            return None
        node = node.named_children[0]
    return node


def _held(value: Expression) -> Expression:
    """Returns the name of what a variable holds, also through `partial(f, x)`."""
    if has_tag(value, CALL_OF) and value[2] and last_name(value[1]) in _WRAPPERS:
        value = value[2][0]
    return value if last_name(value) else None
