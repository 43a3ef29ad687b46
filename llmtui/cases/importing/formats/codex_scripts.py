"""The calls in the JavaScript with which newer models drive Codex's tools. The script is only parsed."""

import re
from collections.abc import Iterator
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from llmtui.cases.importing.formats.records import Record

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_ESCAPE = r"(?s)\\(?:u\{(\w{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_WORDS = {"true": True, "false": False, "null": None}


def calls_in_script(script: str) -> Iterator[tuple[str, Record | str | None]]:
    """Yields the name and the input of each `tools.NAME(...)`. An input that is not written out is None."""
    source = script.encode(errors="replace")
    root = Parser(_JAVASCRIPT).parse(source).root_node
    constants: dict[str, Node] = {}
    for declaration in (node for node in root.children if node.type == "lexical_declaration"):
        for name, *value in (part.named_children or [part] for part in declaration.named_children):
            if value and declaration.children[0].type == "const":
                constants[_text(name)] = value[0]
    for found in re.finditer(rb"\btools\.(\w+)(?=\s*\()", source):
        callee = root.descendant_for_byte_range(*found.span())
        if callee and callee.type == "member_expression" and (arguments := callee.next_named_sibling):
            try:
                given = _value(arguments.named_children[0], constants) if arguments.named_children else {}
            except (ValueError, RecursionError):
                given = None
            yield found[1].decode(), given if isinstance(given, dict | str) else None


def _value(node: Node, constants: dict[str, Node]) -> Any:
    """Returns the value of a literal or of a constant that holds one. Raises a ValueError for other code."""
    parts = [part for part in node.named_children if part.type != "comment"]
    match node.type:
        case "string" | "template_string" if all(part.type != "template_substitution" for part in parts):
            halves = re.sub(_ESCAPE, _unescaped, _text(node)[1:-1])
            return halves.encode("utf-16", "surrogatepass").decode("utf-16")
        case "number":
            return float(_text(node)) if "." in _text(node) else int(_text(node))
        case "true" | "false" | "null":
            return _WORDS[node.type]
        case "array":
            return [_value(part, constants) for part in parts]
        case "object" if all(part.type in ("pair", "shorthand_property_identifier") for part in parts):
            pairs = (part.named_children or [part] for part in parts)
            return {_text(pair[0]).strip("\"'"): _value(pair[-1], constants) for pair in pairs}
        case "identifier" | "shorthand_property_identifier" if _text(node) in constants:
            return _value(constants[_text(node)], {})
    raise ValueError(f"{node.type} is not a literal")


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[4], escape[4]) if escape[4] else chr(int(escape[escape.lastindex or 0], 16))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
