"""Short ways to write JSON Schema, and a schema in words."""

import json
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "number"}
OBJECT: Schema = {"type": "object"}
TEXTS: Schema = {"type": "array", "items": TEXT}

_TYPES = {
    "string": "a text in quotes",
    "boolean": "true or false, without quotes",
    "number": "a number",
    "integer": "a whole number",
    "object": "an object in { }",
    "array": "a list in [ ]",
}
_BOUNDS = {"exclusiveMinimum": "above", "minimum": "from", "maximum": "up to"}


def one_of(words: str) -> Schema:
    return {"enum": words.split()}


def text_like(pattern: str, description: str) -> Schema:
    return TEXT | {"pattern": pattern, "description": description}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def map_of(value: Schema) -> Schema:
    return OBJECT | {"additionalProperties": value}


def record(required: str = "", /, **fields: Schema) -> Schema:
    """An object with these fields, of which some may be required. It may have any others too."""
    return OBJECT | {"properties": fields, "required": required.split()}


def variants(key: str, **kinds: Schema) -> Schema:
    """An object whose other fields depend on the value under one key."""
    cases = [{"if": record(key, **{key: one_of(kind)}), "then": shape} for kind, shape in kinds.items()]
    return record(key, **{key: {"enum": list(kinds)}}) | {"allOf": cases}


def each(schema: Schema, keys: str) -> dict[str, Schema]:
    return dict.fromkeys(keys.split(), schema)


def or_also(schema: Schema, *values: Any) -> Schema:
    return {"if": {"enum": list(values)}, "else": schema}


def skippable(schema: Schema) -> Schema:
    """Marks a value that is left out when it is invalid, while the rest of the file still loads."""
    return {"anyOf": [schema], "skippable": True}


def in_words(schema: Schema) -> str:
    if "description" in schema:
        return str(schema["description"])
    if "enum" in schema:
        return " or ".join(map(json.dumps, schema["enum"]))
    bounds = (f" {word} {schema[key]}" for key, word in _BOUNDS.items() if key in schema)
    return _TYPES[schema["type"]] + "".join(bounds)
