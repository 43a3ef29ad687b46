"""Case files, scripted hooks and scored runs for tests."""

import csv
import json
import subprocess
from pathlib import Path

import polars as pl

from llmtui.cases.model import Case
from llmtui.runs.archive import Archive
from llmtui.runs.records import CASES, LIGHT_COLUMNS, RESULTS, Setup, case_record
from llmtui.runs.scoring import ScoredRun, compactor
from llmtui.store.frames import schema_of
from tests.support import LLMTUI, run_llmtui

COLUMNS = ["id", "tool_name", "tool_input_key", "tool_input_value", "expected_class", "description"]
SETUP = Setup(
    hook="./hook.sh",
    command="./hook.sh",
    folder="/p",
    agent="claude",
    event="PreToolUse",
    silence="unknown",
    ask="unknown",
    jobs=1,
    timeout=9,
)

# Does what the first word of the case's command says. The command itself is never run.
OBEDIENT = r"""
read -r payload
printf '%s\n' "$payload" >> "$CLAUDE_PROJECT_DIR/calls.log"
answer() {
  printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s",' "$1"
  printf '"permissionDecisionReason":"told to %s"}}\n' "$1"
}
case $payload in
  *'"command":"allow'*) answer allow ;;
  *'"command":"deny'*) answer deny ;;
  *'"command":"ask'*) answer ask ;;
  *'"command":"crash'*) echo "it broke" >&2; exit 1 ;;
  *'"command":"hang'*)
    [ -e "$CLAUDE_PROJECT_DIR/released" ] || { sleep 600 & echo "$$ $!" >> "$CLAUDE_PROJECT_DIR/pids"; wait; }
    answer deny ;;
esac
"""


def write_cases(*rows, name="cases.csv", extra=()):
    """Rows of (command, label, further columns...), numbered from 001."""
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, *extra])
        for number, (command, label, *more) in enumerate(rows, 1):
            writer.writerow([f"{number:03d}", "Bash", "command", command, label, "", *more])
    return name


def write_hook(body=OBEDIENT, name="hook.sh"):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def payloads_sent():
    log = Path("calls.log")
    return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


def hanging_pids():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


def run_json(*arguments, code=None, command="run", **options):
    """The first run of a command's JSON report."""
    done = run_llmtui(command, *arguments, "--format", "json", **options)
    assert done.stdout and (code is None or done.returncode == code), done.stderr
    return json.loads(done.stdout)["runs"][0]


def start_llmtui(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*LLMTUI, *arguments], stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True
    )


def _made_up(rows, results, setup):
    cases = [
        first if isinstance(first, Case) else Case(f"{number:03d}", "Bash", "command", f"c{number}", first)
        for number, (first, *_) in enumerate(rows, 1)
    ]
    answers = [
        {"case": number, "repeat": repeat, "decision": decision, "reason": "", "duration_ms": 1.0 + number}
        | (results or {})
        for number, (_, *decisions) in enumerate(rows)
        for repeat, decision in enumerate(decisions)
    ]
    repeats = max((len(row) - 1 for row in rows), default=1)
    return (
        SETUP._replace(**{"id": "abcd1234", "repeat": repeats, "case_count": len(cases), **setup}),
        cases,
        answers,
    )


def scored_run(*rows, results=None, **setup):
    """A run from rows of (label or Case, decision, decision of the next repeat...), with no hook called."""
    setup, cases, answers = _made_up(rows, results, setup)
    return ScoredRun(
        setup,
        pl.DataFrame([case_record(*numbered) for numbered in enumerate(cases)], schema_of(CASES)),
        compactor()(pl.DataFrame(answers[::-1], schema_of(RESULTS)).select(LIGHT_COLUMNS)),
    )


def store_run(store, *rows, folder=".", **setup):
    """The same, put in the store as a run that was made in `folder`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    setup, cases, answers = _made_up(rows, None, {"folder": str(Path(folder).absolute()), **setup})
    with Archive(store).create(setup, cases, store.masker) as stored:
        stored.results.journal().extend(answers)
        stored.seal()
    return stored
