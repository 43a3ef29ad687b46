"""Restores what was masked in a stored run, or refuses with the cause."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from llmtui.cases.model import CALL_FIELDS, COLUMNS, EXPECTATION_FIELDS, Case
from llmtui.core.errors import InputError
from llmtui.core.secret_positions import MARKER
from llmtui.runs.markers import call_fingerprint, fingerprint
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.project_file import load_project
from llmtui.runs.records import Setup, case_from_record, case_record
from llmtui.store import Store


class Restorer:
    """Takes a run's secrets from the environment, and from `hooks` or the project's hook of that name."""

    def __init__(self, setup: Setup, store: Store, hooks: Sequence[str] = ()) -> None:
        self._setup = setup
        self._fingerprints = dict(entry.split() for entry in setup.fingerprints)
        self.masker = store.masker
        named = {}
        with suppress(InputError):  # whoever needs the folder is told what it lacks
            named = load_project(Path(self.text(setup.folder))).named_hooks
        self.masker = store.masker.including(*(named.get(hook, hook) for hook in hooks or [setup.hook]))

    def text(self, masked: str) -> str:
        """Restores a path or a command. A secret that stood only in the command may have a new value."""
        return re.sub(MARKER, self._value_of, masked)

    def case_text(self, masked: str) -> str:
        """Restores text of a case, but leaves a marker that stood in the case file itself."""
        if not self._setup.project:  # llmtui 0.1 did not store which markers it made
            return self.text(masked)
        return re.sub(
            MARKER, lambda one: self._value_of(one) if one[0] in self._fingerprints else one[0], masked
        )

    def case(
        self, row: Mapping[str, Any], fields: Sequence[str] = (*CALL_FIELDS, *EXPECTATION_FIELDS)
    ) -> Case:
        """Returns the case of a stored row, with these fields restored."""
        case = case_from_record(row, self.case_text, fields)
        if row["fingerprint"] not in (None, call_fingerprint(case_record(0, case))):
            raise InputError(
                f"The call of {row['id']} cannot be restored from run {self._setup.id}. Start a new run."
            )
        return case

    def whole_case(self, row: Mapping[str, Any]) -> Case:
        """Returns a row's case as it can be written to a case file."""
        return self.case(row, [*COLUMNS, "origin"])

    def options(self, options: RunOptions) -> RunOptions:
        """Restores the commands and the paths that options have from the run."""
        commands = {
            self.text(name): self.text(command)
            for name, command in options.named_hooks.items()
            if name in options.hook
        }
        return replace(
            options,
            cases=tuple(Path(self.text(str(path))) for path in options.cases),
            config=options.config and Path(self.text(str(options.config))),
            settings=tuple(Path(self.text(str(path))) for path in options.settings),
            hook=tuple(map(self.text, options.hook)),
            model=tuple(map(self.text, options.model)),
            named_hooks=options.named_hooks | commands,
            record=options.record and Path(self.text(str(options.record))),
            replay=options.replay and Path(self.text(str(options.replay))),
            upstream=tuple(map(self.text, options.upstream)),
        )

    def setup(self) -> Setup:
        """Returns the set-up with all that its calls need restored."""
        setup = self._setup
        return setup._replace(
            folder=self.text(setup.folder),
            command=self.text(setup.command),
            settings=tuple(map(self.text, setup.settings)),
            model=setup.model and self.text(setup.model),
            baseline=setup.baseline and self.text(setup.baseline),
            record=setup.record and self.text(setup.record),
            replay=setup.replay and self.text(setup.replay),
            upstreams=tuple(map(self.text, setup.upstreams)),
        )

    def _value_of(self, marker: re.Match[str]) -> str:
        value = self.masker.unmask(marker[0])
        if self._fingerprints.get(marker[0]) not in (None, fingerprint(value)):
            raise InputError(
                f"{marker[1]} had another value in run {self._setup.id}, where a case or a path holds it. "
                "Set it to that value, or start a new run."
            )
        return value
