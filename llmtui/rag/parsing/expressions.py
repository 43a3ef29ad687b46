"""The small language that the expressions and types of every parsed language are reduced to.

An expression is None if nothing is known of it, a string for a name, or else a tuple that starts with one of
the tags below. A type is written as the expression for a value of that type, so one evaluator serves both.
"""

from typing import Any

Expression = Any

(
    MEMBER,  # object, name
    CALL_OF,  # function, arguments, type arguments
    INSTANCE,  # the name of a type, type arguments
    CLASS_OF,  # an instance
    SHAPE,  # the block that holds the members of a class
    SUPER,  # the class whose bases are meant
    SIGNATURE,  # the number of a function among those of its file
    TYPE_VARIABLE,  # name, bound
    MODULE,  # the module as it is written, with slashes between its parts
    BUILTIN,  # a name that the language's stubs define
    UNION,  # any number of alternatives
    ITEMS,  # any number of items, as in a tuple
    INDEX,  # object, a position or None
    APPLY,  # object, the name of a method that is called with no arguments
    AWAIT,  # object
    ARGUMENT,  # a call with its earlier arguments, a position: the type that is wanted there
    PARAMETER,  # function, position
    AT,  # place, the expression to be read there
    TEST,  # what is known if it is true, and if it is false; each is a tuple of (subject, kind, type)
    TAGGED,  # the name of a field, the constants of which it holds one: what a test of a union wants
    LITERAL,  # its text, if it is a type
) = range(21)

PLAIN = (LITERAL,)  # a string, a number or the like, which has none of the repository's members
NOTHING = (UNION,)  # None, null or undefined
SELF = "self type"  # the type variable that stands for the object that a method is called on
_MOST_ITEMS = 8


def union(*alternatives: Expression) -> Expression:
    return alternatives[0] if len(alternatives) == 1 else (UNION, *alternatives)


def items(parts: list[Expression]) -> Expression:
    return ITEMS, *cut(parts, _MOST_ITEMS)


def cut(parts: list[Expression], most: int) -> list[Expression]:
    """Returns the first few expressions, with an unknown one in place of the rest."""
    return parts if len(parts) <= most else [*parts[:most], None]


def element(collection: Expression) -> Expression:
    return collection and (APPLY, (APPLY, collection, "__iter__"), "__next__")


def builtin(name: str, *arguments: Expression) -> Expression:
    return INSTANCE, (BUILTIN, name), arguments


def called(function: Expression) -> Expression:
    return CALL_OF, function, (), ()


def instance(block: int) -> Expression:
    return INSTANCE, (SHAPE, block), ()


def own_instance(block: int) -> Expression:
    return TYPE_VARIABLE, SELF, instance(block)


def has_tag(expression: Expression, tag: int) -> bool:
    return type(expression) is tuple and expression[0] == tag


def last_name(expression: Expression) -> str:
    """Returns the `c` of `a.b.c` or of `c`, and "" for any other expression."""
    if type(expression) is str:
        return expression
    return expression[2] if has_tag(expression, MEMBER) else ""


def dotted(expression: Expression) -> str:
    """Returns the text of `a.b.c`, with a question mark for a start that is no name."""
    names = []
    while has_tag(expression, MEMBER):
        _, expression, name = expression
        names.append(name)
    if has_tag(expression, MODULE):
        expression = expression[1].replace("/", ".")
    return ".".join([expression if type(expression) is str else "?", *reversed(names)])


def can_narrow(expression: Expression) -> bool:
    """True for `a`, `a.b` and `a.b.c`, whose types a test can narrow."""
    for _ in range(2):
        if has_tag(expression, MEMBER):
            expression = expression[1]
    return type(expression) is str


def constants_in(type_: Expression) -> set[str]:
    """Returns the values of a type like `"a" | Kind.B`. It is empty for any other type."""
    if has_tag(type_, UNION):
        parts = [constants_in(part) for part in type_[1:]]
        return set().union(*parts) if all(parts) else set()
    if has_tag(type_, INSTANCE) and has_tag(type_[1], MEMBER):
        return {dotted(type_[1])}
    return set(type_[1:]) if has_tag(type_, LITERAL) else set()
