"""Judges `find`, whose expressions can delete files and run commands."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise, takewhile

from llmtui.hook.findings import OPEN, derived_from
from llmtui.hook.judges.outputs import SOME_FILE
from llmtui.hook.judges.searches import judge_search_terms, secret_files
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
    pending = [word for word in arguments if word not in ("-H", "-P")]
    count = next((index for index, word in enumerate(pending) if word[:1] in "-(!"), len(pending))
    roots, tests = pending[:count] or ["."], pending[count:]
    for root in roots:
        state.access("search", root)
        judge_search_terms(state, root, tests)
    found = [os.path.join(root, name) for root in roots for name in _names_found(tests)]
    found += [path for root in roots for path in _hidden_found(state, root, tests)]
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
        elif word.startswith(("-fprint", "-fls")):
            state.access("write", next(rest, ""))
        elif not listed(word, files.FIND_TESTS):
            state.note(OPEN, "program.option", "The option is not known to be safe", f"find {word}")
    return derived_from(*outputs) if outputs or "-printf" in tests else "\n".join(found)


def _hidden_found(state: ShellState, root: str, tests: Sequence[str]) -> list[str]:
    """Returns stand-in paths for the hidden secrets and settings in `root` that `find` may reach.

    Unlike a glob, `find` matches hidden files. The real paths are not used, since its other tests may rule
    them out.
    """
    settings = (
        path for name in paths.SETTINGS_FILES.split() for path in state.resolve(os.path.join(root, name))
    )
    existing = {
        paths.SOME_SECRET: secret_files(state, root),
        paths.SOME_SETTING: filter(os.path.isfile, settings),
    }
    names = [name.replace(SOME_FILE, "*") for name in _names_found(tests)]
    return [
        os.path.join(root, stand_in)
        for stand_in, hidden in existing.items()
        if any(glob_fits(os.path.basename(path), name, hidden=True) for path in hidden for name in names)
    ]


def _names_found(tests: Sequence[str]) -> list[str]:
    """Returns globs that cover the names of the files that `find` would act on."""
    anything = [SOME_FILE if any_listed(tests, "-empty -*time -*min -size -newer -*path -*regex") else "*"]
    if "," in tests or any(before in _NEGATIONS and word == "(" for before, word in pairwise(tests)):
        return anything
    names = []
    for is_or, group in groupby(tests, lambda word: word in ("-o", "-or")):
        whole = list(group)
        branch = list(takewhile(lambda word: not word.startswith(("-delete", "-exec", "-ok")), whole))
        if is_or or (branch == whole and branch[-1] == "-prune" and "(" not in tests and whole != tests):
            continue
        own = [
            name
            for before, test, name in zip(["", *branch], branch, branch[1:], strict=False)
            if test in ("-name", "-iname") and before not in _NEGATIONS
        ]
        names += own or anything
    return names or anything
