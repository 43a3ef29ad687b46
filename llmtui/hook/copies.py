"""Judges the files that a command writes, and where a copy or a move lands."""

import os

from llmtui.hook.addresses import judge_upload
from llmtui.hook.arguments import Arguments
from llmtui.hook.findings import DENY, FOREIGN, OPEN, PRIVATE, UNKNOWN
from llmtui.hook.patterns import listed
from llmtui.hook.places import is_glob
from llmtui.hook.scope import Scope

_DISPOSABLE = {"build", "temporary", "all-temporary", "scratch"}


def judge_write(scope: Scope, value: str, call: Arguments) -> None:
    if value != "-":
        scope.access("write", value)
        if is_glob(value) and "root" in scope.places(value):
            scope.note(OPEN, "write.all", "Changes every file of the project", value)
        marks = {"foreign": FOREIGN, "private": PRIVATE}
        scope.write(value, marks.get(call.rule.prints, UNKNOWN))


def judge_new(scope: Scope, value: str) -> None:
    """A file made from its template, which is harmless unless it replaces one."""
    if any(map(os.path.lexists, scope.resolve(value))) or not listed(value, ".env .env.*") or "/" in value:
        scope.access("write", value)


def judge_into(scope: Scope, value: str, call: Arguments) -> None:
    """The destination of a copy, which may be the folder that the sources land in."""
    if scope.places(value) == {"stream"} and call.program != "cp":
        scope.note(DENY, "write.void", "Moving a file to a device destroys it", value)
    sources = [source for role, source in call.with_roles() if role not in ("into", "text")]
    _judge_landing(scope, value, sources, call)


def _judge_landing(scope: Scope, value: str, sources: list[str], call: Arguments) -> None:
    if not scope.places(value) & {"everything", "root"}:
        scope.access("write", value)
    for source in sources:
        if "stream" in scope.places(source):
            scope.note(OPEN, "write.empty", "Empties a file", value)
        if (
            call.program in ("mv", "ln")
            and scope.places(value) & _DISPOSABLE
            and scope.places(source) - _DISPOSABLE
        ):
            scope.note(OPEN, "move.disposable", "Puts a file where files are thrown away", source)
        merges = call.has("-T") or source.endswith("/." if call.program == "cp" else ("/", "/."))
        if merges and call.program != "mv" and scope.places(value) & {"root", "everything"}:
            scope.note(OPEN, "write.all", "May replace any file in the folder, hidden ones too", value)
        landing = os.path.join(value, os.path.basename(source.rstrip("/")))
        if not os.path.basename(value).startswith(".env"):
            scope.access("write", landing)
        if (content := scope.content(source)) is not None:
            scope.write(value, content)
            scope.write(landing, content)


def judge_transfer(scope: Scope, value: str, call: Arguments) -> None:
    """An operand of scp, rsync or a cloud's copy command, where `host:path` is remote."""
    target = call.operands[-1]
    if ":" in value:
        scope.note(OPEN, "network.transfer", "Copies to or from another machine", value)
    elif value is not target:
        judge_upload(scope, value) if ":" in target else scope.access("copy", value)
    elif call.has("--del*"):
        scope.access("wipe", value)
    else:
        _judge_landing(scope, value, call.operands[:-1], call)


def judge_patch(scope: Scope, text: str) -> None:
    """A patch writes the files that it names."""
    if FOREIGN in text:
        scope.note(OPEN, "write.foreign", "Applies a patch that is downloaded or decoded on the spot")
    for line in text.splitlines():
        if line.startswith(("+++ ", "--- ", "rename to ")):
            path = line.removeprefix("rename ").partition(" ")[2].partition("\t")[0].strip('"')
            scope.access("write", path[2:] if path.startswith(("a/", "b/")) else path)
