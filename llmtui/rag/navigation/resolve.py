"""Ties the use of a name to its definitions. A failure is reported as `name`."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from llmtui.rag.navigation.inference.evaluator import Evaluator
from llmtui.rag.navigation.inference.flow import passed_over
from llmtui.rag.navigation.inference.values import (
    Hit,
    Mark,
    Module,
    Object,
    Role,
    Type,
    Variable,
    is_found,
    is_library,
    without_variables,
)
from llmtui.rag.navigation.items import Found
from llmtui.rag.navigation.view import Binding, File, Symbol, View
from llmtui.rag.parsing.expressions import (
    AWAIT,
    CALL_OF,
    INDEX,
    MEMBER,
    NOTHING,
    SELF,
    Expression,
    has_tag,
    last_name,
)
from llmtui.rag.parsing.facts import ALIAS, BARE, BINDING, FIXTURE, KEY, REFERENCE, STATIC, Place, Use

_READ_FROM = (MEMBER, CALL_OF, INDEX, AWAIT)
_KEPT_ANSWERS = 8
_MOST_HOLDERS = 50  # variables through which one name is followed


class Resolution(NamedTuple):
    match: str = "name"
    """scope, import, type, external, or name if the use could not be tied to anything."""
    symbols: tuple[Symbol, ...] = ()
    held: tuple[Symbol, ...] = ()
    """The functions and classes that the name holds as a value, as after `const alias = fn`."""
    doubt: Use | None = None
    """The use as far as it was followed, if it could also mean a definition that was not found."""
    receivers: tuple[Object, ...] = ()
    """The types of the object whose member it is. An object of another class may be there instead."""


class Resolver:
    """Resolves names, and remembers the results for as long as the view and the settings hold."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.evaluator = Evaluator(view)
        self.settings = self.evaluator.languages.settings
        self._resolved: dict[tuple[File, str, int, Place, int], Resolution] = {}
        self._answers: dict[Hashable, Found] = {}
        self._owning: dict[Symbol, list[Object]] = {}
        self._defining: dict[str, list[Symbol]] = {}

    @classmethod
    def of(cls, view: View) -> "Resolver":
        known = view.resolver
        view.resolver = known if known and known.settings.are_unchanged() else cls(view)
        return view.resolver  # type: ignore[no-any-return]

    def answer(self, question: Hashable, find: Callable[[], Found]) -> Found:
        """Returns the answer to a query. The last few are kept, so that their later pages cost nothing."""
        found = self._answers.pop(question) if question in self._answers else find()
        self._answers[question] = found
        if len(self._answers) > _KEPT_ANSWERS:
            del self._answers[next(iter(self._answers))]
        return found

    def definitions(self, name: str) -> list[Symbol]:
        """Returns every definition in the repository that has this name."""
        if name not in self._defining:
            files = self.view.declaring(name)
            self._defining[name] = [symbol for file in files for symbol in file.defined.get(name, ())]
        return self._defining[name]

    def resolve(self, file: File, use: Use) -> Resolution:
        if use.kind == BINDING or use.receiver == NOTHING:
            return Resolution()
        key = file, use.name, use.kind, use.place, id(use.receiver)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(file, use)
        return self._resolved[key]

    def _resolve(self, file: File, use: Use) -> Resolution:
        evaluator, is_bare = self.evaluator, use.receiver == BARE
        if use.kind == KEY:
            hits = evaluator.language(file).key(file, use)
        else:
            written = use.name if is_bare else (MEMBER, use.receiver, use.name)
            hits = evaluator.names.hits(file, written, use.place, use.kind)
        symbols = symbols_in(hits)
        held, lost = self.held_by(hits)
        doubt = use if any(hit.target is Mark.UNKNOWN for hit in hits) else None
        if lost and not symbols and last_name(lost) == use.name:  # `const { load } = unknown`
            doubt = use._replace(receiver=None if has_tag(lost, MEMBER) else BARE)
        if not symbols and not held:
            is_outside = hits and all(_is_outside(hit) for hit in hits)
            match = "external" if is_outside else "name"
        else:
            match = self._match(file, use, (symbols or held)[0])
        receiver = () if is_bare or use.kind == KEY else evaluator.evaluate(file, use.receiver, use.place)
        if is_bare and evaluator.language(file).inherits_bare_names:
            receiver = evaluator.type_of(evaluator.names.hits(file, "this", use.place, REFERENCE))
            receiver = receiver if any(symbol.definition.owner for symbol in symbols) else ()
        return Resolution(match, symbols, held, doubt, _open_to_subclasses(receiver))

    def held_by(self, hits: list[Hit]) -> tuple[tuple[Symbol, ...], Expression]:
        """Returns the definitions that variables hold, and the last name that could not be followed."""
        pending, lost = [hit.target for hit in hits if isinstance(hit.target, Binding)], None
        start = len(pending)
        for binding in pending:
            if binding.source and len(pending) < start + _MOST_HOLDERS:
                found = self.evaluator.names.hits(binding.file, binding.source, binding.place, REFERENCE)
                lost = lost if is_found(found) else binding.source
                pending += (
                    h.target for h in found if isinstance(h.target, Binding) and h.target not in pending
                )
        symbols = symbols_in(list(map(Hit, pending[start:])))
        return tuple(symbol for symbol in symbols if symbol.definition.kind != "variable"), lost

    def _match(self, file: File, use: Use, found: Symbol) -> str:
        # The key of a Go map is a name like any other.
        is_bare = use.receiver == BARE or (use.kind == KEY and not self.holder_of(found))
        evaluator, start = self.evaluator, use.name if is_bare else use.receiver
        if not is_bare:
            receiver = evaluator.evaluate(file, start, use.place)
            if _is_own(receiver) and not has_tag(start, MEMBER):
                return "scope"
            is_path = all(isinstance(v, Module) or getattr(v, "role", None) is Role.CLASS for v in receiver)
            if use.kind == KEY or not (is_path or any(isinstance(value, Module) for value in receiver)):
                return "type"
        while has_tag(start, MEMBER):
            start = start[1]
        if type(start) is not str:
            return "import"
        if bindings := evaluator.names.in_scope(file, start, use.place, use.kind if is_bare else REFERENCE):
            return "import" if any(binding.kind == ALIAS for binding in bindings) else "scope"
        is_beside = found.file.path.rpartition("/")[0] == file.path.rpartition("/")[0]
        return "scope" if is_beside and evaluator.language(file).shares_folder else "import"

    def may_mean(self, file: File, use: Use, symbol: Symbol) -> bool:
        """True if a use that is not tied to `symbol`, which has the same name, could still reach it."""
        if file.family != symbol.file.family:
            return False
        found = self.resolve(file, use)
        doubt = found.doubt or (use if self._may_hold_another(file, use.receiver, use.place) else None)
        if doubt and self.evaluator.language(file).may_mean(doubt, symbol):
            return True
        definition = symbol.definition
        if found == Resolution() and FIXTURE + definition.name in symbol.file.scopes.bindings:
            return True  # The use is of a local name, which a fixture may be passed to.
        if not found.receivers or not (definition.owner or definition.kind == "property"):
            return False
        if self.is_static(symbol):
            return False
        if any(one.shape.is_interface and not is_library(one.file) for one in found.receivers):
            return True
        is_below = self.evaluator.classes.as_ancestor
        return any(is_below(owner, one) for owner in self._owners(symbol) for one in found.receivers)

    def _may_hold_another(self, file: File, receiver: Expression, place: Place) -> bool:
        """True if a receiver, or what it is read from, is also given a type that was not worked out here."""
        evaluator = self.evaluator
        while receiver:
            for other in passed_over(evaluator.names, file, receiver, place):
                known = {*evaluator.evaluate(file, receiver, place), Mark.OUTSIDE}
                if not known.issuperset(evaluator.type_of([Hit(other)])):
                    return True
            receiver = receiver[1] if type(receiver) is tuple and receiver[0] in _READ_FROM else None
        return False

    def _owners(self, symbol: Symbol) -> list[Object]:
        """Returns the class of a member, and those that mix that class with others."""
        if symbol not in self._owning:
            holder = self.holder_of(symbol)
            owners = self._owning[symbol] = [holder] if holder else []
            for file in self.view.declaring(holder.shape.name) if holder and holder.shape.name else ():
                classes = (Object(file, block) for block in file.scopes.shapes)
                mixed = (one for one in classes if len(one.shape.bases) > 1)
                owners += (one for one in mixed if self.evaluator.classes.as_ancestor(one, owners[0]))
        return self._owning[symbol]

    def bindings_of(self, symbol: Symbol) -> list[Binding]:
        file, definition = symbol.file, symbol.definition
        names = definition.name, STATIC + definition.name, f"{definition.owner}.{definition.name}"
        found = (one for name in names for bindings in file.bound(name).values() for one in bindings)
        return [binding for binding in found if binding.number == symbol.number]

    def is_static(self, symbol: Symbol) -> bool:
        return any(binding.name.startswith(STATIC) for binding in self.bindings_of(symbol))

    def holder_of(self, symbol: Symbol) -> Object | None:
        """Returns the class in whose body a member is defined."""
        shapes = symbol.file.scopes.shapes
        return next(
            (Object(one.file, one.block) for one in self.bindings_of(symbol) if one.block in shapes), None
        )


def symbols_in(hits: list[Hit]) -> tuple[Symbol, ...]:
    bindings = (
        hit.target for hit in hits if isinstance(hit.target, Binding) and not is_library(hit.target.file)
    )
    return tuple(dict.fromkeys(symbol for binding in bindings if (symbol := binding.symbol)))


def _is_outside(hit: Hit) -> bool:
    return hit.target is Mark.OUTSIDE or (isinstance(hit.target, Binding) and is_library(hit.target.file))


def _is_own(receiver: Type) -> bool:
    """True for `self`, `this`, `super` and the like."""
    return any(
        value.name == SELF if isinstance(value, Variable) else getattr(value, "role", None) is Role.SUPER
        for value in receiver
    )


def _open_to_subclasses(receiver: Type) -> tuple[Object, ...]:
    """Returns the types of a receiver, apart from `super` and a class that is named outright."""
    kept = tuple(v for v in receiver if not isinstance(v, Object) or v.role is Role.INSTANCE)
    return tuple(value for value in without_variables(kept) if isinstance(value, Object))
