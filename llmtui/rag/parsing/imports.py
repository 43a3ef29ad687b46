"""Reads each language's import statements into one form."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from llmtui.rag.parsing.facts import EVERYTHING, Import


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def _python(node: Node) -> Iterator[Import]:
    source = _field(node, "module_name")
    dots = len(source) - len(source.lstrip("."))
    module = ("./" + "../" * (dots - 1) if dots else "") + source[dots:].replace(".", "/")
    if any(child.type == "wildcard_import" for child in node.children):
        yield Import(EVERYTHING, module, "")
    for child in node.children_by_field_name("name"):
        name, alias = _field(child, "name") or text_of(child), _field(child, "alias")
        if source:
            yield Import(alias or name, module, name)
        elif alias:
            yield Import(alias, name.replace(".", "/"), "")
        else:
            yield Import(package := name.partition(".")[0], package, "")


def _script(node: Node) -> Iterator[Import]:
    if node.type == "variable_declarator":
        yield from _require(node)
        return
    module = _field(node, "source")[1:-1]
    parts = list(node.children)
    for part in parts if module else ():
        if part.type in ("import_clause", "named_imports", "export_clause"):
            parts += part.named_children
        elif part.type in ("import_specifier", "export_specifier"):
            yield Import(_field(part, "alias") or _field(part, "name"), module, _field(part, "name"))
        elif part.type in ("namespace_import", "namespace_export"):
            yield Import(text_of(part.children[-1]), module, "")
        elif part.type == "identifier":
            yield Import(text_of(part), module, "default")
        elif part.type == "*":
            yield Import(EVERYTHING, module, "")


def _require(node: Node) -> Iterator[Import]:
    found = re.fullmatch(r"""require\(\s*["']([^"']+)["']\s*\)""", _field(node, "value"))
    target = node.child_by_field_name("name")
    if not found or not target:
        return
    if target.type == "identifier":
        yield Import(text_of(target), found[1], "")
    for part in target.named_children:
        name = _field(part, "key") or text_of(part)
        yield Import(_field(part, "value") or name, found[1], name)


def _go(node: Node) -> Iterator[Import]:
    module, alias = _field(node, "path")[1:-1], _field(node, "name")
    package = re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2]
    yield Import(EVERYTHING if alias == "." else alias or package, module, "")


def _rust(node: Node) -> Iterator[Import]:
    if node.type == "mod_item":
        yield Import(_field(node, "name"), "self", _field(node, "name"))
    pending = [("", part) for part in node.children_by_field_name("argument")]
    for prefix, part in pending:
        if part.type == "use_list":
            pending += ((prefix, child) for child in part.named_children if not child.is_extra)
        elif part.type == "scoped_use_list":
            pending += ((f"{prefix}{_field(part, 'path')}::", inner) for inner in part.named_children[-1:])
        else:
            alias = _field(part, "alias")
            path = (prefix + (_field(part, "path") if alias else text_of(part))).removesuffix("::self")
            yield _from_path(path.strip(":").split("::"), alias)


def _java(node: Node) -> Iterator[Import]:
    path = [text_of(child) for child in node.named_children if not child.is_extra]
    yield _from_path(".".join(path).split("."))


def _from_path(path: list[str], alias: str = "") -> Import:
    *module, name = path
    if name == EVERYTHING:
        return Import(EVERYTHING, "/".join(module), "")
    return Import(alias or name, "/".join(module), name) if module else Import(alias or name, name, "")


READERS: dict[str, Callable[[Node], Iterator[Import]]] = {
    "python": _python,
    "javascript": _script,
    "typescript": _script,
    "tsx": _script,
    "go": _go,
    "rust": _rust,
    "java": _java,
}
