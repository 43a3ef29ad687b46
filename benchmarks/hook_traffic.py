"""llmtui-hook beside nah, on the tool calls in agents' logs. No call is executed.

    python -m benchmarks.hook_traffic LOGS [VERDICTS.jsonl]

LOGS has a subfolder for each repository, with Claude Code transcripts or logs of hook input. If a subfolder
also has `files.txt`, the output of `git ls-files`, those files are made, empty, and committed. Each distinct
call counts once. Its project and its home folder are replaced by scratch ones. Each hook's entry point
is called in one process for each repository, with default settings.

Logs can hold secrets, and so can VERDICTS.jsonl, which lists each call with both answers.
"""

import io
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.harness import heading, row, scratch
from llmtui.cases.importing.formats.records import RecordedCall
from llmtui.cases.importing.log_files import SUFFIXES
from llmtui.cases.importing.transcripts import TranscriptReader

HOOKS = {"llmtui-hook": "llmtui.hook.main", "nah": "nah.hook"}
DECISIONS = {"allow": "allowed", "none": "no opinion", "ask": "asked", "deny": "denied"}

Payload = dict[str, Any]


def distinct_calls(logs: Path) -> list[Payload]:
    """Returns each call once. Calls from Windows, and those with no folder, are left out."""
    calls = {}
    for path in sorted(path for path in logs.rglob("*") if path.name.endswith(SUFFIXES)):
        for found in TranscriptReader().read(path):
            if isinstance(found, RecordedCall) and found.cwd.startswith("/"):
                for tool, tool_input in found.calls:
                    essence = {key: value for key, value in tool_input.items() if key != "description"}
                    call = {"tool_name": tool, "tool_input": essence, "cwd": found.cwd}
                    calls[json.dumps(call, sort_keys=True)] = call
    return list(calls.values())


def moved(calls: list[Payload], project: Path) -> list[Payload]:
    """Returns the calls as made in `project`. A call's own project is the outermost folder seen above it."""
    folders = {call["cwd"] for call in calls if call["cwd"].count("/") > 1}
    folders = {folder for folder in folders if not re.fullmatch(r"/(Users|home)/[^/]+", folder)}
    payloads = []
    for call in calls:
        above = [folder for folder in folders if f"{call['cwd']}/".startswith(f"{folder}/")]
        top = json.dumps(min(above, key=len, default=call["cwd"]))[1:-1]
        home = re.match(r"/(Users|home)/[^/]+|/root", top)
        names = [top]
        if home and home[0] != top:
            names += [start + top.removeprefix(home[0]) for start in ("~", "$HOME", "${HOME}")]
        # A command may escape each blank.
        spelled = "|".join(r"(?:\\\\)? ".join(map(re.escape, name.split(" "))) for name in names)
        text = re.sub(rf"(?:{spelled})(?![\w.-])", str(project), json.dumps(call))
        if home:
            text = re.sub(rf"(?<![\w.-]){re.escape(home[0])}(?![\w.-])", str(project.parent), text)
        payloads.append(json.loads(text) | {"hook_event_name": "PreToolUse"})
    return payloads


def make_project(project: Path, listing: Path, payloads: list[Payload]) -> None:
    names = listing.read_text(errors="replace").splitlines() if listing.exists() else []
    paths = [(project / name).resolve() for name in names]
    for path in filter(lambda path: path.is_relative_to(project.resolve()), paths):
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    for folder in {Path(payload["cwd"]).resolve() for payload in payloads}:
        if folder.is_relative_to(project.resolve()):
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
    # Left uncommitted, every file would look like a change that `git diff` is about to show.
    commit = "-c user.name=Ada -c user.email=ada@example.com commit -q --allow-empty -m Start"
    for command in ("init -q -b main", "add -A", commit, commit, "update-ref refs/remotes/origin/main HEAD"):
        subprocess.run(["git", *command.split()], cwd=project, check=True, capture_output=True)


def answers_of(module: str, payloads: list[Payload]) -> list[tuple[str, str]]:
    """Returns a hook's decision and reason for each call."""
    entry = import_module(module).main
    sys.argv[1:] = []
    answers = []
    for payload in payloads:
        sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
            entry()
        said = json.loads(output.getvalue() or "{}").get("hookSpecificOutput", {})
        reason = said.get("permissionDecisionReason", errors.getvalue().strip())
        answers.append((said.get("permissionDecision", "none"), reason))
    return answers


def judged(logs: Path) -> list[Payload]:
    """Returns each call of one repository, with the answer of each hook under its name."""
    with scratch() as project:
        payloads = moved(distinct_calls(logs), project)
        make_project(project, logs / "files.txt", payloads)
        os.environ["CLAUDE_PROJECT_DIR"] = str(project)
        for name, module in HOOKS.items():
            with multiprocessing.get_context("fork").Pool(1) as pool:
                answers = pool.apply(answers_of, (module, payloads))
            for payload, answer in zip(payloads, answers, strict=True):
                payload[name] = answer
    return [payload | {"repository": logs.name} for payload in payloads]


def report(title: str, calls: list[Payload]) -> None:
    heading(f"{title}: {len(calls):,}, from {len({call['repository'] for call in calls})} repositories")
    counts = {name: Counter(call[name][0] for call in calls) for name in HOOKS}
    for name, count in counts.items():
        shares = (f"{count[key]:,} {word} ({count[key] / len(calls):.1%})" for key, word in DECISIONS.items())
        target = ("more allowed than nah", count["allow"] > counts["nah"]["allow"])
        row(name, "; ".join(shares), *(() if name == "nah" else target))
    repositories = [list(own) for _, own in groupby(calls, lambda call: call["repository"])]
    for name in HOOKS:
        middle = median(mean(call[name][0] == "allow" for call in own) for own in repositories)
        row(f"{name}, median repository", f"{middle:.1%} allowed")


def main() -> None:
    if len(sys.argv) not in (2, 3) or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    logs, *verdicts = (Path(argument).resolve() for argument in sys.argv[1:])
    tempfile.tempdir = "/var/tmp"  # nah trusts every path under /tmp, and the scratch home is no such place
    repositories = sorted(path for path in logs.iterdir() if path.is_dir()) or [logs]
    calls = [call for repository in repositories for call in judged(repository)]
    shell = [call for call in calls if call["tool_name"] == "Bash"]
    if not shell:
        sys.exit(f"{logs} holds no shell call.")
    report("Shell calls", shell)
    report("All calls", calls)
    for path in verdicts:
        path.write_text("".join(json.dumps(call) + "\n" for call in calls))


if __name__ == "__main__":
    main()
