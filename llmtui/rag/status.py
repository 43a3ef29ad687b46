"""The status record of an index, and the check of a file's mtime against it."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

from llmtui.core.errors import describe
from llmtui.core.text import one_line, storable

IndexState = Literal["fresh", "stale", "rebuilding", "error"]

KNOWN_SCHEMAS = ("1", "1.0", "2", "2.0")


@dataclass(frozen=True)
class IndexStatus:
    repo: str
    index_state: IndexState
    last_indexed_at: str
    last_indexed_commit: str | None
    schema_version: str
    last_error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "last_error" or value is not None}

    @classmethod
    def from_dict(cls, data: object) -> "IndexStatus":
        """Parse a status from JSON, or raise a ValueError that names the fault. Other keys are ignored."""
        if not isinstance(data, dict):
            raise ValueError("it is not a JSON object")
        fields: dict[str, Any] = {key: data.get(key) for key in cls.__dataclass_fields__}
        for key, value in fields.items():
            if key not in data and key != "last_error":
                raise ValueError(f"{key} is missing")
            if not isinstance(value, str | None if key in ("last_indexed_commit", "last_error") else str):
                raise ValueError(f"{key} is not text")
            fields[key] = value and storable(value)
        status = cls(**fields)
        if status.schema_version not in KNOWN_SCHEMAS:
            raise ValueError(f"schema_version {one_line(status.schema_version, 20)!r} is unknown")
        if status.index_state not in get_args(IndexState):
            raise ValueError(f"index_state is not one of {', '.join(get_args(IndexState))}")
        try:
            seconds_at(status.last_indexed_at)
        except ValueError:
            raise ValueError("last_indexed_at is not an ISO 8601 time") from None
        return status


def seconds_at(moment: datetime | str | float) -> float:
    """Returns seconds since the epoch. A time with no zone is local, which is how LLMC writes it."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return moment.timestamp() if isinstance(moment, datetime) else moment


def check_file_mtime_guard(path: Path | str, last_indexed: datetime | str | float) -> tuple[bool, str]:
    """Returns whether a file was last modified no later than `last_indexed`, and the reason in words."""
    try:
        modified, indexed = os.stat(path).st_mtime, seconds_at(last_indexed)
    except FileNotFoundError:
        return False, f"{path} does not exist"
    except (OSError, ValueError) as error:
        return False, describe(error)
    # An ISO time holds microseconds, and a file's time nanoseconds.
    if round(modified, 6) > round(indexed, 6):
        return False, f"{path} was modified after it was indexed"
    return True, f"{path} was not modified after it was indexed"
