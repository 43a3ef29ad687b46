"""Decides what counted calls do to the case files: which become cases, and which add to a case's count."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.cells import nests_too_deeply
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.importing.call_counts import UNWRITABLE_CALL, CallCounts, CountedCall, identity_of
from llmtui.cases.importing.formats.records import Record
from llmtui.cases.importing.ledger import Ledger
from llmtui.cases.importing.portable import Checkout, is_formula
from llmtui.cases.importing.scrub import scrubbed
from llmtui.cases.model import Case
from llmtui.cases.tools import usual_key
from llmtui.core.files import MB
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line

MAX_IMPORTED_CHARACTERS = 8 * MB
REJECTED = "rejected"

_ID_PREFIX = "import-"


class Sighted(NamedTuple):
    case: Case
    sightings: list[int]


class Selection:
    """Sorts calls into those that have a case and new ones. Two that differ only in a secret are one."""

    def __init__(
        self, editor: CaseEditor, checkout: Checkout, unusable: Counter[str], *, exact: bool
    ) -> None:
        self.known: dict[str, Sighted] = {}
        self.new: dict[str, Sighted] = {}
        self.masked = self.deleted = self.left_out = 0
        self._editor, self._unusable, self._exact = editor, unusable, exact
        self._masker = Masker(os.environ)
        self._existing: dict[str, Case] = {}
        for case in editor.cases:
            # A case with a fixture or a mode of its own asks another question than the logged call.
            if not (case.fixture or case.permission_mode):
                given = case.tool_input
                if not case.cwd:
                    given, _ = checkout.portable(case.tool_name, given, "", "")
                # An edit that the user wrote out is about its text, and stands for no other edit of its file.
                is_sample = case.id.startswith(_ID_PREFIX) or case.seen > 1
                identity = identity_of(case.tool_name, given, case.cwd, exact=exact or not is_sample)
                self._existing.setdefault(identity, case)

    def fill(self, counts: CallCounts, ledger: Ledger, limit: int) -> None:
        """Takes new calls up to the limits. Past them, a call can still add to a case that exists."""
        room, existing = MAX_IMPORTED_CHARACTERS, set(map(hash, self._existing))
        for index, hashed in counts.most_frequent():
            if (len(self.new) >= limit or room <= 0) and hashed not in existing:
                self.left_out += 1
                continue
            call = counts.call_at(index)
            identity = identity_of(call.tool, call.given, call.cwd, exact=self._exact)
            if identity in self._existing:
                self._add_to_known(identity, call)
            elif nests_too_deeply(call.given) or is_formula(call.tool):
                self._unusable[UNWRITABLE_CALL] += len(call.sightings)
            elif self._take(call, identity, ledger):
                room -= call.size

    def new_cases(self, ledger: Ledger) -> Iterator[Case]:
        """Yields the cases to add, the most frequent first, and notes them in the ledger."""
        names = (name for number in count(1) if not self._editor.get(name := f"{_ID_PREFIX}{number:04}"))
        counted = [(_counted(case, sightings, 0), key) for key, (case, sightings) in self.new.items()]
        for case, identity in sorted(counted, key=lambda pair: -pair[0].seen):
            ledger.note(identity, self.new[identity].sightings, name := next(names))
            yield case._replace(id=name)

    def recounted(self, file: Path, ledger: Ledger) -> dict[str, Case]:
        """Returns by id each case of this file whose count or tags change, and notes that in its ledger."""
        changed, name = {}, str(file)
        for identity, (case, sightings) in self.known.items():
            if case.file != name:
                continue
            if ledger.knows(identity):
                now = _counted(case, ledger.new_among(sightings), case.seen)
            else:
                # Its count came from elsewhere, and may already hold these very calls.
                now = _counted(case, sightings, 0)
                now = now._replace(seen=max(now.seen, case.seen))
            ledger.note(identity, sightings)
            if now != case:
                changed[case.id] = now
        return changed

    def _add_to_known(self, identity: str, call: CountedCall) -> None:
        self.known.setdefault(identity, Sighted(self._existing[identity], [])).sightings.extend(
            call.sightings
        )

    def _take(self, call: CountedCall, identity: str, ledger: Ledger) -> bool:
        """Returns True if the call becomes a new case."""
        if (masked := scrubbed(call.given, self._masker)) != call.given:
            identity = identity_of(call.tool, masked, call.cwd, exact=self._exact)
        if identity in self._existing:
            self._add_to_known(identity, call)
        elif (whole := identity_of(call.tool, masked, call.cwd, exact=True)) in self._existing:
            self._add_to_known(whole, call)
        elif identity in self.new:
            self.new[identity].sightings.extend(ledger.new_among(call.sightings))
        elif sightings := ledger.new_among(call.sightings):
            self.new[identity] = Sighted(_as_case(call, masked), sightings)
            self.masked += masked != call.given
            return True
        else:
            self.deleted += 1
        return False


def _counted(case: Case, sightings: list[int], before: int) -> Case:
    refusals = sum(sighting % 2 for sighting in sightings)
    tags = (*case.tags, REJECTED) if refusals and REJECTED not in case.tags else case.tags
    return case._replace(seen=max(1, before + len(sightings) - refusals), tags=tags)


def _fits_a_cell(value: object) -> bool:
    """Editors change line ends and spreadsheets run formulas, so such a text stays in the JSON column."""
    return isinstance(value, str) and "\r" not in value and not is_formula(value)


def _as_case(call: CountedCall, given: Record) -> Case:
    keys = [
        key
        for key, value in given.items()
        if _fits_a_cell(value) and _fits_a_cell(key) and key and key == key.strip() and key.isprintable()
    ]
    key = usual_key(call.tool) if usual_key(call.tool) in keys else next(iter(keys), "")
    further = {name: value for name, value in given.items() if name != key or not key}
    value, description = given[key] if key else "", f"From {call.agent}"
    return Case("", one_line(call.tool), key, value, "", description, further, call.cwd)
