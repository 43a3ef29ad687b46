"""Recognises inline Python that can only calculate, print, and open files whose names it spells out."""

import ast
import builtins
from collections import Counter

from llmtui.hook.patterns import listed
from llmtui.hook.rules import code

_STATEMENTS = (
    *(ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.With, ast.Assert, ast.Import, ast.ImportFrom),
    *(ast.Try, ast.Pass, ast.Break, ast.Continue, ast.FunctionDef, ast.Return),
)
_ACCESS_BY_MODE = {"r": "read", "rb": "read", "rt": "read", "w": "write", "wt": "write", "a": "write"}
_ACCESS_BY_METHOD = {"read_text": "read", "read_bytes": "read", "write_text": "write", "exists": "list"}


def files_opened_by(text: str) -> list[tuple[str, str]] | None:
    """Returns the kind of access and the path of each file that the code opens, or None if it may do more."""
    try:
        return _Reading(list(ast.walk(ast.parse(text)))).files()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _Reading:
    def __init__(self, nodes: list[ast.AST]) -> None:
        self._nodes = nodes
        self._bindings = Counter(name for node in nodes if (name := _bound_by(node)))
        self._constants = {
            node.targets[0].id: node.value
            for node in nodes
            if isinstance(node, ast.Assign)
            and len(node.targets) == 1
            and isinstance(node.targets[0], ast.Name)
            if self._bindings[node.targets[0].id] == 1
        }
        # The nodes that are safe where they stand, though their names are not safe everywhere.
        self._vouched: set[ast.AST] = set()

    def files(self) -> list[tuple[str, str]] | None:
        opened = [file for node in self._nodes if isinstance(node, ast.Call) and (file := self._opened(node))]
        foreign = {name for node in self._nodes for name in _foreign_names(node)}
        for node in self._nodes:
            if isinstance(node, ast.Attribute) and listed(_dotted(node), code.PURE_MEMBERS):
                self._vouched.update(ast.walk(node))
            elif isinstance(node, ast.Call) and _shows_a_table(node):
                self._vouched.add(node.func)
        writes = any(
            isinstance(node, ast.Attribute) and listed(node.attr, "write* dump") for node in self._nodes
        )
        if not writes and any(access == "write" for access, _ in opened):
            return None  # it empties the file
        is_plain = "*" not in foreign and all(self._is_plain(node, foreign) for node in self._nodes)
        return opened if is_plain else None

    def _is_plain(self, node: ast.AST, foreign: set[str]) -> bool:
        if node in self._vouched:
            return True
        if isinstance(node, ast.stmt):
            return isinstance(node, _STATEMENTS)
        if isinstance(node, ast.Attribute):
            is_known = listed(node.attr, code.PURE_METHODS) or listed(node.attr, code.TABLE_METHODS)
            return is_known and isinstance(node.ctx, ast.Load)
        if isinstance(node, ast.Name):
            given = hasattr(builtins, node.id) or node.id.startswith("__")
            is_path = isinstance(node.ctx, ast.Load) and self._path_object(node) is not None
            return not (node.id in foreign or is_path or (given and not listed(node.id, code.PURE_BUILTINS)))
        return True

    def _opened(self, call: ast.Call) -> tuple[str, str] | None:
        """Returns the access and the path in `open("path")` or `Path("path").read_text()`."""
        function = call.func
        safe: list[ast.AST]
        access: str | None
        if listed(_dotted(function), code.TABLE_READERS) and call.args:
            path, safe = self._text(call.args[0]), list(ast.walk(function))
            access = None if ":" in (path or "") else "read"  # it would also fetch an address
        elif not all(keyword.arg in ("encoding", "errors", "newline") for keyword in call.keywords):
            return None
        elif isinstance(function, ast.Name) and function.id == "open" and len(call.args) in (1, 2):
            path, mode = (*map(self._text, call.args), "r")[:2]
            access, safe = _ACCESS_BY_MODE.get(mode or ""), [function]
        elif isinstance(function, ast.Attribute) and (made := self._path_object(function.value)):
            path, access = self._text(made.args[0]), _ACCESS_BY_METHOD.get(function.attr)
            # Only a name can keep the object, and each use of that name is checked.
            safe = [function, function.value, *ast.walk(made.func)]
        else:
            return None
        if not (path and access):
            return None
        self._vouched.update(safe)
        return access, path

    def _text(self, node: ast.expr) -> str | None:
        node = self._constants.get(node.id, node) if isinstance(node, ast.Name) else node
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None

    def _path_object(self, node: ast.expr) -> ast.Call | None:
        node = self._constants.get(node.id, node) if isinstance(node, ast.Name) else node
        is_path = isinstance(node, ast.Call) and _dotted(node.func) in ("Path", "pathlib.Path")
        return node if is_path and isinstance(node, ast.Call) and len(node.args) == 1 else None


def _shows_a_table(call: ast.Call) -> bool:
    """True for `table.to_string()` with no argument that could name a file."""
    names_a_file = call.args or any(keyword.arg in ("buf", None) for keyword in call.keywords)
    return isinstance(call.func, ast.Attribute) and call.func.attr == "to_string" and not names_a_file


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name
    if isinstance(node, ast.FunctionDef | ast.ExceptHandler):
        return node.name
    return node.arg if isinstance(node, ast.arg) else None


def _foreign_names(node: ast.AST) -> list[str]:
    """Returns the names that an import binds to something that may do harm. `*` stands for any name."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    module = node.module or "" if isinstance(node, ast.ImportFrom) else ""
    names = []
    for alias in node.names:
        bound = (alias.asname or alias.name).partition(".")[0]
        # Under such a name, it would be taken for something that is known.
        disguised = alias.asname or (module and (module, alias.name) != ("pathlib", "Path"))
        if (
            disguised
            and (module, alias.name, bound) != ("", "pandas", "pd")
            and (bound in ("open", "Path", "pathlib") or f" {bound}." in code.PURE_MEMBERS)
        ):
            names.append("*")
        is_member = listed(alias.name, code.PURE_METHODS) or listed(alias.name, code.PURE_MODULES)
        if not (listed(module or alias.name, code.PURE_MODULES) and (is_member or not module)):
            names.append(bound)
    return names


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{start}.{node.attr}" if (start := _dotted(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""
