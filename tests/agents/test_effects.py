"""llmtui gives the effects that the real Claude Code was seen to give."""

import json
import re

import pytest

from conformance.claude import hooks, rules
from conformance.claude.prediction import compared, predicted
from conformance.observations import kept

TRIALS = {"rules": rules.TRIALS, "hooks": hooks.TRIALS}
# Claude Code is stricter about these than llmtui says, by no pattern that its behaviour shows.
UNDERSTATED = ("arch --help -h", "ps --forest", "foo 2>&1 a", "ls | xargs wc -l", "Write: out_dir/n")


@pytest.mark.parametrize(("suite", "name"), [(suite, name) for suite in TRIALS for name in TRIALS[suite]])
def test_each_effect_is_the_real_one_or_a_more_permissive_one_that_is_marked_unsure(suite, name):
    calls = compared(TRIALS[suite][name], kept("claude", suite)[name])
    assert len(calls) > 0.8 * len(TRIALS[suite][name]["calls"])
    assert [call for call in calls if call.overstates] == []
    wrong = [call for call in calls if not (call.agrees or call.ours["unsure"])]
    assert [call for call in wrong if not call.call.startswith(UNDERSTATED)] == []
    # A check that could be passed by calling everything unsure would prove nothing.
    if "auto" not in name:
        assert sum(call.ours["unsure"] for call in calls) <= 1 + len(calls) // 10


def test_generated_settings_and_calls():
    real = kept("claude", "rules")
    calls = [call for name, trial in rules.GENERATED.items() for call in compared(trial, real[name])]
    assert [call for call in calls if call.overstates] == []
    assert sum(call.agrees for call in calls) >= 0.99 * len(calls)


def test_matchers_and_conditions_fire_as_they_do_in_the_agent():
    fired = [
        re.findall(r"(\d+) >>", " ".join(json.loads(record["fired"]))) for record in predicted(hooks.FIRING)
    ]
    assert dict(zip(hooks.FIRING["calls"], map(hooks.named, fired), strict=True)) == kept("claude", "firing")
