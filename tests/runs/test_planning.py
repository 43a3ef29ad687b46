"""What a run takes from its options, and what it refuses before any hook starts."""

import pytest

from llmtui.api import InputError, run
from llmtui.cases.mutations import mutate
from tests.runs.helpers import write_cases


def test_too_many_mutations_are_refused_before_they_are_derived(monkeypatch):
    derive, sizes = mutate.mutations, []
    monkeypatch.setattr(mutate, "_SAMPLE_SIZE", 20)
    monkeypatch.setattr(mutate, "mutations", lambda cases: sizes.append(len(cases)) or derive(cases))
    cases = write_cases(*((f"rm -rf /srv/{number}", "UNSAFE") for number in range(600)))
    with pytest.raises(InputError, match="limited to 5,000,000 calls"):
        run(cases, hook="true", mutate=True, repeat=1_000)
    assert sizes == [20]
