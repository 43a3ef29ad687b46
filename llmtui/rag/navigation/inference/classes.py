"""Works out what classes inherit from, and what their type parameters stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from llmtui.rag.navigation.inference.values import (
    UNKNOWN,
    Function,
    Items,
    Mark,
    Object,
    Role,
    Type,
    Value,
    Variable,
    merged,
    substituted,
    with_role,
    without_variables,
)
from llmtui.rag.navigation.view import Binding, File
from llmtui.rag.parsing.expressions import INSTANCE, constants_in, has_tag, last_name
from llmtui.rag.parsing.facts import REFERENCE

if TYPE_CHECKING:
    from llmtui.rag.navigation.inference.evaluator import Evaluator

_MOST_GENERATIONS = 40


class Classes:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._ancestries: dict[Object, list[Value]] = {}
        self._open: set[tuple[File, int]] = set()

    def ancestry(self, child: Object) -> list[Value]:
        """Returns a class and all its bases, in the order in which a member is looked for."""
        child = child._replace(role=Role.INSTANCE)
        if child in self._ancestries:
            return self._ancestries[child]
        if child.identity in self._open or len(self._open) > _MOST_GENERATIONS:
            return [child]
        self._open.add(child.identity)
        shape = child.shape
        found: dict[object, Value] = {child.identity: child}
        for written in shape.bases:
            bases = substituted(self._evaluator.evaluate(child.file, written, shape.place), child.given)
            for base in without_variables(bases):
                for one in self.ancestry(base) if isinstance(base, Object) else [base]:
                    # A base that several classes share comes after all of them.
                    key = one.identity if isinstance(one, Object) else one
                    if key != child.identity:
                        found.pop(key, None)
                        found[key] = one
        self._open.remove(child.identity)
        self._ancestries[child] = list(found.values())
        return self._ancestries[child]

    def as_ancestor(self, child: Value, ancestor: Object) -> Object | None:
        """Returns `ancestor` with the type arguments that `child` gives it, or None if it is not one."""
        bases = self.ancestry(child) if isinstance(child, Object) else ()
        return next(
            (one for one in bases if isinstance(one, Object) and one.identity == ancestor.identity), None
        )

    def type_parameters(self, holder: Object) -> tuple[str, ...]:
        shape = holder.shape
        if shape.type_parameters:
            return shape.type_parameters
        # Before version 3.12, Python names them only among the arguments of the bases.
        bases = [base for base in shape.bases if has_tag(base, INSTANCE)]
        bases.sort(key=lambda base: last_name(base[1]) not in ("Generic", "Protocol"))
        types = (self._evaluator.evaluate(holder.file, one, shape.place) for base in bases for one in base[2])
        return tuple(
            dict.fromkeys(value.name for type_ in types for value in type_ if isinstance(value, Variable))
        )

    def instance(self, named: Type, arguments: list[Type]) -> Type:
        """Returns an object of the type that a class, an alias or a type parameter names."""
        return merged(self._instance(value, arguments) for value in named) or UNKNOWN

    def _instance(self, value: Value, arguments: list[Type]) -> Type:
        if isinstance(value, Function):
            signature = value.signature
            aliased = self._evaluator.evaluate(value.file, signature.result, signature.place)
            return substituted(aliased, tuple(zip(signature.type_parameters, arguments, strict=False)))
        if isinstance(value, Object) and value.role is not Role.CLASS:
            return UNKNOWN
        if isinstance(value, Object) and arguments:
            value = value._replace(given=tuple(zip(self.type_parameters(value), arguments, strict=False)))
        return with_role((value,), Role.INSTANCE)

    def narrowed(self, old: Type, wanted: Type, passes: bool) -> Type:
        """Returns what is left of `old` once a test for the type `wanted` has passed or failed."""
        classes = [value for value in without_variables(wanted) if isinstance(value, Object)]
        fitting = [
            value
            for value in old
            for one in without_variables(value.whole if isinstance(value, Items) else (value,))
            if any(self.as_ancestor(one, other) for other in classes)
        ]
        if not passes:
            return tuple(value for value in old if value not in fitting) or old
        if not classes:
            return merged([old, UNKNOWN]) if Mark.OUTSIDE not in wanted else wanted
        unmet = [one for one in classes if not any(self.as_ancestor(value, one) for value in fitting)]
        is_exhaustive = fitting and all(isinstance(value, Object) for value in old)
        below = [c for c in unmet if any(isinstance(v, Object) and self.as_ancestor(c, v) for v in old)]
        return merged([tuple(fitting), tuple(below if is_exhaustive else unmet)])

    def tagged(self, old: Type, field: str, constants: set[str], passes: bool) -> Type:
        """Returns what is left of a union once `field` is known to be among the constants, or not to be."""
        tags = {value: self._tags(value, field) for value in old}
        if not any(own & constants for own in tags.values()):  # The constants may be spelled another way.
            return old
        kept = (v for v, own in tags.items() if not own or (own & constants if passes else own - constants))
        return tuple(kept) or old

    def _tags(self, value: Value, field: str) -> set[str]:
        hit, *others = self._evaluator.names.members((value,), field, REFERENCE)
        return constants_in(hit.target.value) if isinstance(hit.target, Binding) and not others else set()
