"""Works out what a call gives back, and what it wants of its arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from llmtui.rag.navigation.inference.values import (
    OUTSIDE,
    UNKNOWN,
    Function,
    Given,
    Items,
    Mark,
    Object,
    Role,
    Type,
    Value,
    Variable,
    is_known,
    is_library,
    merged,
    substituted,
    with_role,
    without_variables,
)
from llmtui.rag.parsing.expressions import SELF
from llmtui.rag.parsing.facts import CALL

if TYPE_CHECKING:
    from llmtui.rag.navigation.inference.evaluator import Evaluator

_DEEPEST_MATCH = 4  # levels of type arguments in which a type parameter is looked for


class Arguments(NamedTuple):
    length: int = 0
    type_at: Callable[[int], Type] = lambda _: UNKNOWN
    """Few calls depend on their arguments, so each is worked out only on request."""
    types: tuple[Type, ...] = ()


class Calls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def result(self, callee: Type, arguments: Arguments) -> Type:
        made = [self._made(value, arguments) for value in callee if _is_class(value)]
        rest = tuple(value for value in callee if not _is_class(value))
        for function in self._chosen(self._functions(rest), arguments):
            signature = function.signature
            result = self._evaluator.evaluate(function.file, signature.result, signature.place)
            made.append(
                substituted(result, self._given(function, arguments)) if _is_generic(result) else result
            )
        if any(isinstance(value, Mark) for value in rest):
            made.append(UNKNOWN)
        return merged(made) if made else UNKNOWN

    def apply(self, receiver: Type, method: str) -> Type:
        """Returns the result of a method that the language itself calls, as a loop or an index does."""
        return self.result(self._evaluator.member(receiver, method, CALL), Arguments())

    def wanted(self, callee: Type, arguments: Arguments, position: int) -> Type:
        """Returns the declared type of a parameter, given the arguments that come before it."""
        functions = [one for one in self._functions(callee) if position < len(one.signature.parameters)]
        found = (
            substituted(self._parameter(one, position), self._given(one, arguments)) for one in functions
        )
        return merged(found) or UNKNOWN

    def _parameter(self, function: Function, position: int) -> Type:
        signature = function.signature
        return self._evaluator.evaluate(function.file, signature.parameters[position], signature.place)

    def _functions(self, callee: Type) -> list[Function]:
        found: list[Value] = []
        for value in without_variables(callee):
            if isinstance(value, Object):
                name = self._evaluator.language(value.file).constructor if _is_class(value) else "__call__"
                found += self._evaluator.member(with_role((value,), Role.INSTANCE), name, CALL)
                found += self._evaluator.classes.ancestry(value)  # Go's `type Handler func()`
            found.append(value)
        return [value for value in found if isinstance(value, Function)]

    def _made(self, value: Value, arguments: Arguments) -> Type:
        classes = self._evaluator.classes
        made = classes.instance((value,), list(arguments.types))
        if not isinstance(value, Object) or arguments.types or not arguments.length:
            return made
        if not (names := classes.type_parameters(value)):
            return made
        given = dict(pair for one in self._functions((value,)) for pair in self._given(one, arguments))
        return classes.instance((value,), [given.get(name, UNKNOWN) for name in names])

    def _chosen(self, functions: list[Function], arguments: Arguments) -> list[Function]:
        """Returns the functions, with only the best of each group of overloads."""
        groups: dict[object, list[Function]] = {}
        for function in functions:
            around = function.file.scopes.blocks[function.signature.place[1]][0]
            groups.setdefault((function.file, around, function.given), []).append(function)
        found = []
        for group in groups.values():
            overloads = [function for function in group if function.signature.is_overload]
            best = min(overloads, key=lambda one: self._misfit(one, arguments)) if overloads[1:] else None
            found += [best] if best else overloads or group
        return found

    def _misfit(self, function: Function, arguments: Arguments) -> tuple[bool, int]:
        count = len(function.signature.parameters)
        wrong = 0
        for position in range(min(count, arguments.length)):
            wanted, given = self._parameter(function, position), arguments.type_at(position)
            is_any = Mark.UNKNOWN in without_variables(wanted) and not any(map(_is_class, wanted))
            if not is_any and Mark.UNKNOWN not in given:
                wrong += not {_sort(value) for value in wanted} & {_sort(value) for value in given}
        return count < arguments.length, wrong

    def _given(self, function: Function, arguments: Arguments) -> Given:
        """Returns the types of the type parameters, as they are written or as the arguments imply."""
        signature = function.signature
        given = dict(function.given) | dict(zip(signature.type_parameters, arguments.types, strict=False))
        for name in signature.type_parameters[len(arguments.types) :]:
            given.pop(name, None)
        for position in range(min(arguments.length, len(signature.parameters))):
            if _is_generic(wanted := self._parameter(function, position)):
                self._match(wanted, arguments.type_at(position), given, _DEEPEST_MATCH)
        return tuple(given.items())

    def _match(self, wanted: Type, actual: Type, given: dict[str, Type], room: int) -> None:
        """Adds to `given` what the type parameters in `wanted` have to be for `actual` to fit it."""
        if not room or not is_known(actual):
            return
        for value in sorted(wanted, key=lambda value: isinstance(value, Variable)):
            before = len(given)
            if isinstance(value, Variable) and value.name != SELF:
                given.setdefault(value.name, with_role(actual, Role.INSTANCE) if value.is_class else actual)
            elif isinstance(value, Function):
                signature = value.signature
                result = self._evaluator.evaluate(value.file, signature.result, signature.place)
                if _is_generic(result := substituted(result, value.given)):
                    self._match(result, self.result(actual, Arguments()), given, room - 1)
            elif isinstance(value, Object):
                for name, inner in value.given:
                    self._match(inner, self._type_argument(actual, value, name), given, room - 1)
            if len(given) > before:
                return

    def _type_argument(self, actual: Type, wanted: Object, name: str) -> Type:
        if is_library(wanted.file) and wanted.shape.name in ("Iterable", "Array"):
            return self.apply(self.apply(actual, "__iter__"), "__next__")
        found = (self._evaluator.classes.as_ancestor(value, wanted) for value in actual)
        return merged(type_ for one in found if one for other, type_ in one.given if other == name)


def _is_class(value: Value) -> bool:
    return (
        value.is_class
        if isinstance(value, Variable)
        else isinstance(value, Object) and value.role is Role.CLASS
    )


def _sort(value: Value) -> str:
    if _is_class(value):
        return "class"
    return "function" if isinstance(value, Function) else "plain" if value in OUTSIDE else "object"


def _is_generic(type_: Type) -> bool:
    """True if a type parameter could be anywhere in the type."""
    for value in type_:
        if isinstance(value, Variable | Function) or (isinstance(value, Items) and _is_generic(value.whole)):
            return True
        if isinstance(value, Object) and (
            not value.shape.name or any(_is_generic(t) for _, t in value.given)
        ):
            return True
    return False
