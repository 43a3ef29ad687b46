"""Reads the imports and exports of JavaScript and TypeScript, in both systems of modules."""

from tree_sitter import Node

from llmtui.rag.parsing.expressions import CALL_OF, MEMBER, MODULE, NOTHING, Expression, has_tag, last_name
from llmtui.rag.parsing.facts import (
    ALIAS,
    DEFAULT,
    EVERYTHING,
    EXPORT,
    EXPORTS_BLOCK,
    FILE_BLOCK,
    IMPORT,
    KEY,
    VARIABLE,
    WHOLE_MODULE,
)
from llmtui.rag.parsing.script.functions import held, is_imported
from llmtui.rag.parsing.script.literals import Literals
from llmtui.rag.parsing.walker import first_child

EXPORTS = ("exports", (MEMBER, "module", "exports"))


class Modules(Literals):
    def on_import_statement(self, node: Node) -> Expression:
        module = self._source_of(node)
        parts = node.named_children.copy()
        for part in parts:
            match part.type:
                case "import_clause" | "named_imports":
                    parts += part.named_children
                case "identifier":
                    self.bind(self.use(part, IMPORT), ALIAS, (MEMBER, module, DEFAULT))
                case "namespace_import" | "import_require_clause":
                    self.declare(self.use(first_child(part), IMPORT), ALIAS, module or self._source_of(part))
                case "import_specifier":
                    value = self.member(module, part.child_by_field_name("name"), IMPORT)
                    self.bind(self.use(part.child_by_field_name("alias"), IMPORT) or value[2], ALIAS, value)

    def on_import_alias(self, node: Node) -> Expression:
        self.declare(self.use(first_child(node), IMPORT), ALIAS, self.visit(node.named_children[-1]))

    def _source_of(self, node: Node) -> Expression:
        source = node.child_by_field_name("source")
        return source and (MODULE, self.text(source)[1:-1])

    def on_export_statement(self, node: Node) -> Expression:
        if self.place[1] != FILE_BLOCK:  # All of a namespace counts as exported.
            return self.children(node)
        module, marks = self._source_of(node), [child.type for child in node.children]
        if EVERYTHING in marks:
            self.bind(EVERYTHING, ALIAS, module, block=EXPORTS_BLOCK)
        name = DEFAULT if DEFAULT in marks else WHOLE_MODULE if "=" in marks else ""
        for part in node.named_children:
            if part.type == "export_clause":
                for specifier in part.named_children:
                    self._export_specifier(specifier, module)
            elif part.type == "namespace_export":
                self.bind(self.use(first_child(part), IMPORT, None), ALIAS, module, block=EXPORTS_BLOCK)
            elif part.type == "decorator" or part.is_extra:
                self.visit(part)
            elif name and part != node.child_by_field_name("declaration"):
                self.export_value(name, part)
            else:
                self.is_exporting = not name
                self.visit(part)
                self.is_exporting = False
                if name:
                    self.bind(name, ALIAS, self.text(part.child_by_field_name("name")), block=EXPORTS_BLOCK)
        return None

    def _export_specifier(self, node: Node, module: Expression) -> None:
        name, alias = node.child_by_field_name("name"), node.child_by_field_name("alias")
        if name:
            value = self.member(module, name, IMPORT) if module else self.use(name, EXPORT)
            self.bind(self.text(alias or name), ALIAS, value, block=EXPORTS_BLOCK)
            self.use(alias, IMPORT if module else EXPORT, NOTHING)

    def export_value(self, name: str, node: Node) -> None:
        """Exports the value of an expression under `name`."""
        if node.type == "object" and name == WHOLE_MODULE:
            return self._export_each(node)
        value = self.use(node, EXPORT) if node.type == "identifier" else self.visit(node)
        if name == WHOLE_MODULE and has_tag(value, MODULE):
            self.bind(EVERYTHING, ALIAS, value, block=EXPORTS_BLOCK)
        if node.type == "identifier" or is_imported(value):
            self.bind(name, ALIAS, value, block=EXPORTS_BLOCK)
            return None
        records = self.scopes.bindings.get(self.text(node.child_by_field_name("name")))
        if records:  # as in `module.exports = function total() {}`
            self.bind(name, records[-1][2], value, records[-1][4], EXPORTS_BLOCK)
            self.aliases.setdefault(self.text(node.child_by_field_name("name")), []).append(name)
        else:
            self.bind(name, VARIABLE, value, block=EXPORTS_BLOCK, source=held(value) or _wrapped(value))
        return None

    def _export_each(self, node: Node) -> None:
        """Reads `module.exports = { a, b: c }` as one export for each key."""
        for part in node.named_children:
            key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
            if part.type == "shorthand_property_identifier":
                self.bind(name := self.use(part, EXPORT), ALIAS, name, block=EXPORTS_BLOCK)
            elif part.type == "spread_element":
                self.bind(EVERYTHING, ALIAS, self.inner(part), block=EXPORTS_BLOCK)
            elif key and value and key.type == "property_identifier" and value.type == "identifier":
                self.export_value(self.use(key, KEY, None), value)
            elif part.type in ("pair", "method_definition"):
                self.entry(part, EXPORTS_BLOCK, None)


def _wrapped(value: Expression) -> Expression:
    """Returns the component that `withRouter(Page)` or `connect(props)(Page)` wraps."""
    while has_tag(value, CALL_OF) and value[2]:
        value = value[2][0]
    return value if last_name(value)[:1].isupper() else None
