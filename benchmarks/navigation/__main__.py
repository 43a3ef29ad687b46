"""Measures how many true uses where-used ties to their definition, and how many tied uses are right.

Give the folders of any projects as arguments. With none, it measures three from package registries. The
language servers' answers take minutes, so they are kept under the folder's name: delete them if it changes.
docs/navigation.md describes the method.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import heading, row, scratch
from benchmarks.navigation.score import compare
from benchmarks.navigation.truth import TOOLS, find_truth, install_tools
from llmtui.core.folders import Folders
from llmtui.rag import Repository

KEPT = TOOLS.parent
_RECALL_TARGETS = {".py": 0.96, ".ts": 0.85, ".tsx": 0.85, ".go": 0.92}
_PRECISION_TARGET = 0.995


def main() -> None:
    install_tools()
    roots = [Path(name).resolve() for name in sys.argv[1:]] or [_sphinx(), _rxjs(), _pprof()]
    heading("Where-used beside the compilers' tools")
    for root in roots:
        with scratch():
            measure(root)


def measure(root: Path) -> None:
    kept = KEPT / f"{root.name}.json"
    if not kept.exists():
        kept.write_text(json.dumps(find_truth(root)))
    truth = json.loads(kept.read_text())
    repository = Repository(root, Folders.locate())
    repository.build()
    lines = list(compare(repository, truth))
    every = Counter(line.outcome for line in lines)
    methods = Counter(line.outcome for line in lines if line.is_method)
    target = _RECALL_TARGETS[Path(truth["sample"][0][0]).suffix]
    _share(f"{root.name}: true uses that are tied", every["tied"], _true_uses(every), target)
    _share("Of methods alone", methods["tied"], _true_uses(methods))
    _share("True uses that are listed at all", every["tied"] + every["by name"], _true_uses(every))
    _share("Tied uses that are right", every["tied"], every["tied"] + every["wrong"], _PRECISION_TARGET)


def _true_uses(outcomes: Counter[str]) -> int:
    return outcomes["tied"] + outcomes["by name"] + outcomes["missed"]


def _share(what: str, part: int, whole: int, target: float | None = None) -> None:
    # It is rounded down, so that 100% means all.
    measured = f"{part * 1000 // whole / 10}% of {whole:,}" if whole else "none to measure"
    row(what, measured, f"{target:.1%}" if target else "", target and whole > 0 and part >= target * whole)


def _sphinx() -> Path:
    if not (root := KEPT / "sphinx-8.2.3").exists():
        _download([sys.executable, "-m", "pip", "download", "--no-deps", "sphinx==8.2.3"])
        with zipfile.ZipFile(KEPT / "sphinx-8.2.3-py3-none-any.whl") as wheel:
            wheel.extractall(root)
    return _own_repository(root)


def _rxjs() -> Path:
    if not (root := KEPT / "rxjs-7.8.2").exists():
        _download(["npm", "pack", "rxjs@7.8.2"])
        with tarfile.open(KEPT / "rxjs-7.8.2.tgz") as archive:
            sources = [member for member in archive if member.name.startswith("package/src/")]
            archive.extractall(root, sources, filter="data")
        (root / "tsconfig.json").write_text('{"compilerOptions": {"strict": true, "target": "esnext"}}')
    return _own_repository(root)


def _pprof() -> Path:
    """Go's own distribution holds a copy of it."""
    if not (root := KEPT / "pprof").exists():
        shutil.copytree(TOOLS / "go/go/src/cmd/vendor/github.com/google/pprof", root)
        (root / "go.mod").write_text("module github.com/google/pprof\n\ngo 1.24\n")
    return _own_repository(root)


def _download(command: list[str]) -> None:
    subprocess.run(command, cwd=KEPT, check=True, capture_output=True)


def _own_repository(root: Path) -> Path:
    """Keeps the ignore rules of the repository around the folder from hiding its files."""
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


if __name__ == "__main__":
    main()
