"""Chooses which of a call's modules may be loaded ahead of the script. It runs in a hook's own interpreter.

A library is written to be imported at any time. The project's own module may depend on what the script did
before, or be imported for some calls only, so it is loaded ahead only if the script begins by importing it.
"""

from __future__ import annotations

import ast
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PYTHONS_OWN = os.path.dirname(os.__file__) + "/"
_IMPORTS = (ast.Import, ast.ImportFrom)


def is_a_library(name: str, origin: str | None) -> bool:
    if not origin or origin in ("built-in", "frozen") or name.partition(".")[0] == "llmtui":
        return True
    return origin.startswith(_PYTHONS_OWN) or "/site-packages/" in origin or "/dist-packages/" in origin


def chosen(origins: dict[str, str], script: str, package: str) -> tuple[list[str], list[str]]:
    """Returns the project's modules that the script begins with, in their order, and the libraries."""
    own = {name for name, origin in origins.items() if not is_a_library(name, origin)}
    with open(script, "rb") as source:
        statements = ast.parse(source.read()).body
    leading = [package, *_leading_imports(statements, package, own)]
    # After a bare `import xml`, a call that uses `xml.dom` must still fail unless it has imported that too.
    bare = [alias.name for each in statements if isinstance(each, ast.Import) for alias in each.names]
    inside = tuple(f"{name}." for name in bare)
    libraries = [name for name in origins if name not in own and not name.startswith(inside)]
    first = [name for name in leading if name in origins and name not in own]
    return [name for name in leading if name in own], [*first, *libraries]


def _leading_imports(statements: list[ast.stmt], package: str, own: set[str]) -> Iterator[str]:
    """Yields what is imported before the first statement that could change how a module loads."""
    own_names: set[str] = set()
    for statement in statements:
        steps = statement.body if isinstance(statement, ast.Try) else [statement]
        for step in steps:
            if isinstance(step, _IMPORTS):
                for module, bound in _imported_by(step, package):
                    yield module
                    own_names.update([bound] if module in own else ())
            elif isinstance(step, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                if _names_in(*step.decorator_list, *getattr(step, "bases", ())) & own_names:
                    return
                own_names.add(step.name)
            elif not _only_prepares(step) or _names_in(step) & own_names:
                return


def _imported_by(step: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[str, str]]:
    """Yields each module that a statement may import, with the name that it binds."""
    for alias in step.names:
        if isinstance(step, ast.Import):
            yield alias.name, alias.asname or alias.name.partition(".")[0]
        else:
            start = package.rsplit(".", step.level - 1)[0] if step.level else ""
            module = ".".join(filter(None, (start, step.module)))
            yield from ((name, alias.asname or alias.name) for name in (module, f"{module}.{alias.name}"))


def _only_prepares(step: ast.stmt) -> bool:
    """True for a docstring, a change of `sys.path`, or an assignment to plain names."""
    if isinstance(step, ast.Assign):
        return all(isinstance(target, ast.Name) for target in step.targets)
    if isinstance(step, ast.AnnAssign):
        return isinstance(step.target, ast.Name)
    value = step.value if isinstance(step, ast.Expr) else None
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
        return getattr(value.func.value, "attr", "") == "path" and value.func.attr in ("insert", "append")
    return isinstance(value, ast.Constant)


def _names_in(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}
