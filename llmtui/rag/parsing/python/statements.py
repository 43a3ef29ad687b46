"""Reads Python's statements."""

import re

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    APPLY,
    AT,
    CALL_OF,
    CLASS_OF,
    INSTANCE,
    MEMBER,
    MODULE,
    NOTHING,
    SHAPE,
    TYPE_VARIABLE,
    Expression,
    builtin,
    called,
    element,
    has_tag,
    instance,
    last_name,
    own_instance,
    union,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BODY,
    CLASS,
    DEAD_END,
    EVERYTHING,
    EXPORT,
    FILE_BLOCK,
    FUNCTION,
    IMPORT,
    KEY,
    LOOSE,
    MEMBERS,
    SCOPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.python.values import Values, parameter_name
from llmtui.rag.parsing.walker import first_child

_EXITS = ("return_statement", "raise_statement", "continue_statement")
_PLAIN_DECORATORS = frozenset({"classmethod", "staticmethod", "property", "cached_property", "overload"})
_ALIAS_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*|_?[A-Z]\w*T")


class PythonWalker(Values):
    # Assignments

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
        if self.names_block == self.class_block and self._is_enum and right.type != "identifier":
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

    # Control flow

    def _branch(self, body: Node | None, test: Expression = None, rivals: int = 0) -> bool:
        """Visits statements that may not run. Returns whether they end by leaving."""
        statements = body.named_children if body else []
        leaves = bool(statements) and statements[-1].type in _EXITS
        outer = self.enter(DEAD_END if leaves else LOOSE, rivals=rivals)
        self.assume(test, True)
        for statement in statements:
            self.handlers[statement.kind_id](self, statement)
        self.leave(outer)
        return leaves

    on_block = _branch

    def on_if_statement(self, node: Node) -> Expression:
        rivals, test = len(self.scopes.blocks), self.field(node, "condition")
        leaves = self._branch(node.child_by_field_name("consequence"), test, rivals)
        if clauses := node.children_by_field_name("alternative"):
            outer = self.enter(LOOSE, rivals=rivals)
            self.assume(test, False)
            for clause in clauses:
                later = self.field(clause, "condition")
                body = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
                if self._branch(body, later, rivals) and clause.type == "else_clause" and len(clauses) == 1:
                    test, leaves = self.negated(test), not leaves
                self.assume(later, False)
            self.leave(outer)
        if leaves:
            self.assume(test, False)

    def on_while_statement(self, node: Node) -> Expression:
        self._branch(node.child_by_field_name("body"), self.field(node, "condition"))
        self.field(node, "alternative")

    def on_assert_statement(self, node: Node) -> Expression:
        self.assume(next(iter(self.parts(node)), None), True)

    def on_for_statement(self, node: Node) -> Expression:
        self.assign(node.child_by_field_name("left"), element(self.field(node, "right")))
        self.field(node, "body")
        self.field(node, "alternative")

    def on_with_statement(self, node: Node) -> Expression:
        method = "__aenter__" if self.source.startswith(b"async", node.start_byte) else "__enter__"
        for part in node.named_children:
            for item in part.named_children:
                value = item.child_by_field_name("value") if part.type == "with_clause" else None
                if value and value.type == "parenthesized_expression":
                    value = first_child(value)
                if value and value.type == "as_pattern":
                    manager = self.visit(first_child(value))
                    self.assign(value.child_by_field_name("alias"), (APPLY, manager, method))
                else:
                    self.visit(item)

    def on_except_clause(self, node: Node) -> Expression:
        outer = self.enter(LOOSE)
        for child in node.named_children:
            if child.type == "as_pattern":
                self.assign(child.child_by_field_name("alias"), self.annotation(first_child(child)))
            else:
                self.visit(child)
        self.leave(outer)

    def on_match_statement(self, node: Node) -> Expression:
        subjects = [self.visit(subject) for subject in node.children_by_field_name("subject")]
        rivals, body = len(self.scopes.blocks), node.child_by_field_name("body")
        for clause in body.named_children if body else ():
            outer = self.enter(LOOSE, rivals=rivals)
            for child in clause.named_children:
                if child.type != "case_pattern":
                    self.visit(child)
                elif (matched := self._pattern(child)) and len(subjects) == 1:
                    self.assume(self.type_test(subjects[0], matched), True)
            self.leave(outer)

    def _pattern(self, node: Node) -> Expression:
        """Binds the names in the pattern of a case, and returns the type that it matches."""
        parts = node.named_children
        if node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
            self.assign(parts[0] if parts else node, None)
            return None
        if node.type == "dotted_name":
            return self._path(parts) and None
        matched = None
        if node.type == "class_pattern" and parts:
            matched = INSTANCE, self._path(parts.pop(0).named_children), ()
        elif node.type == "keyword_pattern" and parts:
            self.use(parts.pop(0), KEY, None)
        elif node.type == "as_pattern" and len(parts) == 2:
            self.assign(parts[1], matched := self._pattern(parts[0]))
            return matched
        inner = [self._pattern(part) for part in parts]
        return union(*inner) if node.type in ("case_pattern", "union_pattern") and any(inner) else matched

    def _path(self, names: list[Node]) -> Expression:
        path = self.use(names[0]) if names else None
        for name in names[1:]:
            path = self.member(path, name)
        return path

    def on_return_statement(self, node: Node) -> Expression:
        self.returns.append(self.here(self.inner(node)) if node.named_child_count else NOTHING)

    def on_yield(self, node: Node) -> Expression:
        value = self.here(self.inner(node))
        is_delegated = any(child.type == "from" for child in node.children)
        self.returns.append(value if is_delegated else builtin("Iterable", value))

    # Definitions

    def on_decorated_definition(self, node: Node) -> Expression:
        words = []
        for child in node.named_children:
            if child.type == "decorator":
                value = self.callee(first_child(child))
                words.append(last_name(value[1] if has_tag(value, CALL_OF) else value))
            elif child.type == "function_definition":
                self.on_function_definition(child, words)
            else:
                self.visit(child)

    def on_function_definition(self, node: Node, decorators: list[str] | None = None) -> Expression:
        decorators = decorators or []
        name = node.child_by_field_name("name")
        number = self.define(name, node, "function")
        saved = self.names_block, self.outer_names, self.self_name
        has_receiver = self.names_block == self.class_block and "staticmethod" not in decorators
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
        parameters = self._parameters(node.child_by_field_name("parameters"))
        hint = node.child_by_field_name("return_type")
        declared, signature = self.annotation(hint), self.place
        self.enter(BODY)
        self.names_block, self.outer_names = self.place[1], frozenset()
        if has_receiver and parameters:
            receiver, own = parameters.pop(0)[0], own_instance(self.class_block)
            is_of_class = "classmethod" in decorators or self.text(receiver) == "cls"
            self.self_name = self.text(receiver)
            self.bind_local(receiver, TYPED, (CLASS_OF, own) if is_of_class else own)
        for parameter, kind, value in parameters:
            self.bind_local(parameter, kind, value and (AT, signature, value))
        returned = self.returned_by(node.child_by_field_name("body"))
        self.leave(outer)
        self.names_block, self.outer_names, self.self_name = saved
        result = declared if hint else returned
        if "contextmanager" in decorators or "asynccontextmanager" in decorators:
            result = builtin("ContextManager", element(result))
        elif not _PLAIN_DECORATORS.issuperset(decorators):  # A decorator may change what a call gives.
            result = union(result, None)
        types = [value for _, _, value in parameters]
        function = self.add_signature(signature, types, result, type_parameters, "overload" in decorators)
        if "setter" in decorators or "deleter" in decorators:
            function = NOTHING
        elif any(word.lower().endswith("property") for word in decorators):
            function = called(function)
        self.bind(self.text(name), FUNCTION, function, number, self.names_block)

    def _parameters(self, node: Node | None) -> list[tuple[Node, int, Expression]]:
        found = []
        for parameter in node.named_children if node else ():
            if parameter.type == "identifier":
                found.append((parameter, VARIABLE, None))
            elif name := parameter_name(parameter):
                hint, default = parameter.child_by_field_name("type"), self.field(parameter, "value")
                value = self.annotation(hint) if hint else default and union(default, None)
                if name.start_byte != parameter.start_byte:
                    is_mapping = self.source.startswith(b"**", parameter.start_byte)
                    value = builtin("dict", None, value) if is_mapping else builtin("list", value)
                found.append((name, TYPED if hint else VARIABLE, value))
        return found

    _is_enum = False

    def on_class_definition(self, node: Node) -> Expression:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("superclasses")
        number = self.define(name, node, "class")
        saved = self.names_block, self.class_block, self.class_number, self.self_name, self._is_enum
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
        written = [(base.type, self.annotation(base)) for base in (listed.named_children if listed else ())]
        bases = [base for form, base in written if form not in ("keyword_argument", "comment")]
        words = [last_name(base[1]) for base in bases if has_tag(base, INSTANCE)]
        block = len(self.scopes.blocks)
        self.add_shape(block, bases, type_parameters, number, "Protocol" in words)
        self.enter(MEMBERS)
        self.names_block = self.class_block = block
        self.class_number, self.self_name = number, ""
        self._is_enum = any(word.endswith(("Enum", "Flag")) for word in words)
        self.returned_by(node.child_by_field_name("body"))
        self.leave(outer)
        self.names_block, self.class_block, self.class_number, self.self_name, self._is_enum = saved
        self.bind(self.text(name), CLASS, (SHAPE, block), number, self.names_block)

    # Imports

    def on_import_statement(self, node: Node) -> Expression:
        for child in node.children_by_field_name("name"):
            path, alias = child.child_by_field_name("name") or child, child.child_by_field_name("alias")
            parts = self._module_parts(path) or [""]
            module = MODULE, "/".join(parts if alias else parts[:1])
            self.use(alias, IMPORT, NOTHING)
            self.bind(self.text(alias) or parts[0], ALIAS, module, block=self.names_block)

    def on_import_from_statement(self, node: Node) -> Expression:
        source = node.child_by_field_name("module_name")
        dots = self.text(first_child(source)).count(".") if source and source.type == "relative_import" else 0
        parts = self._module_parts(source.named_children[-1] if source and dots else source)
        module = MODULE, ("./" + "../" * (dots - 1) if dots else "") + "/".join(parts)
        if node.named_children[-1].type == "wildcard_import":
            self.bind(EVERYTHING, ALIAS, module, block=FILE_BLOCK)
        for child in node.children_by_field_name("name"):
            name = self.use(child.child_by_field_name("name") or child, IMPORT, module)
            alias = child.child_by_field_name("alias")
            self.bind(self.text(alias) or name, ALIAS, (MEMBER, module, name), block=self.names_block)
            self.use(alias, IMPORT)

    def _module_parts(self, node: Node | None) -> list[str]:
        names = node.named_children if node else ()
        return [self.use(name, IMPORT, NOTHING) for name in names if name.type == "identifier"]
