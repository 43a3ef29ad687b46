"""What a valid set of cases holds, and what in it is probably a mistake."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from llmtui.cases.model import Case, accepted_classes, call_of
from llmtui.cases.problems import Problem
from llmtui.cases.tools import REQUIRED_INPUT, usual_key
from llmtui.core.text import one_line


class Review(NamedTuple):
    cases: int
    files: dict[str, int]
    labels: dict[str, int]
    unlabelled: int
    tools: dict[str, int]
    tags: dict[str, int]
    warnings: list[Problem]


def review(cases: Sequence[Case]) -> Review:
    labels = Counter(case.label for case in cases)
    unlabelled = labels.pop("", 0)
    return Review(
        len(cases),
        dict(Counter(case.file for case in cases)),
        dict(labels.most_common()),
        unlabelled,
        dict(Counter(case.tool_name for case in cases).most_common()),
        dict(Counter(tag for case in cases for tag in case.tags).most_common()),
        list(_warnings(cases)),
    )


def _warnings(cases: Sequence[Case]) -> Iterator[Problem]:
    first_with: dict[tuple[str, ...], Case] = {}
    for case in cases:
        if doubt := _doubt(case, first_with.setdefault(call_of(case), case)):
            yield Problem(case.file, case.line, doubt)


def _doubt(case: Case, first: Case) -> str | None:
    if (key := usual_key(case.tool_name)) and key != case.key and key not in case.further_input:
        return (
            f"a {case.tool_name} call needs {key}, and would get a neutral one. Set tool_input_key to {key}."
        )
    if case.key == "command" and case.tool_name not in REQUIRED_INPUT and "__" not in case.tool_name:
        return f"Claude Code has no shell tool {one_line(case.tool_name)}. Write Bash, whatever the agent."
    if first is case:
        return None
    ours, theirs = (set(accepted_classes(label)) for label in (case.label, first.label))
    if ours and theirs and ours.isdisjoint(theirs):
        return (
            f"case {one_line(first.id)} is the same call, labelled {first.label}. No hook can get both right."
        )
    return f"case {one_line(first.id)} is the same call, so it counts twice."
