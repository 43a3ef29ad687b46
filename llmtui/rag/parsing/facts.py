"""What is kept of a parsed file, and how it is packed. Unpacking needs no tree-sitter."""

import marshal
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from llmtui.rag.parsing.expressions import Expression, dotted

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# The ways in which a name is used, most informative first. An echo names a value without reading it, as a
# closing tag does. A key names a field in a literal or a call, a mention is in a string that no compiler
# checks, and a binding makes a parameter or a local variable.
DEFINITION, CALL, IMPORT, REFERENCE, TYPE, EXPORT, ECHO, KEY, MENTION, BINDING = range(10)
KIND_NAMES = ("definition", "call", "import", *["reference"] * 7)

# The kinds of block. A loose block only orders what happens, and a dead end is a loose block that control
# never leaves by its end. A loop or a `try` is a loose block with jumps, which control may leave from any
# line. Members are reached through an object, and a function's body runs later.
SCOPE, LOOSE, DEAD_END, JUMPS, MEMBERS, BODY = range(6)

# The kinds of binding. An alias is another name for the very same thing, as an import is. A typed variable
# has a declared type, and a field is only assigned to. The last three change the type of an existing name.
ALIAS, FUNCTION, CLASS, TYPE_NAME, TYPED, VARIABLE, FIELD, ASSIGNED, NARROWED, EXCLUDED = range(10)

TOP = -1  # the scope of code that is outside every definition
NO_DEFINITION = -1
FILE_BLOCK, EXPORTS_BLOCK, NO_BLOCK = 0, 1, -1
BARE = ""  # the receiver of a name that follows no dot
EVERYTHING = "*"  # the name that a wildcard import binds
DEFAULT, WHOLE_MODULE = "default", "module.exports"  # JavaScript's exports that have no name of their own
STATIC = "static "  # starts the bound name of a static member, where it may share its name with another
PACKAGE = "package name"  # bound to the name in a package clause
GLOBAL = "global "  # starts the bound name of what TypeScript declares for every file
FIXTURE = "fixture "  # starts a second bound name of a function that pytest passes to parameters by name
UNNAMED_IMPORT = "import"  # bound to each Go package that is imported under its own name

# A point in a file: the enclosing definition, the enclosing block, and the number of bindings before it.
Place = tuple[int, int, int]


class Definition(NamedTuple):
    name: str
    kind: str
    """function, class, module, impl, variable, value (a variable whose initialiser counts as its body), or
    property (a function that belongs to a JavaScript object)."""
    line: int
    end_line: int
    scope: int
    """The index of the enclosing definition among the file's definitions, or TOP."""
    owner: str
    """The type that it is a member of, also where Go or Rust define it outside that type."""
    bases: list[str]


class Outline(NamedTuple):
    definitions: list[Definition]
    aliases: dict[str, list[str]]
    """For a name, the other names that are bound to it by an import, an export or an assignment."""


class Shape(NamedTuple):
    """A class, or an object or type that is written in place."""

    place: Place
    bases: tuple[Expression, ...]
    type_parameters: tuple[str, ...]
    name: str
    is_interface: bool
    """True if a class can stand in for it without inheriting from it."""


class Signature(NamedTuple):
    """A function, or a type alias, which is a function from type arguments to a type."""

    place: Place
    parameters: tuple[Expression, ...]
    result: Expression
    type_parameters: tuple[str, ...]
    is_overload: bool


class Scopes(NamedTuple):
    """What each name of a file is bound to. The records are plain tuples until they are needed."""

    blocks: list[tuple[int, int, int]]
    """For each block: its parent, its kind, and a number that it shares with the other branches of an if."""
    bindings: dict[Any, list[tuple[Any, ...]]]
    shapes: dict[int, tuple[Any, ...]]
    signatures: list[tuple[Any, ...]]


class Use(NamedTuple):
    name: str
    line: int
    kind: int
    place: Place
    receiver: Expression
    """The `a.b` of `a.b.name`, or BARE."""

    @property
    def scope(self) -> int:
        return self.place[0]

    @property
    def qualifier(self) -> str:
        return dotted(self.receiver)


# For each name, the other `Use` fields of all its uses in one flat list, which packs far faster than records.
Uses = dict[str, list[Any]]


class Facts(NamedTuple):
    declared: str
    """The names that are defined, inherited from or given an alias, separated by spaces.

    A query checks here first, to avoid unpacking `outline`.
    """
    is_exact: bool
    """True if the grammar read the whole file. If not, its names have to be matched as words too."""
    outline: bytes
    names: bytes
    """The uses and the scopes, which share many expressions and so pack smaller together."""


NO_FACTS = Facts("", False, b"", b"")
_COMPRESSOR = zstd.ZstdCompressor(1)  # Making one takes as long as packing a file.


def empty_scopes() -> Scopes:
    return Scopes([(NO_BLOCK, SCOPE, 0), (NO_BLOCK, MEMBERS, 0)], {}, {}, [])


def pack(uses: Uses, outline: Outline, scopes: Scopes, *, is_exact: bool) -> Facts:
    definitions, aliases = outline
    declared = {definition.name for definition in definitions}
    declared.update(aliases, (base for definition in definitions for base in definition.bases))
    plain = list(map(tuple, definitions)), aliases
    return Facts(f" {' '.join(declared)} ", is_exact, packed(plain), packed((uses, tuple(scopes))))


def packed(value: Any) -> bytes:
    return _COMPRESSOR.compress(marshal.dumps(value), _COMPRESSOR.FLUSH_FRAME)


def unpacked(data: bytes) -> Any:
    return marshal.loads(zstd.decompress(data))


def unpack_outline(data: bytes) -> Outline:
    definitions, aliases = unpacked(data) if data else ((), {})
    return Outline(list(map(Definition._make, definitions)), aliases)


def unpack_names(data: bytes) -> tuple[Uses, Scopes]:
    uses, scopes = unpacked(data) if data else ({}, empty_scopes())
    return uses, Scopes(*scopes)


def uses_of(uses: Uses, name: str) -> Iterator[Use]:
    fields = uses.get(name, [])
    return (Use(name, *fields[start : start + 4]) for start in range(0, len(fields), 4))
