"""Helpers for tests that drive real processes."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

REPOSITORY = Path(__file__).parent.parent
LLMTUI = [sys.executable, "-m", "llmtui"]


def run_llmtui(*arguments, env=None, stdin="", **options):
    return subprocess.run(
        [*LLMTUI, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=100,
        **options,
    )


def wait_until(condition, seconds=20):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def modules_loaded_by(code):
    """The top-level packages in a fresh interpreter after it has run `code`."""
    probe = "import atexit, sys\natexit.register(lambda: print('\\n', *sys.modules, file=sys.stderr))\n"
    done = subprocess.run([sys.executable, "-c", probe + code], input="", capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return {name.partition(".")[0] for name in done.stderr.splitlines()[-1].split()}
