"""Tells a project's own code from its tests, and from code that was copied in or generated."""

import re

_ASIDE = re.compile(
    r"""(^|/)(
        (tests|\w+_tests|__tests__|__mocks__|testdata|fixtures|e2e|specs?|examples?|docs?|benchmarks?)/
        | (_?vendor(ed)?|third[_-]?party|node_modules|dist)/
        | (tests?|conftest)\.\w+$ | test_[^/]*$
    )
    | ^test/ | /test/.*(?<!\.py)$  # a Python package's `test` folder often holds tools for its users
    | [._-](tests?|spec|min|pb|pb2|generated|d)\.\w+$ | [a-z]Tests?\.\w+$""",
    re.VERBOSE,
)
_GENERATED = re.compile(r"DO NOT EDIT|@generated|^//# sourceMappingURL=", re.MULTILINE)
_MINIFIED_LINE = 300  # characters, on average


def is_aside(path: str) -> bool:
    """True if the path is that of a test, an example, or vendored or built code."""
    return bool(_ASIDE.search(path))


def is_generated(lines: list[str]) -> bool:
    ends = "\n".join(line[:200] for line in (*lines[:5], *lines[-2:]))
    return bool(_GENERATED.search(ends)) or sum(map(len, lines)) > _MINIFIED_LINE * len(lines)
