"""The tools that the server offers, and how a call of one is answered."""

from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.toml import Kind, check_table
from llmtui.rag.envelope import RagError, RagResult, error_result, fallback_result, ok_result
from llmtui.rag.navigation.paging import DEFAULT_LIMIT, KINDS, MATCHES, RESOLVED
from llmtui.rag.navigation.symbol_pages import DIRECTIONS, MAX_DEPTH
from llmtui.rag.repository import Repository
from llmtui.rag.route import INDEXES


def _list_of(description: str, **item: object) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string", **item}, "description": description}


ARGUMENTS: dict[str, dict[str, Any]] = {
    "query": {"type": "string", "description": "A question, a name, a file name or a piece of a line."},
    "symbol": {"type": "string", "description": "name, Class.name, path/file.py:name or path/file.py:line"},
    "direction": {"type": "string", "enum": list(DIRECTIONS), "default": "upstream"},
    "depth": {"type": "integer", "minimum": 1, "maximum": MAX_DEPTH, "default": 1},
    "path": _list_of("Only these files, folders or globs. !tests leaves that folder out."),
    "match": _list_of(
        "Only uses tied to the symbol like this. resolved: no guesses.", enum=[RESOLVED, *MATCHES]
    ),
    "kind": _list_of("Only these kinds of line.", enum=list(KINDS)),
    "limit": {"type": "integer", "minimum": 0, "default": DEFAULT_LIMIT, "description": "0 gives all items."},
    "offset": {"type": "integer", "minimum": 0, "default": 0, "description": "Items to skip, for paging."},
    "index": {"type": "string", "enum": list(INDEXES), "description": "By default, each that is found."},
}
# The description of each tool, then its required and its optional arguments.
TOOLS = {
    "status": (
        "Whether each code index of the repository is fresh, and which files it lacks. The other tools do "
        "not need it: they read changed files themselves.",
        [],
        ["index"],
    ),
    "search": (
        "Find code by a question in plain words, by a name in any case style, or by literal text, best "
        "first. It matches the words of names, comments and bodies, not synonyms or regular expressions. "
        "Only source files are searched, not Markdown or data.",
        ["query"],
        ["path", "kind", "limit", "offset"],
    ),
    "where_used": (
        "Each line of code that defines, imports, calls or mentions a function, class or variable, also "
        "under an alias. Qualify a common name. For comments and strings, use search.",
        ["symbol"],
        ["path", "match", "kind", "limit", "offset"],
    ),
    "lineage": (
        "The callers (upstream) or callees (downstream) of a function or class, as a tree.",
        ["symbol"],
        ["direction", "depth", "path", "match", "limit", "offset"],
    ),
}
_KINDS: dict[str, Kind] = {"integer": int, "string": str, "array": list}


def answer(repository: Repository, tool: str, given: dict[str, Any]) -> RagResult[Any]:
    try:
        arguments = _checked(tool, given)
        if tool != "status":
            result: RagResult[Any] = getattr(repository, tool)(**arguments)
            return result
        routes = [repository.route(arguments["index"])] if arguments else repository.routes()
    except InputError as error:
        code = error.code if isinstance(error, RagError) else "INVALID_QUERY"
        return error_result(error_code=code, message=str(error))
    first = routes[0]
    wrap = ok_result if first.use_rag else fallback_result
    return wrap(
        routes, freshness_state=first.freshness_state, message=first.reason, index_status=first.status
    )


def _checked(tool: str, given: dict[str, Any]) -> dict[str, Any]:
    if tool not in TOOLS:
        raise InputError(f"There is no tool named {tool!r}. Use one of: {', '.join(TOOLS)}.")
    _, required, optional = TOOLS[tool]
    kinds = {name: _KINDS[ARGUMENTS[name]["type"]] for name in required + optional}
    arguments = {
        name: _as_meant(value, kinds.get(name)) for name, value in given.items() if value is not None
    }
    check_table(arguments, kinds, tool)
    if missing := [name for name in required if name not in arguments]:
        raise InputError(f"{tool}: {missing[0]} is required")
    return arguments


def _as_meant(value: object, kind: Kind | None) -> object:
    """To JSON Schema 5.0 is an integer, and a model often gives one text where a list is asked for."""
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    return [value] if kind is list and isinstance(value, str) else value
