"""Small repositories for the tests of the code index."""

import hashlib
import json
import os
import sqlite3
import subprocess
import textwrap
from contextlib import closing
from pathlib import Path

import jsonschema
import psutil

import llmtui.rag
from llmtui.rag.stamps import UNSETTLED, take_stamps
from tests.support import wait_until

SCHEMA = json.loads(Path(llmtui.rag.__file__).with_name("envelope.schema.json").read_text())
validate = jsonschema.Draft202012Validator(SCHEMA).validate

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "def total(items):\n    return sum(items)\n",
    "shop/cart.py": "from shop.prices import total\n\n\ndef checkout(items):\n    return total(items)\n",
}


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", "-C", root, *identity, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root):
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main", "--template=")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "work")
    return git(root, "rev-parse", "HEAD")


def settle(root):
    """Wait until stamps are trusted, so that a test exercises them and not the rehashing of new files."""
    paths = [".", *map(str, root.rglob("*"))]
    wait_until(lambda: UNSETTLED not in take_stamps(root, paths))


def edit_in_disguise(path, old, new):
    """An edit that keeps the size, the inode and the mtime."""
    assert len(old) == len(new)
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def llmc_status(root, name=".llmc/rag_index_status.json", **fields):
    status = {
        "repo": "test_repo",
        "index_state": "fresh",
        "last_indexed_at": "2025-11-16T10:00:00Z",
        "last_indexed_commit": "abc123",
        "schema_version": "1.0",
    }
    write(root, {name: json.dumps(status | fields)})
    return root / name


def sha256(content):
    return hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


def llmc_database(root, files):
    """LLMC's index, with the columns of its table of files that llmtui reads."""
    (root / ".rag").mkdir(exist_ok=True)
    with closing(sqlite3.connect(root / ".rag/index_v2.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE files (path TEXT UNIQUE, file_hash TEXT, size INTEGER, mtime REAL)")
        rows = [(path, sha256(content), len(content)) for path, content in files.items()]
        database.executemany("INSERT INTO files VALUES (?, ?, ?, 0)", rows)
    return root / ".rag/index_v2.db"


def many_files(root, count=24):
    """Enough source to be parsed by workers."""
    body = "".join(
        f"def step_{n}(value):\n    return total([value, {n}])  # {'.' * 200}\n" for n in range(150)
    )
    write(root, {f"bulk/part_{n}.py": body for n in range(count)})


def places(result):
    return [(item.file, item.line, item.kind) for item in result.items]


def children_of(pid):
    found = (process.info for process in psutil.process_iter(["pid", "ppid", "cmdline"]))
    return [
        info["pid"]
        for info in found
        if info["ppid"] == pid and "llmtui.rag.workers" in " ".join(info["cmdline"] or ())
    ]


def snapshot(root):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in [root, *root.rglob("*")]}
