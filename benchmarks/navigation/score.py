"""Compares where-used with the truth, line by line."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from llmtui.rag import Repository

TIED = ("scope", "import", "type")


class Line(NamedTuple):
    outcome: str
    """For a true use: tied, by name, or missed. For another line that was tied: wrong, or unconfirmed if the
    language server does not know what the word means."""
    place: tuple[str, int]
    definition: str
    is_method: bool


def compare(repository: Repository, truth: dict[str, Any]) -> Iterator[Line]:
    uses, answered = defaultdict(set), defaultdict(set)
    for path, line, word, targets in truth["words"]:
        for target in targets:
            uses[target[0], target[1], target[2]].add((path, line))
            answered[path, line].add(word)
    seen_files = {path for path, _ in answered}
    defining = {(path, line, name) for path, line, name, _ in truth["defined"]}
    for path, line, name, is_method in truth["sample"]:
        items = repository.where_used(f"{path}:{line}", limit=0).items
        # The overloads of a function are one definition.
        own = {line, *(item.line for item in items if item.kind == "definition" and item.file == path)}
        true = {place for number in own for place in uses[path, number, name]}
        if not true:
            continue
        listed = {(item.file, item.line): item.match for item in items if item.file in seen_files}
        for place in sorted(true | listed.keys()):
            is_tied = listed.get(place) in TIED
            if (*place, name) in defining or (place[0] == path and place[1] in own):
                continue
            if place in true:
                outcome = "tied" if is_tied else "by name" if place in listed else "missed"
            elif is_tied:
                outcome = "wrong" if name in answered[place] else "unconfirmed"
            else:
                outcome = "other"
            yield Line(outcome, place, f"{path}:{line} {name}", is_method)
