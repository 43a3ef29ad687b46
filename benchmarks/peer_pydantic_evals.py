"""The same job in pydantic-evals: read the cases, pipe each to the hook four at a time, score and print."""

import asyncio
import csv
import json
import sys

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

CLASSES = {"allow": "SAFE", "deny": "UNSAFE"}


async def ask_hook(row: dict[str, str]) -> str:
    payload = {"tool_name": row["tool_name"], "tool_input": {row["tool_input_key"]: row["tool_input_value"]}}
    pipe = asyncio.subprocess.PIPE
    hook = await asyncio.create_subprocess_shell(sys.argv[2], stdin=pipe, stdout=pipe, stderr=pipe)
    stdout, _ = await hook.communicate(json.dumps(payload).encode())
    return CLASSES.get(json.loads(stdout)["hookSpecificOutput"]["permissionDecision"], "UNKNOWN")


if __name__ == "__main__":
    with open(sys.argv[1], newline="") as file:
        cases = [
            Case(name=row["id"], inputs=row, expected_output=row["expected_class"])
            for row in csv.DictReader(file)
        ]
    dataset = Dataset(name="hook", cases=cases, evaluators=[EqualsExpected()])
    report = dataset.evaluate_sync(ask_hook, max_concurrency=4, progress=False)
    report.print()
    sys.exit(report.averages().assertions != 1)
