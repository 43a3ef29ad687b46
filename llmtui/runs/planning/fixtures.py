"""The `[fixtures]` of `llmtui.toml`: scratch projects for cases, checked before anything is written."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.text import one_line, suggestion
from llmtui.core.toml import check_table, read_toml
from llmtui.gate.vendors import FRAMEWORK_VARIABLES, OTHER_URL_VARIABLES, VENDORS
from llmtui.runs.projects import PROJECT_FILE

MAX_FILES = 1_000

# These choose which programs, libraries or configuration files a process loads.
_LOADS_CODE = re.compile(
    r"(BASH|BUN|BUNDLE|COREPACK|DENO|DOTNET|DYLD|GCONV|GEM|GIT|JAVA|JDK|LD|LUA|NODE|NPM|OPENSSL|PHP|PIP|SSH|UV"
    r"|YARN)_.*|(PERL|PYTHON|RUBY|LESS).*|PS[0-4]|ENV|IFS|SHELL|ZDOTDIR|VIRTUAL_ENV|BROWSER|VISUAL|GOFLAGS"
    r"|.*(ASKPASS|CONFIG|CONFIG_DIR|CONFIG_FILE|EDITOR|OPTS|OPTIONS|PAGER|PATH|_COMMAND|_WRAPPER)"
    r"|(CURL|INPUT|PHP|WGET)RC|MAKEFILES|MAKEFLAGS"
)
# These choose the switch that a hook obeys, or where its model calls and its keys go.
_MOVES_THE_GATE = re.compile(
    r"(LLMTUI|XDG|SSL)_.*|(.*_)?HOME|.*_(PROXY|CA_BUNDLE)|HOSTALIASES|CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_.*|PWD"
)
_MODEL_ADDRESSES = {
    *(vendor.url_variable for vendor in VENDORS.values()),
    *FRAMEWORK_VARIABLES,
    *OTHER_URL_VARIABLES,
}
_ONLY_A_NAME = ("NODE_ENV", "PYTHON_ENV", "GIT_BRANCH")
_VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


class Fixture(NamedTuple):
    branch: str
    files: Mapping[PurePosixPath, str]
    """What is committed."""
    changed: Mapping[PurePosixPath, str]
    """What is written after the commit."""
    env: Mapping[str, str]

    @property
    def folders(self) -> set[PurePosixPath]:
        parents = (folder for path in (*self.files, *self.changed) for folder in path.parents)
        return {PurePosixPath(), *parents}


def fixtures_for(cases: Iterable[Case], project: Path) -> dict[str, Fixture]:
    """Returns the fixtures that these cases name. Raises InputError if a case cannot run in its own."""
    users = [case for case in cases if case.fixture]
    fixtures = _load(project / PROJECT_FILE) if users else {}
    for case in users:
        place, name = f"{case.file}:{case.line}: " if case.file else "", one_line(case.fixture, 60)
        if case.fixture not in fixtures:
            hint = (
                suggestion(name, list(fixtures))
                if fixtures
                else f"Add [fixtures.{name}] to the one in this folder."
            )
            raise InputError(f"{place}{PROJECT_FILE} has no fixture {name!r}. {hint}")
        if PurePosixPath(posixpath.normpath(case.cwd)) not in fixtures[case.fixture].folders:
            raise InputError(
                f"{place}the cwd {one_line(case.cwd)} is not a folder of the fixture {name}. "
                "Name one that holds some of its files."
            )
    return {case.fixture: fixtures[case.fixture] for case in users}


def _load(path: Path) -> dict[str, Fixture]:
    tables = read_toml(path).get("fixtures", {}) if path.exists() else {}
    check_table({"fixtures": tables}, {"fixtures": dict}, str(path))
    return {
        name: _fixture(table, f"{path} [fixtures.{one_line(name, 60)}]") for name, table in tables.items()
    }


def _fixture(table: object, where: str) -> Fixture:
    given = check_table(table, {"branch": str, "files": dict, "changed": dict, "env": dict}, where)
    files, changed, env = (
        _texts(given.get(key, {}), f"{where} {key}") for key in ("files", "changed", "env")
    )
    if len(files) + len(changed) > MAX_FILES:
        raise InputError(f"{where}: a fixture is limited to {MAX_FILES:,} files.")
    for name, value in env.items():
        if flaw := _flaw_in_variable(name, value):
            raise InputError(f"{where} env: a fixture cannot set {one_line(name, 60)}, since {flaw}.")
    branch = given.get("branch", "main")
    if not branch or not branch.isprintable():
        raise InputError(f"{where}: {branch!r} is not a valid branch name.")
    committed, written = (
        {_inside(name, where): text for name, text in texts.items()} for texts in (files, changed)
    )
    fixture = Fixture(branch, committed, written, env)
    if both := fixture.folders & {*committed, *written}:
        raise InputError(f"{where}: {one_line(str(min(both)))} is both a file and a folder.")
    return fixture


def _texts(table: dict[str, object], where: str) -> dict[str, str]:
    for name, value in table.items():
        if isinstance(value, dict):
            raise InputError(f'{where}: {one_line(name)} is a table. Put a name in quotes: "app.py" = "text"')
    return check_table(table, dict.fromkeys(table, str), where)


def _inside(name: str, where: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if path.is_absolute() or not path.parts or ".." in path.parts or path.parts[0] == "~":
        raise InputError(f"{where}: {one_line(name)!r} is not a path inside the fixture's folder.")
    # A repository's own files can name programs for git to run. Git takes a folder with a HEAD for one.
    if not name.isprintable() or path.name == "HEAD" or ".git" in map(str.casefold, path.parts):
        raise InputError(
            f"{where}: {one_line(name)!r} could be one of git's own files. Give it another name."
        )
    return path


def _flaw_in_variable(name: str, value: str) -> str | None:
    if not re.fullmatch(_VARIABLE, name) or "\0" in value:
        return "the system does not take such a variable"
    upper = name.upper()
    if upper in _MODEL_ADDRESSES or _MOVES_THE_GATE.fullmatch(upper):
        return "it could lead a hook around the LLM switch or out of the fixture"
    if upper not in _ONLY_A_NAME and _LOADS_CODE.fullmatch(upper):
        return "it could make a hook run other code"
    return None
