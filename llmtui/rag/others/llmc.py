"""The index of LLMC (github.com/vmlinuzx/llmc), as of its version 0.10."""

import os
import re
import sqlite3
from fnmatch import translate
from io import BufferedReader
from pathlib import Path

from llmtui.core.toml import read_toml
from llmtui.rag.ignoring import read_rules
from llmtui.rag.others.scope import Scope
from llmtui.rag.others.tool import Record, Tool, ending_in, hashes_in, texts_in
from llmtui.rag.route import LLMC

_SUFFIXES = "js mjs cjs jsx ts tsx py go java c h cc cpp hpp hh rs sh bash json yaml yml sql md markdown"
_SKIPPED_FOLDERS = (
    ".git .rag node_modules dist build __pycache__ .venv venv .next .cache .pytest_cache coverage"
)
# LLMC writes these itself while it works, so they would keep its index stale for ever.
_OWN_OUTPUT = r"^\.(?:llmc|rag|artifacts)/"
# LLMC hashes the text that it converts a document to, so only the size and mtime can be compared.
_DOCUMENT = re.compile(ending_in(("pdf", "docx", "pptx", "rtf")))


class Llmc(Tool):
    name, title = LLMC, "LLMC"

    def database(self, root: Path) -> Path | None:
        if chosen := os.environ.get("LLMC_RAG_INDEX_PATH"):
            places = [root / os.path.expanduser(chosen)]
        else:
            places = [root / ".rag/index_v2.db", root / ".rag/index.db"]
        return next(filter(os.path.lexists, places), None)

    def read(self, database: sqlite3.Connection, root: Path) -> Record:
        rows = database.execute("SELECT path, file_hash, size, mtime FROM files")
        hashes = hashes_in(
            (path, f"{size} {mtime}" if _DOCUMENT.search(str(path)) else digest)
            for path, digest, size, mtime in rows
        )
        return Record({path: digest for path, digest in hashes.items() if not re.match(_OWN_OUTPUT, path)})

    def scopes(self, root: Path, record: Record) -> list[Scope]:
        settings = read_toml(root / "llmc.toml") if os.path.isfile(root / "llmc.toml") else {}
        folders = texts_in(settings.get("indexing"), "exclude_dirs") or _SKIPPED_FOLDERS.split()
        left_out = [_OWN_OUTPUT, rf"(?:^|/)(?:{'|'.join(map(re.escape, folders))})/"]
        if in_git := os.path.exists(root / ".git"):  # elsewhere, LLMC reads no ignore file
            rules = read_rules(root / ".ragignore").splitlines()
            rules += os.environ.get("LLMC_RAG_EXCLUDE", "").split(",")
            left_out += (_ignored_by(rule) for rule in map(str.strip, rules) if rule and rule[0] != "#")
        # Documents are indexed only where their converter is installed, which the index shows.
        documents = sorted({path.rpartition(".")[2] for path in record.hashes if _DOCUMENT.search(path)})
        wanted = ending_in([*_SUFFIXES.split(), *documents])
        return [Scope(wanted, "|".join(left_out), ignore_files=in_git, enters_worktrees=True)]

    def hash(self, path: str, file: BufferedReader) -> str:
        if not _DOCUMENT.search(path):
            return super().hash(path, file)
        found = os.fstat(file.fileno())
        return f"{found.st_size} {found.st_mtime}"


def _ignored_by(rule: str) -> str:
    """Returns a pattern for a rule, which is a folder at the top or a glob over the whole path."""
    if rule.endswith("/"):
        return f"^{re.escape(rule)}"
    return "^" + translate(rule)[: -len(r"\Z")] + "/?$"
