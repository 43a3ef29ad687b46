"""Reads Python's functions, classes and imports."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import (
    AT,
    CALL_OF,
    CLASS_OF,
    INSTANCE,
    MEMBER,
    MODULE,
    NOTHING,
    SHAPE,
    Expression,
    builtin,
    called,
    element,
    has_tag,
    last_name,
    own_instance,
    union,
)
from llmtui.rag.parsing.facts import (
    ALIAS,
    BODY,
    CLASS,
    EVERYTHING,
    FILE_BLOCK,
    FIXTURE,
    FUNCTION,
    IMPORT,
    MEMBERS,
    SCOPE,
    TYPED,
    VARIABLE,
)
from llmtui.rag.parsing.python.branches import Branches
from llmtui.rag.parsing.python.values import parameter_name
from llmtui.rag.parsing.walker import first_child

_PLAIN_DECORATORS = frozenset({"classmethod", "staticmethod", "property", "cached_property", "overload"})


class PythonWalker(Branches):
    # Definitions

    def on_decorated_definition(self, node: Node) -> Expression:
        words = []
        for child in node.named_children:
            if child.type == "decorator":
                value = self.callee(first_child(child))
                words.append(last_name(value[1] if has_tag(value, CALL_OF) else value))
            elif child.type == "function_definition":
                self.on_function_definition(child, words)
            else:
                self.visit(child)

    def on_function_definition(self, node: Node, decorators: list[str] | None = None) -> Expression:
        decorators = decorators or []
        name = node.child_by_field_name("name")
        number = self.define(name, node, "function")
        saved = self.names_block, self.outer_names, self.self_name
        has_receiver = self.names_block == self.class_block and "staticmethod" not in decorators
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
        parameters = self._parameters(node.child_by_field_name("parameters"))
        hint = node.child_by_field_name("return_type")
        declared, signature = self.annotation(hint), self.place
        self.enter(BODY)
        self.names_block, self.outer_names = self.place[1], frozenset()
        if has_receiver and parameters:
            receiver, own = parameters.pop(0)[0], own_instance(self.class_block)
            is_of_class = "classmethod" in decorators or self.text(receiver) == "cls"
            self.self_name = self.text(receiver)
            self.bind_local(receiver, TYPED, (CLASS_OF, own) if is_of_class else own)
        for parameter, kind, value in parameters:
            self.bind_local(parameter, kind, value and (AT, signature, value))
        returned = self.returned_by(node.child_by_field_name("body"))
        self.leave(outer)
        self.names_block, self.outer_names, self.self_name = saved
        result = declared if hint else returned
        if "contextmanager" in decorators or "asynccontextmanager" in decorators:
            result = builtin("ContextManager", element(result))
        elif not _PLAIN_DECORATORS.issuperset(decorators):  # A decorator may change what a call gives.
            result = union(result, None)
        types = [value for _, _, value in parameters]
        function = self.add_signature(signature, types, result, type_parameters, "overload" in decorators)
        if "setter" in decorators or "deleter" in decorators:
            function = NOTHING
        elif any(word.lower().endswith("property") for word in decorators):
            function = called(function)
        self.bind(self.text(name), FUNCTION, function, number, self.names_block)
        if "fixture" in decorators:
            self.bind(FIXTURE + self.text(name), FUNCTION, None, number)

    def _parameters(self, node: Node | None) -> list[tuple[Node, int, Expression]]:
        found = []
        for parameter in node.named_children if node else ():
            if parameter.type == "identifier":
                found.append((parameter, VARIABLE, None))
            elif name := parameter_name(parameter):
                hint, default = parameter.child_by_field_name("type"), self.field(parameter, "value")
                value = self.annotation(hint) if hint else default and union(default, None)
                if name.start_byte != parameter.start_byte:
                    is_mapping = self.source.startswith(b"**", parameter.start_byte)
                    value = builtin("dict", None, value) if is_mapping else builtin("list", value)
                found.append((name, TYPED if hint else VARIABLE, value))
        return found

    def on_class_definition(self, node: Node) -> Expression:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("superclasses")
        number = self.define(name, node, "class")
        saved = self.names_block, self.class_block, self.class_number, self.self_name, self.is_enum
        outer = self.enter(SCOPE, number)
        type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
        written = [(base.type, self.annotation(base)) for base in (listed.named_children if listed else ())]
        bases = [base for form, base in written if form not in ("keyword_argument", "comment")]
        words = [last_name(base[1]) for base in bases if has_tag(base, INSTANCE)]
        block = len(self.scopes.blocks)
        self.add_shape(block, bases, type_parameters, number, "Protocol" in words)
        self.enter(MEMBERS)
        self.names_block = self.class_block = block
        self.class_number, self.self_name = number, ""
        self.is_enum = any(word.endswith(("Enum", "Flag")) for word in words)
        self.returned_by(node.child_by_field_name("body"))
        self.leave(outer)
        self.names_block, self.class_block, self.class_number, self.self_name, self.is_enum = saved
        self.bind(self.text(name), CLASS, (SHAPE, block), number, self.names_block)

    # Imports

    def on_import_statement(self, node: Node) -> Expression:
        for child in node.children_by_field_name("name"):
            path, alias = child.child_by_field_name("name") or child, child.child_by_field_name("alias")
            parts = self._module_parts(path) or [""]
            module = MODULE, "/".join(parts if alias else parts[:1])
            self.use(alias, IMPORT, NOTHING)
            self.bind(self.text(alias) or parts[0], ALIAS, module, block=self.names_block)

    def on_import_from_statement(self, node: Node) -> Expression:
        source = node.child_by_field_name("module_name")
        dots = self.text(first_child(source)).count(".") if source and source.type == "relative_import" else 0
        parts = self._module_parts(source.named_children[-1] if source and dots else source)
        module = MODULE, ("./" + "../" * (dots - 1) if dots else "") + "/".join(parts)
        if node.named_children[-1].type == "wildcard_import":
            self.bind(EVERYTHING, ALIAS, module, block=FILE_BLOCK)
        for child in node.children_by_field_name("name"):
            name = self.use(child.child_by_field_name("name") or child, IMPORT, module)
            alias = child.child_by_field_name("alias")
            self.bind(self.text(alias) or name, ALIAS, (MEMBER, module, name), block=self.names_block)
            self.use(alias, IMPORT)

    def _module_parts(self, node: Node | None) -> list[str]:
        names = node.named_children if node else ()
        return [self.use(name, IMPORT, NOTHING) for name in names if name.type == "identifier"]
