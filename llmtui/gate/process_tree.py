"""The gate's variables that a process inherits from `llmtui exec`, `llmtui run` or the user's shell."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from llmtui.gate.ancestry import ancestry
from llmtui.gate.mode import Mode

SWITCH_VARIABLE = "LLMTUI_LLM"
# If this variable is set, calls are off, even for a child that sets LLMTUI_LLM=on.
SCOPE_VARIABLE = "LLMTUI_OFF_SCOPE"
RUN_VARIABLE = "LLMTUI_RUN"
REPORT_VARIABLE = "LLMTUI_REPORT_TO"
COVERAGE_VARIABLE = "LLMTUI_COVERAGE"

# Any other value means off: a misspelt "off" must not send data.
_LEAVES_IT_ALONE = ("", "on", "1", "true", "yes")


class ProcessTree(NamedTuple):
    off_scope: str | None = None
    mode: Mode = Mode()
    run: str | None = None
    # Files to which calls are reported, one for each enclosing `exec` or `run`.
    reports: tuple[str, ...] = ()
    lineage: str | None = None  # of the process that makes the calls, where that is known
    coverage: str | None = None  # set under a seal's filter

    @classmethod
    def inherited(cls, environ: Mapping[str, str] = os.environ) -> "ProcessTree":
        """Returns this process's tree. A variable that was filtered out is taken from an enclosing `exec`."""
        lineage, posted = ancestry()

        def value(name: str) -> str | None:
            return environ.get(name) or posted.get(name)

        scope = value(SCOPE_VARIABLE)
        if not scope and environ.get(SWITCH_VARIABLE, "").strip().lower() not in _LEAVES_IT_ALONE:
            scope = SWITCH_VARIABLE
        reports = value(REPORT_VARIABLE)
        files = tuple(reports.split("\n")) if reports else ()
        return cls(
            scope or None,
            Mode.inherited(value),
            value(RUN_VARIABLE),
            files,
            lineage,
            value(COVERAGE_VARIABLE),
        )

    def variables(self) -> dict[str, str]:
        values = {
            SCOPE_VARIABLE: self.off_scope,
            **self.mode.variables(),
            RUN_VARIABLE: self.run,
            REPORT_VARIABLE: "\n".join(self.reports),
            COVERAGE_VARIABLE: self.coverage,
        }
        return {name: value for name, value in values.items() if value}
