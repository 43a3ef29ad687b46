"""Works out the type of an expression, as far as declarations, constructions and returns tell it."""

from typing import Any

from llmtui.rag.navigation.inference.calls import Arguments, Calls
from llmtui.rag.navigation.inference.classes import Classes
from llmtui.rag.navigation.inference.flow import last_test
from llmtui.rag.navigation.inference.names import Names
from llmtui.rag.navigation.inference.values import (
    OUTSIDE,
    UNKNOWN,
    Function,
    Hit,
    Items,
    Object,
    Role,
    Type,
    Value,
    Variable,
    bounded,
    is_found,
    is_known,
    is_library,
    merged,
    substituted,
    with_role,
)
from llmtui.rag.navigation.languages import Language, Languages
from llmtui.rag.navigation.view import Binding, File, View
from llmtui.rag.parsing import expressions as tags
from llmtui.rag.parsing.expressions import Expression
from llmtui.rag.parsing.facts import (
    ASSIGNED,
    CALL,
    NARROWED,
    NO_BLOCK,
    REFERENCE,
    TYPE,
    TYPED,
    VARIABLE,
    Place,
)

_DEEPEST = 60  # expressions within expressions, so that the stack cannot be exhausted


class Evaluator:
    def __init__(self, view: View) -> None:
        self.view = view
        self.languages = Languages(self)
        self.names, self.classes, self.calls = Names(self), Classes(self), Calls(self)
        self._types: dict[tuple[File, int, Place, int], Type] = {}
        self._depth = 0

    def language(self, file: File) -> Language:
        return self.languages[file.family]

    def evaluate(self, file: File, expression: Expression, place: Place, kind: int = REFERENCE) -> Type:
        """`expression` must be one of the file's own, since it is remembered by its identity."""
        if not expression:
            return UNKNOWN
        key = file, id(expression), place, kind
        if (found := self._types.get(key)) is not None:
            return found
        if self._depth >= _DEEPEST:
            return UNKNOWN
        self._types[key] = UNKNOWN  # What depends on itself finds this.
        self._depth += 1
        found = self._types[key] = bounded(self._evaluate(file, expression, place, kind))
        self._depth -= 1
        return found

    def _evaluate(self, file: File, expression: Any, place: Place, kind: int) -> Type:
        if type(expression) is str or expression[0] == tags.MEMBER:
            return self._named(file, expression, place, kind)

        def inner(part: Expression, kind: int = REFERENCE) -> Type:
            return self.evaluate(file, part, place, kind)

        def arguments(call: Any) -> Arguments:
            return Arguments(len(call[2]), lambda at: inner(call[2][at]), tuple(map(inner, call[3])))

        match expression:
            case (tags.CALL_OF, function, _, _):
                return self.calls.result(inner(function, CALL), arguments(expression))
            case (tags.INSTANCE, name, given):
                return self.classes.instance(inner(name, TYPE), list(map(inner, given)))
            case (tags.AT, other_place, value):
                return self.evaluate(file, value, other_place, kind)
            case (tags.SHAPE, block):
                return (Object(file, block, (), Role.CLASS),)
            case (tags.SUPER, child):
                return with_role(inner(child), Role.SUPER)
            case (tags.CLASS_OF, value):
                return with_role(inner(value), Role.CLASS)
            case (tags.SIGNATURE, number):
                return (Function(file, number),)
            case (tags.TYPE_VARIABLE, name, bound):
                return (Variable(name, inner(bound)),)
            case (tags.MODULE, name):
                return self.language(file).find_module(name, file) or UNKNOWN
            case (tags.BUILTIN, name):
                return self.type_of(self.language(file).in_library(name, TYPE))
            case (tags.UNION, *alternatives):
                return merged(map(inner, alternatives))
            case (tags.ITEMS, *written):
                parts, language = tuple(map(inner, written)), self.language(file)
                sequence = self.type_of(language.in_library(language.sequence, TYPE))
                return (Items(parts, self.classes.instance(sequence, [merged(parts) or UNKNOWN])),)
            case (tags.INDEX, holder, position):
                return merged(self._item(value, position) for value in inner(holder)) or UNKNOWN
            case (tags.APPLY, receiver, method):
                return self.calls.apply(inner(receiver), method)
            case (tags.AWAIT, awaited):
                return merged(map(self._awaited, inner(awaited)))
            case (tags.ARGUMENT, call, position):
                return self.calls.wanted(inner(call[1], CALL), arguments(call), position)
            case (tags.PARAMETER, function, position):
                return self.calls.wanted(inner(function), Arguments(), position)
        return OUTSIDE

    def _named(self, file: File, expression: Expression, place: Place, kind: int) -> Type:
        if kind != TYPE and tags.can_narrow(expression) and file.bound_in(NO_BLOCK, expression):
            own = self.names.in_scope(file, expression, place, kind) if type(expression) is str else []
            if test := last_test(file, expression, place, own):
                before, passes = self.evaluate(file, test.name, test.place), test.kind == NARROWED
                if tags.has_tag(test.value, tags.TAGGED):
                    return self.classes.tagged(before, test.value[1], set(test.value[2]), passes)
                return self.classes.narrowed(before, self.evaluate(file, test.value, test.place), passes)
        return self.type_of(self.names.hits(file, expression, place, kind))

    def member(self, receiver: Type, name: str, kind: int) -> Type:
        return self.type_of(self.names.members(receiver, name, kind))

    def type_of(self, hits: list[Hit]) -> Type:
        if len(hits) == 1:
            return self._type_of(hits[0])
        is_declared = [isinstance(hit.target, Binding) and hit.target.kind == TYPED for hit in hits]
        if not any(is_declared) or any(hit.given for hit in hits):
            return merged(map(self._type_of, hits)) if hits else UNKNOWN
        declared, assigned = (
            merged(self._type_of(hit) for hit, flag in zip(hits, is_declared, strict=True) if flag == wanted)
            for wanted in (True, False)
        )
        # After `x: Base = Child()`, x is a Child.
        known = {value.identity for value in declared if isinstance(value, Object) and value.given}
        is_closer = all(
            isinstance(v, Object) and not is_library(v.file) and v.identity not in known for v in assigned
        )
        return assigned if assigned and is_closer else declared

    def _type_of(self, hit: Hit) -> Type:
        binding = hit.target
        if not isinstance(binding, Binding):
            return (binding,)
        file = binding.file
        found = self.evaluate(file, binding.value, binding.place)
        if not found and binding.kind == VARIABLE:  # `let x` takes the type of what is assigned to it later.
            found = merged(
                self.evaluate(file, later.value, later.place)
                for later in file.bound_in(NO_BLOCK, binding.name)
                if later.kind == ASSIGNED
                and binding in self.names.in_scope(file, later.name, later.place, REFERENCE)
            )
        if hit.given:
            found = self.language(file).as_member(binding, substituted(found, hit.given))
        return found

    def _item(self, value: Value, position: int | None) -> Type:
        if isinstance(value, Items) and position is not None and position < len(value.parts):
            return value.parts[position]
        if isinstance(value, Object) and value.role is Role.CLASS:  # `Box[int]`
            return (value,)
        return self.calls.apply((value,), "__getitem__")

    def _awaited(self, value: Value) -> Type:
        is_awaitable = isinstance(value, Object) and is_found(
            self.names.members((value,), "__awaited__", CALL)
        )
        result = self.calls.apply((value,), "__awaited__") if is_awaitable else UNKNOWN
        return result if is_known(result) else (value,)
