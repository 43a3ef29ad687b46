"""What the tests of the seal share."""

import pytest

from llmtui.gate.seal.sealing import obstacle

needs_filter = pytest.mark.skipif(bool(obstacle()), reason=f"no program can be sealed here: {obstacle()}")


def verdict_in(stderr):
    """The first message of `exec` after those that it gives at the start."""
    return next(line for line in stderr.splitlines() if "is not sealed" not in line)
