"""The LLM calls that a run pays for without keeping a result: control calls, checks and cancelled calls."""

import json
from contextlib import suppress

from llmtui.core.errors import LlmtuiError
from llmtui.gate.cost import ledger
from llmtui.runs.archive import Archive
from llmtui.runs.records import CallRecord
from llmtui.store import Store


class FurtherUsage:
    def __init__(self) -> None:
        self._texts: list[str] = []

    def add(self, dropped: CallRecord) -> None:
        if dropped["llm_usage"]:
            self._texts.append(dropped["llm_usage"])

    def keep(self, store: Store, run_id: str | None) -> None:
        """Adds it to what the run has, which is not nothing if it was resumed."""
        if self._texts and run_id:
            with suppress(LlmtuiError):  # the run's own error is the one to report
                stored = Archive(store).find(run_id)
                texts = (*self._texts, stored.setup.llm_further_usage or "[]")
                usage = ledger.from_data(entry for text in texts for entry in json.loads(text))
                stored.amend(llm_further_usage=json.dumps(ledger.as_data(usage)))
