"""Judges the files that a command writes, and where a copy or a move lands."""

import os

from llmtui.hook.findings import ASK, DENY, FOREIGN, OPEN, PRIVATE, UNKNOWN
from llmtui.hook.judges.addresses import judge_upload
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.judges.search_options import search_of
from llmtui.hook.judges.searches import judge_whole_folder
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.rules.paths import AGENT_PROGRAMS, INERT_FILES, USERS_PROGRAMS
from llmtui.hook.shell_state import ShellState

_DISPOSABLE = {"build", "temporary", "all-temporary", "scratch"}


def judge_write(state: ShellState, value: str, call: Arguments) -> None:
    if value != "-":
        state.access("write", value)
        if is_glob(value) and "root" in state.places(value):
            state.note(ASK, "write.all", "Changes every file of the project", value)
        marks = {"foreign": FOREIGN, "private": PRIVATE}
        state.write(
            value, marks.get(call.rule.prints, UNKNOWN) + " ".join(call.words) * (call.program == "sed")
        )


def judge_new(state: ShellState, value: str) -> None:
    """Judge a file that is made from a template. A new .env file is harmless; others count as writes."""
    if any(map(os.path.lexists, state.resolve(value))) or not listed(value, ".env .env.*") or "/" in value:
        state.access("write", value)


def judge_into(state: ShellState, value: str, call: Arguments) -> None:
    """Judge the destination of a copy or a move, which may be the folder that the sources land in."""
    sources = call.with_role("copy", "move", "open")
    if state.places(value) != {"stream"}:
        with state.at_most(ASK, "write.control" * _installs_a_build(state, value, sources)):
            _judge_landing(state, value, sources, call)
    elif call.program != "cp":
        state.note(DENY, "write.void", "Moving a file to a device destroys it", value)
    elif value != "/dev/null":  # a copy to the terminal shows the file
        for source in sources:
            state.access("read", source)


def _installs_a_build(state: ShellState, value: str, sources: list[str]) -> bool:
    """True if what the project has built goes to the user's own programs, and is no agent or guard."""
    folder = state.inquiry.places.absolute(USERS_PROGRAMS, "")
    targets = state.reached(value)
    names = [os.path.basename(path) for path in (*sources, *targets)]
    return (
        all(folder in (target, os.path.dirname(target)) for target in targets)
        and all(state.places(source) == {"build"} for source in sources)
        and not any(is_glob(name) or listed(name, AGENT_PROGRAMS) for name in names)
    )


def _judge_landing(state: ShellState, value: str, sources: list[str], call: Arguments) -> None:
    if not state.places(value) & {"everything", "root"}:
        state.access("write", value)
    for source in sources:
        if "stream" in state.places(source) and state.places(value) - _DISPOSABLE:
            state.note(ASK, "write.empty", "Empties a file", value)
        if (
            call.program in ("mv", "ln")
            and state.places(value) & _DISPOSABLE
            and state.places(source) - _DISPOSABLE
        ):
            state.note(ASK, "move.disposable", "Puts a file where files are thrown away", source)
        if call.program in ("mv", "ln"):
            state.inquiry.moved_secrets += state.guarded_in(source)
        merges = call.has("-T") or source.endswith("/." if call.program == "cp" else ("/", "/."))
        if merges and call.program != "mv" and state.places(value) & {"root", "everything"}:
            state.note(ASK, "write.all", "May replace any file in the folder, hidden ones too", value)
        landing = os.path.join(value, os.path.basename(source.rstrip("/")))
        if not _is_a_file(state, value):
            state.access("write", landing)
        if (content := state.content(source)) is not None:
            state.write(value, content)
            state.write(landing, content)


def _is_a_file(state: ShellState, path: str) -> bool:
    """True if a destination's name says that it is the copy itself, and not a folder to put that in."""
    named = listed(os.path.basename(path), f".env* {INERT_FILES}")
    return named and not any(map(os.path.isdir, state.resolve(path)))


def judge_transfer(state: ShellState, value: str, call: Arguments) -> None:
    """Judge an operand of scp, rsync or a cloud's copy command, where `host:path` is remote."""
    target = call.operands[-1]
    if ":" in value:
        state.note(OPEN, "network.transfer", "Copies to or from another machine", value)
    elif call.is_preview():
        state.access("list", value)
    elif value is not target:
        judge_upload(state, value) if ":" in target else state.access("copy", value)
        judge_whole_folder(state, value, search_of(call))
    elif call.has("--del*"):
        state.access("wipe", value)
    elif value != "/dev/null":
        _judge_landing(state, value, call.operands[:-1], call)


def judge_patch(state: ShellState, text: str) -> None:
    """Judge a patch as a write to each file that it names."""
    if FOREIGN in text:
        state.note(ASK, "write.foreign", "Applies a patch that is downloaded or decoded on the spot")
    for line in text.splitlines():
        if line.startswith(("+++ ", "--- ", "rename to ")):
            path = line.removeprefix("rename ").partition(" ")[2].partition("\t")[0].strip('"')
            state.access("write", path[2:] if path.startswith(("a/", "b/")) else path)
