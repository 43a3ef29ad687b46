"""What is kept of a parsed file, and how it is packed. Unpacking needs no tree-sitter."""

import marshal
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

# The ways in which a name is used, the most telling first. A binding is a parameter or a local variable.
DEFINITION, CALL, IMPORT, REFERENCE, BINDING = range(5)
KIND_NAMES = ("definition", "call", "import", "reference", "reference")

TOP = -1  # the scope of what stands in no definition
UNKNOWN_OBJECT = "?"  # the qualifier of `make().name`
EVERYTHING = "*"


class Definition(NamedTuple):
    name: str
    kind: str
    """function, class, module, impl, variable, value (a variable whose initialiser counts as its body), or
    property (a function that belongs to a JavaScript object)."""
    line: int
    end_line: int
    scope: int
    """The position in the file's definitions of the one that holds it, or TOP."""
    owner: str
    """The type that it is a member of, also where Go or Rust define it outside that type."""
    receiver: str
    """What a Go method calls its object."""
    bases: list[str]


class Import(NamedTuple):
    local: str
    """The name that it binds, or EVERYTHING."""
    module: str
    """With slashes, and starting with a dot if it is relative. Empty for another name in this very file."""
    name: str
    """What is taken from the module. Empty for the module itself."""


class Outline(NamedTuple):
    definitions: list[Definition]
    imports: list[Import]
    is_parsed: bool = True
    """If not, names in the file can only be matched as words."""


class Use(NamedTuple):
    name: str
    line: int
    kind: int
    scope: int
    qualifier: str
    """The `a.b` of `a.b.name`."""


# For each name, the other fields of its uses one after another, which is far quicker to pack than records.
Uses = dict[str, list[Any]]


def pack(uses: Uses, outline: Outline) -> tuple[bytes, bytes]:
    plain = [[tuple(record) for record in records] for records in (outline.definitions, outline.imports)]
    return zlib.compress(marshal.dumps(uses), 1), zlib.compress(marshal.dumps([*plain, outline.is_parsed]), 1)


def unpack_outline(packed: bytes) -> Outline:
    definitions, imports, is_parsed = marshal.loads(zlib.decompress(packed)) if packed else ((), (), False)
    return Outline(list(map(Definition._make, definitions)), list(map(Import._make, imports)), is_parsed)


def unpack_uses(packed: bytes) -> Uses:
    return marshal.loads(zlib.decompress(packed)) if packed else {}


def uses_of(uses: Uses, name: str) -> Iterator[Use]:
    fields = uses.get(name, [])
    return (Use(name, *fields[start : start + 4]) for start in range(0, len(fields), 4))
