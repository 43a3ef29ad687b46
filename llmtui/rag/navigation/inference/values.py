"""What an expression can stand for. A `Type` lists the alternatives, and None or null is never among them."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from llmtui.rag.navigation.view import Binding, File
from llmtui.rag.parsing.facts import Shape, Signature

_MOST_ALTERNATIVES = 32
_MOST_VALUES = 500  # in one type, with those in its type arguments


class Mark(Enum):
    UNKNOWN = auto()
    OUTSIDE = auto()
    """A literal, or something that is named in a library. Its members are not the repository's."""
    FOREIGN = auto()
    """An object of a library's type. One of the repository's classes may stand in for it."""


class Role(Enum):
    INSTANCE = auto()
    CLASS = auto()
    SUPER = auto()


class Module(NamedTuple):
    family: str | None
    key: str
    """The module's path from the root of the repository, with no suffix."""


class Object(NamedTuple):
    """A class or an instance of it, known by the block that holds its members."""

    file: File
    block: int
    given: "Given" = ()
    role: Role = Role.INSTANCE

    @property
    def shape(self) -> Shape:
        return Shape(*self.file.scopes.shapes[self.block])

    @property
    def identity(self) -> tuple[File, int]:
        return self.file, self.block


class Function(NamedTuple):
    file: File
    number: int
    given: "Given" = ()

    @property
    def signature(self) -> Signature:
        return Signature(*self.file.scopes.signatures[self.number])


class Items(NamedTuple):
    """A tuple or a short list, with a type for each position."""

    parts: tuple["Type", ...]
    whole: "Type"


class Variable(NamedTuple):
    """A type parameter that has not been given a type."""

    name: str
    bound: "Type"
    is_class: bool = False


Value: TypeAlias = Mark | Module | Object | Function | Items | Variable
Type: TypeAlias = tuple[Value, ...]
Given: TypeAlias = tuple[tuple[str, Type], ...]
"""The types that type parameters have been given."""

UNKNOWN: Type = (Mark.UNKNOWN,)
OUTSIDE: Type = (Mark.OUTSIDE,)


class Hit(NamedTuple):
    """What a name leads to."""

    target: Binding | Value
    given: Given = ()


NOT_FOUND = [Hit(Mark.UNKNOWN)]


def is_library(file: File) -> bool:
    """True for the stubs of a language, whose path is not one of the repository."""
    return file.path.startswith("/")


def is_found(hits: list[Hit]) -> bool:
    return any(hit.target is not Mark.UNKNOWN for hit in hits)


def is_known(type_: Type) -> bool:
    return any(value is not Mark.UNKNOWN for value in type_)


def merged(types: Iterable[Type]) -> Type:
    values = tuple(dict.fromkeys(value for type_ in types for value in type_))
    return values if len(values) <= _MOST_ALTERNATIVES else values[:_MOST_ALTERNATIVES] + UNKNOWN


def bounded(type_: Type) -> Type:
    """Returns the type, without its type arguments if they have grown too many to compare quickly."""
    pending = list(type_)
    for value in pending:
        if len(pending) > _MOST_VALUES:
            return merged(map(_without_arguments, type_))
        if isinstance(value, Object | Function):
            pending += (inner for _, argument in value.given for inner in argument)
        elif isinstance(value, Items):
            pending += (inner for part in (*value.parts, value.whole) for inner in part)
        elif isinstance(value, Variable):
            pending += value.bound
    return type_


def _without_arguments(value: Value) -> Type:
    return (value._replace(given=()),) if isinstance(value, Object | Function) else UNKNOWN


def with_role(type_: Type, role: Role) -> Type:
    """Turns classes into their instances, or instances into their classes."""
    return tuple(_with_role(value, role) for value in type_)


def _with_role(value: Value, role: Role) -> Value:
    if isinstance(value, Object):
        return value._replace(role=role)
    if isinstance(value, Variable):
        return value._replace(is_class=role is Role.CLASS)
    return Mark.FOREIGN if value in (Mark.OUTSIDE, Mark.FOREIGN) else Mark.UNKNOWN


def without_variables(type_: Type) -> Type:
    """Returns the type with each type parameter replaced by its bound."""
    if not any(isinstance(value, Variable) for value in type_):
        return type_
    return merged(_bound_of(value) if isinstance(value, Variable) else (value,) for value in type_)


def _bound_of(variable: Variable) -> Type:
    bound = without_variables(variable.bound)
    return with_role(bound, Role.CLASS) if variable.is_class else bound


def substituted(type_: Type, given: Given) -> Type:
    return merged(_substituted(value, given) for value in type_) if given else type_


def _substituted(value: Value, given: Given) -> Type:
    if isinstance(value, Variable):
        found = next((type_ for name, type_ in given if name == value.name), (value,))
        return with_role(found, Role.CLASS) if value.is_class else found
    if isinstance(value, Items):
        return (
            Items(tuple(substituted(part, given) for part in value.parts), substituted(value.whole, given)),
        )
    if not isinstance(value, Object | Function):
        return (value,)
    own = {name: substituted(type_, given) for name, type_ in value.given}
    # What is written in place may mention any type parameter around it.
    if isinstance(value, Function) or not value.shape.name:
        own |= {name: type_ for name, type_ in given if name not in own}
    return (value._replace(given=tuple(own.items())),)
