"""Finding and loading case files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from llmtui.cases.model import Case
from llmtui.cases.problems import MAX_PROBLEMS, CaseFileError, Problem
from llmtui.cases.reading.csv_layout import MAX_FILE_BYTES, parse_sheet, read_rows
from llmtui.cases.reading.parse_row import case_maker
from llmtui.core.errors import InputError
from llmtui.core.files import read_limited
from llmtui.core.gc_pause import collector_paused
from llmtui.core.text import NotTextError, one_line

SUFFIXES = (".csv", ".tsv")


def bundled_folder() -> Path:
    package = Path(__file__).resolve().parents[2]
    in_wheel = package / "sample_cases"
    return in_wheel if in_wheel.is_dir() else package.parent / "sample_cases"


def files_under(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[Path]:
    """Yields the files in name order, without hidden files and a spreadsheet's lock files.

    Links are followed, and each folder is read once, so that a loop of links ends.
    """
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.name.lower().endswith(suffixes):
                yield path
            elif path.is_symlink() and not path.exists():  # it may stand for a folder of cases
                complaint = (
                    f"{path} is a link to {path.readlink()}, which is missing. Mend or remove the link."
                )
                raise CaseFileError([Problem(str(path), 0, complaint)])


def find_files(paths: Iterable[Path], suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """Returns the named files and the files in the named folders, each once."""
    found: dict[str, Path] = {}
    for path in paths:
        files = list(files_under(path, suffixes)) if path.is_dir() else [path]
        if not files:
            raise CaseFileError([Problem(str(path), 0, f"{path} holds no {' or '.join(suffixes)} file.")])
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


@collector_paused()
def load_cases(paths: Sequence[Path]) -> list[Case]:
    """Returns the cases of files and folders, in order. Raises a CaseFileError with every problem."""
    cases: list[Case] = []
    problems: list[Problem] = []
    files = find_files(paths)
    for path in files:
        try:
            sheet = parse_sheet(read_limited(path, MAX_FILE_BYTES), path)
        except InputError as error:
            problems += problems_of(error, path)
            continue
        make = case_maker(sheet.layout.names, str(path), problems)
        cases += [make(cells, line) for line, _, cells in read_rows(sheet, problems)]
    problems += duplicate_ids(cases)
    if problems:
        order = {str(path): index for index, path in enumerate(files)}
        raise CaseFileError(sorted(problems, key=lambda problem: (order[problem.file], problem.line)))
    if not cases:
        named = ", ".join(map(str, paths))
        raise CaseFileError(
            [Problem(named, 0, f"There are no cases in {named}. Add a row below the header.")]
        )
    return cases


def problems_of(error: InputError, path: Path) -> list[Problem]:
    if isinstance(error, NotTextError):
        return [Problem(str(path), error.line, error.complaint)]
    return error.problems if isinstance(error, CaseFileError) else [Problem(str(path), 0, str(error))]


def duplicate_ids(cases: Sequence[Case]) -> list[Problem]:
    if len(set(map(attrgetter("id"), cases))) == len(cases):
        return []
    seen: dict[str, Case] = {}
    problems: list[Problem] = []
    for case in cases:
        first = seen.setdefault(case.id, case)
        if first is not case and case.id and len(problems) < MAX_PROBLEMS:
            place = f"line {first.line}" if first.file == case.file else f"{first.file}:{first.line}"
            complaint = f"duplicate id {one_line(case.id, 60)!r}, first used at {place}. Give it another."
            problems.append(Problem(case.file, case.line, complaint, "id"))
    return problems


def _raise(error: OSError) -> None:
    raise error
