"""Rewrites a JSON schema into the subset that OpenAI and Anthropic can enforce.

The reply is always checked against the original, so a constraint that is only described here still holds.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

# The constraints that OpenAI enforces and Anthropic refuses.
BOUNDS = frozenset(
    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf "
    "minLength maxLength pattern minItems maxItems".split()
)
_PLAIN = frozenset("type enum const title description required additionalProperties $ref".split())
_FORMATS = "date-time time date duration email hostname ipv4 ipv6 uuid".split()
_CHOICES = frozenset(("anyOf", "oneOf", "$ref"))
# Each of these can admit or demand a shape that the rest of the schema does not show.
_OPENERS = frozenset(
    "allOf if patternProperties dependentSchemas prefixItems unevaluatedProperties $dynamicRef".split()
)


class Tightened(NamedTuple):
    schema: dict[str, Any]
    strict: bool  # whether OpenAI's strict mode takes it, which has no optional properties


def tightened(schema: Mapping[str, Any], bounds: frozenset[str] = frozenset()) -> Tightened | None:
    """Returns a copy whose objects have only their listed properties, and no constraints but `bounds`.

    Returns None if that would change the answer, as for a dictionary with free keys.
    """
    strict = schema.get("type") == "object"

    def copy(node: Mapping[str, Any]) -> dict[str, Any]:
        nonlocal strict
        kinds = [node["type"]] if isinstance(node.get("type"), str) else node.get("type", [])
        if node.keys() & _OPENERS or not (kinds or node.keys() & {"enum", "const", *_CHOICES}):
            raise ValueError
        if "array" in kinds and "items" not in node:
            raise ValueError
        made: dict[str, Any] = {}
        described = {}
        for key, value in node.items():
            if key in ("properties", "$defs", "definitions"):
                made[key] = {name: copy(inner) for name, inner in value.items()}
            elif key in ("anyOf", "oneOf"):
                made["anyOf"] = list(map(copy, value))
            elif key == "items":
                made[key] = copy(value)
            elif key in _PLAIN or key in bounds or (key == "format" and value in _FORMATS):
                made[key] = value
            elif key not in ("$schema", "$comment"):
                described[key] = value
        if described:
            made["description"] = f"{made.get('description', '')} {json.dumps(described)}".lstrip()
        if "object" in kinds:
            listed, required = set(made.setdefault("properties", {})), set(node.get("required", ()))
            if node.get("additionalProperties", not listed) is not False:
                raise ValueError
            if required - listed or node.keys() & _CHOICES:
                raise ValueError
            made["additionalProperties"] = False
            strict &= required == listed
        if "$ref" in made and len(made) > 1 and node is not schema:  # OpenAI allows nothing beside one
            made["anyOf"] = [{"$ref": made.pop("$ref")}]
        return made

    try:
        return Tightened(copy(schema), strict)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
