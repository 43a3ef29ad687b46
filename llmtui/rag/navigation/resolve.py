"""Resolves the use of a name to its definition, by scope and imports. A failure is reported as `name`."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from llmtui.rag.navigation.modules import PACKAGE_LANGUAGES, Module, Modules, is_standard, module_of
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import BINDING, EVERYTHING, IMPORT, TOP, UNKNOWN_OBJECT, Import, Use, uses_of

_SELF_NAMES = ("self", "cls", "this", "Self")
_RUST_ROOTS = ("crate", "self", "super", "std", "core", "alloc")
_MOST_HOPS = 12  # through re-exports and base classes

Target = Symbol | Module
# Stands for the standard library, and for everything in it.
_OUTSIDE = Module(None, "")


class Resolution(NamedTuple):
    match: str
    """scope, import, type, external, or name if the use could not be tied to anything."""
    symbols: tuple[Symbol, ...] = ()
    overridable: bool = False
    """True if the call is on an object that may be of a subclass, which could override the method."""


_UNRESOLVED = Resolution("name")


class Resolver:
    """Resolves names and caches the results. Make a new one for each query."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._resolved: dict[tuple[File, int, str, str], Resolution] = {}
        self._members: dict[tuple[Target, str], list[Target]] = {}
        self._bound: dict[tuple[File, str], Counter[int]] = {}
        self._defining: dict[str, list[Symbol]] = {}
        self._subclassed: dict[str, bool] = {}
        self._hops = 0

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.view.survey.root, self.view.entries)

    def definitions(self, name: str) -> list[Symbol]:
        """Returns every definition in the repository that has this name."""
        if name not in self._defining:
            files = self.view.declaring(name)
            self._defining[name] = [symbol for file in files for symbol in file.defined.get(name, ())]
        return self._defining[name]

    def resolve(self, file: File, use: Use) -> Resolution:
        if use.kind == IMPORT:
            named = [found for found in file.outline.imports if use.name in (found.name, found.local)]
            return _resolution("import", self._follow(file, named))
        key = (file, use.scope, use.qualifier, use.name)
        if key not in self._resolved:
            path = [*filter(None, use.qualifier.split(".")), use.name]
            self._resolved[key] = self._resolve_path(Symbol(file, use.scope), path)
        return self._resolved[key]

    def _resolve_path(self, place: Symbol, path: list[str]) -> Resolution:
        first, *rest = path
        if first == UNKNOWN_OBJECT:
            return _UNRESOLVED
        own_types = self._own_types(place, first) if rest else []
        if first == "super" and rest and place.file.family != "rust":
            own_types = self._own_types(place, "self")
            name, *rest = rest
            match, targets = "scope", [found for own in own_types for found in self._inherited(own, name)]
        elif own_types:
            match, targets = "scope", own_types
        elif rest and (holder := self._binder(place, first)):
            match, targets = "type", self._declared_type(holder, first)
        else:
            match, targets = self._look_up(place, first)
        owner = next(filter(None, (around.definition.owner for around in place.enclosing())), "")
        # Inside a method, Rust's `self` is the object and not the module.
        if (
            not targets
            and place.file.family == "rust"
            and first in _RUST_ROOTS
            and not (owner and first == "self")
        ):
            match, targets = "import", self._module(place.file, first)
        for name in rest:
            if len(targets) == 1 and isinstance(variable := targets[0], Symbol) and variable.is_variable:
                holder = Symbol(variable.file, variable.definition.scope)
                match, targets = "type", self._declared_type(holder, variable.definition.name)
            targets = [member for target in targets for member in self.member(target, name)]
        resolution = _resolution(match, targets)
        if match == "type":  # any type that implements or extends the declared one may be there instead
            return resolution._replace(overridable=True) if resolution.symbols else _UNRESOLVED
        # In Java a bare call is a call on `this`.
        implicit = not rest and place.file.family == "java" and match == "scope"
        if resolution.symbols and (own_types or implicit) and self._is_subclassed(owner):
            return resolution._replace(overridable=True)
        return resolution

    def _own_types(self, place: Symbol, name: str) -> list[Target]:
        """Returns the type that `self`, or a Go receiver, stands for."""
        for around in place.enclosing():
            definition = around.definition
            if definition.kind == "property":
                break
            if definition.owner and (name in _SELF_NAMES or name == definition.receiver):
                holder = Symbol(place.file, definition.scope)
                if definition.scope != TOP and holder.definition.kind == "class":
                    return [holder]
                return self._look_up(Symbol(place.file, TOP), definition.owner)[1]
        return []

    def _bindings(self, file: File, name: str) -> Counter[int]:
        """Returns how often each scope binds a name as a parameter or a local variable."""
        if (file, name) not in self._bound:
            self._bound[file, name] = Counter(u.scope for u in uses_of(file.uses, name) if u.kind == BINDING)
        return self._bound[file, name]

    def _binder(self, place: Symbol, name: str) -> Symbol | None:
        bound = self._bindings(place.file, name)
        return next((around for around in place.enclosing() if around.number in bound), None)

    def _declared_type(self, holder: Symbol, name: str) -> list[Target]:
        """Returns the class of a variable, if every binding of it in its scope names the same one."""
        file = holder.file
        hints = file.hints.get((holder.number, name), [])
        defined = sum(symbol.definition.scope == holder.number for symbol in file.defined.get(name, ()))
        if len(set(hints)) != 1 or len(hints) != self._bindings(file, name)[holder.number] + defined:
            return []
        first, *rest = hints[0].split(".")
        targets = self._look_up(holder, first)[1]
        for part in rest:
            targets = [member for target in targets for member in self.member(target, part)]
        return [one for one in targets if isinstance(one, Symbol) and one.definition.kind == "class"]

    def _look_up(self, place: Symbol, name: str) -> tuple[str, list[Target]]:
        """Returns the kind of match and the targets of a bare name. There are none if a local may hide it."""
        file = place.file
        # Java keeps the names of methods apart from those of variables.
        bound = () if file.family == "java" and name in file.defined else self._bindings(file, name)
        for around in place.enclosing():
            if around.number in bound:
                return "name", []
            # Members are reached through `self`, except in Java and in the body of a Python class.
            sees_members = file.family == "java" or (file.family == "python" and around == place)
            if sees_members and around.definition.kind == "class":
                found = self.member(around, name)
            else:
                found = [symbol for symbol in _free(file, name) if symbol.definition.scope == around.number]
            if found:
                return "scope", found
        if TOP in bound:
            return "name", []
        return self._in_file(file, name, with_package=True)

    def _in_file(self, file: File, name: str, *, with_package: bool = False) -> tuple[str, list[Target]]:
        own: list[Target] = [symbol for symbol in _free(file, name) if symbol.definition.scope == TOP]
        if name in file.imported:
            imported = self._follow(file, file.imported[name])
            return ("import", imported + own) if imported else ("name", [])
        if not own and with_package and file.family in PACKAGE_LANGUAGES:
            own = self.member(module_of(file.path), name)
        if own:
            return "scope", own
        everything = self._follow(file, file.imported.get(EVERYTHING, []), all_or_nothing=False)
        return "import", [
            found for target in everything if target is not _OUTSIDE for found in self.member(target, name)
        ]

    def _follow(self, file: File, imports: list[Import], *, all_or_nothing: bool = True) -> list[Target]:
        targets: list[Target] = []
        for one in imports:
            found = self._module(file, one.module)
            if one.name:
                found = [member for module in found for member in self.member(module, one.name)]
            if not found and all_or_nothing:
                return []
            targets += found
        return targets

    def _module(self, file: File, name: str) -> list[Target]:
        if not name:
            return [module_of(file.path)]
        if modules := self.modules.find(name, file.path):
            return list(modules)
        if is_standard(name, file.family):
            return [_OUTSIDE]
        # Java and Rust also import from a type, and a Python package needs no file of its own.
        parent, _, last = name.rpartition("/")
        if parent and file.family in ("java", "rust"):
            return [member for module in self._module(file, parent) for member in self.member(module, last)]
        return []

    def member(self, target: Target, name: str) -> list[Target]:
        if target is _OUTSIDE:
            return [_OUTSIDE]
        if (target, name) not in self._members and self._hops < _MOST_HOPS:
            self._members[target, name] = []  # a cycle of imports finds this empty result, and stops
            self._hops += 1
            found = (
                self._in_module(target, name) if isinstance(target, Module) else self._in_type(target, name)
            )
            self._hops -= 1
            self._members[target, name] = found
        return self._members.get((target, name), [])

    def _in_module(self, module: Module, name: str) -> list[Target]:
        found: list[Target] = []
        for path in self.modules.files(module):
            if module.family not in PACKAGE_LANGUAGES:
                file = self.view.file(path)
                named = file.defined.get(name, ())  # as in `exports.name = function () {}`
                exported = [s for s in named if s.definition.kind == "property" and s.definition.scope == TOP]
                found += self._in_file(file, name)[1] or exported
            elif f" {name} " in self.view.entries[path].words:
                found += (s for s in _free(self.view.file(path), name) if s.definition.scope == TOP)
        return found or ([module.child(name)] if self.modules.files(module.child(name)) else [])

    def _in_type(self, holder: Symbol, name: str) -> list[Target]:
        file, definition = holder.file, holder.definition
        if definition.kind not in ("class", "module"):
            return []
        members: list[Target] = [s for s in file.defined.get(name, ()) if s.definition.scope == holder.number]
        if file.family in ("go", "rust"):
            near = map(self.view.file, self.modules.files(module_of(file.path)))
            members += (
                symbol
                for other in near
                for symbol in other.defined.get(name, ())
                if symbol.definition.owner == definition.name
            )
        if members and not (file.family == "java" and name == definition.name):
            return members
        if members:
            return [holder]  # `new Name()` means the class, whichever constructor it takes
        return self._inherited(holder, name)

    def _inherited(self, holder: Target, name: str) -> list[Target]:
        if not isinstance(holder, Symbol):
            return []
        for base in holder.definition.bases:
            found = self._resolve_path(Symbol(holder.file, holder.definition.scope), base.split("."))
            inherited = [member for symbol in found.symbols for member in self.member(symbol, name)]
            if inherited or found.match == "name":  # an unresolved base class may define the name first
                return inherited
        return []

    def _is_subclassed(self, name: str) -> bool:
        if name not in self._subclassed:
            self._subclassed[name] = bool(name) and any(
                base.rpartition(".")[2] in (name, *file.aliases_of(name))
                for file in self.view.declaring(name)
                for definition in file.outline.definitions
                for base in definition.bases
            )
        return self._subclassed[name]


def _free(file: File, name: str) -> Iterator[Symbol]:
    """Yields the definitions of a name that are not members of a type or an object."""
    named = file.defined.get(name, ())
    return (
        symbol for symbol in named if not symbol.definition.owner and symbol.definition.kind != "property"
    )


def _resolution(match: str, targets: list[Target]) -> Resolution:
    if symbols := tuple(dict.fromkeys(target for target in targets if isinstance(target, Symbol))):
        return Resolution(match, symbols)
    return (
        Resolution("external") if targets and all(target is _OUTSIDE for target in targets) else _UNRESOLVED
    )
