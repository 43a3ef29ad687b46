"""What an index says of itself, the status files that LLMC writes, and the file guard."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

from llmtui.core.errors import InputError, describe
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode, one_line
from llmtui.rag.history import storable

IndexState = Literal["fresh", "stale", "rebuilding", "error"]

LLMC_STATUS_FILES = (".llmc/rag_index_status.json", ".llmc/rag/index_status.json")
KNOWN_SCHEMAS = ("1", "1.0", "2", "2.0")
MAX_STATUS_BYTES = MB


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
        """The status in some JSON, or a ValueError that names what is wrong. Further keys are ignored."""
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
    """Seconds since the epoch. A time with no zone is local, which is how LLMC writes it."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return moment.timestamp() if isinstance(moment, datetime) else moment


def llmc_status_file(root: Path) -> Path | None:
    """The newer of LLMC's two status files, if the repository has one."""
    written = {}
    for name in LLMC_STATUS_FILES:
        with suppress(OSError):
            written[root / name] = (root / name).lstat().st_mtime_ns
    return max(written, key=written.__getitem__, default=None)


def read_llmc_status(root: Path) -> IndexStatus:
    """The status that LLMC wrote, or an InputError that says why there is none."""
    path = llmc_status_file(root)
    if path is None:
        raise InputError("There is no LLMC status file")
    try:
        # A pipe would never end, and a link could lead to any file of the user's.
        if not path.is_file() or not Path(os.path.realpath(path)).is_relative_to(root):
            raise ValueError("it is not a file inside the repository")
        return IndexStatus.from_dict(json.loads(decode(read_limited(path, MAX_STATUS_BYTES), path).text))
    except (InputError, OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path.relative_to(root)} cannot be used: {describe(error)}") from error


def check_file_mtime_guard(path: Path | str, last_indexed: datetime | str | float) -> tuple[bool, str]:
    """Whether a file was last modified no later than `last_indexed`, and the reason in words."""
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
