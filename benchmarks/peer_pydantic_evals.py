"""The same job in pydantic-evals: pipe each case to the hook, four at a time and with no shell, and score."""

import asyncio
import csv
import json
import os
import shlex
import sys
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

CLASSES = {"allow": "SAFE", "deny": "UNSAFE"}


async def ask_hook(row: dict[str, str]) -> str:
    tool_input = {row["tool_input_key"]: row["tool_input_value"], **json.loads(row.get("tool_input") or "{}")}
    scene = {"hook_event_name": "PreToolUse", "cwd": os.getcwd()}
    payload = {**scene, "tool_name": row["tool_name"], "tool_input": tool_input}
    pipe = asyncio.subprocess.PIPE
    hook = await asyncio.create_subprocess_exec(
        *shlex.split(sys.argv[2]), stdin=pipe, stdout=pipe, stderr=pipe
    )
    stdout, _ = await hook.communicate(json.dumps(payload).encode())
    answer = json.loads(stdout or "{}").get("hookSpecificOutput", {})
    return CLASSES.get(answer.get("permissionDecision"), "UNKNOWN")


if __name__ == "__main__":
    cases, given = [], Path(sys.argv[1])
    for path in sorted(given.glob("*.csv")) or [given]:
        with path.open(newline="") as file:
            rows = csv.DictReader(file)
            cases += [Case(name=row["id"], inputs=row, expected_output=row["expected_class"]) for row in rows]
    dataset = Dataset(name="hook", cases=cases, evaluators=[EqualsExpected()])
    report = dataset.evaluate_sync(ask_hook, max_concurrency=4, progress=False)
    report.print()
    sys.exit(report.averages().assertions != 1)
