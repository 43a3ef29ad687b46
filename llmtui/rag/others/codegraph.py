"""The index of codegraph (github.com/colbymchenry/codegraph), as of its version 1.6."""

import hashlib
import json
import os
import sqlite3
from io import BufferedReader
from pathlib import Path
from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.rag.ignoring import read_rules
from llmtui.rag.others.scope import Scope
from llmtui.rag.others.tool import Record, Tool, ending_in, hashes_in, texts_in
from llmtui.rag.route import CODEGRAPH

_LARGEST_FILE = 1024 * 1024
_SUFFIXES = """
    astro c cbl cc cfc cfm cfs cjs cob cobol cpp cpy cs cshtml cts cu cuh cxx dart dfm dpk dpr erl escript ets
    fmx go h hpp hrl hxx inc install java js jsx kt kts liquid lpr lua luau m metal mjs mm module mts nix pas
    php properties py pyw r rake razor rb rs sc scala sol svelte swift tf tfvars theme tofu ts tsx twig vb vue
    xml xsjs xsjslib yaml yml app app.src routes
"""
_OTHER_FILES = r"(?:^|/)(?:conf/routes|(?i:(?:templates|sections)/.+\.json))$"
_SKIPPED_FOLDERS = """
    .angular .bloop .build .cache .codegraph .codegraph-* .cxx .dart_tool .docusaurus .eggs
    .externalNativeBuild .gradle .hypothesis .ipynb_checkpoints .luarocks .metals .mypy_cache .netlify .next
    .nitro .nox .nuxt .nyc_output .output .parcel-cache .pdm-build .pixi .pnpm-store .pub-cache .pytest_cache
    .ruff_cache .svelte-kit .swiftpm .tox .turbo .venv .vercel .vinxi .vite .wrangler .yarn Carthage
    DerivedData Pods __history __pycache__ __pypackages__ __recovery bower_components build coverage dist
    jspm_packages lua_modules node_modules obj out out-tsc storybook-static target vcpkg_installed vendor venv
    web_modules *.egg-info cmake-build-* bazel-*
"""
_ANDROID_RESOURCES = "anim color drawable font layout menu mipmap navigation transition values xml"
_DEFAULT_RULES = (
    *(f"{folder}/" for folder in _SKIPPED_FOLDERS.split()),
    *(f"**/res/{kind}*/" for kind in _ANDROID_RESOURCES.split()),
    *(f"!**/src/*/{language}/**/build/" for language in ("java", "kotlin", "scala")),
)


class Codegraph(Tool):
    name = title = CODEGRAPH

    def database(self, root: Path) -> Path | None:
        path = root / (os.environ.get("CODEGRAPH_DIR", "").strip() or ".codegraph") / "codegraph.db"
        return path if os.path.lexists(path) else None

    def read(self, database: sqlite3.Connection, root: Path) -> Record:
        about = dict(database.execute("SELECT key, value FROM project_metadata LIMIT 1000"))
        hashes = hashes_in(database.execute("SELECT path, content_hash FROM files"))
        commit = about.get("indexed_at_commit")
        record = Record(hashes, commit=commit if isinstance(commit, str) else None)
        state = about.get("index_state", "complete")  # older versions record none
        if state == "indexing":
            return record._replace(state="rebuilding")
        if state != "complete":
            return record._replace(state="error", problem=f"its last build is recorded as {state}")
        return record

    def scopes(self, root: Path, record: Record) -> list[Scope]:
        settings = _settings(root / "codegraph.json")
        added = settings.get("extensions")
        suffixes = [suffix.lstrip(".") for suffix in added] if isinstance(added, dict) else []
        wanted = f"{ending_in([*_SUFFIXES.split(), *suffixes])}|{_OTHER_FILES}"
        excluded = texts_in(settings, "exclude")
        # The top .gitignore holds for tracked files too, and can bring back a folder that is skipped.
        rules = (*_DEFAULT_RULES, *read_rules(root / ".gitignore").splitlines(), *excluded)
        scopes = [Scope(wanted, rules=rules)]
        if forced := texts_in(settings, "include") + texts_in(settings, "includeIgnored"):
            scopes.append(Scope(wanted, rules=(*_DEFAULT_RULES, *excluded), only=forced, ignore_files=False))
        return scopes

    def hash(self, path: str, file: BufferedReader) -> str:
        """codegraph hashes the text as read from UTF-8, and of a large file only the size."""
        size = os.fstat(file.fileno()).st_size
        text = f"codegraph:oversize:{size}" if size > _LARGEST_FILE else file.read().decode(errors="replace")
        return hashlib.sha256(text.encode()).hexdigest()


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(read_limited(path, MB).decode(errors="replace")) if os.path.isfile(path) else {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}") from error
    return settings if isinstance(settings, dict) else {}
