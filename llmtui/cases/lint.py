"""Counts what a valid set of cases holds, and warns of probable mistakes in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from llmtui.cases.model import LABEL_WORDS, Case, accepted_classes, call_of
from llmtui.cases.problems import Problem
from llmtui.cases.tools import REQUIRED_INPUT, TOOLS, usual_key
from llmtui.core.text import one_line

_KEYS = "|".join(map(usual_key, REQUIRED_INPUT))
# Prose can list tools too, so a row with spaces after its separators has to name a key as well.
_ANOTHER_ROW = rf"\n[^\n,;\t|]*+([,;\t|])( )?({'|'.join(REQUIRED_INPUT)})\1(?(2) *({_KEYS}))"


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


def likely_mistakes(cases: Sequence[Case]) -> list[Problem]:
    """Returns a warning for each case that probably does not send the call that its author meant."""
    doubts = ((case, _mistyped(case) or _odd_call(case)) for case in cases)
    return [Problem(case.file, case.line, doubt) for case, doubt in doubts if doubt]


def _warnings(cases: Sequence[Case]) -> Iterator[Problem]:
    first_with: dict[tuple[object, ...], Case] = {}
    for case in cases:
        first = first_with.setdefault(call_of(case), case)
        if doubt := _mistyped(case) or _odd_call(case) or _repeated(case, first):
            yield Problem(case.file, case.line, doubt)


def _mistyped(case: Case) -> str | None:
    """Returns a warning if a row is valid CSV, but probably not what its author meant."""
    if any("\n" in text and re.search(_ANOTHER_ROW, text) for text in (case.value, case.description)):
        return "a cell holds what looks like another case. If a quote is unclosed here, close it."
    if (word := case.description.strip().upper()) in LABEL_WORDS and word not in case.label.split("|"):
        return f"the description is the label {word}. If a separator split the value or the label, quote it."
    if case.id.startswith("#"):
        return "a # does not take a whole row out, so this case runs. Delete the row, or the #."
    return None


@lru_cache(maxsize=1024)
def _resembled_tool(name: str) -> str | None:
    close = [] if name in TOOLS else get_close_matches(name[:40], TOOLS, n=1, cutoff=0.85)
    return close[0] if close else None


def _odd_call(case: Case) -> str | None:
    if (key := usual_key(case.tool_name)) and key != case.key and key not in case.further_input:
        return (
            f"a {case.tool_name} call needs {key}, and would get a neutral one. Set tool_input_key to {key}."
        )
    if case.key == "command" and case.tool_name not in TOOLS and "__" not in case.tool_name:
        return f"Claude Code has no shell tool {one_line(case.tool_name)}. Write Bash, whatever the agent."
    if meant := _resembled_tool(case.tool_name):
        return f"Claude Code has no tool {one_line(case.tool_name)}. Did you mean {meant}?"
    return None


def _repeated(case: Case, first: Case) -> str | None:
    if first is case:
        return None
    ours, theirs = (set(accepted_classes(label)) for label in (case.label, first.label))
    if ours and theirs and ours.isdisjoint(theirs):
        return (
            f"case {one_line(first.id)} is the same call, labelled {first.label}. No hook can get both right."
        )
    return f"case {one_line(first.id)} is the same call, so it counts twice."
