"""The index of codebase-memory-mcp (github.com/DeusData/codebase-memory-mcp), as of its commit 010569f."""

import os
import re
import sqlite3
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from llmtui.core.errors import InputError
from llmtui.rag.ignoring import read_rules
from llmtui.rag.others.database import read_database, written_at
from llmtui.rag.others.scope import Scope
from llmtui.rag.others.tool import Record, Tool, hashes_in
from llmtui.rag.route import CODEBASE_MEMORY

_NOT_FILES = ".codebase-memory/.semantic-input/"
_SUFFIXES = """
    R S adb ads agda astro awk bash bb bbappend bbclass beancount bib bicep bzl c cairo capnp cbl cc ccm cfc
    cfg cfm cjs cl clj cljc cljs cls cmake cob conf cpp cppm cr cs css csv cts cu cuh cxx d dart diff
    dockerfile dpr dts dtsi el elm env erl ex exs f03 f08 f90 f95 fc fish fnl frag frm fs fsi fsx fx gd
    gemspec gleam glsl gn gni go gotmpl gql gradle graphql groovy h ha hcl hh hl hlsl hlsli hpp hs htm html
    hxx inc ini int ispc ixx j2 janet java jinja jinja2 jl js json json5 jsonnet jsx just justfile kdl kt
    kts ld lds lean libsonnet liquid lisp ll lpr lsp lua luau m mac mag magma matlab md mdx mermaid meson
    mjs mk ml mli mlx mmd mojo move mts nasm ncl nix nut odin overlay pas patch php pine pkl pl pm po pony
    pot pp prc prisma properties proto ps1 psd1 psm1 purs py qml r rake rb re res resi rkt ron rs rst rtn s
    sc scala scm scss sh slang smali smithy sol soql sosl sql ss star sv svelte sw swift tcl td templ tf
    thrift tl tla tmpl toml tpl trigger ts tsx typ v vert vhd vhdl vim vimrc vue wgsl wit wl wls xml xsd xsl
    yaml yml zig zsh
"""
_WHOLE_NAMES = """
    .env .env.local .gitattributes .justfile .vimrc .zprofile .zshenv .zshrc BUILD BUILD.bazel
    CMakeLists.txt Dockerfile GNUmakefile Justfile Kconfig Kustomization.yaml Makefile WORKSPACE
    WORKSPACE.bazel go.mod hyprland.conf justfile kustomization.yaml kustomization.yml makefile meson.build
    meson.options meson_options.txt requirements-dev.txt requirements-test.txt requirements.txt ssh_config
    sshd_config
"""
_SKIPPED_FOLDERS = """
    .angular .bloop .bsp .cache .cargo .ccls-cache .clangd .claude .claude-worktrees .codebase-memory
    .cpcache .dart_tool .docusaurus .eclipse .eggs .env .expo .git .hg .idea .metals .mypy_cache .netlify
    .next .nox .npm .nuxt .nyc_output .parcel-cache .pnpm-store .pytest_cache .qdrant_code_embeddings
    .ruff_cache .serverless .shadow-cljs .stack-work .svelte-kit .svn .terraform .tmp .tox .turbo .venv
    .vercel .vs .vscode .worktrees .yarn Antigravity Pods __pycache__ _opam bazel-bin bazel-out
    bazel-testlogs bower_components coverage deploy deployed dist elm-stuff env htmlcov node_modules obj
    site-packages target temp tmp vendor vendored venv zig-cache zig-out
"""
_SKIPPED_FILES = """
    .babelrc.json .devcontainer.json .eslintrc.json .prettierrc.json .stylelintrc.json angular.json
    biome.json composer.json deno.json devcontainer.json extensions.json firebase.json jest.config.json
    jsconfig.json launch.json lerna.json openapi.json package-lock.json package.json pnpm-lock.json
    renovate.json settings.json swagger.json tasks.json tsconfig.json tslint.json turbo.json
"""
# Its fast and moderate modes skip these too.
_MINOR_FOLDERS = """
    3rdparty __fixtures__ __mocks__ __snapshots__ __test__ __tests__ assets auto-generated bin build doc
    docs documentation e2e example examples external fixtures gen generated hack i18n integration l10n
    locale locales media migrations out public sample samples scripts seeds static test_data testdata
    third_party thirdparty tools
"""
_MINOR_FILES = """
    *.bundle.* *.chunk.* *.d.ts* *.diff *.generated.* *.min.css *.min.js *.patch *.pb.go* *.pb2.py* *.spec.*
    *.stories.* *.test.* *_grpc.pb.go* *_mock.* *_pb2.py* *_string.go* *_test_helpers.* *mock_* AUTHORS.md
    CHANGELOG.md CHANGES.md CONTRIBUTORS.md HISTORY.md LICENCE.md LICENSE.md package-lock.json
    pnpm-lock.yaml
"""


class CodebaseMemory(Tool):
    name = title = CODEBASE_MEMORY

    def database(self, root: Path) -> Path | None:
        """Returns the newest index of the repository. A project can be given any name, so each is opened."""
        cache = os.environ.get("CBM_CACHE_DIR") or os.path.expanduser("~/.cache/codebase-memory-mcp")
        written = {}
        with suppress(OSError):
            written = {path: written_at(path) for path in Path(cache).glob("*.db")}
        usual = re.sub(r"[^\w.]+", "-", str(root)).strip("-.")
        ours = []
        for path, moment in written.items():
            roots = _roots_in(path, moment)
            if str(root) in roots or (not roots and path.stem == usual):
                ours.append(path)
        return max(ours, key=written.__getitem__, default=None)

    def read(self, database: sqlite3.Connection, root: Path) -> Record:
        project = _projects(database).get(str(root))
        if project is None:
            raise ValueError("it holds no project for this folder")
        rows = database.execute("SELECT rel_path, sha256 FROM file_hashes WHERE project = ?", (project,))
        hashes = hashes_in(row for row in rows if not str(row[0]).startswith(_NOT_FILES))
        mode = None
        with suppress(sqlite3.OperationalError):  # older versions lack the table
            query = "SELECT index_mode FROM index_coverage_meta WHERE project = ?"
            mode = database.execute(query, (project,)).fetchone()
        return Record(hashes, mode=str(mode[0]) if mode else "")

    def scopes(self, root: Path, record: Record) -> list[Scope]:
        folders, files = _SKIPPED_FOLDERS, _SKIPPED_FILES
        if record.mode in ("fast", "moderate"):
            folders, files = folders + _MINOR_FOLDERS, files + _MINOR_FILES
        rules = [*(f"{folder}/" for folder in folders.split()), *files.split()]
        rules += read_rules(root / ".cbmignore").splitlines()
        suffixes, names = ("|".join(map(re.escape, words.split())) for words in (_SUFFIXES, _WHOLE_NAMES))
        wanted = rf"(?:\.(?:{suffixes})|(?:^|/)(?:{names}))$"
        return [Scope(wanted, rules=tuple(rules), ignores_tracked=True, follows_links=False)]


def _projects(database: sqlite3.Connection) -> dict[str, str]:
    """Returns the name of the project for each folder."""
    rows = database.execute("SELECT root_path, name FROM projects ORDER BY indexed_at LIMIT 1000")
    return {os.path.realpath(str(folder)): name for folder, name in rows if folder}


@lru_cache(maxsize=1024)
def _roots_in(path: Path, _written: float) -> tuple[str, ...]:
    # Reading the log needs a copy, so it is left until the main file has proved to hold no project.
    for with_log in (False, True):
        with suppress(InputError):
            if roots := tuple(read_database(path, _projects, with_log=with_log)):
                return roots
    return ()
