"""Tells which of a name's bindings can be in force at a place."""

from typing import Any

from llmtui.rag.navigation.inference.names import Names
from llmtui.rag.navigation.view import Binding, File
from llmtui.rag.parsing.expressions import Expression, can_narrow
from llmtui.rag.parsing.facts import ASSIGNED, DEAD_END, FUNCTION, JUMPS, NO_BLOCK, REFERENCE, TYPED, Place


def blocks_around(file: File, block: int) -> list[int]:
    blocks, around = file.scopes.blocks, []
    while block != NO_BLOCK:
        around.append(block)
        block = blocks[block][0]
    return around


def last_assigned(bindings: list[Binding], place: Place) -> list[Binding]:
    """Returns the assignments whose values a variable may have at `place`, and its declaration if any."""
    earlier = [binding for binding in bindings if binding.place[2] < place[2]]
    if len(earlier) <= 1:
        return earlier
    around = blocks_around(earlier[0].file, place[1])
    found = []
    for binding in reversed(earlier):
        if _can_reach(binding, around):
            found.append(binding)
        if binding.place[1] in around:
            break
    if found and found[-1].kind == FUNCTION:  # with its overloads, or a property with its setter
        found += (one for one in earlier if one.kind == FUNCTION and one.place[1] == found[-1].place[1])
    declared = [binding for binding in earlier if binding.kind == TYPED][-1:]
    if declared and declared[0] in found:
        return declared
    return sorted({*(found or earlier), *declared}, key=lambda binding: binding.place[2])


def _can_reach(binding: Binding, around: list[int]) -> bool:
    """False if the binding is in a branch that returns, or in another branch of the same if."""
    blocks, block = binding.file.scopes.blocks, binding.place[1]
    while block not in around:
        block, kind, rivals = blocks[block]
        if kind == DEAD_END or (rivals and any(blocks[other][2] == rivals for other in around)):
            return False
    return True


def passed_over(names: Names, file: File, written: Expression, place: Place) -> list[Binding]:
    """Returns the assignments to a variable or a field that its type at `place` does not take in.

    A declared type covers all that is assigned, so such a name has none.
    """
    if not can_narrow(written):
        return []
    assigned = [one for one in file.bound_in(NO_BLOCK, written) if one.kind == ASSIGNED]
    if type(written) is str:
        own = names.in_scope(file, written, place, REFERENCE)
        blocks = {one.block for one in own}
        assigned = [
            one
            for one in assigned
            if any(other.block in blocks for other in names.in_scope(file, written, one.place, REFERENCE))
        ]
        assigned += _after_a_jump(own, place) if own else ()
    elif assigned:
        own = [
            hit.target for hit in names.hits(file, written, place, REFERENCE) if type(hit.target) is Binding
        ]
    return assigned if assigned and all(one.kind != TYPED for one in own) else []


def _after_a_jump(own: list[Binding], place: Place) -> list[Binding]:
    """Returns the bindings that reach `place` only by a loop's next round, `continue` or an exception."""
    first = own[0]
    file, found = first.file, []
    for other in file.bound_in(first.block, first.name):
        if other.place[2] > first.place[2] and other not in own:
            jumps = {
                block
                for block in blocks_around(file, other.place[1])
                if file.scopes.blocks[block][1] == JUMPS
            }
            jumps -= {*blocks_around(file, first.place[1])}
            if jumps and (other.place[2] < place[2] or not jumps.isdisjoint(blocks_around(file, place[1]))):
                found.append(other)
    return found


def last_test(file: File, subject: Any, place: Place, bindings: list[Binding]) -> Binding | None:
    """Returns the latest test of `subject` that holds at `place`, if none of `bindings` undid it."""
    tests = file.bound_in(NO_BLOCK, subject)
    if not tests:
        return None
    moments = (binding.place[2] for binding in bindings)
    start, around = max((m for m in moments if m < place[2]), default=-1), blocks_around(file, place[1])
    holding = (
        test for test in reversed(tests) if start < test.place[2] < place[2] and test.place[1] in around
    )
    latest = next(holding, None)
    return None if latest and latest.kind == ASSIGNED else latest
