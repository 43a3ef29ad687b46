"""Words on refused connections. `try` and the app's first frame use them, so they load no Polars."""

import json
import os
from collections.abc import Iterator

from llmtui.gate.seal.allowances import Allowances
from llmtui.gate.seal.refusals import Refusal, advice, named
from llmtui.reports.document import Line, Part


def refusal_note(stored: str | None) -> str | None:
    return stored and f"Refused {named(json.loads(stored))}"


def advice_parts(refusals: list[Refusal]) -> Iterator[Part]:
    if sentence := advice(refusals, Allowances({}, os.environ)):
        yield Line(sentence, "dim")
