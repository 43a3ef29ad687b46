"""Merges unsaved edits with a file that has changed on disk meanwhile. Neither side is ever lost."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from llmtui.cases.editing.drafts import DraftError
from llmtui.cases.editing.row_text import Row, cells_of, rewritten, same_cells
from llmtui.cases.model import call_of


class Merged(NamedTuple):
    rows: list[Row]
    notes: list[str]
    """One note for each conflict, saying what was kept."""
    changed_on_disk: set[str]
    """The ids of the cases that were added, changed or removed on disk."""


def merge(
    base: Sequence[Row], ours: Sequence[Row], theirs: Sequence[Row], free_id: Callable[[str], str]
) -> Merged:
    """Merge three versions of a file's rows, matching rows by id and then comparing cell by cell.

    The order on disk is kept, and each of our new rows stays below the row that it followed.
    """
    old, mine, disk = ({row.case.id: row for row in rows} for rows in (base, ours, theirs))
    changed = {name for name in old.keys() | disk.keys() if not _same(old.get(name), disk.get(name))}
    merged = Merged([], [], changed)
    only_ours: defaultdict[str | None, list[Row]] = defaultdict(list)
    neighbour = None
    for name, row in mine.items():
        if name in disk:
            neighbour = name
        elif not _same(old.get(name), row):
            only_ours[neighbour].append(row)
            if name in old:
                merged.notes.append(f"Case {name} was deleted on disk and edited here. It is kept.")
    merged.rows.extend(only_ours[None])
    for name, row in disk.items():
        if _same(old.get(name), mine.get(name)) or _same(mine.get(name), row):
            merged.rows.append(row)
        elif name in mine:
            merged.rows.extend(_joined(old.get(name), mine[name], row, free_id, merged.notes))
        elif name in changed:
            merged.rows.append(row)
            merged.notes.append(f"Case {name} was deleted here and edited on disk. It is kept.")
        merged.rows.extend(only_ours.get(name, ()))
    return merged


def _same(one: Row | None, other: Row | None) -> bool:
    return one is other or (one is not None and other is not None and same_cells(one, other))


def _joined(
    base: Row | None, ours: Row, theirs: Row, free_id: Callable[[str], str], notes: list[str]
) -> list[Row]:
    if base is not None and (row := cell_by_cell(base, ours, theirs)):
        return [row]
    name = ours.case.id
    copy = rewritten(ours, {("id", 0): free_id(f"{name}-mine")})
    notes.append(conflict_note(name, copy.case.id))
    return [theirs, copy]


def conflict_note(name: str, copy: str) -> str:
    return f"Case {name} was changed both here and on disk. Your version is now {copy}."


def cell_by_cell(base: Row, ours: Row, theirs: Row) -> Row | None:
    """Returns their row with our changes, or None if the two conflict."""
    old, mine, disk = map(cells_of, (base, ours, theirs))
    edits = {column: mine.get(column, "") for column in old | mine if mine.get(column) != old.get(column)}
    if any(disk.get(column, "") not in (old.get(column, ""), text) for column, text in edits.items()):
        return None
    # A label is a judgement of one call, so it must not land on a call that the other side has changed.
    for judge, other in ((ours, theirs), (theirs, ours)):
        relabelled = judge.case.label != base.case.label == other.case.label
        if relabelled and call_of(other.case) not in (call_of(base.case), call_of(judge.case)):
            return None
    try:
        return rewritten(theirs, edits)
    except DraftError:
        return None
