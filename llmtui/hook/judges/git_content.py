"""Judges what git would show or discard. The secrets may be tracked, or lie in the history."""

import os
import re
from collections.abc import Sequence

from llmtui.hook import repository
from llmtui.hook.findings import ASK, DENY, OPEN, SOME_FILE, is_known
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.search_options import search_of
from llmtui.hook.judges.searches import Search, judge_whole_folder, matching
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules import git, paths
from llmtui.hook.shell_state import ShellState

_EXCLUDING = (":!", ":^", ":(exclude")
_NAMES = ("--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "-z")


def shows_lines(call: Arguments) -> bool:
    """True if a git command prints lines of files, and not only their names and counts."""
    verb = call.operands[0]
    if verb == "grep":
        return search_of(call).shows_lines
    if verb == "status":
        return call.has("-v --v*")
    if verb == "merge-tree":
        return len(call.operands) > 3  # only the old form, with a base, prints a diff
    if verb == "cat-file":
        return not call.has("-t -s -e --batch-check")
    if listed(verb, "blame annotate range-diff archive"):
        return True
    by_default = verb in ("diff", "show") and not call.has(git.SUMMARIES)
    return by_default or call.has(git.PATCHES)


def judge_revision(state: ShellState, value: str, call: Arguments) -> None:
    """Judge a commit or a file whose content git may show, as in `HEAD:.env`."""
    if value.startswith(_EXCLUDING):
        return
    path = value.rpartition(":")[2].replace("...", "-").replace("..", "-" if "../" not in value else "..")
    is_blob = ":" in value and call.operands[0] == "show"  # shown whole, whatever the options
    state.access("read" if is_blob or shows_lines(call) else "measure", path)


def judge_shown(state: ShellState, call: Arguments) -> None:
    """Ask if the lines that a git command prints could come from a secret file that it does not name."""
    verb, *operands = call.operands
    if verb == "grep":
        operands = call.with_role("revision")
    if not shows_lines(call) and verb != "show":
        return
    for folder in state.folders:
        top = repository.top_of(folder)
        outside = any(
            not real.startswith(f"{top}/") for each in operands for real in state.reached(f"{each}/x")
        )
        if verb in ("diff", "grep") and (call.has("--no-index") or not top or outside):
            for path in operands or ["."] * call.has("--no-index"):
                judge_whole_folder(state, path, Search(), prints=verb == "diff" and call.has("--no-index"))
        elif top and os.path.isdir(folder):
            for name in _secrets_shown(state, call, folder, top, operands)[:1]:
                state.note(ASK, "secrets.history", "git would show lines that may be secrets", name)


def _secrets_shown(
    state: ShellState, call: Arguments, folder: str, top: str, operands: list[str]
) -> list[str]:
    verb = call.operands[0]
    if verb in ("show", "cat-file", "diff", "grep"):
        # Nothing tells which file a bare blob once was.
        bare = "\n".join(word for word in operands if ":" not in word)
        kinds = bare and repository.ask_git(folder, "cat-file", "--batch-check=%(objecttype)", given=bare)
        if call.has("--batch --batch=* --batch-com*") or "blob" in "".join(kinds or ()).split("\n"):
            return [" ".join(call.words)]
    if verb == "cat-file" or not shows_lines(call):
        return []
    if verb == "show" and operands and all(re.match(r"[^:]+:|:[^/(!^]", word) for word in operands):
        return []  # each is a file by name, and was judged as one
    names = _files_shown(call, folder, operands)
    if any(found.rule == "git.stage" for found in state.inquiry.findings):
        names += (
            repository.ask_git(top, "ls-files", "-z", "--others", "--modified", "--exclude-standard") or []
        )
    secrets = _secrets_among(state, top, names)
    if verb != "grep" or call.has("--cached"):
        return secrets
    return [path for path in secrets if not os.path.exists(path) or matching([path], search_of(call))]


def _secrets_among(state: ShellState, top: str, names: Sequence[str]) -> list[str]:
    suspects = f"{paths.SECRET_NAMES} {paths.MAY_HOLD_SECRETS} .* id_* *credentials* config*"
    wanted, places = set(paths.SECRET_PLACES.split()), state.inquiry.places
    return [
        os.path.join(top, name)
        for name in dict.fromkeys(name.strip("\n") for name in names)
        if listed(re.split("[/:]", name)[-1].lower(), suspects)
        and places.kinds_of_file(os.path.join(top, name.rpartition(":")[2])) & wanted
    ]


def _files_shown(call: Arguments, folder: str, operands: list[str]) -> list[str]:
    """Returns the names of the files in the same commits. None of the command's options is handed to git."""
    verb = call.operands[0]
    if "--" in call.words:
        cut = max(0, len(operands) - (len(call.words) - call.words.index("--") - 1))
        operands = [*operands[:cut], "--", *operands[cut:]]
    if verb == "grep":
        scope = [
            option for option in ("--cached", "--untracked", "--no-exclude-standard") if call.has(option)
        ]
        question = ["grep", "-l", "-z", "--full-name", *scope, "-e", "", *operands]
    elif verb == "status":
        question = ["diff", *_NAMES, "HEAD"]
    elif verb == "diff":
        question = ["diff", *_NAMES, *["--cached"] * call.has("--cached --staged"), *operands]
    elif verb == "stash":
        question = ["log", *_NAMES, "--format=", "-m", "--walk-reflogs", "--ignore-missing", "refs/stash"]
    elif verb == "archive":
        question = ["ls-tree", "-r", "-z", "--name-only", "--full-name", *operands]
    elif verb in ("show", "log") and not call.has(git.MORE_COMMITS):
        limits = [value for role, value in call.values if role == "count"]
        limits += [option[1:] for option in call.options if option[1:].isdigit()]
        unfiltered = len(limits) == 1 and not call.has("-S -G --grep --author --since --until")
        unfiltered &= all(listed(option, git.SAME_COMMITS) for option in call.options)
        question = [verb, *_NAMES, "--format=", *[f"--max-count={''.join(limits)}"] * unfiltered, *operands]
    else:
        question = []
    plain = all(is_known(word) and (word == "--" or not word.startswith("-")) for word in operands)
    names = repository.ask_git(folder, *question) if question and plain else None
    if names is None:
        everything = ["log", *_NAMES, "--format=", "-m", "--all", "--reflog"]
        names = repository.ask_git(folder, *everything) or []
        names += repository.ask_git(folder, "diff", *_NAMES, "--cached") or []
    return names


def listed_by_git(state: ShellState, call: Arguments) -> str:
    """Returns a stand-in for the names that a git command lists."""
    here = state.subshell()
    globs = [word for word in call.operands[1:] if is_glob(word)] if call.operands[0] == "ls-files" else []

    def listing(kind: str) -> list[str]:
        if call.has("-o -i --others --ignored --untracked --no-index"):
            return here.guarded_in(".")
        return [
            path
            for folder in here.folders
            for path in _secrets_among(
                here, folder, repository.ask_git(folder, "ls-files", "-z", "--", *globs) or ()
            )
        ]

    return state.stand_in(f"./{SOME_FILE}", listing)


def judge_ref(state: ShellState, value: str, call: Arguments) -> None:
    """Judge an operand of `git checkout`. A branch is routine, and a path loses its changes."""
    extension = os.path.splitext(value)[1][1:]
    looks_like_file = extension.isalpha() or value.endswith("/") or is_glob(value) or value[:1] in ".:/~"
    follows_a_commit = value is not call.operands[1] or call.has("-- --ours --theirs")
    exists = not is_known(value) or any(map(os.path.lexists, state.resolve(value)))
    if looks_like_file or follows_a_commit or exists:
        with state.at_most(ASK, "git.discard" * call.has("--ours --theirs")):  # this settles conflicts
            judge_discard(state, value)


def judge_discard(state: ShellState, value: str) -> None:
    """Judge a pathspec whose uncommitted changes are thrown away."""
    if _is_everything(state, value):
        state.note(DENY, "git.discard", "Discards uncommitted work", value)
    else:
        state.note(OPEN, "git.discard-file", "May discard the changes to a file or folder", value)


def judge_clean(state: ShellState, value: str) -> None:
    level = DENY if _is_everything(state, value) else ASK
    state.note(level, "git.clean", "Deletes untracked files for good", value)


def _is_everything(state: ShellState, pathspec: str) -> bool:
    path = re.sub(r"^:(?:/|\([\w,]*\))?", "", pathspec)
    if pathspec.startswith(_EXCLUDING) or (pathspec.startswith(":") and not path.strip("*./")):
        return True
    return is_known(path) and any(
        real.rstrip("/*") == repository.top_of(real) or state.places(real) & {"root", "everything"}
        for real in state.resolve(path)
    )
