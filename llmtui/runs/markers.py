"""What can be told about text whose secrets have been replaced by markers."""

import glob
import hashlib
import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from llmtui.cases.model import CALL_FIELDS
from llmtui.core.secret_positions import MARKER

MARKER_START = "<masked:"


def markers_in(text: str) -> list[str]:
    return [found[0] for found in re.finditer(MARKER, text)] if MARKER_START in text else []


def fingerprint(text: str) -> str:
    """Returns 16 bits of a hash: enough to notice another text, and too few to find a secret by."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=2).hexdigest()


def call_fingerprint(record: Mapping[str, Any]) -> str:
    """Returns the fingerprint of a case's row. An empty field does not count, so a column can be added."""
    call = {field: record[field] for field in CALL_FIELDS if record[field]}
    return fingerprint(json.dumps(call, ensure_ascii=False, sort_keys=True))


def could_be_same(first: str, second: str) -> bool:
    """True if the texts are equal for some values of their markers."""
    if first == second:
        return True
    fewer, more = sorted((re.split(MARKER, text)[::2] for text in (first, second)), key=len)
    if len(fewer) == 1:
        return len(more) > 1 and fnmatchcase(fewer[0], "?*".join(map(glob.escape, more)))
    # A marker on each side could stand for all that lies between the first and the last one of the other.
    starts_agree = fewer[0].startswith(more[0]) or more[0].startswith(fewer[0])
    return starts_agree and (fewer[-1].endswith(more[-1]) or more[-1].endswith(fewer[-1]))


def same_call(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """True if two rows of cases are the same call, whatever was masked in each.

    A masked row of a JSON report has no fingerprint, so there any value is taken to fit a marker.
    """
    if not all(could_be_same(first[field], second[field]) for field in CALL_FIELDS):
        return False
    return len({known_fingerprint(first), known_fingerprint(second)} - {None}) < 2


def known_fingerprint(row: Mapping[str, Any]) -> str | None:
    """Returns the fingerprint of a row's real call, or None if it cannot be told."""
    is_masked = any(markers_in(row[field]) for field in CALL_FIELDS)
    return row["fingerprint"] if is_masked else call_fingerprint(row)
