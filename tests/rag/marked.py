"""Checks an answer against marks in the source itself.

A line that ends with `<- MATCH` must be listed with that match, and no other line may be listed. The lines of
the definitions are left out of the comparison.
"""

import re
import textwrap

from tests.rag.support import write

_MARK = re.compile(r" +<- (\w+)$", re.MULTILINE)


def check(repository, query, files):
    """`query` is a symbol for where-used, or `lineage` and a symbol."""
    files = {name: textwrap.dedent(text) for name, text in files.items()}
    write(repository.root, {name: _MARK.sub("", text) for name, text in files.items()})
    marked = {
        (name, number): mark[1]
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := _MARK.search(line))
    }
    ask = repository.lineage if query.startswith("lineage ") else repository.where_used
    result = ask(query.removeprefix("lineage "), limit=0)
    listed = {(item.file, item.line): item.match for item in result.items if item.kind != "definition"}
    assert listed == marked, f"{listed} != {marked}"
    assert "parsed in full" not in (result.meta.message or "")
    return result
