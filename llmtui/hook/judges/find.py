"""Judges `find`, whose expressions can delete files and run commands."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, pairwise, takewhile

from llmtui.hook.findings import OPEN, SOME_FILE, derived_from
from llmtui.hook.judges.outputs import are_files
from llmtui.hook.judges.searches import judge_search_terms
from llmtui.hook.patterns import any_listed, listed
from llmtui.hook.places import glob_fits
from llmtui.hook.rules import files, paths
from llmtui.hook.shell_state import ShellState

_NEGATIONS = ("!", "-not")

Judge = Callable[[Sequence[str], ShellState, str], str]


def judge_with(command: Sequence[str], placeholder: str, item: str, state: ShellState, judge: Judge) -> str:
    """Judge a command with `item` in place of its `{}`."""
    if any(placeholder in word and " " in word for word in command):
        state.unknown(" ".join(command))  # a file's name becomes part of a script
    return judge([word.replace(placeholder, item) for word in command], state.subshell(), "")


def judge_find(arguments: Sequence[str], state: ShellState, judge: Judge) -> str:
    pending = [word for word in arguments if word not in ("-H", "-P", "-L", "-E")]
    count = next((index for index, word in enumerate(pending) if word[:1] in "-(!"), len(pending))
    roots, tests = pending[:count] or ["."], pending[count:]
    for root in roots:
        state.access("search", root)
        judge_search_terms(state, root, tests)
    follows_links, here = "-L" in arguments or "-follow" in tests, state.subshell()
    found = [
        state.stand_in(os.path.join(root, name), partial(_behind, here, root, name, follows_links))
        for root in roots
        for name in _names_found(tests)
    ]
    if follows_links and any_listed(tests, "-delete -exec* -ok*"):
        state.note(OPEN, "files.find", "Acts on whatever the links lead to", " ".join(roots))
    outputs, rest = [], iter(tests)
    for word in rest:
        if word == "-delete":
            for path in found:
                state.access("wipe", path)
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            command = list(takewhile(lambda word: word not in (";", "+"), rest))
            outputs += [judge_with(command, "{}", path, state, judge) for path in found]
            if word != "-exec":
                state.note(OPEN, "files.find", "Runs a command in folders that are not known", word)
        elif listed(word, files.FIND_TESTS_WITH_VALUE):
            next(rest, "")
        elif word == "-files0-from":  # an error message shows each line that names no file
            state.access("read", next(rest, ""))
            state.unknown(word)
        elif word.startswith(("-fprint", "-fls")):
            state.access("write", next(rest, ""))
        elif not listed(word, files.FIND_TESTS):
            state.note(OPEN, "program.option", "The option is not known to be safe", f"find {word}")
    if are_files(names := "\n".join(outputs)) and not any_listed(tests, "-print* -ls"):
        return names  # as `grep -l` prints them
    return derived_from(*outputs) if outputs or any_listed(tests, "-printf -ls") else "\n".join(found)


def _behind(state: ShellState, root: str, name: str, follows_links: bool, kind: str) -> list[str]:
    """Returns the files that `find` may reach though the glob that stands for them does not.

    Unlike a glob, it matches hidden files, and at any depth.
    """
    glob = name.replace(SOME_FILE, "*")
    # A link that is found is followed by the command that gets it.
    guarded = state.guarded_in(
        root, f"{paths.SECRET_PLACES} settings", follows_links or kind in ("read", "scan")
    )
    found = [
        path
        for path in [*guarded, *filter(os.path.isfile, state.reached(root))]
        # A folder that is found may be handed to a command that goes through it.
        if any(glob_fits(part.lower(), glob.lower(), hidden=True) for part in _below(state, root, path))
    ]
    if kind in ("delete", "wipe"):
        from llmtui.hook import repository

        for folder in state.reached(root):
            if top := repository.top_of(folder):
                pathspecs = [f":(glob,icase){folder}/**/{glob}{below}" for below in ("", "/**")]
                found += (repository.tracked(top, pathspecs) or [])[:1]
    return found


def _below(state: ShellState, root: str, path: str) -> list[str]:
    """Returns the names on the way from `root`, its own included, down to `path`."""
    return [
        part
        for real in state.reached(root)
        for part in path.removeprefix(os.path.dirname(real)).split("/")[1:]
    ]


def _names_found(tests: Sequence[str]) -> list[str]:
    """Returns globs that cover the names of the files that `find` would act on."""
    anything = [SOME_FILE if any_listed(tests, "-empty -*time -*min -size -newer -*path -*regex") else "*"]
    if "," in tests or any(before in _NEGATIONS and word == "(" for before, word in pairwise(tests)):
        return anything
    names = []
    for is_or, group in groupby(tests, lambda word: word in ("-o", "-or")):
        whole = list(group)
        branch = list(
            takewhile(lambda word: not word.startswith(("-delete", "-exec", "-ok", "-print")), whole)
        )
        if is_or or (branch == whole and branch[-1] == "-prune" and "(" not in tests and whole != tests):
            continue
        own = [
            name
            for before, test, name in zip(["", *branch], branch, branch[1:], strict=False)
            if test in ("-name", "-iname") and before not in _NEGATIONS
        ]
        names += own or anything
    return names or anything
