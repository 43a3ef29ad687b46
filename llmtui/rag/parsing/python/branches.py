"""Reads Python's branches and loops, which decide the type that a variable has on each line."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    APPLY,
    INSTANCE,
    NOTHING,
    Expression,
    builtin,
    element,
    union,
)
from llmtui.rag.parsing.facts import (
    DEAD_END,
    JUMPS,
    KEY,
    LOOSE,
)
from llmtui.rag.parsing.python.assignments import Assignments
from llmtui.rag.parsing.walker import first_child

_EXITS = ("return_statement", "raise_statement", "continue_statement")


class Branches(Assignments):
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
        outer = self.enter(JUMPS)
        self._branch(node.child_by_field_name("body"), self.field(node, "condition"))
        self.leave(outer)
        self.field(node, "alternative")

    def on_assert_statement(self, node: Node) -> Expression:
        self.assume(next(iter(self.parts(node)), None), True)

    def on_for_statement(self, node: Node) -> Expression:
        collection, outer = self.field(node, "right"), self.enter(JUMPS)
        self.assign(node.child_by_field_name("left"), element(collection))
        self.field(node, "body")
        self.leave(outer)
        self.field(node, "alternative")

    def on_try_statement(self, node: Node) -> Expression:
        outer = self.enter(JUMPS)
        self.children(node)
        self.leave(outer)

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
