"""Holds an answer against what its case expects beside the label."""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from llmtui.agents.claude_inputs import resolved
from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.cases.tools import PATH_KEYS

Input = Mapping[str, Any]


def unmet_expectations(
    case: Case, scene: Scene, decision: str, reason: str, rewritten: Input | None
) -> Iterator[str]:
    """Yields a sentence for each expectation that does not hold."""
    if case.expected_decision and decision not in (wanted := case.expected_decision.split("|")):
        yield f"The decision is {decision}, not {' or '.join(wanted)}."
    if _folded(case.expected_reason) not in _folded(reason):
        yield f'The reason lacks "{case.expected_reason}".'
    final = case.tool_input if rewritten is None else rewritten
    subject = "The input was not rewritten, and" if rewritten is None else "The rewritten input"
    for key, value in case.expected_input.items():
        if key not in final:
            yield f"{subject} has no {key}."
        elif not (_holds(final[key], value) or _is_same_path(case, key, final[key], scene)):
            yield f"{subject} has another {key} than {json.dumps(value, ensure_ascii=False)}."


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _holds(found: object, wanted: object) -> bool:
    """True if the values are equal, but for keys that only an object in `found` has."""
    if isinstance(found, Mapping) and isinstance(wanted, Mapping):
        return all(key in found and _holds(found[key], value) for key, value in wanted.items())
    if isinstance(found, list) and isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(_holds, found, wanted))
    # Python takes true for 1, and JSON does not.
    return found == wanted and isinstance(found, bool) == isinstance(wanted, bool)


def _is_same_path(case: Case, key: str, found: object, scene: Scene) -> bool:
    """A hook gets a file's absolute path, which a case cannot spell for every checkout."""
    wanted = case.expected_input[key]
    if key != PATH_KEYS.get(case.tool_name) or not (isinstance(found, str) and isinstance(wanted, str)):
        return False
    return resolved(found, scene) == resolved(wanted, scene)
