"""Runs the named benchmarks, or all, and prints their figures as Markdown."""

import compileall
import subprocess
import sys
from pathlib import Path

PARTS = ("runs", "warm", "effects", "cases", "hook", "gate", "rag", "navigation", "app")

if __name__ == "__main__":
    root = Path(__file__).parent.parent
    compileall.compile_dir(root / "llmtui", quiet=1)
    # A process for each, since a child's peak memory counts its parent's.
    runs = [
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], cwd=root)
        for part in sys.argv[1:] or PARTS
    ]
    sys.exit(max(run.returncode != 0 for run in runs))
