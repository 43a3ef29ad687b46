"""The three results of a check that needs evidence: an outage drill, or whether "off" held."""

from typing import Final, Literal

CheckStatus = Literal["PASSING", "FAILING", "NOT_TESTED"]

PASSING: Final = "PASSING"
FAILING: Final = "FAILING"
NOT_TESTED: Final = "NOT_TESTED"
