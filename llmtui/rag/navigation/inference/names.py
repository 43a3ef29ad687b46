"""Follows names through scopes, imports and members to their bindings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from llmtui.rag.navigation.inference.values import (
    NOT_FOUND,
    Hit,
    Items,
    Mark,
    Module,
    Object,
    Role,
    Type,
    Value,
    Variable,
    is_found,
    is_library,
    without_variables,
)
from llmtui.rag.navigation.view import Binding, File
from llmtui.rag.parsing.expressions import MEMBER, MODULE, SELF, Expression, has_tag
from llmtui.rag.parsing.facts import (
    ALIAS,
    BODY,
    EVERYTHING,
    FIELD,
    FILE_BLOCK,
    FUNCTION,
    MEMBERS,
    NO_BLOCK,
    STATIC,
    TYPED,
    Place,
)

if TYPE_CHECKING:
    from llmtui.rag.navigation.inference.evaluator import Evaluator

_MOST_HOPS = 40  # through imports, so that a long chain cannot exhaust the stack


class Names:
    """`kind` is always the way in which the name is used, since some languages keep types apart."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._followed: dict[tuple[Binding, int], list[Hit]] = {}
        self._members: dict[tuple[Value, str, int], list[Hit]] = {}
        self._tried: set[tuple[Binding, str]] = set()
        """The wildcards that the current search has entered, so that it enters each just once."""
        self._hops = 0

    def hits(self, file: File, expression: Expression, place: Place, kind: int) -> list[Hit]:
        """Returns what a name, a member or any other expression leads to."""
        if type(expression) is str:
            return self._bare(file, expression, place, kind)
        if not has_tag(expression, MEMBER):
            return [Hit(value) for value in self._evaluator.evaluate(file, expression, place)]
        _, receiver, name = expression
        found = self.members(self._evaluator.evaluate(file, receiver, place), name, kind)
        if is_found(found) or type(receiver) is not str:
            return found
        holders = (hit.target for hit in self._bare(file, receiver, place, kind))
        added = (self._attached(one, name) for one in holders if isinstance(one, Binding))
        return [hit for bindings in added for hit in self.through(bindings, kind)] or found

    def _attached(self, holder: Binding, name: str) -> list[Binding]:
        """Returns the `Menu.Item` that is assigned beside a function or a variable `Menu`."""
        return holder.file.bound_in(FILE_BLOCK, f"{holder.name}.{name}") if holder.block == FILE_BLOCK else []

    def in_scope(self, file: File, name: str, place: Place, kind: int) -> list[Binding]:
        """Returns the bindings that a bare name has in the blocks around it."""
        language, blocks = self._evaluator.language(file), file.scopes.blocks
        by_block, block, is_later = file.bound(name), place[1], False
        while block != NO_BLOCK and (by_block or language.inherits_bare_names):
            parent, form, _ = blocks[block]
            bindings = by_block.get(block, [])
            if form == MEMBERS and language.inherits_bare_names:
                inherited = (hit.target for hit in self.members((Object(file, block),), name, kind))
                bindings = [one for one in inherited if isinstance(one, Binding)]
            fitting = [binding for binding in bindings if language.fits(binding, kind)]
            if fitting and (found := language.visible(fitting, place, form, is_later)):
                return found
            block, is_later = parent, is_later or form == BODY
        return []

    def _bare(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        if bindings := self.in_scope(file, name, place, kind):
            return self.through(bindings, kind)
        return self._evaluator.language(file).beyond_file(file, name, place, kind) or NOT_FOUND

    def through(self, bindings: list[Binding], kind: int) -> list[Hit]:
        """Returns the bindings, with each import or export replaced by what it leads to."""
        found: list[Hit] = []
        for binding in bindings:
            found += self._follow(binding, kind) if binding.kind == ALIAS else [Hit(binding)]
        if len(found) > 1:
            fits = self._evaluator.language(bindings[0].file).fits
            return [h for h in found if not isinstance(h.target, Binding) or fits(h.target, kind)] or found
        return found

    def _follow(self, alias: Binding, kind: int) -> list[Hit]:
        if (alias, kind) not in self._followed and self._hops < _MOST_HOPS:
            self._followed[alias, kind] = NOT_FOUND  # A circle of imports finds this, and stops.
            self._hops += 1
            found = self.hits(alias.file, alias.value, alias.place, kind)
            if has_tag(alias.value, MODULE):
                language = self._evaluator.language(alias.file)
                modules = [hit.target for hit in found if isinstance(hit.target, Module)]
                found = [hit for module in modules for hit in language.whole(module, kind)] + found
            self._leave()
            self._followed[alias, kind] = found
        return self._followed.get((alias, kind), NOT_FOUND)

    def _leave(self) -> None:
        self._hops -= 1
        if not self._hops:
            self._tried.clear()

    def by_wildcard(self, file: File, block: int, name: str, kind: int) -> list[Hit]:
        """Returns what the wildcard imports of a block give for a name. The last one that has it wins."""
        for wildcard in reversed(file.bound_in(block, EVERYTHING)):
            if (wildcard, name) in self._tried or self._hops >= _MOST_HOPS:
                continue
            self._tried.add((wildcard, name))
            self._hops += 1
            sources = self._evaluator.evaluate(file, wildcard.value, wildcard.place)
            found = [hit for source in sources for hit in self._look_into(source, name, kind)]
            self._leave()
            if any(not isinstance(hit.target, Mark) for hit in found):
                self._tried.discard((wildcard, name))
                return found
        return []

    def members(self, type_: Type, name: str, kind: int) -> list[Hit]:
        found: list[Hit] = []
        for value in type_:
            if (value, name, kind) not in self._members:
                self._members[value, name, kind] = self._look_into(value, name, kind)
            found += self._members[value, name, kind]
        return found or NOT_FOUND

    def _look_into(self, value: Value, name: str, kind: int) -> list[Hit]:
        if isinstance(value, Module):
            return self._evaluator.languages[value.family].member(value, name, kind) or NOT_FOUND
        if isinstance(value, Items):
            return self.members(value.whole, name, kind)
        if isinstance(value, Variable):
            own = ((SELF, (value._replace(is_class=False),)),)
            hits = self.members(without_variables((value,)), name, kind)
            return [
                Hit(target, (*(pair for pair in given if pair[0] != SELF), *own)) for target, given in hits
            ]
        if not isinstance(value, Object):
            return [Hit(value)] if value is Mark.OUTSIDE else NOT_FOUND
        if name == "prototype" and value.role is Role.CLASS:
            return [Hit(value._replace(role=Role.INSTANCE))]
        found = (value.role is Role.CLASS and self._inherited(value, STATIC + name, kind)) or self._inherited(
            value, name, kind
        )
        if not found and value.role is Role.SUPER:  # `super` in a static method
            found = self._inherited(value, STATIC + name, kind)
        return found or ([Hit(Mark.OUTSIDE)] if is_library(value.file) else NOT_FOUND)

    def _inherited(self, receiver: Object, name: str, kind: int) -> list[Hit]:
        language = self._evaluator.language(receiver.file)
        own = ((SELF, (receiver._replace(role=Role.INSTANCE),)),)
        assigned: list[Hit] = []
        for holder in self._evaluator.classes.ancestry(receiver)[receiver.role is Role.SUPER :]:
            if holder is Mark.UNKNOWN and language.first_base_wins:
                break
            if not isinstance(holder, Object):
                continue
            bindings = holder.file.bound_in(holder.block, name) or language.attached(holder, name)
            bindings = [binding for binding in bindings if language.fits(binding, kind)] or bindings
            given = holder.given if any(pair[0] == SELF for pair in holder.given) else holder.given + own
            declared = [binding for binding in bindings if binding.kind in (TYPED, FUNCTION)]
            found = [Hit(hit.target, given) for hit in self.through(declared or bindings, kind)]
            if declared:
                return found
            assigned += found
            if any(binding.kind != FIELD for binding in bindings):
                break
        return assigned
