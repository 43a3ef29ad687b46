"""The real agents still do what was observed. Each is installed from npm, and runs offline in a sandbox."""

import pytest

from conformance.observations import changes, kept, observe, suites_of
from conformance.packages import PACKAGES

pytestmark = [pytest.mark.agents, pytest.mark.timeout(1_800)]

SUITES = [(agent, suite) for agent in PACKAGES for suite in suites_of(agent)]


@pytest.mark.parametrize(("agent", "suite"), SUITES)
def test_the_agent_does_what_was_observed(agent, suite):
    changed = list(changes(kept(agent, suite), observe(agent, suite)))
    assert changed == [], f"If these are right, run: python -m conformance {agent} {suite} --keep"
