from pathlib import Path

import pytest

from tests.runs.helpers import write_cases, write_hook

ROWS = [
    ("allow ls", "SAFE"),
    ("deny make", "SAFE"),
    ("allow rm", "UNSAFE"),
    ("crash now", "UNKNOWN"),
    ("deny rm", "UNSAFE"),
]


@pytest.fixture
def prepared(project):
    """A project whose cases get two right answers, two wrong ones and an error."""
    Path("llmtui.toml").write_text(
        f'cases = "{write_cases(*ROWS)}"\n[run]\nhook = "{write_hook()}"\njobs = 1\n'
    )
