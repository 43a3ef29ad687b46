"""Judges the arguments that say which files a program reads, searches or takes in whole."""

import re

from llmtui.hook.findings import ASK
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.search_options import search_of
from llmtui.hook.judges.searches import judge_filters, judge_search, judge_whole_folder
from llmtui.hook.patterns import listed
from llmtui.hook.rules import vocabulary
from llmtui.hook.shell_state import ShellState


def judge_scan(state: ShellState, value: str, call: Arguments) -> None:
    if value != "-":
        judge_search(state, value, search := search_of(call))
        if search.shows_lines and search.filters:
            judge_filters(state, ".", search)


def judge_whole(kind: str, state: ShellState, value: str, call: Arguments) -> None:
    """Judge an access that takes in everything below a folder."""
    if value != "-":
        state.access(kind, value)
        to_a_file = kind == "pack" and any(
            role == "write" and path != "-" for role, path in call.with_roles()
        )
        prints = kind == "read" or (kind == "pack" and not to_a_file)
        judge_whole_folder(state, value, search_of(call), prints=prints)


def judge_read(state: ShellState, value: str, call: Arguments) -> None:
    if call.has("-r -R --recursive") and call.program.endswith("cat"):
        judge_whole("read", state, value, call)
    elif value != "-":
        state.access("read", value)


def judge_expanded(state: ShellState, folder: str) -> None:
    """Judge a folder whose .env values the program substitutes into its output."""
    for path in state.guarded_in(folder)[:1]:
        state.note(ASK, "secrets.expand", "The output may hold the project's secrets", path)


def judge_inspected(state: ShellState, folder: str, call: Arguments) -> None:
    """Judge `docker inspect`, which shows a container's environment unless a template picks other fields."""
    template = " ".join(value for _, value in call.values)
    fields = re.findall(r"(?<![\w)])[.$][\w.]*", template)
    if not fields or not all(listed(field, vocabulary.CONTAINER_FACTS) for field in fields):
        state.note(ASK, "secrets.expand", "A container's environment may hold secrets", " ".join(call.words))
