"""What is kept of a parsed file, and how it is packed. Unpacking needs no tree-sitter."""

import marshal
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

# The ways in which a name is used, most informative first. A binding is a parameter or a local variable.
DEFINITION, CALL, IMPORT, REFERENCE, BINDING = range(5)
KIND_NAMES = ("definition", "call", "import", "reference", "reference")

TOP = -1  # the scope of code that is outside every definition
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
    """The index of the enclosing definition among the file's definitions, or TOP."""
    owner: str
    """The type that it is a member of, also where Go or Rust define it outside that type."""
    receiver: str
    """The name of a Go method's receiver."""
    bases: list[str]


class Import(NamedTuple):
    local: str
    """The name that it binds, or EVERYTHING."""
    module: str
    """The module, with slashes and a leading dot if it is relative. Empty for an alias within the file."""
    name: str
    """What is taken from the module. Empty for the module itself."""


class Outline(NamedTuple):
    definitions: list[Definition]
    imports: list[Import]
    hints: list[tuple[int, str, str]]
    """The scope, the name and the type of each variable that is declared with one."""


class Use(NamedTuple):
    name: str
    line: int
    kind: int
    scope: int
    qualifier: str
    """The `a.b` of `a.b.name`."""


# For each name, the other `Use` fields of all its uses in one flat list, which packs far faster than records.
Uses = dict[str, list[Any]]


class Facts(NamedTuple):
    declared: str
    """The names that are defined, inherited from or part of an alias, separated by spaces.

    A query checks here first, to avoid unpacking `outline`.
    """
    is_exact: bool
    """True if the grammar read the whole file. If not, its names have to be matched as words too."""
    outline: bytes
    uses: bytes


NO_FACTS = Facts("", False, b"", b"")


def pack(uses: Uses, outline: Outline, *, is_exact: bool) -> Facts:
    definitions, imports, hints = outline
    declared = {definition.name for definition in definitions}
    declared.update(base.rpartition(".")[2] for definition in definitions for base in definition.bases)
    declared.update(
        name for one in imports if one.name not in ("", one.local) for name in (one.name, one.local)
    )
    plain = list(map(tuple, definitions)), list(map(tuple, imports)), hints
    packed = (zlib.compress(marshal.dumps(part), 1) for part in (plain, uses))
    return Facts(f" {' '.join(declared)} ", is_exact, *packed)


def unpack_outline(packed: bytes) -> Outline:
    definitions, imports, hints = marshal.loads(zlib.decompress(packed)) if packed else ((), (), [])
    return Outline(list(map(Definition._make, definitions)), list(map(Import._make, imports)), hints)


def unpack_uses(packed: bytes) -> Uses:
    return marshal.loads(zlib.decompress(packed)) if packed else {}


def uses_of(uses: Uses, name: str) -> Iterator[Use]:
    fields = uses.get(name, [])
    return (Use(name, *fields[start : start + 4]) for start in range(0, len(fields), 4))
