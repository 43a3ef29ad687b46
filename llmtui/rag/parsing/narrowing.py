"""Records what a test such as `isinstance` tells about the type of a name."""

from typing import Any

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    PLAIN,
    TEST,
    Expression,
    can_narrow,
    has_tag,
    union,
)
from llmtui.rag.parsing.facts import (
    EXCLUDED,
    LOOSE,
    NARROWED,
    NO_BLOCK,
)
from llmtui.rag.parsing.walker import Walker


class Narrowing(Walker):
    def type_test(self, subject: Expression, wanted: Expression) -> Expression:
        if not can_narrow(subject):
            return PLAIN
        return TEST, ((subject, NARROWED, wanted),), ((subject, EXCLUDED, wanted),)

    def negated(self, test: Expression) -> Expression:
        return (TEST, test[2], test[1]) if has_tag(test, TEST) else PLAIN

    def assume(self, test: Expression, holds: bool) -> None:
        for subject, kind, wanted in _known(test, holds):
            self.bind(subject, kind, wanted, block=NO_BLOCK)

    def visit_assuming(self, test: Expression, holds: bool, node: Node | None) -> Expression:
        if not _known(test, holds):
            return self.visit(node)
        outer = self.enter(LOOSE)
        self.assume(test, holds)
        value = self.visit(node)
        value = value if has_tag(value, TEST) else self.here(value)
        self.leave(outer)
        return value

    def logical(self, node: Node, is_and: bool) -> Expression:
        left = self.field(node, "left")
        right = self.visit_assuming(left, is_and, node.child_by_field_name("right"))
        if known := _known(left, is_and) + _known(right, is_and):
            return (TEST, known, ()) if is_and else (TEST, (), known)
        return right if is_and else union(left, right)


def _known(test: Expression, holds: bool) -> tuple[Any, ...]:
    return test[1 if holds else 2] if has_tag(test, TEST) else ()
