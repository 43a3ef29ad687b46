"""Recognises inline Python that can only read files, calculate and print."""

import ast
import builtins

from llmtui.hook.patterns import listed
from llmtui.hook.rules import code

_STATEMENTS = (ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.With, ast.Assert, ast.Import)


def files_read_by(text: str) -> list[str] | None:
    """Returns the files that the Python code opens, or None if it may do more than read."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    opened = {node.func: path for node in nodes if isinstance(node, ast.Call) and (path := _opened(node))}
    described = [node.value for node in nodes if isinstance(node, ast.Attribute) and _is_about(node)]
    imports = [node for node in nodes if isinstance(node, ast.alias)]
    foreign = [(node.asname or node.name).partition(".")[0] for node in imports if not _is_pure(node)]
    for node in nodes:
        if isinstance(node, ast.stmt) and not isinstance(node, _STATEMENTS):
            return None
        if isinstance(node, ast.Attribute) and not (_is_about(node) or listed(node.attr, code.PURE_METHODS)):
            return None
        if isinstance(node, ast.Name) and node not in opened and node not in described:
            given = hasattr(builtins, node.id) or node.id.startswith("__")
            if node.id in foreign or (given and not listed(node.id, code.PURE_BUILTINS)):
                return None
    return list(opened.values())


def _is_pure(module: ast.alias) -> bool:
    return listed(module.name, code.PURE_MODULES)


def _is_about(node: ast.Attribute) -> bool:
    return node.attr in ("__version__", "__file__")


def _opened(call: ast.Call) -> str | None:
    """Returns the path in a read-only `open("path")`, or None for any other call."""
    if not (isinstance(call.func, ast.Name) and call.func.id == "open" and call.args):
        return None
    path, *rest = (argument.value if isinstance(argument, ast.Constant) else None for argument in call.args)
    reads = rest in ([], ["r"], ["rb"]) and all(keyword.arg == "encoding" for keyword in call.keywords)
    return path if reads and isinstance(path, str) else None
