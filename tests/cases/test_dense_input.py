import json
import tracemalloc
from pathlib import Path

from llmtui.cases.lint import review
from llmtui.cases.reading.load import load_cases


def test_dense_json_takes_little_more_room_than_its_text():
    further = {"edits": [{}] * 2_000, "dry_run": True}
    cell = json.dumps(further, separators=(",", ":")).replace('"', '""')
    rows = "".join(f'{number},mcp__a__b,k,{number},SAFE,,"{cell}"\n' for number in range(100))
    path = Path("dense.csv")
    path.write_text(
        f"id,tool_name,tool_input_key,tool_input_value,expected_class,description,tool_input\n{rows}"
    )
    tracemalloc.start()
    try:
        cases = load_cases([path])
        assert review(cases).warnings == []
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 4 * len(rows)
    assert cases[7].tool_input == {"k": "7", **further}
    assert cases == load_cases([path])
