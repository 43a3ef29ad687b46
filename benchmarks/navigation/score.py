"""Compares where-used with the truth, line by line."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from llmtui.rag import Repository

TIED = ("scope", "import", "type")


class Line(NamedTuple):
    outcome: str
    """For a true use: tied, by name, or missed. For any other line that was listed: wrong or untied."""
    place: tuple[str, int]
    definition: str
    is_method: bool


def compare(repository: Repository, truth: dict[str, Any]) -> Iterator[Line]:
    leading_to = defaultdict(set)
    for path, line, _, targets in truth["words"]:
        for target in targets:
            leading_to[tuple(target)].add((path, line))
    # The server says nothing of a file that is for another platform, or in no project.
    seen_files = {path for places in leading_to.values() for path, _ in places}
    defining = {(path, line, name) for path, line, name, _ in truth["defined"]}
    for (path, line, name, is_method), references in zip(truth["sample"], truth["references"], strict=True):
        items = repository.where_used(f"{path}:{line}:{name}", limit=0).items
        # The overloads of a function are one definition.
        own = {line, *(item.line for item in items if item.kind == "definition" and item.file == path)}
        leading = {place for number in own for place in leading_to[path, number, name]}
        referring = {(file, number) for file, number, _ in references}
        true = referring & leading if is_method else referring
        undecided = (referring | leading) - true | {(path, number) for number in own}
        listed = {(item.file, item.line): item.match for item in items if item.file in seen_files}
        for place in sorted((true | listed.keys()) - undecided) if true else ():
            is_tied = listed.get(place) in TIED
            if (*place, name) in defining:
                continue
            if place in true:
                outcome = "tied" if is_tied else "by name" if place in listed else "missed"
            else:
                outcome = "wrong" if is_tied else "untied"
            yield Line(outcome, place, f"{path}:{line} {name}", is_method)
