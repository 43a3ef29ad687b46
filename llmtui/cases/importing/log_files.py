"""Opens an agent's log, and tells in which folder its session started."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from llmtui.core.files import MB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Codex compresses its older logs.
SUFFIXES = (".jsonl", ".json", ".ndjson", ".jsonl.zst")
DAMAGED = (zstd.ZstdError, EOFError)

_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*+")')
_PROJECT_HASH = re.compile(rb'"projectHash": ?"(\w+)"')
_HEAD_BYTES = (16_384, 8 * MB)


def open_log(path: Path) -> IO[bytes]:
    return zstd.open(path) if path.suffix == ".zst" else path.open("rb", buffering=1 << 16)  # type: ignore[return-value]


def first_folder(path: Path) -> str:
    """Returns the first `cwd` in a log, or an empty string if it has none or cannot be read."""
    with suppress(OSError, ValueError, *DAMAGED), open_log(path) as file:
        head = b""
        for size in _HEAD_BYTES:
            if found := _CWD.search(head := head + file.read(size)):
                return str(json.loads(found[1]))
    return ""


def gemini_folder(path: Path) -> str:
    """Returns the project that Gemini CLI names beside the `chats` folder that holds a log, if it does."""
    for parent in path.absolute().parents:
        if parent.name == "chats":
            with suppress(OSError, ValueError):
                return (parent.parent / ".project_root").read_text(encoding="utf-8").strip()
    return ""


def gemini_hash_in(path: Path) -> str:
    """Returns the hash by which a chat of Gemini CLI names its project, if it does."""
    with suppress(OSError, *DAMAGED), open_log(path) as file:
        if found := _PROJECT_HASH.search(file.read(_HEAD_BYTES[0])):
            return found[1].decode()
    return ""


def gemini_hash(folder: str) -> str:
    """Returns the name under which Gemini CLI knows a project."""
    from hashlib import sha256

    return sha256(folder.encode(errors="replace")).hexdigest()
